import uuid
from typing import Any

from django.core.management.base import CommandParser
from django.db import transaction

from graph.approvals import APPROVE, REJECT
from graph.problems import Refusal
from graph.values import quote
from runtime.usage import Caps
from studio.asks.models import Ask, open_asks
from studio.console.commands import RunCommand, find_run
from studio.execution import lifecycle
from studio.execution.answering import answer
from studio.execution.leases import is_owned
from studio.runs.models import MOVING, Run


class Command(RunCommand):
    help = "Answers a question of a run, and goes on with the run unless it is paused or going elsewhere."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("run", metavar="RUN")
        parser.add_argument("value", metavar="VALUE", nargs="?", help="a text, or a form's fields as a JSON object")
        exits = parser.add_mutually_exclusive_group()
        approving = "for a question with exits; without VALUE, as it is suggested"
        exits.add_argument("--approve", dest="exit", action="store_const", const=APPROVE, help=approving)
        exits.add_argument("--reject", dest="exit", action="store_const", const=REJECT, help="needs no VALUE")
        parser.add_argument("--ask", metavar="ID", help="by default the oldest open question")

    def perform(self, **options: Any) -> int:
        run = find_run(options["run"])
        # In one transaction, or a studio on the same home would take the run first.
        with transaction.atomic():
            answer(self._chosen(run, options["ask"]), options["value"], "The command line", options["exit"])
            root = Run.summaries().get(pk=run.root_id)
            can_go_on = root.status in MOVING and not is_owned(root) and not root.runs_ahead().exists()
            lease = lifecycle.claim_here(run.root_id, Caps()) if can_go_on else None
        return self.advance_with(lease, run.pk, [])

    def _chosen(self, run: Run, wanted: str | None) -> uuid.UUID:
        if wanted is None:
            if oldest := open_asks(run).first():
                return oldest.pk
            raise Refusal(f"The run has no open question. It is {run.status}.")
        try:
            return Ask.objects.get(run__in=run.family(), pk=uuid.UUID(wanted)).pk
        except (ValueError, Ask.DoesNotExist):
            raise Refusal(f"The run has no question {quote(wanted)}.") from None
