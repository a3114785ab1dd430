"""Time and memory of reading a train set, and ten times as much: `python benchmarks/reading.py DATA`."""

import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace

from dst.data import iter_dialogues, read_dialogues, write_dialogues


def enlarge(source: str, target: str, times: int) -> None:
    dialogues = read_dialogues(source, "train")
    write_dialogues(target, (replace(each, id=f"{each.id}-{copy}") for copy in range(times) for each in dialogues))


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def measure(path: str, whole: bool) -> str:
    before, start = peak_megabytes(), time.process_time()
    dialogues = (read_dialogues if whole else iter_dialogues)(path, "train", labelled=True)
    turns = sum(len(each.turns) for each in dialogues)
    return f"{turns:,} turns, {time.process_time() - start:.2f} s of CPU, {peak_megabytes() - before:.0f} MB"


def main(source: str) -> None:
    # A process for each step, since peak memory never falls.
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1, max_tasks_per_child=1) as fresh:
        print(f"As given, whole: {fresh.submit(measure, source, True).result()}")
        for times in (1, 10):
            path = f"{folder}/{times}.jsonl"
            fresh.submit(enlarge, source, path, times).result()
            for name, whole in (("whole", True), ("streamed", False)):
                print(f"{times}x as JSON Lines, {name}: {fresh.submit(measure, path, whole).result()}")


if __name__ == "__main__":
    main(*sys.argv[1:])
