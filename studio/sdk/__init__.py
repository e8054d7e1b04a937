"""The Python API, and the base for new kinds. Importing it loads neither Django nor the engine."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from studio.sdk import shadows as shadows  # isort: split

from studio.sdk.context import StepResult, WorkflowContext
from studio.sdk.errors import RunError
from studio.sdk.flow import AgentFlow, Loop, run_flow
from studio.sdk.tasks import Agent, Task
from studio.sdk.team import AgentTeam

loop = Loop
Workflow = AgentFlow
PraisonAIAgents = AgentTeam

__all__ = [
    "Agent",
    "AgentFlow",
    "AgentTeam",
    "Attempt",
    "KindInfo",
    "Loop",
    "PraisonAIAgents",
    "RunError",
    "Sort",
    "Step",
    "StepError",
    "StepResult",
    "Task",
    "Workflow",
    "WorkflowContext",
    "loop",
    "run_flow",
    "setting",
]

_FOR_KINDS = {
    "Attempt": "runtime.context",
    "KindInfo": "graph.kinds",
    "Sort": "runtime.calls.results",
    "Step": "runtime.step",
    "StepError": "runtime.errors",
    "setting": "graph.kinds",
}

if TYPE_CHECKING:
    from graph.kinds import KindInfo, setting
    from runtime.calls.results import Sort
    from runtime.context import Attempt
    from runtime.errors import StepError
    from runtime.step import Step
else:

    def __getattr__(name: str) -> Any:
        """These need pydantic and Jinja, which take longer to import than all the rest."""
        if name not in _FOR_KINDS:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_FOR_KINDS[name]), name)
