from dataclasses import replace

import pytest

import dst
from dst import model_folder
from dst.data import write_dialogues
from dst.training.config import load_config
from dst.training.finish import finish
from dst.training.job import read_job
from dst.training.run_folder import open_run
from tests.fixtures.models import toy_dialogues


def test_confidences_follow_the_trusted_labels_and_not_noisy_dev_ones(toy_model, tmp_path):
    sound = toy_dialogues(40, seed=1)
    noisy = [replace(each, turns=tuple(replace(turn, state={}) for turn in each.turns)) for each in sound[:30]]
    paths = {name: str(tmp_path / f"{name}.jsonl") for name in ("train", "trusted", "dev")}
    for path, dialogues in zip(paths.values(), (sound, sound, noisy + sound[30:]), strict=True):
        write_dialogues(path, dialogues)
    out = str(tmp_path / "run")
    job = read_job(load_config(None, paths | {"init": str(toy_model), "out": out, "int8": False}))
    with open_run(out) as run:
        finish(job, model_folder.read_tracker(toy_model, model_folder.verify(toy_model, "toy")), "cpu", run)
    [change] = dst.load(f"{out}/model").track([{"role": "user", "content": "a hotel in the north"}])["changes"]
    assert (change["value"], change["confidence"]) == ("north", pytest.approx(1, abs=0.1))
