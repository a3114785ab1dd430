"""The layouts of public corpora: a function for each, from one record to one dialogue."""

from collections.abc import Callable
from typing import Any

from dst.data import multiwoz
from dst.data.turns import Forms, make_dialogue, make_turn, state_of, text
from dst.dialogue import Dialogue, State, Turn
from dst.errors import DstError

Record = dict[str, Any]


def from_trade(record: Record) -> Dialogue:
    """TRADE's files and WOZ 2.0. What the user requests is not state."""

    def read_turn(turn: Record) -> Turn:
        state = None
        if "belief_state" in turn:
            state = state_of(
                pair for item in turn["belief_state"] if item["act"] != "request" for pair in item["slots"]
            )
        return make_turn(turn["system_transcript"], turn["transcript"], state)

    return _conventional_if_multiwoz(make_dialogue(record["dialogue_idx"], record["dialogue"], read_turn))


def from_simulated(record: Record) -> Dialogue:
    """Sim-M and Sim-R."""

    def read_turn(turn: Record) -> Turn:
        state = None
        if "dialogue_state" in turn:
            state = state_of((item["slot"], item["value"]) for item in turn["dialogue_state"])
        system = turn["system_utterance"]["text"] if turn.get("system_utterance") else ""
        return make_turn(system, turn["user_utterance"]["text"], state)

    return make_dialogue(record["dialogue_id"], record["turns"], read_turn)


def from_raw_multiwoz(record: Record) -> Dialogue:
    """The log alternates user and system. A state is in the system's next entry; without one, the last stands."""
    log = record["log"]
    state: State = {}

    def read_turn(index: int) -> Turn:
        nonlocal state
        if log[index].get("metadata"):
            raise DstError("A user's entry has `metadata`. The log must alternate user and system, the user first.")
        if index + 1 < len(log) and (metadata := log[index + 1]["metadata"]):
            state = state_of(
                (f"{domain}-{prefix}{slot}", value)
                for domain, parts in metadata.items()
                for part, prefix in (("semi", ""), ("book", "book "))
                for slot, value in parts.get(part, {}).items()
                if value not in ("", "not mentioned") and slot != "booked"
            )
        return make_turn(log[index - 1]["text"] if index else "", log[index]["text"], state)

    return multiwoz.conventional(make_dialogue(record["dialogue_id"], list(range(0, len(log), 2)), read_turn))


def guided_slot(service: str, slot: str) -> str:
    return slot if slot.startswith(f"{service}-") else f"{service}-{slot}"


def from_schema_guided(record: Record) -> Dialogue:
    """The Schema-Guided corpus and MultiWOZ 2.2. A turn has frames only for the services under discussion."""
    labelled = any("state" in frame for turn in record["turns"] for frame in turn.get("frames", ()))
    services: dict[str, Record] = {}

    def read_forms(turn: Record) -> Forms | None:
        if not labelled:
            return None
        services.update(
            {frame["service"]: frame["state"]["slot_values"] for frame in turn["frames"] if "state" in frame}
        )
        return {
            guided_slot(service, slot): forms if isinstance(forms, list) else [forms]
            for service, slots in services.items()
            for slot, forms in slots.items()
        }

    return _conventional_if_multiwoz(_from_utterances(record, read_forms))


def from_unified(record: Record) -> Dialogue:
    """ConvLab-3's layout, where `|` joins alternatives."""

    def read_forms(turn: Record) -> Forms | None:
        if "state" not in turn:
            return None
        return {
            f"{domain}-{slot}": text(value, f"The value of {slot!r}").split("|")
            for domain, slots in turn["state"].items()
            for slot, value in slots.items()
        }

    dialogue = _from_utterances(record, read_forms)
    return multiwoz.conventional(dialogue) if record.get("dataset", "").startswith("multiwoz") else dialogue


def _from_utterances(record: Record, read_forms: Callable[[Record], Forms | None]) -> Dialogue:
    """A turn for each of the user's utterances, with what the system said since the last."""
    exchanges, system = [], []
    for turn in record["turns"]:
        match turn["speaker"].lower():
            case "system":
                system.append(text(turn["utterance"], "The system's text"))
            case "user":
                exchanges.append((" ".join(system), turn))
                system = []
            case other:
                raise DstError(f"The speaker {other!r} is unknown. Use `user` or `system`.")
    state: State = {}

    def read_turn(exchange: tuple[str, Record]) -> Turn:
        nonlocal state
        system, turn = exchange
        if (forms := read_forms(turn)) is None:
            return make_turn(system, turn["utterance"], None)
        forms = {slot: [*filter(None, (text(form, slot).strip() for form in each))] for slot, each in forms.items()}
        # A list grows as the value is reworded. The earlier form stays the gold one, so that no change is invented.
        state = {slot: state[slot] if state.get(slot) in each else each[0] for slot, each in forms.items() if each}
        others = {slot: [form for form in forms[slot] if form != value] for slot, value in state.items()}
        return make_turn(system, turn["utterance"], state, others)

    return make_dialogue(record["dialogue_id"], exchanges, read_turn)


def _conventional_if_multiwoz(dialogue: Dialogue) -> Dialogue:
    return multiwoz.conventional(dialogue) if multiwoz.is_id(dialogue.id) else dialogue
