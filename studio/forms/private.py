"""What a flow's results hold of its workings, such as a prompt that a Text step has written, and leaving that out.

A loop collects the output of every step in its body, so its author never chose to hand those on. What an Output step
or a later step asks for by name is a result, and stays.
"""

from collections.abc import Collection, Iterable, Iterator
from typing import Any, NamedTuple

from graph.datasets import LISTS
from graph.plan import Plan, PlanNode
from graph.possible import alternatives
from graph.templates import Reference, compile_value
from graph.wiring import element_name
from runtime.steps.code import Code
from runtime.steps.http import Http
from runtime.steps.llm import Llm
from runtime.steps.set import SetVariables
from runtime.steps.subflow import Subflow
from runtime.steps.template import Text
from studio.forms.python_reads import writes_words

PRIVATE = object()
"""In an outline of a value, as `graph/possible.py` writes them: a part that is left out."""
JOINED = "\0joined"
"""In the outline of a row: the outlines of the rows whose columns a list step has added to it."""

StepPart = tuple[str, str | None]
"""A step's id, and a field of its output or None for all of it."""


class Rebuilt(list[Any]):
    """The outline of what code or a filter has made of values with private keys, which may now be at any depth."""

    def __init__(self, keys: Iterable[str]) -> None:
        super().__init__([self])
        self.private = frozenset(keys)


class _Sent(NamedTuple):
    """A name whose value goes into what a step sends."""

    reader: PlanNode
    name: str
    key: str | None
    leads: bool
    """No words stand before it, so it may be a whole prompt or address, and not just the data in one."""


def private_parts(plan: Plan, fixed: Collection[str]) -> set[StepPart]:
    """The steps that write what a model, a service or another flow is sent, or that only repeat a fixed input."""
    parts: set[StepPart] = set()
    for node in plan.nodes.values():
        parts.update((node.id, field) for field, written in _written_by(node).items() if repeats(written, fixed))
    senders = (node for node in plan.nodes.values() if is_sender(node))
    unfollowed = [each for node in senders for key in node.templates for each in _sent_in(node, node.config[key])]
    followed: set[_Sent] = set()
    while unfollowed:
        if (sent := unfollowed.pop()) not in followed:
            followed.add(sent)
            unfollowed += _follow(plan, sent, fixed, parts)
    return parts


def is_sender(node: PlanNode) -> bool:
    return isinstance(node.settings, Llm | Http | Subflow)


def comes_from(plan: Plan, reader: PlanNode, reads: Iterable[Reference], inputs: Collection[str]) -> bool:
    """Whether one of those inputs goes into what the step reads, directly or through other steps."""
    unfollowed, followed = [(reader, read.name) for read in reads], set[PlanNode]()
    while unfollowed:
        node, name = unfollowed.pop()
        sources = [loop for loop in plan.loops_around(node) if element_name(loop) == name][:1]
        if not sources:
            if name in inputs:
                return True
            writers = (each for each in plan.nodes.values() if name == each.id or name in each.variables)
            sources = [inner for each in writers for inner in each.walk()]
        for source in set(sources) - followed:
            followed.add(source)
            unfollowed += ((source, read.name) for read in source.references())
    return False


def repeats(written: Any, inputs: Collection[str]) -> bool:
    """Whether the setting is nothing but one of those inputs, or a part of one."""
    path = compile_value(written).path if isinstance(written, str) else None
    return bool(path and path[0] in inputs)


def _written_by(node: PlanNode) -> dict[Any, Any]:
    """A Text or Set step's templates, by the field of its output."""
    if isinstance(node.settings, SetVariables):
        return node.settings.values
    return {None: node.settings.text} if isinstance(node.settings, Text) else {}


def _sent_in(node: PlanNode, setting: Any, *, leads: bool = True) -> Iterator[_Sent]:
    if isinstance(setting, dict | list):
        for part in setting.values() if isinstance(setting, dict) else setting:
            yield from _sent_in(node, part, leads=leads)
    elif isinstance(setting, str) and "{{" in setting:
        opening = setting.lstrip().partition("}}")[0]
        for read in compile_value(setting).references:
            is_first = leads and opening.startswith("{{") and read.name in opening
            yield from (_Sent(node, read.name, key, is_first) for key, _ in read.keys or [(None, False)])


