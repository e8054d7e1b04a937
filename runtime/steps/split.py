from collections.abc import Iterator, Sequence
from typing import Any

from graph.files import why_no_text
from graph.kinds import KindInfo, setting
from graph.rows import as_row, columns_of, names_beside
from graph.values import as_text
from runtime.documents.pages import missing_part_named_in
from runtime.lists.chunks import chunks
from runtime.lists.reading import Column, column_faults
from runtime.lists.step import ListStep, Shaping, numbered

CHUNK, TEXT = "chunk", "text"


class Split(ListStep):
    info = KindInfo(
        name="split",
        title="Split text",
        description="Cuts a long text into chunks at paragraphs or sentences, with a row for each.",
        group="Lists",
        icon="scissors",
        color="blue",
        initial={"size": 8000},
        summary="field",
        words="chunk chunks cut",
    )
    gives = "parts"
    reason = "empty"

    field: str = setting("Column", "", widget="column", description="Leave empty for a text, or a list of texts.")
    size: int = setting("Most characters in a chunk", ge=1, description="A page of a book has about 2,000.")
    overlap: int = setting(
        "Overlap", 0, ge=0, description="How many characters of the chunk before are repeated, at most."
    )

    def faults(self) -> Iterator[str]:
        yield from column_faults(self.field)
        if self.overlap >= self.size:
            yield '"overlap" (Overlap) must be less than "size" (Most characters in a chunk).'

    def example(self, rows: dict[str, Any]) -> Any:
        row = rows["items"] if isinstance(rows["items"], dict) else {self.field or TEXT: ""}
        return row | {names_beside([CHUNK], row)[CHUNK]: 1}

    def rows(self) -> Sequence[Any]:
        """One text, or one row, needs no list around it."""
        is_one = isinstance(self.items, dict) or (isinstance(self.items, str) and not self.field)
        return [self.items] if is_one else super().rows()

    def shape(self, work: Shaping) -> None:
        column = Column(self.field)
        column.check(work.rows)
        counter = names_beside([CHUNK], columns_of(as_row(row, TEXT) for _, row in numbered(work.rows)))[CHUNK]
        for number, row in numbered(work.rows):
            cell, count = column.of(row), 0
            if isinstance(cell, list | dict):
                raise column.wrong_cell(number, cell, "text")
            for count, chunk in enumerate(self._chunks(as_text(cell)), 1):
                work.give(column.replaced(row, chunk, TEXT) | {counter: count})
            if cell is None and why_no_text(row, self.field):
                # It goes on whole, and fails where its text is read. Left out, it would be missing from a report.
                work.give(row | {counter: 1})
            elif not count:
                work.set_aside(number, row)

    def _chunks(self, text: str) -> Iterator[str]:
        """If the text says that a part of its document is missing, each chunk does, and not just the last."""
        gap = missing_part_named_in(text)
        note = f"\n\n[{gap}]"
        if not gap or self.size - len(note) <= self.overlap:
            return iter(chunks(text, self.size, self.overlap))
        parts = chunks(text.removesuffix(note), self.size - len(note), self.overlap)
        return (part if missing_part_named_in(part) else part + note for part in parts)
