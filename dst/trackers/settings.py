"""The settings that every tracker has. Each tracker's subclass adds its own and chooses the defaults."""

from pydantic import BaseModel, ConfigDict, Field


class TrackerSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)

    epochs: int | None = Field(None, ge=0)
    """Passes over the training set. Left out, the tracker chooses. 0 only refits `init`."""
    patience: int = Field(3, ge=1)
    """Stop after this many epochs without a better dev JGA, once three quarters of the epochs are done."""
    batch_size: int = Field(16, ge=1)
    """Examples in one optimiser step, over all workers."""
    learning_rate: float | None = Field(None, gt=0)
    """The encoder's peak learning rate. Left out, the tracker chooses."""
    head_learning_rate: float | None = Field(None, gt=0)
    """The peak learning rate of everything else. Left out, the tracker chooses."""
    warmup: float = Field(0.1, ge=0, lt=1)
    """The share of steps over which the rate rises; it then falls linearly to zero."""
    averaged: float = Field(0.0, ge=0, le=1)
    """The share of steps, at the end, over which the weights are averaged."""
    weight_decay: float = Field(0.01, ge=0)
    """AdamW's weight decay."""
    dropout: float = Field(0.1, ge=0, lt=1)
    """Dropout on hidden states."""

    def epochs_for(self, examples: int) -> int:
        return self.default_epochs(examples) if self.epochs is None else self.epochs

    def default_epochs(self, examples: int) -> int:
        return 5

    def learning_rates(self, encoder_width: int) -> tuple[float, float]:
        """The encoder's rate and the heads'."""
        rate = self.learning_rate or 1e-4
        return rate, self.head_learning_rate or rate
