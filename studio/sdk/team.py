"""Teams: tasks in order, once or for each row of a batch."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Literal

from studio.sdk import arguments
from studio.sdk.errors import warner
from studio.sdk.flow import arun_script, run_script
from studio.sdk.script import BatchRow, Ending, GivenCaps, Script
from studio.sdk.tasks import Agent, Task

WITHOUT_EFFECT = ("guardrails", "web", "reflection", "caching", "learn", "knowledge", "autonomy", "max_iter")


@dataclass(eq=False)
class AgentTeam:
    """Runs its tasks in order, each with the output of the one before. It keeps nothing from one run to the next."""

    agents: Sequence[Agent] = ()
    tasks: Sequence[Task] | None = None
    """By default one for each agent."""
    variables: Mapping[str, Any] | None = None
    process: Literal["sequential", "workflow"] = "sequential"
    """Tasks have no routes, so the two are the same."""
    _: KW_ONLY
    name: str = "Python team"
    guardrails: Any = None
    web: Any = None
    reflection: Any = None
    caching: Any = None
    learn: Any = None
    knowledge: Any = None
    autonomy: Any = None
    max_iter: Any = None

    def __post_init__(self) -> None:
        self.agents = arguments.sequence_of("agents", self.agents, Agent)
        if self.tasks is None and not self.agents:
            raise ValueError("A team needs agents or tasks.")
        if self.tasks is None:
            self.tasks = [Task(agent.instructions or agent.goal, agent=agent) for agent in self.agents]
        self.tasks = arguments.sequence_of("tasks", self.tasks, Task)
        arguments.check_variables("variables", self.variables)
        arguments.check_choice("process", self.process, "sequential", "workflow")
        arguments.check_texts(name=self.name)
        self.variables = {} if self.variables is None else self.variables
        warn = warner()
        for name in WITHOUT_EFFECT:
            if getattr(self, name) is not None:
                advice = " Give a Task its own guardrails." if name == "guardrails" else ""
                warn(f"AgentTeam accepts {name}, but it does nothing.{advice}")

    def start(
        self,
        content: str | None = None,
        *,
        output: str = "silent",
        verbose: bool = False,
        record: bool = False,
        retry_of: str | None = None,
        caps: GivenCaps = None,
        reuse: bool = False,
    ) -> Any:
        """Gives the last task's output. Raises if the run fails or pauses. Every task is told `content`."""
        return run_script(self._script(content, output, verbose, record, retry_of, caps, reuse)).finished()["output"]

    run = start

    async def astart(
        self,
        content: str | None = None,
        *,
        output: str = "silent",
        verbose: bool = False,
        record: bool = False,
        retry_of: str | None = None,
        caps: GivenCaps = None,
        reuse: bool = False,
    ) -> Any:
        """As `start`, on the running event loop."""
        script = self._script(content, output, verbose, record, retry_of, caps, reuse)
        return (await arun_script(script)).finished()["output"]

    def start_for_each(
        self, inputs: Iterable[BatchRow], on_error: str = "continue", output: str = "silent", **options: Any
    ) -> dict[str, Any]:
        """Runs the team once for each row, with the row's keys over its variables. `options` are those of `start`."""
        return _batch(run_script(self._batch_script(inputs, on_error, output, options)))

    async def astart_for_each(
        self, inputs: Iterable[BatchRow], on_error: str = "continue", output: str = "silent", **options: Any
    ) -> dict[str, Any]:
        """As `start_for_each`, on the running event loop."""
        return _batch(await arun_script(self._batch_script(inputs, on_error, output, options)))

    def _script(
        self,
        content: str | None = None,
        output: str = "silent",
        verbose: bool = False,
        record: bool = False,
        retry_of: str | None = None,
        caps: GivenCaps = None,
        reuse: bool = False,
    ) -> Script:
        arguments.check_texts(content=content, output=output)
        tasks = [self._staffed(task, index) for index, task in enumerate(self.tasks or ())]
        verbose = verbose or output not in ("silent", None)
        variables = dict(self.variables or {})
        return Script(
            self.name,
            tasks,
            variables,
            content or "",
            is_team=True,
            verbose=verbose,
            record=record,
            retry_of=retry_of,
            caps=caps,
            reuse=reuse,
        )

    def _staffed(self, task: Task, index: int) -> Task:
        """A task without an agent gets the one at its own place in the team, or else the last."""
        if task.agent or task.handler is not None or not self.agents:
            return task
        return replace(task, agent=self.agents[min(index, len(self.agents) - 1)])

    def _batch_script(self, inputs: Any, on_error: Any, output: str, options: dict[str, Any]) -> Script:
        from graph.batches import check_rows
        from graph.problems import Refusal

        arguments.check_choice("on_error", on_error, "continue", "fail_fast")
        if not isinstance(inputs, Iterable) or isinstance(inputs, str | bytes | Mapping):
            raise ValueError(f"inputs must be a list of rows, each a dict or None, not a {type(inputs).__name__}.")
        rows = list(inputs)
        try:
            check_rows(rows)
        except Refusal as refusal:
            raise ValueError(f"inputs must be a list of rows, each a dict or None. {refusal}") from None
        return replace(self._script(output=output, **options), rows=rows, on_error=on_error)


def _batch(ending: Ending) -> dict[str, Any]:
    ending.finished()
    return ending.batch
