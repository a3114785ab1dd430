import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dst import DstError
from dst.data import read_dialogues, write_dialogues
from dst.dialogue import Dialogue, Turn

CLEAN = 'dialogue_id,system,user,size,count\na,,"Large, please",large,\na,How many?,Two,large,2\nb,,Hi,,\n'
WANT = [
    Dialogue(
        "a", (Turn("", "Large, please", {"size": "large"}), Turn("How many?", "Two", {"size": "large", "count": "2"}))
    ),
    Dialogue("b", (Turn("", "Hi", {}),)),
]


def read(folder, content):
    (folder / "log.csv").write_bytes(content.encode())
    return read_dialogues(str(folder / "log.csv"))


SAVED = {
    "clean": CLEAN,
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "blank rows": CLEAN.replace("\n", "\n\n,,,,\n"),
    "semicolons": "sep=;\nid;system;user;size;count\na;;Large, please;large;\na;How many?;Two;large;2\nb;;Hi;;",
    "tabs": CLEAN.replace(",", "\t").replace("\t please", ", please"),
    "user first": 'id,user,system,size,count\na,"Large, please",,large,\na,Two,How many?,large,2\nb,Hi,,,',
    "title": "Pizza orders\n\n" + CLEAN,
    "headings": CLEAN.replace("dialogue_id,system,user,size,count", '"Conversation ID", Agent ,USER,Size, COUNT'),
    "joined files": CLEAN.replace("b,", "dialogue_id,system,user,size,count\nb,"),
    "pandas": ',id,system,user,size,count\n0,a,,"Large, please",large,\n1,a,How many?,Two,large,2.0\n2,b,,Hi,,\n',
    "nulls": CLEAN.replace("b,,Hi,,", "b,NULL,Hi,NULL,#N/A"),
    "closing words": CLEAN.replace("b,", "a,Goodbye,,,\nb,"),
    "out of order": "id,turn,system,user,size,count,#notes\na,10,How many?,Two,large,2,ok\n"
    'b,1,,Hi,,,\na,9,,"Large, please",large,,',
}


@pytest.mark.parametrize("name", SAVED)
def test_a_table_as_people_save_it(tmp_path, name):
    assert read(tmp_path, SAVED[name]) == WANT


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("speaker,text\nuser,Hi", "line 1: found no header in 'speaker,text'"),
        (CLEAN.replace("system", "operator"), "line 1: no column is named system"),
        (CLEAN.replace("count", "Size"), "line 1: there are two columns 'size'"),
        (CLEAN.replace("count", "id"), "line 1: both 'dialogue_id' and 'id'"),
        (CLEAN.replace("count", ""), "line 1: column 5 has values but no name"),
        (CLEAN.replace("count", "Remarks"), "line 1: the column 'remarks' does not look like one slot"),
        ("id,system,user,state\na,,Hi,{}", "line 1: the column 'state' does not look like one slot"),
        (CLEAN.replace('"', ""), "line 2: the header has 5 cells, and this row 6"),
        (CLEAN.replace("Hi", '"Hi'), "line 4: not valid CSV"),
        (CLEAN.replace("b,", ",").replace("Large, ", "Large,\n"), "line 5: the row has no dialogue id"),
        (CLEAN.replace('"Large, please"', ""), "line 2: the row has no words of the user"),
        (CLEAN.replace("Two", ""), "line 3: the row has no words of the user"),
        (
            "id,user,assistant\n1,A hotel,Where?\n1,North,Ok",
            "line 1: the column 'assistant' follows 'user'.* move each",
        ),
        ("id,turn,system,user\na,1,,Hi\na,1,,Ho", "line 3: the turn '1'"),
        ("id,system,user,a,b\n1,,w,x,\n1,,w,,y\n1,,w,x,\n1,,w,,y", "line 2: .* A row holds the whole state"),
    ],
    ids=lambda value: value[:30],
)
def test_an_ambiguous_table_is_refused_with_its_line_and_cause(tmp_path, content, message):
    with pytest.raises(DstError, match=f"log.csv, {message}"):
        read(tmp_path, content)


def test_a_table_without_slots_is_unlabelled(tmp_path):
    assert read(tmp_path, "id,system,user\n1,,Hi") == [Dialogue("1", (Turn("", "Hi", None),))]


cells = st.text("=+-@'\",;\t\n é1a", min_size=1).map(str.strip).filter(bool)


@given(cells, cells, cells, cells, st.sampled_from([("a.csv", ","), ("a.tsv", "\t")]))
def test_text_written_to_a_table_is_no_formula_and_reads_back(tmp_path_factory, name, system, user, value, kind):
    path = tmp_path_factory.mktemp("table") / kind[0]
    written = [Dialogue(name, (Turn(system, user, {"=slot": value}),))]
    write_dialogues(str(path), written)
    with path.open(encoding="utf-8-sig", newline="") as text:
        assert not [cell for row in csv.reader(text, delimiter=kind[1]) for cell in row if cell[0] in "=+-@\t"]
    assert read_dialogues(str(path)) == written


@pytest.mark.parametrize(
    "turn", [Turn("", "Hi", {"a": "x"}, {"a": ("y",)}), Turn("", "Hi"), Turn("", "Hi", {"id": "7"})]
)
def test_what_a_table_cannot_hold_is_not_dropped(tmp_path, turn):
    with pytest.raises(DstError, match=r"Write \.jsonl instead"):
        write_dialogues(str(tmp_path / "a.csv"), [*WANT, Dialogue("c", (turn,))])
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("turns", "cause"),
    [
        ([Turn("", "Hi"), Turn("Ok", ""), Turn("Nice", "Cheap")], "turn 2 of 'd' has no words of the user"),
        ([Turn("", "Hi"), Turn("Bye", " ")], "turn 2 of 'd' has no words of the user"),
        ([Turn("", "Hi", {"a": "N/A"})], "'a': 'N/A' would read back as unset"),
        ([Turn("", "Hi", {"a": "4.0"})], "'a': '4.0' would read back as '4'"),
        ([Turn("", "Hi", {"Banks_2-type": "x"})], "the column 'Banks_2-type'"),
        ([Turn("NULL", "Hi")], "the words 'NULL' would read back as ''"),
        ([Turn("", "Hi", {})], "no label and an empty state"),
        ([Turn("", "Hi", {slot: "x"}) for slot in "abab"], "reading it would fail"),
    ],
)
def test_a_table_that_would_not_read_back_the_same_is_not_written(tmp_path, turns, cause):
    with pytest.raises(DstError, match=rf"{cause}.*Write \.jsonl instead"):
        write_dialogues(str(tmp_path / "a.csv"), [Dialogue("d", tuple(turns))])
    assert not list(tmp_path.iterdir())


def test_outer_spaces_and_line_ends_do_not_stop_a_table(tmp_path):
    write_dialogues(str(tmp_path / "a.csv"), [Dialogue("d", (Turn("Hi ", " a\r\nb\n"),))])
    assert read_dialogues(str(tmp_path / "a.csv")) == [Dialogue("d", (Turn("Hi", "a\nb"),))]


def test_a_long_message_is_read_whole(tmp_path):
    assert read(tmp_path, "id,system,user\n1,," + "a" * 160_000)[0].turns == (Turn("", "a" * 160_000),)
