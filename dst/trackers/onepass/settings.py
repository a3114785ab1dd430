from pydantic import Field

from dst.trackers.settings import TrackerSettings


class OnePassSettings(TrackerSettings):
    patience: int = Field(5, ge=1)
    """Stop after this many epochs without a better dev JGA, once three quarters of the epochs are done."""
    batch_size: int = Field(6, ge=1)
    """Dialogues in one optimiser step, over all workers."""
    warmup: float = Field(0.06, ge=0, lt=1)
    """The share of steps over which the rate rises; it then falls linearly to zero."""
    averaged: float = Field(0.5, ge=0, le=1)
    """The share of steps, at the end, over which the weights are averaged."""
    dropout: float = Field(0.0, ge=0, lt=1)
    """Dropout on the encoder's hidden states. Word dropout and swaps regularise at less cost."""
    width: int = Field(256, ge=32, multiple_of=32)
    """The decoder's width."""
    blocks: int = Field(2, ge=1)
    """The decoder's depth."""
    history: int = Field(8, ge=1)
    """How many turns the decoder reads, the current one included. Older values last through the state."""
    rehearsal: float = Field(0.25, ge=0, le=1)
    """The share of training dialogues that get a generated ending, to show what logs seldom have. English only."""
    word_dropout: float = Field(0.05, ge=0, lt=1)
    """The share of tokens blanked in training."""
    swaps: float = Field(0.4, ge=0, le=1)
    """The share of training dialogues whose names and times are replaced by others."""
    invented: float = Field(0.5, ge=0, le=1)
    """The share of swapped names that are invented, and so on no picklist."""
    hide_known: float = Field(0.25, ge=0, le=1)
    """The share of training dialogues whose names are treated as new: unmarked, and on no picklist."""
    hide_previous: float = Field(0.1, ge=0, lt=1)
    """The share of previous values hidden in training, so that the tracker recovers from its own misses."""
    edits: float = Field(0.05, ge=0, lt=1)
    """The share of previous values replaced in training, as a caller's edit that stands until the user speaks."""
    int8: bool = True
    """Serve int8 weights on CPUs if they cost at most 0.3 dev JGA."""

    def default_epochs(self, examples: int) -> int:
        return min(30, max(8, round(6000 / examples)))

    def learning_rates(self, encoder_width: int) -> tuple[float, float]:
        rate = 2e-4 if encoder_width <= 384 else 6e-5 if encoder_width <= 768 else 2e-5
        return self.learning_rate or rate, self.head_learning_rate or 6e-4
