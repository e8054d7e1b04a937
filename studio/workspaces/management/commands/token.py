from typing import Any

from django.core.management.base import CommandParser

from graph.problems import Refusal
from graph.values import quote
from studio.command import StudioCommand
from studio.workspaces.models import Token
from studio.workspaces.people import person_named


class Command(StudioCommand):
    help = "Prints a new API token. It cannot be shown again."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username")

    def perform(self, **options: Any) -> int:
        user = person_named(options["username"])
        if user is None or not user.is_active:
            raise Refusal(f"There is no active user {quote(options['username'])}. Make one with `createsuperuser`.")
        token = Token.issue(user)
        self.result({"token": token}, token)
        return 0
