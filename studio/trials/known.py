"""Values as a preview may read them: within a bound, however large the file or the run."""

from collections.abc import Sequence
from typing import Any, NoReturn

from graph.datasets import Dataset
from runtime.edits import ListEdits, with_edits
from studio.flows.models import Attachment
from studio.runs import slots
from studio.runs.models import Run

LARGEST_READ = 2**20
TOO_LARGE = "too large to preview"


class NotKnown(Exception):
    """A value that a run would have, and a preview has not. Its text says why, in a few words."""


class UnreadList(Dataset):
    def load(self, start: int, stop: int) -> NoReturn:
        raise NotKnown(TOO_LARGE)


class AttachedList(Dataset):
    def __init__(self, attachment: Attachment, edits: Sequence[ListEdits]) -> None:
        super().__init__(attachment.rows)
        self.attachment, self.edits = attachment, edits
        self.page_size = max(attachment.rows, 1)

    def rows(self, start: int, stop: int) -> list[Any]:
        """With the cells edited by hand. Of several equal rows, each counts here as the first."""
        name, rows = self.attachment.input, self.attachment.dataset.load(min(start, len(self)), min(stop, len(self)))
        return list(with_edits({name: rows}, self.edits)[name])

    def load(self, start: int, stop: int) -> list[Any]:
        if self.attachment.dataset.size > LARGEST_READ:
            raise NotKnown(TOO_LARGE)
        return self.rows(start, stop)


def stored_value(run: Run, slot: slots.Slot) -> Any:
    fits, value = slots.read_within(slots.stream(run, slot), LARGEST_READ)
    if fits:
        return value
    if "loop" in slot:
        return UnreadList(run.loops[slot["loop"]]["total"])
    raise NotKnown(TOO_LARGE)
