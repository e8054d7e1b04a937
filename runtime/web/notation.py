"""Keeps a fetched file's numbers and dates from being read in another notation than the file's."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from graph.cells import Ambiguous, Notation, read_date, read_number
from graph.values import quote
from runtime.errors import StepError


def check_notation(cells: Iterable[Mapping[str, Any]]) -> None:
    """`cells` are those of `Rows.notation`. One that the run cannot read at all fails where it is used."""
    for each in cells:
        setting, cell = each["setting"], each["cell"]
        read = read_number if setting == "decimal" else read_date
        with suppress(Ambiguous):
            by_run = read(cell)
            with suppress(Ambiguous):
                if each["choice"] is None or by_run == read(cell, Notation(**{setting: each["choice"]})):
                    continue
            raise StepError(
                f"The run would read the file's {quote(cell)} as {by_run}, which the file's other cells do not bear "
                f'out. Start it with --{setting} (in the API, "{setting}").',
                cause="the file has another notation than the run",
                retry=False,
            )
