from typing import Any

from django.contrib.auth.models import User
from django.core.management.base import CommandParser

from graph.problems import Refusal
from graph.values import quote
from studio.command import StudioCommand
from studio.fields import storable
from studio.workspaces.models import Token


class Command(StudioCommand):
    help = "Prints a new API token. It cannot be shown again."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username")

    def perform(self, **options: Any) -> int:
        user = User.objects.filter(username=storable(options["username"]), is_active=True).first()
        if user is None:
            raise Refusal(f"There is no active user {quote(options['username'])}. Make one with `createsuperuser`.")
        token = Token.issue(user)
        self.result({"token": token}, token)
        return 0
