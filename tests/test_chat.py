import pytest
from hypothesis import given
from hypothesis import strategies as st

from dst.chat import read_chat
from dst.errors import FieldError
from dst.prediction import Change, Evidence, Prediction
from dst.schema import Schema, Slot

SCHEMA = Schema(
    slots={
        "area": Slot(values=("north", "centre"), closed=True, aliases={"centre": ("Downtown",)}),
        "name": Slot(values=("acorn house",), aliases={"acorn house": ("the acorn",)}),
        "people": Slot(type="integer"),
    }
)


def user(content):
    return {"role": "user", "content": content}


def assistant(content, **more):
    return {"role": "assistant", "content": content, **more}


def text(words):
    return {"type": "text", "text": words}


def locate(chat, *evidence):
    change = Change("name", "x", None, 1.0, Evidence(*evidence))
    return chat.answer(Prediction({}, (change,)))["changes"][0]["evidence"]


@pytest.mark.parametrize(
    ("messages", "turns"),
    [
        ([user("a"), assistant("b"), user("c")], [("", "a"), ("b", "c")]),
        ([assistant("a"), assistant("b"), user("c"), user("d")], [("a b", "c d")]),
        ([{"role": "system", "content": "s"}, user("a"), {"role": "developer", "content": "d"}], [("", "a")]),
        ([user("a"), assistant(""), user("")], [("", "a"), ("", "")]),
        (
            [user([text("a"), {"type": "image_url", "image_url": {}}, {"type": "input_text", "text": "b"}])],
            [("", "a b")],
        ),
        (
            [user("a"), assistant(None, tool_calls=[]), {"role": "tool", "content": "t"}, assistant("b"), user("c")],
            [("", "a"), ("b", "c")],
        ),
        (
            [
                user("a"),
                assistant([text("b"), {"type": "tool_use"}]),
                user([{"type": "tool_result"}]),
                assistant("c"),
                user("d"),
            ],
            [("", "a"), ("b c", "d")],
        ),
        ([user("cut \ud83d here 😀")], [("", "cut \ufffd here 😀")]),
    ],
)
def test_messages_pair_into_turns(messages, turns):
    assert read_chat(messages, None, SCHEMA).turns == turns


@pytest.mark.parametrize(
    ("messages", "state", "field"),
    [
        ([], None, "messages"),
        ("hello", None, "messages"),
        ([user("a"), assistant("b")], None, "messages"),
        ([user("a"), "b"], None, "messages.1"),
        ([{"role": "customer", "content": "a"}], None, "messages.0.role"),
        ([{"role": "user", "text": "a"}], None, "messages.0.content"),
        ([{"role": "assistant", "text": "a"}, user("b")], None, "messages.0.content"),
        ([user(3)], None, "messages.0.content"),
        ([user([{"type": "text"}])], None, "messages.0.content.0.text"),
        ([user("a")], [], "state"),
        ([user("a")], {"aera": "north"}, "state.aera"),
        ([user("a")], {"area": "west"}, "state.area"),
        ([user("a")], {"name": True}, "state.name"),
        ([user("a")], {"name": ["a"]}, "state.name"),
    ],
)
def test_a_fault_names_its_field(messages, state, field):
    with pytest.raises(FieldError) as raised:
        read_chat(messages, state, SCHEMA)
    assert raised.value.field == field


@pytest.mark.parametrize(
    ("given_state", "state"),
    [
        (None, None),
        ({"area": None, "name": " "}, {}),
        ({"area": " North", "people": 2}, {"area": "north", "people": "2"}),
        ({"area": "downtown", "name": "The Acorn"}, {"area": "centre", "name": "acorn house"}),
        ({"area": "DontCare", "name": "Zoë's \ud83d"}, {"area": "dontcare", "name": "Zoë's \ufffd"}),
    ],
)
def test_state_takes_the_schemas_spelling(given_state, state):
    assert read_chat([user("a")], given_state, SCHEMA).state == state


def test_evidence_that_crosses_messages_stays_in_the_first():
    chat = read_chat([user("the acorn"), user("house")], None, SCHEMA)
    assert locate(chat, 0, "user", 4, 15) == {"message": 0, "start": 4, "end": 9}


@given(st.lists(st.tuples(st.sampled_from(["user", "assistant", "tool"]), st.text("aé😀\n", max_size=4)), max_size=8))
def test_each_character_maps_back_to_its_place(log):
    messages = [*({"role": role, "content": content} for role, content in log), user("a")]
    chat = read_chat(messages, None, SCHEMA)
    found = [
        locate(chat, number, speaker, at, at + 1)
        for number, turn in enumerate(chat.turns)
        for speaker, words in zip(("system", "user"), turn, strict=True)
        for at, character in enumerate(words)
        if character != " "
    ]
    assert found == [
        {"message": index, "start": at, "end": at + 1}
        for index, message in enumerate(messages)
        if message["role"] != "tool"
        for at in range(len(message["content"]))
    ]


@pytest.mark.parametrize(
    "message",
    [
        *(assistant(content, tool_calls=[{"id": "1"}]) for content in (None, "", "\n", [], [text("")])),
        assistant("", function_call={"name": "f"}),
        assistant([text(""), {"type": "tool_use"}]),
        {"role": "assistant"},
        {"role": "assistant", "function_call": {"name": "f"}},
        {"role": "tool", "content": {"rooms": 3}},
        {"role": "tool", "content": [{"rooms": 3}, 4]},
        {"role": "system", "content": 7},
        user([{"type": "image_url", "text": None}]),
    ],
)
def test_what_is_passed_over_changes_nothing(message):
    assert read_chat([user("a"), message, user("b")], None, SCHEMA).turns == [("", "a b")]


def test_words_beside_a_tool_call_are_read_and_silence_ends_a_turn():
    messages = [user("a"), assistant("b", tool_calls=[{}]), user("c"), assistant("", tool_calls=None), user("d")]
    assert read_chat(messages, None, SCHEMA).turns == [("", "a"), ("b", "c"), ("", "d")]
