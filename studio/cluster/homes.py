"""Processes that share a database must share a home, or each would miss the files and keys that the others made.

Each names its home to PostgreSQL, which lists that for as long as the connection lasts. So nothing is stored that
could outlive a move.
"""

import hashlib

from django.conf import settings
from django.db import connection

from graph.problems import Refusal

PREFIX = "loopstudio home "
OTHER_HOMES = """
    SELECT 1 FROM pg_stat_activity
    WHERE datname = current_database()
    AND starts_with(application_name, %s) AND application_name <> %s
"""


def application_name(secret_key: str) -> str:
    return PREFIX + hashlib.sha256(f"{PREFIX}{secret_key}".encode()).hexdigest()[:12]


def insist_on_one_home() -> None:
    if connection.vendor != "postgresql":
        return
    with connection.cursor() as cursor:
        cursor.execute(OTHER_HOMES, [PREFIX, application_name(settings.SECRET_KEY)])
        if cursor.fetchone():
            raise Refusal(
                f"This database is in use by a process whose home is not {settings.HOME}. "
                "Give every process the same shared folder as LOOPSTUDIO_HOME."
            )
