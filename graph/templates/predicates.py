"""The tests that follow `is`, and that `select` and its relatives name."""

from collections.abc import Callable
from typing import Any

from graph.cells import is_blank, read_boolean, read_number
from graph.cells.dates import date_readings
from graph.cells.numbers import number_readings
from graph.datasets import LISTS
from graph.templates.arithmetic import Operator, remainder
from graph.templates.bounds import write
from graph.templates.catalogue import TESTS
from graph.templates.operators import COMPARISONS, is_in
from graph.values import MISSING


def _property(holds: Callable[[Any], bool], *names: str) -> None:
    @TESTS.define(*names)
    def test(value: Any) -> bool:
        return holds(value)


def _relation(holds: Operator, *names: str) -> None:
    @TESTS.define(*names)
    def test(value: Any, other: Any) -> Any:
        return holds(value, other)


def _boolean(value: Any) -> Any:
    return read_boolean(value) if isinstance(value, str) else value


def _number(value: Any) -> Any:
    return read_number(value) if isinstance(value, str) else value


_property(lambda value: value is not MISSING, "defined")
_property(lambda value: value is MISSING, "undefined")
_property(is_blank, "none", "null")
_property(lambda value: _boolean(value) is True, "true")
_property(lambda value: _boolean(value) is False, "false")
_property(lambda value: isinstance(_boolean(value), bool), "boolean")
_property(
    lambda value: number_readings(value) != (None, None) if isinstance(value, str) else type(value) in (int, float),
    "number",
)
_property(lambda value: type(_number(value)) is int, "integer")
_property(lambda value: type(_number(value)) is float, "float")
_property(lambda value: isinstance(value, str) and any(date_readings(value)), "date")
_property(lambda value: isinstance(value, str), "string")
_property(lambda value: isinstance(value, LISTS), "list")
_property(lambda value: isinstance(value, dict), "mapping")
_property(lambda value: isinstance(value, (str, dict, *LISTS)), "sequence", "iterable")
_property(lambda value: write(value).islower(), "lower")
_property(lambda value: write(value).isupper(), "upper")
_property(lambda value: remainder(value, 2) == 1, "odd")
_property(lambda value: remainder(value, 2) == 0, "even")

_relation(COMPARISONS["eq"], "eq", "equalto", "==")
_relation(COMPARISONS["ne"], "ne", "!=")
_relation(COMPARISONS["lt"], "lt", "lessthan", "<")
_relation(COMPARISONS["lteq"], "le", "<=")
_relation(COMPARISONS["gt"], "gt", "greaterthan", ">")
_relation(COMPARISONS["gteq"], "ge", ">=")
# Identity would differ between a value that was just made and one that was read back from storage.
_relation(lambda value, other: (type(value) is type(other) or isinstance(value, LISTS)) and value == other, "sameas")


@TESTS.define("divisibleby")
def divisible_by(value: Any, num: Any) -> bool:
    return bool(remainder(value, num) == 0)


@TESTS.define("in")
def within(value: Any, seq: Any) -> bool:
    return is_in(value, seq)


@TESTS.define("contains")
def contains(value: Any, part: Any) -> bool:
    return is_in(part, value)


@TESTS.define("startswith", subject=write)
def starts_with(value: str, prefix: str) -> bool:
    return value.startswith(prefix)


@TESTS.define("endswith", subject=write)
def ends_with(value: str, suffix: str) -> bool:
    return value.endswith(suffix)
