import json
import shutil

import pytest

import dst
from dst import DstError, storage

MESSAGES = [{"role": "user", "content": "a hotel in the north"}]


@pytest.fixture
def folder(toy_model, tmp_path):
    return shutil.copytree(toy_model, tmp_path / "model")


def test_a_model_holds_no_pickle_and_no_path(toy_model):
    files = [file for file in toy_model.rglob("*") if file.is_file()]
    assert {file.suffix for file in files} == {".json", ".onnx", ".safetensors", ".txt"}
    assert not any(b"site-packages" in file.read_bytes() for file in files)


def test_a_model_opens_from_s3(toy_model, s3):
    for name in storage.files(str(toy_model)):
        storage.copy_in(toy_model / name, storage.join(s3, "model", name))
    assert dst.load(f"{s3}/model").track(MESSAGES) == dst.load(toy_model).track(MESSAGES)


def test_a_damaged_file_is_named(folder):
    with (folder / "weights.safetensors").open("r+b") as weights:
        weights.seek(-4, 2)
        weights.write(b"oops")
    with pytest.raises(DstError, match=r"weights\.safetensors is missing or damaged"):
        dst.load(folder)


def test_a_run_is_told_apart_from_its_model(folder):
    with pytest.raises(DstError, match=r"Did you mean .*/model"):
        dst.load(folder.parent)


def test_a_later_format_is_refused_whatever_its_fields(folder):
    (folder / "model.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(DstError, match=r"format 99.*Upgrade"):
        dst.load(folder)
