"""Which of a run's rows are new. The rule is about what a person has been given, and not about what was paid for.

A row that is done is unchanged if the last finished run of its series had it with the same cells and results. A series
is the runs of one trigger, of a form those of one person, or else all that were started by hand. A retry stands in its
run's place. Trials, and runs that failed or were cancelled, gave nobody anything, and so do not count.

Where the last run cannot tell, because the row failed there or failures kept it from the loop, the one before decides.
"""

import uuid
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from graph.plan import Plan, PlanNode
from graph.row_keys import are_twins, is_later_twin, twins_between
from graph.wiring import element_name
from studio.runs.counts import FELL_BACK, Counts
from studio.runs.models import Iteration, Run, Status

BY_HAND = "by hand"
"""The series of the runs that no trigger started."""
# A row that fails in every run would otherwise be looked for in all that there ever were.
MOST_RUNS_BACK = 20
IDENTITIES_AT_ONCE = 500


class NewRows(NamedTuple):
    """Of the items of one loop that are done."""

    loop: str
    new: int
    unchanged: int

    def __str__(self) -> str:
        return f"{self.new:,} new, {self.unchanged:,} unchanged"


def new_rows(run: Run, loop: str | None = None) -> NewRows | None:
    """By default of the longest loop, and of equal ones the last, whose rows hold the others' results.

    None if the run does not compare that loop's rows, or has not come to it.
    """
    begun = [name for name in run.unchanged_rows if name in run.loops and loop in (None, name)]
    if not begun:
        return None
    chosen = max(reversed(begun), key=lambda name: run.loops[name]["total"])
    unchanged = run.unchanged_rows[chosen]
    return NewRows(chosen, run.loops[chosen]["succeeded"] - unchanged, unchanged)


def loops_of_rows(plan: Plan) -> list[PlanNode]:
    """The passes of a Count loop are no rows."""
    return [node for node in plan.nodes.values() if node.body and element_name(node)]


class _Finished(NamedTuple):
    id: uuid.UUID
    loops: dict[str, Counts]
    node_counts: dict[str, Counts]


class EarlierRows:
    """What one run compares its rows with."""

    def __init__(self, run: Run, plan: Plan) -> None:
        self._run, self._plan = run, plan
        self.loops = [loop.id for loop in loops_of_rows(plan)] if run.series and run.reuse else []
        """Those that are compared."""

    def unchanged(self, loop: str, fingerprints: Mapping[str, str]) -> set[str]:
        """The identities of the unchanged rows, given each row's fingerprint by its identity."""
        found, unsettled = set[str](), set(fingerprints)
        for earlier in self._runs:
            # A loop that has been renamed is among those that the flow no longer has.
            names = (
                [loop] if loop in earlier.loops else [each for each in earlier.loops if each not in self._plan.nodes]
            )
            not_done, changed = set(), set(filter(is_later_twin, unsettled))
            for identity, status, fingerprint in self._rows(earlier, names, list(unsettled)):
                if status != "succeeded":
                    not_done.add(identity)
                    continue
                unsettled.discard(identity)
                if fingerprint == fingerprints[identity]:
                    found.add(identity)
                elif self._plan.nodes[loop].key:
                    changed.add(identity)
            for identity in sorted(changed - found):
                if self._has_moved(earlier, names, loop, identity, fingerprints, found):
                    found.add(identity)
                    unsettled.discard(identity)
            if any(earlier.loops[name]["total"] for name in names) and not self._may_lack_rows(earlier, loop):
                unsettled &= not_done
            if not unsettled:
                break
        return found

    def _has_moved(
        self, run: _Finished, names: list[str], loop: str, identity: str, rows: Mapping[str, str], found: set[str]
    ) -> bool:
        """Whether a row with the same key was like this one in that run. Each such row counts for one of this run's."""
        fingerprint, (low, high) = rows[identity], twins_between(identity)
        alike = Iteration.objects.exclude(identity="").filter(
            identity__gt=low, identity__lt=high, fingerprint=fingerprint
        )
        if not (had := sum(name in names for name in alike.filter(run=run.id).values_list("loop", flat=True))):
            return False
        stored = alike.filter(run=self._run.pk).values_list("loop", "identity")
        counted = {each for name, each in stored if name == loop and each not in rows}
        return had > len(counted) + sum(rows[each] == fingerprint and are_twins(each, identity) for each in found)

    @cached_property
    def _runs(self) -> list[_Finished]:
        """Latest first, but a retry that came late does not overtake the runs between."""
        run, finished = self._run, (Status.SUCCEEDED, Status.PARTIAL)
        earlier = Run.objects.filter(flow=run.flow_id, series=run.series, since__lt=run.since, status__in=finished)
        rows = earlier.order_by("-since", "-number").values_list("pk", "loops", "node_counts")
        return [_Finished(*row) for row in rows[:MOST_RUNS_BACK]]

    def _rows(self, run: _Finished, loops: list[str], identities: list[str]) -> Iterator[tuple[str, str, str | None]]:
        # The loop is left out of the query, so that only the index of identities can serve it.
        rows = Iteration.objects.filter(run=run.id).exclude(identity="")
        for start in range(0, len(identities) if loops else 0, IDENTITIES_AT_ONCE):
            some = rows.filter(identity__in=identities[start : start + IDENTITIES_AT_ONCE])
            for loop, identity, status, fingerprint in some.values_list("loop", "identity", "status", "fingerprint"):
                if loop in loops:
                    yield identity, status, fingerprint

    def _may_lack_rows(self, run: _Finished, loop: str) -> bool:
        """Whether anything that comes before the loop's items failed in that run, such as one page of their list."""
        plan, node = self._plan, self._plan.nodes[loop]
        around = list(plan.loops_around(node))
        before = (step for each in (node, *around) for step in plan.level_of(each).among(each.upstream))
        return any(
            run.loops.get(each.id, {}).get("failed") or run.node_counts.get(each.id, {}).get(FELL_BACK)
            for each in (*around, *(inner for step in before for inner in step.walk()))
        )
