from math import exp, log
from random import Random

import pytest
import torch
from transformers import AutoModel, AutoTokenizer

from dst.data import read_dialogues
from dst.dialogue import Dialogue, Turn
from dst.schema import Schema, Slot, infer_schema
from dst.trackers.dual_strategy.settings import DsDstSettings, DstPicklistSettings, DstSpanSettings
from dst.trackers.dual_strategy.wording import represent
from dst.trackers.history.heads import MASKED, UNLABELLED, hinge
from tests.fixtures.models import new_tracker, toy_dialogues

TRAIN = toy_dialogues(50)


def minus_log_softmax(scores, gold):
    return -log(exp(scores[gold]) / sum(exp(score) for score in scores))


def spans(settings, schema):
    return {name for name, slot in schema.slots.items() if not settings.is_picklist(name, slot)}


def test_the_hinge_is_against_the_hardest_negative():
    cosines = torch.tensor([[0.6, 0.4, -0.9], [0.9, 0.1, 0.3], [0.1, 0.2, 0.7], [0.1, MASKED, MASKED], [0.0, 0.9, 0.9]])
    losses = hinge(cosines, torch.tensor([0, 0, 1, 0, UNLABELLED]), 0.5)
    assert losses.tolist() == pytest.approx([0.5 - 0.6 + 0.4, 0, 0.5 - 0.2 + 0.7, 0, 0])


@torch.no_grad()
def test_the_loss_of_a_turn_worked_from_the_equations(tiny_encoder):
    tracker = new_tracker("ds-dst", tiny_encoder, TRAIN, dropout=0)
    state = {"hotel-area": "south", "hotel-parking": "dontcare", "taxi-time": "09:15"}
    examples = tracker.examples([Dialogue("d", (Turn("which area ?", "south at 09:15", state),))])

    bert, tokenizer = AutoModel.from_pretrained(tiny_encoder), AutoTokenizer.from_pretrained(tiny_encoder)
    history = tokenizer.tokenize("which area ? [SEP] south at 09:15")
    assert history[6:] == ["0", "##9", ":", "1", "##5"]

    def encode(*texts):
        return bert(**tokenizer(*texts, return_tensors="pt")).last_hidden_state[0]

    gates = {"hotel area": 2, "hotel parking": 1, "hotel people": 0, "taxi time": 2}
    r = {slot: encode(slot, "which area ? [SEP] south at 09:15") for slot in gates}
    gate = sum(minus_log_softmax(tracker.gate(r[slot][0]).tolist(), gold) for slot, gold in gates.items())
    start, end = tracker.span(r["taxi time"][-1 - len(history) : -1]).T.tolist()
    span = minus_log_softmax(start, 6) + minus_log_softmax(end, 10)
    cos = {
        each: torch.cosine_similarity(r["hotel area"][0], encode(each)[0], 0) for each in ("north", "south", "centre")
    }
    picklist = max(0, 0.5 - cos["south"] + max(cos["north"], cos["centre"]))

    assert tracker(examples, [Random(0)] * 4).item() == pytest.approx(gate + span + float(picklist), abs=1e-4)


def test_value_vectors_are_fixed_and_free_of_dropout(tiny_encoder):
    tracker = new_tracker("dst-picklist", tiny_encoder, TRAIN, dropout=0.5)
    before = tracker.value_vectors.clone()
    tracker.train().prepare(TRAIN)
    assert tracker.encoder.training and torch.equal(tracker.value_vectors, before)
    assert "value_vectors" not in dict(tracker.named_parameters())


@torch.no_grad()
def test_sampling_empty_slots_keeps_the_expected_loss(tiny_encoder):
    whole = new_tracker("ds-dst", tiny_encoder, TRAIN, dropout=0)
    sampling = new_tracker("ds-dst", tiny_encoder, TRAIN, dropout=0, empty_share=0.25)
    dialogues = [Dialogue("d", (Turn("", "north", {"hotel-area": "north"}),))]
    examples = sampling.examples(dialogues)
    assert [len(group) for group in examples] == [1, 3]
    draws = {round(sampling(examples, [Random(seed)] * 2).item(), 6) for seed in range(20)}
    assert len(draws) == 3
    assert sum(draws) / 3 == pytest.approx(whole(whole.examples(dialogues), [Random(0)] * 4).item(), abs=1e-4)


def test_the_oldest_tokens_are_dropped_first(tiny_encoder):
    tracker = new_tracker("ds-dst", tiny_encoder, TRAIN, max_tokens=16)
    turns = (Turn("", "north " * 20, {}), Turn("which area ?", "south", {}))
    window = tracker.examples([Dialogue("d", turns)])[-1][0].window
    assert len(tracker.tokenizer.pair(tracker.slot_ids[0], window.ids).ids) == 16
    assert tracker.tokenizer.backend.decode(window.ids).endswith("north north which area? south")


def test_multiwoz_is_assigned_as_in_the_paper(corpora):
    schema = infer_schema(read_dialogues(str(corpora / "multiwoz-2.1/train.jsonl.gz")))
    found = spans(DsDstSettings(), schema)
    assert (len(found), len(schema.slots) - len(found)) == (9, 21)
    assert {name.partition("-")[2] for name in found} == {
        "arriveby",
        "leaveat",
        "book stay",
        "book people",
        "book time",
    }
    assert spans(DstSpanSettings(), schema) == set(schema.slots)
    assert spans(DstPicklistSettings(), schema) == set()


def test_thresholds_and_the_schema_assign_slots():
    slots = {f"n{count}": Slot(values=tuple(map(str, range(count))), type="integer") for count in (0, 10, 11, 100, 101)}
    schema = Schema(slots=slots | {"own": Slot(values=("a",), strategy="span")})
    assert spans(DsDstSettings(picklist_threshold=10), schema) == {"n0", "n11", "n100", "n101", "own"}
    assert spans(DsDstSettings(picklist_threshold=100), schema) == {"n0", "n101", "own"}
    assert spans(DstPicklistSettings(), schema) == {"n0", "own"}
    assert spans(DstSpanSettings(), Schema(slots={"own": Slot(values=("a",), strategy="picklist")})) == set()


def test_on_woz_ds_dst_is_dst_picklist(corpora, tiny_encoder):
    """WOZ 2.0 has no time or number, so one training run measures both."""
    assert DsDstSettings().model_dump(exclude={"assignment"}) == DstPicklistSettings().model_dump(
        exclude={"assignment"}
    )
    train = read_dialogues(str(corpora / "woz-2.0/woz_train_en.json.gz"))
    one, other = (new_tracker(kind, tiny_encoder, train, dropout=0) for kind in ("ds-dst", "dst-picklist"))
    assert one.picklists == other.picklists == one.slots
    torch.testing.assert_close(one.state_dict(), other.state_dict(), rtol=0, atol=0)


@pytest.mark.parametrize(
    ("name", "slot", "expected"),
    [
        (
            "hotel-pricerange",
            Slot(),
            ["hotel price range", "price range of the hotel", "what is the price range of the hotel?"],
        ),
        ("food", Slot(), ["food", "food", "what is the food?"]),
        ("cab-to", Slot(description="the goal", questions=("Where to?",)), ["cab to", "the goal", "Where to?"]),
    ],
)
def test_slot_representations(name, slot, expected):
    assert [represent(name, slot, way) for way in ("concatenation", "description", "question")] == expected
