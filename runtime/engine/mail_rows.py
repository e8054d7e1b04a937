"""How the row that is about to be mailed compares with one that an earlier mail went for."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

from graph.datasets import Dataset
from graph.files import as_unnamed, has_fields
from graph.made_rows import made_rows
from graph.names import providers
from graph.plan import Plan, PlanNode
from graph.row_keys import are_twins, is_later_twin, twin, value_digest
from runtime.calls.handovers import RowMark
from runtime.calls.reuse import ResultFinder, Wanted, item_digest
from runtime.corrections.rows import (
    DIGEST_LENGTH,
    FEWEST_ROWS,
    WHOLE,
    Cells,
    ItemMark,
    Reads,
    cells_of,
    digest_of,
    is_date,
)
from runtime.engine.mail_facts import MailFacts, tidied
from runtime.filling import in_thread
from runtime.frames import Frame, PassItems
from runtime.spill import SpillMap

BLANK = digest_of("")


def values_in(cells: Cells, without: Iterable[str] = ()) -> list[str]:
    """Whatever the columns' names, and the spelling of numbers."""
    return sorted(cells[name][:DIGEST_LENGTH] for name in cells.keys() - set(without))


class _Sheet:
    """The rows of one loop around a mail step. The list is read only when a row cannot be placed without it."""

    def __init__(self, finder: ResultFinder, loop: PlanNode, readers: Sequence[PlanNode]) -> None:
        plan = finder.plan
        self.loop, self.made, self._number_columns = loop, made_rows(plan, loop), finder.reuse.number_columns
        self.in_key = Reads.through(loop.key.references, loop.key.element) if loop.key else Reads(())
        self._reads = [Reads.of(plan, loop, readers)]
        self.earlier_steps: list[PlanNode] = []
        if self.made and any(name in self._reads[0] for name in self.made.outputs):
            # The mail holds what an earlier loop has made of the row.
            earlier = [each for each in providers(plan, loop, rows_only=True) if each.body]
            self.earlier_steps = [step for each in earlier if each.body for step in each.body.walk()]
            self._reads += (Reads.of(plan, each, each.body.walk()) for each in earlier if each.body)
        self._exports = WeakKeyDictionary[PassItems, tuple[frozenset[str], int]]()
        self._rows = WeakKeyDictionary[PassItems, SpillMap[int]]()

    def is_read(self, column: str) -> bool:
        return any(column in each for each in self._reads)

    def has_key(self, item: Any) -> bool:
        return bool(self.loop.key and (self.loop.config.get("batch_size") or self.loop.key.of(item)))

    def cells(self, item: Any, index: int) -> dict[str, str]:
        item = as_unnamed(self.made.original(item) if self.made else item)
        tidy = {name: tidied(cell) for name, cell in item.items()} if has_fields(item) else tidied(item)
        return dict(cells_of(tidy, index, self._number_columns))

    def dates(self, item: Any) -> dict[str, str]:
        """The cells that may be the export's date: those that neither the mail nor the key asks for by name."""
        cells = item.items() if has_fields(item) else ()
        named = (*self._reads, self.in_key)
        return {name: cell for name, cell in cells if not any(each.names(name) for each in named) and is_date(cell)}

    async def shared_dates(self, items: PassItems, fewest_rows: int = FEWEST_ROWS) -> frozenset[str]:
        """The columns of `dates` that are the same throughout."""

        def read() -> tuple[frozenset[str], int]:
            same, count = dict[str, str](), 0
            for count, (_, _, item) in enumerate(items.each(), 1):
                cells = item if has_fields(item) else {}
                same = self.dates(item) if count == 1 else {at: it for at, it in same.items() if cells.get(at) == it}
                if not same:
                    break
            return frozenset(same), count

        if items not in self._exports:
            self._exports[items] = await in_thread(read)
        same, count = self._exports[items]
        return same if count >= fewest_rows else frozenset()

    async def holds(self, items: PassItems, cells: Cells) -> bool:
        """Whether a row has those cells, whatever its identity."""
        dates = await self.shared_dates(items)

        def read() -> SpillMap[int]:
            rows = SpillMap[int]()
            for index, _, item in items.each():
                rows.put("".join(values_in(self.cells(item, index), dates)), 1)
            return rows

        if items not in self._rows:
            self._rows[items] = await in_thread(read)
        return bool(self._rows[items].get("".join(values_in(cells, dates))))


