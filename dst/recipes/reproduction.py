"""Training and scoring the recipes behind some of the papers' figures."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import dst
from dst import recipes, storage
from dst.data import choose_split, read_dialogues
from dst.errors import DstError
from dst.evaluation.metrics import measure
from dst.evaluation.predicting import predict_in_chunks
from dst.evaluation.scorer import require_slots
from dst.recipes.published import Figure
from dst.training.config import RunConfig, load_config
from dst.training.job import read_job

METRICS = {"joint_goal_accuracy": "JGA", "domain_accuracy": "DA", "outlier_slot_ratio": "OSR"}


@dataclass(frozen=True)
class Result:
    figure: float | None
    encoder: str
    epochs: int


def reproduce_figures(
    figures: Sequence[Figure], overrides: Mapping[str, Any], test: str, out: str, train: Callable[[RunConfig], object]
) -> dict[Figure, Result]:
    """Train each recipe once with `train`, however many tables it is in. Mistakes are refused before the first."""
    if "tracker" in overrides:
        raise DstError("A recipe decides its tracker. Leave out --set tracker, or use `dst train`.")
    configs = {
        name: load_config(str(recipes.find(name)), {**overrides, "out": storage.join(out, name)})
        for name in dict.fromkeys(figure.recipe for figure in figures)
    }
    for name, config in configs.items():
        if config.encoder.endswith(".pt") and not storage.is_file(config.encoder):
            raise DstError(f"The recipe {name} needs the file {config.encoder}. Put it there, or give --encoder.")
    held_out = {"test": read_dialogues(test, choose_split(test, None, "test"), labelled=True)}
    job = read_job(next(iter(configs.values())))
    held_out["dev"] = job.dev
    for split, dialogues in held_out.items():
        require_slots(dialogues, job.start.schema.slots, f"The {split} set")
    del job

    results: dict[Figure, Result] = {}
    for name, config in configs.items():
        train(config)
        model = dst.load(storage.join(config.out, "model"), threads=config.threads)
        own = [figure for figure in figures if figure.recipe == name]
        for split in {figure.split for figure in own}:
            predictions = [
                each for _, each in predict_in_chunks(model.predictor, held_out[split], len(held_out[split]))
            ]
            scores = measure(held_out[split], predictions, model.schema)
            epochs = config.settings.epochs_for(0)
            results |= {
                figure: Result(getattr(scores, figure.metric), config.encoder, epochs)
                for figure in own
                if figure.split == split
            }
    return results


def comparison(figures: Sequence[Figure], results: Mapping[Figure, Result]) -> str:
    """A Markdown table. The papers' figures are on MultiWOZ, whatever data ours are on."""
    rows = [["Table", "Recipe", "Measure", "Paper (MultiWOZ)", "Ours", "Encoder", "Epochs, at most"]]
    for figure in figures:
        ours = ["not run", "", ""]
        if result := results.get(figure):
            ours = ["none" if result.figure is None else f"{result.figure:.2f}", result.encoder, str(result.epochs)]
        rows.append(
            [figure.table, figure.recipe, f"{figure.split} {METRICS[figure.metric]}", f"{figure.paper:.2f}", *ours]
        )
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows)
