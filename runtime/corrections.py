"""People's corrections of a step's answers: which row each one belongs to, and whether its value fits.

A correction goes to the item that has its row's identity. A new export of a sheet changes every identity if it adds a
column or a date, so a row that is no longer in the list is looked for again: see `Anchor.likeness`.
"""

import asyncio
import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from graph.cells.columns import bare_name
from graph.files import as_unnamed, is_file
from graph.plan import Plan, PlanNode
from graph.row_keys import cell_as_text, text_digest
from graph.templates import Reference
from graph.values import quote
from graph.wording import listed
from runtime.filling import in_thread
from runtime.frames import Frame, PassItems

DIGEST_LENGTH = 12
# A cell that more corrected rows than this share, such as a country, is no way to find one of them.
MOST_SHARING = 20
# Stands for the one cell of an item that has no columns.
WHOLE = ""

Cells = Mapping[str, str]
"""A digest of each of an item's cells, by column."""


class ItemMark(NamedTuple):
    """What a correction knows of its row, or of an item around it."""

    identity: str
    number: int
    cells: Cells
    reads: Sequence[str]
    """The columns that go into the step."""

    def under_old_names(self, cells: Cells) -> Cells:
        """Those cells, and each of the row's own that they have under a new name."""
        renamed = {digest for name, digest in cells.items() if name not in self.cells}
        return {**{name: digest for name, digest in self.cells.items() if digest in renamed}, **cells}


@dataclass(frozen=True)
class Correction:
    id: int
    revision: int
    field: str | None
    """None for an output that has no fields."""
    value: Any
    items: Sequence[ItemMark]
    """Outermost first."""
    identities: Collection[str]
    """All that its row is known to have had."""


class Misfit(Exception):
    """Says why a value cannot stand in an answer."""


def has_fields(value: Any) -> bool:
    return isinstance(value, dict) and not is_file(value)


def with_value(output: Any, field: str | None, value: Any) -> Any:
    return value if field is None else {**output, field: value}


def check_field(schema: Mapping[str, Any], output: Any, field: str | None) -> None:
    """Raises Misfit."""
    if not has_fields(output):
        if field is not None:
            raise Misfit(f'The answer has no fields, and so none called {quote(field)}. Leave "field" out.')
    elif field not in (names := {*output, *schema.get("properties", ())}):
        wanted = 'Name one in "field".' if field is None else f"None is called {quote(field)}."
        raise Misfit(f"The answer has the fields {listed(sorted(names))}. {wanted}")


def fitted(schema: Mapping[str, Any], output: Any, field: str | None, value: Any) -> Any:
    """The value as the schema spells it. Raises Misfit."""
    check_field(schema, output, field)
    if not schema:
        return value
    from runtime.models.schemas import compile_schema

    checker = compile_schema(json.dumps(schema))
    fixed, fault = checker.checked(with_value(output, field, value))
    # A fallback need not fit in its other fields.
    if fault and (field is None or fault != checker.checked(output)[1] or fault.startswith(f"at {field}")):
        raise Misfit(f"The value does not fit the step's answer: {fault}.")
    return fixed if field is None else fixed.get(field)


def digest_of(value: Any) -> str:
    """The same for a cell from a workbook and from CSV, and for a file under another name."""
    is_plain = isinstance(value, str | int | float | None)
    text = cell_as_text(value) if is_plain else json.dumps(as_unnamed(value), sort_keys=True, default=str)
    return text_digest(json.dumps(text))[:DIGEST_LENGTH]


def cells_of(item: Any, index: int) -> Cells:
    """A pass of a Count loop has only its index."""
    if has_fields(item) and item:
        return {name: digest_of(cell) for name, cell in item.items()}
    return {WHOLE: digest_of(index if item is None else item)}


def columns_read(references: Iterable[Reference], element: str | None, cells: Cells) -> list[str]:
    """Those that these references read of the item of that name."""
    keys = {key for read in references if read.name == element for key, _ in read.keys or [(None, False)]}
    if None in keys or (keys and WHOLE in cells):
        return list(cells)
    wanted = {bare_name(key) for key in keys if key}
    return [name for name in cells if bare_name(name) in wanted]


