"""Recipes: a training configuration for each row of the papers' tables, usable by name."""

from pathlib import Path

FOLDER = Path(__file__).parent


def names() -> list[str]:
    return sorted(file.stem for file in FOLDER.glob("*.yaml"))


def find(name: str) -> Path | None:
    """The configuration file of the recipe `name`, if there is one."""
    return FOLDER / f"{name}.yaml" if name in names() else None
