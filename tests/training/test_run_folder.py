import pytest
import torch

from dst import storage
from dst.errors import DstError
from dst.training import checkpoints, lock
from dst.training.checkpoints import Checkpoint, Writer
from dst.training.run_folder import check_out, open_run


@pytest.fixture(params=["local", "s3"])
def out(request, tmp_path, monkeypatch):
    monkeypatch.setattr(lock, "BEAT_SECONDS", 0.1)
    return f"{request.getfixturevalue('s3') if request.param == 's3' else tmp_path}/run"


def save(run, *positions):
    writer = Writer(run, keep=2)
    for stage, step in positions:
        weights = {"w": torch.full((2,), float(step))}
        writer.write(Checkpoint(stage, step, [1.5], {"weights": weights, "best": weights}))
    writer.wait()


def test_a_second_run_is_refused_until_the_first_ends(out):
    with open_run(out) as first:
        with pytest.raises(DstError, match="Another run is writing"), open_run(out):
            pass
        assert first.is_held()
    with open_run(out) as second:
        assert (first.is_held(), second.is_held()) == (False, True)
        with pytest.raises(DstError, match="taken over"):
            save(first, ("train", 1))
        assert second.checkpoints() == []


def test_the_lock_of_a_killed_run_is_taken_over(out, monkeypatch):
    monkeypatch.setattr(lock, "SILENCE_SECONDS", 0.2)
    storage.write_bytes(f"{out}/lock", b"process 1 on a lost machine\n")
    with open_run(out) as run:
        assert run.is_held()


def test_checkpoints_are_bounded_and_the_newest_whole_one_is_read(out):
    with open_run(out) as run:
        storage.write_bytes(run / f"checkpoints/{storage.DRAFT}killed", b"half")
        assert checkpoints.newest(run) == Checkpoint()
        save(run, ("train", 9), ("train", 10), ("trusted", 2))
        assert storage.files(run / "checkpoints") == ["train-000000010.checkpoint", "trusted-000000002.checkpoint"]
        newest = checkpoints.newest(run)
        assert (newest.stage, newest.step, newest.scores) == ("trusted", 2, [1.5])
        assert newest.tensors["best"]["w"].tolist() == [2, 2]
        storage.write_bytes(run.checkpoints()[-1], b"rotten")
        with pytest.raises(DstError, match=r"trusted-000000002\.checkpoint is damaged"):
            checkpoints.newest(run)


def test_other_settings_are_refused_once_there_is_work_to_lose(out):
    with open_run(out) as run:
        run.claim({"seed": 0, "train": "a"})
        run.claim({"seed": 1, "train": "a"})
        save(run, ("train", 1))
        run.claim({"seed": 1, "train": "a"})
        with pytest.raises(DstError, match=r"another run: train was a and is now b\."):
            run.claim({"seed": 1, "train": "b"})


def test_a_finished_model_is_never_replaced(out, tmp_path):
    with open_run(out) as run:
        for content in (b"first", b"second"):
            storage.write_bytes(f"{tmp_path}/new/model.json", content)
            run.publish(tmp_path / "new")
        assert storage.read_bytes(run / "model/model.json") == b"first"
        with pytest.raises(DstError, match="unknown run"):
            run.claim({})
    with pytest.raises(DstError, match="is a model"):
        check_out(f"{out}/model")
