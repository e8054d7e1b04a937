"""One notation for a form's run, in which the person's cells and the author's each keep their own meaning.

Only a text with two readings, such as 1.250 or 03/04/2025, depends on the notation. So it is taken from those who have
such a text where the flow reads it, and what the others' cells show does not count.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from graph.cells import Inference, Notation, NotationEvidence, infer_notation
from graph.cells.columns import bare_name
from graph.plan import Plan
from graph.values import quote
from runtime.datasets.indexed import indexed
from runtime.steps.start import Start
from runtime.tables.notation import columns_of
from studio.execution.starting.run_requests import RunRequest
from studio.flows.attachments.attaching import InputFile
from studio.flows.callers import published_flows
from studio.forms.access import contact_for
from studio.forms.fields import traced
from studio.forms.tracing import rows_of
from studio.triggers.models import Trigger

Setting = Literal["decimal", "dates"]
SETTINGS: tuple[Setting, ...] = ("decimal", "dates")

# Unless a filter is told how to read it.
_QUOTED = re.compile(r"""["']([^"'{}]{1,40})["'](?!\s*\|\s*(?:date\(\s*["'\w]|float\(\s*decimal))""")
_WAYS = {
    "point": "with a decimal point",
    "comma": "with a decimal comma",
    "day_first": "with the day first",
    "month_first": "with the month first",
}
_CHOICES = {"decimal": "Decimal sign", "dates": "Dates"}
_REMEDIES = {
    "decimal": "Write such numbers without a sign between thousands, and with other than three decimals",
    "dates": "Write such dates with the year first, like 2025-03-21",
}


class Clash(Exception):
    def __init__(self, field: str | None, message: str) -> None:
        super().__init__(message)
        self.field = field


@dataclass
class _Texts:
    """Some that are written in one way."""

    field: str | None
    """None for the author's, of which the person is told nothing."""
    pages: Iterable[list[Any]]
    notation: Notation
    file: str | None = None

    @cached_property
    def _found(self) -> Inference:
        evidence = NotationEvidence()
        for page in self.pages:
            for name, cells in columns_of(page).items():
                evidence.add(name, cells)
        return evidence.infer()

    def ambiguous(self, setting: Setting) -> str | None:
        return self._found.ambiguous_number if setting == "decimal" else self._found.ambiguous_date

    def way(self, setting: Setting) -> str:
        return _way(self.notation, setting)


def _way(notation: Notation, setting: Setting) -> str:
    return getattr(notation, setting) or ("point" if setting == "decimal" else "unsure")


def in_one_notation(form: Trigger, request: RunRequest, plan: Plan, given: Iterable[str]) -> dict[str, InputFile]:
    """The request's sources, with the run's notation. `given` names the inputs that the person gave. Raises Clash."""
    texts, settled = list(_texts_of(form, request, plan, set(given))), dict[str, str]()
    for setting in SETTINGS:
        if all(each.way(setting) == _way(request.notation, setting) for each in texts):
            continue
        depending = [each for each in texts if each.ambiguous(setting)]
        ways = {each.way(setting) for each in depending}
        if len(ways) > 1 and (own := [each for each in depending if each.field]):
            unsure = (each for each in own if each.way(setting) == "unsure")
            raise _clash(form, setting, next(unsure, own[-1]), depending)
        if ways:
            settled[setting] = "unsure" if len(ways) > 1 else ways.pop()
    return {name: {**file, "notation": file["notation"] | settled} for name, file in request.sources.items()}


def _texts_of(form: Trigger, request: RunRequest, plan: Plan, given: set[str]) -> Iterator[_Texts]:
    """What the author's texts do not show themselves, they mean as in the author's own runs, with the sample."""
    files = {name: Notation.from_json(file["notation"]) for name, file in request.sources.items()}
    if not files:
        return
    attached = form.flow.attachments.filter(input__in=plan.inputs).values_list("notation", flat=True)
    authors = Notation.shared_by(map(Notation.from_json, attached))
    persons = Notation.shared_by(files[name] for name in files.keys() & given)
    found = traced(plan, {name: rows_of(name) for name in files}, (), published_flows(form.workspace)).findings
    for name, notation in files.items():
        reads = (read.keys for read in found.reads if read.input == name)
        read = {bare_name(each) for keys in reads for each in (keys[0], keys[0].removesuffix("_2"), ".".join(keys))}
        pages = _pages(request.inputs[name], None if name in found.used_whole else read)
        if name in given:
            yield _Texts(name, pages, notation, request.sources[name]["name"])
        else:
            yield _Texts(None, pages, notation.or_else(authors))
    values = {name: declared.default for name, declared in plan.inputs.items()} | dict(request.inputs)
    yield from (_Texts(name, [[values[name]]], persons) for name in values if name in given and name not in files)
    settings = (node.config for node in plan.nodes.values() if not node.is_a(Start))
    fixed = [*(value for name, value in values.items() if name not in {*given, *files}), *_written_in(settings)]
    yield _Texts(None, [fixed], authors.or_else(infer_notation(columns_of(fixed).values()).notation))


def _pages(rows: Any, columns: set[str] | None) -> Iterator[list[Any]]:
    for page in indexed(rows).pages():
        if columns is None:
            yield page
        else:
            objects = [row for row in page if isinstance(row, Mapping)]
            read = sorted(name for name in {name for row in objects for name in row} if bare_name(name) in columns)
            yield [{name: row.get(name) for name in read} if isinstance(row, Mapping) else row for row in page]


def _written_in(settings: Iterable[Any]) -> Iterator[str]:
    """The plain texts of steps' settings, and those in quotes in their expressions."""
    for texts in columns_of(list(settings)).values():
        for text in texts:
            yield from _QUOTED.findall(text) if "{{" in text else [text]


def _clash(form: Trigger, setting: Setting, own: _Texts, depending: list[_Texts]) -> Clash:
    cell, way = quote(own.ambiguous(setting) or ""), own.way(setting)
    if way == "unsure":
        advice = f'Choose "{_CHOICES[setting]}" under the file' if own.file else _REMEDIES[setting]
        return Clash(own.field, f"{cell}{f' in {own.file}' if own.file else ''} can be read in two ways. {advice}.")
    other = next(each for each in depending if each.way(setting) != way)
    theirs = other.file or ("what you typed" if other.field else "the form's own data")
    return Clash(
        own.field,
        f"{own.file or 'This'} has {cell}, written {_WAYS[way]}. One run cannot read that together with {theirs}, "
        f"which is written {'in another way' if other.way(setting) in _WAYS else 'in a way that is not known'}. "
        f"{_REMEDIES[setting]}, or ask {contact_for(form)}.",
    )
