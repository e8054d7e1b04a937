"""Plain text: its lines, names for a header's cells, and cutting it short."""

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


def shortened(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[:longest] + "…"


def shortened_with_length(text: str, longest: int) -> str:
    """For where nobody may take the start for the whole."""
    return text if len(text) <= longest else f"{text[:longest]}… (cut, of {len(text):,} characters)"


def excerpt(text: str, longest: int = 400) -> str:
    """The start of someone else's text, as one line that is safe to store and to print."""
    line = shortened(" ".join(text[: 10 * longest].split()), longest)
    return "".join(character if character.isprintable() else "\ufffd" for character in line)
