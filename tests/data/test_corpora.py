import json
import zipfile

import pytest

from dst import DstError
from dst.data import layout_schema, multiwoz, read_dialogues, splits_of, write_dialogues
from dst.dialogue import Turn


@pytest.mark.parametrize(
    ("name", "splits", "turns"),
    [
        ("woz-2.0", {"train": 600, "dev": 200, "test": 400}, 5012),
        ("sim-m", {"train": 384, "dev": 120}, 2600),
        ("layouts/multiwoz-raw", {"train": 14, "dev": 8, "test": 8}, 235),
        ("layouts/multiwoz-raw/data.json", {"train": 14, "dev": 8, "test": 8}, 235),
        ("layouts/multiwoz-2.2", {"dev": 15}, 127),
        ("layouts/trade", {"test": 20}, 158),
        ("layouts/sgd", {"train": 20, "dev": 20}, 428),
        ("layouts/convlab/data.zip", {"train": 600, "dev": 200, "test": 400}, 5012),
        ("layouts/convlab/multiwoz21_dummy_data.json", {"train": 10}, 60),
    ],
)
def test_each_corpus_converts_whole(corpora, tmp_path, name, splits, turns):
    path = str(corpora / name)
    assert {split: len(read_dialogues(path, split)) for split in splits_of(path)} == splits
    dialogues = read_dialogues(path, labelled=True)
    assert sum(len(each.turns) for each in dialogues) == turns
    write_dialogues(str(tmp_path / "all.jsonl"), dialogues)
    assert read_dialogues(str(tmp_path / "all.jsonl")) == dialogues
    slots = {slot for each in dialogues for turn in each.turns for slot in turn.state}
    if "multiwoz" in name or "trade" in name:
        assert slots <= set(multiwoz.SLOTS)
    if schema := layout_schema(path):
        assert slots <= set(schema.slots)


# What each turn adds to the gold state in Tables 7 and 8 of the DS-DST paper (Zhang et al. 2020).
PAPER = {
    "MUL0729": [
        {"train-destination": "cambridge", "train-departure": "ely"},
        {"train-arriveby": "11:30", "train-day": "sunday"},
        {},
        {"hotel-stars": "4"},
        {"hotel-type": "guest house"},
        {"hotel-book stay": "5", "hotel-book people": "4", "hotel-internet": "yes", "hotel-area": "east"},
        {"hotel-book day": "sunday"},
        {},
    ],
    "PMUL2428": [
        {},
        {
            "restaurant-book day": "monday",
            "restaurant-name": "nandos",
            "restaurant-book time": "15:00",
            "restaurant-book people": "6",
        },
        {"attraction-area": "east"},
        {},
        {"attraction-name": "funky fun house"},
        {"taxi-arriveby": "15:00", "taxi-destination": "nandos", "taxi-departure": "funky fun house"},
        {},
    ],
}


@pytest.mark.parametrize("name", PAPER)
def test_raw_multiwoz_gives_the_states_that_the_paper_prints(corpora, name):
    [dialogue] = [each for each in read_dialogues(str(corpora / "layouts/multiwoz-raw"), "dev") if each.id == name]
    state = {}
    for turn, added in zip(dialogue.turns, PAPER[name], strict=True):
        state |= added
        assert turn.state == state


@pytest.mark.parametrize(("layout", "split", "other"), [("multiwoz-raw", "dev", "2.1"), ("trade", "test", "2.4")])
def test_multiwoz_has_the_same_labels_in_every_layout(corpora, layout, split, other):
    converted = {each.id: each for each in read_dialogues(str(corpora / f"multiwoz-{other}"), split)}
    for dialogue in read_dialogues(str(corpora / "layouts" / layout), split):
        assert [turn.state for turn in dialogue.turns] == [turn.state for turn in converted[dialogue.id].turns]


def test_a_layouts_own_schema_is_used(corpora):
    slots = layout_schema(str(corpora / "layouts/multiwoz-2.2"), "dev").slots
    assert tuple(slots) == multiwoz.SLOTS
    assert (slots["hotel-internet"].values, slots["hotel-type"].values) == (("yes", "no"), ("guest house", "hotel"))
    slots = layout_schema(str(corpora / "layouts/sgd"), "dev").slots
    assert slots["Banks_2-account_type"].description == "The user's account type"
    assert "Banks_2-account_balance" not in slots
    assert "Banks_2-account_type" not in layout_schema(str(corpora / "layouts/sgd"), "train").slots
    assert "centre" in layout_schema(str(corpora / "layouts/convlab")).slots["restaurant-area"].values
    assert layout_schema(str(corpora / "woz-2.0"), "train") is None


