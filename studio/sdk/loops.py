"""The loop, and what counts as a step."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, TypeAlias

from studio.sdk import arguments
from studio.sdk.arguments import FilePath
from studio.sdk.tasks import Agent, Handler, Task

FlowStep: TypeAlias = "Agent | Task | LoopSpec | str | Handler"

SOURCES = ("over", "from_csv", "from_file", "count")
DEFAULT_WORKERS = 16


@dataclass(eq=False)
class LoopSpec:
    """A loop's checked arguments, which is all that compiling a script needs. Users make the subclass `Loop`."""

    step: "FlowStep | Sequence[FlowStep] | None" = None
    steps: Sequence[FlowStep] | None = None
    over: str | None = None
    from_csv: FilePath | None = None
    from_file: FilePath | None = None
    var_name: str = "item"
    parallel: bool = False
    max_workers: int | None = None
    output_variable: str | None = None
    _: KW_ONLY
    count: int | None = None
    limit: int | None = None
    max_iterations: int = 1000
    continue_on_error: bool = False
    on_iteration: Callable[[Any, int, int], Any] | None = None
    on_error: Callable[[Exception, Any], Any] | None = None

    def __post_init__(self) -> None:
        from graph.structural import LOOP_ERRORS, MAX_CONCURRENCY, MAX_LOOP_DEPTH

        if self.step is not None and self.steps is not None:
            raise ValueError("Cannot specify both 'step' and 'steps'. Give one.")
        if isinstance(self.step, list | tuple):
            self.step, self.steps = None, self.step
        if self.step is not None:
            check_step("step", self.step)
        elif self.steps is None:
            raise ValueError("A loop requires 'step' or 'steps'.")
        else:
            self.steps = checked_steps(self.steps)
            if not self.steps:
                raise ValueError("A loop's 'steps' cannot be empty.")
        if _depth(self) > MAX_LOOP_DEPTH:
            raise ValueError(f"A loop's steps can nest loops only to a depth of {MAX_LOOP_DEPTH}.")
        if len(given := [name for name in SOURCES if getattr(self, name) is not None]) != 1:
            raise ValueError(f"A loop needs one of {', '.join(SOURCES)}, but has {' and '.join(given) or 'none'}.")
        arguments.check_looping(("over", self.over), ("var_name", self.var_name), self.max_iterations)
        arguments.check_paths(from_csv=self.from_csv, from_file=self.from_file)
        arguments.check_number("count", self.count, 0)
        arguments.check_number("limit", self.limit, 0)
        arguments.check_number("max_workers", self.max_workers, 1, MAX_CONCURRENCY)
        arguments.check_flags(parallel=self.parallel, continue_on_error=self.continue_on_error)
        arguments.check_variable_name("output_variable", self.output_variable, taken=[LOOP_ERRORS])
        arguments.check_function("on_iteration", self.on_iteration, "item", "index", "total")
        arguments.check_function("on_error", self.on_error, "error", "item")


def body_of(loop: LoopSpec) -> Sequence[Any]:
    return loop.steps or [loop.step]


def _depth(step: Any) -> int:
    return (
        1 + max(map(_depth, body_of(step)))
        if isinstance(step, LoopSpec)
        else int(isinstance(step, Task) and step.loops)
    )


def check_step(name: str, step: Any) -> None:
    if isinstance(step, str) and not step.strip():
        raise ValueError(f"{name} is an empty prompt.")
    if callable(step) and not isinstance(step, type):
        arguments.check_function(name, step, "ctx")
    elif not isinstance(step, Agent | Task | LoopSpec | str):
        arguments.wrong_type(name, "an Agent, a Task, a loop, a prompt or a function", step)


def checked_steps(steps: Any) -> list[Any]:
    listed = arguments.sequence_of("steps", steps, object)
    for index, step in enumerate(listed):
        check_step(f"steps[{index}]", step)
    return listed
