"""All that a run reads, checked and held in memory, so that no worker needs a file of the driver's."""

import copy
import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from dst import model_folder, storage, trackers
from dst.data import layout_schema, read_dialogues, splits_of
from dst.dialogue import Dialogue
from dst.errors import DstError
from dst.evaluation.scorer import require_slots
from dst.schema import Schema, Slot, infer_schema, read_schema
from dst.training.config import Method, RunConfig

if TYPE_CHECKING:
    from torch import Tensor

    from dst.encoders.encoder import Encoder
    from dst.trackers.base import Tracker

Weights = dict[str, "Tensor"]


@dataclass
class Start:
    """A tracker before training, in a form that travels between machines and can be built many times."""

    kind: str
    schema: Schema
    settings: Any
    encoder: "Encoder"
    weights: Weights = field(default_factory=dict)
    fitted: dict[str, Any] = field(default_factory=dict)

    def build(self, trained: Weights | None = None) -> "Tracker":
        """A new float32 tracker on the CPU, with `trained` in place of those weights that it names."""
        tracker = trackers.find(self.kind).tracker_class()(self.schema, self.settings, copy.deepcopy(self.encoder))
        for weights in (self.weights, trained or {}):
            tracker.load_state_dict(weights, strict=False)
        tracker.fitted = copy.deepcopy(self.fitted)
        return tracker


@dataclass
class Job:
    config: RunConfig
    train: list[Dialogue]
    dev: list[Dialogue]
    trusted: list[Dialogue]
    start: Start
    parent: Start | None

    def describe(self) -> str:
        seen = {each.id: each for each in self.train}
        shared = sum(seen.get(each.id) == each for each in self.dev)
        return (
            f"Training {self.config.tracker} on {len(self.train)} dialogues and {len(self.start.schema.slots)} slots."
            + (
                f" They include {shared} of the {len(self.dev)} dev dialogues, which flatters dev JGA."
                if shared
                else ""
            )
        )

    def identity(self) -> dict[str, Any]:
        """All that decides the result. Inputs count by their content, so they may move."""
        source = self.parent.weights if self.parent else self.start.encoder.state_dict()
        return (
            self.config.model_dump(mode="json", include=set(Method.model_fields))
            | self.config.settings.model_dump(mode="json")
            | {name: _describe(getattr(self, name)) for name in ("train", "dev", "trusted")}
            | {
                "schema": f"{len(self.start.schema.slots)} slots, {_digest([self.start.schema.model_dump_json()])}",
                "init" if self.parent else "encoder": _digest(each.numpy().tobytes() for each in source.values()),
            }
        )


def read_job(config: RunConfig) -> Job:
    """Read every input. What is quick to check comes first."""
    train = [dialogue for path in config.train for dialogue in _read(path, "train")]
    dev = _read(config.dev, "dev")
    trusted = _read(config.trusted, "train") if config.trusted else []
    declared = read_schema(config.schema_file) if config.schema_file else _layouts_schema(config.train)
    schema = infer_schema(train + trusted, declared)

    import torch

    from dst.encoders.loading import load_encoder

    torch.manual_seed(config.seed)  # For any weights that the encoder's file lacks.
    parent = _read_parent(config.init, config) if config.init else None
    if parent:
        schema = infer_schema(train + trusted, _carry_over(parent.schema, declared, schema))
    _check_dev_slots(dev, schema, config.dev)
    encoder = parent.encoder if parent else load_encoder(config.encoder, config.settings.dropout)
    start = Start(config.tracker, schema, config.settings, encoder)
    if not start.build().examples(train):
        raise DstError(f"{', '.join(config.train)} gives the tracker {config.tracker} nothing to train on.")
    return Job(config, train, dev, trusted, start, parent)


def _read(path: str, split: str) -> list[Dialogue]:
    """A corpus gives its part for the purpose, and a file that the user names is taken at their word."""
    whole = storage.is_file(path) and len(splits_of(path)) == 1
    return read_dialogues(path, None if whole else split, labelled=True)


def _check_dev_slots(dev: list[Dialogue], schema: Schema, path: str) -> None:
    """Turns with a slot that training lacks are always wrong, and a renamed slot would hide behind a low score."""
    try:
        require_slots(dev, schema.slots, path)
    except DstError as error:
        raise DstError(f"{error} A slot may also be declared in --schema.") from None


def _layouts_schema(paths: list[str]) -> Schema | None:
    schemas = [schema for path in paths if (schema := layout_schema(path, "train"))]
    return Schema(slots={name: slot for each in schemas for name, slot in each.slots.items()}) if schemas else None


def _read_parent(path: str, config: RunConfig) -> Start:
    from dst.encoders.loading import load_encoder, restore_outline

    with storage.local_copy(path) as folder:
        tracker = model_folder.read_tracker(folder, model_folder.verify(folder, path))
        encoder = restore_outline(folder / "encoder", config.settings.dropout)
    if hasattr(tracker, "encoder"):
        encoder.load_state_dict(tracker.get_submodule("encoder").state_dict())
    else:
        encoder = load_encoder(config.encoder, config.settings.dropout)
    parent = Start(config.tracker, tracker.schema, tracker.settings, encoder, tracker.state_dict(), tracker.fitted)
    restructured = Start(config.tracker, tracker.schema, config.settings, encoder).build()
    if _shapes(restructured) != _shapes(tracker):
        changed = [key for key, value in config.settings if value != getattr(tracker.settings, key)]
        raise DstError(f"The weights of {path} do not fit the new value of {' or '.join(changed)}. Leave it out.")
    return parent


def _shapes(tracker: "Tracker") -> dict[str, Any]:
    return {name: tensor.shape for name, tensor in tracker.state_dict().items()}


def _carry_over(parent: Schema, declared: Schema | None, new: Schema) -> Schema:
    """The declared schema, over what the parent knew of the slots that stay."""
    slots = dict(declared.slots if declared else {})
    for name in new.slots.keys() & parent.slots.keys():
        old, own = parent.slots[name], slots.get(name, Slot())
        changes = {key: getattr(own, key) for key in own.model_fields_set}
        if not (own.closed and own.values):
            changes["values"] = tuple(dict.fromkeys((*old.values, *own.values)))
        slots[name] = old.model_copy(update=changes)
    language = declared.language if declared and "language" in declared.model_fields_set else parent.language
    return (declared or parent).model_copy(update={"slots": slots, "language": language})


def _digest(parts: Iterable[str | bytes]) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part.encode() if isinstance(part, str) else part)
    return f"digest {digest.hexdigest()[:12]}"


def _describe(dialogues: list[Dialogue]) -> str:
    turns = (
        [(turn.system, turn.user, turn.state, dict(turn.alternatives)) for turn in each.turns] for each in dialogues
    )
    return f"{len(dialogues)} dialogues, {_digest(json.dumps(each, sort_keys=True) for each in turns)}"
