"""Which items of each outermost loop a trial goes through.

An item's identity is a hash of its row, so the items with the lowest identities are a random sample. It is the same for
the same list, and mostly the same after rows have been added or moved. A larger one holds every smaller one.
"""

import heapq
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal

from graph.names import providers
from graph.plan import Plan, PlanNode
from graph.problems import Refusal
from graph.row_keys import cell_as_text, text_digest
from graph.values import as_text, quote
from graph.wording import suggestion
from runtime.calls.reuse import UNNAMED
from runtime.errors import StepError
from runtime.records import Choice, Identity

SampleKind = Literal["first", "random", "per_value", "wrong", "picked"]

TRIAL_ITEMS = 3
# A pass holds the indexes of its sample in memory, and stores them in one row.
MOST_SAMPLED = 10_000
MOST_VALUES = 1_000
# Their identities are stored with the flow, and with each of its trials.
MOST_PICKED = 1_000
# In a shorter list, a column of categories may well have no value twice.
_FEW_ROWS = 20
_BY_POSITION = re.compile(r"\[[^\[\]]*\bloop_index\b")

Identified = Iterable[tuple[Any, Identity]]
"""Each item of a list, with its identity."""


class UnfitSample(StepError):
    def __init__(self, message: str) -> None:
        super().__init__(message, cause="the sample does not fit the list", retry=False)


@dataclass(frozen=True)
class Sampling:
    kind: SampleKind = "first"
    size: int = TRIAL_ITEMS
    """How many items, in all or for each value."""
    column: str | None = None
    loop: str | None = None
    """The one whose rows `identities` names."""
    identities: Sequence[str] = field(default=(), repr=False)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Sampling":
        return replace(cls(**stored), identities=tuple(stored.get("identities", ())))

    def as_json(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value not in (None, ())}

    @property
    def names_rows(self) -> bool:
        return self.kind in ("wrong", "picked")

    def choose(self, items: Identified) -> Choice:
        """Reads the list once, and holds only what it has chosen. Raises UnfitSample."""
        if self.names_rows:
            return _named(items, set(self.identities))
        return _at_random(items, self.size, self.column)


def _named(items: Identified, left: set[str]) -> Choice:
    wanted, found = len(left), {}
    for index, (_, identity) in enumerate(items):
        # Rows that were picked before their loop had a key are known by their plain identities.
        if own := left.intersection(identity):
            found[index] = identity
            left -= own
        if not left:
            break
    if not found:
        rows = "The sample's row is no longer" if wanted == 1 else f"None of the sample's {wanted:,} rows is still"
        raise UnfitSample(f"{rows} in the list. Choose another sample.")
    return Choice(list(found), missing=len(left), identities=list(found.values()))


def _at_random(items: Identified, size: int, column: str | None) -> Choice:
    """Without a column, all items have one value."""
    lowest: dict[str, list[tuple[int, int, Identity]]] = {}
    counts: dict[str, int] = {}
    held, has_column, first = 0, column is None, None
    for index, (item, identity) in enumerate(items):
        first = first or item
        has_column = has_column or (isinstance(item, dict) and column in item)
        value = "" if column is None else value_in(item, column)
        counts[value] = counts.get(value, 0) + 1
        heap, entry = lowest.setdefault(value, []), (-_rank(identity), index, identity)
        if len(heap) < size:
            heapq.heappush(heap, entry)
            held += 1
        else:
            heapq.heappushpop(heap, entry)
        if len(counts) > MOST_VALUES:
            raise UnfitSample(_too_varied(column, f"more than {MOST_VALUES:,} different values"))
        if held > MOST_SAMPLED:
            raise UnfitSample(f"This sample would have more than {MOST_SAMPLED:,} items. Ask for fewer.")
    rows = sum(counts.values())
    if rows and not has_column:
        names = list(first) if isinstance(first, dict) else []
        advice = " The loop takes its rows in groups." if isinstance(first, list) else suggestion(column or "", names)
        raise UnfitSample(f"The list has no column {quote(column or '')} to sample by.{advice}")
    if rows > _FEW_ROWS and len(counts) > 0.9 * rows:
        raise UnfitSample(_too_varied(column, f"{len(counts):,} different values in {rows:,} rows"))
    chosen = sorted(
        (index, stratum, identity) for stratum, heap in enumerate(lowest.values()) for _, index, identity in heap
    )
    return Choice(
        [index for index, _, _ in chosen],
        strata=[stratum for _, stratum, _ in chosen],
        sizes=list(counts.values()),
        identities=[identity for _, _, identity in chosen],
    )


