"""Filters for dates. A date is text, and these give it as 2025-03-21, which reads the same in every notation."""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any

from graph.cells import Notation, is_blank, read_date
from graph.cells.dates import write_date
from graph.templates.arithmetic import number
from graph.templates.catalogue import FILTERS
from graph.templates.errors import FillError, TemplateError
from graph.templates.operators import days_between
from graph.values import MISSING, describe, quote

_ORDERS = {"day_first": Notation(dates="day_first"), "month_first": Notation(dates="month_first")}
_PLACEHOLDER = re.compile(r"%(?P<unpadded>-?)(?P<letter>.?)", re.DOTALL)
_LETTERS = frozenset("YymdBbAaHIMSfpzjVGu%")
_LONGEST_PATTERN = 200


def _check_pattern(pattern: Any) -> None:
    if not isinstance(pattern, str):
        return
    letters = {placeholder["letter"] for placeholder in _PLACEHOLDER.finditer(pattern[:_LONGEST_PATTERN])}
    if not letters or not letters <= _LETTERS or len(pattern) > _LONGEST_PATTERN:
        raise TemplateError(f'{quote(pattern)} is no pattern for a date. Write one such as "%d/%m/%Y %H:%M".')


def _check_reading(args: Sequence[Any], kwargs: Mapping[str, Any]) -> None:
    written = args[0] if args else kwargs.get("written")
    if written not in list(_ORDERS):
        _check_pattern(written)


def _read(value: Any, written: str | None) -> datetime | None:
    text = str(value) if type(value) is int else value
    if not isinstance(text, str):
        return None
    if written is None or written in _ORDERS:
        return read_date(text, _ORDERS.get(written or ""))
    try:
        return datetime.strptime(text.strip(), written.replace("%-", "%"))
    except (ValueError, re.error):
        return None


def _date(value: Any, written: str | None = None) -> datetime:
    if moment := _read(value, written):
        return moment
    if is_blank(value):
        advice = "Give an empty cell a value with | default(…), or test it first with != null."
    else:
        advice = 'Correct the cell, or say how it is written, as in | date("%d/%m/%Y").'
    raise FillError(f"A date is needed, but {describe(value)} is not one. {advice}")


@FILTERS.define("date", check=_check_reading)
def date(value: Any, written: str | None = None, default: Any = MISSING) -> Any:
    return write_date(_date(value, written)) if default is MISSING or _read(value, written) else default


@FILTERS.define("format_date", subject=_date, check=lambda args, kwargs: _check_pattern([*args, *kwargs.values()][0]))
def format_date(moment: datetime, pattern: str) -> str:
    def fill(placeholder: re.Match[str]) -> str:
        text = moment.strftime("%" + placeholder["letter"])
        return (text.lstrip("0") or "0") if placeholder["unpadded"] else text

    return _PLACEHOLDER.sub(fill, pattern)


@FILTERS.define("add_days", subject=_date)
def add_days(moment: datetime, days: Any) -> str:
    return write_date(moment + timedelta(seconds=round(number(days) * 86400)))


@FILTERS.define("days_since", subject=_date)
def days_since(moment: datetime, earlier: Any) -> Any:
    return days_between(moment, _date(earlier))
