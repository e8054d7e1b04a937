"""Makes examples for a Model step from rows whose right answers are known."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from graph.cells import Notation, number_in
from graph.plan import PlanNode
from graph.problems import Refusal
from graph.shapes import Shape
from graph.values import as_text, quote
from runtime.models.examples import Example, size_fault
from runtime.records import ItemPath
from runtime.steps.llm import Llm
from studio.flows.renaming import nodes_of, renamed_steps
from studio.reports.correcting import Cell
from studio.reports.items.columns import Column
from studio.reports.items.selection import comparable
from studio.reports.scoring.choice import scorer_for, scoring_of
from studio.reports.scoring.first_look import FirstLook, field_schema
from studio.reports.scoring.inputs import models_behind, texts_of
from studio.reports.scoring.verdicts import ScoredRow, decided, inputs_of
from studio.runs.models import Run
from studio.runs.paths import path_key, path_of
from studio.runs.reading import LoopReader
from studio.runs.status_chunks import holds_item


@dataclass(frozen=True)
class Addition:
    document: Any
    node: str
    """The step's id in that document."""
    examples: list[dict[str, Any]]
    """All that it now has."""
    added: int
    """The others were there already. One that takes the place of an example with the same input counts."""


class RowExamples:
    """`node` is the step's id in the run. By default it is the Model step that the scored result comes from."""

    def __init__(self, run: Run, loop: PlanNode, node: str | None) -> None:
        self.run, self.loop, self.scorer = run, loop, scorer_for(run, loop)
        steps = models_behind(loop, node or self.scorer.scoring.result.node)
        if not steps or node not in (None, steps[0].id):
            lack = f"has no Model step {quote(node)}" if node else "has no Model step behind the result that is scored"
            raise Refusal(f"The loop {quote(loop.id)} {lack}, and only a Model step takes examples.")
        self.step = steps[0]

    def added_to(self, document: Any, paths: Sequence[ItemPath]) -> Addition:
        """The document is the flow's draft, or was made from it. Raises Refusal unless every row can be added."""
        id, step = self._step_in(document)
        kept = {texts_of(each.input): each for each in step.examples or ()}
        new: dict[tuple[str, ...], Example] = {}
        for name, example in self._examples(paths):
            if fault := example.fault(step.answer_schema):
                raise Refusal(f"{name} cannot be an example: it {fault}.")
            if new.setdefault(texts_of(example.input), example).answer != example.answer:
                raise Refusal(f"{name} has the input of another chosen row, but another answer. Choose one of them.")
        examples = list((kept | new).values())
        if fault := size_fault(examples):
            raise Refusal(f"{fault} Choose fewer rows, or remove some examples from the step.")
        written = [each.model_dump() for each in examples]
        nodes = [
            node | {"config": node["config"] | {"examples": written}} if node["id"] == id else node
            for node in document["nodes"]
        ]
        return Addition(document | {"nodes": nodes}, id, written, sum(kept.get(key) != new[key] for key in new))

    def _step_in(self, document: Any) -> tuple[str, Llm]:
        flow = self.run.flow
        id = flow.ids_now(self.run.version, [self.step.id])[self.step.id]
        id = renamed_steps(flow.draft, document).get(id, id)
        node = nodes_of(document).get(id)
        if node is None or node["kind"] != Llm.info.name:
            raise Refusal(f"The draft no longer has the Model step {quote(self.step.id)}.")
        try:
            step = Llm.model_validate({key: value for key, value in node.get("config", {}).items() if key in _NEEDED})
        except ValidationError:
            step = None
        if step is None or step.schema_fault():
            raise Refusal(f"The step {quote(id)} has a problem in its settings. Fix that in the editor first.")
        return id, step

    def _examples(self, paths: Sequence[ItemPath]) -> list[tuple[str, Example]]:
        """Each with its row's name, in item order."""
        for path in paths:
            if not holds_item(self.run.pk, self.loop.id, path):
                raise Refusal(f"The run has no {_named(path).lower()} in the loop {quote(self.loop.id)}.")
        keys, inputs = sorted({path_key(path) for path in paths}), inputs_of(self.run, self.loop, self.step)
        items, found = dict(LoopReader(self.run.pk, self.loop.id).items(keys)), []
        for row in list(self.scorer.rows(keys)):
            name, read = _named(path_of(row.key)), inputs.of(items.get(row.key), row.output)
            if not any(texts_of(read)):
                raise Refusal(f"{name} cannot be an example: the step's prompt reads nothing of it that has a value.")
            found.append((name, Example(input=read, answer=self._answer(row, name))))
        return found

    def _answer(self, row: ScoredRow, name: str) -> Any:
        """Only the fields that are known to be right. The model's own reason for a wrong label would teach that."""
        known, result = decided(row.steps, self.step.id), self.scorer.scoring.result
        if result.node == self.step.id and row.verdict != "no_expected" and result.field not in known:
            schema = field_schema(self.run, self.loop, result, path_of(row.key))
            known[result.field] = _as_answer(row.expected, schema, self.run.notation)
        if not known:
            raise Refusal(f"{name} cannot be an example: it has no expected answer. Correct or confirm it first.")
        return known.get(None, known)


# Other settings may be templates or half typed, and have no bearing on the examples.
_NEEDED = "prompt", "schema", "examples"


def _named(path: ItemPath) -> str:
    return "Item " + ".".join(f"{index + 1:,}" for index in path)


def labelled_answer(cell: Cell) -> Any:
    """The row's label as that cell would hold it. None if it is blank, or the cell is scored against no column."""
    run, loop, result = cell.run, cell.loops[-1], Column(cell.node.id, cell.field)
    labels = scoring_of(FirstLook(run, loop), result).expected
    label = labels and labels.part_of(dict(LoopReader(run.pk, loop.id).items([cell.key])).get(cell.key))
    if label is None or not comparable(label, run.notation):
        return None
    # A step without a schema, such as Python, goes by the sort of value that it gave.
    sorts: dict[type, str] = {bool: "boolean", int: "number", float: "number"}
    schema = cell.shown()["schema"] or {"type": sorts.get(type(cell.own), "string")}
    return _as_answer(label, schema, run.notation)


def _as_answer(label: Any, schema: dict[str, Any], notation: Notation) -> Any:
    """A sheet's cell as the step would have to answer it: with a choice's own spelling, or as a number."""
    same, shape = comparable(label, notation), Shape.of_schema(schema)
    if isinstance(choices := schema.get("enum"), list):
        return next((choice for choice in choices if comparable(choice, notation) == same), label)
    if shape.type == "number" and (number := number_in(label, notation)) is not None:
        return number
    if shape.type == "boolean":
        return {"true": True, "false": False}.get(same, label)
    if shape.type == "text":
        return same if shape.is_date else as_text(label).strip()
    return label
