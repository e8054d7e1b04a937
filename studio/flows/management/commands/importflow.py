from typing import Any

from django.core.management.base import CommandParser
from django.db import transaction

from graph.validator import compile_plan
from graph.values import quote
from runtime.catalogue import catalogue
from studio.command import StudioCommand, read_flow
from studio.flows.models import Flow
from studio.flows.publishing import publish
from studio.workspaces.models import Workspace


class Command(StudioCommand):
    help = "Stores and publishes a flow. One of the same name gets a new version."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("flow", metavar="FLOW.json")
        parser.add_argument("--force", action="store_true", help="Also if that breaks a trigger or another flow.")

    def perform(self, **options: Any) -> int:
        document = read_flow(options["flow"])
        compile_plan(document, catalogue())
        with transaction.atomic():
            flow = Flow.named_as(Workspace.default(), document)
            # Edits made in the studio stay, as a version of their own.
            flow.version_of(flow.draft)
            flow.save_draft(document, flow.revision)
            version = publish(flow, {}, force=options["force"])
        summary = {"id": str(flow.pk), "name": flow.name, "version": version.number}
        self.result(summary, f"Published {quote(flow.name)} as {version}. Its id is {flow.pk}.")
        return 0
