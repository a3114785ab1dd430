"""Where an encoder comes from: a model hub, a folder, an MT-DNN file, or a model folder's own record of it."""

from pathlib import Path

from transformers import AutoConfig, AutoModel, AutoTokenizer, PreTrainedConfig, PreTrainedModel
from transformers.utils import logging

from dst import storage
from dst.encoders.encoder import FIRST_POSITION, Encoder
from dst.encoders.tokenizer import Tokenizer
from dst.errors import DstError

logging.set_verbosity_error()
logging.disable_progress_bar()


def load_encoder(name: str, dropout: float) -> Encoder:
    """The pretrained encoder that `--encoder` names."""
    if name.endswith(".pt"):
        from dst.encoders import mt_dnn

        with storage.local_copy(name) as file:
            return _assemble(mt_dnn.read(file, name), mt_dnn.VOCABULARY, dropout)
    if storage.is_s3(name):
        with storage.local_copy(name) as folder:
            return load_encoder(str(folder), dropout)
    try:
        return _assemble(AutoModel.from_pretrained(name, dtype="float32"), name, dropout)
    except (OSError, ValueError) as error:
        raise DstError(
            f"Cannot load the encoder {name!r}: {str(error).splitlines()[0]} "
            "Give a Hugging Face model's name, a folder that holds one, or an MT-DNN .pt file."
        ) from None


def _assemble(model: PreTrainedModel, vocabulary: str, dropout: float) -> Encoder:
    pretrained = AutoTokenizer.from_pretrained(vocabulary)
    positions = getattr(model.config, "max_position_embeddings", 512) - FIRST_POSITION.get(model.config.model_type, 0)
    _set_dropout(model, dropout)
    return Encoder(model, Tokenizer(pretrained.backend_tokenizer, min(positions, pretrained.model_max_length)))


def _set_dropout(model: PreTrainedModel, rate: float) -> None:
    """Attention weights get none: it rules out the fused kernels, and costs a CPU more than the attention does."""
    for module in model.modules():
        on_attention = type(module).__name__.endswith("Attention")
        for child in module.children():
            if type(child).__name__ == "Dropout":
                child.p = 0.0 if on_attention else rate  # type: ignore[assignment]


def save_outline(config: PreTrainedConfig, tokenizer: Tokenizer, folder: Path) -> None:
    """Record all of an encoder but its weights."""
    config.save_pretrained(folder)
    tokenizer.save(folder)


def restore_outline(folder: Path, dropout: float) -> Encoder:
    """The encoder that `save_outline` recorded, awaiting its weights."""
    model = AutoModel.from_config(AutoConfig.from_pretrained(folder), dtype="float32")
    _set_dropout(model, dropout)
    return Encoder(model, Tokenizer.restore(folder))
