"""Two runs of a flow side by side."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import reduce
from operator import or_
from typing import Any

from graph.made_rows import MadeRows, made_rows
from graph.plan import Plan, PlanNode
from graph.problems import Refusal
from graph.row_keys import RowKey
from graph.text import shortened
from graph.values import as_text, quote
from runtime.records import Made
from runtime.steps.subflow import Subflow
from studio.execution.starting.differences import differences
from studio.reports.insight.circumstances import changed_circumstances
from studio.reports.insight.matching import Group, Level, Pair, Result, Side, matched
from studio.reports.insight.summary import LONGEST_SHOWN
from studio.reports.items.columns import Column
from studio.reports.scoring.first_look import FirstLook
from studio.reports.scoring.verdicts import Scorer, Scoring
from studio.reports.serializers.runs import RunSummarySerializer
from studio.reports.serializers.state import MadeSerializer
from studio.runs.models import Run
from studio.runs.outline import outline_of
from studio.runs.paths import path_of
from studio.runs.reading import LoopReader
from studio.runs.status_chunks import STATUSES

LONGEST_ANSWER = 1_000


class Comparison:
    def __init__(self, run: Run, other: Run, loop: str, scoring: Scoring) -> None:
        if other.flow_id != run.flow_id:
            raise Refusal("Only runs of the same flow can be compared.")
        column, expected = scoring.result, scoring.expected
        self.runs, self.plans, self.expected = (run, other), (outline_of(run), outline_of(other)), expected
        ours = self.plans[0].nodes[loop]
        self.loops = ours, _counterpart(ours, *self.plans, other)
        theirs = FirstLook(other, self.loops[1])
        # A step may have been renamed, or given a schema, between the two.
        columns = column, column if column in theirs.columns else theirs.likeliest_result(column.node)
        ours_around, theirs_around = (_chain(plan, its) for plan, its in zip(self.plans, self.loops, strict=True))
        levels = _levels(self.plans, ours_around, theirs_around)
        self.sides = [
            Side(
                each.pk,
                each.seq,
                its_levels,
                _unwaited(its),
                run.flow.corrections_seq,
                Scorer.of(each, its, Scoring(result, expected)),
            )
            for each, its_levels, its, result in zip(self.runs, levels, self.loops, columns, strict=True)
        ]
        self.matching = matched(*self.sides)

    def summary(self) -> dict[str, Any]:
        matching = self.matching
        this, other = (
            {
                "run": RunSummarySerializer(run).data,
                "loop": loop.id,
                "column": side.scorer.scoring.result.label(loop),
                "compared": score.agreement.compared,
                "right": score.agreement.agreed,
                "share": score.agreement.share,
                "is_weighted": bool(score.agreement.weighted),
                "margin": score.agreement.margin,
                "spent": MadeSerializer(score.tally.made or Made()).data,
            }
            for run, loop, side, score in zip(self.runs, self.loops, self.sides, matching.scores, strict=True)
        )
        changes = differences(self.plans[1], self.plans[0])
        changes += changed_circumstances(self.runs[1], self.runs[0], self.plans[0])
        keys = self.sides[0].levels[-1].keys
        return {
            "this": this,
            "other": other,
            "key": next((key.text for key in keys if isinstance(key, RowKey)), None),
            "both_succeeded": matching.both_succeeded,
            "agreed": matching.agreed,
            "examples": matching.examples,
            "reviewed": matching.reviewed,
            "difference": matching.difference.shown(),
            "groups": matching.groups,
            "differences": [asdict(each) for each in changes],
        }

    def page(self, group: Group, offset: int, limit: int) -> list[dict[str, Any]]:
        pairs = self.matching.page(group, offset, limit)
        (our_rows, ours), (their_rows, theirs) = (self._read(pairs, side) for side in (0, 1))
        return [
            {
                **(our_rows[this.path] if this else their_rows[other.path] if other else {}),
                "this": this and ours[this.path],
                "other": other and theirs[other.path],
            }
            for this, other in pairs
        ]

    def _read(self, pairs: list[Pair], side: int) -> tuple[dict[str, Any], dict[str, Any]]:
        """One run's items with their expected answers, and its own answers, by path."""
        results: dict[str, Result] = {result.path: result for pair in pairs if (result := pair[side])}
        run, stored, paths = self.runs[side], LoopReader(self.runs[side].pk, self.loops[side].id), list(results)
        causes = dict(stored.fields(paths, "cause"))
        items = {path: shortened(self._described(item), LONGEST_SHOWN) for path, item in stored.items(paths)}
        rows, shown = {}, {}
        for row in self.sides[side].scorer.rows(paths):
            rows[row.key] = {
                "item": items.get(row.key, ""),
                "expected": shortened(as_text(row.expected), LONGEST_SHOWN),
            }
            shown[row.key] = {
                "iteration": path_of(row.key),
                "status": run.shown_status(STATUSES[results[row.key].code]),
                "text": causes.get(row.key) or as_text(row.answer)[:LONGEST_ANSWER],
                "right": results[row.key].right,
                "example": row.verdict == "example",
            }
        return rows, shown

    def _described(self, item: Any) -> str:
        if not isinstance(item, dict):
            return as_text(item)
        cells = (as_text(value) for name, value in item.items() if Column(None, name) != self.expected)
        return " · ".join(filter(None, cells))


def _chain(plan: Plan, loop: PlanNode) -> list[PlanNode]:
    """The loop, after those around it."""
    return [loop, *plan.loops_around(loop)][::-1]


def _keys_of(keys: list[RowKey | MadeRows | None]) -> tuple[RowKey | MadeRows, ...]:
    written = [key for key in keys if isinstance(key, RowKey)]
    made = [key for key in keys if isinstance(key, MadeRows)]
    return *dict.fromkeys(written), *([reduce(or_, made)] if made else [])


def _levels(plans: Sequence[Plan], ours: list[PlanNode], theirs: list[PlanNode]) -> list[tuple[Level, ...]]:
    """For each run. A key reads only the row, so that of one run can be filled in for the rows of the other.

    This run's key comes first. The other's takes over in rows that lack its cells, as after a column was renamed.
    """
    keys = [
        _keys_of([*(loop.key for loop in pair), *map(made_rows, plans, pair)])
        for pair in zip(ours, theirs, strict=True)
    ]
    return [
        tuple(Level(loop.id, own, bool(loop.config.get("batch_size"))) for loop, own in zip(chain, keys, strict=True))
        for chain in (ours, theirs)
    ]


def _unwaited(loop: PlanNode) -> tuple[str, ...]:
    return tuple(node.id for node in loop.walk() if isinstance(node.settings, Subflow) and not node.settings.wait)


def _counterpart(loop: PlanNode, ours: Plan, theirs: Plan, other: Run) -> PlanNode:
    """The other run's loop of that name, or else its first that is nested as deep."""
    depth = len(_chain(ours, loop))
    alike = [node for node in theirs.nodes.values() if node.body and len(_chain(theirs, node)) == depth]
    if not alike:
        raise Refusal(f"Run {other.number} has no loop like {quote(loop.title)}. Pick another run.")
    return next((node for node in alike if node.id == loop.id), alike[0])
