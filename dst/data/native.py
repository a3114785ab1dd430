"""The project's own layout."""

from typing import Any

from dst.dialogue import Dialogue, Turn


def from_json(record: dict[str, Any]) -> Dialogue:
    turns = (
        Turn(
            t.get("system", ""), t["user"], t.get("state"), {k: tuple(v) for k, v in t.get("alternatives", {}).items()}
        )
        for t in record["turns"]
    )
    return Dialogue(record["id"], tuple(turns))


def to_json(dialogue: Dialogue) -> dict[str, Any]:
    return {"id": dialogue.id, "turns": [_turn_to_json(turn) for turn in dialogue.turns]}


def _turn_to_json(turn: Turn) -> dict[str, Any]:
    record: dict[str, Any] = {"system": turn.system, "user": turn.user}
    if turn.state is not None:
        record["state"] = turn.state
    if turn.alternatives:
        record["alternatives"] = {slot: list(forms) for slot, forms in turn.alternatives.items()}
    return record
