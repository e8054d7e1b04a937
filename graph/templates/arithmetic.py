"""Arithmetic on numbers as they are written, so that 19.99 * 100 is 1999. Cells are read as numbers."""

import decimal
import operator
from collections.abc import Callable
from decimal import Decimal
from typing import Any

from graph.cells import is_blank, read_number
from graph.cells.numbers import EXACT_FLOATS, Number
from graph.templates.bounds import NUMBER_TOO_LARGE, TOO_MANY_DIGITS, checked_number
from graph.templates.errors import FillError
from graph.values import INTEGER_LIMIT, MAX_DIGITS, describe

Operator = Callable[[Any, Any], Any]

# Wide enough for the sum or product of any two numbers to be exact.
EXACT = decimal.Context(prec=2 * MAX_DIGITS + 1000, traps=[decimal.InvalidOperation, decimal.Overflow])
_ROUNDING = decimal.Context(prec=40, traps=[decimal.InvalidOperation, decimal.Overflow])
# Any number of this many digits survives being a float. A float with more was rounded when it was made.
_SURE_DIGITS = 15
# Past this a float is a magnitude, and writing it out as a whole number would make up digits.
_LARGEST_WHOLE = 10**30


def number(value: Any) -> Number:
    """The number that a value is or writes."""
    found = read_number(value) if isinstance(value, str) else value
    if isinstance(found, int | float):
        return found
    if is_blank(value):
        advice = " If that should count as zero, write | default(0)."
    else:
        advice = ' Correct the cell, or test it first with "is number".' if isinstance(value, str) else ""
    raise FillError(f"A number is needed, but {describe(value)} is not one.{advice}")


def whole_number(value: Any) -> Any:
    """For an index or a count, which a cell may give. Any other value is left for the caller to refuse."""
    found = read_number(value) if isinstance(value, str) else value
    return int(found) if type(found) is int or (type(found) is float and found.is_integer()) else value


def as_decimal(value: Number) -> Decimal:
    return Decimal(repr(value) if isinstance(value, float) else value)


def from_decimal(value: Decimal) -> Number:
    if value == value.to_integral_value() and value.copy_abs() < _LARGEST_WHOLE:
        return int(value)
    rounded: float = checked_number(float(value))
    return int(rounded) if rounded.is_integer() and abs(rounded) < EXACT_FLOATS else rounded


def _was_rounded(value: Number, written: Decimal) -> bool:
    is_long = isinstance(value, float) and len(str(written)) > _SURE_DIGITS
    return is_long and len(written.normalize(EXACT).as_tuple().digits) > _SURE_DIGITS


def _without_noise(result: Decimal, scale: int) -> Decimal:
    """1 / 3 * 3 comes to 0.9999999999999999, which is 1 in all the digits that the third could vouch for."""
    sure, shorter = (result.quantize(Decimal((0, (1,), scale - digits + 1)), context=EXACT) for digits in (15, 12))
    return shorter if sure == shorter else result


def _operator(on_wholes: Operator, on_decimals: Operator, *, cancels: bool = False) -> Operator:
    """`on_wholes` may give None to leave the work to `on_decimals`."""

    def apply(left: Any, right: Any) -> Any:
        left, right = number(left), number(right)
        try:
            if isinstance(left, int) and isinstance(right, int) and (whole := on_wholes(left, right)) is not None:
                return checked_number(whole)
            a, b = as_decimal(left), as_decimal(right)
            result = on_decimals(a, b)
        except ZeroDivisionError:
            raise FillError("Cannot divide by zero.") from None
        except decimal.Overflow:
            raise FillError(NUMBER_TOO_LARGE) from None
        if _was_rounded(left, a) or _was_rounded(right, b):
            result = _without_noise(result, max(each.adjusted() for each in ((a, b, result) if cancels else (result,))))
        return from_decimal(result)

    return apply


def _quotient(a: Decimal, b: Decimal) -> Decimal:
    if not b:
        raise ZeroDivisionError
    return _ROUNDING.divide(a, b)


def _floor_quotient(a: Decimal, b: Decimal) -> Decimal:
    if not b:
        raise ZeroDivisionError
    quotient, rest = EXACT.divmod(a, b)
    return EXACT.subtract(quotient, 1) if rest and (rest < 0) != (b < 0) else quotient


def _whole_power(base: int, exponent: int) -> Any:
    if exponent < 0:
        return None
    if (base.bit_length() - 1) * exponent > INTEGER_LIMIT.bit_length():
        raise FillError(TOO_MANY_DIGITS)
    return base**exponent


def _power(base: Decimal, exponent: Decimal) -> Decimal:
    if not base and exponent < 0:
        raise ZeroDivisionError
    if base < 0 and exponent != exponent.to_integral_value():
        raise FillError("A negative number cannot be raised to a fractional power.")
    return _ROUNDING.power(_ROUNDING.plus(base), _ROUNDING.plus(exponent)) if exponent else Decimal(1)


plus = _operator(operator.add, EXACT.add, cancels=True)
minus = _operator(operator.sub, EXACT.subtract, cancels=True)
times = _operator(operator.mul, EXACT.multiply)
divide = _operator(lambda a, b: None if a % b else a // b, _quotient)
floor_divide = _operator(operator.floordiv, _floor_quotient)
remainder = _operator(operator.mod, lambda a, b: EXACT.subtract(a, EXACT.multiply(b, _floor_quotient(a, b))))
power = _operator(_whole_power, _power)
