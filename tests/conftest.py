import os
from pathlib import Path

import pytest
from hypothesis import settings

pytest_plugins = ["tests.fixtures.models", "tests.fixtures.s3"]

os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
os.environ.setdefault("OMP_NUM_THREADS", "1")  # The tests' models are tiny, and more threads only wait for each other.
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def corpora():
    """The folder of public corpora, which the project does not ship."""
    if "DST_TEST_DATA" not in os.environ:
        pytest.skip("DST_TEST_DATA is not set")
    return Path(os.environ["DST_TEST_DATA"])


def pytest_sessionfinish(session):
    """CI has every part that a test needs, so a skip there is a failure."""
    if os.environ.get("CI") and session.config.pluginmanager.get_plugin("terminalreporter").stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
