"""The folders of k8s/ as kubectl renders them."""

import os
import shutil
import subprocess
from functools import cache
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parents[2]
SERVING = ["k8s", "k8s/gpu", "k8s/laptop"]
FOLDERS = [*SERVING, "k8s/train"]


def program(name):
    return shutil.which(name) or pytest.skip(f"{name} is not on PATH")


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


@cache
def render(folder):
    text = run(program("kubectl"), "kustomize", ROOT / folder, env=os.environ | {"KUBECONFIG": os.devnull})
    return list(yaml.safe_load_all(text))


def edited(parent, **values):
    """A copy of k8s/ under `parent`, with these values in its settings."""
    file = shutil.copytree(ROOT / "k8s", parent / "k8s") / "settings/settings.env"
    settings = dict(line.split("=", 1) for line in file.read_text().splitlines() if not line.startswith("#"))
    file.write_text("".join(f"{key}={value}\n" for key, value in (settings | values).items()))
    return parent


def resources(folder, *kinds):
    return [each for each in render(folder) if each["kind"] in kinds]


def under(key, tree):
    """Every value of `key`, at any depth."""
    if isinstance(tree, dict) and key in tree:
        yield tree[key]
    for child in tree.values() if isinstance(tree, dict) else tree if isinstance(tree, list) else []:
        yield from under(key, child)


def pods(tree):
    return [*under("template", tree), *under("submitterPodTemplate", tree)]


def ray_spec(folder):
    [resource] = resources(folder, "RayService", "RayJob")
    return resource["spec"]


def cluster(folder):
    return ray_spec(folder).get("rayClusterConfig") or ray_spec(folder)["rayClusterSpec"]


def serve_config(folder):
    return yaml.safe_load(ray_spec(folder)["serveConfigV2"])


def plain_variables(pod):
    [container] = pod["spec"]["containers"]
    return {each["name"]: each["value"] for each in container.get("env", []) if "value" in each}
