import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from dst.data import read_dialogues
from dst.data.generator.wording import ENGLISH
from dst.demo import CONVERSATION, SCHEMA, write_data

ROOT = Path(__file__).parents[2]


def words(text):
    return set(re.findall(r"[a-z]+", text.lower()))


@pytest.mark.parametrize("line", [user for _, user in CONVERSATION])
def test_the_generator_cannot_write_the_demos_lines(line):
    assert words(line) - words(ENGLISH.read_text() + SCHEMA.read_text())


def test_a_second_run_writes_the_same_data_and_keeps_an_edited_schema(tmp_path):
    sources = write_data(str(tmp_path), 4, 2)
    first = read_dialogues(sources["train"])
    (tmp_path / "schema.yaml").write_text("edited")
    write_data(str(tmp_path), 4, 2)
    assert read_dialogues(sources["train"]) == first
    assert not [each for each in read_dialogues(sources["dev"]) if each in first]
    assert (tmp_path / "schema.yaml").read_text() == "edited"


@pytest.mark.slow
def test_the_demo_runs_from_an_installed_wheel(tmp_path, tiny_encoder):
    def python(*arguments, **options):
        done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, timeout=1200, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    site = tmp_path / "site"
    python("-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT)
    python("-m", "pip", "install", "--no-deps", "--no-index", "--target", site, *tmp_path.glob("*.whl"))
    outside = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}}
    places = python(
        "-c", "import dst, ray_jobs, serve; print(dst.__file__, ray_jobs.__file__, serve.__file__)", **outside
    )
    assert places.count(str(site)) == 3

    (tmp_path / "runs/demo").mkdir(parents=True)  # As an earlier run leaves it.
    output = python(site / "bin/dst", "demo", "--dialogues", "12", "--encoder", tiny_encoder, **outside)
    assert (tmp_path / "runs/demo-2/model/model.json").is_file()
    assert "on generated data" in output and "dst serve runs/demo-2/model" in output
    assert all(user in output for _, user in CONVERSATION)
