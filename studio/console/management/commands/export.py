import sys
from collections.abc import Iterator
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
from studio.reports.values.export import ValueFormat, export_value
from studio.reports.values.places import Place, read_path
from studio.routes.runs.queries import ONLY
from studio.routes.runs.selections import selection_from
from studio.runs.models import Run
from studio.runs.outline import outline_of
from studio.whole_files import whole_file

FORMATS: tuple[ValueFormat, ...] = (*get_args(ExportFormat), "md")
OF_ITEMS, OF_A_VALUE = ("loop", "status", "only", "unnest"), ("result", "step", "set_aside", "path")


class Command(StudioCommand):
    help = (
        "Writes one row for each item: its own columns, each step's result, its status and its error. "
        "Or writes the run's output or a step's, if that is a list or a text."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("run", metavar="RUN")
        parser.add_argument("--loop", metavar="ID", help="by default the first loop")
        parser.add_argument(
            "--status",
            choices=SELECTED_STATUSES,
            help="only the items in this state; new also narrows a list of their rows",
        )
        parser.add_argument("--only", choices=ONLY, help="only the items that are so")
        parser.add_argument("--unnest", metavar="COLUMN", help="a row for each entry of this list, such as read.lines")
        whose = parser.add_mutually_exclusive_group()
        whose.add_argument("--result", action="store_true", help="the run's output, as for a flow without a loop")
        whose.add_argument("--step", metavar="ID", help="the output of this step outside the loops")
        parser.add_argument(
            "--set-aside", action="store_true", help="the rows that the --step dropped or did not match"
        )
        parser.add_argument("--path", metavar="KEYS", help="a list or a text inside that output, such as body.orders")
        parser.add_argument(
            "--format",
            choices=FORMATS,
            help="by default that of the output's extension, or else csv; plain-csv is for programs, and md for a text",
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
        implied: ValueFormat = next((each for each in FORMATS if each == extension), "csv")
        format = options["format"] or implied
        has_items = any(node.body for node in outline_of(run).nodes.values()) or any(map(options.get, OF_ITEMS))
        if format == "md" or any(map(options.get, OF_A_VALUE)) or not has_items:
            pieces = self._value(run, format, options)
        else:
            pieces = self._items(run, format, options)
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

    def _items(self, run: Run, format: ExportFormat, options: dict[str, Any]) -> Iterator[bytes]:
        loop, selection = selection_from(run, {name: options[name] for name in OF_ITEMS})
        if not options["loop"] and (others := [name for name in run.loops if name != loop.id]):
            self.note(f"These are the items of the loop {quote(loop.id)}. --loop also takes {listed(others)}.")
        return export(run, loop, selection, format, self.note, which=options["columns"])

    def _value(self, run: Run, format: ValueFormat, options: dict[str, Any]) -> Iterator[bytes]:
        only_new = options["status"] == "new"
        if given := next((name for name in OF_ITEMS if options[name] and not (only_new and name == "status")), None):
            raise Refusal(f"--{given} is about a loop's items, and not about the run's output or a step's.")
        keys = read_path(options["path"]) if options["path"] else ()
        place = Place(options["step"], "set_aside" if options["set_aside"] else "output", path=keys)
        return export_value(run, place, format, self.note, which=options["columns"], only_new=only_new)
