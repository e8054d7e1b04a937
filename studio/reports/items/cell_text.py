"""How a value reads in one cell of the table or of a spreadsheet."""

from typing import Any

from graph.files import is_file
from graph.values import as_text

SEPARATORS = (", ", "; ", "\n")


def readable(value: Any) -> Any:
    """A file as its name, and a list of files or plain values as "a, b". Anything else is left as it is.

    So is a list whose entries could not be told apart again: one with a blank, or with every separator in its texts.
    """
    if isinstance(value, dict):
        return as_text(value.get("name")) or value if is_file(value) else value
    if not isinstance(value, list):
        return value
    texts = []
    for entry in value:
        plain = readable(entry) if isinstance(entry, dict) else entry
        if isinstance(plain, dict | list) or not (text := as_text(plain)).strip():
            return value
        texts.append(text)
    joined = "".join(texts) if len(texts) > 1 else ""
    return next((separator.join(texts) for separator in SEPARATORS if separator[0] not in joined), value)
