import uuid
from collections.abc import Iterator
from typing import Any

from django.core.management.base import CommandParser

from graph.batches import ROWS, Batch
from graph.problems import Refusal
from graph.structural import MAX_CONCURRENCY
from studio.command import read_flow
from studio.console.commands import RunCommand, pairs
from studio.console.file_options import add_reading_options, files_at, reading_in
from studio.execution.starting import checks
from studio.execution.starting.run_requests import RunRequest, batched, plan_of, record
from studio.execution.starting.uploads import with_files
from studio.flows.models import Flow
from studio.reports.items.batches import stream_batch
from studio.reports.serializers.runs import ON_ERROR
from studio.runs.models import Run
from studio.workspaces.models import Workspace


class Command(RunCommand):
    help = "Runs the whole flow once for each row of a file, with its columns as the inputs."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("flow", metavar="FLOW.json")
        parser.add_argument("rows", metavar="ROWS", help="a sheet, objects as JSON or JSON Lines, or documents")
        parser.add_argument("--on-error", choices=ON_ERROR, default="continue", help="what a failed row does")
        parser.add_argument("--concurrency", type=int, default=1, metavar="N", help="rows at once")
        parser.add_argument(
            "--column", action="append", default=[], metavar="INPUT=COLUMN", help="a column of another name"
        )
        add_reading_options(parser)
        self.add_trial(parser, "rows")
        self.add_caps(parser)
        self.add_reuse(parser)
        self.add_name(parser)

    def perform(self, **options: Any) -> int:
        return self.advance(*self._record(options))

    def result_of(self, run: Run) -> Iterator[bytes]:
        return stream_batch(run) if run.has_ended else super().result_of(run)

    def _record(self, options: dict[str, Any]) -> tuple[uuid.UUID, list[str]]:
        """On its own, so that this copy of the rows is freed before the run loads its own."""
        if not 1 <= options["concurrency"] <= MAX_CONCURRENCY:
            raise Refusal(f"--concurrency must be from 1 to {MAX_CONCURRENCY:,}.")
        columns = dict(pairs(options["column"], "--column INPUT=COLUMN"))
        batch, (caps, trial) = Batch(options["on_error"], options["concurrency"], columns), self.limits(options)
        document, workspace = read_flow(options["flow"]), Workspace.default()
        plan = plan_of(document)
        request = RunRequest(document, {}, trial=trial, caps=caps, reuse=options["reuse"], batch=batch)
        request, notes = with_files(request, files_at([(ROWS, options["rows"])]), reading_in(options), workspace.pk)
        checks.check(request, plan := batched(plan, batch), workspace)
        request, flow = self.named(request, options), Flow.named_as(workspace, document)
        notes += self.warnings(request, plan, flow)
        return record(request, flow, here=True).pk, notes
