"""What the training loop, the model folder and the server rely on, for every tracker in the table."""

import shutil
from itertools import product
from random import Random

import pytest
import torch
from transformers import BertConfig, BertModel

import dst
from dst import model_folder
from dst.dialogue import Dialogue, Turn
from dst.evaluation.scorer import joint_goal_accuracy
from dst.prediction import Query, apply, track_dialogues
from dst.schema import Schema, Slot
from dst.trackers import TRACKERS
from tests.fixtures.models import fit, new_tracker

NORTH = ("", "a hotel in the north")
SOUTH = ("which area ?", "the south")
PEOPLE = ("how many ?", "3 people")
MOVES = {
    NORTH: {"hotel-area": "north"},
    SOUTH: {"hotel-area": "south"},
    PEOPLE: {"hotel-people": "3"},
    ("what time ?", "at 19:30"): {"taxi-time": "19:30"},
    ("how many ?", "i do not care"): {"hotel-people": "dontcare"},
}
DIALOGUES = [
    Dialogue(str(number), (Turn(*first, MOVES[first]), Turn(*second, MOVES[first] | MOVES[second])))
    for number, (first, second) in enumerate(product(MOVES, repeat=2))
]
"""Few enough for a tiny tracker to learn by heart in seconds."""

DECLARED = Schema(
    slots={"hotel-area": Slot(values=("north", "south", "centre"), closed=True), "hotel-people": Slot(values=("2",))}
)
SMALL = {"onepass": {"width": 32}, "spanptr": {"width": 32}, "spanptr-new": {"width": 32}}
STEPS = {"ds-dst": 200, "dst-span": 200, "dst-picklist": 200}


@pytest.fixture(scope="module", params=TRACKERS)
def kind(request):
    return request.param


@pytest.fixture(scope="module")
def encoder(tiny_encoder, tmp_path_factory):
    """Larger weights than BERT starts with: its attention is even, and takes long to tie a slot's name to words."""
    folder = shutil.copytree(tiny_encoder, tmp_path_factory.mktemp("contract") / "encoder")
    torch.manual_seed(0)
    BertModel(BertConfig.from_pretrained(folder, initializer_range=0.2, num_attention_heads=4)).save_pretrained(folder)
    return folder


def build(kind, encoder):
    tracker = new_tracker(kind, encoder, DIALOGUES, DECLARED, dropout=0, **SMALL.get(kind, {}))
    if hasattr(tracker, "value_vectors"):
        tracker.value_vectors.normal_()  # An encoder that is not pretrained gives all values nearly the same one.
    return tracker


@pytest.fixture
def fresh(kind, encoder):
    return build(kind, encoder)


@pytest.fixture(scope="module")
def trained(kind, encoder):
    tracker = build(kind, encoder)
    fit(tracker, DIALOGUES, STEPS.get(kind, 100), rate=6e-3, batch_size=16)
    return tracker


def loss_of(tracker, examples, seeds=None):
    return tracker(examples, [Random(seed) for seed in seeds or range(len(examples))])


def words(dialogue):
    return [(turn.system, turn.user) for turn in dialogue.turns]


def states(answers):
    return [[prediction.state for prediction in answer] for answer in answers]


def confidences(answers):
    return [change.confidence for answer in answers for prediction in answer for change in prediction.changes]


def last(tracker, turns, state):
    [[prediction]] = tracker.predict([Query(turns, len(turns) - 1, state)])
    return prediction


def test_it_learns(trained):
    assert joint_goal_accuracy(DIALOGUES, track_dialogues(trained, DIALOGUES)) >= 90


def test_every_parameter_gets_a_gradient(fresh):
    loss_of(fresh.train(), list(fresh.examples(DIALOGUES))).backward()
    idle = [name for name, each in fresh.named_parameters() if each.requires_grad and not each.grad.any()]
    # A softmax is blind to what is added to all of its inputs.
    assert [name for name in idle if not name.endswith(("key.bias", "span.bias"))] == []


def test_every_parameter_is_in_the_graph_of_a_turn_that_says_nothing(fresh):
    loss = loss_of(fresh.train(), [fresh.examples([Dialogue("idle", (Turn("", "", {}),))])[0]])
    loss.backward()
    assert loss.isfinite()
    assert all(each.grad.isfinite().all() for each in fresh.parameters() if each.requires_grad)


def test_a_batch_loses_what_its_examples_lose_alone(fresh):
    examples = list(fresh.examples(DIALOGUES[::3]))[:24]
    alone = sum(loss_of(fresh.train(), [example], [seed]).item() for seed, example in enumerate(examples))
    assert loss_of(fresh, examples).item() == pytest.approx(alone, rel=1e-4)


