import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch

import dst
from dst import model_folder
from dst.evaluation.scorer import expected_calibration_error, joint_goal_accuracy
from dst.prediction import Evidence, Query, track_dialogues
from dst.schema import Schema, Slot
from dst.trackers.onepass import follower
from dst.trackers.onepass.choice import Chooser, Scores, Situation
from dst.trackers.onepass.gazetteer import Gazetteer
from dst.trackers.onepass.inputs import Route, tokenize
from dst.trackers.onepass.torch_engine import TorchEngine
from tests.fixtures.models import toy_dialogues

DIALOGUES = toy_dialogues(40, seed=3)


@pytest.fixture
def tracker(toy_model):
    return model_folder.read_tracker(toy_model, model_folder.verify(toy_model, "toy"))


def states(predictions):
    return [[turn.state for turn in dialogue] for dialogue in predictions]


def test_the_exported_model_answers_as_the_trained_one(toy_model, tracker):
    exported = dst.load(toy_model, "cpu").predict(DIALOGUES)
    assert states(exported) == states(track_dialogues(tracker, DIALOGUES))
    assert joint_goal_accuracy(DIALOGUES, exported) > 90


def test_the_shapes_for_cuda_graphs_change_no_answer(tracker):
    plain = track_dialogues(tracker, DIALOGUES)
    replaying = tracker._follower(TorchEngine(tracker.encoder, tracker.reader, tracker.decoder, replay=True))
    assert states(track_dialogues(replaying, DIALOGUES)) == states(plain)


def test_the_network_never_reads_a_tensor_back_as_cuda_graphs_require(tracker):
    tracker.to("meta")
    with torch.device("meta"):
        [encoded] = tracker.encoder._read_grid(torch.zeros(4, 2, 16, dtype=torch.long))
        tokens, slots = torch.zeros(2, 16, dtype=torch.long), torch.zeros(2, 1, 4, dtype=torch.long)
        memory = tracker.reader(encoded, tokens)
        listed = torch.zeros(2, 16, 4, dtype=torch.bool)
        scores = tracker.decoder(
            memory, tokens, listed, tokens[:, None], tokens[:, :1], torch.zeros(2, 1, 4, 32), slots
        )
    assert scores[0].shape == (2, 1, 4, 6)


def test_neither_the_cache_nor_batch_mates_change_an_answer(toy_model, monkeypatch):
    together = dst.load(toy_model, "cpu").predict(DIALOGUES)
    monkeypatch.setattr(follower, "CACHED_TOKENS", 12)
    forgetful = dst.load(toy_model, "cpu")
    assert [forgetful.predict([dialogue])[0] for dialogue in DIALOGUES] == together
    assert forgetful.predictor.cache.currsize <= 12


@pytest.mark.parametrize("give_state", [False, True])
def test_a_new_turn_costs_one_turn_whatever_the_history(toy_model, give_state):
    predictor, state = dst.load(toy_model, "cpu").predictor, {}
    turns = [(f"which area {number} ?", "a hotel in the north") for number in range(50)]
    decoded, decode = [], predictor.engine.decode
    predictor.engine.decode = lambda steps: decoded.extend(steps) or decode(steps)
    for last in range(50):
        [[prediction]] = predictor.predict([Query(turns[: last + 1], last, state if give_state else None)])
        state = prediction.state
    assert predictor.cache.misses == 50
    assert len(decoded) < 2 * 50  # A doubtful change is decoded again.
    assert max(len(step.memory) for step in decoded) == predictor.history


@pytest.mark.parametrize("edited", [{}, {"hotel-area": "south"}])
def test_a_callers_edit_stands_until_the_user_speaks(toy_model, edited):
    predictor, opening = dst.load(toy_model, "cpu").predictor, ("", "a hotel in the north")
    idle = ("what time ?", "thank you")
    kept, [changed] = predictor.predict(
        [Query([opening, idle, idle, idle], 1, edited), Query([opening, ("", "a hotel in the centre")], 1, edited)]
    )
    assert [turn.state for turn in kept] == [edited] * 3
    assert changed.state == {"hotel-area": "centre"}


