import copy
from random import Random

import pytest
import torch
from transformers import AutoConfig, AutoModel

from dst import DstError
from dst.encoders.encoder import Encoder
from dst.encoders.loading import load_encoder


@pytest.fixture(scope="module")
def tokenizer(tiny_encoder):
    return load_encoder(str(tiny_encoder), 0).tokenizer


@pytest.mark.parametrize("replay", [False, True])
@pytest.mark.parametrize("family", ["bert", "distilbert", "electra", "roberta", "xlm-roberta", "mpnet", "modernbert"])
def test_texts_get_the_states_that_they_have_alone(tokenizer, family, replay):
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    model = AutoModel.from_config(AutoConfig.for_model(family, vocab_size=200, pad_token_id=1, **sizes))
    encoder, random = Encoder(model, tokenizer).eval(), Random(0)
    if replay:
        encoder.replay()
    texts = [tokenizer.pair(*(random.sample(range(5, 99), random.randrange(20)) for _ in "ab")) for _ in range(9)]
    alone = [encoder.states(torch.tensor([text.ids]), torch.tensor([text.types]))[0] for text in texts]
    torch.testing.assert_close(encoder(texts), torch.cat(alone), atol=1e-4, rtol=1e-4)


def test_a_pair_is_laid_out_as_the_pretrained_tokenizer_does_it(tokenizer):
    ours = tokenizer.pair(tokenizer.pieces("which area").ids, tokenizer.pieces("north").ids)
    theirs = tokenizer.backend.encode("which area", "north")
    assert (ours.ids, ours.types, ours.first, ours.second) == (theirs.ids, theirs.type_ids, 1, 4)


def test_special_tokens_typed_by_a_user_stay_text(tokenizer):
    assert tokenizer.backend.token_to_id("[SEP]") not in copy.deepcopy(tokenizer).pieces("a [SEP] b").ids


def test_a_folder_without_an_encoder_is_refused(tmp_path):
    with pytest.raises(DstError, match="Cannot load the encoder"):
        load_encoder(str(tmp_path), 0)
