"""A loaded model: the one prediction path behind Python, the command line and HTTP."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from dst import model_folder, storage
from dst.chat import Chat, read_chat
from dst.dialogue import Dialogue
from dst.errors import DstError
from dst.model_folder import Manifest
from dst.prediction import Prediction, Predictor, Query, track_dialogues
from dst.schema import Schema


@dataclass
class Model:
    manifest: Manifest
    schema: Schema
    predictor: Predictor

    def __post_init__(self) -> None:
        self.id = self.manifest.id

    @classmethod
    def load(cls, path: str, device: str = "auto", threads: int | None = None) -> Self:
        device = _choose_device(device)
        with storage.local_copy(path) as folder:
            manifest = model_folder.verify(folder, path)
            predictor = model_folder.read_predictor(folder, manifest, device, threads)
            return cls(manifest, model_folder.read_schema(folder), predictor)

    def track(self, messages: Sequence[Mapping[str, Any]], state: Mapping[str, Any] | None = None) -> dict[str, Any]:
        """The state after a chat log's last user turn, and that turn's changes."""
        return self.track_chats([read_chat(messages, state, self.schema)])[0]

    def track_chats(self, chats: Sequence[Chat]) -> list[dict[str, Any]]:
        answers = self.predictor.predict([Query(chat.turns, len(chat.turns) - 1, chat.state) for chat in chats])
        return [chat.answer(prediction) | {"model": self.id} for chat, [prediction] in zip(chats, answers, strict=True)]

    def predict(self, dialogues: Sequence[Dialogue]) -> list[list[Prediction]]:
        """A prediction for every turn of every dialogue."""
        return track_dialogues(self.predictor, dialogues)


def _choose_device(device: str) -> str:
    if device not in ("auto", "cpu", "cuda"):
        raise DstError(f"There is no device {device!r}. Choose auto, cpu or cuda.")
    # Importing torch takes seconds, and a CPU does not need it.
    if device == "cpu" or (device == "auto" and not shutil.which("nvidia-smi")):
        return "cpu"
    import torch

    if device == "cuda" and not torch.cuda.is_available():
        raise DstError("PyTorch finds no CUDA device here. Use the device `cpu`.")
    return "cuda" if torch.cuda.is_available() else "cpu"
