from collections.abc import Iterator
from typing import Any

from graph.kinds import KindInfo
from runtime.lists.keys import KeyIndex, is_empty_key, key_faults
from runtime.lists.step import ListStep, Shaping, ignore_case_setting, key_setting, numbered


class Dedupe(ListStep):
    info = KindInfo(
        name="dedupe",
        title="Remove duplicates",
        description="Keeps the first of the rows that are the same.",
        group="Lists",
        icon="copy-minus",
        color="blue",
        summary="by",
        words="dedupe deduplicate duplicate unique distinct",
    )
    gives = "same rows"
    reason = "duplicate"

    by: Any = key_setting("The same by", None, description="Leave empty to compare whole rows.")
    ignore_case: bool = ignore_case_setting()

    def faults(self) -> Iterator[str]:
        return key_faults('"by" (The same by)', self.by, required=False)

    def shape(self, work: Shaping) -> None:
        by = None if is_empty_key(self.by) else work.expression("by")
        seen = KeyIndex(ignore_case=self.ignore_case)
        for number, row in numbered(work.rows):
            key = seen.key(by.of(number, row) if by else row)
            if key and seen.first(key, number) != number:
                work.set_aside(number, row)
            else:
                work.give(row)
