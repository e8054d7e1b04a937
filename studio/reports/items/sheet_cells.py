"""Turns the cells of a loop's items back into what they were in their workbook."""

import json
import re
from contextlib import suppress
from functools import cached_property
from typing import Any

from graph.plan import Plan, PlanNode
from graph.problems import Refusal
from graph.row_keys import value_digest
from runtime.spill import SpillMap
from runtime.tables.cell_types import for_any_row, restored
from studio.execution.starting.edits import source_keys
from studio.runs import slots
from studio.runs.models import Run
from studio.storage.blobs import read_blob

# In place of the index of a row that the sheet holds more than once.
REPEATED = -1


class SheetCells:
    def __init__(self, run: Run, plan: Plan, loop: PlanNode | None) -> None:
        """It takes the inputs that the loop names. A list that a step made, or no loop's, may come from any of them."""
        named = run.inputs.keys() & re.findall(r"\w+", str(loop.config.get("items")) if loop else "")
        books = [name for name, source in run.sources.items() if source["cell_types"] and (name in named or not named)]
        self._run, self._books = run, books
        self.types: dict[str, Any] = {}
        for name in books:
            self.types |= json.loads(read_blob(run.sources[name]["cell_types"]))
        self._for_any_row = {column: for_any_row(types) for column, types in self.types.items()}
        self._goes_by_row = any(self._for_any_row[column] is not types for column, types in self.types.items())
        self._is_in_order = False
        with suppress(Refusal):
            self._is_in_order = loop is not None and len(source_keys(plan, loop)) == 1

    def row_of(self, index: int, item: Any) -> int | None:
        """The item's place in the sheet, which a sorted or filtered list has lost."""
        if self._is_in_order or not self._goes_by_row:
            return index
        place = self._places.get(value_digest(item))
        return None if place == REPEATED else place

    def restored(self, value: Any, column: str, row: int | None) -> Any:
        return (
            restored(value, self._for_any_row[column], 0) if row is None else restored(value, self.types[column], row)
        )

    @cached_property
    def _places(self) -> SpillMap[int]:
        places = SpillMap[int]()
        if len(self._books) == 1:
            for index, row in enumerate(slots.stored_inputs(self._run)[self._books[0]]):
                digest = value_digest(row)
                places.put(digest, index if places.get(digest) is None else REPEATED)
        return places
