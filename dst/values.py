"""Reading times and whole numbers, however they are worded."""

import re
from collections import Counter
from functools import lru_cache
from typing import Literal

from dateutil import parser
from text_to_num import alpha2digit

from dst.dialogue import DONTCARE, fold

ValueType = Literal["text", "time", "integer"]

NUMBER_LANGUAGES = frozenset({"de", "en", "es", "fr", "it", "nl", "pt"})
TYPED_SHARE = 0.9

_NAMED_TIMES = {"12 noon": "noon", "noon": "12 pm", "midday": "12 pm", "midnight": "12 am"}
_PARTS_OF_DAY = {"in the morning": "am", "in the afternoon": "pm", "in the evening": "pm", "at night": "pm"}
_OFFSET = re.compile(r"(?:a )?(half|quarter|[0-5]?\d)(?: minutes)? (past|after|to) (.+)")
_CLOCK = re.compile(r"(\d\d?)(?: ?[:.h ] ?(\d\d))? ?(o'? ?clock|h)? ?(?:([ap])\.? ?m\.?)?")


def _digits(text: str, language: str) -> str:
    text = " ".join(fold(text).replace("’", "'").split())
    return alpha2digit(text, language, threshold=0) if language in NUMBER_LANGUAGES else text


@lru_cache(maxsize=1 << 16)
def read_integer(text: str, language: str = "en") -> int | None:
    """2 for `2` and `two`; None unless the whole text is a number."""
    digits = _digits(text, language)
    return int(digits) if digits.isdecimal() and len(digits) < 19 else None


@lru_cache(maxsize=1 << 16)
def read_time(text: str, language: str = "en") -> int | None:
    """Minutes after midnight for `19:30`, `7:30pm` and `half past seven pm`; None unless the whole text is a time."""
    words = _digits(text, language)
    for phrase, plain in (_PARTS_OF_DAY | _NAMED_TIMES).items():
        words = words.replace(phrase, plain)
    shift = 0
    if offset := _OFFSET.fullmatch(words):
        amount, direction, words = offset.groups()
        shift = int({"half": "30", "quarter": "15"}.get(amount, amount)) * (-1 if direction == "to" else 1)
    clock = _CLOCK.fullmatch(words)
    if not clock or not (offset or any(clock.groups()[1:])):
        return None
    hour, minute, _, half = clock.groups()
    try:
        time = parser.parse(f"{int(hour)}:{int(minute or 0):02} {f'{half}m' if half else ''}")
    except ValueError:
        return None
    return (time.hour * 60 + time.minute + shift) % (24 * 60)


def write_time(minutes: int, twelve_hour: bool = False) -> str:
    """`19:30`, or `7:30 pm`."""
    hour, minute = divmod(minutes, 60)
    if twelve_hour:
        return f"{hour % 12 or 12}:{minute:02} {'am' if hour < 12 else 'pm'}"
    return f"{hour:02}:{minute:02}"


def infer_type(counts: Counter[str], language: str = "en") -> ValueType:
    """The type of nearly all of a slot's values; a few stray labels do not make it text."""
    values = [value for value in counts.elements() if fold(value) != DONTCARE]
    if values and sum(read_integer(value, language) is not None for value in values) >= TYPED_SHARE * len(values):
        return "integer"
    if values and sum(read_time(value, language) is not None for value in values) >= TYPED_SHARE * len(values):
        return "time"
    return "text"
