"""Follows the rows of a form's files through a plan: which columns are read, and what the results are made of.

Nothing is run. Each value is an outline, as in `graph/possible.py`, in which a row of a file is an object with one key
that names its input. Steps add their columns to that, so a key that it lacks where it is read is one of the file's.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice, takewhile
from typing import Any

from jinja2 import nodes

from graph.cells import CellError, find_column
from graph.fields import FieldCheck, GivenFile, Known, Reading
from graph.plan import Level, Plan, PlanNode
from graph.possible import ANYTHING, OneOf, alternatives, entry_of
from graph.structural import LOOP_ERRORS, LOOP_OUTPUTS, ListSettings
from graph.templates.catalogue import DEFAULTING
from graph.templates.paths import KeyPath, fixed_keys
from runtime.steps.checkpoint import Checkpoint
from runtime.steps.code import Code
from runtime.steps.flatten import Flatten
from runtime.steps.group import Group
from runtime.steps.lookup import LookUp
from runtime.steps.output import Output
from runtime.steps.set import SetVariables
from runtime.steps.split import CHUNK, Split
from runtime.steps.subflow import Subflow
from studio.forms.private import JOINED, PRIVATE, Rebuilt, comes_from, inside, private_keys, private_parts, repeats
from studio.forms.python_reads import python_reads

_ROW_OF = "\0row of "
# These keep the time of a flow of any size bounded. What lies beyond them is not known, and is left to the run.
MOST_ALTERNATIVES = 20
MOST_CHILD_FLOWS = 50

_NARROWING = frozenset({"length", "count", "sum", "map"})


def rows_of(input: str) -> list[Any]:
    return [{_ROW_OF + input: ANYTHING}]


def inputs_in(outline: Any) -> set[str]:
    """Those whose rows are anywhere in the value."""
    return {name for each in inside(outline) for name in _inputs_of(each)}


def inputs_of_row(outline: Any) -> list[str]:
    """Those whose columns the value itself has."""
    rows = [each for each in alternatives(outline) if isinstance(each, dict)]
    joined = (name for row in rows for each in row.get(JOINED, ()) for name in inputs_of_row(each))
    return list(dict.fromkeys([*(name for row in rows for name in _inputs_of(row)), *joined]))


def _inputs_of(row: Any) -> list[str]:
    return [key.removeprefix(_ROW_OF) for key in row if key.startswith(_ROW_OF)] if isinstance(row, dict) else []


@dataclass(frozen=True)
class ColumnRead:
    input: str
    keys: tuple[str, ...]
    """The column's name. If it has dots, the first parts may instead name a column of objects."""
    reading: Reading
    is_exact: bool
    """Python reads it, to which case and spacing matter."""
    in_doubt: bool
    """It is read after a lookup or a flattening that may have brought a column of this name."""
    is_joined: bool
    """One of those is known to have."""
    second_of: str | None
    """For `name_2`, where a step brings a column `name`: a row has it if the file has a column `name` too."""
    one_of: tuple[str, ...]
    """If it can come only from one of several files: their inputs."""


@dataclass
class Findings:
    """Of a flow together with those that it runs."""

    child_plan: Callable[[str], Plan | None]
    reads: list[ColumnRead] = field(default_factory=list)
    tested: set[str] = field(default_factory=set)
    """The keys whose absence some expression allows for."""
    lists: set[str] = field(default_factory=set)
    """The inputs that are gone through as lists."""
    used_whole: set[str] = field(default_factory=set)
    """The inputs whose rows go into a text or a call with all their columns."""
    children: int = 0
    callers: list[Plan] = field(default_factory=list)
    """The flows that are being followed just now."""


