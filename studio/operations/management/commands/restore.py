from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from graph.problems import Refusal
from runtime.tables.notes import counted
from studio.command import StudioCommand
from studio.operations.backups.restoring import restore
from studio.operations.exclusion import one_at_a_time, unwinding_when_stopped


class Command(StudioCommand):
    help = "Fills a studio that has no data from a backup. Runs that were going are paused, and schedules are off."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("archive", metavar="FILE.zip", type=Path)
        parser.add_argument("--go-on", action="store_true", help="let runs and schedules go on when the studio starts")

    def perform(self, **options: Any) -> int:
        path = options["archive"]
        try:
            with unwinding_when_stopped(), one_at_a_time(self.note):
                manifest, held = restore(path, go_on=options["go_on"])
        except Refusal as refusal:
            raise Refusal(f"{path} was not restored. {refusal}") from None
        lines = [f"Restored {manifest}, as of {manifest.made_at:%Y-%m-%d %H:%M} UTC."]
        if held.paused_runs:
            lines.append(f"Paused {counted(held.paused_runs, 'run')}, which you can resume.")
        if held.schedules_switched_off:
            lines.append(f"Switched off {counted(held.schedules_switched_off, 'schedule')}.")
        self.result({**manifest.summary(), **asdict(held)}, "\n".join(lines))
        return 0
