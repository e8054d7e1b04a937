"""Each row's expected value, the step's own answer, and whether the two agree."""

import uuid
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from graph.cells import Notation
from graph.plan import PlanNode
from studio.reports.items.columns import Column
from studio.reports.items.rows import LoopRows
from studio.reports.items.selection import Selection, comparable
from studio.reports.scoring.inputs import ExampleRows, StepInputs, models_behind
from studio.reports.scoring.statistics import Agreement, PairedDifference
from studio.runs.models import Run
from studio.runs.reading import LoopReader, StoredSteps, aligned

Verdict = Literal["right", "wrong", "no_expected", "example", "failed", "unfinished"]
"""The last three are for rows that have an expected answer. Only the first two count in the agreement."""


@dataclass(frozen=True)
class Scoring:
    """What is scored against what."""

    result: Column
    expected: Column | None
    """The item's column of labels. Without one, only the rows that people have corrected or confirmed are scored."""


class ScoredRow(NamedTuple):
    key: str
    verdict: Verdict
    expected: Any
    answer: Any
    """The step's own, whatever it has been corrected to."""
    is_reviewed: bool
    """Its expected value is a person's correction or confirmation."""
    status: str
    steps: StoredSteps | None
    """None until the item begins."""

    @property
    def is_right(self) -> bool | None:
        """None if it does not count."""
        return {"right": True, "wrong": False}.get(self.verdict)


@dataclass(unsafe_hash=True)
class Scorer:
    """Scores the rows of one loop of a run. Two are equal if they judge the same rows alike, so one can key a cache."""

    run_id: uuid.UUID
    loop: str
    scoring: Scoring
    notation: Notation
    examples: list[ExampleRows] = field(compare=False)

    @classmethod
    def of(cls, run: Run, loop: PlanNode, scoring: Scoring) -> "Scorer":
        examples = [
            ExampleRows(inputs_of(run, loop, step), step.config["examples"])
            for step in models_behind(loop, scoring.result.node)
            if step.settings and step.config.get("examples")
        ]
        return cls(run.pk, loop.id, scoring, run.notation, examples)

    def rows(self, keys: Sequence[str]) -> Iterator[ScoredRow]:
        """One for each of those stored paths, in item order. Finish it in the thread that began it."""
        keys, stored = sorted(keys), LoopReader(self.run_id, self.loop)
        reads_items = self.scoring.expected or self.examples or self.scoring.result.node is None
        items = aligned(keys, stored.items(keys if reads_items else []), None)
        begun = ((key, (status, steps)) for (key, status), steps in stored.steps(keys, "status"))
        for key, item, found in zip(keys, items, aligned(keys, begun, None), strict=True):
            yield self._scored(key, item, *(found or ("queued", None)))

    def selected(self, run: Run, selection: Selection) -> Iterator[ScoredRow]:
        """Every row of the selection, in item order."""
        for matches in LoopRows(run, selection).matches():
            yield from self.rows([key for key, _ in matches])

    def _scored(self, key: str, item: Any, status: str, steps: StoredSteps | None) -> ScoredRow:
        result, labels = self.scoring.result, self.scoring.expected
        answer = result.part_of(item if result.node is None else steps and steps.output(result.node))
        expected = labels.part_of(item) if labels else None
        wanted = comparable(expected, self.notation) if labels else ""
        verdict: Verdict
        if not wanted:
            verdict = "no_expected"
        elif self.examples and self._is_example(item, steps):
            verdict = "example"
        elif status == "succeeded":
            verdict = "right" if comparable(answer, self.notation) == wanted else "wrong"
        else:
            verdict = "failed" if status == "failed" else "unfinished"
        return ScoredRow(key, verdict, expected, answer, False, status, steps)

    def _is_example(self, item: Any, steps: StoredSteps | None) -> bool:
        return any(each.holds(item, lambda node: steps and steps.output(node)) for each in self.examples)


def inputs_of(run: Run, loop: PlanNode, step: PlanNode) -> StepInputs:
    return StepInputs(loop, step, run.batch.get("columns", {}))


class Score:
    """What some scored rows add up to."""

    def __init__(self, rows: Iterable[ScoredRow] = ()) -> None:
        self.verdicts: Counter[Verdict] = Counter()
        self.reviewed = 0
        for row in rows:
            self.add(row)

    def add(self, row: ScoredRow) -> None:
        self.verdicts[row.verdict] += 1
        self.reviewed += row.is_reviewed and row.is_right is not None

    @property
    def agreement(self) -> Agreement:
        return Agreement(self.verdicts["right"], self.verdicts["right"] + self.verdicts["wrong"])

    def shown(self) -> dict[str, Any]:
        """As `ScoreSerializer` describes it."""
        counts = {"failed": self.verdicts["failed"], "examples": self.verdicts["example"], "reviewed": self.reviewed}
        return self.agreement.shown() | counts


def difference(pairs: Iterable[tuple[ScoredRow, ScoredRow]]) -> PairedDifference:
    """From each row as it was to the same row as it is. One that does not count in either try is left out."""
    changes = Counter((before.verdict, after.verdict) for before, after in pairs)
    return PairedDifference(changes["wrong", "right"], changes["right", "wrong"])
