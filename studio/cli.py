"""The `loopstudio` command, and `manage.py`."""

import atexit
import gc
import json
import os
import sys

import django
from django.conf import settings
from django.core.management import call_command, execute_from_command_line, get_commands
from django.db import DatabaseError, connection

from graph.problems import Refusal
from studio.cluster.homes import insist_on_one_home
from studio.home import alone_in

WITHOUT_DATABASE = {"validate", "migrate", "makemigrations", "spectacular", "check", "backup"}
# With Python's own 700, a third of the time to start goes to looking for garbage among modules.
OBJECTS_BETWEEN_COLLECTIONS = 50_000
# A transaction takes the interpreter's lock some twenty times, and beside a busy run would wait 5 ms for it each time.
SWITCH_SECONDS = 0.001


def main() -> None:
    tune_interpreter()
    try:
        set_up()
        if sys.argv[1:] and sys.argv[1] in get_commands() and sys.argv[1] not in WITHOUT_DATABASE:
            migrate_if_needed()
        execute_from_command_line()
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except (OSError, DatabaseError) as error:
        is_server = isinstance(error, DatabaseError) and connection.vendor != "sqlite"
        advice = "Check DATABASE_URL and its server." if is_server else "Check LOOPSTUDIO_HOME and the free disk space."
        refuse(Refusal(f"The studio's data cannot be used: {' '.join(str(error).split())}. {advice}"))
    except Refusal as refusal:
        refuse(refusal)


def refuse(refusal: Refusal) -> None:
    print(json.dumps(refusal.as_json()) if "--json" in sys.argv else "", end="")
    print(refusal, file=sys.stderr)
    sys.exit(2)


def tune_interpreter() -> None:
    """For processes that are ours alone."""
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    sys.setswitchinterval(SWITCH_SECONDS)


def set_up() -> None:
    # Not setdefault: the shell may still name the settings of another Django project.
    os.environ["DJANGO_SETTINGS_MODULE"] = "studio.settings"
    django.setup()


def migrate_if_needed() -> None:
    from django.db.migrations.executor import MigrationExecutor

    insist_on_one_home()
    with alone_in(settings.HOME):
        executor = MigrationExecutor(connection)
        known = {key for own, each in executor.loader.disk_migrations.items() for key in (own, *each.replaces)}
        if executor.loader.applied_migrations.keys() - known:
            raise Refusal("A newer release of Loop Studio has used this database. Upgrade, or restore a backup.")
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, skip_checks=True)
