"""A run's settings: declared once here, and given in a YAML file, by flags, or both."""

import difflib
from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, SerializeAsAny, ValidationError, field_validator

from dst import model_folder, recipes, storage, trackers
from dst.documents import parse_document
from dst.errors import DstError, explain
from dst.trackers.settings import TrackerSettings


class Declared(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True, coerce_numbers_to_str=True)


class Sources(Declared):
    """What a run reads, and where it writes. Every path may be local or `s3://`."""

    train: list[str] = Field(min_length=1)
    """The training dialogues: one path or a list."""
    dev: str = Field(min_length=1)
    """The dialogues that choose the best epoch, thresholds and confidences."""
    out: str = Field(min_length=1)
    """The run's folder."""
    trusted: str | None = None
    """A small set with sound labels, trained on last. It chooses thresholds and confidences in place of `dev`."""
    schema_file: str | None = Field(None, alias="schema")
    """Slot descriptions, types, known values and aliases. Left out, those that come with the data."""
    encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    """A Hugging Face model's name, a folder that holds one, or an MT-DNN `.pt` file."""
    init: str | None = None
    """A model to continue from. It decides the tracker, the encoder and the tracker's structure."""

    @field_validator("train", mode="before")
    @classmethod
    def _listed(cls, paths: Any) -> Any:
        return paths if isinstance(paths, list) else [paths]


class Method(Declared):
    """What is trained. A run resumes only with the values that it began with."""

    tracker: str = "onepass"
    """The kind of tracker. Its own settings are listed below."""
    name: str | None = None
    """What the model calls itself in its answers. Left out, the name of the run's folder."""
    seed: int = 0
    """Decides the first weights, the order of the data, augmentation and dropout."""
    max_steps: int | None = Field(None, ge=1)
    """End a stage after this many optimiser steps. The learning rate's schedule is shortened to fit."""
    trusted_epochs: int = Field(6, ge=1)
    """Passes over the trusted set."""
    trusted_rate: float = Field(0.15, gt=0)
    """The trusted stage's share of the learning rates. At full rates a small set undoes the large one's work."""
    precision: Literal["auto", "bf16", "fp32"] = "auto"
    """`auto` is bf16 on GPUs and CPUs that compute it natively. The optimiser's weights are always fp32."""


class Resources(Declared):
    """How the work is spread. These may change when a run resumes."""

    workers: int | None = Field(None, ge=1)
    """Data-parallel processes. Left out, one for each GPU, or one on CPUs."""
    gpus_per_worker: int | None = Field(None, ge=0, le=1)
    """1, or 0 to train on CPUs. Left out, 1 if the cluster has a GPU at the start."""
    threads: int | None = Field(None, ge=1)
    """Cores for each worker. Left out, an equal share of all of them."""
    zero_stage: int = Field(0, ge=0, le=3)
    """What workers split among them: 0 nothing, 1 the optimiser's state, 2 gradients too, 3 weights too."""
    offload: bool = False
    """Keep the optimiser's state, and at stage 3 the weights, in CPU memory. Needs stage 1 or above."""
    gradient_accumulation: int = Field(1, ge=1)
    """Cut each worker's share of a batch into this many passes, to save memory."""
    activation_checkpointing: bool = False
    """Recompute the encoder's activations in the backward pass, to save memory."""
    checkpoint_seconds: float = Field(300, ge=0)
    """The time between checkpoints. One is also written after each epoch."""
    keep_checkpoints: int = Field(2, ge=1)
    """How many of the newest checkpoints are kept."""
    max_restarts: int = Field(5, ge=0)
    """How often failed workers are started again, from the newest checkpoint, before the command gives up."""


class RunConfig(Resources, Method, Sources):
    settings: SerializeAsAny[TrackerSettings]

    @property
    def model_name(self) -> str:
        return self.name or PurePosixPath(storage.absolute(self.out)).name


RUN_KEYS = {field.alias or name for name, field in RunConfig.model_fields.items()} - {"settings"}


def load_config(config: str | None, overrides: Mapping[str, Any]) -> RunConfig:
    """Read the flat keys of a YAML file or recipe, under `overrides`. An override of None is not given."""
    values = (_read(config) if config else {}) | {key: value for key, value in overrides.items() if value is not None}
    where = f"The settings in {config} and the options" if config else "The settings"
    for key in ("train", "dev", "out"):
        if not values.get(key):
            raise DstError(f"Give --{key}, or `{key}` in the file of --config.")
    if values.get("init"):
        values = _inherited(values) | values
    kind = str(values.get("tracker", Method().tracker))
    settings_class = trackers.find(kind).settings_class()
    known = RUN_KEYS | settings_class.model_fields.keys()
    for key in values.keys() - known:
        close = difflib.get_close_matches(str(key), known, 1)
        fix = f"Did you mean {close[0]!r}?" if close else f"Choose from: {', '.join(sorted(known))}."
        raise DstError(f"{where}: there is no setting {key!r} with the tracker {kind}. {fix}")
    try:
        settings = settings_class(**{key: value for key, value in values.items() if key not in RUN_KEYS})
        run = RunConfig(settings=settings, **{key: value for key, value in values.items() if key in RUN_KEYS})
    except ValidationError as error:
        raise explain(error, where) from None
    if run.offload and not run.zero_stage:
        raise DstError(f"{where}: `offload` needs a `zero_stage` of 1, 2 or 3, and it is 0.")
    if settings.epochs == 0 and not run.init:
        raise DstError(f"{where}: with 0 epochs nothing is learnt. Give more, or a trained model as --init.")
    return run


def parse_assignments(assignments: list[str]) -> dict[str, Any]:
    """The keys and values of `--set KEY=VALUE`. Values stay text for pydantic to read, unless they are YAML lists."""
    values = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise DstError(f"--set {assignment} gives no value. Write --set {assignment}=VALUE.")
        values[key.strip()] = parse_document(value, f"--set {key}") if value.startswith(("[", "{")) else value
    return values


def _read(config: str) -> dict[str, Any]:
    recipe = None if storage.is_file(config) else recipes.find(config)
    values = parse_document(storage.read_bytes(str(recipe or config)), config) or {}
    if not isinstance(values, dict):
        raise DstError(f"{config} holds no settings. Write one `key: value` on each line.")
    return values


def _inherited(values: Mapping[str, Any]) -> dict[str, Any]:
    """The parent's tracker and encoder, and the settings particular to that tracker."""
    with storage.local_copy(str(values["init"])) as folder:
        parent = model_folder.verify(folder, values["init"])
    fixed = {"tracker": parent.tracker, "encoder": parent.encoder}
    for key, value in fixed.items():
        if values.get(key, value) != value:
            raise DstError(f"{values['init']} has the {key} {value}, not {values[key]}. Leave out --{key}, or --init.")
    return fixed | {key: value for key, value in parent.settings.items() if key not in TrackerSettings.model_fields}
