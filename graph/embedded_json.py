"""Finds the one JSON value in a text as models write it: bare, in a code fence, or among sentences."""

import json
import re
from collections.abc import Iterator
from typing import Any

from graph.values import as_text, parse_json, quote

_NUMBER = r"-?\d[\d.eE+-]{0,400}+"
_SCALAR = rf"{_NUMBER}|true|false|null"
# Brackets in prose, such as {name} or [see below], do not match. What does match is meant as JSON, valid or not.
_START = re.compile(
    rf"""
    \{{ \s*+ (?: ["'}}] | /[/*] | \#\s | \w++ \s*+ : )
    | (?: (?<![\w\]]) | (?<=`json) ) \[ [\s\[]{{0,400}}+ (?: ["'{{\]] | /[/*]\s | (?:{_SCALAR}) \s*+ [,\]] )
    | (?<!`) `{{3,}}+ (?: json\w*+ | [a-z]\w*+ (?=[ \t]*+[\r\n]) )?? \s*+
      (?P<fenced> {_SCALAR} | "(?:[^"\\\n]|\\.)*+" ) \s*+ `{{3,}}+
    """,
    re.VERBOSE | re.IGNORECASE,
)
_LEADS_IN = re.compile(r"(?:\A|[\n:!]|```\w*)[ \t`*]*\Z")
_LINE_END = re.compile(r"[ \t`*.]*+(?:[\r\n]|\Z)")
_LONGEST_LEAD = 40

_end_of_value = json.JSONDecoder().raw_decode


class Ambiguous(ValueError):
    """The text holds different values, and the first may well be a draft or an example."""


def find_json(text: str) -> Any:
    """Raises `ValueError` with a sentence unless there is exactly one value, which may be repeated."""
    try:
        return parse_json(text)
    except ValueError as error:
        not_json = error
    found: dict[str, Any] = {}
    asides = []
    for value, is_aside in _candidates(text):
        if is_aside:
            asides.append(value)
        else:
            found.setdefault(json.dumps(value, sort_keys=True), value)
    if not found:
        raise not_json
    first, *others = found.values()
    # Beside an object, [1] is a footnote. Beside a list, it may be a correction.
    if isinstance(first, list):
        others += [aside for aside in asides if aside != first]
    if others:
        shown = " and ".join(quote(as_text(value)) for value in (first, others[0]))
        raise Ambiguous(f"The text holds different JSON values, {shown}, and must hold only one.")
    return first


def _candidates(text: str) -> Iterator[tuple[Any, bool]]:
    """Each value, and whether it may be part of a sentence. A broken one raises, or a part would pass for the whole."""
    end = 0
    while match := _START.search(text, end):
        if match["fenced"]:
            end = match.end()
            yield parse_json(match["fenced"]), False
            continue
        start = match.start()
        try:
            end = _end_of_value(text, start)[1]
        except (ValueError, RecursionError):
            end = len(text)
        value = parse_json(text[start:end])
        stands_alone = _LEADS_IN.search(text, max(0, start - _LONGEST_LEAD), start) and _LINE_END.match(text, end)
        yield value, not stands_alone and _is_like_prose(value)


def _is_like_prose(value: Any) -> bool:
    """Such as the footnote [1, 2], the check box [ ] and the placeholder {}."""
    return not value or (isinstance(value, list) and all(type(entry) is int for entry in value))
