import re
import subprocess
import sys
from collections import Counter
from random import Random

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from dst.data import read_dialogues
from dst.data.generator import generate_dialogues
from dst.data.generator.topics import prepare
from dst.data.generator.wording import ENGLISH, INHERIT, Wording, expand
from dst.demo import SCHEMA
from dst.dialogue import DONTCARE
from dst.documents import read_document
from dst.errors import DstError
from dst.schema import Schema, Slot, infer_schema, read_schema
from dst.trackers.lexicon import Lexicon
from dst.values import read_time

DEMO = read_schema(str(SCHEMA))
WORDING = read_document(str(ENGLISH), Wording)


@pytest.fixture(scope="module")
def dialogues():
    return list(generate_dialogues(DEMO, 600))


def steps(dialogues):
    """Each turn, with the state before it and its changes."""
    for dialogue in dialogues:
        before = {}
        for turn in dialogue.turns:
            changes = {slot: turn.state.get(slot) for slot in before | turn.state}
            yield before, turn, {slot: value for slot, value in changes.items() if value != before.get(slot)}
            before = turn.state


def topics(schema):
    return {topic.name: topic for domain in prepare(schema, WORDING) for topic in domain.topics}


def text_of(schema, count=80):
    return "\n".join(f"{t.system}\n{t.user}" for each in generate_dialogues(schema, count) for t in each.turns)


def test_the_seed_decides_the_dialogues(dialogues):
    assert list(generate_dialogues(DEMO, 5)) == dialogues[:5]
    assert not {each.turns[0].user for each in generate_dialogues(DEMO, 5, 1)} & {
        d.turns[0].user for d in dialogues[:5]
    }


def test_text_is_finished_and_varied(dialogues):
    turns = [turn for dialogue in dialogues for turn in dialogue.turns]
    assert all(turn.user for turn in turns)
    assert not [turn for turn in turns if re.search(r"[<>{}()|]|a/an|  | [,?]", f"{turn.system}\n{turn.user}")]
    assert len({turn.user.lower() for turn in turns}) > 0.85 * len(turns)


def test_labels_keep_to_the_schema(dialogues):
    assert infer_schema(dialogues, DEMO).slots.keys() == DEMO.slots.keys()
    for _, turn, _ in steps(dialogues):
        state = {slot: value for slot, value in turn.state.items() if value != DONTCARE}
        assert state.get("train-departure", "here") != state.get("train-destination", "there")
        overnight = state.get("train-leaveat", "00:00") >= state.get("train-arriveby", "24:00")
        assert not overnight or state.get("train-leaveat") == "22:00" or state.get("train-arriveby") == "06:00"


def test_a_new_value_is_said_in_its_turn_or_taken_from_another_slot(dialogues):
    lexicons = {name: Lexicon(slot, "en") for name, slot in infer_schema(dialogues, DEMO).slots.items()}
    sources, how = {name: topic.sources for name, topic in topics(DEMO).items()}, Counter()
    for before, turn, changes in steps(dialogues):
        for slot, value in changes.items():
            if value not in (None, DONTCARE) and re.search("name|food|day|time|train-[adl]", slot):
                said = [who for who in ("user", "system") if lexicons[slot].mentions(value, getattr(turn, who))]
                assert said or any(before.get(source.name) == value for source in sources[slot]), (slot, turn)
                how[said[0] if said else "reference"] += 1
    assert min(how["user"], how["system"], how["reference"]) > 20


def test_every_kind_of_change_occurs(dialogues):
    kinds = Counter()
    for before, turn, changes in steps(dialogues):
        for slot, value in changes.items():
            kinds[value if value in (None, DONTCARE) else "corrected" if slot in before else "set"] += 1
        kinds["only mentioned"] += not changes and bool(re.search(r"(?i)north|thai|monday|york|cheap", turn.user))
    assert all(kinds[kind] > 20 for kind in (None, DONTCARE, "corrected", "set", "only mentioned"))
    assert max(len(dialogue.turns) for dialogue in dialogues) > 30


