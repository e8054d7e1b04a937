"""A template for a URL, in which a value stays within the part where it is placed."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from urllib.parse import quote as percent_encode

from jinja2 import nodes

from graph.templates.bounds import check_size
from graph.templates.compiler import Lookup
from graph.templates.errors import FillError
from graph.templates.syntax import Expression, parse, split
from graph.templates.template import Template, compile_text
from graph.values import quote

# Servers read `%2E` as a dot too, and some ignore what follows a semicolon.
_DOT_SEGMENT = re.compile(r"(?<=/)(?:\.|%2[Ee]){1,2}(?=[/;]|$)")
_END_OF_PATH = re.compile(r"[?#]")
_LONE_PERCENT = re.compile(r"%(?![0-9A-Fa-f]{2})")
_ORIGIN = re.compile(r"\s*https?://(?:[^/?#@]*@)?(?P<host>[^/?#@]*[\w\]])(?P<slash>/?)", re.IGNORECASE)
# None of these endings is a top-level domain, so they cannot be meant as the rest of a host.
_EXTENSION = r"(?:\.(?:json|xml|html?|csv|txt|rss))?"
_ENDS_HOST = re.compile(_EXTENSION + r"(?:[/?&#]|$)")
_ENDS_PATH = re.compile(_EXTENSION + r"(?:[?#]|$)")
_LINK_QUERY = re.compile(r"\?(?=[^?=/]+=)")
_KEPT_IN_LINK = "%/:@!$&'()*+,;="
# What these filters give is encoded if what they take is.
_REARRANGING = frozenset({"join", "list", "default", "d", "replace", "trim", "string", "lower", "upper"})


@dataclass(frozen=True, slots=True)
class _Value:
    source: Expression
    template: Template
    kept: str
    """The characters that `urlencode` has already given their meaning."""
    next_text: str
    """The first text that the template writes after it."""
    follows_address: bool
    """Whether it directly follows the value at the very start."""


def compile_url(text: str) -> Template:
    """Values are percent-encoded, except one at the very start, which may be a whole address."""
    whole = compile_text(text.strip())
    if whole.constant:
        return whole
    pieces = _pieces(list(split(text.strip())))

    def fill(lookup: Lookup) -> str:
        url = ""
        places: list[tuple[Expression, int, int]] = []
        for position, piece in enumerate(pieces):
            if isinstance(piece, str):
                url += piece
                continue
            start, value = len(url), piece.template.fill(lookup)
            try:
                url += _placed(piece, value, url) if position else value
            except UnicodeEncodeError:
                raise FillError(piece.source.locate("The value holds broken Unicode, which a URL cannot.")) from None
            check_size(len(url))
            if position:
                places.append((piece.source, start, len(url)))
        _check_segments(url, places)
        return url

    return Template(fill, whole.references)


@lru_cache(maxsize=256)
def uses_urlencode(text: str) -> bool:
    """Of a template that compiles."""
    return any(isinstance(part, Expression) and _kept(parse(part.code)) for part in split(text))


def passed_on(node: nodes.Node | None) -> Iterator[nodes.Node]:
    """The parts of an expression whose text ends up in its result, encoded or not as they are."""
    match node:
        case None:
            return
        case nodes.CondExpr():
            parts: Iterable[nodes.Node | None] = (node.expr1, node.expr2)
        case nodes.Filter() if node.name in _REARRANGING:
            parts = node.iter_child_nodes()
        case nodes.Keyword() | nodes.Concat() | nodes.Add() | nodes.Or():
            parts = node.iter_child_nodes()
        case _:
            yield node
            return
    for part in parts:
        yield from passed_on(part)


def values_to_encode(url: str) -> Iterator[tuple[Expression, str]]:
    """The expressions whose `%` a URL is sure to encode, each with the text that is written directly before it."""
    parts = list(split(url.strip()))
    for position, (before, part) in enumerate(pairwise(parts)):
        if isinstance(part, str) or _kept(parse(part.code)):
            continue
        origin = _ORIGIN.fullmatch(before) if isinstance(before, str) else None
        may_be_link = position == 0 and (isinstance(before, Expression) or (origin and not origin["slash"]))
        if not may_be_link:
            yield part, before if isinstance(before, str) else ""


@lru_cache(maxsize=1024)
def compile_alone(source: Expression) -> Template:
    """One expression of a text, for a caller that looks at each value."""
    return compile_text("{{" + source.code + "}}")


def _pieces(parts: list[str | Expression]) -> list[str | _Value]:
    pieces: list[str | _Value] = []
    next_text = ""
    for position, part in reversed(list(enumerate(parts))):
        if isinstance(part, str):
            pieces.append(next_text := part)
        else:
            follows_address = position == 1 and isinstance(parts[0], Expression)
            pieces.append(_Value(part, compile_alone(part), _kept(parse(part.code)), next_text, follows_address))
    return pieces[::-1]


def _kept(tree: nodes.Expr) -> str:
    if not any(map(encodes, (tree, *tree.find_all(nodes.Filter)))):
        return ""
    # Where raw data is mixed in, its "&" must not begin another parameter.
    return "%?=&+" if all(isinstance(part, nodes.Const) or encodes(part) for part in passed_on(tree)) else "%"


def encodes(node: nodes.Node) -> bool:
    if not isinstance(node, nodes.Filter):
        return False
    return node.name == "urlencode" or (node.name == "map" and node.args[:1] == [nodes.Const("urlencode")])


def _placed(piece: _Value, value: str, before: str) -> str:
    """The value as it is written after that much of the URL."""
    origin = _ORIGIN.fullmatch(before)
    if origin and origin["slash"]:
        if _ENDS_PATH.match(piece.next_text):
            return _encoded(value.removeprefix("/"), piece.kept + "/")
    elif origin and _ENDS_HOST.match(piece.next_text):
        if value.startswith(("/", "?")):
            return _link(value, piece)
        # "http://node{{ n }}" numbers its hosts.
        if value and not (value.isdigit() and origin["host"].isalpha()):
            problem = f'The value {quote(value)} would become part of the host. Put a "/" before the expression.'
            raise FillError(piece.source.locate(problem))
    elif not origin and piece.follows_address and value.startswith("/") and _is_in_path(before):
        return _link(value, piece)
    return _encoded(value, piece.kept)


def _is_in_path(url: str) -> bool:
    return "/" in url.partition("://")[2] and not url.endswith("/") and not _END_OF_PATH.search(url)


def _link(value: str, piece: _Value) -> str:
    """A path as pages and services give it: encoded already, and maybe with a query."""
    path, *query = _LINK_QUERY.split(value, maxsplit=1) if piece.next_text[:1] in ("", "&", "#") else [value]
    return "?".join(_encoded(part, _KEPT_IN_LINK) for part in (path, *query))


def _encoded(value: str, kept: str) -> str:
    return percent_encode(_LONE_PERCENT.sub("%25", value) if "%" in kept else value, safe=kept)


def _check_segments(url: str, places: list[tuple[Expression, int, int]]) -> None:
    path = _END_OF_PATH.split(url, maxsplit=1)[0]
    for source, start, end in places:
        # An empty id would ask for, or delete, the whole collection. An empty whole path is only the front page.
        is_segment = end <= len(path) and path[:start].endswith("/") and path[end : end + 1] in ("", "/")
        if is_segment and not path[start:end].replace("%20", "") and not _ORIGIN.fullmatch(path):
            raise FillError(source.locate("The value is empty, which would lead to another address. Fill its cell."))
    for segment in _DOT_SEGMENT.finditer(path):
        for source, start, end in places:
            if start <= segment.end() and segment.start() <= end:
                raise FillError(source.locate(f'A path with "{segment[0]}" in it would lead to another address.'))
