"""Filters that read and write JSON, CSV and URL queries."""

import csv
import io
import json
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote_from_bytes

from graph.datasets import LISTS
from graph.embedded_json import find_json
from graph.large_values import plain
from graph.templates.bounds import check_size, checked_text, collect, join_text, weigh, write
from graph.templates.catalogue import FILTERS
from graph.templates.errors import FillError
from graph.text import MAX_CELL_LENGTH, column_names
from graph.values import describe

_UNRESERVED = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.-~"


def _text_to_parse(value: Any) -> str:
    if not isinstance(value, str):
        raise FillError(f"Text is needed, not {describe(value)}.")
    return checked_text(value).removeprefix("\ufeff")


@FILTERS.define("tojson")
def to_json(value: Any, indent: int | None = None) -> str:
    margin = max(indent or 0, 0)
    check_size(max(margin, weigh(value, margin)))
    return checked_text(json.dumps(plain(value), ensure_ascii=False, indent=indent))


@FILTERS.define("from_json", subject=_text_to_parse)
def from_json(text: str) -> Any:
    try:
        return find_json(text)
    except ValueError as error:
        raise FillError(f"from_json cannot read {describe(text)}. {error}") from None


@FILTERS.define("from_csv", subject=_text_to_parse)
def from_csv(text: str) -> list[Any]:
    return collect(_csv_objects(text))


def _csv_objects(text: str) -> Iterator[dict[str, str]]:
    csv.field_size_limit(MAX_CELL_LENGTH)
    reader = csv.reader(io.StringIO(text, newline=""), strict=True)
    names: list[str] = []
    try:
        for cells in reader:
            if not any(map(str.strip, cells)):
                continue
            if not names:
                check_size(len(cells) * 64)
                names = column_names(cells)
            elif any(cells[len(names) :]):
                raise FillError(
                    f"Line {reader.line_num} of the CSV text has {len(cells)} cells, but its header has {len(names)}."
                )
            else:
                yield dict(zip(names, cells + [""] * (len(names) - len(cells)), strict=False))
    except csv.Error:
        raise FillError(f"The CSV text has a misplaced or unclosed quote by line {reader.line_num}.") from None


def _percent_encode(value: Any, safe: bytes) -> str:
    data = checked_text(write(value)).encode(errors="replace")
    check_size(len(data) + 2 * len(data.translate(None, _UNRESERVED + safe)))
    return quote_from_bytes(data, safe)


@FILTERS.define("urlencode")
def urlencode(value: Any) -> str:
    if not isinstance(value, (dict, *LISTS)):
        return _percent_encode(value, b"/")
    if isinstance(value, LISTS) and not all(isinstance(pair, list) and len(pair) == 2 for pair in value):
        raise FillError("urlencode needs text, an object, or a list of [name, value] pairs.")
    pairs = value.items() if isinstance(value, dict) else value
    return join_text(("=".join(_percent_encode(part, b" ").replace(" ", "+") for part in pair) for pair in pairs), "&")
