"""Filters for numbers."""

import decimal
from decimal import Decimal
from typing import Any, Literal

from graph.cells import Notation, read_number
from graph.templates.arithmetic import EXACT, as_decimal, from_decimal, number
from graph.templates.bounds import TOO_MANY_DIGITS, checked_number
from graph.templates.catalogue import FILTERS
from graph.templates.errors import FillError
from graph.values import MAX_DIGITS, MISSING

_ROUNDINGS = {
    "common": decimal.ROUND_HALF_UP,
    "even": decimal.ROUND_HALF_EVEN,
    "ceil": decimal.ROUND_CEILING,
    "floor": decimal.ROUND_FLOOR,
}


def _is_number(value: Any) -> bool:
    return isinstance(read_number(value) if isinstance(value, str) else value, int | float)


@FILTERS.define("int")
def to_int(value: Any, default: Any = MISSING, base: int = 10) -> Any:
    if base != 0 and not 2 <= base <= 36:
        raise FillError("The base of int must be between 2 and 36.")
    if isinstance(value, str) and len(value) > MAX_DIGITS and value[1 : MAX_DIGITS + 1].isdecimal():
        raise FillError(TOO_MANY_DIGITS)
    if isinstance(value, str) and base != 10:
        try:
            return checked_number(int(value, base))
        except ValueError:
            pass
    return int(as_decimal(number(value))) if default is MISSING or _is_number(value) else default


@FILTERS.define("float")
def to_float(value: Any, default: Any = MISSING, decimal: Literal["point", "comma", None] = None) -> Any:
    if decimal and isinstance(value, str) and (read := read_number(value, Notation(decimal))) is not None:
        value = read
    return _as_float(number(value)) if default is MISSING or _is_number(value) else default


def _as_float(value: int | float) -> int | float:
    """A whole number that a float would change stays as it is."""
    return float(value) if abs(value) < 10**15 else value


@FILTERS.define("abs", subject=number)
def absolute(value: Any) -> Any:
    return abs(value)


@FILTERS.define("round", subject=number)
def round_(value: Any, precision: int = 0, method: Literal["common", "even", "ceil", "floor"] = "common") -> Any:
    if abs(precision) >= MAX_DIGITS:
        raise FillError(f"round cannot work to {MAX_DIGITS:,} digits or more.")
    rounded = as_decimal(value).quantize(Decimal((0, (1,), -precision)), _ROUNDINGS[method], EXACT)
    return checked_number(int(rounded)) if isinstance(value, int) else from_decimal(rounded)
