"""A number that one file writes as 2.5 and another as 2.50 or $2.50.

Two texts that differ are different cells, since they may be versions. Only a workbook says that a cell is a number, so
spelling is passed over just where a workbook's row is compared with one from another kind of file.
"""

import re
from collections.abc import Collection
from typing import Any

from graph.cells.numbers import number_readings
from graph.row_keys import cell_as_text

_CODE = re.compile(r"\s*0\d")


def respelled(value: Any) -> Any:
    """With each number in it written one way. A code such as 007 is no number."""
    if isinstance(value, dict):
        return {name: respelled(cell) for name, cell in value.items()}
    if isinstance(value, list):
        return list(map(respelled, value))
    if not isinstance(value, str) or _CODE.match(value):
        return value
    # Without the run's notation, so that a cell has one spelling in every run.
    return next((cell_as_text(number) for number in number_readings(value) if number is not None), value)


def differ_as_text(one: Any, other: Any, number_columns: Collection[str]) -> bool:
    """Whether they spell one number in two ways in any other column than those, where it may be a version."""
    if isinstance(one, dict) and isinstance(other, dict):
        shared = (name for name in one if name in other and name not in number_columns)
        return any(differ_as_text(one[name], other[name], number_columns) for name in shared)
    if isinstance(one, list | tuple) and isinstance(other, list | tuple):
        return any(differ_as_text(*pair, number_columns) for pair in zip(one, other, strict=False))
    return bool(one != other and respelled(one) == respelled(other))


def has_number_column(value: Any, number_columns: Collection[str]) -> bool:
    """Whether it is or holds a row with one of the columns that are numbers in the run's workbooks."""
    if not number_columns:
        return False
    if isinstance(value, dict):
        return any(name in number_columns or has_number_column(cell, number_columns) for name, cell in value.items())
    return isinstance(value, list) and any(has_number_column(each, number_columns) for each in value)