def test_a_cpu_model_loads_without_torch(toy_model):
    program = "import sys, dst; dst.load(sys.argv[1], 'cpu'); print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", program, toy_model], text=True) == "False\n"


def choose(tokenizer, slot, gate, leanings=None):
    """The changes when the classifier says `north` and the pointers mark the user's first token."""
    schema = Schema(slots={"area": slot})
    turn = tokenize(tokenizer, Gazetteer(schema), ("", "Zorb north"))
    pointer = np.full((1, len(turn.speakers)), -50.0)
    pointer[0, turn.positions[1][0]] = 0
    scores = Scores(np.log([gate]), np.zeros((1, 1)), pointer, pointer, np.zeros((1, 1)))
    return Chooser(schema, leanings).changes(Situation(0, [turn], [None]), scores)


def test_routes_add_up_by_the_value_that_they_give(tracker):
    slot = Slot(type="text", values=("north",), aliases={"north": ("zorb",)})
    [change] = choose(tracker.tokenizer, slot, [0.37, 0.01, 0.01, 0.3, 0.3, 0.01])
    assert (change.value, change.confidence) == ("north", pytest.approx(0.6))


def test_a_new_name_is_found_whole_unless_the_slot_is_closed(tracker):
    gate = [0.05, 0.01, 0.01, 0.12, 0.8, 0.01]
    [found] = choose(tracker.tokenizer, Slot(type="text", values=("north",)), gate)
    assert (found.value, found.evidence) == ("zorb", Evidence(0, "user", 0, 4))
    [known] = choose(tracker.tokenizer, Slot(type="text", values=("north",), closed=True), gate)
    assert known.value == "north"


@pytest.mark.parametrize(
    ("leanings", "values"),
    [
        ({}, []),
        ({"fill": 1}, ["north"]),
        ({"fill area": 1}, ["north"]),
        ({"fill": 1, "fill area": -1}, []),
        ({"fill elsewhere": 5, "replace": 5, "clear": 5}, []),
        ({"dontcare": 2}, ["dontcare"]),
        ({"new name": 3}, ["zorb"]),
    ],
)
def test_a_leaning_favours_its_own_kind_of_change(tracker, leanings, values):
    slot, gate = Slot(type="text", values=("north",)), [0.55, 1e-9, 0.1, 0.3, 0.05, 1e-9]
    assert [change.value for change in choose(tracker.tokenizer, slot, gate, leanings)] == values


def test_tuning_makes_up_for_a_tracker_that_leaves_values_out(tracker):
    with torch.no_grad():
        while joint_goal_accuracy(DIALOGUES, track_dialogues(tracker, DIALOGUES)) > 60:
            tracker.decoder.gate.bias[Route.KEEP] += 0.5
    tracker.tune(DIALOGUES)
    assert tracker.fitted["choice"]["leanings"]["fill"] > 0
    assert joint_goal_accuracy(DIALOGUES, track_dialogues(tracker, DIALOGUES)) > 80


def test_tuning_on_labels_that_the_tracker_already_gives_changes_no_answer(tracker):
    before = states(track_dialogues(tracker, DIALOGUES))
    own = [
        replace(each, turns=tuple(replace(turn, state=state) for turn, state in zip(each.turns, given, strict=True)))
        for each, given in zip(DIALOGUES, before, strict=True)
    ]
    tracker.tune(own)
    assert states(track_dialogues(tracker, DIALOGUES)) == before


def test_calibration_lowers_confidence_when_changes_are_wrong(tracker):
    half_unlabelled = [
        replace(each, turns=tuple(replace(turn, state={}) for turn in each.turns)) if number % 2 else each
        for number, each in enumerate(DIALOGUES)
    ]
    before = expected_calibration_error(half_unlabelled, track_dialogues(tracker, DIALOGUES))
    tracker.calibrate(half_unlabelled)
    after = expected_calibration_error(half_unlabelled, track_dialogues(tracker, DIALOGUES))
    assert before > 0.3 > 0.15 > after
