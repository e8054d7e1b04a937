"""What a Model step reads of its row. That is an example's input, and how a row is known to be an example."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from graph.files import has_fields
from graph.plan import PlanNode
from graph.values import as_text
from graph.wiring import element_name
from runtime.steps.llm import Llm

# The settings whose words the model is given about one row.
READ_BY_THE_MODEL = "prompt", "instructions", "expected_output", "attachments"

OutputOf = Callable[[str], Any]


def models_behind(loop: PlanNode, node: str | None) -> list[PlanNode]:
    """The Model steps that a result may come from: its own step, and those before it, nearest first."""
    assert loop.body
    if node not in loop.body.positions:
        return []
    step = loop.body.nodes[loop.body.positions[node]]
    return [each for each in (step, *loop.body.among(step.upstream)[::-1]) if each.is_a(Llm)]


class StepInputs:
    """`batch_columns` has, for an input of a batch, the column that it takes in place of that of its own name."""

    def __init__(self, loop: PlanNode, step: PlanNode, batch_columns: Mapping[str, str]) -> None:
        assert loop.body
        self._element, self._is_batch, self._batch_columns = element_name(loop), loop.is_batch, batch_columns
        self._earlier = loop.body.among(step.upstream)[::-1]
        self._reads: dict[str, set[str | None]] = defaultdict(set)
        for template in filter(None, map(step.templates.get, READ_BY_THE_MODEL)):
            for read in template.references:
                self._reads[read.name] |= {key and key.lower() for key, _ in read.keys} or {None}

    def of(self, item: Any, output_of: OutputOf) -> dict[str, Any]:
        """By the names of their columns. What comes from outside the loop is the same for every row, and left out."""
        return {name: value for root in self._reads for name, value in self._parts(root, item, output_of)}

    def names_cell(self, field: str) -> bool:
        """Whether the step reads that cell of the item by its name."""
        if self._is_batch:
            return any(self._batch_columns.get(root, root).lower() == field.lower() for root in self._reads)
        return field.lower() in self._reads.get(self._element or "", ())

    def _parts(self, root: str, item: Any, output_of: OutputOf) -> Iterator[tuple[str, Any]]:
        if source := next((each for each in self._earlier if root == each.id or root in each.variables), None):
            whole = output_of(source.id)
            if root not in (source.id, source.policies.output_variable) and has_fields(whole):
                whole = whole.get(root)
            yield from self._read(root, whole, f"{root}.")
        elif self._is_batch:
            column = self._batch_columns.get(root, root).lower()
            yield from ((root, cell) for name, cell in (item or {}).items() if name.lower() == column)
        elif root == self._element:
            yield from self._read(root, item, "")

    def _read(self, root: str, whole: Any, prefix: str) -> Iterator[tuple[str, Any]]:
        keys = self._reads[root]
        if has_fields(whole):
            yield from ((prefix + name, cell) for name, cell in whole.items() if None in keys or name.lower() in keys)
        else:
            yield root, whole


class ExampleRows:
    """Knows the rows whose input is that of one of a step's examples, for which the model was shown the answer."""

    def __init__(self, inputs: StepInputs, examples: list[Any]) -> None:
        self._inputs = inputs
        self._by_names: dict[tuple[str, ...], set[tuple[str, ...]]] = defaultdict(set)
        self._in_order: set[tuple[str, ...]] = set()
        for example in examples:
            texts = texts_of(example["input"])
            self._in_order.add(texts)
            if isinstance(example["input"], dict):
                self._by_names[tuple(example["input"])].add(texts)

    def holds(self, item: Any, output_of: OutputOf) -> bool:
        """Going by the values alone outlasts a renamed column, and by the names a prompt that reads other cells now."""
        read = self._inputs.of(item, output_of)
        if texts_of(read) in self._in_order:
            return True
        cells = item | read if has_fields(item) else read
        return any(
            all(name in cells for name in names) and tuple(as_text(cells[name]) for name in names) in known
            for names, known in self._by_names.items()
        )


def texts_of(input: Any) -> tuple[str, ...]:
    return tuple(map(as_text, input.values() if isinstance(input, dict) else [input]))
