"""A stock of wordings, and the small template language that it is written in."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from random import Random
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict

from dst.errors import DstError

ENGLISH = Path(__file__).with_name("english.yaml")
INHERIT = "..."
"""A line that stands for the lines of the same rule in the wider scopes."""

Kind = Literal["text", "shared", "flag", "integer", "time"]
"""`flag` is yes or no; `shared` is text whose values another slot of the domain has too."""
Lines = Annotated[tuple[str, ...], BeforeValidator(lambda text: text.splitlines() if isinstance(text, str) else text)]
Rules = Mapping[str, Lines]

_CHOICE = re.compile(r"\(([^()]*)\)")
_RULE = re.compile(r"<(\w+)>")
_BLANK = re.compile(r"\{(\w+)\}")
_SENTENCE_START = re.compile(r"(?:^|(?<!\.\w)[.?!] )\w")


class Scope(BaseModel):
    """Rules for some slots or domains, and narrower ones for the values that match a pattern."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    say: Rules = {}
    values: dict[re.Pattern[str], Rules] = {}

    def rules_for(self, value: str) -> list[Rules]:
        return [*(rules for pattern, rules in self.values.items() if pattern.fullmatch(value)), self.say]


class Role(Scope):
    """A sort of slot that many schemas have, known by its name and values."""

    slot: re.Pattern[str]
    kinds: tuple[Kind, ...] = ("text", "shared")
    usual: re.Pattern[str] | None = None
    """What most of the slot's values look like."""
    required: bool = False
    """Nobody leaves it open."""
    booking: bool = False
    """It describes the booking rather than the thing booked."""
    refers_to: tuple[str, ...] | None = None
    """The roles whose values it may take by reference. Left out, its own."""


class Wording(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    language: str
    flags: dict[Literal["yes", "no"], re.Pattern[str]]
    numbers: dict[int, str] = {}
    fixes: dict[re.Pattern[str], str] = {}
    common: Rules
    kinds: dict[Kind, Scope] = {}
    roles: dict[str, Role] = {}
    domains: dict[re.Pattern[str], Rules] = {}

    def polish(self, text: str) -> str:
        """An utterance with its spaces tidied, the language's fixes made and its sentences capitalised."""
        text = re.sub(r" (?=[,.?!:;](?: |$))", "", " ".join(text.split()))
        for pattern, replacement in self.fixes.items():
            text = pattern.sub(replacement, text)
        return _SENTENCE_START.sub(lambda start: start[0].upper(), text)


def lines_of(rule: str, scopes: Sequence[Rules]) -> list[str]:
    """A rule's templates in the narrowest of `scopes` that has it."""
    lines: list[str] = []
    for scope in scopes:
        if rule in scope:
            lines += (line for line in scope[rule] if line != INHERIT)
            if INHERIT not in scope[rule]:
                break
    return lines


def expand(rule: str, scopes: Sequence[Rules], blanks: Mapping[str, str], random: Random) -> str:
    """One text of a rule: `(a|b)` chooses, `<rule>` expands, and `{blank}` is filled last, so values stay text."""

    def grow(name: str) -> str:
        if not (lines := lines_of(name, scopes)):
            raise DstError(f"The wording has no rule <{name}>. Add it under `common`, or correct its name.")
        text, choices = random.choice(lines), 1
        while choices:
            text, choices = _CHOICE.subn(lambda choice: random.choice(choice[1].split("|")), text)
        return _RULE.sub(lambda inner: grow(inner[1]), text)

    try:
        return _BLANK.sub(lambda blank: blanks[blank[1]], grow(rule)).strip()
    except KeyError as error:
        known = ", ".join(f"{{{name}}}" for name in blanks)
        raise DstError(f"A wording of <{rule}> has the blank {{{error.args[0]}}}. Use one of: {known}.") from None
    except RecursionError:
        raise DstError(f"The wording's rule <{rule}> never ends: a rule uses itself. Break the circle.") from None
