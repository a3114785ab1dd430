import gzip
import json
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dst import DstError, storage
from dst.chat import read_chat
from dst.data import choose_split, iter_dialogues, read_dialogues, splits_of, write_dialogues
from dst.data.files import File
from dst.data.json_files import members
from dst.dialogue import Dialogue, Turn
from dst.schema import Schema
from tests.fixtures.models import toy_dialogues

words = st.text(min_size=1).map(str.strip).filter(bool)


@st.composite
def turns(draw):
    state = draw(st.none() | st.dictionaries(words, words, max_size=3))
    others = {slot: (draw(words),) for slot in state or () if draw(st.booleans())}
    return Turn(draw(st.text()), draw(st.text()), state, others)


dialogues = st.builds(Dialogue, st.text(min_size=1), st.lists(turns(), min_size=1, max_size=3).map(tuple))


@given(
    st.lists(dialogues, min_size=1, max_size=3, unique_by=lambda each: each.id),
    st.sampled_from(["a.jsonl", "a.jsonl.gz", "a.json"]),
)
def test_writing_then_reading_is_the_identity(tmp_path_factory, written, name):
    path = str(tmp_path_factory.mktemp("identity") / name)
    write_dialogues(path, written)
    assert read_dialogues(path) == written


def read(folder, content, name="log.jsonl", **options):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_dialogues(str(folder / name), **options)


def line(state, name="d", **turn):
    return json.dumps({"id": name, "turns": [{"user": "hi", "state": state} | turn]}) + "\n"


