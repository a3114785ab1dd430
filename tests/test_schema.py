import json

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from dst.dialogue import Dialogue, Turn
from dst.errors import DstError
from dst.schema import Schema, Slot, infer_schema, read_schema


@pytest.fixture
def read(tmp_path):
    def read(content, name="schema.yaml"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_schema(str(tmp_path / name))

    return read


def labelled(*states):
    return [Dialogue(str(number), (Turn("", "words", state),)) for number, state in enumerate(states)]


def test_yaml_scalars_stay_text(read):
    slot = read("slots:\n  a: {values: [yes, no, 19:30, 007, 1.50, 2024-01-02, 'null'], closed: yes}").slots["a"]
    assert slot.values == ("yes", "no", "19:30", "007", "1.50", "2024-01-02", "null")
    assert slot.closed


def test_json_numbers_and_booleans_are_values(read):
    schema = read('{\n\t"slots": {"a": {"values": [1, 1.50, true, "\\ud83d\\ude00"], "closed": true}}}', "schema.json")
    assert schema.slots["a"] == Slot(values=("1", "1.50", "true", "😀"), closed=True)


@pytest.mark.parametrize("name", ["schema.yaml", "schema.json"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_as_editors_save_them(read, name, encoding):
    text = '{"slots":\r\n {"a": {"values": ["café"]}}}\r\n'
    assert read(text.encode(encoding), name).slots["a"].values == ("café",)


def test_null_is_left_out(read):
    schema = read("language:\nslots:\n  a:\n  b: {description: ~, type: null, values:, aliases: {x: }}")
    assert schema == Schema(slots={"a": Slot(), "b": Slot(values=("x",))})


def test_slots_may_share_a_definition(read):
    schema = read("slots:\n  a: &a {values: [x], description: one}\n  b: {<<: *a, description: two}")
    assert schema.slots["b"] == Slot(values=("x",), description="two")


def test_each_value_and_alias_gets_one_spelling(read):
    text = "slots:\n  a: {values: [Centre, 'centre ', dontcare], aliases: {centre: downtown, CENTRE: [Downtown, hub]}}"
    assert read(text).slots["a"] == Slot(values=("Centre",), aliases={"Centre": ("downtown", "hub")})


def test_pasted_and_exported_values_are_made_plain(read):
    schema = read("slots: {a: {values: [guest\xa0house, 2.0]}, n: {type: integer, values: [2.0, 10]}}")
    assert [slot.values for slot in schema.slots.values()] == [("guest house", "2.0"), ("2", "10")]


def test_a_language_alone_is_a_schema(read):
    assert read("language: pt-BR") == Schema(language="pt")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "declares no slot"),
        ("slots: {}", "declares no slot"),
        ("- a", "top level: write `key: value` entries"),
        ("slots: {a: [x, y]}", "slots.a: write `key: value` entries"),
        ("slots: [a", "not valid YAML"),
        (b"slots: {caf\xe9: }", "UTF-8"),
        ("slots:\n  a: {}\n  a: {}", "'a' occurs 2 times in the mapping that starts on line 2"),
        ("slots: {a: , A: }", "differs from another only in case"),
        ("slots: {a: {value: [x]}}", "slots.a.value: unknown key"),
        ("slots: {a: {type: date}}", "'text', 'time' or 'integer'"),
        ("slots:\n  a:\n    values: x, y", "slots.a.values: this could be one item or several"),
        ("slots: {a: {values: [x, null]}}", "slots.a.values: an item is null"),
        ("slots: {a: {values: [x, ' ']}}", "blank value"),
        ("slots: {a: {closed: true}}", "closed but has no values"),
        ("slots: {a: {closed: true, values: [dontcare]}}", "closed but has no values"),
        ("slots: {a: {aliases: {x: [z], y: [Z]}}}", "'Z' would mean both 'x' and 'y'"),
        ("slots: {a: {values: [y], aliases: {x: [y]}}}", "'y' would mean both 'y' and 'x'"),
        ("slots: {a: {phrasings: [somewhere]}}", "does not say the value"),
        ("slots: {a: {refers_to: [b]}}", "refers to 'b'"),
        ("slots: {a-b: }\ndomains: {c: [d]}", "starts with 'c-'"),
        ("language: English", "not a language code"),
    ],
)
def test_a_faulty_schema_gets_the_place_and_the_cause(read, content, message):
    with pytest.raises(DstError, match=message) as error:
        read(content)
    assert "schema.yaml" in str(error.value)


def test_json_with_a_repeated_key_is_refused(read):
    with pytest.raises(DstError, match="'a' occurs 2 times"):
        read('{"slots": {"a": {}, "a": {}}}', "schema.json")


WORDS = st.text(st.characters(categories=["L", "N", "P"]), min_size=1, max_size=8)


@given(st.lists(st.dictionaries(st.sampled_from(["a", "b-c"]), WORDS, min_size=1), min_size=1, max_size=5))
def test_a_trained_schema_reads_back_as_it_was(tmp_path_factory, states):
    schema, folder = infer_schema(labelled(*states)), tmp_path_factory.getbasetemp()
    content = schema.model_dump(mode="json", exclude_defaults=True)
    (folder / "trained.json").write_text(json.dumps(content))
    (folder / "trained.yaml").write_text(yaml.safe_dump(content))
    assert read_schema(str(folder / "trained.json")) == read_schema(str(folder / "trained.yaml")) == schema


def test_inference_puts_declared_values_first_and_then_the_commonest():
    declared = Schema(slots={"a": Slot(values=("z",), aliases={"z": ("zed",)})})
    values = ["x", "y", "y", "Y", "zed", "dontcare"]
    schema = infer_schema(labelled(*({"a": value, "n": "2", "t": "19:30"} for value in values)), declared)
    assert schema.slots["a"].values == ("z", "y", "x")
    assert [slot.type for slot in schema.slots.values()] == ["text", "integer", "time"]


def test_inference_refuses_a_label_outside_a_closed_slot():
    with pytest.raises(DstError, match="closed slot 'a' the value 'y'"):
        infer_schema(labelled({"a": "y"}), Schema(slots={"a": Slot(values=("x",), closed=True)}))
