"""The model folder: all that a trained tracker needs, with no pickle and no model hub."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, ValidationError

from dst import trackers
from dst.dialogue import Dialogue
from dst.errors import DstError, explain
from dst.prediction import Predictor
from dst.schema import Schema

if TYPE_CHECKING:
    from dst.trackers.base import Tracker

FORMAT = 1
MANIFEST = "model.json"
"""Written last: a folder without it is not a model."""


class _Versioned(BaseModel):
    format: int = FORMAT


class Manifest(_Versioned):
    name: str
    tracker: str
    encoder: str
    settings: dict[str, Any]
    fitted: dict[str, Any]
    scores: dict[str, float] = {}
    checksums: dict[str, str]

    @property
    def id(self) -> str:
        """The name, and a digest of everything that decides the model's answers."""
        digest = hashlib.sha256(json.dumps([self.checksums, self.settings, self.fitted], sort_keys=True).encode())
        return f"{self.name}@{digest.hexdigest()[:6]}"


def _checksum(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def write(folder: Path, tracker: "Tracker", *, name: str, kind: str, encoder: str, dev: Sequence[Dialogue]) -> Manifest:
    """Write a float32 tracker of the table's entry `kind` into a new local folder. `dev` checks its fast path."""
    from safetensors.torch import save_model

    from dst.encoders.loading import save_outline

    (folder / "encoder").mkdir(parents=True)
    save_outline(tracker.encoder_config, tracker.tokenizer, folder / "encoder")
    save_model(tracker, str(folder / "weights.safetensors"))
    (folder / "schema.json").write_text(tracker.schema.model_dump_json(indent=1, exclude_defaults=True), "utf-8")
    tracker.eval().export(folder, dev)
    files = sorted(file for file in folder.rglob("*") if file.is_file())
    manifest = Manifest(
        name=name,
        tracker=kind,
        encoder=encoder,
        settings=tracker.settings.model_dump(mode="json"),
        fitted=tracker.fitted,
        checksums={file.relative_to(folder).as_posix(): _checksum(file) for file in files},
    )
    write_manifest(folder, manifest)
    return manifest


def write_manifest(folder: Path, manifest: Manifest) -> None:
    (folder / MANIFEST).write_text(manifest.model_dump_json(indent=1), "utf-8")


def verify(folder: Path, where: str) -> Manifest:
    """The manifest of a folder whose files all match their checksums. Messages call the folder `where`."""
    if not (folder / MANIFEST).is_file():
        fix = f"Did you mean {where.rstrip('/')}/model?" if (folder / "model").is_dir() else "Give a run's `model`."
        raise DstError(f"{where} is not a model folder: it has no {MANIFEST}. {fix}")
    try:
        written = (folder / MANIFEST).read_bytes()
        if (version := _Versioned.model_validate_json(written).format) > FORMAT:
            raise DstError(f"{where} has format {version}, and this release reads up to {FORMAT}. Upgrade dst.")
        manifest = Manifest.model_validate_json(written)
    except ValidationError as error:
        raise explain(error, f"{where}/{MANIFEST}") from None
    for name, checksum in manifest.checksums.items():
        if not (folder / name).is_file() or _checksum(folder / name) != checksum:
            raise DstError(f"{where}/{name} is missing or damaged. Copy the model folder again from its source.")
    return manifest


def read_schema(folder: Path) -> Schema:
    return Schema.model_validate_json((folder / "schema.json").read_bytes())


def read_tracker(folder: Path, manifest: Manifest) -> "Tracker":
    """The PyTorch tracker in a verified folder, on the CPU and in eval mode."""
    from safetensors.torch import load_model

    from dst.encoders.loading import restore_outline

    entry = trackers.find(manifest.tracker)
    settings = entry.settings_class().model_validate(manifest.settings)
    encoder = restore_outline(folder / "encoder", settings.dropout)
    tracker = entry.tracker_class()(read_schema(folder), settings, encoder)
    load_model(tracker, folder / "weights.safetensors")
    tracker.fitted = manifest.fitted
    return tracker.eval()


def read_predictor(folder: Path, manifest: Manifest, device: str, threads: int | None) -> Predictor:
    """The fastest way to run the model in a verified folder on `device`."""
    entry = trackers.find(manifest.tracker)
    if device == "cpu" and entry.exported and manifest.fitted.get("exported"):
        settings = entry.settings_class().model_validate(manifest.settings)
        return resolve_name(entry.exported)(folder, read_schema(folder), settings, manifest.fitted, threads)
    import torch

    if threads:
        torch.set_num_threads(threads)
    return read_tracker(folder, manifest).to(device).predictor()
