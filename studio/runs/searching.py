"""The plain text in which items are searched: their values without the keys, in a form that ignores case."""

import unicodedata
from collections.abc import Iterator
from typing import Any

from graph.datasets import LISTS
from runtime.records import IterationRecord
from studio.fields import storable

# This much of each step's output or error is stored beside it, so that a search need read only the longer ones.
SEARCHED_LENGTH = 2000


def folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def item_text(item: Any) -> str:
    values = item.values() if isinstance(item, dict) else [item]
    return folded("\n".join([value if isinstance(value, str) else "\n".join(_texts(value)) for value in values]))


def results_text(record: IterationRecord, outputs: list[Any]) -> str:
    """It is shorter than SEARCHED_LENGTH only if nothing was cut."""
    if not (record.steps or record.error):
        return ""
    texts = [
        _start_of([step.error, output] if step.fell_back else step.error or output)
        for step, output in zip(record.steps, outputs, strict=True)
    ]
    if record.error and not any(step.error for step in record.steps):
        texts.append(_start_of(record.error))
    text = "\n".join([*texts, record.cause or ""])
    # Folding joins accents to their letters, which can make a text shorter.
    return storable(folded(text)).ljust(min(len(text), SEARCHED_LENGTH), "\n")


def _start_of(value: Any) -> str:
    if isinstance(value, str):
        return value[:SEARCHED_LENGTH]
    start = ""
    for text in _texts(value):
        start += text[:SEARCHED_LENGTH] + "\n"
        if len(start) > SEARCHED_LENGTH:
            break
    return start[:SEARCHED_LENGTH]


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, (dict, *LISTS)):
        for entry in value.values() if isinstance(value, dict) else value:
            if isinstance(entry, str):
                yield entry
            else:
                yield from _texts(entry)
    elif value is not None:
        # A boolean comes out capitalised, which `folded` undoes.
        yield str(value)
