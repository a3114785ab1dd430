"""The loop on real Ray Train workers and DeepSpeed engines. Starting workers is slow, so each group runs many cases."""

from collections import defaultdict
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

from dst import model_folder
from dst.data import write_dialogues
from dst.dialogue import DONTCARE, Dialogue, Turn
from dst.evaluation.scorer import joint_goal_accuracy
from dst.prediction import track_dialogues
from dst.trackers import TRACKERS
from dst.training import checkpoints
from dst.training.config import Resources, load_config
from dst.training.job import read_job
from dst.training.progress import Step
from dst.training.run_folder import open_run
from ray_jobs.workers import Group, cluster_for, launch, size_group
from tests.fixtures.models import toy_dialogues
from tests.fixtures.runs import toy_inputs

STAGES = range(4)
# 11 dialogues in fives: shards are uneven, and the last batch leaves a rank with nothing.
COMMON = {
    "epochs": 2,
    "batch_size": 5,
    "dropout": 0,
    "precision": "fp32",
    "learning_rate": 3e-3,
    "keep_checkpoints": 99,
}
NOISY = {"dropout": 0.1, "precision": "bf16"}
EVERY_STEP = {"checkpoint_seconds": 0}
FROZEN = {"learning_rate": 1e-12, "head_learning_rate": 1e-12}
SPOILT = [Dialogue("wrong", (Turn("", "a hotel in the north", {}),)), *toy_dialogues(6, seed=1)]
MISLABELLED = [
    Dialogue(each.id, tuple(Turn(turn.system, turn.user, dict.fromkeys(turn.state, DONTCARE)) for turn in each.turns))
    for each in toy_dialogues(11)
]


@dataclass
class Outcome:
    folder: Path
    steps: list = field(default_factory=list)
    weights: dict = field(default_factory=dict)
    error: str = ""

    @property
    def losses(self):
        return [step.loss for step in self.steps]

    @property
    def scores(self):
        return [step.dev_jga for step in self.steps if step.dev_jga is not None]

    def checkpoint(self, step, stage="train"):
        return checkpoints.read(str(self.folder / f"checkpoints/{stage}-{step:09}.checkpoint"))


def run_cases(cases, workers, folder, inputs):
    """A case's `after` names the checkpoint of an earlier case that it resumes from."""
    jobs, events = {}, defaultdict(list)
    with ExitStack() as stack:
        for name, case in cases.items():
            small = {"width": 32} if case.get("tracker", "onepass") in ("onepass", "spanptr", "spanptr-new") else {}
            settings = inputs | COMMON | small | case | {"out": str(folder / name), "after": None}
            run = stack.enter_context(open_run(settings["out"]))
            jobs[name] = read_job(load_config(None, settings)), run, case.get("after")

        def work(report):
            import torch.distributed as dist

            from dst import storage
            from dst.training.run_folder import Hopeless
            from ray_jobs.loop import Loop

            for name, (job, run, after) in jobs.items():
                if after and dist.get_rank() == 0:
                    file = f"checkpoints/{after[1]}.checkpoint"
                    storage.copy_in(folder / after[0] / file, run / file)
                dist.barrier()
                loop = Loop(job, run, lambda event, name=name: report((name, event)))
                try:
                    loop.report(loop.train())
                except Hopeless as error:
                    loop.report(error)

        launch(work, Group(workers, 0, 1), 0, lambda named: events[named[0]].append(named[1]))
    return {
        name: Outcome(
            folder / name,
            [event for event in each if isinstance(event, Step)],
            **({"weights": each[-1]} if isinstance(each[-1], dict) else {"error": str(each[-1])}),
        )
        for name, each in events.items()
    }