def _follow(plan: Plan, sent: _Sent, fixed: Collection[str], parts: set[StepPart]) -> Iterator[_Sent]:
    """Notes the steps that write the value, and gives what those read in turn."""
    reader, name, key, leads = sent
    if loop := next((each for each in plan.loops_around(reader) if element_name(each) == name), None):
        if key:
            # A column of the row may be the output of a step in an earlier loop.
            yield from (_Sent(node, key, None, leads) for node in [plan.nodes.get(key)] if node and node.parent)
        elif leads:
            yield from _sent_in(loop, loop.config.get("items"))
        return
    for node in plan.nodes.values():
        is_output, written = name in (node.id, node.policies.output_variable), _written_by(node)
        if is_output and node.body and leads:
            yield from (_Sent(node, step.id, None, leads) for step in node.body.nodes)
        elif is_output and isinstance(node.settings, Code):
            is_wording = leads or writes_words(node.settings.source)
            if is_wording or not comes_from(plan, node, node.references(), plan.inputs.keys() - set(fixed)):
                parts.add((node.id, key))
            yield from _sent_in(node, node.config.get("inputs"), leads=False)
        for field, template in written.items():
            if field == name or (is_output and (field is None or key in (None, field))):
                parts.add((node.id, field))
                yield from _sent_in(node, template, leads=leads)


def inside(outline: Any) -> Iterator[Any]:
    """The outline's alternatives, and all that is in them. A part that is there several times is given once."""
    seen: dict[int, Any] = {}
    unseen = [outline]
    while unseen:
        for each in alternatives(unseen.pop()):
            if id(each) not in seen:
                yield seen.setdefault(id(each), each)
                unseen += each.values() if isinstance(each, dict) else each if isinstance(each, list) else ()


def private_keys(outline: Any) -> set[str]:
    keys: set[str] = set()
    for each in inside(outline):
        if isinstance(each, Rebuilt):
            keys |= each.private
        elif isinstance(each, dict):
            keys |= {key for key, part in each.items() if part is PRIVATE}
    return keys


class Public:
    """Gives a value that has one of those outlines without its private parts."""

    def __init__(self, *outlines: Any) -> None:
        shapes = [each for outline in outlines for each in _with_joined(outline)]
        self._objects = [each for each in shapes if isinstance(each, dict)]
        self._entries = [entry for each in shapes if type(each) is list for entry in each]
        self._rebuilt = [each for each in shapes if isinstance(each, Rebuilt)]
        self._parts: dict[str | None, Public] = {}
        self._keys = {key for each in self._objects for key in each}
        self._keys.update(*(each.private for each in self._rebuilt))
        self.is_private = any(each is PRIVATE for each in shapes)
        self._changes = any(each is PRIVATE or isinstance(each, Rebuilt) for shape in shapes for each in inside(shape))

    def at(self, key: str | None) -> "Public":
        """That of one of the value's fields, or with None of its entries."""
        # Keys may be data, of which there is no end. Those that no outline names are all alike.
        key = key if key is None or key in self._keys else JOINED
        if key not in self._parts:
            own = (
                self._entries if key is None else [each[key] for each in self._objects if key in each and key != JOINED]
            )
            is_private = self.is_private or any(key in each.private for each in self._rebuilt)
            self._parts[key] = Public(PRIVATE) if is_private else Public(*own, *self._rebuilt)
        return self._parts[key]

    def private_fields(self) -> list[str]:
        return [key for key in self._keys if self.at(key).is_private]

    def __call__(self, value: Any) -> Any:
        if not self._changes:
            return value
        if self.is_private:
            return None
        if isinstance(value, dict):
            return {key: self.at(key)(part) for key, part in value.items() if not self.at(key).is_private}
        return list(map(self.at(None), value)) if isinstance(value, LISTS) else value


def _with_joined(outline: Any) -> Iterator[Any]:
    for each in alternatives(outline):
        yield each
        for joined in each.get(JOINED, ()) if isinstance(each, dict) else ():
            yield from _with_joined(joined)
