"""Plain tables, in which nothing is cut short and no name is read as markup or as a control code."""

from collections.abc import Sequence


def figure(percentage: float | None) -> str:
    return "-" if percentage is None else f"{percentage:.1f}"


def table(rows: Sequence[Sequence[str]], alignments: str) -> str:
    """`alignments` has a `<` or `>` for each column."""
    cells = [[cell if cell.isprintable() else repr(cell) for cell in row] for row in rows]
    formats = [f"{side}{max(len(row[index]) for row in cells)}" for index, side in enumerate(alignments)]
    return "\n".join("  ".join(map(format, row, formats)).rstrip() for row in cells)