def test_a_value_that_is_ruled_out_is_never_in_the_state(dialogues):
    holders = Counter(value for slot in DEMO.slots.values() for value in slot.values if not value[0].isdigit())
    leads = "anything but|except|except for|other than|apart from|avoid|rule out|steer clear of"
    negation = re.compile(rf"(?i)\b(?:{leads}) ({'|'.join(holders)})\b")
    ruled_out = [
        (match[1].lower(), turn, changes)
        for _, turn, changes in steps(dialogues)
        if (match := negation.search(turn.user))
    ]
    assert len(ruled_out) > 5
    assert not [turn for value, turn, changes in ruled_out if value in changes.values()]
    # A day or a city may rightly stay in another slot.
    unshared = [(value, turn) for value, turn, _ in ruled_out if holders[value] == 1]
    assert unshared
    assert not [turn for value, turn in unshared if value in turn.state.values()]


@given(st.integers(0, 24 * 60 - 1), st.integers())
def test_a_time_is_worded_so_that_it_reads_back(minutes, seed):
    topic = TIME_TOPIC
    label = f"{minutes // 60:02}:{minutes % 60:02}"
    assert read_time(topic.say("named", label, Random(seed))) == minutes


TIME_TOPIC = topics(DEMO)["restaurant-book time"]


def test_times_have_many_wordings_and_labels_have_the_schemas_spelling():
    said = {TIME_TOPIC.say("named", "19:30", Random(seed)) for seed in range(300)}
    assert {"19:30", "7:30pm", "half past seven in the evening", "seven thirty pm"} <= said
    schema = Schema(slots={"time": Slot(values=("6 pm", "6:30 pm"))})
    assert topics(schema)["time"].values == ["6 pm", "6:15 pm", "6:30 pm"]


def test_a_synonym_never_stands_for_another_value():
    topic = topics(Schema(slots={"price": Slot(values=("cheap", "inexpensive", "expensive"))}))["price"]
    said = {topic.say("before", "cheap", Random(seed)) for seed in range(100)}
    assert "budget" in said and "inexpensive" not in said


def test_slips_in_a_trained_schema_are_left_out():
    values = {
        "day": ("sunday", "monday", "sundaymonday", "monday|friday", "yes"),
        "area": ("north", "east", "northeast"),
    }
    slots = {name: Slot(values=each) for name, each in values.items()}
    found = topics(Schema(slots=slots | {"stay": Slot(type="integer", values=("2", "3|1"))}))
    assert [topic.values for topic in found.values()] == [["sunday", "monday"], ["north", "east", "northeast"], ["2"]]


def test_values_that_are_said_alike_give_one_label():
    schema = Schema(slots={"area": Slot(values=("centre", "north", "center"), closed=True)})
    labels = {turn.state.get("area") for dialogue in generate_dialogues(schema, 60) for turn in dialogue.turns}
    assert labels == {"centre", "north", DONTCARE, None}


def test_references_are_implied_by_role_and_values():
    found = topics(DEMO)
    sources = {name: {source.name for source in topic.sources} for name, topic in found.items()}
    assert sources["train-day"] == {"hotel-book day", "restaurant-book day"}
    assert sources["train-arriveby"] == {"restaurant-book time"}
    assert (
        not sources["train-departure"] | sources["train-leaveat"] | sources["hotel-book stay"] | sources["hotel-name"]
    )


def test_a_declared_reference_is_made():
    slots = {"order-city": Slot(values=("Rome",)), "invoice-seat": Slot(values=("Oslo",), refers_to=("order-city",))}
    copies = [
        turn for _, turn, new in steps(generate_dialogues(Schema(slots=slots), 80)) if new.get("invoice-seat") == "Rome"
    ]
    assert copies and all("order" in turn.user.lower() for turn in copies)


def test_two_slots_of_one_role_are_told_apart_by_name():
    days = Slot(values=("monday", "friday"))
    found = topics(Schema(slots={"trip-start day": days, "trip-day of return": days}))
    assert all(topic.words in topic.say("after", "monday", Random(0)) for topic in found.values())


