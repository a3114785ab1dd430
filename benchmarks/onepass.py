"""What a trained `onepass` model's JGA depends on: how much history it reads, and whether it knows the names.

usage: python benchmarks/onepass.py MODEL DATA
"""

import re
from collections.abc import Sequence
from random import Random

import typer

import dst
from dst.data import read_dialogues
from dst.dialogue import Dialogue
from dst.evaluation.scorer import joint_goal_accuracy
from dst.prediction import track_dialogues
from dst.trackers.lexicon import Lexicon, lexicons
from dst.trackers.onepass.follower import ABREAST
from dst.trackers.onepass.swaps import Swapper, holds_names


class Renamer(Swapper):
    """Replaces a name by one to three made-up words. Training invents its names in another way."""

    def _name(self, lexicon: Lexicon, old: str, plain: Sequence[str], random: Random) -> str:
        def word() -> str:
            syllables = (random.choice("bdfgklmnprstvz") + random.choice("aeiou") for _ in range(random.randint(2, 3)))
            return "".join(syllables) + random.choice(["", "n", "r", "s"])

        return " ".join(word() for _ in range(random.randint(1, 3)))


def main(model: str, data: str, split: str = "dev", history: str = "1,2,4,8,32", rename: str = "") -> None:
    """RENAME is a pattern for the slots whose names are replaced; by default all slots that hold names."""
    loaded, dialogues = dst.load(model), read_dialogues(data, split, labelled=True)
    follower, windows = loaded.predictor, [int(turns) for turns in history.split(",") if turns]

    slots = dict(zip(loaded.schema.slots, lexicons(loaded.schema), strict=True))
    renamer = Renamer(
        {name: each for name, each in slots.items() if holds_names(each) and re.search(rename, name)},
        follower.vectors.tokenizer,
        1,
    )
    renamed = [Dialogue(each.id, tuple(renamer(each.turns, Random(each.id)))) for each in dialogues]
    changed = sum(before != after for before, after in zip(dialogues, renamed, strict=True))
    print(f"Renamed in {changed} of {len(dialogues)} dialogues: {', '.join(renamer.lexicons)}")
    print(f"JGA with invented names  {joint_goal_accuracy(renamed, loaded.predict(renamed)):.2f}")

    predictions = {turns: [] for turns in windows}
    for first in range(0, len(dialogues), ABREAST):  # A part at a time, so that each turn is encoded once.
        for follower.history in windows:
            predictions[follower.history] += track_dialogues(follower, dialogues[first : first + ABREAST])
    for turns, predicted in predictions.items():
        print(f"JGA reading {turns:2} turns      {joint_goal_accuracy(dialogues, predicted):.2f}")


if __name__ == "__main__":
    typer.run(main)
