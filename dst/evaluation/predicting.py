"""Predictions for any number of dialogues, in bounded memory."""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

from dst.dialogue import Dialogue, Turn
from dst.prediction import Prediction, Predictor, track_dialogues

CHUNK = 256


def predict_in_chunks(
    predictor: Predictor, dialogues: Iterable[Dialogue], total: int | None = None
) -> Iterator[tuple[Dialogue, list[Prediction]]]:
    """Each dialogue with its predictions. A terminal is shown the progress."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import track

        dialogues = track(dialogues, "Predicting", total, console=Console(stderr=True), transient=True)
    remaining = iter(dialogues)
    while chunk := list(islice(remaining, CHUNK)):
        yield from zip(chunk, track_dialogues(predictor, chunk), strict=True)


def with_predictions(dialogue: Dialogue, predictions: Iterable[Prediction]) -> Dialogue:
    """The same words with the predicted states, and nothing of the gold ones."""
    pairs = zip(dialogue.turns, predictions, strict=True)
    return replace(dialogue, turns=tuple(Turn(turn.system, turn.user, prediction.state) for turn, prediction in pairs))
