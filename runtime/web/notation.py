"""Has a fetched file's numbers and dates read in the file's own notation."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from graph.cells import Ambiguous, Notation, read_date, read_number
from graph.cells.notation import add_fetched_file, numbers_in
from graph.values import quote
from runtime.errors import StepError
from runtime.filling import unblocked


async def take_notation(cells: Sequence[Mapping[str, Any]], rows: list[Any]) -> None:
    """`cells` are those of `Rows.notation`."""
    notation = Notation.shared_by(Notation(**{each["setting"]: each["choice"]}) for each in cells)
    numbers = await asyncio.to_thread(numbers_in, rows) if notation.decimal == "comma" else ()
    if not add_fetched_file(notation, numbers):
        for each in cells:
            await unblocked(_check, each["setting"], each["cell"], each["choice"])


def _check(setting: str, cell: str, choice: Any) -> None:
    """For a child run, whose parent would not learn of the file. A cell that it cannot read fails where it is used."""
    read = read_number if setting == "decimal" else read_date
    with suppress(Ambiguous):
        by_run = read(cell)
        with suppress(Ambiguous):
            if choice is None or by_run == read(cell, Notation(**{setting: choice})):
                return
        raise StepError(
            f"This run would read the file's {quote(cell)} as {by_run}, which the file may not mean. Fetch the file "
            f'in the flow at the top, or give the same "{setting}" to that run and to "reading" (Reading options).',
            cause="the file has another notation than the run",
            retry=False,
        )
