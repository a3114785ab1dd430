"""Public corpora, fetched from their publishers once and kept in a cache."""

import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

import httpx
from platformdirs import user_cache_dir
from rich.console import Console
from rich.progress import DownloadColumn, Progress

from dst import storage
from dst.data.reading import read_dialogues
from dst.errors import DstError

HOST = "https://raw.githubusercontent.com"


@dataclass(frozen=True)
class Corpus:
    folder: str
    """Repository, revision and folder on `HOST`."""
    files: tuple[str, ...]
    credit: str


CORPORA = {
    "multiwoz-2.1": Corpus(
        "budzianowski/multiwoz/HEAD/data",
        ("MultiWOZ_2.1.zip",),
        "MultiWOZ 2.1: Budzianowski et al. 2018, Eric et al. 2019. MIT licence.",
    ),
    "multiwoz-2.4": Corpus(
        "smartyfh/MultiWOZ2.4/HEAD/data", ("MULTIWOZ2.4.zip",), "MultiWOZ 2.4: Ye et al. 2022. MIT licence."
    ),
    "woz-2.0": Corpus(
        "nmrksic/neural-belief-tracker/4427514c0ece49cd0c87a52854b17bf613386610/data/woz",
        ("woz_train_en.json", "woz_validate_en.json", "woz_test_en.json"),
        "WOZ 2.0: Wen et al. 2017, Mrkšić et al. 2017. Apache licence 2.0.",
    ),
}


def fetch(name: str, mirror: str | None = None) -> Path:
    """The cache's folder of a corpus. A `mirror` is the address of a folder that holds the publisher's files."""
    if name not in CORPORA:
        raise DstError(f"There is no corpus {name!r}. Choose one of: {', '.join(CORPORA)}.")
    corpus, folder = CORPORA[name], Path(os.environ.get("DST_CACHE") or user_cache_dir("dst"), name)
    for file in corpus.files:
        if not (folder / file).is_file():
            url = storage.join(mirror or f"{HOST}/{corpus.folder}", file)
            with tempfile.TemporaryDirectory(prefix="dst-") as scratch:
                _get(url, Path(scratch, file))
                _require_dialogues(url, Path(scratch, file))
                storage.copy_in(Path(scratch, file), str(folder / file))
    return folder


def _get(url: str, file: Path) -> None:
    progress = Progress(*Progress.get_default_columns(), DownloadColumn(), console=Console(stderr=True))
    try:
        with httpx.stream("GET", url, follow_redirects=True, timeout=60) as response:
            if not response.is_success:
                raise httpx.HTTPError(f"the server answered {response.status_code} {response.reason_phrase}")
            with progress, file.open("wb") as target:
                task = progress.add_task(file.name, total=int(response.headers.get("content-length", 0)) or None)
                for chunk in response.iter_bytes():
                    target.write(chunk)
                    progress.update(task, completed=response.num_bytes_downloaded)
    except (httpx.HTTPError, httpx.InvalidURL, OSError) as error:
        raise DstError(f"Cannot download {url}: {error}. Check the network, or name a copy with --mirror.") from None


def _require_dialogues(url: str, file: Path) -> None:
    """A proxy's sign-in page must not stay in the cache as if it were the corpus."""
    try:
        read_dialogues(str(file), "dev", labelled=True)
    except DstError as error:
        raise DstError(f"{url} did not give the corpus. Try again, or name a copy with --mirror.\n{error}") from None
