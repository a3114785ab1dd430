"""How fast a turn is, against one bare BERT-base pass in the same run, and how the server bears load.

usage: python -m benchmarks.serving DATA MODEL [MODEL ...]
"""

import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

import dst
from benchmarks.serving import latency, load
from benchmarks.serving.conversations import Conversations
from benchmarks.serving.models import BERT, Baseline, untrained
from dst import DstError
from dst.cli import run
from dst.data import read_dialogues
from dst.model import Model
from dst.trackers import TRACKERS
from ray_jobs.cluster import cores
from serve.local import serving, swap
from serve.settings import KEY_VARIABLE

SECTIONS = ("turn", "depth", "paths", "predict", "throughput", "overload", "memory")
OVER_HTTP = {"turn", "depth", "paths", "overload", "memory"}
KEEP = Path(tempfile.gettempdir(), "dst-untrained")


def main(
    data: Annotated[str, typer.Argument(help="Labelled conversations to replay.")],
    models: Annotated[list[str], typer.Argument(help="Model folders. `overload` and `memory` use the first.")],
    split: str = "dev",
    sections: Annotated[str, typer.Option(help="Those to run.")] = ",".join(SECTIONS),
    add: Annotated[
        str,
        typer.Option(
            help="Untrained models to time too, with the first model's schema: TRACKER or TRACKER:ENCODER, `all` for "
            "every tracker, or nothing. The encoder is the first model's unless named."
        ),
    ] = f"onepass:{BERT},ds-dst",
    keep: Annotated[Path, typer.Option(help="Where those are kept.")] = KEEP,
    seconds: Annotated[float, typer.Option(help="The time given to a small measurement; others take multiples.")] = 1,
    requests: Annotated[int, typer.Option(help="Requests in `memory`.")] = 50_000,
    threads: Annotated[int | None, typer.Option(help="For the baseline and each model. Default: all cores.")] = None,
    device: str = "cpu",
) -> None:
    chosen, threads = set(sections.split(",")), threads or cores()
    if unknown := chosen - set(SECTIONS):
        raise DstError(f"There is no section {unknown.pop()!r}. Choose among: {', '.join(SECTIONS)}.")
    os.environ.pop(KEY_VARIABLE, None)
    dialogues = read_dialogues(data, split, labelled=True)
    folders = [*models, *_extra(add, dst.load(models[0], "cpu"), dialogues, keep)]
    baseline = Baseline(device, threads) if "turn" in chosen else None
    print(f"{cores()} cores, {threads} threads, {device}; load average {os.getloadavg()[0]:.1f}. Times are in ms.")
    turns, url = {}, ""
    with ExitStack() as stack:
        for folder in folders:
            model = dst.load(folder, device, threads)
            about, int8 = model.manifest, model.manifest.fitted.get("exported", {}).get("int8") and device == "cpu"
            name = f"{about.name} ({about.tracker}, {about.encoder}{', int8' if int8 else ''})"
            print(f"\n{name}", flush=True)
            if url:
                swap(folder, device=device, threads=threads)
            elif chosen & OVER_HTTP:
                url = stack.enter_context(serving(folder, device=device, threads=threads))
            conversations = Conversations(dialogues, model.schema)
            timer = latency.Timer(model, url, conversations, seconds)
            if baseline:
                turns[name] = timer.turn(baseline)
            steps = {"depth": timer.depth, "paths": timer.paths, "throughput": timer.throughput}
            steps["predict"] = lambda: timer.predict(folder, device)  # noqa: B023
            for section in (each for each in SECTIONS if each in chosen and each in steps):
                steps[section]()
            if folder == folders[0] and "overload" in chosen:
                load.overload(url, conversations, seconds)
            if folder == folders[0] and "memory" in chosen:
                load.memory(url, conversations, requests)
    latency.compare(turns)


def _extra(add: str, like: Model, dialogues: list, keep: Path) -> Iterator[str]:
    others = [kind for kind in TRACKERS if kind != like.manifest.tracker]
    for entry in filter(None, add.split(",")):
        kind, _, encoder = entry.partition(":")
        for each in others if kind == "all" else [kind]:
            yield str(untrained(each, encoder or like.manifest.encoder, like.schema, dialogues, keep))


run(main)
