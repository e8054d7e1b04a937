from typing import Any

from django.core.management.base import CommandParser

from studio.console.commands import RunCommand, find_run
from studio.execution.lifecycle import claim_here, finish_now
from studio.execution.starting.checks import check_resumable
from studio.execution.starting.duplicates import resuming
from studio.execution.starting.repeats import refuse_out_of_turn
from studio.runs.models import ItemEdit, Run
from studio.runs.provider_waits import ask_provider_now


class Command(RunCommand):
    help = (
        "Goes on with a paused run, one whose process died, or one that waits for its provider's batch. "
        "A run that has ended is only reported."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("run", metavar="RUN")
        self.add_caps(parser)
        self.add_lifting(parser)
        parser.add_argument(
            "--now", action="store_true", help="cancel its provider's batches, and call for the rest at full price"
        )

    def perform(self, **options: Any) -> int:
        run, (caps, _) = find_run(options["run"]), self.limits(options)
        check_resumable(run, caps)
        if not run.has_ended and ItemEdit.objects.filter(run=run.root_id).exists():
            self.note(
                "This run has items that were edited by hand. It goes on with the old values; a retry takes the new."
            )
        with resuming(run):
            if not run.has_ended:
                refuse_out_of_turn(Run.summaries().get(pk=run.root_id))
            if (lease := claim_here(run.root_id, caps)) and options["now"]:
                finish_now(run.root_id)
            ask_provider_now(Run.summaries().get(pk=run.root_id))
        return self.advance_with(lease, run.pk, [])