def test_it_trains_and_predicts_with_bf16_weights(kind, trained, encoder):
    half = build(kind, encoder)
    half.load_state_dict(trained.state_dict())
    examples = list(half.examples(DIALOGUES))[:16]
    expected = loss_of(half, examples).item()
    loss = loss_of(half.bfloat16().train(), examples)
    loss.backward()
    assert loss.dtype == torch.float32
    assert loss.item() == pytest.approx(expected, rel=0.2, abs=0.2)
    assert joint_goal_accuracy(DIALOGUES, track_dialogues(half.eval(), DIALOGUES)) >= 90


def test_it_saves_and_loads_to_the_same_predictions(kind, trained, tmp_path):
    manifest = model_folder.write(tmp_path / "model", trained, name="toy", kind=kind, encoder="tiny", dev=DIALOGUES)
    expected = track_dialogues(trained, DIALOGUES)
    assert track_dialogues(model_folder.read_tracker(tmp_path / "model", manifest), DIALOGUES) == expected
    answer = dst.load(tmp_path / "model", "cpu").track([{"role": "user", "content": NORTH[1]}])
    assert answer["state"] == {"hotel-area": "north"}


def test_a_batch_gives_what_single_queries_give(trained):
    together = track_dialogues(trained, DIALOGUES)
    alone = [answer for dialogue in DIALOGUES for answer in track_dialogues(trained, [dialogue])]
    assert states(together) == states(alone)
    assert confidences(together) == pytest.approx(confidences(alone), abs=1e-4)


def test_changes_lead_from_each_state_to_the_next(trained):
    for answer in track_dialogues(trained, DIALOGUES):
        state = {}
        for prediction in answer:
            assert apply(state, prediction.changes).state == prediction.state
            for change in prediction.changes:
                assert change.previous == state.get(change.slot) != change.value
                assert 0 <= change.confidence <= 1
            state = prediction.state


def test_evidence_points_at_the_words(trained):
    [change] = last(trained, [NORTH, PEOPLE], None).changes
    assert (change.slot, change.value, change.evidence.turn, change.evidence.speaker) == (
        "hotel-people",
        "3",
        1,
        "user",
    )
    assert PEOPLE[1][change.evidence.start : change.evidence.end] == "3"


def test_a_turn_is_the_same_from_the_start_or_from_the_state_before_it(trained):
    turns = [words(dialogue) for dialogue in DIALOGUES[::3]]
    turns.append([turn for each in turns for turn in each])  # It outgrows the encoder.
    for each, whole in zip(turns, states(trained.predict([Query(each) for each in turns])), strict=True):
        given = [Query(each[: at + 1], at, whole[at - 1] if at else {}) for at in range(len(each))]
        assert states(trained.predict(given)) == [[state] for state in whole]
        starts = range(0, len(each), 3)
        assert states(trained.predict([Query(each, at) for at in starts])) == [whole[at:] for at in starts]


@pytest.mark.parametrize("edited", [{"hotel-area": "south"}, {}, {"hotel-area": "north", "taxi-time": "19:30"}])
def test_a_callers_state_stands(trained, edited):
    given = dict(edited)
    assert last(trained, [NORTH, PEOPLE], given).state == edited | {"hotel-people": "3"}
    assert given == edited


@pytest.mark.parametrize(("turn", "area"), [(SOUTH, "south"), (NORTH, "north")], ids=["anew", "again"])
def test_the_user_overrules_a_callers_state(trained, turn, area):
    [change] = last(trained, [NORTH, turn], {"hotel-area": "centre"}).changes
    assert (change.slot, change.previous, change.value) == ("hotel-area", "centre", area)


def test_a_turn_longer_than_the_encoder_reads_is_tracked_and_trained_on(trained):
    long = "thank you " * 400 + NORTH[1]
    dialogues = [
        Dialogue("user", (Turn("", long, {"hotel-area": "north"}),) * 2),
        Dialogue("system", (Turn(long, "thank you", {"hotel-area": "north"}),)),
    ]
    assert [len(answer) for answer in track_dialogues(trained, dialogues)] == [2, 1]
    assert loss_of(trained, list(trained.examples(dialogues))).isfinite()


def test_a_closed_slot_takes_only_its_values(trained):
    areas = ["east", "3", "room", "north east", "zzz", ""]
    answers = trained.predict([Query([("", f"a hotel in the {area}")]) for area in areas])
    assert {state.get("hotel-area") for [state] in states(answers)} <= {None, "dontcare", "north", "south", "centre"}


def test_nothing_to_read(trained):
    assert trained.predict([]) == []
    assert [len(answer) for answer in trained.predict([Query([]), Query([("", "")]), Query([NORTH])])] == [0, 1, 1]
