"""What a person gets of a job's results: the author's own downloads, without the flow's workings."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

from graph.column_choices import ColumnChoices
from graph.datasets import LISTS
from graph.files import has_fields
from graph.plan import PlanNode
from graph.possible import ANYTHING, entry_of
from graph.text import shortened_with_length
from graph.values import as_text
from runtime.spill import SpillMap
from studio.execution.pins import pins_of
from studio.execution.recording.files import zipped_files
from studio.flows.callers import published_flows
from studio.forms.access import Job
from studio.forms.fields import traced
from studio.forms.fixed_lists import private_outlines
from studio.forms.private import Public
from studio.forms.tracing import inputs_in, inputs_of_row, rows_of
from studio.reports.items.cell_text import readable
from studio.reports.items.columns import Column
from studio.reports.items.correction_marks import FLAGGED, STALE
from studio.reports.items.export import export
from studio.reports.items.export_rows import Redaction
from studio.reports.items.layout import Layout
from studio.reports.items.selection import Selection
from studio.reports.values.export import export_value, has_new_rows
from studio.reports.values.keys import ColumnKeys
from studio.reports.values.origins import origin_of, step_at
from studio.reports.values.places import Place, value_at
from studio.runs import slots
from studio.runs.causes import PARTLY, UNKNOWN, in_plain_words
from studio.runs.models import MOVING, Iteration, RunFile, Status
from studio.runs.new_rows import new_rows
from studio.runs.outline import outline_of

SHEETS = ("xlsx", "csv")
LONGEST_ANSWER = 20_000
MOST_PARTS = 20
_ENDINGS = {
    STALE: "An editor has corrected a value that later results were made from.",
    FLAGGED: "This row has changed since an editor corrected it, so the correction may no longer fit.",
}


@dataclass(frozen=True)
class Download:
    key: str
    label: str
    formats: tuple[str, ...]
    write: Callable[[Any, bool], Iterator[bytes]]
    """Takes the format, and whether to give only the new rows."""
    has_new_rows: bool = False


class Results:
    def __init__(self, job: Job) -> None:
        self.run, self.plan = job.latest, outline_of(job.latest)
        self.own_files = job.own_files
        flows = {**published_flows(job.form.workspace), **pins_of(self.run)["flows"]}
        outlines = {name: rows_of(name) for name in self.own_files}
        fixed = self.plan.inputs.keys() - job.first.entered
        if lists := {name: value for name in fixed if isinstance(value := self._input(name), LISTS)}:
            followed = traced(self.plan, outlines | {name: rows_of(name) for name in lists}, fixed, flows).findings
            firsts = (row for name in self.own_files for row in self._input(name)[:1] if isinstance(row, dict))
            own_columns = [column for row in firsts for column in row]
            outlines |= private_outlines(self.plan, lists, fixed, followed, own_columns)
        self._trace = traced(self.plan, outlines, fixed, flows)

    def _input(self, name: str) -> Any:
        slot = self.run.inputs.get(name)
        return slots.stored_content(slot) if slot else self.plan.inputs[name].default

    def has_own_rows(self, step: PlanNode) -> bool:
        return self._trace.is_from(step, self.own_files)

    def rows_of(self, loop: PlanNode) -> Any:
        """The outline of the rows that a loop goes through."""
        element = self._trace.elements[loop].value if loop in self._trace.elements else ANYTHING
        return entry_of(element) if loop.config.get("batch_size") else element

    def downloads(self) -> list[Download]:
        """The result first."""
        run, found = self.run, list[Download]()
        if run.status in MOVING:
            return []
        result_loop = self._result_loop()
        if self._step and not result_loop:
            found += self._of_output()
        own = [node for node in self.plan.top.nodes if node.id in run.loops and inputs_in(self.rows_of(node))]
        # The loop with the most rows, and of equal ones the last, whose rows hold the others' results.
        if loop := result_loop or max(reversed(own), key=lambda node: run.loops[node.id]["total"], default=None):
            label = "Row by row" if found else "Results"
            found.append(Download("rows", label, SHEETS, partial(self._table, loop), bool(new_rows(run, loop.id))))
        if RunFile.objects.filter(run=run).exists():
            found.append(Download("files", "Files", ("zip",), lambda *_: zipped_files(run)))
        return found

    def answer(self) -> str | None:
        """All of the output but its lists, which are downloads."""
        if not self._step or isinstance(self._output, LISTS):
            return None
        return shortened_with_length(self._text(), LONGEST_ANSWER) or None

    @cached_property
    def _step(self) -> PlanNode | None:
        """The one whose output is the run's."""
        has_output = self.run.status in (Status.SUCCEEDED, Status.PARTIAL)
        return step_at(self.run, self.plan, Place()) if has_output else None

    @cached_property
    def _output(self) -> Any:
        return value_at(self.run, Place())

    @cached_property
    def _outline(self) -> Any:
        assert self._step
        return self._trace.collected(self._step)

    def _result_loop(self) -> PlanNode | None:
        """The loop whose entries are the output. Its table has the same results, beside the items' own columns."""
        if not self._step:
            last = max((node for node in self.plan.top.nodes if node.reachable), key=lambda node: node.position)
            return last if last.id in self.run.loops else None
        origin = isinstance(self._output, LISTS) and origin_of(self.run, self.plan, Place(), self._output)
        return origin.loop if origin and origin.is_whole else None

    def _of_output(self) -> Iterator[Download]:
        value, public = self._output, Public(self._outline)
        if isinstance(value, LISTS):
            yield self._list_at(Place(), "result", "Results", public)
            return
        lists = [name for name, part in value.items() if _is_sheet(part)] if has_fields(value) else []
        for name in [name for name in lists if not public.at(name).is_private][:MOST_PARTS]:
            label = name.replace("_", " ").capitalize()
            yield self._list_at(Place(path=(name,)), f"result.{name}", label, public.at(name))
        if text := self._text():
            yield Download("result", "Answer", ("md",), lambda *_: iter([text.encode(errors="backslashreplace")]))

    def _text(self) -> str:
        value, public = self._output, Public(self._outline)
        if not has_fields(value):
            return _written(public(value))
        fields = public({name: part for name, part in value.items() if not _is_sheet(part)}) or {}
        texts = {name: _written(part) for name, part in fields.items()}
        return "\n".join(f"{name}:\n{text}\n" if "\n" in text else f"{name}: {text}" for name, text in texts.items())

    def _list_at(self, place: Place, key: str, label: str, public: Public) -> Download:
        def write(format: Any, only_new: bool) -> Iterator[bytes]:
            choices = None
            if origin := origin_of(self.run, self.plan, place, value_at(self.run, place)):
                keys, rows = ColumnKeys(self.run, self.plan, origin), self._entries_at(place)
                choices = self._with_own_headings(keys.layout(None).choices, rows, keys.prefix)
            redaction = Redaction(public.at(None), {}, self._plain_error)
            return export_value(self.run, place, format, choices=choices, only_new=only_new, redaction=redaction)

        return Download(key, label, SHEETS, write, has_new_rows(self.run, place))

    def _entries_at(self, place: Place) -> Any:
        outline = self._outline
        for key in place.path:
            outline = outline.get(key, ANYTHING) if isinstance(outline, dict) else ANYTHING
        return entry_of(outline)

    def _table(self, loop: PlanNode, format: Any, only_new: bool) -> Iterator[bytes]:
        assert loop.body
        outputs = {step.id: Public(self._trace.collected(step)) for step in loop.body.nodes}
        hidden = [Column(step) for step, output in outputs.items() if output.is_private]
        hidden += (Column(step, name) for step, output in outputs.items() for name in output.private_fields())
        item = self._trace.elements[loop].value
        choices = self._with_own_headings(Layout.of(self.run, self.plan, loop).choices, item, "item")
        choices = choices.model_copy(update={"shown": choices.shown | {column.key: False for column in hidden}})
        selection = Selection(loop.id, status="new" if only_new else None)
        redaction = Redaction(Public(item), outputs, self._plain_error)
        return export(self.run, loop, selection, format, choices=choices, redaction=redaction)

    def _with_own_headings(self, choices: ColumnChoices, row: Any, prefix: str) -> ColumnChoices:
        """A column that was matched to two of the flow's is there twice, and is given once."""
        names, shown = dict(choices.names), dict(choices.shown)
        for input in reversed(inputs_of_row(row)):
            for column, heading in self.run.sources[input].get("headings", {}).items():
                if heading is None:
                    shown[f"{prefix}.{column}"] = False
                else:
                    names[f"{prefix}.{column}"] = heading
        return choices.model_copy(update={"names": names, "shown": shown})

    def _plain_error(self, status: str | None, error: str | None) -> str | None:
        """A row's further lines are about the steps that fell back."""
        if not error or status != "failed":
            return error and _ENDINGS.get(status or "", PARTLY)
        return self._by_error.get(_first_line(error)) or UNKNOWN

    @cached_property
    def _by_error(self) -> SpillMap[str]:
        """A list's rows know their errors, but not their causes."""
        found, failed = SpillMap[str](), Iteration.objects.filter(run=self.run, status="failed")
        for error, cause in failed.values_list("error", "cause").iterator():
            found.put(_first_line(error), in_plain_words(cause))
        return found


def _first_line(text: str) -> str:
    return text.partition("\n")[0]


def _is_sheet(value: Any) -> bool:
    """A few plain values read better as a line of the answer."""
    return isinstance(value, LISTS) and (
        len(value) > MOST_PARTS or any(isinstance(each, dict | list) for each in value)
    )


def _written(value: Any) -> str:
    plain = readable(value)
    return json.dumps(plain, ensure_ascii=False, indent=2, default=list) if isinstance(plain, dict) else as_text(plain)
