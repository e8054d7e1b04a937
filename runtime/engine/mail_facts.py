"""The data behind a mail besides its row's cells: the run's inputs, and what its steps have fetched."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple

from graph.datasets import Dataset
from graph.files import has_fields, is_file
from graph.large_values import ordered_digest
from graph.plan import Plan, PlanNode
from runtime.calls.reuse import step_digest
from runtime.corrections.rows import DIGEST_LENGTH, WHOLE, Reads, digest_of, is_date
from runtime.frames import Frame

Bearing = Literal["value", "holder", "opaque", "unread"]
"""What a change in it means. In a "value" it is news. In a "holder" it may be in a part that the mail does not read.
In what is "opaque" it may be no more than the work of an edited prompt, or an export's date."""


class Fact(NamedTuple):
    digest: str
    bearing: Bearing


def tidied(cell: Any) -> Any:
    if not isinstance(cell, str):
        return cell
    return " ".join((cell.lower() if "@" in cell else cell).split())


def _is_plain(value: Any) -> bool:
    return isinstance(value, str | int | float | None)


def _is_a(node: PlanNode, *kinds: str) -> bool:
    return bool(node.kind and node.kind.info.name in kinds)


class MailFacts:
    """For one step. `readers` are that step and those that its words come from, also in an earlier loop."""

    def __init__(self, plan: Plan, node: PlanNode, readers: Sequence[PlanNode], *, is_child: bool) -> None:
        self._node, self._is_child = node, is_child
        self.recipe = ordered_digest(sorted(set(map(step_digest, readers))))[:DIGEST_LENGTH]
        """It changes when one of those steps is edited."""
        references = [read for each in readers for read in each.references()]
        columns = {name for loop in plan.loops_around(node) if loop.body for name in loop.body.input_columns}
        self._inputs = {name: Reads.through(references, name) for name in plan.inputs.keys() - columns}
        fetching = (each for each in readers if any(_is_a(it, "http", "subflow") for it in each.walk()))
        self._fetched = {each: Reads.through(references, each.id) for each in fetching}
        self._last: dict[str, tuple[Any, dict[str, Fact]]] = {}

    def of(self, frame: Frame, top: Frame, made: dict[str, Any]) -> dict[str, Fact]:
        """`made` has the outputs that earlier loops have put into the row. It may block."""
        facts: dict[str, Fact] = {}
        for name, reads in self._inputs.items():
            value = top.inherited.get(name)
            if self._is_child:
                # Its other inputs are part of its row.
                cells = value.items() if has_fields(value) else ()
                dates = ((at, it) for at, it in cells if at in reads and not reads.names(at) and is_date(it))
                facts |= {f"{name}.{at}": Fact(digest_of(it), "opaque") for at, it in dates}
            elif _is_plain(value):
                facts[name] = Fact(digest_of(tidied(value)), "value" if WHOLE in reads else "unread")
            elif WHOLE in reads:
                facts |= self._parts(name, value, reads, None)
        lookup = frame.scope(self._node.upstream)
        for step, reads in self._fetched.items():
            value, parts = (made[step.id], Reads([None])) if step.id in made else (lookup(step.id), reads)
            if _is_plain(value) or isinstance(value, dict | list | Dataset):
                facts |= self._parts(step.id, value, parts, step)
        return facts

    def _parts(self, name: str, value: Any, reads: Reads, step: PlanNode | None) -> dict[str, Fact]:
        """A value that all rows share is read once."""
        last = self._last.get(name)
        if not last or last[0] is not value:
            is_opaque = step is not None and not _is_a(step, "http")
            parts = _read_parts(name, value, reads, is_reply=bool(step) and not is_opaque)
            last = self._last[name] = value, {at: _fact(part, is_opaque=is_opaque) for at, part in parts}
        return last[1]


def _read_parts(name: str, value: Any, reads: Reads, *, is_reply: bool) -> Iterator[tuple[str, Any]]:
    if not has_fields(value):
        yield name, value
        return
    yield from ((f"{name}.{key}", part) for key, part in value.items() if reads.names(key))
    # A reply's headers hold the time.
    rest = {key: part for key, part in value.items() if key in reads and not (is_reply and key == "headers")}
    if not all(map(reads.names, rest)):
        yield name, rest


def _fact(value: Any, *, is_opaque: bool) -> Fact:
    if _is_plain(value) or is_file(value):
        return Fact(digest_of(tidied(value)), "opaque" if is_opaque else "value")
    return Fact(ordered_digest(value)[:DIGEST_LENGTH], "opaque" if is_opaque else "holder")
