"""One caller's turns: through Python, HTTP and `dst predict`."""

import http.client
import json
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import islice, product
from statistics import median
from typing import Any, TypeVar

import numpy as np

from benchmarks.serving.conversations import LONG, Conversations, replay, request
from benchmarks.serving.models import Baseline
from dst.data import write_dialogues
from dst.dialogue import Dialogue, Turn
from dst.model import Model

T = TypeVar("T")
Request = dict[str, Any]

SETTLE_S = 0.02
"""One side's threads spin for a moment after its work, and would slow the next side."""


def within(seconds: float, items: Iterable[T]) -> Iterator[T]:
    """Items until the time is up, and at least one."""
    deadline = time.perf_counter() + seconds
    for item in items:
        yield item
        if time.perf_counter() > deadline:
            return


def timed(work: Callable[..., object], *arguments: Any) -> float:
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


class Timer:
    def __init__(self, model: Model, url: str, conversations: Conversations, seconds: float) -> None:
        self.model, self.conversations, self.seconds = model, conversations, seconds
        self.connection = http.client.HTTPConnection(url.removeprefix("http://"))
        self.paths_to_model = {"Python": lambda each: model.track(**each), "HTTP": self._post}
        self.cached = hasattr(model.predictor, "cache")

    def _post(self, each: Request) -> None:
        self.connection.request("POST", "/v1/track", json.dumps(each).encode())
        answer = json.load(self.connection.getresponse())
        if answer.get("model") != self.model.id:
            raise RuntimeError(f"The server answered {answer}")

    def turn(self, baseline: Baseline) -> list[float]:
        """Each conversation goes turn by turn through the baseline, then Python, then HTTP. Returns HTTP's times."""
        times = defaultdict(list)
        for turns in within(20 * self.seconds, self.conversations.short()):
            times["baseline"] += [baseline.time(each["messages"]) for each in replay(turns)]
            for name, track in self.paths_to_model.items():
                time.sleep(SETTLE_S)
                times[name] += [timed(track, each) for each in replay(turns)]
        print(f"  {len(times['HTTP'])} turns with `state`, each new and its history seen:")
        for name, taken in times.items():
            p50, p99 = 1000 * np.percentile(taken, [50, 99])
            print(f"    {name:9} median {p50:8.2f}  p99 {p99:8.2f}  {median(times['baseline']) / median(taken):6.2f}x")
        return times["HTTP"]

    def _live(self, track: Callable[[Request], object], turns: list[Turn], with_state: bool) -> float:
        """The last turn, as in a live conversation: the request for the turn before has been answered."""
        if self.cached:
            track(request(turns[:-1], with_state))
        return timed(track, request(turns, with_state))

    def depth(self) -> None:
        """The same words as turn 2 and as turn LONG."""
        for with_state in (True, False) if self.cached else (True,):
            early, late, others = [], [], self.conversations.short()
            for turns in within(4 * self.seconds, self.conversations.short()):
                early.append(self._live(self._post, turns[:2], with_state))
                late.append(self._live(self._post, self.conversations.lengthen(turns[:2], others), with_state))
            print(
                f"  HTTP {'with' if with_state else 'without'} `state`: turn 2 {1000 * median(early):.2f}, "
                f"turn {LONG} {1000 * median(late):.2f}, {median(late) / median(early):.2f}x ({len(late)} pairs)"
            )

    @cached_property
    def _affords_long(self) -> bool:
        """Whether all of a long conversation's turns fit the time. A tracker with no cache may take minutes."""
        turns = self.conversations.lengthen([], self.conversations.short())
        if self.cached or (needed := LONG * timed(self.paths_to_model["Python"], request(turns))) < 10 * self.seconds:
            return True
        print(f"    (Whole long conversations are left out. They need --seconds {needed // 10 + 1:.0f} or more.)")
        return False

    def paths(self) -> None:
        """A conversation's middle turn and turn LONG. Cold, no turn of the conversation has been seen."""
        print(f"  {'Median':34}{'Python':>10}{'HTTP':>10}{'samples':>9}")
        for long, cold, with_state in product((False, True), (False, True) if self.cached else (True,), (True, False)):
            if long and not with_state and not self._affords_long:
                continue
            times, others = defaultdict(list), self.conversations.short()
            for whole in within(self.seconds, self.conversations.short()):
                turns = whole[: len(whole) // 2 + 1]
                turns = self.conversations.lengthen(turns, others) if long else turns
                for name, track in self.paths_to_model.items():
                    taken = timed(track, request(turns, with_state)) if cold else self._live(track, turns, with_state)
                    times[name].append(taken)
            case = (
                f"{'long' if long else 'short'}, {'cold' if cold else 'warm'}, {'with' if with_state else 'no'} state"
            )
            medians = "".join(f"{1000 * median(taken):10.2f}" for taken in times.values())
            print(f"    {case:32}{medians}{len(times['HTTP']):9}", flush=True)

    def _enough(self, seconds: float, long: bool = False) -> list[Dialogue]:
        """Unseen dialogues that take about `seconds` to predict."""
        short = self.conversations.short()
        source = (self.conversations.lengthen([], short) if long else turns for turns in short)
        dialogues = (Dialogue(str(number), tuple(turns)) for number, turns in enumerate(source))
        probe = [Dialogue("probe", tuple(next(short)))]
        pace = timed(self.model.predict, probe) / len(probe[0].turns)
        return list(islice(dialogues, max(1, round(seconds / pace / (LONG if long else len(probe[0].turns))))))

    def predict(self, folder: str, device: str) -> None:
        """The command's time for one turn is taken as its start-up, and left out of the others."""

        def command(dialogues: list[Dialogue]) -> float:
            with tempfile.TemporaryDirectory() as scratch:
                write_dialogues(data := f"{scratch}/in.jsonl", dialogues)
                words = ["-m", "dst", "predict", folder, data, "--out", f"{scratch}/out.jsonl", "--device", device]
                return timed(lambda: subprocess.run([sys.executable, *words], check=True, capture_output=True))

        start_up = min(command([Dialogue("one", (Turn("", "Hello."),))]) for _ in range(2))
        report = [f"start-up {1000 * start_up:.0f}"]
        for long in (False, True) if self._affords_long else (False,):
            dialogues = self._enough(4 * self.seconds, long)
            turns = sum(len(each.turns) for each in dialogues)
            each = 1000 * (command(dialogues) - start_up) / turns
            report.append(f"{'long' if long else 'short'} {each:.2f} a turn ({turns} turns)")
        print(f"  dst predict: {', '.join(report)}", flush=True)

    def throughput(self) -> None:
        # Twice, since a GPU's first batches of each shape are slow.
        for _ in range(1 + self.cached):
            dialogues = self._enough(3 * self.seconds)
            turns = sum(len(each.turns) for each in dialogues)
            rate = turns / timed(self.model.predict, dialogues)
        print(f"  In batches, in process: {rate:.0f} turns/s ({turns} turns)", flush=True)


def compare(turns: dict[str, list[float]]) -> None:
    """Every model replayed the same conversations in the same order, so their first turns are the same ones."""
    if len(turns) > 1:
        (first, fast), *others = turns.items()
        print(f"\nOver HTTP, on the turns that both were given, {first} is faster than")
        for name, slow in others:
            shared = min(len(fast), len(slow))
            print(f"  {name}: {median(slow[:shared]) / median(fast[:shared]):.1f}x ({shared} turns)")
