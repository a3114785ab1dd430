"""The rows of the papers' tables that their own systems fill, and the recipe for each."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from dst import recipes
from dst.errors import DstError


@dataclass(frozen=True)
class Figure:
    table: str
    recipe: str
    split: Literal["dev", "test"]
    paper: float
    metric: str = "joint_goal_accuracy"
    """A field of `dst.evaluation.metrics.Scores`."""


def _ablation(recipe: str, *figures: float) -> list[Figure]:
    metrics = "domain_accuracy", "outlier_slot_ratio", "joint_goal_accuracy"
    return [Figure("tagger-table-2", recipe, "test", *each) for each in zip(figures, metrics, strict=True)]


FIGURES = (
    Figure("ds-dst-table-2", "spanptr", "test", 29.09),
    Figure("ds-dst-table-2", "dst-span", "test", 40.39),
    Figure("ds-dst-table-2", "ds-dst", "test", 51.21),
    Figure("ds-dst-table-2", "dst-picklist", "test", 53.30),
    Figure("ds-dst-table-3", "spanptr", "test", 29.09),
    Figure("ds-dst-table-3", "spanptr-new", "test", 42.17),
    Figure("ds-dst-table-3", "dst-span", "test", 40.39),
    Figure("ds-dst-table-3", "ds-dst", "test", 51.21),
    Figure("ds-dst-table-4", "ds-dst", "dev", 54.72),
    Figure("ds-dst-table-4", "ds-dst-description", "dev", 55.74),
    Figure("ds-dst-table-4", "ds-dst-question", "dev", 53.91),
    Figure("ds-dst-table-4", "dst-picklist", "dev", 56.33),
    Figure("ds-dst-table-4", "dst-picklist-description", "dev", 56.75),
    Figure("ds-dst-table-4", "dst-picklist-question", "dev", 56.17),
    Figure("ds-dst-table-5", "ds-dst-threshold-10", "dev", 49.08),
    Figure("ds-dst-table-5", "ds-dst-threshold-100", "dev", 54.11),
    Figure("ds-dst-table-5", "dst-span", "dev", 43.25),
    Figure("ds-dst-table-5", "ds-dst", "dev", 54.72),
    Figure("tagger-table-1", "tagger-bert", "test", 50.22),
    Figure("tagger-table-1", "tagger-mt-dnn", "test", 50.71),
    *_ablation("tagger-mt-dnn", 95.23, 44.62, 50.71),
    *_ablation("tagger-no-previous-domain", 91.03, 45.62, 47.62),
    *_ablation("tagger-no-record", 92.13, 54.83, 45.62),
)


def select(names: Sequence[str]) -> list[Figure]:
    """The figures of the tables and recipes in `names`, in the papers' order."""
    known = ["all", *dict.fromkeys(figure.table for figure in FIGURES), *recipes.names()]
    for name in names:
        if name not in known:
            raise DstError(f"There is no table or recipe {name!r}. Choose from: {', '.join(known)}.")
    return [figure for figure in FIGURES if {"all", figure.table, figure.recipe} & set(names)]