class Trace(FieldCheck):
    def __init__(
        self,
        plan: Plan,
        inputs: Mapping[str, Any],
        fixed: Collection[str],
        findings: Findings,
        *,
        is_certain: bool = True,
    ) -> None:
        """`inputs` holds their outlines. The values of the `fixed` ones are the author's."""
        super().__init__(plan, {name: GivenFile(name, outline) for name, outline in inputs.items()})
        self.findings, self.tested = findings, findings.tested
        # Those checks are about mistakes in the flow.
        self.has_decisions, self.reviews = False, []
        self._fixed, self._private = fixed, private_parts(plan, fixed)
        self._settings: dict[tuple[PlanNode, str], Any] = {}
        self._parts: list[list[Any]] = []
        """For each expression that is being walked, the outlines of its parts so far."""
        self._children: dict[PlanNode, Any] = {}
        findings.callers.append(plan)
        self._check_level(plan.top, is_certain)
        findings.callers.pop()

    def collected(self, node: PlanNode) -> Any:
        """The step's output where nobody has asked for it by name."""
        if (node.id, None) in self._private:
            return PRIVATE
        hidden = {name: PRIVATE for step, name in self._private if step == node.id}
        output = self._output(node)
        return _one_of([output, hidden]) if hidden else output

    def result(self) -> Any:
        running = [node for node in self.plan.top.nodes if node.reachable]
        ends = [node for node in running if node.is_a(Output) or not node.exits]
        return _one_of(map(self.collected, ends))

    def is_from(self, node: PlanNode, inputs: Collection[str]) -> bool:
        """Whether a list step's rows are those of one of these files, or were made of them."""
        given = self._given(node, "items")
        if found := inputs_in(given):
            return not found.isdisjoint(inputs)
        return bool((items := node.templates.get("items")) and comes_from(self.plan, node, items.references, inputs))

    def _given(self, node: PlanNode, setting: str) -> Any:
        return self._settings.get((node, setting), ANYTHING)

    def _setting(self, value: Any, reading: Reading) -> Known:
        node = reading.node
        known = self._outline_of(value, reading)
        self._settings[node, reading.setting] = known.value
        if reading.setting in ("items", "table") and not node.is_a(Split):
            self.findings.lists.update(inputs_of_row(entry_of(known.value)))
        if reading.setting == "inputs" and isinstance(known.value, dict):
            if isinstance(node.settings, Code):
                self._read_by_python(node.settings.source, known.value, reading)
            elif isinstance(node.settings, Subflow):
                self._children[node] = self._run_child(node.settings, known.value, reading)
        return known

    def _outline_of(self, value: Any, reading: Reading) -> Known:
        if isinstance(value, dict):
            return Known({key: self._outline_of(part, reading).value for key, part in value.items()})
        if isinstance(value, list):
            return Known([_one_of(self._outline_of(part, reading).value for part in value)])
        self._parts.append(parts := list[Any]())
        known = super()._setting(value, reading)
        self._parts.pop()
        kind = reading.node.kind
        if known.value is ANYTHING or (kind and kind.recorded and not reading.node.is_a(Subflow)):
            self.findings.used_whole |= inputs_in(parts)
        return known

    def _walk(self, tree: nodes.Node, reading: Reading) -> Known:
        self._parts.append(parts := list[Any]())
        known = super()._walk(tree, reading)
        self._parts.pop()
        filter = tree.name if isinstance(tree, nodes.Filter) else None
        if filter in DEFAULTING or isinstance(tree, nodes.CondExpr | nodes.Or):
            # The test of a condition comes first.
            known = Known(_one_of(parts[isinstance(tree, nodes.CondExpr) :]))
        elif known.value is ANYTHING and not (fixed_keys(tree)[1] or isinstance(tree, nodes.Test | nodes.Compare)):
            self.findings.used_whole |= set() if filter in _NARROWING else inputs_in(parts)
            known = Known(_rebuilt(parts))
        self._parts[-1].append(known.value)
        return known

    def _read(self, known: Known, keys: KeyPath, written: str, reading: Reading) -> Known:
        if reading.is_optional:
            self.tested.update(map(str, keys))
        return replace(known, value=_one_of(self._at(known.value, keys, reading)))

    def _at(self, outline: Any, keys: KeyPath, reading: Reading, *, is_exact: bool = False) -> Iterator[Any]:
        """What the keys lead to. A private part that is asked for by name is no longer private."""
        for holder in alternatives(outline):
            if not keys or isinstance(holder, Rebuilt):
                yield ANYTHING if holder is PRIVATE else holder
            elif isinstance(holder, list) and not isinstance(keys[0], str):
                yield from self._at(entry_of(holder), keys[1:], reading, is_exact=is_exact)
            elif isinstance(holder, dict):
                made = _made_column(holder, keys)
                joined = [] if made else list(_joined_to(holder))
                found = [made] if made else list(filter(None, (_made_column(each, keys) for each in joined)))
                for column, rest in found:
                    yield from self._at(column, rest, reading, is_exact=is_exact)
                yield from (each for each in joined if isinstance(each, Rebuilt))
                if isinstance(keys[0], str) and not made:
                    self.findings.reads += _reads_of(holder, keys, reading, is_exact, is_joined=bool(found))

    def _named(self, name: str, reading: Reading) -> Known:
        known = super()._named(name, reading)
        loops = [node for node in self.elements if node.body]
        if name == LOOP_ERRORS:
            return Known([{"error": PRIVATE, "item": _one_of(self.elements[loop].value for loop in loops)}])
        if name == LOOP_OUTPUTS:
            ends = (step for loop in loops if loop.body for step in loop.body.nodes if step.back_ports)
            return Known([_one_of(map(self.collected, ends))])
        return known

    def _variable(self, name: str, writers: list[PlanNode]) -> Any:
        stored = [self._output(node) for node in writers if node.policies.output_variable == name]
        given = (self._given(node, "values") for node in writers if node.is_a(SetVariables))
        return _one_of([*stored, *(each[name] for each in given if isinstance(each, dict) and name in each)])

    def _output(self, node: PlanNode) -> Any:
        """Nothing is known of a step that has yet to be walked, as when a loop's next item reads it."""
        if node in self.kept_rows:
            return self.kept_rows[node].value
        if node.body:
            return [self._entry(node, node.body)]
        if node.is_a(Output):
            return self._given(node, "value")
        if node.is_a(SetVariables):
            return self._given(node, "values")
        if node.is_a(Code):
            return _rebuilt(self._given(node, "inputs"))
        if node.is_a(Subflow):
            return self._children.get(node, ANYTHING)
        return [_one_of(self._children.values())] if node.is_a(Checkpoint) else super()._output(node)

    def _entry(self, loop: PlanNode, body: Level) -> Any:
        collect = loop.config.get("collect")
        by_name = {step.id: self.collected(step) for step in body.nodes}
        if collect == "row":
            items = alternatives(self.elements.get(loop, Known()).value)
            return _one_of((item if isinstance(item, dict) else {JOINED: [item]}) | by_name for item in items)
        if len(body.nodes) < 2 or collect == "last":
            return _one_of(by_name[step.id] for step in body.nodes if step.back_ports)
        return by_name if collect == "name" else {str(step.position): by_name[step.id] for step in body.nodes}

    def _check_list_step(self, node: PlanNode, known: Mapping[str, Known], runs: bool) -> None:
        super()._check_list_step(node, known, runs)
        step, source = node.settings, known.get("items", Known())
        rows = _one_of([entry_of(source.value)])
        if isinstance(step, Split) and isinstance(source.value, dict):
            rows = source.value
        cells = ANYTHING
        if isinstance(step, Flatten | Split):
            keys = tuple(step.field.split(".")) if step.field else ()
            cells = _one_of(self._at(rows, keys, Reading(node, "field", runs and not source.is_selected)))
        match step:
            case LookUp():
                rows = _joined(rows, entry_of(known.get("table", Known()).value))
            case Group():
                rows = {"key": ANYTHING, "count": ANYTHING, "items": [rows]}
            case Flatten():
                rows = _joined(rows, entry_of(cells)) if step.field else _one_of([entry_of(cells)])
            case Split():
                rows = _joined(rows, {CHUNK: ANYTHING})
            case ListSettings() if step.gives != "same rows":
                rows = _rebuilt(rows)
        self.kept_rows[node] = replace(self.kept_rows.get(node, source), value=[rows])

    def _check_documents_are_read(self, loop: PlanNode, source: Known) -> None:
        """That is about a mistake in the flow."""

    def _read_by_python(self, source: str, inputs: dict[str, Any], reading: Reading) -> None:
        for way, is_optional in python_reads(source):
            # Python takes no dots for a way into a value, so only the last key can be a column.
            *to_row, column = way
            holders = _one_of(self._at_exactly(inputs, to_row))
            list(self._at(holders, (column,), replace(reading, is_optional=is_optional), is_exact=True))

    def _at_exactly(self, outline: Any, way: list[str | int]) -> Iterator[Any]:
        for each in alternatives(outline):
            if not way:
                yield each
            elif isinstance(each, list) and isinstance(way[0], int):
                yield from self._at_exactly(entry_of(each), way[1:])
            elif isinstance(each, dict) and way[0] in each:
                yield from self._at_exactly(each[way[0]], way[1:])

    def _run_child(self, step: Subflow, inputs: dict[str, Any], reading: Reading) -> Any:
        findings = self.findings
        findings.children += 1
        child = findings.child_plan(step.flow) if findings.children <= MOST_CHILD_FLOWS else None
        if child is None or child in findings.callers:
            findings.used_whole |= inputs_in(inputs)
            return _rebuilt(inputs)
        fixed = [name for name, written in step.inputs.items() if repeats(written, self._fixed)]
        return Trace(child, inputs, fixed, findings, is_certain=reading.is_certain).result()


