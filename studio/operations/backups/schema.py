"""The tables as some set of migrations left them, which may be those of an earlier release."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.core.management import call_command
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Model

Migration = tuple[str, str]
"""Its app and its name."""

_CHANGES_TABLE = re.compile(r"(?:ALTER|DROP) TABLE|CREATE (?:UNIQUE )?INDEX")


@contextmanager
def snapshot() -> Iterator[None]:
    """All that is read in it is of one moment, and no writer waits. `atomic` would take SQLite's write lock."""
    with connection.cursor() as cursor:
        cursor.execute("BEGIN" if connection.vendor == "sqlite" else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
        try:
            _allow_pauses()
            yield
        finally:
            cursor.execute("ROLLBACK")


@contextmanager
def all_or_nothing() -> Iterator[None]:
    """A transaction in which tables may change too."""
    with connection.constraint_checks_disabled(), transaction.atomic():
        _allow_pauses()
        yield


def last_applied() -> list[Migration]:
    """Of each app, and any that this release does not know."""
    loader = MigrationLoader(connection)
    applied = loader.applied_migrations.keys()
    followed = {
        parent.key
        for key in applied & loader.graph.nodes.keys()
        for parent in loader.graph.node_map[key].parents
        if parent.key[0] == key[0]
    }
    return sorted(applied - followed)


def are_known(migrations: list[Migration]) -> bool:
    return set(migrations).issubset(MigrationLoader(connection).graph.nodes)


def tables_at(migrations: list[Migration]) -> dict[str, type[Model]]:
    models = MigrationLoader(connection).project_state(migrations).apps.get_models(include_auto_created=True)
    return {model._meta.db_table: model for model in models if not model._meta.proxy}


@contextmanager
def rebuilt_at(migrations: list[Migration]) -> Iterator[dict[str, type[Model]]]:
    """The tables as they were then, for `fill_table`. What it puts there is checked, and migrated to this release."""
    # Running every migration again takes seconds, and for an archive of this release would give the same tables.
    if sorted(migrations) != last_applied():
        _make_anew(migrations)
    tables = tables_at(migrations)
    # PostgreSQL checks a foreign key that was just added at each statement. This defers them all again.
    connection.check_constraints()
    yield tables
    connection.check_constraints()
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), list(tables.values())):
            cursor.execute(statement)
    with connection.execute_wrapper(_checking_first):
        call_command("migrate", verbosity=0, skip_checks=True)


def _make_anew(migrations: list[Migration]) -> None:
    with connection.schema_editor() as editor:
        for table in (*connection.introspection.django_table_names(True), MigrationRecorder.Migration._meta.db_table):
            editor.execute(editor.sql_delete_table % {"table": editor.quote_name(table)})
    MigrationExecutor(connection).migrate(migrations)


def _checking_first(execute: Callable[..., Any], sql: str, *arguments: Any) -> Any:
    """Here all migrations share one transaction, and PostgreSQL changes no table whose rows have checks pending."""
    if connection.vendor == "postgresql" and _CHANGES_TABLE.search(sql):
        connection.check_constraints()
    return execute(sql, *arguments)


def _allow_pauses() -> None:
    """The studio has PostgreSQL end a transaction that stands idle, as this one does while files are copied."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