@pytest.mark.parametrize(
    ("slot", "label", "value"),
    [
        ("hotel-type", "Guesthouse", "guest house"),
        ("hotel-type", "hotel|guesthouse", "hotel|guest house"),
        ("hotel-type", "bed and breakfast", ""),
        ("hotel-area", "do n't care", "dontcare"),
        ("hotel-area", "no", "north"),
        ("hotel-parking", "no", "no"),
        ("hotel-internet", "free", "yes"),
        ("train-day", "not mentioned", ""),
        ("train-leaveat", "9:15", "09:15"),
        ("train-departure", "cambridge", "cambridge"),
        ("restaurant-area", "cambridge", ""),
        ("gallery-kind", "art", "art"),
    ],
)
def test_multiwoz_labels_follow_the_conventions(slot, label, value):
    assert multiwoz.spell(slot, label) == value


def read(folder, records, name="a.json"):
    (folder / name).write_text(json.dumps(records))
    return read_dialogues(str(folder / name))


def test_raw_multiwoz_is_split_by_its_lists(tmp_path):
    metadata = {
        "train": {"semi": {"leaveAt": "9:15", "day": "none"}, "book": {"booked": [{}], "people": "2", "ticket": "5"}},
        "bus": {"semi": {"day": "monday"}},
    }
    log = [{"text": text, "metadata": metadata if text == "b" else {}} for text in "abcd"]
    data = json.dumps({f"MUL{number}.json": {"log": log} for number in range(3)})
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        files = {"data.json": data, "valListFile.json": "MUL1.json\r\n", "testListFile.txt": "MUL2.json", "x.json": ""}
        for name, content in files.items():
            archive.writestr(f"MULTIWOZ2 2/{name}", content)
    state = {"train-leaveat": "09:15", "train-book people": "2"}
    for number, split in enumerate(["train", "dev", "test"]):
        [dialogue] = read_dialogues(str(tmp_path / "a.zip"), split)
        assert (dialogue.id, dialogue.turns) == (f"MUL{number}", (Turn("", "a", state), Turn("b", "c", state)))
    (tmp_path / "data.json").write_text(data)
    with pytest.raises(DstError, match="has no valListFile"):
        read_dialogues(str(tmp_path / "data.json"), "train")


def test_schema_guided_states_accumulate_and_keep_their_alternatives(tmp_path):
    def user(service, **values):
        return {"speaker": "USER", "utterance": "u", "frames": [{"service": service, "state": {"slot_values": values}}]}

    system = {"speaker": "SYSTEM", "utterance": "s", "frames": []}
    turns = [
        user("Bus", day=["today"], to=["Rome"]),
        system,
        user("Bus", day=["March 1", "today"]),
        user("Inn", n=["2"]),
    ]
    [dialogue] = read(tmp_path, [{"dialogue_id": "1_0", "turns": turns}])
    assert dialogue.turns == (
        Turn("", "u", {"Bus-day": "today", "Bus-to": "Rome"}),
        Turn("s", "u", {"Bus-day": "today"}, {"Bus-day": ("March 1",)}),
        Turn("", "u", {"Bus-day": "today", "Inn-n": "2"}, {"Bus-day": ("March 1",)}),
    )


def test_convlab_alternatives_are_read_in_multiwoz_spelling(tmp_path):
    state = {"hotel": {"price range": "cheap|moderate", "type": "guesthouse|guest house", "area": ""}}
    turns = [{"speaker": "user", "utterance": "u", "state": state}]
    [dialogue] = read(tmp_path, [{"dataset": "multiwoz21", "dialogue_id": "m-0", "turns": turns}])
    want = {"hotel-pricerange": "cheap", "hotel-type": "guest house"}
    assert dialogue.turns == (Turn("", "u", want, {"hotel-pricerange": ("moderate",)}),)


def test_trades_layout_drops_requests_and_leaves_other_corporas_labels_alone(tmp_path):
    items = [{"act": "request", "slots": [["slot", "phone"]]}, {"act": "inform", "slots": [["hotel-area", "center"]]}]
    turns = [{"system_transcript": "", "transcript": "u", "belief_state": items}]
    dialogues = read(tmp_path, [{"dialogue_idx": name, "dialogue": turns} for name in (0, "SNG01.json")])
    assert [(each.id, each.turns[0].state) for each in dialogues] == [
        ("0", {"hotel-area": "center"}),
        ("SNG01", {"hotel-area": "centre"}),
    ]
