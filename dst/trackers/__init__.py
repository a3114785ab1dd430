"""The table of trackers. Entries are import paths, so that reading it imports no torch."""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from dst.errors import DstError

if TYPE_CHECKING:
    from dst.trackers.base import Tracker
    from dst.trackers.settings import TrackerSettings


@dataclass(frozen=True)
class Entry:
    package: str
    tracker: str
    settings: str
    exported: str | None = None
    """Opens what the tracker's `export` wrote, as a predictor for CPUs."""

    def tracker_class(self) -> "type[Tracker]":
        return resolve_name(f"{__name__}.{self.package}.tracker:{self.tracker}")

    def settings_class(self) -> "type[TrackerSettings]":
        return resolve_name(f"{__name__}.{self.package}.settings:{self.settings}")


TRACKERS = {
    "onepass": Entry("onepass", "OnePass", "OnePassSettings", f"{__name__}.onepass.onnx_runtime:open_exported"),
    "ds-dst": Entry("dual_strategy", "DualStrategy", "DsDstSettings"),
    "dst-span": Entry("dual_strategy", "DualStrategy", "DstSpanSettings"),
    "dst-picklist": Entry("dual_strategy", "DualStrategy", "DstPicklistSettings"),
    "tagger": Entry("tagger", "Tagger", "TaggerSettings"),
    "spanptr": Entry("spanptr", "SpanPtr", "SpanPtrSettings"),
    "spanptr-new": Entry("spanptr", "SpanPtr", "SpanPtrNewSettings"),
}


def find(name: str) -> Entry:
    if name not in TRACKERS:
        raise DstError(f"There is no tracker {name!r}. Choose one of: {', '.join(TRACKERS)}.")
    return TRACKERS[name]
