"""Flows: steps one after another, written in Python or drawn on the canvas."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from studio.sdk import arguments
from studio.sdk.arguments import FilePath
from studio.sdk.loops import FlowStep, LoopSpec, checked_steps
from studio.sdk.script import Ending, GivenCaps, Script
from studio.sdk.tasks import Agent


@dataclass(frozen=True)
class LoopResult:
    results: list[Any]
    """The outputs of the items that succeeded, in item order."""
    errors: list[dict[str, Any]]
    """`{"index", "item", "error"}` for each item that failed."""


class Loop(LoopSpec):
    """Runs its steps for each item of a variable or a file, or a number of times. Its output is a list."""

    def run(
        self,
        variables: Mapping[str, Any] | None = None,
        *,
        verbose: bool = False,
        record: bool = False,
        retry_of: str | None = None,
        caps: GivenCaps = None,
        reuse: bool = False,
    ) -> LoopResult:
        """Runs the loop alone. Raises if it fails or pauses."""
        arguments.check_variables("variables", variables)
        given = dict(variables or {})
        script = Script(
            "Python loop", [self], given, verbose=verbose, record=record, retry_of=retry_of, caps=caps, reuse=reuse
        )
        run = run_script(script).finished()
        errors = run["variables"].get("loop_errors", [])
        failed = {error["index"] for error in errors}
        return LoopResult([output for index, output in enumerate(run["output"]) if index not in failed], errors)


@dataclass(eq=False)
class AgentFlow:
    """Runs its steps in order, or without any its agents. It keeps nothing from one run to the next."""

    steps: Sequence[FlowStep] | None = None
    variables: Mapping[str, Any] | None = None
    agents: Sequence[Agent] | Mapping[str, Agent] | None = None
    name: str = "Python flow"
    llm: str | None = None
    """The model of every step that names none."""
    description: str | None = None

    def __post_init__(self) -> None:
        agents = list(self.agents.values()) if isinstance(self.agents, Mapping) else self.agents
        agents = [] if agents is None else arguments.sequence_of("agents", agents, Agent)
        self.steps = agents if self.steps is None else checked_steps(self.steps)
        arguments.check_variables("variables", self.variables)
        arguments.check_texts(name=self.name, llm=self.llm, description=self.description)
        self.variables = {} if self.variables is None else self.variables

    def start(
        self,
        text: str = "",
        verbose: bool = False,
        *,
        record: bool = False,
        retry_of: str | None = None,
        caps: GivenCaps = None,
        reuse: bool = False,
    ) -> dict[str, Any]:
        """Gives the run, also one that failed or paused. Raises RunError if it cannot start at all."""
        script = self._script(text, verbose=verbose, record=record, retry_of=retry_of, caps=caps, reuse=reuse)
        return run_script(script).run

    run = start

    async def astart(
        self,
        text: str = "",
        verbose: bool = False,
        *,
        record: bool = False,
        retry_of: str | None = None,
        caps: GivenCaps = None,
        reuse: bool = False,
    ) -> dict[str, Any]:
        """As `start`, on the running event loop."""
        script = self._script(text, verbose=verbose, record=record, retry_of=retry_of, caps=caps, reuse=reuse)
        return (await arun_script(script)).run

    def to_document(self, text: str = "") -> dict[str, Any]:
        """The flow as the canvas opens it, with `text`, the variables and the files' rows as its inputs' defaults.

        Raises ValueError, naming the step or the variable, if it holds something that only Python can run.
        """
        from studio.sdk.conversion import document_of

        return document_of(self._script(text))

    def _script(self, text: str, **options: Any) -> Script:
        arguments.check_texts(text=text)
        steps, variables = checked_steps(self.steps), dict(self.variables or {})
        return Script(self.name, steps, variables, text or "", model=self.llm, **options)


def run_flow(
    document: Mapping[str, Any] | FilePath,
    inputs: Mapping[str, Any] | None = None,
    *,
    record: bool = False,
    retry_of: str | None = None,
    caps: GivenCaps = None,
    reuse: bool = False,
) -> dict[str, Any]:
    """Runs a flow document, or the file that holds one, and gives the run. Raises RunError if it is refused."""
    from studio.sdk import documents, waiting

    if not isinstance(document, Mapping):
        arguments.check_paths(document=document)
    arguments.check_variables("inputs", inputs)
    arguments.check_variables("caps", caps)
    arguments.check_flags(record=record, reuse=reuse)
    record = record or reuse or retry_of is not None or bool(caps)
    request = documents.DocumentRun(document, inputs or {}, record, retry_of, caps, reuse)
    return waiting.run_here(documents.run_document, request).run


def run_script(script: Script) -> Ending:
    # Imported late, here and above, so that `import studio.sdk` does not wait for the engine to load.
    from studio.sdk import running, waiting

    return waiting.run_here(running.execute_script, script)


async def arun_script(script: Script) -> Ending:
    from studio.sdk import running, waiting

    return await waiting.run_on_this_loop(running.execute_script, script)
