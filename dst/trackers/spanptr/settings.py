"""The DS-DST paper gives none of these baselines' settings, so they are chosen here."""

from typing import Literal

from pydantic import Field

from dst.trackers.history.settings import HistorySettings


class SpanPtrNewSettings(HistorySettings):
    batch_size: int = Field(16, ge=1)
    """Turns in one optimiser step, over all workers."""
    dropout: float = Field(0.3, ge=0, lt=1)
    """Dropout on word vectors and hidden states."""
    width: int = Field(128, ge=1)
    """The width of each LSTM."""

    def default_epochs(self, examples: int) -> int:
        return 10

    def learning_rates(self, encoder_width: int) -> tuple[float, float]:
        rate = self.learning_rate or 3e-3
        return rate, self.head_learning_rate or rate


class SpanPtrSettings(SpanPtrNewSettings):
    assignment: Literal["heuristic", "span", "picklist"] = "span"
    """Which slots are spans: times and numbers (`heuristic`), all (`span`) or none (`picklist`)."""
