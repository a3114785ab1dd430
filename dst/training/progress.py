"""What a run tells its user: a progress bar or log lines, and TensorBoard files."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn
from tensorboardX import SummaryWriter

from dst import storage
from dst.training.run_folder import RunFolder

LOG_SECONDS = 30


@dataclass(frozen=True)
class Step:
    """An optimiser step that is done. `step` and `epoch` count from 1."""

    stage: str
    step: int
    steps: int
    epoch: int
    epochs: int
    loss: float
    learning_rate: float
    examples_per_second: float
    seconds_left: float
    ends_epoch: bool
    dev_jga: float | None


Event = Step | str


class Reporter:
    def __init__(self, run: RunFolder, bar: Progress, logs: Path) -> None:
        self.run, self.bar, self.logs = run, bar, logs
        self.task = bar.add_task("Starting", total=None)
        self.board = SummaryWriter(str(logs), filename_suffix=f".{logs.name}")
        self.losses: list[float] = []
        self.logged = time.monotonic()

    def __call__(self, event: Event) -> None:
        if isinstance(event, str):
            self.bar.console.print(event)
            return
        for name in ("loss", "learning_rate", "examples_per_second", "dev_jga"):
            if (value := getattr(event, name)) is not None:
                self.board.add_scalar(f"{event.stage}/{name}", value, event.step)
        self.losses.append(event.loss)
        line = self._describe(event)
        self.bar.update(self.task, description=line, completed=event.step, total=event.steps)
        if event.ends_epoch or time.monotonic() - self.logged > LOG_SECONDS:
            if event.ends_epoch or not self.bar.console.is_terminal:
                self.bar.console.print(line)
            self.losses, self.logged = [], time.monotonic()
            self.save()

    def _describe(self, event: Step) -> str:
        parts = [
            f"{'Trusted epoch' if event.stage == 'trusted' else 'Epoch'} {event.epoch}/{event.epochs}",
            f"step {event.step}/{event.steps}",
            f"loss {fmean(self.losses):.4f}",
            *([] if event.dev_jga is None else [f"dev JGA {event.dev_jga:.2f}"]),
            f"{timedelta(seconds=round(event.seconds_left))} left",
        ]
        return "  ".join(parts)

    def save(self) -> None:
        """Copy the logs to the run. An outage is no reason to stop: the next copy holds everything."""
        self.board.flush()
        with suppress(storage.StorageError):
            for file in self.logs.iterdir():
                storage.copy_in(file, self.run / f"tensorboard/{file.name}")


@contextmanager
def reporting(run: RunFolder) -> Iterator[Reporter]:
    console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
    columns = BarColumn(16), TextColumn("{task.description}")
    with (
        TemporaryDirectory(prefix="dst-") as logs,
        Progress(
            *columns, console=console, transient=True, refresh_per_second=2, disable=not console.is_terminal
        ) as bar,
    ):
        reporter = Reporter(run, bar, Path(logs))
        try:
            yield reporter
        finally:
            reporter.board.close()
            reporter.save()
