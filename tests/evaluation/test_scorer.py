import runpy

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dst import DstError
from dst.data import write_dialogues
from dst.dialogue import Dialogue, Turn
from dst.evaluation import mistakes
from dst.evaluation.metrics import Share, SlotScores, measure
from dst.evaluation.predicting import with_predictions
from dst.evaluation.scorer import expected_calibration_error, joint_goal_accuracy, right_turns
from dst.prediction import Change, Prediction, apply
from dst.schema import Schema, Slot

values = st.sampled_from(["1", "10", " 1 ", "Straße", "STRASSE", "dontcare", "a|b", "a"])
states = st.dictionaries(st.sampled_from(["x-a", "y-b"]), values)


def test_the_scorer_agrees_with_an_independent_one(corpora, tmp_path, capsys):
    independent = runpy.run_path(str(corpora.parent / "score.py"))["main"]
    paths = str(tmp_path / "gold.jsonl"), str(tmp_path / "predicted.jsonl")

    @given(st.lists(st.lists(st.tuples(states, states), min_size=1, max_size=8), min_size=1, max_size=8))
    def agree(cases):
        dialogues = [Dialogue(str(n), tuple(Turn("", "u", gold) for gold, _ in case)) for n, case in enumerate(cases)]
        predictions = [[Prediction(state, ()) for _, state in case] for case in cases]
        write_dialogues(paths[0], dialogues)
        write_dialogues(paths[1], map(with_predictions, dialogues, predictions))
        independent(*paths)
        assert capsys.readouterr().out == f"{joint_goal_accuracy(dialogues, predictions):.2f}\n"

    agree()


@pytest.mark.parametrize(
    ("gold", "alternatives", "predicted", "right"),
    [
        ({"a": "North"}, {}, {"a": " north "}, True),
        ({"a": "10"}, {}, {"a": "1"}, False),
        ({"a": "dontcare"}, {}, {}, False),
        ({}, {}, {"a": "dontcare"}, False),
        ({"a": "x|y"}, {}, {"a": "x"}, False),
        ({"a": "x"}, {"a": ("Y",)}, {"a": "y"}, True),
        ({"a": "x", "b": "x"}, {"a": ("y",)}, {"a": "x", "b": "y"}, False),
    ],
)
def test_what_counts_as_right(gold, alternatives, predicted, right):
    assert right_turns([Dialogue("d", (Turn("", "u", gold, alternatives),))], [[Prediction(predicted, ())]]) == [right]


SCHEMA = Schema(slots={"hotel-area": Slot(values=("north", "south")), "taxi-time": Slot(), "taxi-to": Slot()})
NORTH, LATE = {"hotel-area": "north"}, {"hotel-area": "north", "taxi-time": "23:00"}
GOLD = [
    Dialogue("a", (Turn("", "u", NORTH), Turn("", "u", LATE), Turn("", "u", LATE))),
    Dialogue("b", (Turn("", "u", {"hotel-area": "dontcare"}),)),
]
PREDICTED = [
    [
        apply({}, [Change("hotel-area", "north", None, 1.0)], "hotel"),
        apply(NORTH, [Change("taxi-time", "11:00", None, 0.9)], "taxi"),
        apply(NORTH | {"taxi-time": "11:00"}, [], "hotel"),
    ],
    [apply({}, [Change("taxi-to", "ely", None, 0.3)], "hotel")],
]


def test_every_figure_of_a_worked_example():
    scores = measure(GOLD, PREDICTED, SCHEMA)
    assert (scores.rule, scores.joint_goal_accuracy) == ("strict", 25)
    assert scores.interval == pytest.approx((0, 100 / 3))
    assert scores.slot_accuracy == pytest.approx(100 * 8 / 12)
    assert (scores.slot_precision, scores.slot_recall, scores.slot_f1) == (50, 50, 50)
    assert scores.by_domain == {"hotel": Share(4, 75), "taxi": Share(3, 0)}
    assert scores.by_turn == {"1": Share(2, 50), "2": Share(1, 0), "3": Share(1, 0)}
    assert scores.by_value == {"seen": Share(3, 100), "unseen": Share(2, 0), "dontcare": Share(1, 0)}
    assert scores.by_slot["hotel-area"] == SlotScores(4, 1, 75, 100, 75, pytest.approx(600 / 7))
    assert scores.by_slot["taxi-to"] == SlotScores(0, 1, 75, 0, None, 0)
    assert (scores.domain_accuracy, scores.outlier_slot_ratio) == (75, pytest.approx(100 / 3))
    assert scores.expected_calibration_error == pytest.approx(2 / 3 * 0.45 + 1 / 3 * 0.3)


def test_figures_that_do_not_apply_are_none():
    gold = [Dialogue("a", (Turn("", "u", NORTH, {"hotel-area": ("up",)}),))]
    scores = measure(gold, [[Prediction({}, ())]], SCHEMA)
    assert scores.rule == "alternatives"
    assert {scores.interval, scores.domain_accuracy, scores.outlier_slot_ratio, scores.slot_precision} == {None}
    assert scores.expected_calibration_error is None


def test_clearing_a_slot_is_right_when_the_gold_state_lacks_it():
    cleared = [[apply(NORTH, [Change("hotel-area", None, "north", 0.75)])]]
    assert expected_calibration_error([Dialogue("a", (Turn("", "u", {}),))], cleared) == 0.25
    assert expected_calibration_error([Dialogue("a", (Turn("", "u", NORTH),))], cleared) == 0.75


def test_the_interval_draws_whole_dialogues():
    """Of 100 dialogues half are wholly right, so the standard error is 5 points however long each is."""
    gold = [Dialogue(str(n), (Turn("", "u", NORTH),) * 9) for n in range(100)]
    predicted = [[Prediction(NORTH if n % 2 else {}, ())] * 9 for n in range(100)]
    assert measure(gold, predicted, SCHEMA).interval == pytest.approx((40.2, 59.8), abs=1.5)


def test_slots_that_the_model_lacks_are_named():
    with pytest.raises(DstError, match=r"lacks: 'taxi-time' \(it has 'taxi_time'\)"):
        measure(GOLD, PREDICTED, Schema(slots={"hotel-area": Slot(), "taxi_time": Slot()}))


def test_a_mistake_counts_where_it_begins():
    reviews = mistakes.review(GOLD, PREDICTED)
    assert [each.first_wrong for each in reviews] == [1, 0]
    assert mistakes.confusions(reviews) == {
        ("taxi-time", "23:00", "11:00"): 1,
        ("hotel-area", "dontcare", None): 1,
        ("taxi-to", None, "ely"): 1,
    }
    doubted = [(each.dialogue.id, turn, mistake.slot) for each, turn, mistake in mistakes.likely_label_errors(reviews)]
    assert doubted == [("a", 1, "taxi-time")]
