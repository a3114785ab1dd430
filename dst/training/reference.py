"""The settings page, from the declarations: `python -m dst.training.reference > docs/settings.md`."""

import json
from inspect import getdoc

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from dst.trackers import TRACKERS
from dst.trackers.settings import TrackerSettings
from dst.training.config import Method, Resources, Sources

INTRODUCTION = """# Settings

Give settings to `dst train` as flat keys in the YAML file of `--config`, or as `--set KEY=VALUE`. A flag such as
`--epochs` overrides `--set`, which overrides the file. An unknown key is refused.

```yaml
train: [s3://bucket/logs.jsonl, s3://bucket/generated.jsonl]
dev: s3://bucket/dev.jsonl
out: s3://bucket/runs/first
workers: 4
zero_stage: 2
batch_size: 32
```

`python -m dst.training.reference > docs/settings.md` writes this page from the declarations in the code.
"""


def _row(name: str, field: FieldInfo) -> str:
    default = "required" if field.is_required() else "" if field.default is None else f"`{json.dumps(field.default)}`"
    return f"| `{field.alias or name}` | {default} | {' '.join((field.description or '').split())} |"


def _section(title: str, lead: str, rows: list[str]) -> str:
    return "\n".join([f"## {title}", "", lead, "", "| Key | Default | Meaning |", "|---|---|---|", *rows, ""])


def _rows(model: type[BaseModel]) -> list[str]:
    return [_row(name, field) for name, field in model.model_fields.items()]


def _choices(settings: TrackerSettings) -> str:
    """What a tracker chooses for the settings that have no fixed default."""
    small, large = settings.default_epochs(600), settings.default_epochs(8000)
    epochs = small if small == large else f"{small} for 600 dialogues and {large} for 8,000"
    (mini, head), (base, _), (big, _) = map(settings.learning_rates, (384, 768, 1024))
    rate = mini if mini == big else f"{mini} for MiniLM, {base} for base encoders and {big} for large ones"
    return f"It chooses:\n\n- `epochs`: {epochs}\n- `learning_rate`: {rate}\n- `head_learning_rate`: {head}"


def page() -> str:
    sections = [_section(each.__name__, getdoc(each) or "", _rows(each)) for each in (Sources, Method, Resources)]
    by_package: dict[str, list[str]] = {}
    for name, entry in TRACKERS.items():
        by_package.setdefault(entry.package, []).append(name)
    for first, *others in by_package.values():
        settings = TRACKERS[first].settings_class()
        rows = _rows(settings)
        sections.append(_section(f"`{first}`", f"With `--tracker {first}`. {_choices(settings())}", rows))
        for other in others:
            own = [row for row in _rows(TRACKERS[other].settings_class()) if row not in rows]
            lead = f"The settings of `{first}`"
            sections.append(
                _section(f"`{other}`", f"{lead}, but for these.", own) if own else f"## `{other}`\n\n{lead}.\n"
            )
    return "\n".join([INTRODUCTION, *sections])


if __name__ == "__main__":
    print(page(), end="")
