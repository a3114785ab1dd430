import json
import subprocess
import sys
from dataclasses import replace

import pytest

import dst
from dst.data import read_dialogues, write_dialogues
from dst.dialogue import Dialogue, Turn
from dst.evaluation import predicting
from tests.fixtures.command import CommandError, run_dst
from tests.fixtures.models import toy_dialogues

GOLD = [*toy_dialogues(12, seed=5), Dialogue("odd", (Turn("", "a hotel in the north", {"hotel-area": "south"}),))]


@pytest.fixture
def data(tmp_path):
    write_dialogues(str(tmp_path / "data/test.jsonl"), GOLD)
    write_dialogues(str(tmp_path / "data/train.jsonl"), toy_dialogues(3))
    return tmp_path / "data"


def states(dialogues):
    return [[turn.state for turn in each.turns] for each in dialogues]


def test_predictions_do_not_depend_on_labels_or_chunks(toy_model, data, tmp_path, monkeypatch):
    run_dst("predict", toy_model, data, "--split", "test", "--out", tmp_path / "a.jsonl")
    bare = [replace(each, turns=tuple(Turn(turn.system, turn.user) for turn in each.turns)) for each in GOLD]
    write_dialogues(str(tmp_path / "bare.csv"), bare)
    monkeypatch.setattr(predicting, "CHUNK", 5)
    run_dst("predict", toy_model, tmp_path / "bare.csv", "--out", tmp_path / "b.jsonl")
    assert (tmp_path / "a.jsonl").read_bytes() == (tmp_path / "b.jsonl").read_bytes()
    assert any(map(any, states(read_dialogues(str(tmp_path / "b.jsonl")))))


def test_the_command_line_and_python_agree(toy_model, data, tmp_path):
    command = ["predict", toy_model, data / "test.jsonl", "--out", tmp_path / "out.jsonl.gz"]
    subprocess.run([sys.executable, "-m", "dst", *command], check=True)
    model = dst.load(toy_model)
    for dialogue in read_dialogues(str(tmp_path / "out.jsonl.gz")):
        messages = []
        for turn in dialogue.turns:
            messages += [{"role": "assistant", "content": turn.system}, {"role": "user", "content": turn.user}]
            assert model.track(messages)["state"] == turn.state


def test_evaluate_scores_what_predict_writes(toy_model, data, tmp_path):
    run_dst("predict", toy_model, data / "test.jsonl", "--out", tmp_path / "out.jsonl")
    pairs = zip(states(GOLD), states(read_dialogues(str(tmp_path / "out.jsonl"))), strict=True)
    right = [want == got for pair in pairs for want, got in zip(*pair, strict=True)]
    scores = json.loads(run_dst("evaluate", toy_model, data, "--json", "--report", tmp_path / "report.html"))
    assert (scores["split"], scores["rule"], scores["turns"]) == ("test", "strict", len(right))
    assert 50 < scores["joint_goal_accuracy"] == 100 * sum(right) / len(right) < 100
    assert "first wrong turn" in (tmp_path / "report.html").read_text()
    text = run_dst("evaluate", toy_model, data)
    assert f"{scores['joint_goal_accuracy']:.2f}  95% interval" in text
    assert "Rule: strict" in text
    assert "Domain accuracy" not in text


def test_the_data_may_lack_the_models_slots_but_not_have_others(toy_model, tmp_path):
    write_dialogues(str(tmp_path / "a.jsonl"), GOLD[-1:])
    assert json.loads(run_dst("evaluate", toy_model, tmp_path / "a.jsonl", "--json"))["turns"] == 1
    write_dialogues(str(tmp_path / "a.jsonl"), [Dialogue("d", (Turn("", "hi", {"hotel-stars": "4", "bus": "7"}),))])
    with pytest.raises(CommandError, match=r"a\.jsonl has slots that the model lacks: 'bus', 'hotel-stars'"):
        run_dst("evaluate", toy_model, tmp_path / "a.jsonl")


def test_no_command_writes_over_its_input(toy_model, data, tmp_path):
    file, link = data / "test.jsonl", tmp_path / "link.jsonl"
    link.symlink_to(file)
    for command in (
        ["predict", toy_model, file, "--out", data / "../data/test.jsonl"],
        ["predict", toy_model, link, "--out", file],
        ["predict", toy_model, data, "--out", file],
        ["predict", toy_model, file, "--out", toy_model / "schema.json"],
        ["convert", data, "--split", "train", "--out", file],
        ["evaluate", toy_model, file, "--report", file],
    ):
        with pytest.raises(CommandError, match=r"is the input|does not name a web page"):
            run_dst(*command)
    assert read_dialogues(str(file)) == GOLD


def test_convert_takes_one_split(data, tmp_path):
    assert "13 dialogues" in run_dst("convert", data, "--split", "test", "--out", tmp_path / "out.csv")
    assert read_dialogues(str(tmp_path / "out.csv")) == GOLD
    with pytest.raises(CommandError, match="has no split 'dev'"):
        run_dst("convert", data, "--split", "dev", "--out", tmp_path / "out.csv")


def test_a_mistake_gets_one_message_and_no_heavy_import(tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "dst", "convert", "absent.jsonl", "--out", "out.jsonl"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    *imports, message = result.stderr.splitlines()
    assert (result.returncode, message[:34]) == (1, "Error: absent.jsonl does not exist")
    assert all(line.startswith("import time:") for line in imports)
    assert not {line.split()[-1] for line in imports} & {"torch", "numpy", "jinja2", "boto3", "httpx"}
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", '{"id": "1", "turns": [{"user": "hi", "state": {"a": ["x"]}, "alternatives": 3}]}'),
        ("a.jsonl", '{"id": "1", "messages": [{"role": "user", "content": "hi", "state": "x"}]}'),
        ("a.csv", "id,system,user,state,notes\n1,,hi,{},fine"),
    ],
)
def test_predict_does_not_check_labels(toy_model, tmp_path, name, content):
    (tmp_path / name).write_text(content)
    run_dst("predict", toy_model, tmp_path / name, "--out", tmp_path / "out.jsonl")
    assert [turn.user for each in read_dialogues(str(tmp_path / "out.jsonl")) for turn in each.turns] == ["hi"]


def test_generate_takes_a_model_folders_schema(toy_model, tmp_path):
    for name, schema in {"a.jsonl": toy_model, "b.jsonl": toy_model / "schema.json"}.items():
        run_dst("generate", schema, "--dialogues", 3, "--out", tmp_path / name)
    assert (tmp_path / "a.jsonl").read_bytes() == (tmp_path / "b.jsonl").read_bytes()
