"""`dst check`: what is in the data, and what to put right."""

from typing import Annotated

import typer


def check(
    data: Annotated[list[str], typer.Argument(metavar="DATA...", help="A corpus, or the files of its splits.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print everything as JSON.")] = False,
) -> None:
    """Describe data, and list what to put right before training."""
    import json
    from dataclasses import asdict

    from dst.data import read_dialogues, splits_of
    from dst.data.check import describe, find_problems, slot_facts

    parts = {
        f"{path} ({split})" if split else path: read_dialogues(path, split or None)
        for path in data
        for split in splits_of(path) or [""]
    }
    facts = slot_facts(dialogue for part in parts.values() for dialogue in part)
    findings = find_problems(parts, facts)
    if not as_json:
        typer.echo(describe(parts, facts, findings))
        return
    counts = {name: {"dialogues": len(part), "turns": sum(len(d.turns) for d in part)} for name, part in parts.items()}
    slots = {
        slot: {"values": dict(each.values.most_common()), "share_in_text": each.share_in_text, "cleared": each.cleared}
        for slot, each in facts.items()
    }
    typer.echo(json.dumps({"data": counts, "slots": slots, "findings": [*map(asdict, findings)]}, indent=2))
