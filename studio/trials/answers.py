"""One run's answers on the sample, scored, and set against those of another run."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice
from typing import Any, Literal

from graph.plan import PlanNode
from graph.row_keys import value_digest
from studio.flows.renaming import fields_renamed_in
from studio.reports.items.columns import Column, Columns
from studio.reports.items.selection import comparable
from studio.reports.scoring.first_look import FirstLook
from studio.reports.scoring.verdicts import Score, ScoredRow, Scorer, Scoring, difference
from studio.runs.models import Run
from studio.runs.outline import outline_of
from studio.runs.reading import LoopReader
from studio.runs.status_chunks import keys_in, read_chunks

# An inner loop runs in full, so a trial can have any number of rows.
MOST_ROWS = 10_000
ROWS_AT_ONCE = 500
# Four variants, and a trial with the one before it, for two people.
RUNS_KEPT = 12

Change = Literal["now_right", "now_wrong", "changed"]
_CHANGES: dict[tuple[str, str], Change] = {("wrong", "right"): "now_right", ("right", "wrong"): "now_wrong"}


class RunLoop:
    """A loop of a run, whose steps may have been renamed since."""

    def __init__(self, run: Run, loop: str) -> None:
        self.run, self.plan = run, outline_of(run)
        self.ids_now = run.flow.ids_now(run.version, self.plan.nodes)
        self.ids_then = {now: then for then, now in self.ids_now.items()}
        self._loop = loop

    @property
    def exists(self) -> bool:
        return self._loop in self.ids_then and self.loop.body is not None

    @property
    def loop(self) -> PlanNode:
        return self.plan.nodes[self.ids_then[self._loop]]

    def holds(self, step: str) -> bool:
        """By its id in the draft."""
        return self.exists and step in self.ids_then and self.plan.nodes[self.ids_then[step]].parent == self.loop.id

    @cached_property
    def look(self) -> FirstLook:
        return FirstLook(self.run, self.loop)

    @cached_property
    def keys(self) -> tuple[str, ...]:
        return tuple(islice(keys_in(read_chunks(self.run.pk, self.loop.id, ()), None), MOST_ROWS))

    @cached_property
    def columns(self) -> list[Column]:
        """The list's own are also known before any row has succeeded, or if none does."""
        if self.look.rows:
            return self.look.columns
        columns = Columns(self.plan, self.loop)
        for _, item in LoopReader(self.run.pk, self.loop.id).items(self.keys[:1]):
            columns.widen(None, item)
        return list(columns)

    def same_as(self, column: Column, other: "RunLoop") -> Column | None:
        """That result of the other run, if this one has its step. The step's fields may have been changed."""
        node = self.ids_then.get(other.ids_now[column.node or ""])
        own = [each for each in self.look.columns if node and each.node == node]
        step, documents = column.node or "", (other.run.version.document, self.run.version.document)
        field = fields_renamed_in(*documents, {step: node or ""}).get(step, {}).get(column.field or "", column.field)
        return next((each for each in own if each.field == field), next(iter(own), None))


@dataclass(frozen=True)
class Compared:
    """A row as another run had it."""

    key: str
    change: Change | None


class Answers:
    """`keys` narrows a long run to some of its rows."""

    def __init__(self, place: RunLoop, scoring: Scoring, keys: tuple[str, ...] | None = None) -> None:
        run = self.run = place.run
        self.place, self.scorer = place, Scorer.of(run, place.loop, scoring)
        self.rows = _scored(self.scorer, place.keys if keys is None else keys, run.seq, run.flow.corrections_seq)
        self.base: Answers | None = None
        self.in_base: dict[str, Compared] = {}

    def compare_with(self, base: "Answers") -> None:
        """Row by row, wherever each is in its list. Only the rows that succeeded in both are compared."""
        self.base = base
        pairs = list(_pairs(self._identities(), base._identities())) or _pairs(self._places(), base._places())
        for key, other in pairs:
            now, before = self.rows[key], base.rows[other]
            changed: Change | None = "changed" if now.answer != before.answer else None
            self.in_base[key] = Compared(other, _CHANGES.get((before.verdict, now.verdict), changed))

    def change_in(self, key: str) -> Change | None:
        return self.in_base[key].change if key in self.in_base else None

    def score(self) -> dict[str, Any]:
        return Score(self.scorer.weights, self.rows.values()).shown()

    def difference(self) -> dict[str, Any] | None:
        if self.base is None or not self.in_base:
            return None
        paired = difference((self.base.rows[each.key], self.rows[key]) for key, each in self.in_base.items())
        changed = sum(each.change is not None for each in self.in_base.values())
        return paired.shown() | {"compared": len(self.in_base), "changed": changed}

    @cached_property
    def _done(self) -> list[str]:
        return [key for key, row in self.rows.items() if row.status == "succeeded"]

    def _identities(self) -> dict[str, str]:
        stored = LoopReader(self.run.pk, self.scorer.loop)
        found = (row for keys in _groups(self._done) for row in stored.fields(keys, "identity"))
        return {identity: key for key, identity in found if identity}

    def _places(self) -> dict[str, str]:
        """For where identities fail: a flow without calls stores none, and a new key changes them all."""
        stored = LoopReader(self.run.pk, self.scorer.loop)
        digests = {key: value_digest(item) for key, item in stored.items(self._done)}
        return {f"{key} {digests.get(key)}": key for key in self._done}


def _pairs(ours: dict[str, str], theirs: dict[str, str]) -> Iterator[tuple[str, str]]:
    return ((key, theirs[name]) for name, key in ours.items() if name in theirs)


def _groups(keys: Sequence[str]) -> Iterator[Sequence[str]]:
    return (keys[start : start + ROWS_AT_ONCE] for start in range(0, len(keys), ROWS_AT_ONCE))


@lru_cache(maxsize=RUNS_KEPT)
def _scored(scorer: Scorer, keys: tuple[str, ...], seq: int, corrections_seq: int) -> dict[str, ScoredRow]:
    """Kept for the pages that follow, until the run or a correction changes. Of an answer, only a hash is."""
    return {
        row.key: row._replace(expected=None, answer=hash(comparable(row.answer, scorer.notation)), steps=None)
        for some in _groups(keys)
        for row in scorer.rows(some)
    }
