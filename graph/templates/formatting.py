"""`%` formatting, one placeholder at a time so that its size is known before it is built."""

import re
from collections.abc import Iterator
from typing import Any

from graph.templates.bounds import check_size, checked_text, join_text, write
from graph.templates.errors import FillError
from graph.templates.keys import missing_key
from graph.values import describe, quote

_PLACEHOLDER = re.compile(
    r"%(?:\((?P<key>[^()]*+)\))?"
    r"(?P<layout>[-+ #0]*+(?P<width>[0-9]{0,18})(?:\.(?P<precision>[0-9]{0,18}))?)(?P<kind>.?)",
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
            if named is None or key not in named:
                raise missing_key("values", values if named is None else named, key)
            yield _format(placeholder, named[key])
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
    try:
        return f"%{placeholder['layout']}{kind}" % (value,)
    except (TypeError, ValueError, OverflowError):
        raise FillError(f"{quote(placeholder[0])} needs a number that it can show, not {describe(value)}.") from None
