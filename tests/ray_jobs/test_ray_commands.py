"""The commands, as users run them."""

import shutil
import signal
import sys
from pathlib import Path

import psutil
import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import dst
from dst import storage
from dst.data import read_dialogues, write_dialogues
from dst.dialogue import Dialogue, Turn
from tests.fixtures.command import CommandError, run_dst
from tests.fixtures.models import toy_dialogues
from tests.fixtures.runs import addresses, flags, is_alive, output_of, start, toy_inputs, workers_of
from tests.fixtures.s3 import free_port


def read_until(process, text):
    lines = []
    for line in process.stdout:
        lines.append(line)
        if text in line:
            return "".join(lines)
    raise AssertionError("".join(lines))


def test_a_run_on_s3_continues_a_model_with_other_slots(s3, toy_model, tiny_encoder, tmp_path):
    def renamed(dialogue):
        names = {"taxi-time": "train-time"}
        states = ({names.get(slot, slot): value for slot, value in turn.state.items()} for turn in dialogue.turns)
        return Dialogue(
            dialogue.id, tuple(Turn(t.system, t.user, s) for t, s in zip(dialogue.turns, states, strict=True))
        )

    for name, seed in (("train", 0), ("dev", 1), ("trusted", 2)):
        write_dialogues(f"{s3}/{name}.jsonl", map(renamed, toy_dialogues(24, seed)))
    storage.publish(toy_model, f"{s3}/parent", last="model.json")
    arguments = [f"--{name}={s3}/{name}.jsonl" for name in ("train", "dev", "trusted")]
    arguments += [
        "--init",
        f"{s3}/parent",
        "--out",
        f"{s3}/run",
        "--epochs",
        2,
        "--set",
        "trusted_epochs=1",
        "--set",
        "threads=1",
    ]

    # There is no compiler on the path: only the shell through which Ray starts workers.
    (tmp_path / "bash").symlink_to(shutil.which("bash"))
    process = start("ray_jobs.train", *arguments, PATH=str(tmp_path))
    output = read_until(process, "Epoch 1/2")
    processes = psutil.Process(process.pid).children(recursive=True)
    [worker] = workers_of(process)
    worker.suspend()  # So that the run is still going on.
    try:
        assert addresses(processes) == {"127.0.0.1"}
        with pytest.raises(CommandError, match=f"Another run is writing to {s3}/run: process {process.pid}"):
            run_dst("train", *arguments)
    finally:
        worker.resume()
    output += "".join(process.stdout) + output_of(process)
    assert not any(map(is_alive, processes))
    assert all(words in output for words in ("dev JGA", " left", "Trusted epoch 1/1"))

    model = dst.load(f"{s3}/run/model")
    assert list(model.schema.slots) == ["hotel-area", "hotel-parking", "hotel-people", "train-time"]
    assert model.track([{"role": "user", "content": "a hotel in the north"}])["state"] == {"hotel-area": "north"}
    assert model.id.startswith("run@")
    with storage.local_copy(f"{s3}/run/tensorboard") as logs:
        board = EventAccumulator(str(logs)).Reload()
    steps = {tag: [event.step for event in board.Scalars(tag)] for tag in board.Tags()["scalars"]}
    assert steps["train/loss"] == steps["train/learning_rate"] == steps["train/examples_per_second"]
    last = steps["train/loss"][-1]
    assert (steps["train/loss"], steps["train/dev_jga"]) == ([*range(1, last + 1)], [last / 2, last])

    assert model.id in run_dst("train", *arguments, "--workers", 2)
    with pytest.raises(CommandError, match="holds another run: epochs was 2 and is now 3"):
        run_dst("train", *arguments, "--epochs", 3)
    assert dst.load(f"{s3}/run/model").id == model.id


@pytest.mark.slow
def test_an_interrupted_run_leaves_no_process_and_resumes_with_more_workers(tiny_encoder, tmp_path):
    settings = {"out": tmp_path / "run", "epochs": 30, "patience": 99, "width": 32, "threads": 1, "int8": False}
    arguments = flags(toy_inputs(tmp_path, tiny_encoder) | settings)
    process = start("dst", "train", *arguments)
    read_until(process, "Epoch 2/30")
    processes = psutil.Process(process.pid).children(recursive=True)
    process.send_signal(signal.SIGINT)
    assert "Traceback" not in output_of(process, 130)
    assert not any(map(is_alive, processes))
    output = output_of(start("dst", "train", *arguments, "--workers", 2, "--set", "zero_stage=3"))
    assert "Resuming the train stage" in output
    assert "Epoch 1/30" not in output
    assert dst.load(tmp_path / "run/model").manifest.scores["dev_jga"] > 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--train", "absent.jsonl"], "absent.jsonl does not exist"),
        (["--dev", "broken.jsonl"], "broken.jsonl, line 1"),
        (["--encoder", "."], "Cannot load the encoder"),
        (["--tracker", "best"], "There is no tracker 'best'"),
        (["--set", "epoch=2"], "Did you mean 'epochs'"),
        (["--workers", "0"], "workers: Input should be greater than or equal to 1"),
        (["--out", "broken.jsonl"], "is a file"),
        (["--out", "s3://no-such-bucket/run"], "s3://no-such-bucket/run.*NoSuchBucket"),
    ],
)
def test_a_mistake_is_reported_before_anything_is_written(s3, tiny_encoder, tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "ray", None)
    Path("broken.jsonl").write_text("{")
    with pytest.raises(CommandError, match=message):
        run_dst("train", *flags(toy_inputs(tmp_path, tiny_encoder) | {"out": "run"}), *options)
    assert not Path("run").exists()


def test_a_wrong_endpoint_is_reported(s3, tmp_path, monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{free_port()}")
    with pytest.raises(CommandError, match=r"Could not connect.*AWS_ENDPOINT_URL"):
        run_dst("train", "--train", "unread", "--dev", "unread", "--out", f"{s3}/run")


def test_ray_data_gives_the_predictions_of_one_process_in_order(s3, toy_model, tmp_path):
    data = tmp_path / "data.jsonl"
    write_dialogues(str(data), toy_dialogues(600, seed=3))
    with data.open("a") as file:
        file.write('{"id": "faulty label", "turns": [{"user": "a hotel in the north", "state": 7}]}\n')
    output_of(start("ray_jobs.predict", toy_model, data, "--out", f"{s3}/out.jsonl", "--workers", 2))
    run_dst("predict", toy_model, data, "--out", tmp_path / "out.jsonl")
    assert read_dialogues(f"{s3}/out.jsonl") == read_dialogues(str(tmp_path / "out.jsonl"))
