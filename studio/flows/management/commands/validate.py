from typing import Any

from django.core.management.base import CommandParser

from graph.problems import Refusal
from graph.validator import validate
from runtime.catalogue import catalogue
from studio.command import REFUSED, StudioCommand, problem_line, read_flow


class Command(StudioCommand):
    help = "Lists a flow's problems. Exits with 2 if any is an error."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("flow", metavar="FLOW.json")

    def perform(self, **options: Any) -> int:
        try:
            problems = validate(read_flow(options["flow"]), catalogue())
        except Refusal as unreadable:
            problems = unreadable.problems
        lines = "\n".join(map(problem_line, problems)) or "No problems."
        self.result({"problems": [problem.as_json() for problem in problems]}, lines)
        return REFUSED if any(problem.severity == "error" for problem in problems) else 0
