"""A template for a URL, in which a value stays within the part where it is placed."""

import re
from urllib.parse import quote

from graph.templates.bounds import check_size
from graph.templates.compiler import Lookup
from graph.templates.errors import FillError
from graph.templates.syntax import Source, split
from graph.templates.template import Template, compile_text

_DOT_SEGMENT = re.compile(r"(?<=/)\.\.?(?=/|$)")
_END_OF_PATH = re.compile(r"[?#]")


def compile_url(text: str) -> Template:
    """Values are percent-encoded, except one at the very start, which may be a whole address."""
    whole = compile_text(text.strip())
    if whole.constant:
        return whole
    pieces = [part if isinstance(part, str) else (part, _alone(part)) for part in split(text.strip())]

    def fill(lookup: Lookup) -> str:
        url = ""
        values: list[tuple[Source, int, int]] = []
        for position, piece in enumerate(pieces):
            if isinstance(piece, str):
                url += piece
                continue
            source, template = piece
            start, value = len(url), template.fill(lookup)
            url += _encoded(source, value) if position else value
            check_size(len(url))
            if position:
                values.append((source, start, len(url)))
        _check_segments(url, values)
        return url

    return Template(fill, whole.references)


def _alone(source: Source) -> Template:
    return compile_text("{{" + source.code + "}}")


def _encoded(source: Source, value: str) -> str:
    try:
        return quote(value, safe="")
    except UnicodeEncodeError:
        raise FillError(source.locate("The value holds broken Unicode, which a URL cannot.")) from None


def _check_segments(url: str, values: list[tuple[Source, int, int]]) -> None:
    """Encoding cannot help here: servers read `%2E%2E` as `..` too."""
    for segment in _DOT_SEGMENT.finditer(_END_OF_PATH.split(url, maxsplit=1)[0]):
        for source, start, end in values:
            if segment.start() <= start and end <= segment.end():
                raise FillError(source.locate(f'A path with "{segment[0]}" in it would lead to another address.'))
