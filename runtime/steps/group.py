from array import array
from collections.abc import Iterator
from itertools import islice
from typing import Any, Literal

from graph.datasets import compact_json
from graph.kinds import KindInfo, setting
from runtime.lists.keys import KeyIndex, key_faults
from runtime.lists.ordering import Ordering
from runtime.lists.step import ListStep, Shaping, ignore_case_setting, key_setting, numbered


class Group(ListStep):
    info = KindInfo(
        name="group",
        title="Group",
        description="Gathers the rows that share a value, and counts them.",
        group="Lists",
        icon="group",
        color="blue",
        summary="by",
        words="pivot aggregate count",
    )
    gives = "groups"
    reason = "blank"

    by: Any = key_setting("Group by")
    blanks: Literal["alone", "together", "drop"] = setting(
        "Rows where that is blank",
        "alone",
        labels={"alone": "Each is a group", "together": "One group", "drop": "Leave them out"},
    )
    ignore_case: bool = ignore_case_setting()

    def faults(self) -> Iterator[str]:
        return key_faults('"by" (Group by)', self.by)

    def example(self, rows: dict[str, Any]) -> Any:
        return {"key": None, "count": 1, "items": [rows["items"]]}

    def output_schema(self) -> Any:
        fields = {"key": {}, "count": {"type": "integer"}, "items": {"type": "array"}}
        return {"type": "array", "items": {"type": "object", "properties": fields}}

    def shape(self, work: Shaping) -> None:
        counts, ordering = array("q"), Ordering(1)
        ordering.extend(self._members(work, counts))
        texts = iter(ordering)
        for count in counts:
            work.give_in_pieces(_group_json(next(texts), count, texts))

    def _members(self, work: Shaping, counts: "array[int]") -> Iterator[tuple[int, str]]:
        """Each row's JSON with the number of its group. The JSON of a group's key comes before its first row."""
        by, groups = work.expression("by"), KeyIndex(ignore_case=self.ignore_case)
        of_blanks: list[int] = []
        for number, row in numbered(work.rows):
            key = groups.key(value := by.of(number, row))
            if key is None:
                work.set_aside(number, row)
                if self.blanks == "drop":
                    continue
            group = groups.first(key, len(counts)) if key else of_blanks[0] if of_blanks else len(counts)
            if group == len(counts):
                counts.append(0)
                if not key and self.blanks == "together":
                    of_blanks.append(group)
                yield group, compact_json(value if key else None)
            counts[group] += 1
            yield group, compact_json(row)


def _group_json(key: str, count: int, rows: Iterator[str]) -> Iterator[str]:
    yield f'{{"key":{key},"count":{count},"items":[{next(rows)}'
    for row in islice(rows, count - 1):
        yield f",{row}"
    yield "]}"
