"""What each operator does with each kind of value."""

import operator
import re
from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import chain
from typing import Any

from graph.cells import equal, find_column, is_blank, read_date, read_number, sort_keys
from graph.cells.booleans import is_placeholder
from graph.cells.comparing import is_member
from graph.cells.dates import comparable_dates, date_readings
from graph.datasets import LISTS, Appended, Dataset
from graph.large_values import LARGE_ENTRIES, gather, plain
from graph.templates import arithmetic
from graph.templates.arithmetic import Operator, whole_number
from graph.templates.bounds import check_entries, check_size, join_text, text_size, weigh
from graph.templates.errors import FillError
from graph.templates.formatting import format_text
from graph.templates.lookups import candidates
from graph.values import describe

# Adding this little to a list cannot make it grow fast, so the rest of the list need not be walked.
_LIGHT_ADDITION = 64 * 1024
_STARTS_WITH_DIGIT = re.compile(r"\W{0,3}\d.{0,30}\Z")


def add(left: Any, right: Any) -> Any:
    if isinstance(left, LISTS) and isinstance(right, LISTS):
        return _concatenate(left, right)
    if isinstance(left, LISTS) or isinstance(right, LISTS):
        raise FillError(f"Cannot add {describe(left)} and {describe(right)}. To append, put the entry in [brackets].")
    words = [value for value in (left, right) if isinstance(value, str) and read_number(value) is None]
    if len(words) == 2 and not all(map(_stands_for_number, words)):
        return join_text(words)
    if words and not is_blank(words[0]):
        advice = "Add days to a date with | add_days(…)" if any(date_readings(words[0])) else "Correct the cell"
        raise FillError(f"Cannot add {describe(words[0])}, which is no number. {advice}, or join text with ~.")
    return arithmetic.plus(left, right)


def _stands_for_number(text: str) -> bool:
    """Nobody means to join 12 kg and 3 kg, 1:30 and 0:45, or n/a and n/a."""
    return bool(_STARTS_WITH_DIGIT.match(text)) or is_placeholder(text)


def add_to_text(left: Any, right: Any) -> Any:
    """Where the expression itself spells one side as text, as in `item.number + " " + item.street`."""
    return join_text((left, right)) if isinstance(left, str) and isinstance(right, str) else add(left, right)


def _concatenate(left: Sequence[Any], right: Sequence[Any]) -> Sequence[Any]:
    check_entries(len(left) + len(right))
    shorter, longer = (left, right) if len(left) < len(right) else (right, left)
    if len(shorter) > 1 and (added := weigh(shorter)) > _LIGHT_ADDITION:
        check_size(added + weigh(longer))
    elif shorter and isinstance(shorter[0], list | dict):
        # Otherwise a list that is appended to itself would double without end.
        check_size(weigh(shorter))
    if stored := next((each for each in (longer, shorter) if isinstance(each, Dataset) and each.blocks), None):
        return gather(chain(left, right), stored)
    return Appended.of(left, plain(right)) if len(left) >= LARGE_ENTRIES else [*left, *right]


def subtract(left: Any, right: Any) -> Any:
    are_texts = isinstance(left, str) and isinstance(right, str)
    if not (are_texts and any(date_readings(left)) and (earlier := read_date(right)) and (later := read_date(left))):
        return arithmetic.minus(left, right)
    days = days_between(later, earlier)
    if read_number(left) is not None and read_number(right) is not None and days != arithmetic.minus(left, right):
        raise FillError(
            f"Cannot tell whether {describe(left)} and {describe(right)} are dates or numbers. "
            "Write | days_since(…) for dates, or | int for numbers."
        )
    return days


def days_between(later: datetime, earlier: datetime) -> Any:
    end, start = comparable_dates([later, earlier])
    microsecond = timedelta(microseconds=1)
    return arithmetic.divide((end - start) // microsecond, timedelta(days=1) // microsecond)


def multiply(left: Any, right: Any) -> Any:
    if isinstance(left, LISTS) or isinstance(right, LISTS):
        return repeat(left, right) if isinstance(left, LISTS) else repeat(right, left)
    return arithmetic.times(left, right)


def repeat(repeated: Sequence[Any], count: Any) -> Any:
    """Text is repeated only where the expression spells it: a price of "n/a" times 2 must fail."""
    times = whole_number(count)
    if not isinstance(times, int):
        raise FillError(f"Cannot repeat {describe(repeated)} by {describe(count)}, which is no whole number.")
    if times <= 0 or not repeated:
        return repeated[:0]
    if isinstance(repeated, str):
        check_size(text_size(repeated) * times)
    else:
        check_entries(len(repeated) * times)
        check_size(weigh(repeated) * times)
    return plain(repeated) * times


def modulo(left: Any, right: Any) -> Any:
    if isinstance(left, str) and "%" in left and read_number(left) is None:
        return format_text(left, [right])
    return arithmetic.remainder(left, right)


def _ordering(compare: Operator) -> Operator:
    def apply(left: Any, right: Any) -> Any:
        if type(left) in (int, float) and type(right) in (int, float):
            return compare(left, right)
        return compare(*sort_keys((left, right)))

    return apply


def is_in(value: Any, container: Any) -> bool:
    if isinstance(container, LISTS):
        return is_member(value, candidates(container, None, [value]))
    if isinstance(container, dict):
        if isinstance(value, str):
            return value in container or value.strip() in container
        return type(value) in (int, float) and is_member(value, list(container))
    if isinstance(container, str) and isinstance(value, str):
        return value in container
    raise FillError(f"Cannot look for {describe(value)} in {describe(container)}.")


def has_column(name: str, container: Any) -> bool:
    """`in` for a name that the expression spells, which is found as a dot would find it."""
    return find_column(name, container) is not None if isinstance(container, dict) else is_in(name, container)


ARITHMETIC: dict[str, Operator] = {
    "+": add,
    "-": subtract,
    "*": multiply,
    "/": arithmetic.divide,
    "//": arithmetic.floor_divide,
    "%": modulo,
    "**": arithmetic.power,
}
COMPARISONS: dict[str, Operator] = {
    "eq": equal,
    "ne": lambda left, right: not equal(left, right),
    "lt": _ordering(operator.lt),
    "lteq": _ordering(operator.le),
    "gt": _ordering(operator.gt),
    "gteq": _ordering(operator.ge),
    "in": is_in,
    "notin": lambda value, container: not is_in(value, container),
}
