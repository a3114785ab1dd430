import pytest
from hypothesis import given
from hypothesis import strategies as st

from dst.training.plan import Plan


@given(st.lists(st.integers(1, 30), min_size=1, max_size=150), st.integers(1, 9), st.integers(0, 2))
def test_an_epoch_has_each_example_once(sizes, batch_size, epoch):
    plan = Plan("seed", sizes, batch_size, 3, 0.1)
    batches = [plan.batch(epoch * plan.steps_per_epoch + step) for step in range(plan.steps_per_epoch)]
    assert sorted(index for batch in batches for index, _ in batch) == list(range(len(sizes)))
    assert max(map(len, batches)) <= batch_size


def test_chance_follows_from_seed_epoch_and_example_alone():
    def draws(seed, epoch, batch_size):
        plan = Plan(seed, [1] * 12, batch_size, 2, 0)
        steps = range(epoch * plan.steps_per_epoch, (epoch + 1) * plan.steps_per_epoch)
        return {index: random.random() for step in steps for index, random in plan.batch(step)}

    assert draws("a", 0, 3) == draws("a", 0, 4)
    assert len({*draws("a", 0, 3).values(), *draws("a", 1, 3).values(), *draws("b", 0, 3).values()}) == 36


def test_like_sizes_are_batched_together():
    sizes = [1, 50] * 16
    plan = Plan("seed", sizes, 4, 1, 0)
    assert all(len({sizes[index] for index, _ in plan.batch(step)}) == 1 for step in range(plan.steps))


def test_the_rate_rises_and_falls_within_max_steps():
    plan = Plan("seed", [1] * 100, 1, 5, 0.2, max_steps=10)
    assert [plan.rate(step) for step in range(plan.steps)] == pytest.approx(
        [1 / 3, 2 / 3, *(n / 8 for n in range(8, 0, -1))]
    )


@pytest.mark.parametrize(
    ("scores", "stop"),
    [([5, 4, 3], False), ([5, 4, 3, 2], True), ([1, 2, 5, 4], False), ([1, 5, 5, 5], True), ([5, 4, 3, 6], False)],
)
def test_stopping_needs_patience_and_three_quarters_of_the_epochs(scores, stop):
    assert Plan("seed", [1], 1, 5, 0).should_stop(scores, patience=2) == stop


@given(st.integers(0, 3000), st.floats(0, 1))
def test_the_average_samples_the_last_steps_evenly(steps, share):
    samples = Plan("seed", [1], 1, steps, 0.1, averaged=share).samples
    assert len(samples) < 64
    assert all(steps * (1 - share) - 1e-6 < step <= steps for step in samples)
    assert list(samples[-1:]) == ([steps] if share * steps >= 1 else [])
