"""Arithmetic and comparison."""

import operator
from collections.abc import Callable
from typing import Any

from graph.templates.bounds import (
    NUMBER_TOO_LARGE,
    TOO_MANY_DIGITS,
    check_entries,
    check_size,
    checked_number,
    join_text,
    text_size,
    weigh,
)
from graph.templates.errors import FillError
from graph.templates.formatting import format_text
from graph.values import INTEGER_LIMIT, describe

Operator = Callable[[Any, Any], Any]

NUMBER = (int, float)
# Adding this little to a list cannot make it grow fast, so the rest of the list need not be walked.
_LIGHT_ADDITION = 64 * 1024


def _mismatch(verb: str, left: Any, right: Any) -> FillError:
    mixed = any(isinstance(a, str) and isinstance(b, NUMBER) for a, b in ((left, right), (right, left)))
    hint = " Turn text into a number with | int or | float." if mixed else ""
    if verb == "add" and (isinstance(left, str) or isinstance(right, str)):
        hint += " Join text with ~."
    return FillError(f"Cannot {verb} {describe(left)} and {describe(right)}.{hint}")


def _arithmetic(verb: str, calculate: Operator) -> Operator:
    def apply(left: Any, right: Any) -> Any:
        if not (isinstance(left, NUMBER) and isinstance(right, NUMBER)):
            raise _mismatch(verb, left, right)
        try:
            return checked_number(calculate(left, right))
        except ZeroDivisionError:
            raise FillError("Cannot divide by zero.") from None
        except OverflowError:
            raise FillError(NUMBER_TOO_LARGE) from None

    return apply


def _power(base: Any, exponent: Any) -> Any:
    whole = isinstance(base, int) and isinstance(exponent, int) and exponent > 0
    if whole and (base.bit_length() - 1) * exponent > INTEGER_LIMIT.bit_length():
        raise FillError(TOO_MANY_DIGITS)
    return base**exponent


_sum = _arithmetic("add", operator.add)
_product = _arithmetic("multiply", operator.mul)
_remainder = _arithmetic("divide", operator.mod)
subtract = _arithmetic("subtract", operator.sub)
divide = _arithmetic("divide", operator.truediv)
floor_divide = _arithmetic("divide", operator.floordiv)
power = _arithmetic("take a power of", _power)


def add(left: Any, right: Any) -> Any:
    if isinstance(left, str) and isinstance(right, str):
        return join_text((left, right))
    if isinstance(left, list) and isinstance(right, list):
        check_entries(len(left) + len(right))
        shorter, longer = (left, right) if len(left) < len(right) else (right, left)
        if len(shorter) > 1 and (added := weigh(shorter)) > _LIGHT_ADDITION:
            check_size(added + weigh(longer))
        elif shorter and isinstance(shorter[0], list | dict):
            # Otherwise a list that is appended to itself would double without end.
            check_size(weigh(shorter))
        return left + right
    return _sum(left, right)


def multiply(left: Any, right: Any) -> Any:
    for repeated, times in ((left, right), (right, left)):
        if isinstance(repeated, str | list) and isinstance(times, int):
            if times <= 0 or not repeated:
                return repeated[:0]
            if isinstance(repeated, str):
                check_size(text_size(repeated) * times)
            else:
                check_entries(len(repeated) * times)
                check_size(weigh(repeated) * times)
            return repeated * times
    return _product(left, right)


def modulo(left: Any, right: Any) -> Any:
    return format_text(left, [right]) if isinstance(left, str) else _remainder(left, right)


def number(value: Any) -> Any:
    if not isinstance(value, NUMBER):
        hint = " Turn text into a number with | int or | float." if isinstance(value, str) else ""
        raise FillError(f"A number is needed, not {describe(value)}.{hint}")
    return value


def _ordering(compare: Operator) -> Operator:
    def apply(left: Any, right: Any) -> Any:
        try:
            return compare(left, right)
        except TypeError:
            raise _mismatch("compare", left, right) from None

    return apply


def is_in(value: Any, container: Any) -> bool:
    if isinstance(container, list):
        return value in container
    if isinstance(container, dict):
        return isinstance(value, str) and value in container
    if isinstance(container, str) and isinstance(value, str):
        return value in container
    raise FillError(f"Cannot look for {describe(value)} in {describe(container)}.")


def fingerprint(value: Any) -> Any:
    """A stand-in for sets, equal exactly when the values are."""
    if isinstance(value, list):
        return tuple(map(fingerprint, value))
    if isinstance(value, dict):
        return frozenset(zip(value, map(fingerprint, value.values()), strict=True))
    return value


ARITHMETIC: dict[str, Operator] = {
    "+": add,
    "-": subtract,
    "*": multiply,
    "/": divide,
    "//": floor_divide,
    "%": modulo,
    "**": power,
}
COMPARISONS: dict[str, Operator] = {
    "eq": operator.eq,
    "ne": operator.ne,
    "lt": _ordering(operator.lt),
    "lteq": _ordering(operator.le),
    "gt": _ordering(operator.gt),
    "gteq": _ordering(operator.ge),
    "in": is_in,
    "notin": lambda value, container: not is_in(value, container),
}