class MailSources:
    """What one step's mails are made from."""

    def __init__(self, finder: ResultFinder, node: PlanNode) -> None:
        plan, self._node = finder.plan, node
        readers = [node, *providers(plan, node, given_items=True)]
        self.sheets = [_Sheet(finder, loop, readers) for loop in list(plan.loops_around(node))[::-1]]
        references = [read for each in readers for read in each.references()]
        names = plan.inputs.keys() & {read.name for read in references} if finder.reuse.parent_items else ()
        self._inputs = {name: Reads.through(references, name) for name in names}
        earlier = [step for sheet in self.sheets for step in sheet.earlier_steps]
        behind = [*readers, *earlier, *(it for step in earlier for it in providers(plan, step, given_items=True))]
        self.facts = MailFacts(plan, node, behind, is_child=bool(finder.reuse.parent_items))
        questions = _questions_before(plan, node)
        self._reviewed = {each for ask in questions for each in (ask, *providers(plan, ask))}
        if questions:
            self._reviewed.update(each for each in readers if each is not node)

    def inputs(self, frame: Frame) -> Iterator[tuple[str, str]]:
        """A child cannot tell the date of an export, and so counts only the dates that it asks for by name."""
        *_, top = _outwards(frame)
        for name, reads in self._inputs.items():
            value = top.inherited.get(name)
            for column, cell in value.items() if has_fields(value) else [(WHOLE, value)]:
                is_named = column == WHOLE or reads.names(column)
                if column in reads and not isinstance(cell, Dataset) and (is_named or not is_date(cell)):
                    yield f"{name}/{column}", digest_of(tidied(cell))

    def reviewed(self, frame: Frame) -> str:
        """A digest of the drafts and the answers. Empty if no question comes before the mail."""
        if not self._reviewed:
            return ""
        parts: list[Any] = []
        for each in _outwards(frame):
            calls = (node for node in each.level.nodes if node in self._reviewed and node.kind and node.kind.recorded)
            records = (each.records.get(node.position) for node in calls)
            parts += (record.output for record in records if record and not isinstance(record.output, Dataset))
        parts += (cell for _, cell in self.made(frame))
        return value_digest(sorted(map(digest_of, parts)))

    def made(self, frame: Frame) -> Iterator[tuple[str, Any]]:
        """The outputs that earlier loops have put into the row."""
        for sheet, item in zip(self.sheets, frame.items, strict=True):
            if sheet.made and has_fields(item):
                yield from ((name, cell) for name, cell in item.items() if name in sheet.made.outputs)


def _outwards(frame: Frame | None) -> Iterator[Frame]:
    while frame:
        yield frame
        frame = frame.parent


def _questions_before(plan: Plan, node: PlanNode) -> list[PlanNode]:
    places = (node, *plan.loops_around(node))
    before = (
        step for each in places for earlier in plan.level_of(each).among(each.upstream) for step in earlier.walk()
    )
    return [step for step in before if step.kind and step.kind.info.name == "ask"]


@dataclass(frozen=True)
class Likeness:
    """Of an earlier row to this one."""

    is_plainly_same: bool
    """But for spaces, the case of an address, new or renamed columns and the export's date."""
    has_same_sources: bool
    """The cells that the mail is made from, but for a date that all rows share and that nothing names."""
    has_same_key: bool
    has_other_key: bool
    differing: list[str]
    unread: list[str]
    """Those of the differing columns that the mail is not made from."""


