import pytest

import dst
from dst import recipes
from dst.data import write_dialogues
from dst.dialogue import Dialogue, Turn
from dst.evaluation.scorer import joint_goal_accuracy
from dst.recipes.published import FIGURES, select
from dst.recipes.reproduction import Result, comparison, reproduce_figures
from dst.training.config import load_config
from tests.fixtures.command import run_dst
from tests.fixtures.models import toy_dialogues

PATHS = {"train": "t", "dev": "d", "out": "o"}
SPLITS = {"train": toy_dialogues(60), "dev": toy_dialogues(9, seed=1), "test": toy_dialogues(11, seed=2)}


@pytest.fixture
def data(tmp_path):
    for split, dialogues in SPLITS.items():
        write_dialogues(str(tmp_path / f"{split}.jsonl"), dialogues)
    return {split: str(tmp_path / f"{split}.jsonl") for split in SPLITS}


def cells(table):
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines() if line.startswith("|")][2:]


def test_every_figure_has_a_recipe_that_loads_by_name_and_differs_from_the_others():
    assert {figure.recipe for figure in FIGURES} == set(recipes.names())
    assert len({load_config(name, PATHS).model_dump_json() for name in recipes.names()}) == len(recipes.names())
    assert recipes.find("../recipes/ds-dst") is None


def test_the_ds_dst_recipe_has_the_papers_settings():
    config = load_config("ds-dst", PATHS)
    settings = config.settings
    assert config.encoder == "google-bert/bert-base-uncased"
    assert (settings.learning_rates(768), settings.warmup, settings.epochs_for(1)) == ((1e-4, 1e-4), 0.1, 5)
    assert (settings.margin, settings.max_tokens, settings.representation) == (0.5, 512, "concatenation")


def test_tables_and_recipes_are_selected_by_name():
    assert [each.paper for each in select(["ds-dst-table-5", "tagger-bert"])] == [49.08, 54.11, 43.25, 54.72, 50.22]
    assert select(["all"]) == list(FIGURES)
    with pytest.raises(dst.DstError, match=r"'table-9'.*ds-dst-table-2"):
        select(["table-9"])


def test_without_names_the_command_lists_every_figure():
    assert [row[3:5] for row in cells(run_dst("reproduce"))] == [[f"{each.paper:.2f}", "not run"] for each in FIGURES]


def test_our_figure_is_printed_beside_the_papers():
    first, second = select(["tagger-table-1"])
    assert cells(comparison([first, second], {first: Result(12.3456, "tiny", 3)})) == [
        ["tagger-table-1", "tagger-bert", "test JGA", "50.22", "12.35", "tiny", "3"],
        ["tagger-table-1", "tagger-mt-dnn", "test JGA", "50.71", "not run", "", ""],
    ]


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({}, "tagger-mt-dnn needs the file mt_dnn_large_uncased.pt"),
        ({"margin": "1"}, "no setting 'margin' with the tracker tagger"),
        ({"tracker": "onepass"}, "decides its tracker"),
    ],
)
def test_a_later_recipes_mistake_is_refused_before_the_first_trains(data, tmp_path, overrides, message):
    test = data.pop("test")
    with pytest.raises(dst.DstError, match=message):
        reproduce_figures(select(["ds-dst", "tagger-mt-dnn"]), data | overrides, test, str(tmp_path), pytest.fail)


def test_a_test_set_with_other_slots_is_refused_before_training(data, tiny_encoder, tmp_path):
    test = data.pop("test")
    write_dialogues(test, [Dialogue("d", (Turn("", "north", {"hotel-region": "north"}),))])
    with pytest.raises(dst.DstError, match="hotel-region"):
        reproduce_figures(select(["ds-dst"]), data | {"encoder": str(tiny_encoder)}, test, str(tmp_path), pytest.fail)


@pytest.mark.slow
def test_the_command_trains_each_recipe_once_and_scores_it_on_each_tables_split(data, tiny_encoder, tmp_path):
    options = [f"--{split}={path}" for split, path in data.items()]
    options += [f"--out={tmp_path}/runs", f"--encoder={tiny_encoder}", "--epochs=3", "--set=learning_rate=0.01"]
    rows = cells(run_dst("reproduce", "dst-span", "tagger-no-record", *options, "--set=threads=1"))
    assert [row[2] for row in rows] == ["test JGA", "test JGA", "dev JGA", "test DA", "test OSR", "test JGA"]
    assert sorted(run.name for run in (tmp_path / "runs").iterdir()) == ["dst-span", "tagger-no-record"]
    for _, recipe, measure, _, ours, *_ in rows:
        split, metric = measure.split()
        if metric == "JGA":
            predictions = dst.load(tmp_path / "runs" / recipe / "model").predict(SPLITS[split])
            assert ours == f"{joint_goal_accuracy(SPLITS[split], predictions):.2f}"
