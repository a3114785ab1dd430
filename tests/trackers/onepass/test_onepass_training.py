import math
from random import Random

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from dst.dialogue import Dialogue, Turn
from dst.prediction import track_dialogues
from dst.trackers.onepass.inputs import SPECIAL, Route, tokenize
from dst.trackers.onepass.loss import route_loss
from dst.trackers.onepass.targets import Example, Targets, ValueTarget
from tests.fixtures.models import fit, new_tracker, toy_dialogues

NAMES = ["red door", "blue lion", "old mill", "new inn", "top hat"]


def dinner(name):
    turns = (
        Turn("", f"Book {name.title()} at 19:30", {"food-name": name, "food-time": "19:30"}),
        Turn(f"{name} is booked", "a taxi there", {"food-name": name, "food-time": "19:30", "taxi-to": name}),
    )
    return Dialogue(name, turns)


@pytest.fixture(scope="module")
def tracker(tiny_encoder):
    return new_tracker("onepass", tiny_encoder, list(map(dinner, NAMES)), width=32, hide_previous=0, edits=0)


def test_the_loss_of_a_worked_example():
    def table(*rows):
        return torch.tensor([[list(rows)]]).log()

    gate = table([0.1, 0.1, 0.1, 0.2, 0.4, 0.1], [0.5, 0.1, 0.1, 0.1, 0.1, 0.1])
    known, source = table([0.25, 0.75], [0.5, 0.5]), table([0.1, 0.9], [0.5, 0.5])
    start, end = table([0.5, 0.3, 0.2], [0.4, 0.3, 0.3]), table([0.1, 0.6, 0.3], [0.4, 0.3, 0.3])
    value = ValueTarget(0, 0, new=True, known=1, spans=[(0, 1), (2, 2)], sources=[1])
    targets = Targets([[None, "x"]], np.array([[-1, Route.KEEP]]), [value])
    find = 0.5 * 0.6 + 0.2 * 0.3
    expected = -math.log(0.2 * 0.75 + 0.4 * find + 0.1 * 0.9) - math.log(0.5) - 0.5 * math.log(0.75 * find)
    assert route_loss([gate, known, start, end, source], [targets]).item() == pytest.approx(expected)


def test_every_route_to_a_value_is_found_without_span_labels(tracker):
    turns = dinner("old mill").turns
    [taxi] = [each for each in teach(tracker, turns).values if each.slot == 2]
    assert (taxi.turn, taxi.new, taxi.sources, len(taxi.spans)) == (1, True, [0], 2)
    assert tracker.schema.slots["taxi-to"].values[taxi.known] == "old mill"
    assert tokenize(tracker.tokenizer, tracker.gazetteer, ("", turns[0].user)).characters(*taxi.spans[0]) == (
        1,
        (5, 13),
    )


def teach(tracker, turns, seed=0, strange=False):
    tokens = [tokenize(tracker.tokenizer, tracker.gazetteer, (turn.system, turn.user)) for turn in turns]
    return tracker.teacher(Example(turns, 0), tokens, Random(seed), strange)


@pytest.mark.parametrize(("user", "mentions"), [("thanks", []), ("yes , old mill", [1])])
def test_an_unchanged_value_is_found_again_only_if_the_user_repeats_it(tracker, user, mentions):
    state = {"food-name": "old mill"}
    targets = teach(tracker, (Turn("", "old mill", state), Turn("old mill is booked", user, state)))
    assert targets.route[1, 0] == Route.KEEP
    assert [len(each.spans) for each in targets.values if each.turn == 1] == mentions


def test_a_stated_value_sometimes_has_another_to_replace(tracker):
    before = [teach(tracker, dinner("old mill").turns, seed).previous for seed in range(100)]
    assert 5 < sum(previous[0][0] is not None for previous in before) < 30
    assert all(previous[1][2] is None for previous in before)  # "There" states no value.


def test_a_strange_name_is_on_no_picklist(tracker):
    name, time = [each for each in teach(tracker, dinner("old mill").turns, strange=True).values if each.turn == 0]
    assert (name.known, len(name.spans), time.known) == (-1, 1, 0)


def test_capitals_are_marked_though_the_encoder_is_uncased(tracker):
    turn = tokenize(tracker.tokenizer, tracker.gazetteer, ("Which area", "the North É"))
    marked = [turn.characters(at, at) for at in np.flatnonzero(turn.capitals)]
    assert marked == [(0, (0, 5)), (1, (4, 9)), (1, (10, 11))]


@given(st.integers())
def test_swaps_keep_words_and_labels_in_step(tracker, seed):
    first, second = tracker.swapper(dinner("old mill").turns, Random(seed))
    name, time = first.state["food-name"], first.state["food-time"]
    assert second.state == {"food-name": name, "food-time": time, "taxi-to": name}
    assert second.system.endswith(f"{name} is booked")
    assert tracker.swapper.lexicons["food-name"].mentions(name, first.user)
    assert tracker.swapper.lexicons["food-time"].mentions(time, first.user)


def test_swaps_invent_names(tracker):
    names = {tracker.swapper(dinner("old mill").turns, Random(seed))[0].state["food-name"] for seed in range(40)}
    assert len(names - set(NAMES)) > 10


@given(st.integers(0, 150), st.integers(0, 150))
def test_a_long_turn_is_split_and_loses_no_token(tracker, system, user):
    turn = tokenize(tracker.tokenizer, tracker.gazetteer, ("a " * system, "b " * user))
    ids = np.array([token for chunk in turn.chunks for token in chunk.ids])
    assert max(len(chunk.ids) for chunk in turn.chunks) <= tracker.tokenizer.limit
    assert ids[turn.speakers != SPECIAL].tolist() == turn.pieces[0].ids + turn.pieces[1].ids
    if user:
        assert turn.characters(*turn.locate(1, (2 * user - 2, 2 * user - 1))) == (1, (2 * user - 2, 2 * user - 1))


def test_each_turn_of_a_long_dialogue_trains_once(tracker):
    turns = tuple(Turn("", str(number), {}) for number in range(70))
    examples = tracker.examples([Dialogue("long", turns)])
    assert tuple(turn for example in examples for turn in example.turns[example.first :]) == turns


def test_a_model_continues_with_slots_added_and_removed(tiny_encoder):
    def edited(dialogues):
        def state(turn):
            return {slot: value for slot, value in turn.state.items() if slot != "hotel-area"}

        return [Dialogue(each.id, tuple(Turn(t.system, t.user, state(t)) for t in each.turns)) for each in dialogues]

    parent = new_tracker("onepass", tiny_encoder, toy_dialogues(100), width=32)
    fit(parent, toy_dialogues(100), steps=200)
    extra = Dialogue("new", (Turn("", "a bus", {"bus-wanted": "yes"}),))
    child = new_tracker("onepass", tiny_encoder, [*edited(toy_dialogues(100, seed=2)), extra], width=32)
    child.inherit(parent)
    [[prediction]] = track_dialogues(child.eval(), [Dialogue("d", (Turn("", "a taxi at 19:30"),))])
    assert prediction.state["taxi-time"] == "19:30"
    assert "hotel-area" not in child.schema.slots


def test_known_values_and_any_time_are_marked_for_their_slots(tracker):
    turn = tokenize(tracker.tokenizer, tracker.gazetteer, ("old people", "the Old Mill at 8:05"))
    marked = [np.flatnonzero(column) for column in turn.listed.T]
    name, time = (1, (4, 12)), (1, (16, 20))
    assert [turn.characters(tokens[0], tokens[-1]) for tokens in marked] == [name, time, name]
