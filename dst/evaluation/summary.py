"""An evaluation's figures as a terminal shows them."""

from collections.abc import Mapping

from dst.data.terminal import figure, table
from dst.evaluation.metrics import RULES, Scores, Share


def headline(scores: Scores) -> list[tuple[str, str, str]]:
    """The main figures that apply: each one's name, its value, and a remark."""
    interval = "95% interval {:.2f} to {:.2f}".format(*scores.interval) if scores.interval else ""
    shares = [
        ("Joint goal accuracy", scores.joint_goal_accuracy, interval),
        ("Slot accuracy", scores.slot_accuracy, "unset slots count too"),
        ("Slot precision", scores.slot_precision, "of predicted values"),
        ("Slot recall", scores.slot_recall, "of gold values"),
        ("Slot F1", scores.slot_f1, ""),
        ("Domain accuracy", scores.domain_accuracy, "of turns that have a domain"),
        ("Outlier slot ratio", scores.outlier_slot_ratio, "values set outside the turn's domain"),
    ]
    rows = [(name, f"{value:.2f}", remark) for name, value, remark in shares if value is not None]
    if scores.expected_calibration_error is not None:
        rows.append(("Calibration error", f"{scores.expected_calibration_error:.3f}", "of changes; 0 is best"))
    return rows


def summary(scores: Scores, title: str) -> str:
    slots = [
        (name, f"{each.values:,}", *map(figure, (each.accuracy, each.precision, each.recall, each.f1)))
        for name, each in scores.by_slot.items()
    ]
    parts = [
        f"{title}: {scores.dialogues:,} dialogues, {scores.turns:,} turns\nRule: {scores.rule}. {RULES[scores.rule]}",
        table(headline(scores), "<><"),
        _shares(("Domain", "Turns", "JGA"), scores.by_domain),
        table([("Slot", "Values", "Accuracy", "Precision", "Recall", "F1"), *slots], "<>>>>>"),
        _shares(("Turn", "Turns", "JGA"), scores.by_turn),
        _shares(("Gold value", "Values", "Recall"), scores.by_value),
    ]
    return "\n\n".join(filter(None, parts))


def _shares(header: tuple[str, str, str], shares: Mapping[str, Share]) -> str:
    rows = [(name, f"{share.count:,}", figure(share.accuracy)) for name, share in shares.items()]
    return table([header, *rows], "<>>") if rows else ""
