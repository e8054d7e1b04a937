"""Filters for numbers."""

import math
from typing import Any, Literal

from graph.templates.bounds import TOO_MANY_DIGITS, checked_number
from graph.templates.catalogue import FILTERS
from graph.templates.errors import FillError
from graph.templates.operators import divide, multiply, number, power
from graph.values import MAX_DIGITS, MISSING, describe


def _instead(value: Any, default: Any) -> Any:
    if default is MISSING:
        raise FillError(f"A number is needed, but {describe(value)} is not one.")
    return default


def _decimal(value: Any) -> float | None:
    try:
        result = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return result if math.isfinite(result) else None


@FILTERS.define("int")
def to_int(value: Any, default: Any = MISSING, base: int = 10) -> Any:
    if base != 0 and not 2 <= base <= 36:
        raise FillError("The base of int must be between 2 and 36.")
    if isinstance(value, int):
        return int(value)
    if isinstance(value, str):
        try:
            return checked_number(int(value, base))
        except ValueError:
            if len(value) > MAX_DIGITS and value[1 : MAX_DIGITS + 1].isdecimal():
                raise FillError(TOO_MANY_DIGITS) from None
    decimal = _decimal(value)
    return _instead(value, default) if decimal is None else int(decimal)


@FILTERS.define("float")
def to_float(value: Any, default: Any = MISSING) -> Any:
    decimal = _decimal(value)
    return _instead(value, default) if decimal is None else decimal


@FILTERS.define("abs", subject=number)
def absolute(value: Any) -> Any:
    return abs(value)


@FILTERS.define("round", subject=number)
def round_(value: Any, precision: int = 0, method: Literal["common", "ceil", "floor"] = "common") -> Any:
    if abs(precision) >= MAX_DIGITS:
        raise FillError(f"round cannot work to {MAX_DIGITS:,} digits or more.")
    if method == "common":
        return checked_number(round(value, precision))
    scale = power(10, precision)
    scaled = multiply(value, scale)
    return divide(math.ceil(scaled) if method == "ceil" else math.floor(scaled), scale)
