"""Agents and tasks."""

import os
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, get_args

from studio.sdk import arguments
from studio.sdk.arguments import FilePath
from studio.sdk.context import StepResult, WorkflowContext

Handler = Callable[[WorkflowContext], Any]


@dataclass(eq=False)
class Agent:
    """A model and its standing instructions. It remembers nothing from one call to the next."""

    name: str | None = None
    role: str | None = None
    goal: str | None = None
    backstory: str | None = None
    instructions: str | None = None
    _: KW_ONLY
    model: str | None = None
    llm: str | None = None
    reasoning_effort: str | None = None

    def __post_init__(self) -> None:
        arguments.check_texts(
            name=self.name, role=self.role, goal=self.goal, backstory=self.backstory, instructions=self.instructions
        )
        self.model = self.llm = arguments.either(model=self.model, llm=self.llm)
        if self.reasoning_effort is not None:
            from runtime.models.request import Effort

            arguments.check_choice("reasoning_effort", self.reasoning_effort, *get_args(Effort))


@dataclass(eq=False)
class Task:
    """A prompt for a model, or a function, with what to do about its result."""

    description: str | None = None
    expected_output: str | None = None
    agent: Agent | None = None
    name: str | None = None
    _: KW_ONLY
    action: str | None = None
    handler: Handler | None = None
    output_variable: str | None = None
    max_retries: int | None = None
    """By default 2 for a model, and 0 for a function."""
    guardrails: Callable[[StepResult], Any] | None = None
    """Gives `(ok, reason)`."""
    output_file: FilePath | None = None
    attachments: FilePath | Sequence[FilePath] | None = None
    """The paths of the files that the model is shown. They may hold `{{ }}`."""
    share_identical: bool = False
    """The items of a loop over a list whose prompts are equal share one call."""
    rows_per_call: int | None = None
    """So many items of a parallel loop are sent in one call."""
    tier: str | None = None
    """With "flex", slower calls at half the price, where the provider has them."""
    loop_over: str | None = None
    loop_var: str = "item"
    input_file: FilePath | None = None
    max_iterations: int = 1000
    task_type: str = "task"
    """PraisonAI's mark on a task that loops. Here `loop_over` and `input_file` say so by themselves."""
    on_task_complete: Callable[[Any, dict[str, Any]], Any] | None = None

    def __post_init__(self) -> None:
        self.description = self.action = arguments.either(description=self.description, action=self.action)
        arguments.check_texts(name=self.name, expected_output=self.expected_output)
        if self.agent is not None and not isinstance(self.agent, Agent):
            arguments.wrong_type("agent", "an Agent", self.agent)
        arguments.check_function("handler", self.handler, "ctx")
        arguments.check_function("guardrails", self.guardrails, "result")
        arguments.check_function("on_task_complete", self.on_task_complete, "output", "metadata")
        arguments.check_variable_name("output_variable", self.output_variable)
        arguments.check_number("max_retries", self.max_retries, 0, 100)
        if self.rows_per_call is not None:
            from graph.packing import MOST_ROWS_PER_CALL

            arguments.check_number("rows_per_call", self.rows_per_call, 1, MOST_ROWS_PER_CALL)
        if self.tier == "batch":
            raise ValueError(
                'A Task takes only tier="flex", since a script cannot wait a day for a provider\'s batch. '
                'Set "tier": "batch" in a flow document, and run that with run_flow(..., record=True).'
            )
        if self.tier is not None:
            arguments.check_choice("tier", self.tier, "flex")
        arguments.check_paths(output_file=self.output_file, input_file=self.input_file)
        attached = self.attached
        arguments.check_looping(("loop_over", self.loop_over), ("loop_var", self.loop_var), self.max_iterations)
        arguments.check_choice("task_type", self.task_type, "task", "loop")
        if self.handler is not None and self.agent:
            raise ValueError("A Task has a handler or an agent, not both.")
        if self.handler is not None and attached:
            raise ValueError("A Task with a handler takes no attachments, since those are for a model.")
        for name in ("share_identical", "rows_per_call", "tier"):
            if self.handler is not None and getattr(self, name):
                raise ValueError(f"A Task with a handler takes no {name}, since that is for a model.")
        if self.handler is None and not (self.agent or self.description):
            raise ValueError("A Task needs a description, an agent or a handler.")
        if self.task_type == "loop" and not self.loops:
            raise ValueError('A Task with task_type="loop" needs input_file or loop_over.')
        if self.output_file and os.path.normpath(self.output_file).split(os.sep)[0] == os.pardir:  # noqa: PTH206
            raise ValueError(f"output_file must be under the working directory, and {self.output_file} is outside it.")

    @property
    def attached(self) -> list[str]:
        given = self.attachments
        paths = given if isinstance(given, Sequence) and not isinstance(given, str | bytes) else [given]
        for path in paths:
            arguments.check_paths(attachments=path)
        return [os.fspath(path) for path in paths if path is not None]

    @property
    def loops(self) -> bool:
        return bool(self.input_file or self.loop_over)
