"""Each row's expected value, the step's own answer, and whether the two agree."""

import uuid
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal, NamedTuple

from graph.cells import Notation
from graph.names import providers
from graph.plan import Plan, PlanNode
from runtime.corrections.values import is_same
from studio.execution.starting.retrying import is_call
from studio.reports.items.columns import Column
from studio.reports.items.rows import LoopRows
from studio.reports.items.selection import Selection, comparable
from studio.reports.scoring.inputs import ExampleRows, StepInputs, models_behind
from studio.reports.scoring.statistics import Agreement, PairedDifference
from studio.reports.scoring.weights import Weights, weights_in
from studio.runs.models import Run
from studio.runs.outline import outline_of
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

    def output(self, node: str | None) -> Any:
        """As corrected."""
        return self.steps and self.steps.output(node)


@dataclass(unsafe_hash=True)
class Scorer:
    """Scores the rows of one loop of a run. Two are equal if they judge the same rows alike, so one can key a cache."""

    run_id: uuid.UUID
    loop: str
    scoring: Scoring
    notation: Notation
    examples: list[ExampleRows] = field(compare=False)
    made_from: list[Column] = field(compare=False)
    """If the result's step is no call: the calls' answers that it is worked out from."""
    weights: Weights = field(compare=False)

    @classmethod
    def of(cls, run: Run, loop: PlanNode, scoring: Scoring) -> "Scorer":
        examples = [
            ExampleRows(inputs_of(run, loop, step), step.config["examples"])
            for step in models_behind(loop, scoring.result.node)
            if step.settings and step.config.get("examples")
        ]
        made_from = _answers_behind(outline_of(run), scoring.result.node)
        return cls(run.pk, loop.id, scoring, run.notation, examples, made_from, weights_in(run, loop))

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
        answer = result.part_of(item if result.node is None else steps and steps.own_output(result.node))
        by_people = decided(steps, result.node)
        is_reviewed = result.field in by_people
        expected = by_people[result.field] if is_reviewed else labels.part_of(item) if labels else None
        wanted = "" if expected is None else comparable(expected, self.notation)
        verdict: Verdict
        # A person may decide that the right answer is none, whereas a blank label is one that nobody has given.
        if not (wanted or is_reviewed):
            verdict = "no_expected"
        elif self.examples and self._is_example(item, steps):
            verdict = "example"
        elif status == "succeeded":
            is_identical = type(answer) is str and answer == expected
            agrees = is_identical or comparable(answer, self.notation) == wanted
            verdict = "right" if agrees and not (steps and self._owes_to_a_correction(steps)) else "wrong"
        else:
            verdict = "failed" if status == "failed" else "unfinished"
        return ScoredRow(key, verdict, expected, answer, is_reviewed, status, steps)

    def _owes_to_a_correction(self, steps: StoredSteps) -> bool:
        for answer in self.made_from if steps.corrected else ():
            if step := steps.corrected.get(answer.node or ""):
                own, given = (answer.part_of(each) if answer.field else each for each in (step.own, step.given))
                if not is_same(own, given):
                    return True
        return False

    def _is_example(self, item: Any, steps: StoredSteps | None) -> bool:
        return any(each.holds(item, lambda node: steps and steps.output(node)) for each in self.examples)


@dataclass(frozen=True)
class Disagrees:
    """A selection's condition: the step's own answer is not the expected one."""

    scorer: Scorer
    confusion: tuple[str, str] | None = None
    """Only the rows with this expected answer, and this answer of the step's."""

    def among(self, keys: Sequence[str]) -> list[str]:
        wrong = (row for row in self.scorer.rows(keys) if row.verdict == "wrong")
        if self.confusion is None:
            return [row.key for row in wrong]
        alike = partial(comparable, notation=self.scorer.notation)
        wanted = tuple(map(alike, self.confusion))
        return [row.key for row in wrong if (alike(row.expected), alike(row.answer)) == wanted]


def _answers_behind(plan: Plan, node: str | None) -> list[Column]:
    """A column without a field stands for the whole answer."""
    if node not in plan.nodes or is_call(step := plan.nodes[node]):
        return []
    readers = [step, *providers(plan, step, given_items=True)]
    reads = [read for reader in readers for read in reader.references()]
    return [
        Column(call.id, key)
        for call in filter(is_call, readers)
        for read in reads
        if read.name in (call.id, call.policies.output_variable)
        for key, _ in read.keys or [(None, False)]
    ]


def decided(steps: StoredSteps | None, node: str | None) -> dict[str | None, Any]:
    """By field, what people have corrected or confirmed that step's answer to be, unless the row has changed since."""
    own = (each for each in steps.corrections if each.node == node) if steps and steps.corrected else ()
    return {each.correction.field: each.correction.value for each in own if not each.changed}


def inputs_of(run: Run, loop: PlanNode, step: PlanNode) -> StepInputs:
    return StepInputs(loop, step, run.batch.get("columns", {}))


class Score:
    """What some scored rows add up to."""

    def __init__(self, weights: Weights, rows: Iterable[ScoredRow] = ()) -> None:
        self._weights, self._counted = weights, Counter[tuple[float, bool]]()
        self.verdicts: Counter[Verdict] = Counter()
        self.reviewed = 0
        for row in rows:
            self.add(row)

    def add(self, row: ScoredRow) -> None:
        self.verdicts[row.verdict] += 1
        if (is_right := row.is_right) is not None:
            self.reviewed += row.is_reviewed
            self._counted[self._weights.of(row.key), is_right] += 1

    @property
    def agreement(self) -> Agreement:
        return Agreement.of(self._counted)

    @property
    def has_expected(self) -> bool:
        return self.verdicts.total() > self.verdicts["no_expected"]

    def shown(self) -> dict[str, Any]:
        """As `ScoreSerializer` describes it."""
        counts = {"failed": self.verdicts["failed"], "examples": self.verdicts["example"], "reviewed": self.reviewed}
        return self.agreement.shown() | counts | {"is_representative": self._weights.is_representative}


def difference(pairs: Iterable[tuple[ScoredRow, ScoredRow]]) -> PairedDifference:
    """From each row as it was to the same row as it is. One that does not count in either try is left out."""
    changes = Counter((before.verdict, after.verdict) for before, after in pairs)
    return PairedDifference(changes["wrong", "right"], changes["right", "wrong"])