def test_the_schemas_own_words_are_used():
    crust = Slot(
        values=("thin", "deep"),
        aliases={"deep": ("chicago style",)},
        nouns=("base",),
        questions=("Thick or not?",),
        phrasings=("on a {value} dough", "Bake it {value}."),
    )
    text = text_of(Schema(slots={"pizza-crust": crust}, domains={"pizza": ("pie",)})).lower()
    assert all(words in text for words in ("chicago style", "base", "thick or not?", "thin dough", "bake it", "a pie"))


def test_values_are_text_and_never_templates():
    assert "(a|b) <thing> {value}" in text_of(
        Schema(slots={"code": Slot(values=("(a|b) <thing> {value}",), closed=True)})
    )


NAMES = ["name", "area", "price", "type", "people", "day", "time", "leave at", "arrival", "from", "parking", "色"]
VALUES = [("yes", "no"), ("1",), ("1", "2"), ("9:00",), ("x",), ("north", "south"), ("cheap", "東京", "tomorrow")]


@settings(max_examples=25)
@given(
    st.dictionaries(
        st.tuples(st.sampled_from(["", "hotel-", "Gym_1-"]), st.sampled_from(NAMES)).map("".join),
        st.builds(Slot, values=st.sampled_from(VALUES), closed=st.booleans()),
        min_size=1,
    )
)
def test_any_schema_gives_dialogues_that_keep_to_it(slots):
    schema = Schema(slots=slots)
    generated = list(generate_dialogues(schema, 25))
    assert all(turn.user and "{" not in turn.user + turn.system for each in generated for turn in each.turns)
    assert infer_schema(generated, schema).slots.keys() == slots.keys()


def test_multiwoz_gives_clean_labels_for_all_its_slots(corpora):
    schema = infer_schema(read_dialogues(str(corpora / "multiwoz-2.1/dev.jsonl.gz")))
    pairs = {pair for _, _, changes in steps(generate_dialogues(schema, 200)) for pair in changes.items()}
    assert {slot for slot, _ in pairs} == schema.slots.keys()
    assert not [value for _, value in pairs if "|" in (value or "")]
    assert all(topic.role_name for topic in topics(schema).values())


def test_the_stock_has_no_broken_template():
    scopes = [*WORDING.kinds.values(), *WORDING.roles.values()]
    tables = [WORDING.common, *WORDING.domains.values(), *(t for s in scopes for t in (s.say, *s.values.values()))]
    names = {name for table in tables for name in table}
    for line in (line for table in tables for lines in table.values() for line in lines if line != INHERIT):
        assert line.count("(") == line.count(")") and set(re.findall(r"<(\w+)>", line)) <= names, line


def test_another_stock_replaces_the_english(tmp_path):
    stock = {"language": "de", "flags": {}, "common": dict.fromkeys(WORDING.common, "ja doch")}
    (tmp_path / "de.yaml").write_text(yaml.safe_dump(stock))
    schema = Schema(slots={"zug-ziel": Slot(values=("Köln", "Bonn"))}, language="de")
    generated = generate_dialogues(schema, 20, wording=str(tmp_path / "de.yaml"))
    assert {word for _, turn, _ in steps(generated) for word in turn.user.lower().split()} == {"ja", "doch"}
    with pytest.raises(DstError, match="--wording"):
        generate_dialogues(schema, 1)


@pytest.mark.parametrize(
    ("template", "message"), [("<b>", "no rule <b>"), ("{b}", r"blank \{b\}"), ("so <a>", "never ends")]
)
def test_a_faulty_template_is_named(template, message):
    with pytest.raises(DstError, match=message):
        expand("a", [{"a": (template,)}], {}, Random(0))


def test_the_command_writes_dialogues_or_says_what_is_missing(tmp_path, dialogues):
    def generate(schema):
        command = [sys.executable, "-m", "dst", "generate", schema, "--out", tmp_path / "out.jsonl", "--dialogues", "3"]
        return subprocess.run(command, capture_output=True, text=True)

    assert generate(SCHEMA).returncode == 0
    (tmp_path / "bare.yaml").write_text("slots: {colour: }")
    failed = generate(tmp_path / "bare.yaml")
    assert failed.returncode == 1 and failed.stderr.startswith("Error: The slot 'colour' has no text value")
    assert read_dialogues(str(tmp_path / "out.jsonl")) == dialogues[:3]
