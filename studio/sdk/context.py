"""What a function step is given, and what it may give back."""

from collections.abc import Mapping, MutableMapping
from dataclasses import dataclass, field
from typing import Any

from studio.sdk.arguments import check_variables


@dataclass
class WorkflowContext:
    input: str = ""
    """The text that the run was started with."""
    previous_result: Any = None
    """The output of the step before. For a body's first step, the value before the loop."""
    current_step: str = ""
    variables: MutableMapping[str, Any] = field(default_factory=dict)
    """Assigning to it changes it for this call only. To write a variable, return it in a StepResult."""


@dataclass
class StepResult:
    output: Any = ""
    variables: Mapping[str, Any] | None = field(default_factory=dict)
    """The variables to write."""

    def __post_init__(self) -> None:
        if self.variables:
            check_variables("variables", self.variables)
