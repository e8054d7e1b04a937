"""A workbook's cells become text. What they were is kept beside the rows, so that an export can turn them back.

Rows get filtered, sorted and edited on their way, so it is kept by column and text, and by row only where that differs:

    {column: {"kinds": ["number"], "usual": {"number": "0.0%"}, "texts": {"007": null, "5": [3]}, "codes": ["00000"],
              "by_text": {"12.5": "0.00"}, "by_row": {"8": ["12.5", null]}}}

`usual` holds each kind's commonest format; older runs have one `format` for the column instead. `texts` holds what
looks like one of the column's kinds but was text: everywhere, or only in the rows listed. The others may be missing.
`codes` holds the formats by which numbers became codes, `by_text` the format of a text that had an unusual one, and
`by_row` that of a cell which differed from the others with its text.
"""

import math
import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import lru_cache
from typing import Any, NamedTuple

from runtime.tables.codes import code_of, number_of

# As many as a spreadsheet keeps of a number.
EXACT_DIGITS = 15

NumberFormat = str | int
"""A format's code, or the number of one of Excel's own."""
Value = bool | float | date | time | timedelta

_OWN_DATE_FORMATS = frozenset({*range(14, 23), 45, 47})
_OWN_PERCENT_FORMATS = frozenset({9, 10})
_LITERALS = re.compile(r'"[^"]*"|\[[^]]*]|[\\_*].')
_LEADING_ZERO = re.compile(r"-?0\d")
# A spreadsheet's times are fractions of a day, which seldom fall on the second.
_CLOCK_NOISE = 10_000
# Each is tried on every cell, so further formats are kept by text.
_MOST_CODES = 10


class TypedText(str):
    """A cell's text that still knows what it was. As JSON it is plain text."""

    __slots__ = ("kind", "number_format")
    kind: str
    number_format: NumberFormat

    def __reduce__(self) -> tuple[Any, ...]:
        """A long sheet's cells are pickled, and the default way takes twice the time."""
        return _typed_text, (str(self), self.kind, self.number_format)


class TypedCell(NamedTuple):
    value: Value
    number_format: NumberFormat | None


def text_of(value: Value | str, number_format: NumberFormat = 0, written: str | None = None) -> str:
    """`written` is a number as the file has it, where that is truer than `value`."""
    if isinstance(value, str):
        return value
    kind, text = ("number", written) if written and not isinstance(value, timedelta) else _kind_and_text(value)
    if kind == "number" and isinstance(number_format, str) and (code := code_of(text, number_format)):
        kind, text = "code", code
    return _typed_text(text, kind, number_format)


def _typed_text(text: str, kind: str, number_format: NumberFormat) -> TypedText:
    typed = TypedText(text)
    typed.kind, typed.number_format = kind, number_format
    return typed


def _kind_and_text(value: Value) -> tuple[str, str]:
    match value:
        case bool():
            return "boolean", str(value).upper()
        case float() | int():
            return "number", _number_text(value)
        case datetime():
            value = _on_the_second(value)
            return "date", value.isoformat(" ", "milliseconds" if value.microsecond else "seconds")
        case date():
            return "date", value.isoformat()
        case time():
            clock = _on_the_second(datetime.combine(date.min, value)).time()
            return "time", clock.isoformat("milliseconds" if clock.microsecond else "seconds")
        case timedelta():
            minutes, milliseconds = divmod(round(abs(value).total_seconds() * 1000), 60_000)
            text = f"{minutes // 60}:{minutes % 60:02}:{milliseconds / 1000:06.3f}".removesuffix(".000")
            return "duration", "-" * (value < timedelta()) + text


def _on_the_second(moment: datetime) -> datetime:
    if _CLOCK_NOISE < moment.microsecond < 1_000_000 - _CLOCK_NOISE or moment.date() == date.max:
        return moment
    return (moment + timedelta(microseconds=_CLOCK_NOISE)).replace(microsecond=0)


def _number_text(number: float) -> str:
    if abs(number) < 10**EXACT_DIGITS and number == int(number):
        return str(int(number))
    exact = repr(number)
    if (len(exact) < EXACT_DIGITS and "e" not in exact) or not 1e-20 < abs(number) < 1e30:
        return exact
    # A sum such as 0.1 + 0.2 is stored with a stray last digit, which no spreadsheet shows.
    shown = Decimal(f"{number:.{EXACT_DIGITS}g}").normalize()
    is_noise = len(shown.as_tuple().digits) < EXACT_DIGITS - 2 and abs(number) < 10**EXACT_DIGITS
    return format(shown if is_noise else Decimal(exact).normalize(), "f")


@lru_cache(maxsize=1000)
def is_date_format(number_format: NumberFormat) -> bool:
    code = _LITERALS.sub("", str(number_format))
    return number_format in _OWN_DATE_FORMATS or bool(re.search("[dmyhs]", code, re.IGNORECASE))


def is_percent_format(number_format: NumberFormat) -> bool:
    return number_format in _OWN_PERCENT_FORMATS or "%" in _LITERALS.sub("", str(number_format))


def _number(text: str) -> float:
    number = float(text)
    if not math.isfinite(number) or Decimal(repr(number)) != Decimal(text):
        raise ValueError("A spreadsheet would change it.")
    return number


def _duration(text: str) -> timedelta:
    hours, minutes, seconds = map(float, text.removeprefix("-").split(":"))
    return timedelta(hours=hours, minutes=minutes, seconds=seconds) * (-1 if text[0] == "-" else 1)


