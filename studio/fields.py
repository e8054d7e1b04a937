"""Columns that take any text. Databases refuse lone surrogates, and PostgreSQL refuses NUL and reorders JSON keys."""

import json
from typing import TYPE_CHECKING, Any

from django.db import models

from graph.datasets import compact_json

if TYPE_CHECKING:
    AnyTextField = models.TextField[Any, Any]
else:
    AnyTextField = models.TextField

dump_json = compact_json


def storable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode().replace("\0", "\\x00")


class JsonText(AnyTextField):
    """A JSON value, kept exactly, as escaped text."""

    def from_db_value(self, value: str | None, *context: Any) -> Any:
        # The column is never NULL, but an outer join makes it so.
        return None if value is None else json.loads(value)

    def to_python(self, value: Any) -> Any:
        return value

    def get_prep_value(self, value: Any) -> str:
        return dump_json(value)


class Label(AnyTextField):
    """Text for people to read, in which what a database would refuse is written as an escape."""

    def get_prep_value(self, value: Any) -> str | None:
        return None if value is None else storable(value)
