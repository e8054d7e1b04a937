import uuid
from typing import Any

from django.core.management.base import CommandParser

from studio.command import read_flow
from studio.console.commands import RunCommand
from studio.execution.starting import checks
from studio.execution.starting.run_requests import plan_of, record
from studio.flows.models import Flow
from studio.workspaces.models import Workspace


class Command(RunCommand):
    help = "Runs a flow in this process, recorded like any run."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("flow", metavar="FLOW.json")
        self.add_request(parser)
        self.add_reuse(parser)

    def perform(self, **options: Any) -> int:
        return self.advance(*self._record(options))

    def _record(self, options: dict[str, Any]) -> tuple[uuid.UUID, list[str]]:
        """On its own, so that this copy of the inputs is freed before the run loads its own."""
        document, workspace = read_flow(options["flow"]), Workspace.default()
        plan = plan_of(document)
        request, notes = self.request(document, plan, options)
        checks.check(request, plan, workspace)
        flow = Flow.named_as(workspace, document)
        notes += self.warnings(request, plan, flow)
        return record(request, flow, here=True).pk, notes