@dataclass(frozen=True)
class Change:
    """In the data behind a row's mail, since an earlier one."""

    is_news: bool
    unclear: list[str]
    """The columns, inputs and steps whose values may be news, and may not."""


class MailRow:
    def __init__(self, finder: ResultFinder, sources: MailSources, wanted: Wanted) -> None:
        """It may block."""
        frame, reuse = wanted.frame, finder.reuse
        self._finder, self._frame, self._sheets = finder, frame, sources.sheets
        self._parents, self._passes = len(reuse.parent_items), finder.passes(wanted)
        places = list(zip(self._sheets, frame.items, frame.path, strict=True))
        *_, top = _outwards(frame)
        self._facts = sources.facts.of(frame, top, dict(sources.made(frame)))
        self.mark = RowMark(
            identities=list(wanted.claim.items),
            whole=item_digest((reuse.parent_row,) if reuse.parent_row else reuse.parent_items, frame.plain_identities),
            has_parent_key=bool(reuse.parent_row),
            inputs=dict(sources.inputs(frame)),
            cells=[sheet.cells(item, index) for sheet, item, index in places],
            facts={name: fact.digest for name, fact in self._facts.items()},
            recipe=sources.facts.recipe,
            step=[wanted.node.id, wanted.claim.step],
        )
        self.reviewed = sources.reviewed(frame)
        self._keyed = [sheet.has_key(item) for sheet, item, _ in places]
        self._dates = [sheet.dates(item).keys() for sheet, item, _ in places]
        self.has_key = self.mark["has_parent_key"] or any(self._keyed)
        self.outline = value_digest([reuse.parent_items, *map(values_in, self.mark["cells"], self._dates)])
        """Equal for most rows that are plainly the same, so that they are found also when `to` has changed."""

    def is_of_same_steps(self, other: RowMark) -> bool:
        """False if another step of a parent has started the child that sent it."""
        pairs = zip(other["identities"], self.mark["identities"], self._finder.parent_passes, strict=False)
        return all(items or theirs == ours for theirs, ours, items in pairs)

    async def shares_key(self, others: Iterable[RowMark]) -> bool:
        """Whether another row has or had this one's key, so that their identities go by their order."""
        ours = self.mark["identities"]
        if any(map(is_later_twin, ours)):
            return True
        if any(each["identities"] != ours and all(map(are_twins, each["identities"], ours)) for each in others):
            return True
        keyed = [self.mark["has_parent_key"]] * self._parents + self._keyed
        for identity, items, has_key in zip(ours, self._passes, keyed, strict=True):
            if has_key and items and await items.holds(twin(identity, 1)):
                return True
        return False

    async def likeness(
        self, other: RowMark, edited_from: Sequence[str] = (), ignored: Collection[str] = ()
    ) -> Likeness:
        """`edited_from` has the identities that the outermost item had before its cells were edited by hand."""
        mark, count = self.mark, self._parents
        differing = [await self._differing(depth, cells) for depth, cells in enumerate(other["cells"])]
        read, unread = set[str](), set[str]()
        for depth, (sheet, names) in enumerate(zip(self._sheets, differing, strict=True)):
            names -= {name for name in ignored if not (sheet.is_read(name) or name in sheet.in_key)}
            read.update(filter(sheet.is_read, names - await self._shared_dates(depth, names, 1)))
            unread.update(name for name in names if not sheet.is_read(name))
        theirs, ours = other["identities"][:count], mark["identities"][:count]
        is_edited = not set(other["identities"][:1]).isdisjoint(edited_from)
        same_parents = theirs[is_edited:] == ours[is_edited:]
        same_inputs = self._has_inputs_of(other)

        levels = list(zip(self._sheets, differing, self._keyed, strict=True))
        parents_are_twins = all(map(are_twins, theirs, ours))
        has_other_key = any(name in sheet.in_key for sheet, names, keyed in levels if keyed for name in names) or (
            mark["has_parent_key"] and other["has_parent_key"] and not parents_are_twins
        )
        is_told_by_keys = self.has_key and parents_are_twins and all(keyed or not names for _, names, keyed in levels)
        is_same = same_parents and not any(differing[is_edited and not count :])
        return Likeness(
            is_plainly_same=is_same and (same_inputs or is_edited),
            has_same_sources=same_inputs and not read,
            has_same_key=is_told_by_keys and not has_other_key,
            has_other_key=has_other_key,
            differing=sorted(set[str]().union(*differing)),
            unread=sorted(unread),
        )

    def _has_inputs_of(self, other: RowMark) -> bool:
        inputs, now = other["inputs"], self.mark["inputs"]
        is_same = all(inputs[name] == now[name] for name in inputs.keys() & now.keys())
        is_same = is_same and (inputs.keys() <= now.keys() or now.keys() <= inputs.keys())
        return is_same or sorted(inputs.values()) == sorted(now.values())

    async def change_since(self, other: RowMark) -> Change:
        mark, is_news, unclear = self.mark, False, set[str]()
        for depth, (sheet, cells, earlier) in enumerate(zip(self._sheets, mark["cells"], other["cells"], strict=True)):
            was = ItemMark("", 0, earlier).beside(cells)
            names = set(filter(sheet.is_read, self._changed(depth, earlier)))
            dates = names & await self._shared_dates(depth, names, 1)
            is_news |= bool(names - dates)
            new = (name for name in cells.keys() - was.keys() if cells[name] != BLANK)
            unclear.update(dates, filter(sheet.is_read, new))
        if not self._has_inputs_of(other):
            # If the parent's row is as it was, its steps have made other inputs of it, perhaps only after an edit.
            is_news |= other["whole"] != mark["whole"]
            inputs = mark["inputs"].items() ^ other["inputs"].items()
            unclear.update(name.rstrip("/").replace("/", ".") for name, _ in inputs)
        facts, is_edited = other["facts"], other["recipe"] != mark["recipe"]
        for name, (digest, bearing) in self._facts.items():
            if bearing == "unread" or (facts[name] == digest if name in facts else digest in facts.values()):
                continue
            is_news |= name in facts and (bearing == "value" or (bearing == "holder" and not is_edited))
            unclear.add(name)
        return Change(is_news, [] if is_news else sorted(unclear))

    async def is_listed(self, other: RowMark) -> bool | None:
        """Whether that row is in this run too, as another than this one. None if a list is in another process."""
        for depth, (theirs, ours, items) in enumerate(
            zip(other["identities"], self.mark["identities"], self._passes, strict=True), -self._parents
        ):
            differs = depth >= 0 and bool(await self._differing(depth, other["cells"][depth]))
            if theirs == ours and not differs:
                continue
            if items is None:
                return None
            # The identity of a row that shares its key may be another's by now.
            if not are_twins(theirs, ours) and await items.holds(theirs):
                return True
            if differs:
                return await self._sheets[depth].holds(items, other["cells"][depth])
        return False

    async def _differing(self, depth: int, earlier: Mapping[str, str]) -> set[str]:
        """The columns of one enclosing item, but for the export's date."""
        names = self._changed(depth, earlier)
        return names - await self._shared_dates(depth, names, FEWEST_ROWS)

    async def _shared_dates(self, depth: int, names: set[str], fewest_rows: int) -> frozenset[str]:
        """The list is read only if one of those columns may be among them."""
        if names.isdisjoint(self._dates[depth]):
            return frozenset()
        return await self._sheets[depth].shared_dates(self._frame.passes[depth], fewest_rows)

    def _changed(self, depth: int, earlier: Mapping[str, str]) -> set[str]:
        cells = self.mark["cells"][depth]
        was = ItemMark("", 0, earlier).beside(cells)
        names = {name for name in was if was[name] != cells[name]}
        lost = set(values_in(earlier, cells)).difference(values_in(cells))
        if lost or 2 * len(was) <= len(earlier):
            # A column that has gone and one that is new may be one column, with another name and another cell.
            names |= cells.keys() - was.keys()
        return names
