"""From a document to its problems and its plan."""

from collections.abc import Mapping
from typing import Any

from graph.braces import brace_problems, schema_problems
from graph.conflicts import write_conflicts
from graph.document import parse_document
from graph.double_encoding import double_encodings
from graph.fields import GivenFile, field_problems
from graph.kinds import Catalogue
from graph.names import NameCheck
from graph.nesting import sort_into_levels
from graph.nodes import compile_node
from graph.packing import packing_problems
from graph.plan import Plan, Wire
from graph.problems import Problem, Refusal
from graph.shapes import Shape
from graph.tiers import batch_problems
from graph.wiring import Wiring


def draft_plan(raw: Any, catalogue: Catalogue) -> tuple[Plan, list[Problem]]:
    """As much of a plan as the document allows, and every problem. Raises Refusal if it is no flow at all."""
    document = parse_document(raw)
    problems: list[Problem] = []
    nodes = [compile_node(node, catalogue, problems) for node in document.nodes]
    wires = [Wire(edge.source, edge.port, edge.target) for edge in document.edges]
    plan = Plan(document.name, Wiring(document, sort_into_levels(nodes, problems), problems).level(), wires)
    problems += NameCheck(plan).problems()
    problems += write_conflicts(plan.top)
    problems += schema_problems(plan)
    problems += packing_problems(plan)
    problems += batch_problems(plan)
    return plan, sorted(problems, key=lambda problem: problem.severity != "error")


def checked_draft(
    raw: Any, catalogue: Catalogue, attached: Mapping[str, Shape], files: Mapping[str, GivenFile]
) -> tuple[Plan | None, list[Problem]]:
    """`attached` holds the shapes of the inputs whose values are known, and `files` all that their rows may hold.

    There is no plan if the document is no flow at all.
    """
    try:
        plan, problems = draft_plan(raw, catalogue)
    except Refusal as refusal:
        return None, refusal.problems
    problems += field_problems(plan, files)
    problems += double_encodings(plan)
    problems += brace_problems(plan, attached)
    return plan, sorted(problems, key=lambda problem: problem.severity != "error")


def validate(
    raw: Any,
    catalogue: Catalogue,
    attached: Mapping[str, Shape] | None = None,
    files: Mapping[str, GivenFile] | None = None,
) -> list[Problem]:
    return checked_draft(raw, catalogue, attached or {}, files or {})[1]


def check_fields(plan: Plan, files: Mapping[str, GivenFile]) -> None:
    """Raises Refusal at a missing field or a value encoded twice. Compiling does not, so a stored run still opens."""
    problems = field_problems(plan, files) + double_encodings(plan)
    if any(problem.severity == "error" for problem in problems):
        raise Refusal.because_of(problems)


def compile_plan(raw: Any, catalogue: Catalogue) -> Plan:
    """A plan that can run. Raises Refusal if the document has an error."""
    plan, problems = draft_plan(raw, catalogue)
    if any(problem.severity == "error" for problem in problems):
        raise Refusal.because_of(problems)
    return plan
