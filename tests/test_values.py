from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dst.values import infer_type, read_integer, read_time, write_time


@pytest.mark.parametrize(
    ("wording", "time"),
    [
        ("half past seven pm", "19:30"),
        ("7:30pm", "19:30"),
        ("19:30", "19:30"),
        ("7.30 P.M.", "19:30"),
        ("seven thirty in the evening", "19:30"),
        ("a quarter to eight pm", "19:45"),
        ("quarter to midnight", "23:45"),
        ("12 am", "00:00"),
        ("noon", "12:00"),
        ("12 noon", "12:00"),
        ("nine o’clock", "09:00"),
        ("１９:３０", "19:30"),
    ],
)
def test_wordings_of_a_time(wording, time):
    assert write_time(read_time(wording)) == time


@pytest.mark.parametrize("text", ["7", "25:00", "7:75", "tomorrow", "room 7:30", "", "90 to 7 pm"])
def test_what_is_not_a_time(text):
    assert read_time(text) is None


@given(st.integers(0, 24 * 60 - 1), st.booleans())
def test_a_written_time_reads_back(minutes, twelve_hour):
    assert read_time(write_time(minutes, twelve_hour)) == minutes


@pytest.mark.parametrize(
    ("text", "language", "number"),
    [
        ("two", "en", 2),
        ("2", "en", 2),
        ("Twenty-one", "en", 21),
        ("zwei", "de", 2),
        ("٣", "ar", 3),
        ("2 or 3", "en", None),
    ],
)
def test_integers(text, language, number):
    assert read_integer(text, language) == number


@given(st.text())
def test_no_text_breaks_the_readers(text):
    assert read_time(text) in (None, *range(24 * 60))
    assert (read_integer(text) or 0) >= 0


def test_a_stray_label_does_not_change_a_type():
    assert infer_type(Counter({"09:15": 30, "dontcare": 30, "thursday": 1})) == "time"
    assert infer_type(Counter({"2": 30, "3|4": 1})) == "integer"
    assert infer_type(Counter({"2": 3, "north": 3})) == "text"
