"""The paper gives its epochs and no other setting, so the rest are chosen here."""

from pydantic import Field

from dst.trackers.settings import TrackerSettings


class TaggerSettings(TrackerSettings):
    batch_size: int = Field(32, ge=1)
    """Turns in one optimiser step, over all workers."""
    previous_domain: bool = True
    """Whether the previous turn's domain is an input. Off, it is the paper's first ablation."""
    record: bool = True
    """Whether tags are weighed by the domain-constrained record R. Off, it is the paper's second ablation."""
    domain_weight: float = Field(1.0, ge=0)
    """The weight of the domain's loss (alpha)."""
    class_weight: float = Field(1.0, ge=0)
    """The weight of the C-type slots' loss (beta)."""
    tag_weight: float = Field(1.0, ge=0)
    """The weight of the S-type tags' loss (gamma)."""
    record_weight: float = Field(1.0, ge=0)
    """The weight of the record's loss (theta)."""

    def default_epochs(self, examples: int) -> int:
        return 8

    def learning_rates(self, encoder_width: int) -> tuple[float, float]:
        rate = self.learning_rate or (1e-4 if encoder_width < 768 else 3e-5)
        return rate, self.head_learning_rate or 1e-3
