import re
from types import SimpleNamespace

import pytest

from benchmarks.behaviour import SUITE, Step, Suite, changed, first_fault
from dst.data import read_dialogues
from dst.data.generator import generate_dialogues
from dst.demo import SCHEMA
from dst.documents import read_document
from dst.schema import read_schema

WRITTEN = read_document(str(SUITE), Suite)
DEMO = read_schema(str(SCHEMA))


def steps(half):
    return [step for kind in half.kinds for conversation in half.conversations(kind) for step in conversation]


def words(text):
    return tuple(re.findall(r"\w+", text.lower()))


def user_lines(dialogues):
    return {words(turn.user) for dialogue in dialogues for turn in dialogue.turns}


DEV, TEST = ({words(step.user) for step in steps(half)} for half in (WRITTEN.dev, WRITTEN.test))


@pytest.mark.parametrize("half", [WRITTEN.dev, WRITTEN.test], ids=["dev", "test"])
def test_each_half_is_whole_and_fits_the_demos_schema(half):
    assert len(half.kinds) == 9 and all(len(each) >= 6 for each in half.kinds.values())
    assert all(len(each) > 100 for each in half.conversations("small talk"))
    assert set(WRITTEN.slots) == DEMO.slots.keys()
    for slot, value in (pair for step in steps(half) for pair in [*step.changes.items(), *(step.edit or {}).items()]):
        assert value is None or value in DEMO.slots[slot].values or not DEMO.slots[slot].closed


def test_no_line_is_in_both_halves_or_in_generated_data():
    assert not DEV & TEST
    assert not (DEV | TEST) & user_lines(generate_dialogues(DEMO, 1000))


@pytest.mark.slow
def test_no_line_is_in_a_corpus(corpora):
    for name in ("multiwoz-2.1/train.jsonl.gz", "woz-2.0/woz_train_en.json.gz", "sim-m/train.json.gz"):
        assert not (DEV | TEST) & user_lines(read_dialogues(str(corpora / name)))


def test_a_conversation_passes_only_if_every_turn_is_right():
    def model(answers):
        return SimpleNamespace(track=lambda log, state: {"state": changed(state, answers.get(log[-1]["content"]))})

    talk = [Step("", "north", {"a": "north"}), Step("so?", "hm", {}, {"b": "edit"}), Step("so?", "drop", {"a": None})]
    right = {"north": {"a": "North", "ignored": "x"}, "drop": {"a": None}}
    assert first_fault(model(right), talk, ["a", "b"]) is None
    assert first_fault(model({}), talk, ["a", "b"]).startswith("turn 1")
    assert first_fault(model(right | {"hm": {"b": None}}), talk, ["a", "b"]).endswith("b is None, not 'edit'")
