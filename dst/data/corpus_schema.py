"""The schemas that corpora ship: Schema-Guided `schema.json` and ConvLab's `ontology.json`."""

from typing import Any

from dst.data import json_files, multiwoz
from dst.data.corpora import guided_slot
from dst.data.files import File
from dst.dialogue import DONTCARE
from dst.errors import DstError
from dst.schema import Schema, Slot


def schema_beside(files: list[File]) -> Schema | None:
    """The slots that the files' corpus tracks. None is closed, since labels stray from the lists."""
    found = [
        file.beside("ontology.json") or file.beside("schema.json") or file.beside("schema.json", up=1)
        for file in files
        if file.name.startswith("dialogues") and file.name.endswith(".json")
    ]
    declared: dict[str, Any] = {}
    for file in dict.fromkeys(filter(None, found)):
        try:
            declared |= _tracked_slots(json_files.document(file))
        except (KeyError, TypeError, AttributeError) as error:
            raise DstError(
                f"{file.path} lacks a part of its layout ({error!r}). Restore it, or move it away."
            ) from None
    values = {
        name: slot.get("possible_values", ()) if slot.get("is_categorical") else () for name, slot in declared.items()
    }
    if multiwoz.is_schema(declared):
        renamed = {multiwoz.slot_name(name): slot for name, slot in declared.items()}
        declared, values = {name: renamed[name] for name in multiwoz.SLOTS}, dict(multiwoz.conventional_forms(values))
    slots = {
        name: Slot(description=slot.get("description", ""), values=tuple(v for v in values[name] if v != DONTCARE))
        for name, slot in declared.items()
    }
    return Schema(slots=slots) if slots else None


def _tracked_slots(document: Any) -> dict[str, Any]:
    """Slots that only describe results, such as a phone number, are never in a state."""
    if isinstance(document, list):
        return {
            guided_slot(service["service_name"], slot["name"]): slot
            for service in document
            for slot in service["slots"]
            if any(slot["name"] in (*each["required_slots"], *each["optional_slots"]) for each in service["intents"])
        }
    if "domains" in document:
        return {
            f"{domain}-{name}": document["domains"][domain]["slots"][name]
            for domain, names in document["state"].items()
            for name in names
        }
    return {}
