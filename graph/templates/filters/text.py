"""Filters for text. Any other value is first written as text."""

import re
import textwrap
from collections.abc import Callable
from itertools import islice
from typing import Any

from graph.markup import strip_tags
from graph.templates.bounds import (
    MAX_ENTRIES,
    check_entries,
    check_size,
    checked_text,
    collect,
    join_text,
    text_size,
    write,
)
from graph.templates.catalogue import FILTERS
from graph.templates.errors import FillError
from graph.templates.formatting import format_text
from graph.text import filled_lines

_TITLE_WORD = re.compile(r"[^-\s({\[<]+")
_WORD = re.compile(r"\w+")
_UNBROKEN = re.compile(r"\S+")
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&#34;", "'": "&#39;"}
# Stripping and wrapping take time that grows with the square of these.
_MAX_TRIMMED_CHARACTERS = 1000
_MAX_WRAPPED_WORD = 2000


def copied(value: Any) -> str:
    """The subject of a filter that makes a copy of about the same size."""
    return checked_text(write(value))


def _rewriting(name: str, rewrite: Callable[[str], str]) -> None:
    @FILTERS.define(name, subject=copied)
    def run(text: str) -> str:
        return checked_text(rewrite(text))


_rewriting("upper", str.upper)
_rewriting("lower", str.lower)
_rewriting("capitalize", str.capitalize)
_rewriting("title", lambda text: _TITLE_WORD.sub(lambda word: word[0][0].upper() + word[0][1:].lower(), text))
_rewriting("striptags", strip_tags)


@FILTERS.define("string", subject=write)
def string(text: str) -> str:
    return text


@FILTERS.define("trim", subject=copied)
def trim(text: str, chars: str | None = None) -> str:
    if chars and len(chars) > _MAX_TRIMMED_CHARACTERS:
        raise FillError(f"trim takes at most {_MAX_TRIMMED_CHARACTERS:,} characters to remove.")
    return text.strip(chars)


@FILTERS.define("replace", subject=write)
def replace(text: str, old: Any, new: Any, count: int | None = None) -> str:
    before, after = write(old), write(new)
    times = text.count(before)
    if count is not None and count >= 0:
        times = min(times, count)
    if not times:
        return text
    check_size(text_size(text) + times * (text_size(after) - text_size(before)))
    return checked_text(text.replace(before, after, times))


@FILTERS.define("escape", "e", subject=copied)
def escape(text: str) -> str:
    for character, entity in _ENTITIES.items():
        text = replace(text, character, entity)
    return text


@FILTERS.define("truncate", subject=write)
def truncate(text: str, length: int = 255, killwords: bool = False, end: str = "...", leeway: int | None = 5) -> str:
    if length < len(end):
        raise FillError(f"truncate needs a length of at least {len(end)}, to have room for its ending.")
    if len(text) <= length + (5 if leeway is None else max(leeway, 0)):
        return text
    check_size(length)
    kept = text[: length - len(end)]
    return checked_text((kept if killwords else kept.rsplit(" ", 1)[0]) + end)


@FILTERS.define("center", subject=copied)
def center(text: str, width: int = 80) -> str:
    check_size(text_size(text) + width - len(text))
    return text.center(max(width, 0))


@FILTERS.define("indent", subject=copied)
def indent(text: str, width: int | str = 4, first: bool = False, blank: bool = False) -> str:
    check_size(width if isinstance(width, int) else len(width))
    margin = " " * max(width, 0) if isinstance(width, int) else width
    check_entries(text.count("\n"))
    lines = enumerate((text + "\n").splitlines())
    return join_text((margin + line if (line or blank if index else first) else line for index, line in lines), "\n")


@FILTERS.define("wordwrap", subject=copied)
def wordwrap(
    text: str,
    width: int = 79,
    break_long_words: bool = True,
    wrapstring: str | None = None,
    break_on_hyphens: bool = True,
) -> str:
    if width < 1:
        raise FillError("wordwrap needs a width of at least 1.")
    # The wrapper holds every word and gap of a line as an entry of its own.
    check_entries(len(text))
    if any(len(run[0]) > _MAX_WRAPPED_WORD for run in re.finditer(r"\S+|\s+", text)):
        raise FillError(f"wordwrap cannot wrap a word or gap of more than {_MAX_WRAPPED_WORD:,} characters.")
    wrapper = textwrap.TextWrapper(
        width,
        expand_tabs=False,
        replace_whitespace=False,
        break_long_words=break_long_words,
        break_on_hyphens=break_on_hyphens,
    )
    lines = (line for paragraph in text.splitlines() for line in wrapper.wrap(paragraph) or [""])
    return join_text(lines, "\n" if wrapstring is None else wrapstring)


@FILTERS.define("wordcount", subject=write)
def wordcount(text: str) -> int:
    return sum(1 for _ in _WORD.finditer(text))


@FILTERS.define("format", subject=write)
def format_(text: str, /, *values: Any, **named: Any) -> str:
    if values and named:
        raise FillError("format takes its values either in order or by name, not both.")
    return format_text(text, [named] if named else list(values))


@FILTERS.define("split", subject=copied)
def split(text: str, sep: str | None = None, maxsplit: int = -1) -> list[str]:
    if sep == "":
        raise FillError("split needs a separator that is not empty. For single characters, use | list.")
    if len(text) >= MAX_ENTRIES and not 0 <= maxsplit < MAX_ENTRIES:
        check_entries(text.count(sep) + 1 if sep else sum(1 for _ in islice(_UNBROKEN.finditer(text), MAX_ENTRIES + 1)))
    return text.split(sep, max(-1, min(maxsplit, len(text))))


@FILTERS.define("lines", subject=copied)
def lines(text: str) -> list[str]:
    return collect(filled_lines(text))
