"""Runs the commands of docs/your-own-data.md as they are printed, but with a tiny encoder and a free port."""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path
from random import Random

import pytest

from dst.data import read_dialogues
from tests.fixtures.s3 import free_port

PAGE = (Path(__file__).parents[2] / "docs/your-own-data.md").read_text("utf-8")


def blocks(language):
    return re.findall(f"```{language}\n(.*?)```", PAGE, re.DOTALL)


def orders(numbers):
    """More rows like the page's."""
    for number in numbers:
        choose = Random(number).choice
        size, topping, count = choose(["small", "large"]), choose(["ham", "olive", "mushroom"]), choose("123")
        yield f"{number},,Can I get {count} with {topping}?,,{topping},{count}\n"
        yield f"{number},What size?,{size},{size},{topping},{count}\n"


@pytest.mark.slow
def test_the_pages_commands_lead_from_a_csv_to_a_served_model(tiny_encoder, tmp_path):
    [table] = blocks("csv")
    (tmp_path / "train.csv").write_text(table + "".join(orders(range(3, 200))))
    (tmp_path / "dev.csv").write_text(table.splitlines(keepends=True)[0] + "".join(orders(range(200, 220))))
    (tmp_path / "unlabelled.csv").write_text("dialogue_id,system,user\n1,,Can I get 2 with ham?\n")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    options = {"cwd": tmp_path, "env": os.environ | {"PATH": path, "no_proxy": "127.0.0.1"}, "text": True}
    port = str(free_port())
    check, train, evaluate, predict, serve, curl = (block.strip().replace("8000", port) for block in blocks("sh"))

    def run(command):
        return subprocess.check_output(command, shell=True, timeout=1200, **options)

    assert "topping" in run(check)
    small = ["learning_rate=0.003", "head_learning_rate=0.003", "width=32", "threads=1"]
    run(f"{train} --encoder {tiny_encoder} --epochs 8 --set {' --set '.join(small)}")
    assert "Joint goal accuracy" in run(evaluate)
    assert "Likely label errors" in (tmp_path / "report.html").read_text("utf-8")
    run(predict)
    assert read_dialogues(str(tmp_path / "predicted.csv"))[0].turns[0].state == {"count": "2", "topping": "ham"}
    with subprocess.Popen(shlex.split(serve), stdout=subprocess.PIPE, **options) as server:
        try:
            assert any(line.startswith("Serving at") for line in server.stdout)
            assert json.loads(run(curl))["state"] == json.loads(blocks("json")[0])
        finally:
            server.terminate()