@pytest.fixture(scope="module")
def runs(tiny_encoder, toy_model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    inputs = toy_inputs(folder, tiny_encoder, train=11)
    trusted = {"trusted": str(folder / "trusted.jsonl"), "trusted_epochs": 2}
    write_dialogues(trusted["trusted"], toy_dialogues(8, seed=2))
    write_dialogues(str(folder / "one.jsonl"), toy_dialogues(1, seed=1))
    write_dialogues(str(folder / "spoilt.jsonl"), SPOILT)
    parent = {"init": str(toy_model), "encoder": None}
    write_dialogues(str(folder / "mislabelled.jsonl"), MISLABELLED)
    ruined = parent | {"train": str(folder / "mislabelled.jsonl"), "epochs": 3, "batch_size": 2}
    ruined |= {"warmup": 0.9, "head_learning_rate": 3e-3}  # So slow a rise that the first epoch does little harm.
    two = {f"zero {stage}": {"zero_stage": stage} for stage in STAGES}
    for stage in STAGES:
        two[f"noisy {stage}"] = {"zero_stage": stage} | NOISY
        two[f"resumed {stage}"] = two[f"noisy {stage}"] | {"after": (f"noisy {stage}", "train-000000003")}
    two |= {
        "judged": parent | FROZEN | {"max_steps": 1, "zero_stage": 3, "dev": str(folder / "spoilt.jsonl")},
        "accumulated": {"zero_stage": 2, "gradient_accumulation": 2},
        "offloaded 2": {"zero_stage": 2, "offload": True},
        "offloaded 3": {"zero_stage": 3, "offload": True, "after": ("zero 0", "train-000000003")},
        "recomputed": {"zero_stage": 3, "activation_checkpointing": True},
        "diverged": {"zero_stage": 2, "learning_rate": 1e15, "warmup": 0} | EVERY_STEP,
    }
    brief = {"zero_stage": 3, "precision": "bf16", "max_steps": 2, "batch_size": 3, "dev": str(folder / "one.jsonl")}
    two |= {kind: brief | {"tracker": kind} for kind in TRACKERS}
    one = {
        "alone": {},
        "noisy alone": NOISY | EVERY_STEP,
        "resumed alone": NOISY | {"after": ("noisy alone", "train-000000004")},
        "fewer workers": {"zero_stage": 1, "after": ("zero 3", "train-000000003")},
        "stalled": FROZEN | {"epochs": 8, "patience": 2},
        "ruined": ruined,
        "ruined, ended": ruined | {"after": ("ruined", "train-000000018")},
        "trusted": trusted | EVERY_STEP,
        "no epochs": parent | {"epochs": 0},
        "only trusted": parent | trusted | {"epochs": 0},
        "trusted, resumed": trusted | {"after": ("trusted", "trusted-000000001"), "keep_checkpoints": 2},
    }
    with cluster_for(Resources(workers=2, gpus_per_worker=0)):
        return run_cases(two, 2, folder, inputs) | run_cases(one, 1, folder, inputs)


def assert_same(weights, expected):
    torch.testing.assert_close(weights, expected, rtol=0, atol=0)


@pytest.mark.parametrize("case", [*(f"zero {stage}" for stage in STAGES), "accumulated", "offloaded 2", "recomputed"])
def test_two_workers_give_the_losses_of_one(runs, case):
    assert len(runs["alone"].losses) == 6
    assert runs[case].losses == pytest.approx(runs["alone"].losses, rel=1e-4)


def test_workers_share_the_dev_set_and_count_each_dialogue_once(runs, toy_model):
    tracker = model_folder.read_tracker(toy_model, model_folder.verify(toy_model, "toy"))
    expected = joint_goal_accuracy(SPOILT, track_dialogues(tracker, SPOILT))
    assert 0 < expected < 100
    assert runs["judged"].scores == pytest.approx([expected])


@pytest.mark.parametrize(("case", "step"), [*((stage, 3) for stage in STAGES), ("alone", 4)])
def test_resuming_is_exact_with_dropout_and_bf16(runs, case, step):
    unbroken, resumed = runs[f"noisy {case}"], runs[f"resumed {case}"]
    assert resumed.losses == unbroken.losses[step:]
    assert_same(resumed.checkpoint(6).tensors, unbroken.checkpoint(6).tensors)


@pytest.mark.parametrize("stage", STAGES)
def test_bf16_keeps_float32_weights(runs, stage):
    weights = torch.cat([each.flatten() for each in runs[f"noisy {stage}"].weights.values()])
    assert weights.dtype == torch.float32
    assert (weights != weights.bfloat16()).float().mean() > 0.9


@pytest.mark.parametrize("case", ["fewer workers", "offloaded 3"])
def test_a_checkpoint_fits_other_workers_and_stages(runs, case):
    assert runs[case].losses == pytest.approx(runs["alone"].losses[3:], rel=1e-4)


@pytest.mark.parametrize("kind", TRACKERS)
def test_every_tracker_trains_with_split_weights_and_an_idle_judge(runs, kind):
    assert (len(runs[kind].losses), len(runs[kind].scores), runs[kind].error) == (2, 1, "")


def test_a_loss_that_is_not_finite_stops_the_run_and_keeps_a_good_checkpoint(runs):
    run = runs["diverged"]
    done = len(run.steps)
    assert f"not finite at step {done + 1}" in run.error
    assert f"train-{done:09}.checkpoint" in run.error
    assert all(tensor.isfinite().all() for part in run.checkpoint(done).tensors.values() for tensor in part.values())


def test_training_stops_early_when_dev_scores_stall(runs):
    assert len(runs["stalled"].scores) == 6


def test_the_best_weights_are_kept(runs):
    run = runs["ruined"]
    assert run.scores[-1] < max(run.scores)
    best = max(epoch for epoch, score in enumerate(run.scores, 1) if score == max(run.scores))
    assert_same(run.weights, run.checkpoint(6 * best).candidate)
    assert runs["ruined, ended"].steps == []
    assert_same(runs["ruined, ended"].weights, run.weights)


def test_the_last_half_of_the_steps_is_averaged(runs):
    run = runs["noisy alone"]
    steps = [run.checkpoint(step).tensors["weights"] for step in (4, 5, 6)]
    mean = {name: sum(step[name] for step in steps) / 3 for name in steps[0]}
    torch.testing.assert_close(run.checkpoint(6).candidate, mean)
    assert "average" not in run.checkpoint(3).tensors


def test_no_epochs_leave_the_parents_weights_to_the_trusted_stage(runs, toy_model):
    assert runs["no epochs"].steps == []
    assert_same(runs["no epochs"].weights["decoder.slot"], load_file(toy_model / "weights.safetensors")["decoder.slot"])
    assert [step.stage for step in runs["only trusted"].steps] == ["trusted"] * 4
    assert runs["only trusted"].losses[0] < runs["alone"].losses[0] / 2


def test_the_trusted_stage_has_its_own_schedule_and_keeps_its_last_weights(runs):
    run = runs["trusted"]
    assert [(step.stage, step.step) for step in run.steps[5:]] == [
        ("train", 6),
        *(("trusted", n + 1) for n in range(4)),
    ]
    assert run.steps[6].learning_rate == pytest.approx(0.15 * COMMON["learning_rate"])
    assert_same(run.weights, run.checkpoint(4, "trusted").tensors["weights"])
    assert_same(runs["trusted, resumed"].weights, run.weights)
    assert len(list((runs["trusted, resumed"].folder / "checkpoints").iterdir())) == 2


@pytest.mark.parametrize(
    ("asked", "nodes", "expected"),
    [
        ({}, [{"CPU": 8}], Group(1, 0, 8)),
        ({"workers": 3}, [{"CPU": 3}, {"CPU": 3}], Group(3, 0, 1)),
        ({"workers": 2}, [{}, {"CPU": 8}, {"CPU": 6}], Group(2, 0, 6)),
        ({}, [{}, {"CPU": 8, "GPU": 4}], Group(4, 1, 2)),
        ({"gpus_per_worker": 0, "threads": 2}, [{"CPU": 8, "GPU": 4}], Group(1, 0, 2)),
        ({"gpus_per_worker": 1, "workers": 4}, [{}], Group(4, 1, 1)),
    ],
)
def test_the_group_fits_the_cluster(asked, nodes, expected):
    assert size_group(Resources(**asked), nodes) == expected
