import json
import shutil
from pathlib import Path

import pytest

from dst.data import write_dialogues
from dst.dialogue import Dialogue, Turn
from dst.errors import DstError
from dst.training import reference
from dst.training.config import load_config, parse_assignments
from dst.training.job import read_job
from tests.fixtures.models import toy_dialogues
from tests.fixtures.runs import toy_inputs

PATHS = {"train": "a", "dev": "b", "out": "runs/c/"}


def test_options_override_the_file(tmp_path):
    file = tmp_path / "run.yaml"
    file.write_text("train: [a, b]\ndev: c\nepochs: 2\nlearning_rate: 1e-4\nzero_stage: 1\n")
    options = parse_assignments(["zero_stage=3", "out=007", "offload=true"]) | {"epochs": None}
    config = load_config(str(file), options)
    assert (config.train, config.out, config.zero_stage, config.offload) == (["a", "b"], "007", 3, True)
    assert (config.settings.epochs, config.settings.learning_rate) == (2, 1e-4)


def test_a_setting_given_twice_in_a_file_is_refused(tmp_path):
    (file := tmp_path / "run.yaml").write_text("train: a\ntrain: b\n")
    with pytest.raises(DstError, match="'train' occurs 2 times"):
        load_config(str(file), PATHS)


def test_a_recipe_is_found_by_name_and_the_model_is_named_after_its_folder():
    config = load_config("dst-span", PATHS)
    assert (config.tracker, config.model_name) == ("dst-span", "c")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"dev": None}, "Give --dev"),
        ({"epochs": 0}, "a trained model as --init"),
        ({"zero": 1}, "no setting 'zero'"),
        ({"tracker": "tagger", "swaps": 0}, "no setting 'swaps' with the tracker tagger"),
        ({"offload": True, "zero_stage": 0}, "needs a `zero_stage`"),
        ({"precision": "fp16"}, "precision: Input should be 'auto', 'bf16' or 'fp32'"),
    ],
)
def test_a_bad_setting_is_named(options, message):
    with pytest.raises(DstError, match=message):
        load_config(None, PATHS | options)


def test_the_settings_page_is_current():
    page = Path(__file__).parents[2] / "docs/settings.md"
    assert page.read_text() == reference.page(), "Run: python -m dst.training.reference > docs/settings.md"


def test_a_run_is_known_by_what_decides_its_result(tiny_encoder, tmp_path):
    inputs = toy_inputs(tmp_path, tiny_encoder) | {"out": "run"}

    def differences(**changes):
        changed = read_job(load_config(None, inputs | changes)).identity()
        return {key for key in identity if changed[key] != identity[key]}

    identity = read_job(load_config(None, inputs)).identity()
    moved = shutil.copy(inputs["train"], tmp_path / "moved.jsonl")
    assert differences(train=str(moved), encoder=str(tiny_encoder), workers=3, zero_stage=2) == set()
    assert differences(dev=inputs["train"], batch_size=3, seed=1) == {"dev", "batch_size", "seed"}


def test_a_corpus_gives_its_own_splits_and_never_its_test_set(tiny_encoder, tmp_path):
    for size, split in enumerate(("train", "dev", "test"), 24):
        write_dialogues(f"{tmp_path}/{split}.jsonl", toy_dialogues(size, seed=size))
    paths = dict.fromkeys(("train", "dev", "trusted"), str(tmp_path))
    job = read_job(load_config(None, paths | {"out": "run", "encoder": str(tiny_encoder)}))
    assert (len(job.train), len(job.dev), len(job.trusted)) == (24, 25, 24)
    job = read_job(job.config.model_copy(update={"train": [f"{tmp_path}/train.jsonl", f"{tmp_path}/dev.jsonl"]}))
    assert "49 dialogues" in job.describe()
    assert "include 25 of the 25 dev dialogues" in job.describe()


def test_raw_multiwoz_without_its_split_lists_is_refused(tmp_path):
    log = [{"text": "hello", "metadata": {}}, {"text": "hi", "metadata": {}}]
    (tmp_path / "data.json").write_text(json.dumps({"SNG01.json": {"log": log}}))
    with pytest.raises(DstError, match=r"no valListFile\.txt"):
        read_job(load_config(None, PATHS | {"train": str(tmp_path / "data.json")}))


def test_a_dev_slot_that_training_lacks_is_refused(tiny_encoder, tmp_path):
    inputs = toy_inputs(tmp_path, tiny_encoder) | {"out": "run"}
    write_dialogues(inputs["dev"], [Dialogue("d", (Turn("", "east", {"hotel_area": "east"}),))])
    with pytest.raises(DstError, match="'hotel_area' \\(it has 'hotel-area'"):
        read_job(load_config(None, inputs))


def test_a_parent_gives_its_structure_and_what_it_knew_of_the_slots_that_stay(toy_model, tmp_path):
    data = str(tmp_path / "new.jsonl")
    write_dialogues(data, [Dialogue("d", (Turn("", "east, by bus", {"hotel-area": "east", "trip-mode": "bus"}),))])
    (tmp_path / "schema.yaml").write_text("slots: {hotel-people: {description: guests}}")
    inputs = {"train": data, "dev": data, "out": "run", "init": str(toy_model), "schema": str(tmp_path / "schema.yaml")}
    job = read_job(load_config(None, inputs | {"swaps": 0}))
    slots = job.start.schema.slots
    assert list(slots) == ["hotel-area", "hotel-people", "trip-mode"]
    assert set(slots["hotel-area"].values) == {"north", "south", "centre", "east"}
    assert (slots["hotel-people"].description, len(slots["hotel-people"].values)) == ("guests", 4)
    assert (job.config.settings.width, job.config.settings.swaps) == (32, 0)
    with pytest.raises(DstError, match="do not fit the new value of blocks"):
        read_job(load_config(None, inputs | {"blocks": 1}))
    with pytest.raises(DstError, match="has the tracker onepass, not tagger"):
        load_config(None, inputs | {"tracker": "tagger"})