_CLOCK = r":\d\d:\d\d(?:\.\d{3})?"
_KINDS: dict[str, tuple[re.Pattern[str], Callable[[str], Value]]] = {
    kind: (re.compile(pattern, re.ASCII), parse)
    for kind, pattern, parse in (
        ("boolean", "TRUE|FALSE", lambda text: text == "TRUE"),
        ("number", r"-?\d{1,40}(?:\.\d{1,40})?(?:e[+-]\d{1,3})?", _number),
        ("date", rf"\d{{4}}-\d\d-\d\d(?: \d\d{_CLOCK})?", datetime.fromisoformat),
        ("time", rf"\d\d{_CLOCK}", time.fromisoformat),
        ("duration", rf"-?\d{{1,8}}{_CLOCK}", _duration),
    )
}


def _typed(text: str, types: Mapping[str, Any]) -> TypedCell | None:
    for number_format in types.get("codes", ()):
        if digits := number_of(text, number_format):
            with suppress(ValueError):
                return TypedCell(_number(digits), number_format)
    for kind in types["kinds"]:
        pattern, parse = _KINDS[kind]
        usual = types["usual"][kind] if "usual" in types else types["format"]
        if kind == "number" and _LEADING_ZERO.match(text) and not (isinstance(usual, str) and number_of(text, usual)):
            continue
        if pattern.fullmatch(text):
            with suppress(ValueError):
                return TypedCell(parse(text), usual)
    return None


def _in_format(text: str, number_format: NumberFormat | None, kinds: list[str]) -> TypedCell | None:
    codes = [number_format] if isinstance(number_format, str) else []
    return _typed(text, {"kinds": kinds, "usual": dict.fromkeys(kinds, number_format), "codes": codes})


def types_in(rows: Iterable[dict[str, str]], columns: list[str]) -> dict[str, Any]:
    """Goes through the rows two to four times. It holds only the cells of columns that have several formats."""
    counts = Counter((column, cell.kind, cell.number_format) for _, column, cell in _typed_cells(rows, columns))
    found = defaultdict(list)
    for (column, kind, number_format), _ in counts.most_common():
        found[column].append((kind, number_format))
    types = {column: _usual_formats(found[column]) for column in columns if column in found}
    mixed: dict[str, list[Any]] = {column: [] for column in types if len({each for _, each in found[column]}) > 1}
    for index, column, cell in _typed_cells(rows, list(mixed)):
        mixed[column].append((index, str(cell), cell.number_format or None))
    for column, typed in mixed.items():
        types[column] |= _unusual_formats(typed, types[column])
    return {column: types[column] | {"texts": texts} for column, texts in _lookalikes(rows, types).items()}


def _typed_cells(rows: Iterable[dict[str, str]], columns: list[str]) -> Iterator[tuple[int, str, TypedText]]:
    for index, row in enumerate(rows if columns else ()):
        for column in columns:
            if isinstance(cell := row[column], TypedText):
                yield index, column, cell


def _usual_formats(found: list[tuple[str, NumberFormat]]) -> dict[str, Any]:
    """`found` are a column's kinds with their formats, the commonest first."""
    usual = {kind: number_format or None for kind, number_format in reversed(found) if kind in _KINDS}
    types: dict[str, Any] = {"kinds": [kind for kind in _KINDS if kind in usual], "usual": usual}
    if codes := [number_format for kind, number_format in found if kind == "code"]:
        types["codes"] = codes[:_MOST_CODES]
    return types


def _lookalikes(rows: Iterable[dict[str, str]], types: dict[str, Any]) -> dict[str, dict[str, list[int] | None]]:
    """Each column's `texts`."""
    found: dict[str, dict[str, list[int]]] = {column: {} for column in types}
    for index, row in enumerate(rows if types else ()):
        for column, of in types.items():
            cell = row[column]
            if cell and not isinstance(cell, TypedText) and (_typed(cell, of) or cell in of.get("by_text", ())):
                found[column].setdefault(cell, []).append(index)
    typed = _typed_cells(rows, [column for column, texts in found.items() if texts])
    also_typed = {(column, cell) for _, column, cell in typed if cell in found[column]}
    return {
        column: {text: indexes if (column, text) in also_typed else None for text, indexes in texts.items()}
        for column, texts in found.items()
    }


def _unusual_formats(typed: list[tuple[int, str, NumberFormat | None]], types: Mapping[str, Any]) -> dict[str, Any]:
    commonest = {text: each for (text, each), _ in Counter(cell[1:] for cell in typed).most_common()[::-1]}
    guesses = ((text, each, _typed(text, types)) for text, each in commonest.items())
    return {
        "by_text": {text: each for text, each, guess in guesses if not guess or guess.number_format != each},
        "by_row": {str(index): [text, each] for index, text, each in typed if each != commonest[text]},
    }


def restored(value: Any, types: Mapping[str, Any], index: int) -> Any:
    """A row's value in a column of those types, as it was in the workbook. An edited one is read as if typed in."""
    if not isinstance(value, str):
        return value
    if value in types["texts"]:
        rows = types["texts"][value]
        if rows is None or ((at := bisect_left(rows, index)) < len(rows) and rows[at] == index):
            return value
    text, number_format = types.get("by_row", {}).get(str(index), (None, None))
    if text == value:
        return _in_format(value, number_format, types["kinds"]) or value
    if value in types.get("by_text", ()):
        return _in_format(value, types["by_text"][value], types["kinds"]) or value
    return _typed(value, types) or value


def for_any_row(types: Mapping[str, Any]) -> Mapping[str, Any]:
    """For a value whose row is not known. A text that was not the same in every row stays text."""
    differing = [text for text, rows in types["texts"].items() if rows]
    differing += (text for text, _ in types.get("by_row", {}).values())
    return {**types, "texts": types["texts"] | dict.fromkeys(differing), "by_row": {}} if differing else types
