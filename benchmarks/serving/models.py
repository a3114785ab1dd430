"""The baseline, and models that are built only to be timed."""

import hashlib
import shutil
import time
from collections.abc import Sequence
from pathlib import Path

import torch
from transformers import AutoModel, AutoTokenizer

from dst import model_folder, trackers
from dst.dialogue import Dialogue
from dst.encoders.loading import load_encoder
from dst.schema import Schema

BERT = "google-bert/bert-base-uncased"


class Baseline:
    """One bare forward pass of BERT-base over the history. Tokenizing is not timed."""

    def __init__(self, device: str, threads: int) -> None:
        torch.set_num_threads(threads)
        self.tokenizer = AutoTokenizer.from_pretrained(BERT, truncation_side="left")
        dtype = torch.bfloat16 if device == "cuda" else torch.float32
        self.model = AutoModel.from_pretrained(BERT, dtype=dtype, add_pooling_layer=False).to(device).eval()
        self.time([{"content": "Warm up."}])

    @torch.inference_mode()
    def time(self, messages: Sequence[dict[str, str]]) -> float:
        history = " ".join(message["content"] for message in messages)
        inputs = self.tokenizer(history, truncation=True, return_tensors="pt").to(self.model.device)
        started = time.perf_counter()
        self.model(**inputs).last_hidden_state[0, 0, 0].item()  # Reading a value waits for a GPU.
        return time.perf_counter() - started


def untrained(kind: str, encoder: str, schema: Schema, dialogues: Sequence[Dialogue], keep: Path) -> Path:
    """A model folder with a pretrained encoder and random heads.

    Its network costs what a trained one's does. It changes more slots each turn, so the rest costs more. With no
    accuracy to lose, it always gets int8 where its tracker has that.
    """
    folder = keep / f"{kind}-{hashlib.sha256(f'{encoder} {schema!r}'.encode()).hexdigest()[:8]}"
    if not (folder / model_folder.MANIFEST).exists():
        print(f"Building an untrained {kind} on {encoder} in {folder}", flush=True)
        shutil.rmtree(folder, ignore_errors=True)
        torch.manual_seed(0)
        entry = trackers.find(kind)
        tracker = entry.tracker_class()(schema, entry.settings_class()(), load_encoder(encoder, 0.0))
        tracker.prepare(dialogues)
        model_folder.write(folder, tracker, name="untrained", kind=kind, encoder=encoder, dev=dialogues[:1])
    return folder
