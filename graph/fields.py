"""Finds the columns and fields that expressions read and that a file or a schema lacks, before anything is paid for.

Only what would surely fail is an error. What cannot be known here is left to the step.
"""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from jinja2 import nodes

from graph.approvals import REJECT, Decided, has_exits, reads_of_drafts, reads_of_rejected, reviews_in, written_whole
from graph.cells import CellError, find_column
from graph.choices import open_fields
from graph.conflicts import port_needs
from graph.files import is_file, why_no_text
from graph.kinds import SECRETS
from graph.names import GUARDRAIL_NAME
from graph.plan import Level, Plan, PlanNode
from graph.possible import ANYTHING, Choice, OneOf, allowed_by, alternatives, choices_of, entry_of, values_at
from graph.problems import Problem
from graph.rows import RowLayout
from graph.structural import LOOP_INDEX, ListSettings
from graph.templates import TemplateError
from graph.templates.arithmetic import whole_number
from graph.templates.catalogue import DEFAULTING, PICKING, PRESENCE_TESTS
from graph.templates.paths import KeyPath, fixed_keys, show, spelled_text
from graph.templates.syntax import Expression, parse, split
from graph.values import quote
from graph.wiring import element_name
from graph.wording import listed, suggestion

# Showing that a column is missing takes a pass over the whole file.
MOST_MISSING = 20
ROWS_LISTED_FROM = 100

_SELECTING = frozenset({"select", "reject", "selectattr", "rejectattr"})
_KEEPING = _SELECTING | {"list", "sort", "unique", "reverse"}


@dataclass(frozen=True)
class GivenFile:
    name: str
    rows: Any


@dataclass(frozen=True)
class Known:
    """What an expression may give."""

    value: Any = ANYTHING
    file: str | None = None
    is_selected: bool = False
    """Only some of the file's rows, perhaps none, get here."""

    def entry(self) -> "Known":
        return replace(self, value=entry_of(self.value))


@dataclass(frozen=True)
class Reading:
    """Where a part of an expression stands."""

    node: PlanNode
    setting: str
    is_certain: bool
    """No condition decides whether it is worked out."""
    is_optional: bool = False
    """`default` or `is defined` allows for its absence."""


@dataclass(frozen=True)
class Missing:
    reading: Reading
    written: str
    holder: Known
    """What has no such key."""
    key: str | int


def field_problems(plan: Plan, files: Mapping[str, GivenFile]) -> list[Problem]:
    """`files` holds those inputs that come from a file."""
    return FieldCheck(plan, files).problems()


