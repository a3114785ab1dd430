"""YAML and JSON files that people write by hand, read into typed models."""

import json
from collections import Counter
from collections.abc import Iterable
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from dst import storage
from dst.errors import DstError, explain

Document = TypeVar("Document", bound=BaseModel)


def parse_document(data: str | bytes, name: str) -> Any:
    """Scalars stay the text that they are: YAML would make a boolean of `no`, and 1170 of `19:30`."""
    try:
        if name.lower().endswith(".json"):
            return json.loads(data, object_pairs_hook=_json_object, parse_int=str, parse_float=str)
        return yaml.load(data, _TextLoader)
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise DstError(f"{name} is not valid YAML or JSON in UTF-8: {error}") from None


def read_document(path: str, model: type[Document]) -> Document:
    content = parse_document(storage.read_bytes(path), path)
    try:
        return model.model_validate({} if content is None else content)
    except ValidationError as error:
        raise explain(error, path) from None


def _refuse_repeats(keys: Iterable[str], where: str) -> None:
    for key, count in Counter(keys).items():
        if count > 1:
            raise ValueError(f"the key {key!r} occurs {count} times in {where}. Merge the entries, or rename one.")


def _json_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    _refuse_repeats((key for key, _ in pairs), "one object")
    return dict(pairs)


class _TextLoader(yaml.SafeLoader):
    """Knows nulls and `<<` merges, and no other implicit type."""

    yaml_implicit_resolvers = {  # noqa: RUF012
        first: [(tag, pattern) for tag, pattern in resolvers if tag.endswith((":null", ":merge"))]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        keys = (key.value for key, _ in node.value if isinstance(key, yaml.ScalarNode))
        _refuse_repeats(keys, f"the mapping that starts on line {node.start_mark.line + 1}")
        return node
