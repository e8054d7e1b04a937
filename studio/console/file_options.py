"""The options by which a command is given files, and told how to read them."""

import os
from argparse import BooleanOptionalAction
from collections.abc import Iterable
from dataclasses import fields
from itertools import filterfalse
from pathlib import Path
from typing import Any, get_args

from django.core.management.base import CommandParser

from graph.cells import DateOrder, DecimalSign
from graph.problems import Refusal
from runtime.documents.archives import check_amount, is_system_file
from runtime.tables import File, Format, Reading
from studio.command import read_file
from studio.flows.attachments.serializers import ReadingOptionsSerializer
from studio.flows.attachments.uploads import Upload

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
    group.add_argument("--leave-out", action="append", metavar="PATH", help="a document of a zip or a folder")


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


def files_at(paths: Iterable[tuple[str, str]]) -> dict[str, Upload]:
    """Takes pairs of an input and the path of a file or a folder."""
    files: dict[str, list[File]] = {}
    for name, path in paths:
        files.setdefault(name, []).extend(_files_in(path) if Path(path).is_dir() else [_file_at(path)])
    return {name: Upload.of(found) for name, found in files.items()}


def _files_in(path: str) -> list[File]:
    """At any depth. A folder that several links lead to is gone through once."""

    def refuse(error: OSError) -> None:
        raise Refusal(f"{error.filename} cannot be read: {error.strerror}.")

    top = Path(os.path.realpath(path))
    files: list[File] = []
    seen = {str(top)}
    for folder, inner, names in os.walk(top, onerror=refuse, followlinks=True):
        real = {os.path.realpath(Path(folder, name)): name for name in sorted(filterfalse(is_system_file, inner))}
        inner[:] = [name for target, name in real.items() if target not in seen]
        seen.update(real)
        place = Path(top.name.lstrip(".") or "folder", Path(folder).relative_to(top)).as_posix()
        found = (Path(folder, name) for name in filterfalse(is_system_file, names))
        # What cannot be opened is an item that says so, and blocks no other.
        files += (File(each.name, each if _is_readable(each) else b"", folder=place) for each in found)
        check_amount(len(files), 0)
    if not files:
        raise Refusal(f"The folder {path} holds no files, but for hidden ones.")
    return files


def _file_at(path: str) -> File:
    """A regular file is left on disk. `read_file` reads a pipe, and says what is wrong with any other path."""
    real = Path(os.path.realpath(path))
    return File(path, real if _is_readable(real) and real.stat().st_size else read_file(path))


def _is_readable(path: Path) -> bool:
    return os.access(path, os.R_OK) and path.is_file()