def test_a_file_as_people_save_it(tmp_path):
    state = '{"n": 4, "m": 2.0, "at": 19.30, "wifi": true, "gone": null, "nan": NaN, "blank": " ", " area ": " north "}'
    content = f'\ufeff\r\n{{"id": 7, "turns": [{{"system": null, "user": 4, "at": 1, "state": {state}}}]}}\r\n  \r\n'
    want = {"n": "4", "m": "2", "at": "19.30", "wifi": "true", "area": "north"}
    assert read(tmp_path, content) == [Dialogue("7", (Turn("", "4", want),))]


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ('{"id": "e", "turns": [', "column 23: not valid JSON"),
        ("[1]", "found ['1']"),
        ('{"text": "hi"}', "no known layout has the keys ['text']"),
        ('{"id": "e", "turns": []}', "at least one user turn"),
        ('{"id": "e", "turns": ["hi"]}', "turn 1: The turn is 'hi'"),
        ('{"id": "e", "turns": [{"state": {}}]}', "no `user`"),
        ('{"id": "e", "turns": [{"user": "hi", "state": {"a": "1", "a": "2"}}]}', "the key 'a' twice"),
        ('{"dialogue_idx": 1, "dialogue": [{"transcript": "hi"}]}', "'system_transcript' is missing"),
        ('{"dialogue_id": 1, "turns": [{"user_utterance": "hi"}]}', "wrong type"),
        (line({}), "the id 'd' is taken by"),
        (line({}, "e", user=None), "text is null"),
        (line({}, "e", user="cut \ud83d"), "half of a character"),
        (line({}, "e", System="Hello"), "Rename it `system`"),
        (line({}, "e", assistant="Hello"), "Rename it `system`"),
        (line({}, "e", response="Where?"), "move a reply to the next turn"),
        (line({}, "e", reply="Where?"), "move a reply to the next turn"),
        (line({}, "e", botResponse="Where?"), "move a reply to the next turn"),
        (line({}, "e", alternatives={"a": ["x"]}), "for a slot that is set"),
        (line({"toppings": ["ham", "egg"]}, "e"), "The value of 'toppings' is ['ham', 'egg']"),
        (line({"hotel": {"area": "north"}}, "e"), "The value of 'hotel'"),
        (line({"a": "1", "a ": "2"}, "e"), "given twice"),
        (line("north", "e"), "The state is 'north'"),
        (line(None, "e"), "turn 1 of 'e' has no state"),
        ("[" * 100_000, "recursion"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_line_is_named_with_its_cause(tmp_path, second, message):
    with pytest.raises(DstError) as caught:
        read(tmp_path, line({}) + second, labelled=True)
    assert f"{tmp_path}/log.jsonl, line 2" in str(caught.value)
    assert message in str(caught.value)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", b"\n", "holds no dialogue"),
        ("a.jsonl", '{"id": "café"}'.encode("cp1252"), "Save it as UTF-8"),
        ("a.csv", "id,system,user".encode("utf-16"), "Save it as UTF-8"),
        ("a.json", line({}) + line({}, "e"), "line 2.*on each line .jsonl"),
        ("a.jsonl.gz", gzip.compress(line({}).encode())[:-12], "Check that it is whole"),
        ("a.jsonl.gz", b"plain", "Not a gzipped file"),
        ("a.zip", b"plain", "not a zip"),
        ("a.xlsx", b"", r"Save it as one of: .*\.csv"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, name, content, message):
    with pytest.raises(DstError, match=f"{name}.*{message}"):
        read(tmp_path, content, name)


objects = st.dictionaries(st.text("a{]:, "), st.text(max_size=5) | st.lists(st.booleans()), max_size=2)


@given(
    st.lists(objects) | st.dictionaries(st.text("a{]:, "), objects, min_size=1), st.sampled_from([None, 1]), st.data()
)
def test_json_is_read_by_member_as_it_is_whole_and_never_when_cut(tmp_path_factory, value, indent, data):
    path = tmp_path_factory.mktemp("members") / "a.json"
    text = json.dumps(value, indent=indent)
    path.write_text(f" {text}\n")
    want = list(value.items()) if isinstance(value, dict) else [(None, item) for item in value]
    assert list(members(File(str(path)))) == want
    for damaged in (text[: data.draw(st.integers(0, len(text) - 1))], text + text):
        path.write_text(damaged)
        with pytest.raises(DstError, match="not valid JSON"):
            list(members(File(str(path))))


def test_json_lines_are_read_one_at_a_time(tmp_path):
    (tmp_path / "a.jsonl").write_text(line({}) + "broken")
    assert next(iter_dialogues(str(tmp_path / "a.jsonl"))).id == "d"


def test_a_chat_log_gives_the_turns_that_the_server_sees(tmp_path):
    messages = [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": "A hotel.", "state": {}},
        {"role": "user", "content": [{"type": "text", "text": "For two."}], "state": {"people": 2}},
        {"role": "assistant", "content": None, "tool_calls": []},
        {"role": "tool", "content": "[]"},
        {"role": "assistant", "content": "Where?"},
        {"role": "user", "content": "North.", "state": {"people": 2, "area": "north"}},
    ]
    [dialogue] = read(tmp_path, json.dumps({"messages": [*messages, {"role": "Assistant", "content": "Bye."}]}))
    assert dialogue == Dialogue(
        "log-1",
        (Turn("", "A hotel. For two.", {"people": "2"}), Turn("Where?", "North.", {"people": "2", "area": "north"})),
    )
    assert [(turn.system, turn.user) for turn in dialogue.turns] == read_chat(messages, None, Schema(slots={})).turns


def test_a_state_on_the_assistants_message_is_refused(tmp_path):
    messages = [{"role": "user", "content": "North."}, {"role": "assistant", "content": "Ok.", "state": {"a": "b"}}]
    with pytest.raises(DstError, match=r"line 1: messages\.1 has a `state`"):
        read(tmp_path, json.dumps({"messages": messages}))


PARTS = {split: toy_dialogues(2, seed) for seed, split in enumerate(["train", "dev", "test"])}


@pytest.fixture
def corpus(tmp_path):
    for name, split in {"my_train.jsonl": "train", "validation/1.jsonl.gz": "dev", "Test.json": "test"}.items():
        write_dialogues(str(tmp_path / "corpus" / name), PARTS[split])
    for name in ("ontology.json", "README.md", "._my_train.jsonl"):
        (tmp_path / "corpus" / name).write_text("not dialogues")
    with zipfile.ZipFile(tmp_path / "corpus.zip", "w") as archive:
        for file in (tmp_path / "corpus").rglob("*"):
            archive.write(file, f"test-export/{file.relative_to(tmp_path)}")
    return tmp_path


@pytest.mark.parametrize("name", ["corpus", "corpus/", "corpus.zip"])
def test_a_split_is_taken_from_a_folder_or_zip(corpus, name):
    path = f"{corpus}/{name}"
    assert {split: read_dialogues(path, split) for split in splits_of(path)} == PARTS
    assert len(read_dialogues(path)) == 6


def test_data_is_read_from_and_written_to_s3(corpus, s3):
    for name in storage.files(str(corpus)):
        storage.copy_in(corpus / name, f"{s3}/{name}")
    for path in (f"{s3}/corpus", f"{s3}/corpus.zip", f"{s3}/corpus/validation/1.jsonl.gz"):
        assert read_dialogues(path, "dev") == PARTS["dev"]
    write_dialogues(f"{s3}/data.json", PARTS["test"])
    assert read_dialogues(f"{s3}/data.json") == PARTS["test"]
    with pytest.raises(DstError, match="does not exist"):
        read_dialogues(f"{s3}/corp")


def test_a_split_that_was_asked_for_is_never_ignored(corpus):
    file = f"{corpus}/corpus/my_train.jsonl"
    assert choose_split(f"{corpus}/corpus", None, default="test") == "test"
    assert choose_split(file, None, default="test") is choose_split(file, "train") is None
    with pytest.raises(DstError, match="has no split 'test'"):
        choose_split(file, "test")
    (corpus / "corpus" / "Test.json").unlink()
    with pytest.raises(DstError, match="It has: train, dev"):
        read_dialogues(f"{corpus}/corpus", "test")


def test_a_folder_without_splits_is_read_whole_unless_a_name_looks_like_one(tmp_path):
    write_dialogues(str(tmp_path / "hotel.jsonl"), PARTS["dev"])
    write_dialogues(str(tmp_path / "taxi.csv"), PARTS["test"])
    assert read_dialogues(str(tmp_path), "train") == PARTS["dev"] + PARTS["test"]
    write_dialogues(str(tmp_path / "train.jsonl"), PARTS["train"])
    with pytest.raises(DstError, match=r"hotel\.jsonl is named as none"):
        read_dialogues(str(tmp_path), "train")


def test_splits_that_reuse_an_id_keep_both_dialogues(tmp_path):
    for name in ("dev.jsonl", "train.jsonl"):
        (tmp_path / name).write_text(line({}))
    assert [each.id for each in read_dialogues(str(tmp_path))] == ["d", "train/d"]


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (tmp_path / "in.jsonl").write_text(line({}) + "broken")
    (tmp_path / "out.jsonl").write_text("old")
    with pytest.raises(DstError):
        write_dialogues(str(tmp_path / "out.jsonl"), iter_dialogues(str(tmp_path / "in.jsonl")))
    assert (tmp_path / "out.jsonl").read_text() == "old"
