"""Sets Django up for recording, inside a program that is not ours."""

import asyncio
import threading
from importlib import import_module

import django
from django.conf import settings
from django.db import DatabaseError, connection

from graph.problems import Refusal
from studio.cli import migrate_if_needed
from studio.home import open_home

_opening = threading.Lock()
_opened = False


async def open_studio() -> None:
    """Raises Refusal if this process cannot record."""
    try:
        await asyncio.to_thread(_open)
    except (OSError, DatabaseError) as error:
        raise Refusal(f"The run cannot be recorded: {error}. Check LOOPSTUDIO_HOME and the free disk space.") from error


def _open() -> None:
    global _opened
    with _opening:
        if not settings.configured:
            # Not by DJANGO_SETTINGS_MODULE, with which Django would change the program's time zone and its logging.
            ours = {name: value for name, value in vars(import_module("studio.settings")).items() if name.isupper()}
            settings.configure(**ours | {"LOGGING_CONFIG": None, "AXES_VERBOSE": False, "OPENED_BY_SCRIPT": True})
        if not getattr(settings, "OPENED_BY_SCRIPT", False):
            if "studio.runs" not in settings.INSTALLED_APPS:
                raise Refusal("This process belongs to another Django project. Record from a process of its own.")
            return
        if open_home() != settings.HOME:
            raise Refusal(f"This process records in {settings.HOME}, and LOOPSTUDIO_HOME cannot change that now.")
        if not _opened:
            django.setup(set_prefix=False)
            try:
                migrate_if_needed()
            finally:
                connection.close()
            _opened = True
