"""How much an expression may build. Sizes are worked out first, so that a refusal costs no memory."""

import math
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any

from graph.cells import write_number
from graph.cells.numbers import number_readings
from graph.datasets import Dataset
from graph.large_values import plain
from graph.replies import without_headers
from graph.templates.errors import FillError
from graph.values import INTEGER_LIMIT, MAX_DIGITS, as_text, describe

MAX_SIZE = 16 * 2**20
# A list that only rearranges existing values costs one pointer for each.
MAX_ENTRIES = MAX_SIZE // 8
# Text of this many characters fits whatever they are, so it need not be measured.
SURELY_FITS = MAX_SIZE // 4
_PARTS_AT_ONCE = 10_000

NUMBER_TOO_LARGE = "The result is too large to be a number."
TOO_MANY_DIGITS = f"The result would be a whole number of more than {MAX_DIGITS:,} digits."


def check_size(size: int) -> None:
    if size > MAX_SIZE:
        raise FillError("The result would be larger than 16 MB, the most that an expression may build.")


def check_entries(count: int) -> None:
    check_size(count * 8)


def checked_number(value: Any) -> Any:
    if isinstance(value, int):
        if abs(value) >= INTEGER_LIMIT:
            raise FillError(TOO_MANY_DIGITS)
    elif not math.isfinite(value):
        raise FillError(NUMBER_TOO_LARGE)
    return value


def checked_text(text: str) -> str:
    if len(text) > SURELY_FITS:
        check_size(text_size(text))
    return text


def text_size(text: str) -> int:
    """The size in UTF-8; for text that is over the limit anyway, its length."""
    if text.isascii() or len(text) > MAX_SIZE:
        return len(text)
    return len(text.encode(errors="surrogatepass"))


def weigh(value: Any, indent: int = 0) -> int:
    """About the size of the value as JSON, a shared part counting each time. Stops counting past the limit."""
    if isinstance(value, str):
        return text_size(value) + 2
    size = margin = 0
    if isinstance(value, Dataset):
        for page in value.pages():
            if (size := size + weigh(page, indent)) > MAX_SIZE:
                break
        return size or 2
    level: Iterable[Any] = (value,)
    while True:
        margin += indent
        inner: list[Iterable[Any]] = []
        for entry in level:
            if isinstance(entry, str):
                size += (len(entry) if entry.isascii() else text_size(entry)) + 2
            elif isinstance(entry, int):
                size += entry.bit_length() * 3 // 10 or 1
            elif isinstance(entry, list):
                size += len(entry) * (2 + margin) or 2
                inner.append(entry)
            elif isinstance(entry, dict):
                size += len(entry) * (4 + margin) or 2
                inner += entry, entry.values()
            elif isinstance(entry, float):
                size += len(repr(entry))
            else:
                size += weigh(entry) if isinstance(entry, Dataset) else 4
            if size > MAX_SIZE:
                return size
        if not inner:
            return size
        level = chain.from_iterable(inner)


def collect(values: Iterable[Any]) -> list[Any]:
    return list(within_limit(values))


def within_limit(values: Iterable[Any]) -> Iterator[Any]:
    """Hands on values that are being built one by one, and stops as soon as they are too much together."""
    size = 0
    for value in values:
        size += max(weigh(value) + 2, 8)
        check_size(size)
        yield value


def write(value: Any) -> str:
    """`as_text` within the limit. Text is passed on, so it may have any size."""
    if isinstance(value, str):
        return value
    if isinstance(value, float):
        return write_number(value)
    if isinstance(value, (list, dict, Dataset)):
        check_size(weigh(value))
        value = plain(value)
    try:
        text = as_text(value)
        # Once they are text, a reply's cookies could no longer be left out of a prompt or a download.
        return checked_text(as_text(without_headers(value)) if '"headers"' in text else text)
    except (TypeError, ValueError):
        raise FillError(f"The value, {describe(value)}, cannot be written as text.") from None


def writer_among(literals: str) -> Callable[[Any], str]:
    """How to write values amid that text. A sentence is never read back as a number, whereas "1.125 €" may be."""
    if any(number_readings(sample) != (None, None) for sample in (literals + "1", "1" + literals)):
        return write
    return lambda value: repr(value) if isinstance(value, float) else write(value)


def join_text(values: Iterable[Any], separator: str = "") -> str:
    """Write the values one after another."""
    parts: list[str] = []
    joined: list[str] = []
    gap = text_size(separator)
    size = -gap
    for value in values:
        part = write(value)
        size += text_size(part) + gap
        check_size(size)
        # A million short texts would take several times the memory of their joined text.
        if len(parts) == _PARTS_AT_ONCE:
            joined.append(separator.join(parts))
            parts = []
        parts.append(part)
    return separator.join(joined + parts)
