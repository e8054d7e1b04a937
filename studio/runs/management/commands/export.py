import sys
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from graph.problems import Refusal
from studio.command import StudioCommand
from studio.runs.commands import find_run
from studio.runs.export import export_csv
from studio.runs.presenting import chosen_loop, outline_of


class Command(StudioCommand):
    help = "Writes one row for each item: its own columns, each step's result, its status and its error."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("run", metavar="RUN")
        parser.add_argument("--loop", metavar="ID", help="by default the first loop")
        parser.add_argument("--format", choices=["csv"], default="csv")
        parser.add_argument("--output", metavar="PATH", help="by default standard output")

    def perform(self, **options: Any) -> int:
        run, path = find_run(options["run"]), options["output"]
        pieces = export_csv(run, chosen_loop(outline_of(run), options["loop"], run))
        if not path:
            if self.as_json:
                raise Refusal("With --json, name a file for the rows with --output.")
            sys.stdout.buffer.writelines(pieces)
            return 0
        try:
            with Path(path).open("wb") as file:
                file.writelines(pieces)
        except OSError as error:
            raise Refusal(f"{path} cannot be written: {error.strerror}.") from None
        self.result({"output": path}, f"Wrote {path}.")
        return 0
