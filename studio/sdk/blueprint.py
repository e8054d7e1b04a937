"""Writes a script's steps as a flow document, with what only Python has kept beside it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count
from pathlib import Path
from typing import Any

from graph.document import FORMAT, MAX_NAME
from graph.inputs import TYPES
from graph.kinds import KEYWORDS, MAX_IDENTIFIER
from graph.structural import AFTER, BODY, DEFAULT_LOOP_VAR, LOOP_INDEX, LOOP_OUTPUTS, LOOP_RESULTS, LOOP_TOTAL
from graph.values import quote
from studio.sdk.arguments import function_name
from studio.sdk.loops import DEFAULT_WORKERS, LoopSpec, body_of
from studio.sdk.placeholders import PREVIOUS, names_in
from studio.sdk.prompts import Setting, model_config, texts_of
from studio.sdk.scopes import OUTPUT_SUFFIX
from studio.sdk.script import Script
from studio.sdk.sources import ListFile
from studio.sdk.tasks import Agent, Task

Node = dict[str, Any]


@dataclass(frozen=True)
class Looping:
    loop: LoopSpec
    file: ListFile | None
    input: str | None
    """The input that stands for the file in the document."""


class Blueprint:
    def __init__(self, script: Script) -> None:
        self.script = script
        self.tasks: dict[str, Task] = {}
        self.loops: dict[str, Looping] = {}
        self.nodes: list[Node] = []
        self.edges: list[dict[str, str]] = []

        self.given = [*script.variables, *dict.fromkeys(key for row in script.rows or () for key in row or ())]
        steps = list(_walk(script.steps))
        self._read = {name for step in steps for name in _reads(step)}
        written = {name for step in steps for name in _writes(step)}
        # A node's id is a name in expressions too, where it must hide nothing that the script reads or writes.
        self._taken = {*self.given, *written, *KEYWORDS, LOOP_INDEX, LOOP_TOTAL, *LOOP_RESULTS}
        own = set(self._taken)
        self.input = self._free("input")
        self._taken |= self._read
        self.start = self._add("start", "start", {})
        gets_input = script.is_team and bool(script.text)
        self._chain(script.steps, None, Setting(self.input, gets_input=gets_input, owns_previous=PREVIOUS in own))

    def document(self) -> dict[str, Any]:
        variables = self.script.variables
        inputs = {name: TYPES.get(type(variables.get(name)), "any") for name in self.given if is_name(name)}
        if self.reads_input:
            inputs[self.input] = "text"
        inputs |= {looping.input: "list" for looping in self.loops.values() if looping.input}
        start = {**self.start, "config": {"inputs": {name: {"type": kind} for name, kind in inputs.items()}}}
        name = (self.script.name or "Python flow")[:MAX_NAME]
        return {"format": FORMAT, "name": name, "nodes": [start, *self.nodes[1:]], "edges": self.edges}

    @property
    def reads_input(self) -> bool:
        return any(self.input in names_in(*self.texts(node).values()) for node in self.nodes)

    def texts(self, node: Node) -> dict[str, str]:
        """Those of a node that are filled in as text."""
        config = node["config"] if node["kind"] == "llm" else {}
        return {
            **{name: text for name, text in config.items() if isinstance(text, str)},
            **({"output_file": node["output_file"]} if "output_file" in node else {}),
        }

    def _chain(self, steps: Sequence[Any], loop: Node | None, setting: Setting) -> None:
        source = {"from": loop["id"], "port": BODY} if loop else {"from": self.start["id"]}
        for step in map(_as_task, steps):
            place = self._loop if isinstance(step, LoopSpec) else self._looping_task if step.loops else self._task
            node = place(step, loop, setting)
            self.edges.append({**source, "to": node["id"]})
            source = {"from": node["id"], **({"port": AFTER} if node["kind"] == "loop" else {})}
            names = node["id"], node.get("output_variable"), node["kind"] == "loop" and LOOP_OUTPUTS
            handed_on, after_function = frozenset(filter(None, names)), node["kind"] == "function"
            setting = replace(setting, previous=node["id"], handed_on=handed_on, after_function=after_function)
        if loop:
            self.edges.append({**source, "to": loop["id"]})

    def _task(self, task: Task, parent: Node | None, setting: Setting) -> Node:
        if task.handler is not None:
            name = function_name(task.handler)
            node = self._add("function", task.name or name, {"function": name}, parent)
        else:
            node = self._add("llm", _title(task), model_config(task, setting, self.script.model), parent)
        self.tasks[node["id"]] = task
        policies = {
            "output_variable": task.output_variable or self._output_name(node["title"]),
            "max_retries": task.max_retries,
            "output_file": task.output_file and setting.translate(str(task.output_file)),
        }
        node |= {key: value for key, value in policies.items() if value is not None}
        return node

    def _looping_task(self, task: Task, parent: Node | None, setting: Setting) -> Node:
        once = replace(task, loop_over=None, input_file=None, task_type="task", output_variable=None)
        loop = LoopSpec(
            once,
            over=None if task.input_file else task.loop_over,
            from_csv=task.input_file,
            var_name=task.loop_var,
            max_iterations=task.max_iterations,
            output_variable=task.output_variable or self._output_name(_title(task)),
        )
        return self._loop(loop, parent, setting, questions=bool(task.input_file))

    def _loop(self, loop: LoopSpec, parent: Node | None, setting: Setting, *, questions: bool = False) -> Node:
        file, name, source = None, None, dict[str, Any](mode="linked")
        if path := loop.from_csv or loop.from_file:
            file = ListFile(Path(path).absolute(), "questions" if questions else "csv" if loop.from_csv else "lines")
            name = self._free(file.path.stem)
            source["items"], title = f"{{{{ {name} }}}}", f"Loop over {file.path.name}"
        elif loop.over:
            source["items"], title = setting.translate(_reference(loop.over)), f"Loop over {loop.over}"
        else:
            source, title = {"mode": "count", "count": loop.count}, "Repeat"
        config = {
            **source,
            "loop_var": None if loop.var_name == DEFAULT_LOOP_VAR else loop.var_name,
            "concurrency": (loop.max_workers or DEFAULT_WORKERS) if loop.parallel else 1,
            "on_error": "continue" if loop.continue_on_error else "stop",
            "limit": loop.limit,
            "max_iterations": loop.max_iterations,
            "collect": "last",
        }
        node = self._add("loop", title, {key: value for key, value in config.items() if value is not None}, parent)
        if loop.output_variable:
            node["output_variable"] = loop.output_variable
        self.loops[node["id"]] = Looping(loop, file, name)
        elements = setting.elements if loop.count is not None else (*setting.elements, loop.var_name)
        self._chain(
            body_of(loop), node, replace(setting, elements=elements, handed_on=frozenset(), gets_item=questions)
        )
        return node

    def _output_name(self, title: str) -> str | None:
        """PraisonAI keeps every step's output in a variable. Here it is kept if a text reads it."""
        name = title + OUTPUT_SUFFIX
        return name if name in self._read and name not in self.given and name != PREVIOUS else None

    def _add(self, kind: str, title: str, config: dict[str, Any], parent: Node | None = None) -> Node:
        node = {"id": self._free(title), "kind": kind, "title": title, "config": config}
        if kind == "start":
            node["title"] = "Start"
        self.nodes.append(node | {"parent": parent["id"]} if parent else node)
        return self.nodes[-1]

    def _free(self, words: str) -> str:
        stem = "_".join(re.findall(r"[^\W_]+", words.lower()))[: MAX_IDENTIFIER // 2]
        stem = stem if stem.isidentifier() else f"step_{re.sub('[^0-9a-z_]', '', stem)}".rstrip("_")
        name = next(name for name in chain([stem], (f"{stem}_{n}" for n in count(2))) if name not in self._taken)
        self._taken.add(name)
        return name


def is_name(name: object) -> bool:
    return isinstance(name, str) and name.isidentifier() and name not in KEYWORDS and len(name) <= MAX_IDENTIFIER


def _as_task(step: Any) -> Any:
    """Every step but a loop is a task."""
    if isinstance(step, Task | LoopSpec):
        return step
    if isinstance(step, Agent):
        return Task(agent=step)
    return Task(step) if isinstance(step, str) else Task(handler=step)


def _title(task: Task) -> str:
    return task.name or (task.agent and (task.agent.name or task.agent.role)) or "Prompt"


def _walk(steps: Sequence[Any]) -> Iterator[Task | LoopSpec]:
    for step in map(_as_task, steps):
        yield step
        if isinstance(step, LoopSpec):
            yield from _walk(body_of(step))


def _reads(step: Task | LoopSpec) -> set[str]:
    over = step.over if isinstance(step, LoopSpec) else step.loop_over
    names = set() if isinstance(step, LoopSpec) else names_in(*texts_of(step))
    return names | {over.partition(".")[0]} if over else names


def _writes(step: Task | LoopSpec) -> Iterator[str]:
    yield step.var_name if isinstance(step, LoopSpec) else step.loop_var
    if step.output_variable:
        yield step.output_variable


def _reference(path: str) -> str:
    name, *keys = path.split(".")
    steps = (f".{key}" if key.isidentifier() else f"[{key if key.isdecimal() else quote(key)}]" for key in keys)
    return f"{{{{ {name}{''.join(steps)} }}}}"
