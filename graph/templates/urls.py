"""A template for a URL, in which a value stays within the part where it is placed."""

import re
from dataclasses import dataclass
from functools import lru_cache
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
    if not any(map(_encodes, (tree, *tree.find_all(nodes.Filter)))):
        return ""
    # Where raw data is mixed in, its "&" must not begin another parameter.
    return "%?=&+" if _is_all_encoded(tree) else "%"


def _encodes(node: nodes.Node) -> bool:
    if not isinstance(node, nodes.Filter):
        return False
    return node.name == "urlencode" or (node.name == "map" and node.args[:1] == [nodes.Const("urlencode")])


def _is_all_encoded(node: nodes.Node | None) -> bool:
    """Whether all the data in the result has been through `urlencode`."""
    match node:
        case None | nodes.Const():
            return True
        case nodes.CondExpr():
            return _is_all_encoded(node.expr1) and _is_all_encoded(node.expr2)
        case nodes.Filter() if node.name not in _REARRANGING:
            return _encodes(node)
        case nodes.Filter() | nodes.Keyword() | nodes.Concat() | nodes.Add() | nodes.Or():
            return all(map(_is_all_encoded, node.iter_child_nodes()))
    return False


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
