"""MT-DNN checkpoints: BERT's weights under other names, in a `torch.save` file."""

from pathlib import Path
from typing import Literal

import torch
from pydantic import BaseModel, Field, PositiveInt, ValidationError
from torch import Tensor
from transformers import BertConfig, BertModel

from dst.errors import DstError, explain

VOCABULARY = "google-bert/bert-base-uncased"
"""The file holds no vocabulary. BERT's uncased one is the same for the base and the large model."""

PREFIX = "bert."
RENAMED = {"LayerNorm.gamma": "LayerNorm.weight", "LayerNorm.beta": "LayerNorm.bias"}
UNUSED = ("scoring_list.", "pooler.", "bert.pooler.", "bert.embeddings.position_ids")
"""Task heads, poolers and a constant, which no tracker reads."""


class Architecture(BaseModel):
    """The fields of `config` that shape the model. A training checkpoint has many more."""

    vocab_size: Literal[30522]
    hidden_size: PositiveInt
    num_hidden_layers: int = Field(gt=0, le=256)
    num_attention_heads: PositiveInt
    intermediate_size: PositiveInt
    hidden_act: Literal["gelu", "relu", "swish"]
    max_position_embeddings: PositiveInt
    type_vocab_size: PositiveInt


def read(file: Path, where: str) -> BertModel:
    """The encoder in a checkpoint, every tensor of it accounted for. Messages call the file `where`."""
    config, state = _open(file, where)
    weights = {_rename(name): tensor for name, tensor in state.items() if not name.startswith(UNUSED)}
    with torch.device("meta"):
        outline = BertModel(config, add_pooling_layer=False).state_dict()
    shapes = {PREFIX + name: tensor.shape for name, tensor in outline.items()}
    faults = {
        "missing": shapes.keys() - weights.keys(),
        "unknown": weights.keys() - shapes.keys(),
        "of the wrong shape": {name for name in shapes.keys() & weights.keys() if weights[name].shape != shapes[name]},
    }
    if found := [f"{len(names)} {fault}, such as {min(names)}" for fault, names in faults.items() if names]:
        raise DstError(
            f"The tensors of {where} do not fit the BERT that its `config` describes: {'; '.join(found)}. "
            "Give an MT-DNN checkpoint of an uncased BERT."
        )
    model = BertModel(config, add_pooling_layer=False)
    model.load_state_dict({name.removeprefix(PREFIX): tensor for name, tensor in weights.items()})
    return model.eval()


def _open(file: Path, where: str) -> tuple[BertConfig, dict[str, Tensor]]:
    try:
        checkpoint = torch.load(file, map_location="cpu", weights_only=True)
    except Exception:  # The unpickler fails on a foreign file in any number of ways.
        raise DstError(
            f"{where} is not an MT-DNN checkpoint of plain tensors and settings: it is damaged, is another kind of "
            "file, or holds Python objects, which are never loaded. Give a released file such as "
            "mt_dnn_large_uncased.pt."
        ) from None
    state = checkpoint.get("state") if isinstance(checkpoint, dict) and "config" in checkpoint else None
    if not isinstance(state, dict) or not all(isinstance(k, str) and isinstance(v, Tensor) for k, v in state.items()):
        raise DstError(
            f"{where} is not an MT-DNN checkpoint: it needs the keys `state` (named tensors) and `config`. "
            "For a Hugging Face model, give its folder."
        )
    try:
        sizes = Architecture.model_validate(checkpoint["config"])
    except ValidationError as error:
        raise explain(error, f"{where} is not an MT-DNN checkpoint of an uncased BERT; in its `config`") from None
    if sizes.hidden_size % sizes.num_attention_heads:
        raise DstError(f"{where}: `num_attention_heads` does not divide `hidden_size`. Correct its `config`.")
    return BertConfig(**sizes.model_dump()), state


def _rename(name: str) -> str:
    for old, new in RENAMED.items():
        name = name.replace(old, new)
    return name
