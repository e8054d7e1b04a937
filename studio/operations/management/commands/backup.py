from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from graph.problems import Refusal
from studio.command import StudioCommand
from studio.operations.backups.saving import back_up
from studio.operations.exclusion import one_at_a_time, unwinding_when_stopped


class Command(StudioCommand):
    help = "Writes the database, the files and the keys into one archive. The studio may be running."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("archive", metavar="FILE.zip", type=Path)

    def perform(self, **options: Any) -> int:
        path = options["archive"]
        try:
            with unwinding_when_stopped(), one_at_a_time(self.note):
                manifest = back_up(path)
        except Refusal as refusal:
            raise Refusal(f"{path} was not written. {refusal}") from None
        self.result(
            {"archive": str(path), **manifest.summary()},
            f"Saved {manifest} in {path}.\nIt holds the keys to the studio's secrets, so keep it as safe as those.",
        )
        return 0
