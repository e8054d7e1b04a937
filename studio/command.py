"""What the commands share: `--json`, refusals, exit statuses and reading the files they are given."""

import json
import re
import sys
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from graph.document import not_a_flow
from graph.problems import Problem, Refusal
from graph.values import parse_json
from runtime.documents.decoding import decode
from runtime.documents.file import DocumentError, File
from runtime.tables import MAX_BYTES

REFUSED = 2
TERMINAL_CODES = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


class StudioCommand(BaseCommand):
    requires_system_checks: list[str] = []
    suppressed_base_arguments = {
        "--version",
        "--verbosity",
        "--settings",
        "--pythonpath",
        "--traceback",
        "--no-color",
        "--force-color",
    }
    as_json = False

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, allow_abbrev=False, **kwargs)
        parser.add_argument("--json", action="store_true", help="write one JSON object to standard output")
        return parser

    def perform(self, **options: Any) -> int:
        """Gives the exit status, or raises Refusal."""
        raise NotImplementedError

    def handle(self, *args: Any, **options: Any) -> None:
        self.as_json = options["json"]
        try:
            status = self.perform(**options)
        except Refusal as refusal:
            if self.as_json:
                self.result(refusal.as_json(), "")
            else:
                self.note("\n".join(map(problem_line, refusal.problems)) or str(refusal))
            status = REFUSED
        sys.stdout.flush()
        if status:
            sys.exit(status)

    def result(self, value: dict[str, Any], text: str) -> None:
        print(json.dumps(value) if self.as_json else printable(text), flush=True)

    def note(self, text: str) -> None:
        print(printable(text), file=sys.stderr, flush=True)


def printable(text: str) -> str:
    """Users' and models' text must not be able to steer the terminal."""
    return TERMINAL_CODES.sub(lambda code: ascii(code[0])[1:-1], text)


def problem_line(problem: Problem) -> str:
    return f"{problem.severity}: {problem.message} [{problem.code}]"


def read_file(path: str) -> bytes:
    try:
        with Path(path).open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise Refusal(f"{path} cannot be read: {error.strerror}.") from None
    if len(data) > MAX_BYTES:
        raise Refusal(f"{path} is larger than {MAX_BYTES >> 20} MB. Split it.")
    return data


def read_json(path: str) -> Any:
    data = read_file(path)
    try:
        return parse_json(decode(File(path, data), None).text.whole())
    except (ValueError, DocumentError) as error:
        raise Refusal(f"{path} cannot be read. {error}") from None


def read_flow(path: str) -> Any:
    try:
        return read_json(path)
    except Refusal as refusal:
        raise not_a_flow(str(refusal)) from None
