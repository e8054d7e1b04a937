"""Which of a run's rows are corrected, flagged or stale. It reads the corrected rows, and no others."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from typing import Any, get_args

from graph.names import viewpoints
from graph.plan import Plan, PlanNode
from graph.text import shortened
from graph.values import as_text, quote
from graph.wording import listed
from runtime.corrections.values import is_same
from runtime.records import ItemPath
from studio.execution.scripts import script_only
from studio.execution.starting.retrying import is_call
from studio.reports.items.cell_text import readable
from studio.reports.items.columns import Column
from studio.reports.items.selection import Mark, Only
from studio.runs.corrections import CellCorrection, RunCorrections, can_be_corrected, is_flagged, takes_corrections
from studio.runs.models import Run, Status
from studio.runs.paths import WIDTH, path_key, path_of
from studio.runs.reading import LoopReader, corrections_in
from studio.runs.status_chunks import count_items

MARKS = get_args(Mark)
STALE, FLAGGED = "stale", "flagged"


class Marks:
    def __init__(self, run: Run, corrections: RunCorrections | None) -> None:
        self._run, self.seq = run, (corrections.run if corrections else run).flow.corrections_seq
        self.rows: dict[tuple[str, str], list[CellCorrection]] = {}
        """By loop and path, those that have or had corrections."""
        self._stale: dict[str | None, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        """For each loop and the top level: by the start of its rows' paths, the steps that are stale there."""
        self.elsewhere = 0
        if corrections:
            self._read(corrections)

    def _read(self, corrections: RunCorrections) -> None:
        plan = self._plan = corrections.plan
        after = cache(lambda node: list(_stale_after(plan, plan.nodes[node])))
        for loop in corrections.loops:
            for key, steps in LoopReader(self._run.pk, loop).corrected():
                self.rows[loop, key] = steps.corrections
                for node in (node for node, step in steps.corrected.items() if step.is_behind):
                    for step, depth in after(node):
                        self._stale[step.parent][key[: depth * WIDTH]].add(step.id)
        placed = {each.correction.pk for row in self.rows.values() for each in row}
        # A run that reuses nothing has not looked for their rows, and others have not come to them all.
        run = self._run
        if takes_corrections(run) and not run.trial and run.status in (Status.SUCCEEDED, Status.PARTIAL):
            self.elsewhere = sum(not each.is_taken_back and each.pk not in placed for _, each in corrections.all)

    @property
    def stale_steps(self) -> list[str]:
        """At the top level. One that only hands on a loop's output reads it from the rows, corrections and all."""
        stale, ran = self._stale[None][""], {step["node"]: step["output"] for step in self._run.steps}
        begun = (id for id in self._plan.top.positions if id in ran or id in self._run.loops) if stale else ()
        return [id for id in begun if id in stale and ran.get(id, {}).get("loop", id) == id]

    @property
    def stale_ahead(self) -> bool:
        """Whether the run would yet make a call after a loop that has been corrected since it began."""
        ahead = () if self._run.has_ended else self._stale[None][""] - {*self.stale_steps}
        return any(is_call(step) for id in ahead for step in self._plan.nodes[id].walk())

    def stale(self, loop: str, key: str) -> list[str]:
        """The steps of that row, in their order."""
        if not (by_start := self._stale.get(loop)):
            return []
        found = {id for end in range(0, len(key) + 1, WIDTH) for id in by_start.get(key[:end], ())}
        return sorted(found, key=lambda id: self._plan.nodes[id].position)

    def keys(self, loop: str, only: Only | None) -> list[str] | None:
        """In order, the rows that are marked so. None if they are too many to list, or it is no mark."""
        if only == STALE:
            starts = sorted(self._stale.get(loop, ()))
            width = WIDTH * len(list(self._plan.loops_around(self._plan.nodes[loop]))) if starts else 0
            return starts if all(len(start) > width for start in starts) else None
        if only not in MARKS:
            return None
        rows = ((key, row) for (its_loop, key), row in self.rows.items() if its_loop == loop)
        return sorted(key for key, row in rows if any(only != FLAGGED or is_flagged(self._run, each) for each in row))

    def counts(self, loop: str | None, parent: ItemPath) -> dict[str, Any]:
        """Of rows, in one loop or in all."""
        start = path_key(parent)
        rows = [row for (its_loop, key), row in self.rows.items() if loop in (None, its_loop) and key.startswith(start)]
        corrected = sum(not all(map(confirms, row)) for row in rows)
        stale = {id: self._count_stale(id, parent) for id in list(self._stale) if id and loop in (None, id)}
        # A stale inner row makes the row around it stale.
        counted = [id for id in stale if loop or not self._plan.nodes[id].parent]
        return {
            "seq": self.seq,
            "corrected": corrected,
            "confirmed": sum(map(bool, rows)) - corrected,
            "flagged": sum(any(is_flagged(self._run, each) for each in row) for row in rows),
            "stale": sum(stale[id] for id in counted),
            "stale_loops": [id for id, count in stale.items() if count],
            "stale_steps": self.stale_steps,
            "stale_ahead": self.stale_ahead,
            "elsewhere": self.elsewhere,
        }

    def _count_stale(self, loop: str, parent: ItemPath) -> int:
        start, starts = path_key(parent), self._stale[loop]
        if (keys := self.keys(loop, "stale")) is not None:
            return sum(key.startswith(start) for key in keys)
        if any(start.startswith(each) for each in starts):
            return count_items(self._run.pk, loop, parent, "")
        widest = [each for each in starts if not any(each[:end] in starts for end in range(0, len(each), WIDTH))]
        within = (each for each in widest if each.startswith(start))
        return sum(count_items(self._run.pk, loop, path_of(each), "") or 1 for each in within)

    def shown(self, loop: str, key: str, longest: int | None = None) -> dict[str, Any]:
        """For a row of the API. With `longest`, values are texts of at most that length."""
        cells = self.rows.get((loop, key), ())
        corrections = [show_correction(each, longest) | {"flagged": is_flagged(self._run, each)} for each in cells]
        return {"corrections": corrections, "stale": self.stale(loop, key)}

    def ending(self, loop: str, key: str) -> tuple[str, str] | None:
        """What takes the place of Done in a download, and why."""
        reasons = [_why_flagged(each) for each in self.rows.get((loop, key), ()) if is_flagged(self._run, each)]
        if stale := self.stale(loop, key):
            return STALE, "\n".join([stale_reason(stale), *reasons])
        return (FLAGGED, "\n".join(reasons)) if reasons else None

    def corrected_cells(self, loop: str, key: str) -> list[str]:
        return [_name(each) for each in self.rows.get((loop, key), ()) if each.applies and not confirms(each)]

    def has_corrected_cells(self, loop: str) -> bool:
        return any(self.corrected_cells(*place) for place in self.rows if place[0] == loop)


