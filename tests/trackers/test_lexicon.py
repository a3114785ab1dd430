import pytest

from dst.schema import Slot
from dst.trackers.lexicon import Lexicon


def stated(slot, value, text):
    return [text[start:end] for start, end in Lexicon(slot, "en").mentions(value, text)]


@pytest.mark.parametrize(
    ("kind", "value", "text", "found"),
    [
        ("text", "nandos", "Is Nando's open?", ["Nando's"]),
        ("text", "guest house", "a guesthouse, or a Guest-House", ["guesthouse", "Guest-House"]),
        ("text", "ely", "lovely", []),
        ("text", "北京", "我想去北京玩", ["北京"]),
        ("text", "किला", "कोल और किला", ["किला"]),
        ("text", "straße", "in der STRASSE", ["STRASSE"]),
        ("integer", "1", "10 people at 1:30, one night", ["one"]),
        ("time", "19:30", "at half past seven pm, so 7:30pm, not 7:30", ["half past seven pm", "7:30pm"]),
    ],
)
def test_mentions(kind, value, text, found):
    assert stated(Slot(type=kind), value, text) == found


def test_times_are_spelt_as_the_labels_spell_them():
    for values, spelt in [(("09:15",), "19:30"), (("9:15 am",), "7:30 pm"), (("7.30 pm",), "7.30 pm")]:
        lexicon = Lexicon(Slot(type="time", values=values), "en")
        assert {lexicon.spell(each) for each in ("half past seven pm", "7:30pm", "19:30")} == {spelt}


def test_a_typed_slot_takes_only_its_type():
    lexicon = Lexicon(Slot(type="integer", values=("1",)), "en")
    assert [lexicon.spell(each) for each in ("two", "2", "people")] == ["2", "2", None]


def test_a_closed_slot_resolves_aliases_and_takes_nothing_else():
    slot = Slot(type="text", values=("centre",), closed=True, aliases={"centre": ("downtown",)})
    assert [Lexicon(slot, "en").spell(each) for each in ("Downtown", "CENTRE", "north")] == ["centre", "centre", None]
    assert stated(slot, "centre", "somewhere downtown") == ["downtown"]


def test_a_new_value_is_not_mistaken_for_a_known_one():
    assert Lexicon(Slot(type="text", values=("15",)), "en").spell("1.5") == "1.5"
