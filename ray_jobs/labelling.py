"""Predictions for a corpus larger than memory, streamed through Ray Data."""

import json
import tempfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow
import ray
from ray.data import ActorPoolStrategy, DataContext

import dst
from dst.data import iter_dialogues, native
from dst.dialogue import Dialogue
from dst.evaluation.predicting import CHUNK, with_predictions
from ray_jobs.cluster import this_node
from ray_jobs.workers import Group

BLOCK_BYTES = 2**20
"""Ray Data hands work out by the block. Its default of 128 MB would be hours of work for one predictor."""


def _table(dialogues: list[Dialogue]) -> pyarrow.Table:
    return pyarrow.table({"dialogue": [json.dumps(native.to_json(each)) for each in dialogues]})


def _dialogues(table: pyarrow.Table) -> list[Dialogue]:
    return [native.from_json(json.loads(each)) for each in table["dialogue"].to_pylist()]


class Labeller:
    def __init__(self, files: "ray.ObjectRef[dict[str, bytes]]", group: Group) -> None:
        with tempfile.TemporaryDirectory(prefix="dst-") as folder:
            for name, content in ray.get(files).items():
                Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
                Path(folder, name).write_bytes(content)
            self.model = dst.load(folder, "cuda" if group.gpus else "cpu", group.threads)

    def __call__(self, table: pyarrow.Table) -> pyarrow.Table:
        dialogues = _dialogues(table)
        return _table(list(map(with_predictions, dialogues, self.model.predict(dialogues))))


def label(files: dict[str, bytes], data: str, split: str | None, group: Group) -> Iterator[Dialogue]:
    """The dialogues at `data`, in order, with the states predicted by the model whose folder holds `files`."""

    def read(_: Any) -> Iterator[pyarrow.Table]:
        dialogues = iter_dialogues(data, split, words_only=True)
        while chunk := list(islice(dialogues, CHUNK)):
            yield _table(chunk)

    context = DataContext.get_current().copy()
    context.target_max_block_size = context.target_min_block_size = BLOCK_BYTES
    context.execution_options.preserve_order = True
    context.enable_progress_bars = False
    with DataContext.current(context):
        # The reader stays beside the driver, where a local path means what the user meant.
        source = ray.data.from_items([0]).map_batches(read, num_cpus=0, label_selector=this_node())
        labelled = source.map_batches(
            Labeller,
            fn_constructor_args=(ray.put(files), group),
            compute=ActorPoolStrategy(size=group.workers),
            batch_size=CHUNK,
            batch_format="pyarrow",
            num_cpus=group.threads,
            num_gpus=group.gpus,
        )
    for table in labelled.iter_batches(batch_size=CHUNK, batch_format="pyarrow"):
        yield from _dialogues(table)
