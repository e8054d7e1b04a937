"""The options by which a command is given files, and told how to read them."""

import os
from argparse import BooleanOptionalAction
from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path
from typing import Any, get_args

from django.core.management.base import CommandParser

from graph.cells import DateOrder, DecimalSign
from graph.problems import Refusal
from runtime.tables import MAX_BYTES, File, Format, Reading
from studio.command import read_file
from studio.flows.attachments.serializers import ReadingOptionsSerializer

_DATE_ORDERS = {order.replace("_", "-"): order for order in get_args(DateOrder)}


def add_reading_options(parser: CommandParser) -> None:
    group = parser.add_argument_group("how to read the files", "By default it is worked out from each file.")
    group.add_argument("--encoding", help="if it is neither Unicode nor Windows-1252")
    group.add_argument("--sheet", help="a workbook's, by its name or its number from 1")
    group.add_argument("--separator", help="one character, tab, or none for a single column")
    group.add_argument("--skip", metavar="N", help="rows above the header")
    group.add_argument("--skip-last", metavar="N", help="rows at the end; 0 keeps totals and footnotes")
    group.add_argument("--header", action=BooleanOptionalAction, help="whether a row names the columns")
    group.add_argument("--header-rows", metavar="N", help="how many rows the header has")
    group.add_argument("--list", metavar="KEY", help="of the lists in a JSON object, such as data.orders")
    group.add_argument("--decimal", choices=get_args(DecimalSign), help="the decimal sign in cells")
    group.add_argument("--dates", choices=_DATE_ORDERS, help="how to read 05/06/2025")
    group.add_argument("--read-as", dest="format", choices=get_args(Format), help="whatever the extension")


def reading_in(options: dict[str, Any]) -> Reading:
    """Checked as the API checks it."""
    given = {field.name: options[field.name] for field in fields(Reading) if options[field.name] is not None}
    if "dates" in given:
        given["dates"] = _DATE_ORDERS[given["dates"]]
    form = ReadingOptionsSerializer(data=given)
    if not form.is_valid():
        name, (problem, *_) = next(iter(form.errors.items()))
        raise Refusal(f"--{name.replace('_', '-')}: {problem}")
    return Reading(**form.validated_data)


def files_at(paths: Iterable[tuple[str, str]]) -> dict[str, list[File]]:
    """Takes pairs of an input and a path."""
    files: dict[str, list[File]] = {}
    room: dict[str, int] = {}
    for name, path in paths:
        file = _file_at(path)
        files.setdefault(name, []).append(file)
        room[name] = room.get(name, MAX_BYTES) - file.size
        if room[name] < 0:
            raise Refusal(f"Together, the files are larger than {MAX_BYTES >> 20} MB. Give fewer at a time.")
    return files


def _file_at(path: str) -> File:
    """A regular file is left on disk. `read_file` reads a pipe, and says what is wrong with any other path."""
    real = Path(os.path.realpath(path))
    is_plain = os.access(real, os.R_OK) and real.is_file() and 0 < real.stat().st_size <= MAX_BYTES
    return File(path, real if is_plain else read_file(path))