class FieldCheck:
    def __init__(self, plan: Plan, files: Mapping[str, GivenFile]) -> None:
        self.plan, self.files = plan, files
        self.elements: dict[PlanNode, Known] = {}
        self.outputs: dict[PlanNode, Any] = {}
        self.kept_rows: dict[PlanNode, Known] = {}
        """The outputs of the steps that only pick or reorder rows."""
        self.locals: dict[tuple[PlanNode, str, str], Known] = {}
        """By node, setting and name."""
        self.missing: list[Missing] = []
        self.unmet: list[Problem] = []
        self.tested: set[str] = set()
        """The keys whose absence some expression allows for."""
        self.has_decisions = any(map(has_exits, plan.nodes.values()))
        self.reviews = list(reviews_in(plan))
        self.writers: dict[str, list[PlanNode]] = defaultdict(list)
        for node in plan.nodes.values():
            for name in node.variables:
                self.writers[name].append(node)

    def problems(self) -> list[Problem]:
        self._check_level(self.plan.top, is_certain=True)
        return list(dict.fromkeys([*filter(None, map(self._problem, self.missing)), *self.unmet]))

    def _check_level(self, level: Level, is_certain: bool) -> None:
        for node, needs in zip(level.nodes, port_needs(level), strict=True):
            if not node.reachable:
                continue
            runs = is_certain and all(ports >= {*level.nodes[at].ports} for at, ports in needs.items())
            known = {key: self._setting(_filled_part(node, key), Reading(node, key, runs)) for key in node.templates}
            if node.is_a(ListSettings):
                self._check_list_step(node, known, runs)
            # The exits of a Switch are its cases.
            for case in node.config.get("cases") or () if "value" in known and node.settings else ():
                self._check_choice(node, known["value"], str(case))
            if node.body:
                source = known.get("items", Known())
                if node.key:
                    # A key reads one row, also where the body gets batches of them.
                    self.elements[node] = source.entry()
                    self._setting(node.key.text, Reading(node, "key", runs and not source.is_selected))
                self.elements[node] = source if node.config.get("batch_size") else source.entry()
                self._check_level(node.body, runs and not source.is_selected)
                self._check_documents_are_read(node, source)
            if node.until:
                self._setting(node.config["until"], Reading(node, "until", runs))
            for policy in ("guardrail", "output_file", "fallback"):
                if getattr(node, policy):
                    self._setting(getattr(node.policies, policy), Reading(node, policy, runs))

    def _check_list_step(self, node: PlanNode, known: Mapping[str, Known], runs: bool) -> None:
        assert node.kind
        for key, local in node.kind.locals().items():
            if key in node.local_templates and local.of:
                source = known.get(local.of, Known())
                self.locals[node, key, local.name] = source.entry()
                self._setting(node.config[key], Reading(node, key, runs and not source.is_selected))
        if isinstance(node.settings, ListSettings) and node.settings.gives == "same rows":
            source = known.get("items", Known())
            is_selected = source.is_selected or "if" in node.local_templates
            self.kept_rows[node] = replace(source, value=[entry_of(source.value)], is_selected=is_selected)

    def _check_documents_are_read(self, loop: PlanNode, source: Known) -> None:
        """A model that is asked about a document which it was not given answers all the same."""
        first = next(alternatives(entry_of(source.value)))
        if not (isinstance(first, dict) and is_file(first.get("file"))):
            return
        name, steps = element_name(loop), [each for each in loop.walk() if each is not loop]
        read = {reference.name for each in steps for reference in each.references()}
        model = next((each for each in steps if each.kind and each.kind.info.name == "llm"), None)
        if model and read.isdisjoint({name, LOOP_INDEX}):
            message = (
                f"{quote(model.id)} is not given the document, so its answers would be made up. "
                f"Choose {name}.file under Attachments, or put {{{{ {name}.text }}}} in the prompt."
            )
            self.unmet.append(Problem("bad_config", model.id, message))

    def _setting(self, value: Any, reading: Reading) -> Known:
        if isinstance(value, dict | list):
            for leaf in value.values() if isinstance(value, dict) else value:
                self._setting(leaf, reading)
        elif isinstance(value, str) and "{{" in value:
            with suppress(TemplateError):
                parts = [
                    self._walk(parse(it.code), reading) if isinstance(it, Expression) else Known()
                    for it in split(value)
                ]
                for part in parts if self.has_decisions else ():
                    is_sure = reading.is_certain and not part.is_selected
                    self.unmet += written_whole(
                        part.value, reading.node, reading.setting, is_alone=len(parts) == 1, is_sure=is_sure
                    )
                return parts[0] if len(parts) == 1 else Known()
        return Known()

    def _walk(self, tree: nodes.Node, reading: Reading) -> Known:
        needed, maybe = replace(reading, is_optional=False), replace(reading, is_certain=False)
        start, keys = fixed_keys(tree)
        if keys:
            return self._read(self._walk(start, reading), keys, show(tree), reading)
        parts: list[tuple[nodes.Node, Reading]]
        match tree:
            case nodes.Name():
                return self._named(tree.name, reading)
            case nodes.Filter(node=nodes.Node() as subject):
                return self._filtered(tree, subject, reading)
            case nodes.Getitem(arg=nodes.Slice()):
                self._walk(tree.arg, needed)
                return self._walk(tree.node, reading)
            case nodes.Getitem():
                parts = [(tree.node, reading), (tree.arg, reading)]
            case nodes.Test() if tree.name in PRESENCE_TESTS:
                parts = [(tree.node, replace(reading, is_optional=True))]
            case nodes.CondExpr():
                parts = [(tree.test, needed), *((arm, maybe) for arm in (tree.expr1, tree.expr2) if arm)]
            case nodes.Compare(ops=[nodes.Operand(op="eq" | "ne", expr=other)]) if spelled_text(other):
                is_lowered = isinstance(tree.expr, nodes.Filter) and tree.expr.name == "lower"
                subject = getattr(tree.expr, "node", tree.expr) if is_lowered else tree.expr
                self._check_choice(reading.node, self._walk(subject, needed), spelled_text(other) or "")
                parts = []
            case nodes.And() | nodes.Or():
                parts = [(tree.left, needed), (tree.right, maybe)]
            case _:
                if isinstance(tree, nodes.Compare) and tree.ops[0].op in ("in", "notin"):
                    self.tested.add(spelled_text(tree.expr) or "")
                parts = [(child, needed) for child in tree.iter_child_nodes()]
        for part, its_reading in parts:
            self._walk(part, its_reading)
        return Known()

    def _check_choice(self, node: PlanNode, known: Known, wanted: str) -> None:
        choices = choices_of(known.value)
        if choices and wanted.strip().lower() not in (each.strip().lower() for each in choices):
            message = f"{quote(node.id)} looks for {quote(wanted)}, but the answer is one of {listed(choices)}."
            self.unmet.append(Problem("likely_mistake", node.id, message))

    def _filtered(self, tree: nodes.Filter, subject: nodes.Node, reading: Reading) -> Known:
        name, is_default = tree.name, tree.name in DEFAULTING
        known = self._walk(
            subject, replace(reading, is_optional=is_default or (reading.is_optional and name in PICKING))
        )
        for argument in tree.iter_child_nodes(only=("args", "kwargs")):
            inner = argument.value if isinstance(argument, nodes.Keyword) else argument
            self._walk(inner, replace(reading, is_certain=False) if is_default else replace(reading, is_optional=False))

        keywords = {
            each.key: each.value for each in tree.iter_child_nodes(only=("kwargs",)) if isinstance(each, nodes.Keyword)
        }
        first, second, *_ = (*map(spelled_text, tree.args), None, None)
        attribute = first if name in ("selectattr", "rejectattr", "groupby", "sum") else None
        if "attribute" in keywords:
            attribute = spelled_text(keywords["attribute"])
        if attribute:
            its_reading = replace(reading, is_optional="default" in keywords or second in PRESENCE_TESTS)
            written = f"{quote(attribute)} of each entry of {show(subject)}"
            picked = self._read(known.entry(), tuple(attribute.split(".", 100)), written, its_reading)
            if name == "map" and not its_reading.is_optional:
                return replace(picked, value=[picked.value])
        if name in PICKING:
            return known.entry()
        if name not in _KEEPING:
            return Known()
        return replace(known, value=[entry_of(known.value)], is_selected=known.is_selected or name in _SELECTING)

    def _read(self, known: Known, keys: KeyPath, written: str, reading: Reading) -> Known:
        def leads_somewhere(path: KeyPath) -> bool:
            return any(True for _ in values_at(known.value, path))

        def reached(path: KeyPath) -> Known:
            return replace(known, value=OneOf(lambda: values_at(known.value, path)))

        if reading.is_optional:
            self.tested.update(map(str, keys))
            return Known()
        if len(self.missing) >= MOST_MISSING:
            return Known()
        if leads_somewhere(keys):
            if self.has_decisions and reading.is_certain and not known.is_selected:
                self.unmet += reads_of_rejected(known.value, keys, written, reading.node)
            if self.reviews and reading.node.kind and reading.node.kind.info.name in ("http", "email"):
                self.unmet += reads_of_drafts(
                    self.plan, self.reviews, self.outputs, known.value, keys, written, reading.node
                )
            return reached(keys)
        found = next(length for length in reversed(range(len(keys))) if leads_somewhere(keys[:length]))
        holder, key = reached(keys[:found]), keys[found]
        # An index into lists that are all empty names no field.
        if not (isinstance(whole_number(key), int) and [] in alternatives(holder.value)):
            self.missing.append(Missing(reading, written, holder, key))
        return Known()

    def _named(self, name: str, reading: Reading) -> Known:
        node = reading.node
        if name == GUARDRAIL_NAME and reading.setting == "guardrail":
            return Known(self._output(node))
        if (node, reading.setting, name) in self.locals:
            return self.locals[node, reading.setting, name]
        inside = [node] if node.is_loop and reading.setting in ("until", "key") else []
        for loop in (*inside, *self.plan.loops_around(node)):
            if element_name(loop) == name:
                return self.elements.get(loop, Known())
        if writers := self.writers.get(name):
            return Known() if name in self.plan.inputs else Known(self._variable(name, writers))
        if name in self.plan.inputs and (file := self.files.get(name)):
            return Known(file.rows, file.name)
        if name in self.plan.nodes and name not in self.plan.inputs and name != SECRETS:
            return self.kept_rows.get(self.plan.nodes[name]) or Known(self._output(self.plan.nodes[name]))
        return Known()

    def _variable(self, name: str, writers: list[PlanNode]) -> Any:
        """Known only if all that is stored in it are outputs. A loop counts as writing what its body does."""
        storing = [node for node in writers if node.policies.output_variable == name]
        is_set = any(node.kind and name in node.kind.variables(node.config) for node in writers)
        return ANYTHING if is_set else OneOf(lambda: map(self._output, storing))

    def _output(self, node: PlanNode) -> Any:
        if node not in self.outputs:
            self.outputs[node] = (
                [self._entry(node, node.body)]
                if node.body
                else allowed_by(node.settings and node.settings.output_schema())
            )
            if has_exits(node) and isinstance(self.outputs[node], dict):
                self.outputs[node] = Decided(self.outputs[node])
                self.outputs[node].question = node
            if node.fallback:
                either = self.outputs[node], node.policies.fallback if node.fallback.constant else ANYTHING
                self.outputs[node] = OneOf(lambda: either)
        return self.outputs[node]

    def _entry(self, loop: PlanNode, body: Level) -> Any:
        collect = loop.config.get("collect")
        if collect == "row":
            outputs, layout = {member.id: self._output(member) for member in body.nodes}, RowLayout.of(loop)
            entry = outputs if len(outputs) != 1 else next(iter(outputs.values()))
            items = None if element_name(loop) is None else self.elements.get(loop, Known()).value
            return OneOf(lambda: (it if it is ANYTHING else layout.row(it, entry) for it in alternatives(items)))
        if len(body.nodes) < 2 or collect == "last":
            # An item also ends at a question whose Reject exit leads nowhere.
            ends = [
                each for each in body.nodes if each.back_ports or (has_exits(each) and REJECT not in dict(each.exits))
            ]
            return OneOf(lambda: map(self._output, ends))
        return {member.id if collect == "name" else str(member.position): self._output(member) for member in body.nodes}

    def _problem(self, missing: Missing) -> Problem | None:
        reading, holder, key = missing.reading, missing.holder, str(missing.key)
        is_certain = reading.is_certain and not holder.is_selected
        if not is_certain and self._is_tested(key):
            return None
        examples = list(islice(alternatives(holder.value), ROWS_LISTED_FROM))
        if why_no_text(examples[0], key):
            lack = f"{quote(reading.node.id)} reads {missing.written}, but none of the documents has a text."
            return Problem("likely_mistake", reading.node.id, f"{lack} {why_no_text(examples[0], key)}")
        keys = dict.fromkeys(name for example in examples if isinstance(example, dict) for name in example)
        lack = f"{holder.file} has no column {quote(key)}" if holder.file else f"there is no field {quote(key)}"
        if keys:
            advice = f"There are only {listed(keys)}.{suggestion(key, keys)}"
        else:
            advice = f"It is read from {_kind_of(examples[0])}, which has no fields."
        message = f"{quote(reading.node.id)} reads {missing.written}, but {lack}. {advice}"
        if holder.file:
            message += ' If it may be absent, add | default("").'
        # A condition may keep this file's rows away from the step. No answer ever has a field that its schema lacks.
        return Problem("missing_field" if is_certain or not holder.file else "likely_mistake", reading.node.id, message)

    def _is_tested(self, key: str) -> bool:
        try:
            return find_column(key, self.tested) is not None
        except CellError:
            return True


def _filled_part(node: PlanNode, setting: str) -> Any:
    is_schema = node.kind and node.kind.fillings().get(setting) == "choices"
    return [field.text for field in open_fields(node.config[setting])] if is_schema else node.config[setting]


def _kind_of(example: Any) -> str:
    return {str: "text", Choice: "text", list: "a list", bool: "true or false", int: "a number", float: "a number"}.get(
        type(example), "an empty value"
    )
