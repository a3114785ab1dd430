from math import exp, log
from random import Random

import pytest
import torch
from transformers import AutoModel, AutoTokenizer

from dst.dialogue import Dialogue, Turn
from dst.prediction import Query
from dst.schema import Slot
from dst.trackers.domains import turn_domains
from dst.trackers.tagger.labels import is_c_type
from dst.trackers.tagger.tracker import constrain
from tests.fixtures.models import fit, new_tracker, toy_dialogues

TRAIN = toy_dialogues(200)
TAXI = Turn("", "a taxi at 12:00", {"taxi-time": "12:00"})
HOTEL = Turn(
    "which area ?", "north , 2 people", TAXI.state | {"hotel-area": "north", "hotel-people": "2", "hotel-parking": "no"}
)


def softmax(scores):
    return [exp(score) / sum(map(exp, scores.tolist())) for score in scores.tolist()]


def test_a_turns_domain_is_the_first_that_changed_or_else_the_last():
    states = [{}, {"taxi-time": "1"}, {"taxi-time": "1"}, {"taxi-time": "2", "hotel-area": "a"}, {"hotel-area": "A"}]
    dialogue = Dialogue("d", tuple(Turn("", "", state) for state in states))
    assert turn_domains(dialogue) == [None, "taxi", "taxi", "hotel", "taxi"]


@pytest.mark.parametrize("record", [True, False])
@torch.no_grad()
def test_the_loss_of_a_turn_worked_from_the_equations(tiny_encoder, record):
    weights = {"domain_weight": 2, "class_weight": 3, "tag_weight": 5, "record_weight": 7}
    tracker = new_tracker("tagger", tiny_encoder, TRAIN, dropout=0, record=record, **weights)
    assert tracker.classes.domains == [None, "hotel", "taxi"]
    assert tracker.classes.tags == [None, "hotel-area", "hotel-people", "taxi-time"]

    bert, tokenizer = AutoModel.from_pretrained(tiny_encoder), AutoTokenizer.from_pretrained(tiny_encoder)
    states = bert(**tokenizer(HOTEL.system, HOTEL.user, return_tensors="pt")).last_hidden_state[0]
    cls, words = states[0], states[1:-1]
    guided = torch.cat([cls, tracker.domain_embedding.weight[2]])
    domain = -log(softmax(tracker.domain(guided))[1])
    # The hotel's area, parking and people: the gold outcome, and how many there are.
    classes = 0
    for slot, (gold, count) in enumerate([(0, 2), (tracker.classes.outcomes[1].index("no"), 4), (0, 2)]):
        embedding = tracker.slot_embedding.weight[slot]
        alphas = softmax(words @ tracker.attention(embedding) / 32**0.5)
        attended = sum(alpha * word for alpha, word in zip(alphas, words, strict=True))
        classes -= log(softmax(tracker.outcome[slot, :count] @ torch.cat([embedding, attended, cls]))[gold])
    # which area ? [SEP] north , 2 people
    tags = -sum(log(softmax(tracker.tag(word))[tag]) for word, tag in zip(words, [0, 0, 0, 0, 1, 0, 2, 0], strict=True))
    divergence = sum(0.5 * log(0.5 / softmax(tracker.record(guided))[slot]) for slot in (1, 2)) if record else 0

    loss = tracker(tracker.examples([Dialogue("d", (TAXI, HOTEL))])[1:], [Random(0)])
    assert loss.item() == pytest.approx(2 * domain + 3 * classes + 5 * tags + 7 * divergence, rel=1e-5)


@torch.no_grad()
def test_the_record_of_a_turn_without_values_is_empty(tiny_encoder):
    tracker = new_tracker("tagger", tiny_encoder, TRAIN, domain_weight=0, class_weight=0, tag_weight=0)
    tracker.record.weight.zero_()
    tracker.record.bias.copy_(torch.tensor([0.4, 0.3, 0.2, 0.1]).log())
    examples = tracker.examples([Dialogue("d", (Turn("", "thank you", {}),))])
    assert tracker(examples, [Random(0)]).item() == pytest.approx(-log(0.4))


def test_the_record_moves_a_tag_to_the_domain_and_leaves_other_tokens_outside():
    record = torch.tensor([0.001, 0.099, 0.9])
    tags = torch.tensor([[0.1, 0.6, 0.3], [0.98, 0.01, 0.01]])
    weighed = torch.tensor([[0.09, 0.0594, 0.27], [0.882, 0.00099, 0.009]])
    torch.testing.assert_close(constrain(tags.log(), record.log()), weighed / weighed.sum(1, keepdim=True))


@pytest.mark.parametrize("previous_domain", [True, False])
def test_the_previous_domain_can_be_left_out(tiny_encoder, previous_domain):
    tracker = new_tracker("tagger", tiny_encoder, TRAIN, previous_domain=previous_domain)
    for logits in tracker.guide(torch.ones(2, 32), torch.tensor([1, 2])):
        assert torch.allclose(logits[0], logits[1]) != previous_domain


def test_two_slots_with_one_value_tag_a_mention_each(tiny_encoder):
    dialogues = [Dialogue("d", (Turn("", "2 a 2", {"hotel-people": "2", "hotel-stay": "2"}),))]
    [example] = new_tracker("tagger", tiny_encoder, dialogues).examples(dialogues)
    assert sorted(example.tags) == [0, 0, 1, 2]


def test_c_type_slots():
    slots = [Slot(values=values) for values in [("yes",), ("Yes", "no", "free"), ("a", "b"), ("no", "b", "c"), ()]]
    assert [is_c_type(slot) for slot in slots] == [True, True, False, False, False]
    assert is_c_type(Slot(values=("a", "b"), strategy="picklist"))
    assert not is_c_type(Slot(values=("yes", "no"), strategy="span"))


def test_unmentioned_slots_stay_unset_and_dontcare_is_reachable(tiny_encoder):
    tracker = new_tracker("tagger", tiny_encoder, TRAIN, dropout=0, record=False)
    fit(tracker, TRAIN, 200, rate=1e-2, batch_size=16)
    turns = [("", "a hotel in the north"), ("do you need parking ?", "i do not care"), ("what time ?", "i do not care")]
    [answer] = tracker.predict([Query(turns)])
    assert answer[0].state == {"hotel-area": "north"}
    assert answer[2].state == {"hotel-area": "north", "hotel-parking": "dontcare", "taxi-time": "dontcare"}
    assert [prediction.domain for prediction in answer] == ["hotel", "hotel", "taxi"]
