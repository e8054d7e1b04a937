from collections.abc import Iterator
from typing import Any

from graph.cells import CellError
from graph.cells.comparing import AS_TEXT_ADVICE
from graph.datasets import compact_json
from graph.kinds import KindInfo, setting
from runtime.datasets.indexed import indexed
from runtime.errors import StepError
from runtime.lists.keys import key_faults
from runtime.lists.ordering import Ordering, column_keys
from runtime.lists.step import ListStep, Shaping, key_setting, numbered

MOST_COLUMNS = 10


class SortRows(ListStep):
    info = KindInfo(
        name="sort",
        title="Sort",
        description="Puts the rows of a list in order, with blanks last.",
        group="Lists",
        icon="arrow-down-up",
        color="blue",
        summary="by",
        words="order rank",
    )
    gives = "same rows"

    by: Any = key_setting("Sort by")
    descending: bool = setting("Largest first", False)
    as_text: bool = setting(
        "Order as text", False, advanced=True, description="For codes or names, some of which look like numbers."
    )

    def faults(self) -> Iterator[str]:
        return key_faults('"by" (Sort by)', self.by)

    def shape(self, work: Shaping) -> None:
        by = work.expression("by")
        values = (by.of(number, row) for number, row in numbered(work.rows))
        keys = indexed(value if isinstance(value, list) else [value] for value in values)
        width = max(map(len, keys), default=0)
        if width > MOST_COLUMNS:
            raise StepError(f"Rows can be sorted by {MOST_COLUMNS} columns at most.", retry=False)
        ordering = Ordering(width, descending=self.descending)
        try:
            cells = (indexed(key[at] if at < len(key) else None for key in keys) for at in range(width))
            columns = [column_keys(each, as_written=self.as_text) for each in cells]
        except CellError as error:
            message = str(error).replace(AS_TEXT_ADVICE, 'Or switch on "as_text" (Order as text).')
            raise StepError(message, cause="the cells have no order", retry=False) from None
        ordering.extend(zip(*columns, (compact_json(row) for _, row in numbered(work.rows)), strict=True))
        for text in ordering:
            work.give_json(text)
