"""Has a fetched file's numbers and dates read in the file's own notation."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from graph.cells import Ambiguous, Notation, read_date, read_number, write_number
from graph.cells.notation import add_fetched_file, current_notation, numbers_in
from graph.values import quote
from runtime.errors import StepError
from runtime.filling import unblocked


async def in_notation(cells: Sequence[Mapping[str, Any]], rows: list[Any]) -> list[Any]:
    """Adds the file to the run's notation, and gives its rows as this run needs them.

    `cells` are those of `Rows.notation`. A stored reply may come from a run with another notation.
    """
    if current_notation().decimal == "comma":
        written = {number: write_number(float(number)) for each in cells for number in each["real_numbers"]}
        rows = await asyncio.to_thread(_rewritten, rows, written) if written else rows
        cells = [each for each in cells if each["cell"] not in written]
    notation = Notation.shared_by(Notation(**{each["setting"]: each["choice"]}) for each in cells)
    numbers = await asyncio.to_thread(numbers_in, rows) if notation.decimal == "comma" else ()
    is_taken = add_fetched_file(notation, numbers)
    # As for an upload, the run's option overrules what a file's cells show. It must not overrule the step's own.
    for each in cells:
        if each["is_chosen"] or not is_taken:
            await unblocked(_check, each["setting"], each["cell"], each["choice"], is_taken)
    return rows


def _rewritten(value: Any, written: Mapping[str, str]) -> Any:
    if isinstance(value, list):
        return [_rewritten(entry, written) for entry in value]
    if isinstance(value, dict):
        return {key: _rewritten(entry, written) for key, entry in value.items()}
    return written.get(value, value)


def _check(setting: str, cell: str, choice: Any, is_top_run: bool) -> None:
    """A cell that the run cannot read passes, since it fails where it is used."""
    read = read_number if setting == "decimal" else read_date
    with suppress(Ambiguous):
        by_run = read(cell)
        with suppress(Ambiguous):
            if choice is None or by_run == read(cell, Notation(**{setting: choice})):
                return
        advice = (
            f'The run was started with another "{setting}" than "reading" (Reading options) has. Leave one of them out.'
            if is_top_run
            else f'Fetch the file in the flow at the top, or give the same "{setting}" to that run and to "reading" '
            "(Reading options)."
        )
        shown = str(by_run).removesuffix(" 00:00:00")
        raise StepError(
            f"This run would read the file's {quote(cell)} as {shown}, which the file may not mean. {advice}",
            cause="the file has another notation than the run",
            retry=False,
        )
