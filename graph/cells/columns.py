"""Finding a column whose header is written a little differently."""

import re
import unicodedata
from collections.abc import Collection
from functools import lru_cache

from graph.cells.notation import CellError
from graph.values import quote

# As many as a spreadsheet has. An object with more keys is no row, and would take long to search.
_MOST_COLUMNS = 16_384
_LONGEST_NAME = 500
# A leading underscore is no spacing: databases export both `id` and `_id`.
_SPACING = re.compile(r"[\s\u200b\ufeff]+|(?<=[^_])_+")


def find_column(name: str, columns: Collection[str]) -> str | None:
    """That column, or else the one that differs only in case or spacing. Raises CellError if several do."""
    if name in columns:
        return name
    if len(columns) > _MOST_COLUMNS or len(name) > _LONGEST_NAME:
        return None
    wanted = bare_name(name)
    found = [column for column in columns if len(column) <= _LONGEST_NAME and bare_name(column) == wanted]
    if len(found) > 1:
        raise CellError(f"{quote(name)} could be {quote(found[0])} or {quote(found[1])}. Write it as one of them.")
    return found[0] if found else None


@lru_cache(maxsize=2 * _MOST_COLUMNS)
def bare_name(name: str) -> str:
    return _SPACING.sub("", unicodedata.normalize("NFC", name).casefold())
