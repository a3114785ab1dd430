"""The defaults are those of the paper's section 4.3. Its three systems differ only in their slot assignment."""

from typing import Literal

from pydantic import Field

from dst.trackers.history.settings import HistorySettings


class DsDstSettings(HistorySettings):
    batch_size: int = Field(32, ge=1)
    """(Turn, slot) pairs in one optimiser step, over all workers."""
    representation: Literal["concatenation", "description", "question"] = "concatenation"
    """The words that stand for a slot: its domain and name (`concatenation`), its `description`, or a `question`."""
    margin: float = Field(0.5, gt=0)
    """The picklist loss's margin."""
    empty_share: float = Field(1.0, gt=0, le=1)
    """The share of each turn's empty slots that an epoch draws. Their losses are scaled up to match."""


class DstSpanSettings(DsDstSettings):
    assignment: Literal["heuristic", "span", "picklist"] = "span"
    """Which slots are spans: times and numbers (`heuristic`), all (`span`) or none (`picklist`)."""


class DstPicklistSettings(DsDstSettings):
    assignment: Literal["heuristic", "span", "picklist"] = "picklist"
    """Which slots are spans: times and numbers (`heuristic`), all (`span`) or none (`picklist`)."""
