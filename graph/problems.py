"""What can be wrong with a flow, and the refusal that carries it to the user."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

Code = Literal[
    "bad_document",
    "bad_config",
    "bad_template",
    "unfinished",
    "cycle",
    "empty_body",
    "body_not_connected",
    "no_back_edge",
    "crosses_loop",
    "missing_source",
    "unknown_reference",
    "body_reference",
    "missing_field",
    "name_clash",
    "parallel_accumulation",
    "unreachable",
    "write_conflict",
    "likely_mistake",
]
Severity = Literal["error", "warning"]


@dataclass(frozen=True)
class Correction:
    """The node reads `name`, and most likely means `meant`."""

    name: str
    meant: str


@dataclass(frozen=True)
class Problem:
    code: Code
    node: str | None
    message: str
    correction: Correction | None = None

    @property
    def severity(self) -> Severity:
        return "warning" if self.code in ("unreachable", "write_conflict", "likely_mistake") else "error"

    def as_json(self) -> dict[str, Any]:
        told = {"code": self.code, "severity": self.severity, "node": self.node, "message": self.message}
        return {**told, "correction": asdict(self.correction)} if self.correction else told


class Refusal(Exception):
    """A request that is turned down before anything is done. Its text is for the user."""

    def __init__(self, error: str, problems: Sequence[Problem] = ()) -> None:
        super().__init__(error)
        self.problems = list(problems)

    @classmethod
    def because_of(cls, problems: Sequence[Problem]) -> "Refusal":
        first, *rest = (problem for problem in problems if problem.severity == "error")
        more = f" ({len(rest)} more to fix.)" if rest else ""
        return cls(first.message + more, problems)

    def as_json(self) -> dict[str, Any]:
        return {"status": "refused", "error": str(self), "problems": [problem.as_json() for problem in self.problems]}


class Conflict(Refusal):
    """A sound request that something else has got in the way of. `details` say what, for a program."""

    def __init__(self, error: str, **details: Any) -> None:
        super().__init__(error)
        self.details = details

    def as_json(self) -> dict[str, Any]:
        return super().as_json() | self.details
