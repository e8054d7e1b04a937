"""What a form asks for: a field for each input that its trigger does not fix, and the columns of each list."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from graph.cells.columns import bare_name
from graph.files import is_file
from graph.inputs import Input, InputType
from graph.plan import Plan
from graph.possible import ANYTHING
from graph.problems import Refusal
from studio.execution.starting.run_requests import plan_of_version
from studio.flows.attachments.attaching import attached_columns
from studio.flows.callers import published_flows
from studio.forms.tracing import ColumnRead, Findings, Trace, rows_of
from studio.triggers.models import Trigger


@dataclass(frozen=True)
class NeededColumn:
    name: str
    required: bool
    is_exact: bool = False
    """The flow finds it only as it is spelt here."""
    holders: tuple[str, ...] = ()
    """For `address.city`: a column of objects, `address`, does as well."""
    one_of: tuple[str, ...] = ()
    """It is optional here, but one of these lists, which are joined, must have it."""


@dataclass(frozen=True)
class Field:
    name: str
    type: InputType
    required: bool
    default: Any = None
    columns: list[NeededColumn] = field(default_factory=list)
    added_columns: list[str] = field(default_factory=list)
    """The flow reads these from the rows, but adds them itself. A column of the file must not stand in for one."""
    takes_documents: bool = False
    takes_sheets: bool = True
    """Also where the sample is documents, if the flow reads no more of them than a sheet's columns can hold."""
    reads_whole_rows: bool = False

    @property
    def label(self) -> str:
        words = self.name.replace("_", " ").strip() or self.name
        return words[0].upper() + words[1:]


def traced(plan: Plan, lists: Mapping[str, Any], fixed: Iterable[str], flows: Mapping[str, int]) -> Trace:
    """`lists` holds the outlines of the inputs that have one, and `flows` the versions that the plan's steps run."""

    def child_plan(name: str) -> Plan | None:
        try:
            return plan_of_version(flows[name]) if name in flows else None
        except Refusal:
            return None

    return Trace(plan, lists, set(fixed), Findings(child_plan))


def fields_of(form: Trigger, plan: Plan) -> list[Field]:
    """Of the author's sample files, only the headings are looked at, and only to settle where a column comes from."""
    fixed = {*form.inputs, *form.from_flow}
    asked = {name: declared for name, declared in plan.inputs.items() if name not in fixed}
    attached = {name: file.rows for name, file in attached_columns(form.flow).items()}
    outlines = {name: _outline_of(plan.inputs[name].default) for name in form.from_flow if name in plan.inputs}
    outlines |= {name: attached[name] for name in form.from_flow if name in attached}
    outlines |= {name: _outline_of(value) for name, value in form.inputs.items()}
    outlines |= {name: rows_of(name) for name, declared in asked.items() if declared.type in ("list", "any")}
    findings = traced(plan, outlines, fixed, published_flows(form.workspace)).findings
    with_files = {*form.flow.attachments.values_list("input", flat=True), *findings.lists}
    fields = []
    for name, declared in asked.items():
        if declared.type == "list" or (declared.type == "any" and (name in with_files or _is_list(declared))):
            sample = attached.get(name) or _outline_of(declared.default)
            fields.append(_list_field(name, declared, findings, sample[0] if isinstance(sample, list) else None))
        else:
            fields.append(Field(name, declared.type, not declared.has_default, declared.default))
    return fields


def _is_list(declared: Input) -> bool:
    return isinstance(declared.default, list)


def _outline_of(value: Any) -> Any:
    """Of a list of objects, one row with all its columns. Nothing else is looked into."""
    if isinstance(value, list) and value and all(isinstance(row, dict) for row in value):
        return [{column: ANYTHING for row in value for column in row}]
    return ANYTHING


def _list_field(name: str, declared: Input, findings: Findings, sample: Mapping[str, Any] | None) -> Field:
    """A default that has entries is a sample too, and never stands in for the person's file."""
    by_column: dict[str, list[ColumnRead]] = {}
    headings, added = None if sample is None else set(map(bare_name, sample)), list[str]()
    for read in (each for each in findings.reads if each.input == name):
        if read.second_of and bare_name(read.keys[0]) not in (headings or ()):
            added.append(read.keys[0])
            read = replace(read, keys=(read.second_of,), in_doubt=False)
        is_document = bare_name(read.keys[0]) == "file" and read.reading.setting == "attachments"
        by_column.setdefault("file" if is_document else bare_name(".".join(read.keys)), []).append(read)
    tested, columns = set(map(bare_name, findings.tested)), []
    for bare, reads in by_column.items():
        if headings is None or headings.isdisjoint({bare, bare_name(reads[0].keys[0])}):
            sure = [read for read in reads if not read.in_doubt]
        else:
            sure = reads
        spelt = next((read for read in reads if read.is_exact), reads[0])
        written = ".".join(spelt.keys)
        if not sure and (headings is not None or any(read.is_joined for read in reads)):
            added.append(written)
        else:
            is_tested = bare in tested or bare_name(spelt.keys[-1]) in tested
            needing = (read.reading for read in sure if not read.reading.is_optional)
            required = any(reading.is_certain or not is_tested for reading in needing)
            holders = tuple(".".join(spelt.keys[:length]) for length in range(1, len(spelt.keys)))
            shared = (read for read in reads if read.one_of and not read.reading.is_optional)
            one_of = next((read.one_of for read in shared if read.reading.is_certain or not is_tested), ())
            columns.append(NeededColumn(written, required, spelt.is_exact, holders, () if required else one_of))
    attaches = any(read.reading.setting == "attachments" for read in by_column.get("file", ()))
    return Field(
        name,
        "list",
        required=not declared.has_default or bool(declared.default),
        columns=columns,
        added_columns=added,
        takes_documents=attaches or bool(sample and is_file(sample.get("file"))),
        takes_sheets=not (attaches and any(each.required for each in columns)),
        reads_whole_rows=name in findings.used_whole,
    )
