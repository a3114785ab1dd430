"""Conversations and their states."""

from collections.abc import Mapping
from dataclasses import dataclass, field

DONTCARE = "dontcare"

State = dict[str, str]
"""Slot to value. An unset slot is absent."""


@dataclass(frozen=True, slots=True)
class Turn:
    """What the system said, the user's reply, and the whole state after it (None when unlabelled)."""

    system: str
    user: str
    state: State | None = None
    alternatives: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Further forms of a slot's gold value that the corpus also counts as right."""


@dataclass(frozen=True, slots=True)
class Dialogue:
    id: str
    turns: tuple[Turn, ...]


def fold(value: str) -> str:
    """Two values are the same when they agree but for letter case and outer spaces."""
    return value.strip().casefold()


def domain_of(slot: str) -> str:
    """`hotel` for `hotel-area`; slots without a hyphen share the domain ``""``."""
    domain, hyphen, _ = slot.partition("-")
    return domain if hyphen else ""