def _too_varied(column: str | None, values: str) -> str:
    return (
        f"The column {quote(column or '')} has {values}, so it cannot be sampled by value. "
        "Choose a column of categories, or rows at random."
    )


def value_in(item: Any, column: str) -> str:
    """The same whatever the cell's case and spacing. A blank cell is a value too."""
    cell = item.get(column) if isinstance(item, dict) else None
    text = "" if cell is None else " ".join(cell_as_text(cell).casefold().split())
    return text if len(text) < 100 else text_digest(ascii(text))


def _rank(identity: Identity) -> int:
    """A row that holds a reply has other headers each time, which its unnamed identity leaves out."""
    return int((identity.plain if identity.plain.startswith(UNNAMED) else identity.own)[-15:], 16)


def feeding_loops(plan: Plan, loop: PlanNode) -> Iterator[PlanNode]:
    """The outermost loops from whose results an outermost loop's list is made."""
    return (each for each in providers(plan, loop, rows_only=True) if each.body)


def _has_rows_to_choose(loop: PlanNode) -> bool:
    """A Count loop has no rows, and one with `until` is after the first item that meets it."""
    return "items" in loop.templates and not loop.config.get("until")


def sampled_loop(plan: Plan, sampling: Sampling) -> PlanNode | None:
    """The loop that the sample is of."""
    loops = [node for node in plan.top.nodes if node.body and node.reachable]
    named = (loop for loop in loops if loop.id == sampling.loop and "items" in loop.templates)
    return next(named, None) or next(filter(_has_rows_to_choose, loops), None)


def check_sample(plan: Plan, sampling: Sampling) -> None:
    """A sample's results have no gaps, so pairing them with the list by position would pair the wrong rows."""
    sampled = None if sampling.kind == "first" else sampled_loop(plan, sampling)
    for loop in plan.top.nodes if sampled else ():
        if not sampled or not loop.body or not loop.reachable or sampled not in plan.top.among(loop.upstream):
            continue
        for node in (each for each in loop.body.walk() if _BY_POSITION.search(as_text(each.config))):
            if sampled in feeding_loops(plan, loop) or sampled in providers(plan, node):
                raise Refusal(
                    f"{quote(node.title)} looks rows up by loop_index, and would get the wrong ones from a sample of "
                    f"{quote(sampled.title)}. Try the first items instead, or have that loop collect whole rows."
                )


class Sampler:
    """One run's trial, as it applies to each of its outermost loops."""

    def __init__(self, plan: Plan, sampling: Sampling | None) -> None:
        self._plan, self._sampling = plan, sampling
        self._sampled = sampled_loop(plan, sampling) if sampling and sampling.kind != "first" else None
        self._taken: dict[PlanNode, int] = {}

    def for_loop(self, loop: PlanNode) -> Sampling | None:
        """None if it goes through all its items."""
        sampling = self._sampling
        if sampling is None or sampling.kind == "first" or loop is self._sampled:
            return sampling
        if sampling.names_rows and self._sampled and loop in feeding_loops(self._plan, self._sampled):
            # Any of its results may be one of the rows.
            return None
        if taken := [self._taken[each] for each in feeding_loops(self._plan, loop) if each in self._taken]:
            # That is all of the results, unless a step has made many rows of each.
            return None if sampling.names_rows else Sampling("random", max(*taken, 1))
        return sampling if _has_rows_to_choose(loop) else Sampling("first", self._few(sampling))

    def choose(self, loop: PlanNode, sampling: Sampling, items: Identified, length: int) -> Choice:
        """It may block. A loop beside the sampled one takes the same sample, or else its first items."""
        try:
            return sampling.choose(items)
        except UnfitSample:
            if loop is self._sampled:
                raise
            return Choice(list(range(min(length, self._few(sampling)))))

    def note(self, loop: PlanNode, taken: int) -> None:
        self._taken[loop] = taken

    @staticmethod
    def _few(sampling: Sampling) -> int:
        return sampling.size if sampling.kind == "random" else TRIAL_ITEMS
