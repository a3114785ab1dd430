"""Span labels, and tracking by the difference of two readings."""

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from dst.dialogue import Dialogue, Turn
from dst.encoders.loading import load_encoder
from dst.prediction import Query
from dst.schema import Schema, Slot, infer_schema
from dst.trackers.context import TOKENS_AT_ONCE, Context, batches
from dst.trackers.dual_strategy.settings import DstSpanSettings
from dst.trackers.dual_strategy.tracker import DualStrategy
from dst.trackers.history.heads import MASKED, NONE, PREDICTION, UNLABELLED, Scores
from dst.trackers.inflections import inflected_lexicons
from tests.fixtures.models import new_tracker, toy_dialogues

TRAIN = toy_dialogues(50)


@pytest.fixture(scope="module")
def tracker(tiny_encoder):
    return new_tracker("dst-span", tiny_encoder, TRAIN)


def label(tracker, slot, *turns):
    *_, pairs = tracker.labelled_turns([Dialogue("d", turns)])
    return pairs[tracker.slots.index(slot)]


def test_a_span_is_the_mention_that_set_the_slot(tracker):
    state = {"hotel-people": "2"}
    turns = Turn("", "2 taxis", {}), Turn("2 people ?", "yes , two", state), Turn("", "gate 2", state)
    pair = label(tracker, "hotel-people", *turns)
    text, evidence = pair.window.quote((pair.start, pair.end))
    assert (text, evidence.turn, evidence.speaker) == ("two", 1, "user")


def test_a_value_that_no_words_state_trains_the_gate_alone(tracker):
    pair = label(tracker, "hotel-people", Turn("", "just me at 12", {"hotel-people": "1"}))
    assert (pair.gate, pair.start, pair.end) == (PREDICTION, UNLABELLED, UNLABELLED)


def test_inflected_values_are_found_and_spelt():
    price = inflected_lexicons(Schema(slots={"price": Slot(values=("moderate", "mean", "means"), type="text")}))[
        "price"
    ]
    assert price.mentions("moderate", "Moderately priced") == [(0, 10)]
    assert [price.spell(each) for each in ("Moderately", "means")] == ["moderate", "means"]


class LastArea(DualStrategy):
    """A perfect reader of one slot: the last area in the window."""

    def score(self, pairs):
        areas = self.tokenizer.pieces("north south centre").ids
        gate = torch.zeros(len(pairs), 3)
        span = torch.full((len(pairs), 2, max(len(pair.window) for pair in pairs)), MASKED)
        for row, pair in enumerate(pairs):
            places = [at for at, token in enumerate(pair.window.ids) if token in areas and pair.slot == 0]
            gate[row, PREDICTION if places else NONE] = 9
            span[row, :, places[-1:]] = 0
        return Scores(gate, span, None)


@pytest.fixture(scope="module")
def reader(tiny_encoder):
    return LastArea(infer_schema(TRAIN), DstSpanSettings(max_tokens=24), load_encoder(str(tiny_encoder), 0))


@given(
    st.lists(st.sampled_from(["north", "south", "thank you", "thank you " * 8, ""]), min_size=1, max_size=12), st.data()
)
def test_a_value_stands_after_its_words_leave_the_window(reader, said, data):
    start = data.draw(st.integers(0, len(said) - 1))
    [answer] = reader.predict([Query([("", user) for user in said], start)])
    latest = [[each for each in said[: at + 1] if each in ("north", "south")][-1:] for at in range(start, len(said))]
    assert [list(prediction.state.values()) for prediction in answer] == latest


@given(st.lists(st.text(max_size=12), min_size=2, max_size=2))
def test_every_token_of_an_utterance_is_traced_to_its_characters(tracker, texts):
    context = Context(tracker.tokenizer, [tuple(texts)])
    window = context.window(0, 1000)
    quotes = [window.quote((at, at)) for at in range(len(window))]
    expected = [text[start:end].lstrip() for text in texts for start, end in tracker.tokenizer.pieces(text).offsets]
    assert [quote[0] for quote in quotes if quote] == expected
    assert quotes.count(None) == 1


@given(st.lists(st.integers(1, 512), max_size=100))
def test_batches_are_bounded_and_lose_nothing(sizes):
    made = list(batches(sizes, int))
    assert [size for batch in made for size in batch] == sorted(sizes)
    assert all(len(batch) * max(batch) <= TOKENS_AT_ONCE for batch in made)
