"""Reads DATABASE_URL and REDIS_URL. They hold passwords, so no message repeats them."""

import re
from importlib.util import find_spec
from typing import Any
from urllib.parse import parse_qs, urlsplit

import environ  # type: ignore[import-untyped]

from graph.problems import Refusal

POSTGRESQL_OPTIONS = {
    "connect_timeout": 5,
    # A process that freezes in a transaction must lose its locks well before anyone's lease runs out.
    "options": "-c idle_in_transaction_session_timeout=10s",
    # A server that vanishes without a word is given up after about ten seconds, and not after hours.
    "keepalives_idle": 5,
    "keepalives_interval": 2,
    "tcp_user_timeout": 10_000,
}


def postgresql_at(url: str, application_name: str) -> dict[str, Any]:
    """An entry of Django's DATABASES. The address's own options win over ours."""
    example = "postgresql://user:password@host:5432/name"
    _check("DATABASE_URL", url, ("postgresql", "postgres"), example, "psycopg")
    database: dict[str, Any] = environ.Env.db_url_config(url, engine="studio.cluster.postgresql")
    if not database["NAME"]:
        raise Refusal(f"DATABASE_URL names no database. It looks like {example}.")
    options = {"application_name": application_name, **POSTGRESQL_OPTIONS, **database.get("OPTIONS", {})}
    return {**database, "OPTIONS": options}


def redis_at(url: str) -> str:
    example = "redis://host:6379/0"
    _check("REDIS_URL", url, ("redis", "rediss"), example, "celery", "channels_redis")
    if not re.fullmatch("/?[0-9]*", urlsplit(url).path):
        raise Refusal(f"REDIS_URL must look like {example}, with the database's number at its end.")
    return _verifying(url) if urlsplit(url).scheme == "rediss" else url


def _verifying(url: str) -> str:
    """Celery checks no certificate unless the address asks for it, nor if it asks with a word that it does not know."""
    query = urlsplit(url).query
    asked = parse_qs(query, keep_blank_values=True).get("ssl_cert_reqs")
    if asked not in (None, ["required"], ["optional"], ["none"]):
        raise Refusal("In REDIS_URL, ssl_cert_reqs must be required, optional or none. Left out, it is required.")
    return url if asked else f"{url.partition('?')[0]}?ssl_cert_reqs=required{query and '&'}{query}"


def _check(name: str, url: str, schemes: tuple[str, ...], example: str, *libraries: str) -> None:
    try:
        parts = urlsplit(url)
        is_sound = parts.scheme in schemes and parts.port != 0
    except ValueError:
        is_sound = False
    if not is_sound:
        raise Refusal(f"{name} must look like {example}, with signs such as / and # in a password percent-encoded.")
    if not all(map(find_spec, libraries)):
        raise Refusal(f'{name} needs more libraries. In Loop Studio\'s folder, run: pip install ".[cluster]"')
