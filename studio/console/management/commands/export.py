import sys
from pathlib import Path
from typing import Any, get_args

from django.core.management.base import CommandParser

from graph.problems import Refusal
from graph.values import quote
from graph.wording import listed
from studio.command import StudioCommand
from studio.console.commands import find_run
from studio.operations.exclusion import unwinding_when_stopped
from studio.reports.items.export import WhichColumns, export
from studio.reports.items.formats import ExportFormat
from studio.reports.serializers.items import SELECTED_STATUSES
from studio.routes.runs.selections import selection_from
from studio.whole_files import whole_file

FORMATS: tuple[ExportFormat, ...] = get_args(ExportFormat)


class Command(StudioCommand):
    help = "Writes one row for each item: its own columns, each step's result, its status and its error."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("run", metavar="RUN")
        parser.add_argument("--loop", metavar="ID", help="by default the first loop")
        parser.add_argument("--status", choices=SELECTED_STATUSES, help="only the items in this state")
        parser.add_argument("--unnest", metavar="COLUMN", help="a row for each entry of this list, such as read.lines")
        parser.add_argument(
            "--format",
            choices=FORMATS,
            help="by default that of the output's extension, or else csv; plain-csv is CSV for programs",
        )
        parser.add_argument(
            "--columns",
            choices=get_args(WhichColumns),
            help="by default jsonl has all, and the other formats those chosen in the flow's Columns menu",
        )
        parser.add_argument("--output", metavar="PATH", help="by default standard output")

    @unwinding_when_stopped()
    def perform(self, **options: Any) -> int:
        run, path = find_run(options["run"]), options["output"]
        extension = Path(path or "").suffix.lower().removeprefix(".")
        implied: ExportFormat = next((each for each in FORMATS if each == extension), "csv")
        format = options["format"] or implied
        loop, selection = selection_from(run, {name: options[name] for name in ("loop", "status", "unnest")})
        if not options["loop"] and (others := [name for name in run.loops if name != loop.id]):
            self.note(f"These are the items of the loop {quote(loop.id)}. --loop also takes {listed(others)}.")
        pieces = export(run, loop, selection, format, self.note, which=options["columns"])
        if not path:
            if self.as_json:
                raise Refusal("With --json, name a file for the rows with --output.")
            if format == "xlsx" and sys.stdout.isatty():
                raise Refusal("A workbook cannot be shown in a terminal. Name a file for it with --output.")
            sys.stdout.buffer.writelines(pieces)
            return 0
        try:
            with whole_file(Path(path)) as file:
                file.writelines(pieces)
        except OSError as error:
            raise Refusal(f"{path} cannot be written: {error.strerror}.") from None
        self.result({"output": path}, f"Wrote {path}.")
        return 0
