from itertools import pairwise
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dst.dialogue import Dialogue, Turn
from dst.schema import Schema, Slot, infer_schema
from dst.trackers.onepass.rehearsal import Rehearser
from tests.fixtures.models import toy_dialogues

ODD = {"hotel-area": "nroth", "hotel-people": "4|5", "taxi-time": "after lunch", "hotel-note": "dontcare"}
DIALOGUES = [*toy_dialogues(300), Dialogue("odd", (Turn("", "hello", ODD),) * 6)]
IDLE = (Turn("", "hello", {}),) * 6
REHEARSER = Rehearser(infer_schema(DIALOGUES), DIALOGUES)


def endings(rehearser, turns=IDLE):
    return [rehearser(turns, 0, Random(seed)) for seed in range(150)]


@given(st.sampled_from(DIALOGUES[-10:]), st.integers(), st.data())
def test_an_ending_keeps_the_opening_and_the_length(dialogue, seed, data):
    least = data.draw(st.integers(0, len(dialogue.turns) - 1))
    turns = REHEARSER(dialogue.turns, least, Random(seed))
    assert len(turns) == len(dialogue.turns)
    assert tuple(turns[:least]) == dialogue.turns[:least]
    assert turns[-1] not in dialogue.turns
    assert turns == REHEARSER(dialogue.turns, least, Random(seed))


def test_an_ending_goes_on_from_the_labelled_state():
    opening = Turn("", "a hotel in the north", {"hotel-area": "north"})
    after = [REHEARSER((opening, opening), 1, Random(seed))[1].state.get("hotel-area") for seed in range(150)]
    assert set(after) == {"north", "south", "centre", "dontcare", None}
    assert after.count("north") > 75
    assert opening.state == {"hotel-area": "north"}


def test_rare_labels_are_not_rehearsed_but_declared_values_are():
    schema = infer_schema(DIALOGUES, Schema(slots={"hotel-area": Slot(values=("harbour",))}))
    areas = {turn.state.get("hotel-area") for turns in endings(Rehearser(schema, DIALOGUES)) for turn in turns}
    assert areas == {"north", "south", "centre", "harbour", "dontcare", None}


def test_withdrawals_are_rehearsed_though_the_dialogues_have_none():
    assert any(one.state.keys() - two.state.keys() for turns in endings(REHEARSER) for one, two in pairwise(turns))


@pytest.mark.parametrize(
    "schema",
    [infer_schema(DIALOGUES).model_copy(update={"language": "de"}), Schema(slots={"note": Slot(type="text")})],
    ids=["another language", "no values"],
)
def test_a_dialogue_is_left_alone_if_the_generator_has_nothing_to_say(schema):
    turns = DIALOGUES[-1].turns
    assert all(ending == turns for ending in endings(Rehearser(schema, DIALOGUES), turns))


@pytest.mark.parametrize("said", ["Ich möchte ein Hotel im {}, bitte.", "Un hôtel au {}, pour moi.", "我想要{}的酒店"])
def test_dialogues_in_another_language_get_no_english_though_no_schema_says_so(said):
    turns = tuple(Turn("", said.format(area), {"hotel-area": area}) for area in ("nord", "centre"))
    dialogues = [Dialogue("one", turns)]
    assert all(ending == turns for ending in endings(Rehearser(infer_schema(dialogues), dialogues), turns))
