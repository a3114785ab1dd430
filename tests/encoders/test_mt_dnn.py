"""No original checkpoint can be had, so these files are made from BERT's weights in its format."""

from pathlib import Path

import pytest
import torch
from transformers import AutoModel, BertConfig, BertModel

from dst import DstError, storage
from dst.encoders import mt_dnn
from dst.encoders.loading import load_encoder

FIELDS = [*mt_dnn.Architecture.model_fields, "hidden_dropout_prob", "attention_probs_dropout_prob", "initializer_range"]


def checkpoint_of(bert, old_names=False):
    state = {f"bert.{name}": tensor for name, tensor in bert.state_dict().items()}
    if old_names:
        state = {k.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta"): v for k, v in state.items()}
    heads = {"scoring_list.0.weight": torch.ones(3, 8), "pooler.dense.bias": torch.ones(8)}
    return {"state": state | heads, "config": {field: getattr(bert.config, field) for field in FIELDS}}


def save(checkpoint, folder):
    torch.save(checkpoint, folder / "mt_dnn.pt", _use_new_zipfile_serialization=False)
    return folder / "mt_dnn.pt"


@pytest.fixture(scope="module")
def bert():
    torch.manual_seed(0)
    model = BertModel(BertConfig(hidden_size=8, num_hidden_layers=2, num_attention_heads=2, intermediate_size=16))
    for parameter in model.parameters():
        torch.nn.init.normal_(parameter)  # LayerNorm's too, so that one left at its default would show.
    return model.eval()


@pytest.mark.parametrize("old_names", [False, True])
def test_hidden_states_are_identical(bert, tmp_path, old_names):
    checkpoint = checkpoint_of(bert, old_names) | {"optimizer": {"state": {}, "param_groups": []}, "ema": {}}
    ids = torch.tensor([[101, 1037, 3309, 102]])
    assert torch.equal(mt_dnn.read(save(checkpoint, tmp_path), "x")(ids)[0], bert(ids)[0])


@pytest.mark.slow
def test_real_bert_weights_in_a_bucket_give_identical_hidden_states(tmp_path, s3):
    storage.copy_in(save(checkpoint_of(AutoModel.from_pretrained(mt_dnn.VOCABULARY), True), tmp_path), f"{s3}/m.pt")
    ours, theirs = (load_encoder(name, 0.1).eval() for name in (f"{s3}/m.pt", mt_dnn.VOCABULARY))
    text = "A cheap hotel in the north, please."
    assert torch.equal(ours([ours.tokenizer.single(text)]), theirs([theirs.tokenizer.single(text)]))


NAME = "bert.encoder.layer.1.output.dense.bias"


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda file: file["state"].pop(NAME), f"1 missing, such as {NAME}"),
        (lambda file: file["state"].update({"bert.extra": torch.ones(1)}), "1 unknown, such as bert.extra"),
        (lambda file: file["state"].update({NAME: torch.ones(9)}), f"1 of the wrong shape, such as {NAME}"),
        (lambda file: file["state"].update({NAME: "text"}), "named tensors"),
        (lambda file: file.pop("config"), "needs the keys"),
        (lambda file: file["config"].pop("hidden_size"), "hidden_size"),
        (lambda file: file["config"].update(vocab_size=28996), "uncased.*vocab_size"),
        (lambda file: file["config"].update(num_hidden_layers=1), "16 unknown"),
        (lambda file: file["config"].update(num_attention_heads=3), "does not divide"),
    ],
)
def test_anything_that_does_not_fit_is_refused(bert, tmp_path, spoil, message):
    checkpoint = checkpoint_of(bert)
    spoil(checkpoint)
    with pytest.raises(DstError, match=f"my.pt.*{message}"):
        mt_dnn.read(save(checkpoint, tmp_path), "my.pt")


def test_pickled_code_is_not_run(bert, tmp_path):
    class Code:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    with pytest.raises(DstError, match="never loaded"):
        load_encoder(str(save(checkpoint_of(bert) | {"optimizer": Code()}, tmp_path)), 0.1)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("spoil", [lambda data: b"", lambda data: data[:-100], lambda data: b"<html>404</html>"])
def test_a_damaged_download_is_refused(bert, tmp_path, spoil):
    file = save(checkpoint_of(bert), tmp_path)
    file.write_bytes(spoil(file.read_bytes()))
    with pytest.raises(DstError, match="is not an MT-DNN checkpoint"):
        load_encoder(str(file), 0.1)
