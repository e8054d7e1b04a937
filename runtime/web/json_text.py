"""JSON that is written as text, where nothing escapes the values in it."""

import json
import re
from functools import lru_cache

from graph.templates import TemplateError
from graph.templates.syntax import Expression, split
from graph.values import parse_json
from runtime.web.bodies import media_type_of

_OBJECT = re.compile(r"""\s*(?:\[\s*)?\{\s*["']""")
_LOOSE_OBJECT = re.compile(r"\s*(?:\[\s*)?\{\s*\w+\s*:")
_ESCAPE_OR_QUOTE = re.compile(r'\\.|"', re.DOTALL)
_ESCAPING = re.compile(r"\|\s*(?:tojson|replace)\b")


def starts_like_json(text: str) -> bool:
    """Like an object or a list of objects, whether or not it is valid."""
    return bool(_OBJECT.match(text))


def is_json(text: str) -> bool:
    """Whether it is a valid object or list."""
    return text.lstrip().startswith(("{", "[")) and not json_fault(text)


def looks_like_json(text: str) -> bool:
    """Also as people and models write it: with bare keys, or in a code fence."""
    text = text.strip().removeprefix("```").removeprefix("json")
    return starts_like_json(text) or bool(_LOOSE_OBJECT.match(text)) or is_json(text.removesuffix("```"))


def json_fault(text: str) -> str | None:
    try:
        parse_json(text)
    except ValueError as error:
        return str(error)
    return None


def may_be_json(content_type: str | None) -> bool:
    return content_type is None or media_type_of(content_type).endswith(("/json", "+json"))


def outline(template: str) -> str:
    """The template with a number in place of each expression."""
    try:
        return "".join(part if isinstance(part, str) else "0" for part in split(template))
    except TemplateError:
        return ""


@lru_cache(maxsize=256)
def quoted_values(template: str) -> list[Expression]:
    """The expressions that stand between the quotes of a JSON string, and do no escaping of their own."""
    found, in_string = [], False
    for part in split(template) if starts_like_json(outline(template)) else ():
        if isinstance(part, str):
            in_string ^= _ESCAPE_OR_QUOTE.findall(part).count('"') % 2 == 1
        elif in_string and not _ESCAPING.search(part.code):
            found.append(part)
    return found


def needs_escaping(text: str) -> bool:
    return json.dumps(text, ensure_ascii=False)[1:-1] != text
