from random import Random

import pytest
import torch
from torch import nn

from dst.dialogue import Dialogue, Turn
from tests.fixtures.models import new_tracker, toy_dialogues

TRAIN = toy_dialogues(50)


@torch.no_grad()
def test_the_loss_of_a_turn_worked_with_one_bidirectional_lstm(tiny_encoder):
    tracker = new_tracker("spanptr-new", tiny_encoder, TRAIN, dropout=0, width=8)
    state = {"hotel-area": "south", "hotel-parking": "dontcare", "taxi-time": "09:15"}
    examples = tracker.examples([Dialogue("d", (Turn("which area ?", "south at 09:15", state),))])

    tokens = ["which", "area", "?", "[SEP]", "south", "at", "0", "##9", ":", "1", "##5"]
    ids = [tracker.tokenizer.backend.token_to_id(token) for token in tokens]
    inputs = torch.cat([tracker.word_vectors[ids], tracker.speaker.weight[[0] * 4 + [1] * 7]], 1)
    lstm = nn.LSTM(inputs.shape[1], 8, bidirectional=True)
    reverse = {f"{name}_reverse": weight for name, weight in tracker.leftward.state_dict().items()}
    lstm.load_state_dict(tracker.rightward.state_dict() | reverse)
    memory, (final, _) = lstm(inputs)

    expected = 0
    for slot, gate in enumerate([2, 1, 0, 2]):
        decoder = tracker.start.cell(tracker.slot.weight[slot], (final[0], torch.zeros(8)))
        start = (memory @ tracker.start.query(decoder[0])).softmax(0)
        summary = torch.cat([decoder[0], start @ memory])
        expected -= tracker.gate(summary).softmax(0)[gate].log()
        if slot == 0:
            expected -= tracker.pick(summary)[:3].softmax(0)[tracker.values.index(("hotel-area", "south"))].log()
        if slot == 3:
            end = (memory @ tracker.end.query(tracker.end.cell(inputs[6], decoder)[0])).softmax(0)
            expected -= start[6].log() + end[10].log()

    assert tracker(examples, [Random(0)]).item() == pytest.approx(expected.item(), rel=1e-5)


def test_only_the_encoders_word_vectors_are_kept(tiny_encoder):
    tracker = new_tracker("spanptr", tiny_encoder, TRAIN)
    assert not hasattr(tracker, "encoder") and not tracker.picklists
    assert len(tracker.state_dict()["word_vectors"]) == tracker.encoder_config.vocab_size
