"""Which slots are found as spans, and which are picked from a list (DS-DST, sections 4.2 and 5.1)."""

from typing import Literal

from pydantic import Field

from dst.schema import Slot
from dst.trackers.settings import TrackerSettings

RATINGS = frozenset({"hotel-stars"})
"""The one number of MultiWOZ that the paper picks from a list."""


class HistorySettings(TrackerSettings):
    assignment: Literal["heuristic", "span", "picklist"] = "heuristic"
    """Which slots are spans: times and numbers (`heuristic`), all (`span`) or none (`picklist`)."""
    picklist_threshold: int | None = Field(None, ge=1)
    """In place of `assignment`: slots with at most this many known values are picklists, and the others spans."""
    max_tokens: int = Field(512, ge=16)
    """The most tokens read at once; the oldest are dropped first."""

    def is_picklist(self, name: str, slot: Slot) -> bool:
        if not slot.values:
            return False
        if slot.strategy:
            return slot.strategy == "picklist"
        if self.picklist_threshold:
            return len(slot.values) <= self.picklist_threshold
        if self.assignment == "heuristic":
            return slot.type not in ("time", "integer") or name in RATINGS
        return self.assignment == "picklist"
