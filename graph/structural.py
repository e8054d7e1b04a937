"""The settings of the kinds that shape a flow, and which the validator therefore knows."""

from collections.abc import Iterator
from typing import Any, ClassVar, Literal

from graph.inputs import Input
from graph.kinds import Condition, Kind, Name, setting
from graph.values import quote

MAX_ITERATIONS = 1_000_000
MAX_CONCURRENCY = 1_000
MAX_LOOP_DEPTH = 8
# A batch puts one more loop around a flow.
LONGEST_PATH = MAX_LOOP_DEPTH + 1
BODY, AFTER = "body", "after"
DEFAULT_LOOP_VAR = "item"
# The element of a batch. It is no name that an expression could read, so it hides none of the flow's own.
BATCH_ROW = "(row)"
LOOP_INDEX, LOOP_TOTAL = "loop_index", "loop_total"
LOOP_OUTPUTS, LOOP_ERRORS = LOOP_RESULTS = "loop_outputs", "loop_errors"

Collect = Literal["row", "position", "name", "last"]


class StartSettings(Kind):
    inputs: dict[Name, Input] = setting("Inputs", {}, widget="inputs")

    def faults(self) -> Iterator[str]:
        for name, declared in self.inputs.items():
            if declared.has_default:
                try:
                    declared.convert(declared.default)
                except ValueError as error:
                    yield f"the default of input {quote(name)} {error}"


class LoopSettings(Kind):
    mode: Literal["linked", "count"] = setting("Mode", labels={"linked": "Linked", "count": "Count"})
    items: Any = setting(
        "List",
        None,
        fill="passed",
        widget="source",
        when={"mode": "linked"},
        description="The body runs once for each element.",
    )
    count: int | None = setting("Times", None, ge=0, when={"mode": "count"})
    concurrency: int = setting("Items at once", 1, ge=1, le=MAX_CONCURRENCY)
    on_error: Literal["stop", "continue"] = setting(
        "When an item fails", "stop", labels={"stop": "Stop the loop", "continue": "Record it and go on"}
    )
    limit: int | None = setting("Only the first", None, fill="number", ge=0, description="Leave empty for all.")
    max_iterations: int = setting(
        "Most iterations",
        1000,
        fill="number",
        ge=1,
        le=MAX_ITERATIONS,
        description="A guard: a longer list fails before its first item. It is never cut short.",
    )
    collect: Collect = setting(
        "Each result holds",
        "position",
        advanced=True,
        labels={
            "row": "The item's columns, and every step",
            "position": "Every step, by position",
            "name": "Every step, by name",
            "last": "The last step",
        },
    )
    loop_var: Name = setting("Name of the element", DEFAULT_LOOP_VAR, advanced=True, when={"mode": "linked"})
    key: str | None = setting(
        "Identify rows by",
        None,
        fill="text",
        widget="line",
        advanced=True,
        when={"mode": "linked"},
        description="Such as {{ item.order }}. A row whose other cells change is then still the same row, "
        "and nothing is sent or asked for it again.",
    )
    batch_size: int | None = setting(
        "Batch size",
        None,
        fill="number",
        ge=1,
        advanced=True,
        when={"mode": "linked"},
        description="The body gets lists of this many elements.",
    )
    max_failures: int | None = setting(
        "Most failures",
        None,
        fill="number",
        ge=0,
        advanced=True,
        when={"on_error": "continue"},
        description="The loop fails once more items than this have failed.",
    )
    until: Condition | None = setting(
        "Until",
        None,
        fill="condition",
        widget="condition",
        advanced=True,
        description="Checked after each iteration; true ends the loop. Items then run one at a time.",
    )

    def faults(self) -> Iterator[str]:
        if self.mode == "count" and self.count is None:
            yield '"count" (Times) is missing. Say how many times the body should run.'
        if self.loop_var in (LOOP_INDEX, LOOP_TOTAL, *LOOP_RESULTS):
            yield (
                f'"loop_var" (Name of the element) cannot be {quote(self.loop_var)}, which the loop sets itself. '
                "Pick another name."
            )
        if self.until is not None and self.concurrency > 1:
            yield '"until" needs one item at a time. Set "concurrency" (Items at once) to 1, or remove "until".'

    def output_schema(self) -> Any:
        return {"type": "array"}


class ListSettings(Kind):
    """A step that makes a list from a list."""

    gives: ClassVar[Literal["same rows", "joined rows", "groups", "parts"]]
    """With "same rows", each is one of `items`, unchanged."""

    items: Any = setting("List", fill="passed", widget="source")

    def example(self, rows: dict[str, Any]) -> Any:
        """A row of the output, from a row of each setting that holds a list. Any part of those may be a placeholder."""
        return rows["items"]

    def output_schema(self) -> Any:
        return {"type": "array"}
