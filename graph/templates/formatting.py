"""`%` formatting, one placeholder at a time so that its size is known before it is built."""

import decimal
import re
from collections.abc import Iterator
from typing import Any

from graph.templates.arithmetic import as_decimal, number
from graph.templates.bounds import check_size, checked_text, join_text, write
from graph.templates.errors import FillError
from graph.templates.keys import missing_key, read_path
from graph.values import MISSING, describe, quote

_PLACEHOLDER = re.compile(
    r"%(?:\((?P<key>[^()]*+)\))?"
    r"(?P<layout>(?P<flags>[-+ #0]*+)(?P<width>[0-9]{0,18})(?:\.(?P<precision>[0-9]{0,18}))?)(?P<kind>.?)",
    re.DOTALL,
)
_NUMBER_KINDS = frozenset("dieEfFgGoxX")


def format_text(pattern: str, values: list[Any]) -> str:
    return join_text(_pieces(checked_text(pattern), values))


def _pieces(pattern: str, values: list[Any]) -> Iterator[str]:
    named = values[0] if len(values) == 1 and isinstance(values[0], dict) else None
    position = used = 0
    for placeholder in _PLACEHOLDER.finditer(pattern):
        yield pattern[position : placeholder.start()]
        position = placeholder.end()
        if placeholder[0] == "%%":
            yield "%"
        elif placeholder["kind"] != "s" and placeholder["kind"] not in _NUMBER_KINDS:
            raise FillError(
                f"{quote(placeholder[0])} is no placeholder. Use %s, %d or %.2f, and %% for a percent sign."
            )
        elif (key := placeholder["key"]) is not None:
            if named is None or (found := read_path(named, [key])) is MISSING:
                raise missing_key("values", values if named is None else named, key)
            yield _format(placeholder, found)
        elif used < len(values):
            yield _format(placeholder, values[used])
            used += 1
        else:
            raise FillError(f"{quote(pattern)} has more placeholders than values.")
    if used < len(values) and named is None:
        raise FillError(f"{quote(pattern)} has fewer placeholders than values.")
    yield pattern[position:]


def _format(placeholder: re.Match[str], value: Any) -> str:
    kind = placeholder["kind"]
    check_size(int(placeholder["width"] or 0))
    if kind == "s":
        value = write(value)
        check_size(min(len(value), int(placeholder["precision"] or len(value))))
    else:
        check_size(int(placeholder["precision"] or 0))
        value = number(value)
        if kind in "fF":
            return _fixed_point(placeholder, value)
    try:
        return f"%{placeholder['layout']}{kind}" % (value,)
    except (TypeError, ValueError, OverflowError):
        raise FillError(f"{quote(placeholder[0])} needs a number that it can show, not {describe(value)}.") from None


def _fixed_point(placeholder: re.Match[str], value: int | float) -> str:
    """Python would round the float's binary digits, and write 2.675 as 2.67."""
    flags, width, precision = placeholder["flags"], placeholder["width"], placeholder["precision"]
    sign = "+" if "+" in flags else " " if " " in flags else ""
    layout = f"<{sign}z" if "-" in flags else f"{sign}z{'0' if '0' in flags and width else ''}"
    with decimal.localcontext(rounding=decimal.ROUND_HALF_UP):
        return format(as_decimal(value), f"{layout}{width}.{6 if precision is None else int(precision or 0)}f")
