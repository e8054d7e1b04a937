"""The regular expressions in users' schemas. Python's own can take years over a short text, and pydantic's cannot."""

import re
from functools import lru_cache

from pydantic_core import SchemaError, SchemaValidator, core_schema

from graph.values import quote

# As JSON Schema defines them. Over all of Unicode, `\w{1,255}` would also be too large to compile.
_CLASSES = {r"\d": "[0-9]", r"\D": "[^0-9]", r"\w": "[0-9A-Za-z_]", r"\W": "[^0-9A-Za-z_]"}
_ESCAPE = re.compile(r"\\.")


def pattern_fault(pattern: str) -> str | None:
    """A clause that follows the schema's name."""
    try:
        _compiled(pattern)
    except SchemaError as error:
        reason = str(error).splitlines()[-1].rpartition("rror: ")[2].rstrip(".")
        return f"has a pattern that cannot be used, {quote(pattern)}: {reason}."
    return None


def matches(pattern: str, text: str) -> bool:
    return _compiled(pattern).isinstance_python(text.encode(errors="replace"))


@lru_cache(maxsize=256)
def _compiled(pattern: str) -> SchemaValidator:
    written = _ESCAPE.sub(lambda escape: _CLASSES.get(escape[0], escape[0]), pattern.encode(errors="replace").decode())
    return SchemaValidator(core_schema.str_schema(pattern=written, regex_engine="rust-regex"))
