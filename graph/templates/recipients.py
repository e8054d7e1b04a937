"""A mail's `to` or `cc`. Only what the author has typed parts one recipient from the next, so no cell can add one."""

import re
from collections.abc import Iterator
from typing import Any

from jinja2 import nodes

from graph.cells import is_blank
from graph.templates.compiler import Lookup
from graph.templates.errors import FillError, TemplateError
from graph.templates.syntax import Expression, parse, split
from graph.templates.template import Template, compile_text, compile_value
from graph.values import describe

Recipient = str | dict[str, str]
"""A text that is to be one address, or the "name" and the "address" that the author has put one together from."""
Pieces = list[str | Expression]

_MARKS = re.compile(r'([,;\n"<>])')
# An expression that ends in one of these gives a list whatever its cells hold.
_LIST_FILTERS = {"split", "lines", "list", "map", "select", "reject", "unique", "sort", "keys", "values"}


def compile_recipients(written: str | list[Any]) -> Template:
    """It gives a list of `Recipient`s, without those that are empty."""
    whole, fills = compile_value(written), [_recipient(pieces).fill for pieces in _each(written)]
    return Template(lambda lookup: [each for fill in fills for each in fill(lookup)], whole.references, whole.constant)


def written_out(written: str | list[Any]) -> list[Recipient]:
    """The recipients that hold no expression, and so can be checked before a run."""
    fixed = (pieces for pieces in _each(written) if all(isinstance(piece, str) for piece in pieces))
    return [each for pieces in fixed for each in _recipient(pieces).fill(lambda name: None)]


def _each(written: str | list[Any]) -> Iterator[Pieces]:
    for text in [written] if isinstance(written, str) else written:
        if not isinstance(text, str):
            raise TemplateError("A list of recipients may hold only texts.")
        yield from _parted(text)


def _parted(text: str) -> Iterator[Pieces]:
    """A comma between quotes is part of a name. The quotes themselves are dropped."""
    pieces: Pieces = []
    is_quoted = False
    for part in split(text):
        for piece in filter(None, _MARKS.split(part)) if isinstance(part, str) else [part]:
            if piece == '"':
                is_quoted = not is_quoted
            elif piece in (",", ";", "\n") and not is_quoted:
                yield pieces
                pieces = []
            else:
                pieces.append(piece)
    yield pieces


def _recipient(pieces: Pieces) -> Template:
    given = [piece for piece in pieces if not isinstance(piece, str) or piece.strip()]
    if len(given) == 1 and isinstance(given[0], Expression):
        return _alone(given[0])
    name: Pieces = []
    if given[-1:] == [">"] and "<" in given:
        opening, closing = (len(pieces) - 1 - pieces[::-1].index(mark) for mark in "<>")
        name, pieces = pieces[:opening], pieces[opening + 1 : closing]
    fill_name, fill_address = (compile_text("".join(map(_as_written, each))).fill for each in (name, pieces))

    def fill(lookup: Lookup) -> list[Recipient]:
        address = fill_address(lookup).strip()
        return [{"name": fill_name(lookup).strip(), "address": address}] if address else []

    return Template(fill)


def _alone(source: Expression) -> Template:
    evaluate, takes_list = compile_value(_as_written(source)).fill, _gives_list(parse(source.code))

    def fill(lookup: Lookup) -> list[Recipient]:
        value = evaluate(lookup)
        if isinstance(value, list) and not takes_list and len(value) > 1:
            advice = f"To send one mail to all of them, write {{{{ {source.code.strip()} | list }}}}."
            raise FillError(source.locate(f"It must give one address, but gave {describe(value)}. {advice}"))
        entries = [each for each in (value if isinstance(value, list) else [value]) if not is_blank(each)]
        for each in entries:
            if not isinstance(each, str):
                raise FillError(source.locate(f"It must give an address, but gave {describe(each)}."))
        return [each.strip() for each in entries]

    return Template(fill)


def _gives_list(tree: nodes.Node) -> bool:
    return isinstance(tree, nodes.List) or (isinstance(tree, nodes.Filter) and tree.name in _LIST_FILTERS)


def _as_written(piece: str | Expression) -> str:
    return piece if isinstance(piece, str) else "{{" + piece.code + "}}"
