"""One HTML page that needs no other file and no network."""

from collections.abc import Sequence

from jinja2 import Environment, PackageLoader, StrictUndefined

from dst.data.terminal import figure
from dst.dialogue import Dialogue
from dst.evaluation import mistakes
from dst.evaluation.metrics import RULES, Scores
from dst.evaluation.scorer import Predictions
from dst.evaluation.summary import headline

CONFUSIONS = 15


def render(scores: Scores, dialogues: Sequence[Dialogue], predictions: Predictions, model: str, data: str) -> str:
    environment = Environment(
        loader=PackageLoader("dst.evaluation"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"figure": figure, "number": "{:,}".format}
    reviews = mistakes.review(dialogues, predictions)
    return environment.get_template("report.html").render(
        model=model,
        data=data,
        scores=scores,
        rule=RULES[scores.rule],
        headline=headline(scores),
        reviews=reviews,
        confusions=mistakes.confusions(reviews).most_common(CONFUSIONS),
        label_errors=mistakes.likely_label_errors(reviews),
        confident=mistakes.CONFIDENT,
    )