@dataclass(eq=False)
class Anchor:
    """A row that has corrections, or that holds inner rows which have. The root stands for the top level."""

    mark: ItemMark
    corrections: list[Correction] = field(default_factory=list)
    inner: dict[tuple[str, tuple[str, ...]], "Anchor"] = field(default_factory=dict)
    by_cell: dict[str, list["Anchor"]] = field(default_factory=lambda: defaultdict(list))

    def add(self, correction: Correction, marks: Sequence[ItemMark]) -> None:
        if not marks:
            return self.corrections.append(correction)
        if (place := (marks[0].identity, tuple(marks[0].reads))) not in self.inner:
            self.inner[place] = Anchor(marks[0])
            for cell in set(marks[0].cells.values()):
                self.by_cell[cell].append(self.inner[place])
        self.inner[place].add(correction, marks[1:])

    def alike(self, cells: Cells, key: Sequence[str]) -> dict["Anchor", float]:
        """The inner rows that an item with these cells may be, and how like each it is."""
        sharing = (self.by_cell.get(cell, ()) for cell in cells.values())
        candidates = {anchor for anchors in sharing if len(anchors) <= MOST_SHARING for anchor in anchors}
        return {anchor: likeness for anchor in candidates if (likeness := anchor.likeness(cells, key))}

    def likeness(self, cells: Cells, key: Sequence[str]) -> float:
        """The share of equal cells, in the columns that both have.

        It is 0 below a half, and if a cell differs that the step or the loop's key reads.
        """
        own, cells = self.mark.cells, self.mark.under_old_names(cells)
        has_key = all(own[name] == cells[name] if name in own else cells[name] in own.values() for name in key)
        common = own.keys() & cells.keys()
        if not (common and has_key and all(own[name] == cells.get(name) for name in self.mark.reads)):
            return 0
        share = sum(own[name] == cells[name] for name in common) / len(common)
        return share if share >= 0.5 else 0


class CorrectionFinder:
    """Hands the flow's corrections to the steps of one run."""

    def __init__(self, plan: Plan, by_node: Mapping[str, Sequence[Correction]]) -> None:
        """Each step's come oldest first."""
        self._plan = plan
        self._by_identity: dict[tuple[str, str], list[Correction]] = defaultdict(list)
        self.roots = {node: Anchor(ItemMark("", 0, {}, ())) for node in by_node}
        for node, corrections in by_node.items():
            for correction in corrections:
                for identity in correction.identities:
                    self._by_identity[node, identity].append(correction)
                self.roots[node].add(correction, correction.items)
        self._heirs: WeakKeyDictionary[PassItems, dict[Anchor, dict[Anchor, str]]] = WeakKeyDictionary()
        self._searching = asyncio.Lock()

    async def find(self, node: PlanNode, frame: Frame) -> list[Correction]:
        """One for each field at most: that of the row's own identity, or else the latest."""
        anchors = [self.roots[node.id]]
        for depth, loop in enumerate(reversed(list(self._plan.loops_around(node)))):
            anchors = [inner for outer in anchors for inner in await self._inner(outer, loop, frame, depth)]
        found = sorted((each for anchor in anchors for each in anchor.corrections), key=lambda each: each.revision)
        own = self._by_identity.get((node.id, "".join(frame.identities[-1:])), ())
        return list({each.field: each for each in (*found, *own)}.values())

    async def _inner(self, outer: Anchor, loop: PlanNode, frame: Frame, depth: int) -> list[Anchor]:
        """Those that the frame's item at that depth stands for."""
        identity, items = frame.identities[depth], frame.passes[depth]
        cells = cells_of(frame.items[depth], frame.path[depth])
        alike = outer.alike(cells, _key_columns(loop, cells))
        found = [anchor for anchor in alike if anchor.mark.identity == identity]
        if len(found) < len(alike):
            async with self._searching:
                known = self._heirs.setdefault(items, {})
                if outer not in known:
                    gone = {each for each in outer.inner.values() if not await items.holds(each.mark.identity)}
                    known[outer] = await in_thread(_heirs, outer, gone, loop, items) if gone else {}
            found += [anchor for anchor in alike if known[outer].get(anchor) == identity]
        return found


def _key_columns(loop: PlanNode, cells: Cells) -> list[str]:
    return columns_read(loop.key.references, loop.key.element, cells) if loop.key else []


def _heirs(outer: Anchor, gone: set[Anchor], loop: PlanNode, items: PassItems) -> dict[Anchor, str]:
    """For the rows that have gone, the identity of the one item that is most like each. It reads the whole list."""
    best: dict[Anchor, tuple[tuple[float, int], str | None]] = {}
    for index, identity, cells in _each_row(items):
        for anchor, likeness in outer.alike(cells, _key_columns(loop, cells)).items():
            # Equal rows are told apart by their places. Of rows that differ and are equally alike, none is taken.
            rank = likeness, -abs(index - anchor.mark.number) if likeness == 1 else 0
            if anchor not in gone or (anchor in best and rank < best[anchor][0]):
                continue
            if anchor not in best or rank > best[anchor][0]:
                best[anchor] = rank, identity
            elif likeness < 1:
                best[anchor] = rank, None
    return {anchor: identity for anchor, (_, identity) in best.items() if identity}


def _each_row(items: PassItems) -> Iterator[tuple[int, str, Cells]]:
    return ((index, identity, cells_of(item, index)) for index, (identity, item) in enumerate(items.each()))