def _reads_of(
    row: dict[str, Any], keys: KeyPath, reading: Reading, is_exact: bool, *, is_joined: bool
) -> Iterator[ColumnRead]:
    """One for each file that the row has columns of."""
    name = tuple(map(str, takewhile(lambda key: isinstance(key, str), keys)))
    inputs, joined = inputs_of_row(row), list(_joined_to(row))
    may_be_made = is_joined or not all(isinstance(each, dict) for each in joined)
    in_doubt, one_of = may_be_made or len(inputs) > 1, tuple(inputs) if len(inputs) > 1 and not may_be_made else ()
    stem = name[0].removesuffix("_2")
    is_second = stem != name[0] and not is_joined and any(_made_column(each, (stem,)) for each in (row, *joined))
    for input in inputs:
        yield ColumnRead(input, name, reading, is_exact, in_doubt, is_joined, stem if is_second else None, one_of)


def _one_of(outlines: Iterable[Any]) -> Any:
    """Worked out at once, so that no chain of steps makes a chain of calls."""
    distinct = {id(each): each for outline in outlines for each in alternatives(outline)}
    kept = list(islice(distinct.values(), MOST_ALTERNATIVES))
    if len(distinct) > len(kept):
        kept.append(_rebuilt(list(distinct.values())))
    return ANYTHING if not kept else kept[0] if len(kept) == 1 else OneOf(lambda: kept)


def _rebuilt(outline: Any) -> Any:
    return Rebuilt(keys) if (keys := private_keys(outline)) else ANYTHING


def _joined(rows: Any, added: Any) -> Any:
    more = list(alternatives(_one_of([added])))
    objects = (row if isinstance(row, dict) else {JOINED: [row]} for row in alternatives(rows))
    return _one_of(row | {JOINED: [*row.get(JOINED, ()), *more]} for row in objects)


def _joined_to(row: dict[str, Any]) -> Iterator[Any]:
    """But for plain values, such as the texts of a flattened list, which bring no columns."""
    for each in row.get(JOINED, ()):
        if isinstance(each, dict):
            yield each
            yield from _joined_to(each)
        elif each is ANYTHING or isinstance(each, Rebuilt):
            yield each


def _made_column(row: Any, keys: KeyPath) -> tuple[Any, KeyPath] | None:
    """The outline of the column that the first keys name, and the other keys."""
    for used in range(1, len(keys) + 1) if isinstance(row, dict) else ():
        try:
            column = find_column(".".join(map(str, keys[:used])), row)
        except CellError:
            return ANYTHING, ()
        if column is not None:
            return row[column], keys[used:]
    return None
