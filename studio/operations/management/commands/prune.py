from dataclasses import asdict
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser

from graph.problems import Refusal
from studio.command import StudioCommand
from studio.environment import days_to_keep
from studio.operations.exclusion import one_at_a_time
from studio.operations.retention.pruning import Pruning


class Command(StudioCommand):
    help = "Erases old runs, deleted flows, unused files and login records, but nothing that a later run needs."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--keep-days", metavar="N", help="how long to keep them; by default LOOPSTUDIO_KEEP_DAYS")
        parser.add_argument("--dry-run", action="store_true", help="only count what would be erased")

    def perform(self, **options: Any) -> int:
        given, dry = options["keep_days"], options["dry_run"]
        if given is None and not settings.KEEP_DAYS:
            raise Refusal("Say how long to keep old runs, with --keep-days N or LOOPSTUDIO_KEEP_DAYS.")
        days = settings.KEEP_DAYS if given is None else days_to_keep(given, "--keep-days")
        with one_at_a_time(self.note):
            pruned = Pruning(days, dry=dry).perform()
        text = f"{'Would erase' if dry else 'Erased'} {pruned}."
        self.result({"dry_run": dry, "keep_days": days, **asdict(pruned)}, text)
        return 0
