"""Dialogues in and out, in every layout that users bring."""

from dst.data.reading import choose_split, iter_dialogues, layout_schema, read_dialogues, splits_of
from dst.data.writing import write_dialogues

__all__ = ["choose_split", "iter_dialogues", "layout_schema", "read_dialogues", "splits_of", "write_dialogues"]