def is_correctable(run: Run, node: PlanNode | None) -> bool:
    return bool(node and can_be_corrected(node)) and not run.within and not script_only(run.version.document)


def stale_reason(steps: Sequence[str]) -> str:
    return f"A result was changed by hand after {listed(steps)} had run. Retry the run to bring this up to date."


def confirms(cell: CellCorrection) -> bool:
    """The step gives that value by itself."""
    return is_same(cell.correction.value, cell.own)


def _why_flagged(cell: CellCorrection) -> str:
    if cell.applies:
        return f"{listed(cell.changed)} changed after {quote(_name(cell))} was corrected. Check the correction."
    return f"The correction of {quote(_name(cell))} no longer fits the step's answer fields, so it is left out."


def _name(cell: CellCorrection) -> str:
    field = cell.correction.field
    return cell.node if field is None else f"{cell.node}.{field}"


def show_correction(cell: CellCorrection, longest: int | None = None) -> dict[str, Any]:
    def shown(value: Any) -> Any:
        return value if longest is None else shortened(as_text(readable(value)), longest)

    correction = cell.correction
    return {
        "id": correction.pk,
        "revision": correction.revision,
        "node": cell.node,
        "field": correction.field,
        "column": Column(cell.node, correction.field).key,
        "value": shown(correction.value),
        "original": shown(cell.own),
        "author": correction.author,
        "corrected_at": correction.corrected_at.isoformat(),
        "confirms": confirms(cell),
        "changed": cell.changed,
        "applies": cell.applies,
    }


def _stale_after(plan: Plan, node: PlanNode) -> Iterator[tuple[PlanNode, int]]:
    """Each step that comes after it, and in how many of the loops around it that step is in the same item."""
    around = list(plan.loops_around(node))
    if node.output_file:
        yield node, len(around)
    for outwards, member in enumerate([node, *around]):
        depth, level = len(around) - outwards, plan.level_of(member)
        later = [each for each in level.nodes if each.upstream >> member.position & 1]
        yield from ((step, depth) for each in later for step in each.walk())
        # An outer row holds a copy of its inner loop's output.
        if member.body and member.parent:
            yield member, depth
        if member.parent and _carries(plan, plan.nodes[member.parent], [member, *later]):
            yield from ((step, depth - 1) for step in level.walk())


def _carries(plan: Plan, loop: PlanNode, writers: Iterable[PlanNode]) -> bool:
    """Whether the loop's next item reads what those steps leave."""
    written = {name for each in writers for name in each.variables}
    for reader in loop.body.walk() if loop.body and written else ():
        before = (each for view in viewpoints(plan, reader) for each in view.level.among(view.upstream))
        of_this_item = {name for each in before if each.parent != loop.parent for name in each.variables}
        if any(read.name in written - of_this_item for read in reader.references()):
            return True
    return False


def marks_of(run: Run) -> Marks:
    corrections = corrections_in(run.pk)
    return _marks_of(run, run.seq, corrections) if corrections else Marks(run, None)


@lru_cache(maxsize=16)
def _marks_of(run: Run, seq: int, corrections: RunCorrections) -> Marks:
    return Marks(run, corrections)
