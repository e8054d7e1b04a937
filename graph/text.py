"""Rules for lines and column names, shared by expressions and by the readers of files."""

import re
from collections.abc import Iterable, Iterator

# The csv module has one limit for the whole process, 128 KB unless raised, so all readers set the same.
MAX_CELL_LENGTH = 2**31 - 1

# Not `splitlines`, which also breaks at form feeds and Unicode separators that no editor shows as line ends.
_FILLED_LINE = re.compile(r"\S[^\r\n]*")


def filled_lines(text: str) -> Iterator[str]:
    """The lines that are not blank, stripped."""
    return (line[0].rstrip() for line in _FILLED_LINE.finditer(text))


def column_names(header: Iterable[str]) -> list[str]:
    """A distinct name for each cell of a header, so that no column overwrites another."""
    written = [cell.strip() for cell in header]
    taken = set(written)
    unclaimed = taken - {""}
    last_suffix: dict[str, int] = {}
    names = []
    for position, cell in enumerate(written, 1):
        name = stem = cell or f"column_{position}"
        while cell not in unclaimed and name in taken:
            last_suffix[stem] = last_suffix.get(stem, 1) + 1
            name = f"{stem}_{last_suffix[stem]}"
        unclaimed.discard(cell)
        taken.add(name)
        names.append(name)
    return names
