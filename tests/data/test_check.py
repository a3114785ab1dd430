import json

import pytest

from dst.data import write_dialogues
from dst.data.check import alike, slot_facts
from dst.dialogue import Dialogue, Turn
from tests.fixtures.command import run_dst
from tests.fixtures.models import toy_dialogues


@pytest.mark.parametrize(
    "pair",
    [
        ("guest house", "guesthouse"),
        ("center", "centre"),
        ("oak bistro", "the oak bistro"),
        ("09:15", "9:15"),
        ("4", "4.0"),
        ("true", "yes"),
        ("large", "ｌａｒｇｅ"),
        ("hotel-area", "hotel_Area"),
    ],
)
def test_near_spellings_are_paired(pair):
    assert alike(pair) == [pair]


def test_different_values_are_not_paired():
    assert alike(["east", "west", "north", "south", "monday", "sunday", "12:15", "12:45", "1.5", "15", "$", "$$"]) == []


def test_a_value_is_in_the_text_only_as_whole_words():
    turns = (
        Turn("", "Room 10 at King's, 東京です", {"n": "1", "city": "東京", "area": "dontcare"}),
        Turn("", "Yes", {"n": "1", "city": "東京", "name": "king's"}),
    )
    facts = slot_facts([Dialogue("d", turns)])
    assert {slot: each.share_in_text for slot, each in facts.items()} == {
        "area": None,
        "city": 100,
        "n": 0,
        "name": 100,
    }
    assert (facts["n"].values, facts["area"].cleared) == ({"1": 1}, 1)


def test_clean_data_has_no_finding(tmp_path):
    write_dialogues(str(tmp_path / "a.jsonl"), toy_dialogues(50))
    assert "Found nothing to put right" in run_dst("check", tmp_path / "a.jsonl")


def test_each_problem_is_found_with_what_to_do(tmp_path):
    clean = toy_dialogues(50)
    turns = (Turn("", "x" * 1001, {"hotel_area": "none", "hotel-area": "center"}), Turn("", "Hi", {}), Turn("", "Hi"))
    coded = [Dialogue(f"c{number}", (Turn("", "A film", {"film": f"f{number}"}),)) for number in range(13)]
    write_dialogues(str(tmp_path / "train.jsonl"), [*clean, *coded, Dialogue("odd", turns)])
    write_dialogues(str(tmp_path / "dev.jsonl"), [Dialogue("copy", turns[:2]), Dialogue("twin", coded[0].turns)])
    report = json.loads(run_dst("check", tmp_path, "--json"))
    found = {finding["kind"]: finding["examples"] for finding in report["findings"]}
    assert found.pop("shared") == [f"'c12' in {tmp_path} (train) is 'twin' in {tmp_path} (dev)"]
    assert "'center' (2) and 'centre'" in found.pop("value-spellings")[0]
    assert found == {
        "unlabelled": ["'odd' turn 3"],
        "slot-spellings": ["'hotel-area' and 'hotel_area'"],
        "stand-ins": ["'hotel_area': 'none'"],
        "not-in-text": ["'film': 0.0% stated"],
        "cleared": ["'hotel_area': cleared 2 times, set 2"],
        "rare": ["'hotel_area': 2"],
        "long": ["'odd' turn 1: 1,001 characters", "'copy' turn 1: 1,001 characters"],
    }
    assert report["data"][f"{tmp_path} (dev)"] == {"dialogues": 2, "turns": 3}
    assert run_dst("check", tmp_path / "train.jsonl", tmp_path / "dev.jsonl").count("To do:") == 9


@pytest.mark.parametrize(
    ("words", "value", "share"),
    [
        ("At 7:30pm, please.", "19:30", 100),
        ("Half past seven in the evening.", "19:30", 100),
        ("At 7 p.m.", "19:00", 100),
        ("At noon", "12:00", 100),
        ("For two.", "2", 100),
        ("At 7:45 pm", "19:30", 0),
    ],
)
def test_a_time_or_number_is_stated_in_any_wording(words, value, share):
    turns = (Turn("", words, {"a": value}), Turn("", "At 7:30 pm", {"a": value}))
    assert slot_facts([Dialogue("d", turns)])["a"].share_in_text == share
