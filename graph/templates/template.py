"""Compiles a setting, with all the expressions in it, into one function."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from jinja2 import nodes

from graph.cells import CellError, is_blank, read_boolean, read_number
from graph.datasets import Appended, Dataset
from graph.large_values import plain
from graph.templates.arithmetic import whole_number
from graph.templates.bounds import SURELY_FITS, check_size, text_size, writer_among
from graph.templates.compiler import Compiler, Evaluate, Lookup
from graph.templates.errors import FillError, TemplateError
from graph.templates.paths import KeyPath, plain_path
from graph.templates.syntax import Expression, hyphenated_keys, parse, split
from graph.values import MAX_DEPTH, describe

Keeps = Callable[[Dataset], bool]
"""Whether a template gives that dataset as it is. Otherwise it gives the equal plain list."""

_TOO_DEEP = "It is nested too deeply to work with."


@dataclass(frozen=True, slots=True)
class Reference:
    """A name that a template reads."""

    name: str
    covered: bool
    """Whether every read of it allows for its absence, through `default` or `is defined`."""
    hyphenated: str | None = None
    """If it follows a key and a hyphen, as in `item.e-mail`, how that whole key would be written."""
    keys: frozenset[tuple[str | None, bool]] = field(default=frozenset(), compare=False)
    """The key that each read spells after it, if any, and whether that read is covered."""


@dataclass(frozen=True, slots=True)
class Template:
    fill: Evaluate
    """Takes a function from a name to its value or `MISSING`. The result may share parts with those values."""
    references: tuple[Reference, ...] = ()
    """One for each name."""
    constant: bool = False
    path: KeyPath | None = None
    """The name and keys, for a template that is exactly one plain reference."""
    pieces: "Sequence[str | tuple[str, Template]] | None" = None
    """In place of what `compile_pieces` would give, for a text that is filled in another way, as a script's is."""


def compile_value(value: Any) -> Template:
    """Compile any JSON value, leaf by leaf."""
    return _compiled(value, _keeps_none)


def compile_passed(value: Any) -> Template:
    """As `compile_value`, but a setting that is one expression may give a dataset, which stays in storage."""
    return _compiled(value, _keeps_stored)


def compile_variables(values: dict[str, Any]) -> Template:
    """As `compile_value`, but a variable that is one expression may give an `Appended` list, to append to again."""
    return _object(values, [_compiled(each, lambda dataset: isinstance(dataset, Appended)) for each in values.values()])


def compile_inputs(values: Any) -> Template:
    """As `compile_value`, but an entry of the object may give a dataset of several pages, which stays in storage."""
    if not isinstance(values, dict):
        return compile_value(values)
    return _object(values, [_compiled(each, _keeps_long) for each in values.values()])


def _keeps_long(dataset: Dataset) -> bool:
    return dataset.blocks and len(dataset) > dataset.page_size


def _keeps_none(dataset: Dataset) -> bool:
    return False


def _keeps_stored(dataset: Dataset) -> bool:
    return not isinstance(dataset, Appended)


def _compiled(value: Any, keeps: Keeps) -> Template:
    try:
        return _value(value, keeps, MAX_DEPTH)
    except RecursionError:
        raise TemplateError(_TOO_DEEP) from None


def compile_text(text: str) -> Template:
    """Compile a template that always gives text."""
    return _text(list(split(text)))


def compile_pieces(text: str, is_apart: Callable[[Template], bool]) -> list[str | tuple[str, Template]]:
    """The literal pieces of a text, and each expression after its code. It gives what `compile_text` would write there.

    For one that `is_apart` from the text, a list or an object is given as such.
    """
    parts = list(split(text))
    write = writer_among("".join(part for part in parts if isinstance(part, str)))

    def keep_shape(value: Any) -> Any:
        return json.loads(write(value)) if isinstance(value, list | dict | Dataset) else write(value)

    def compiled(part: Expression) -> Template:
        written = _expression(part, write=write)
        return _expression(part, write=keep_shape) if is_apart(written) else written

    return [part if isinstance(part, str) else (part.code.strip(), compiled(part)) for part in parts]


def compile_condition(value: str | bool) -> Template:
    """Compile a template that must give true or false."""
    template = compile_value(value.strip() if isinstance(value, str) else value)
    evaluate = template.fill

    def fill(lookup: Lookup) -> bool:
        result = evaluate(lookup)
        if isinstance(result, bool):
            return result
        if isinstance(result, str) and (boolean := read_boolean(result)) is not None:
            return boolean
        raise FillError(
            f"A condition must give true or false, but this one gave {describe(result)}. "
            "Write it as one comparison inside {{ }}, such as {{ score > 3 }} or {{ item.paid == true }}."
        )

    return replace(template, fill=fill)


def compile_number(text: str) -> Template:
    """Compile a numeric setting, which a cell may give. Whatever is no number is left for the setting to refuse."""
    template = compile_value(text.strip())
    evaluate = template.fill

    def fill(lookup: Lookup) -> Any:
        value = evaluate(lookup)
        try:
            number = read_number(value) if isinstance(value, str) else value
        except CellError as error:
            raise FillError(str(error)) from None
        return None if is_blank(value) else value if number is None else whole_number(number)

    return replace(template, fill=fill)


def _value(value: Any, keeps: Keeps, depth_left: int) -> Template:
    if isinstance(value, str):
        parts = list(split(value))
        return _expression(parts[0], keeps) if len(parts) == 1 and isinstance(parts[0], Expression) else _text(parts)
    if not isinstance(value, list | dict):
        return _constant(value)
    if not depth_left:
        raise TemplateError(f"The value is nested more than {MAX_DEPTH} levels deep.")
    leaves = [
        _value(leaf, _keeps_none, depth_left - 1) for leaf in (value.values() if isinstance(value, dict) else value)
    ]
    if isinstance(value, dict):
        return _object(value, leaves)
    if all(leaf.constant for leaf in leaves):
        return _constant(value)
    fills = [leaf.fill for leaf in leaves]
    return Template(lambda lookup: [fill(lookup) for fill in fills], _references(leaves))


def _object(value: dict[str, Any], leaves: list[Template]) -> Template:
    if all(leaf.constant for leaf in leaves):
        return _constant(value)
    keyed = [(key, leaf.fill) for key, leaf in zip(value, leaves, strict=True)]
    return Template(lambda lookup: {key: fill(lookup) for key, fill in keyed}, _references(leaves))


def _constant(value: Any) -> Template:
    return Template(lambda lookup: value, constant=True)


def _expression(
    source: Expression, keeps: Keeps = _keeps_none, *, write: Callable[[Any], str] | None = None
) -> Template:
    compiler = Compiler()
    try:
        tree = parse(source.code)
        if keeps is _keeps_stored and isinstance(tree, nodes.Name):
            evaluate = compiler.name(tree.name, unread=True)
        else:
            evaluate = compiler.compile(tree)
    except TemplateError as error:
        raise TemplateError(source.locate(error)) from None
    except RecursionError:
        raise TemplateError(source.locate(_TOO_DEEP)) from None

    def fill(lookup: Lookup) -> Any:
        try:
            value = evaluate(lookup)
            if write is not None:
                return value if type(value) is str else write(value)
            return plain(value) if isinstance(value, Dataset) and not keeps(value) else value
        except FillError as error:
            raise type(error)(source.locate(error)) from None
        except CellError as error:
            raise FillError(source.locate(error)) from None
        except RecursionError:
            raise FillError(source.locate(_TOO_DEEP)) from None

    keys = hyphenated_keys(source.code)
    reads = (
        Reference(name, optional, keys.get(name), frozenset([(key, optional)]))
        for name, key, optional in compiler.reads
    )
    return Template(fill, _merge(reads), path=plain_path(tree))


def _text(parts: list[str | Expression]) -> Template:
    if not any(isinstance(part, Expression) for part in parts):
        return _constant("".join(map(str, parts)))
    write = writer_among("".join(part for part in parts if isinstance(part, str)))
    pieces = [part if isinstance(part, str) else _expression(part, write=write) for part in parts]
    expressions = [piece for piece in pieces if isinstance(piece, Template)]
    if len(pieces) == 1:
        return expressions[0]
    steps = [piece if isinstance(piece, str) else piece.fill for piece in pieces]

    def fill(lookup: Lookup) -> str:
        texts = []
        length = 0
        for step in steps:
            text = step if isinstance(step, str) else step(lookup)
            length += len(text)
            if length > SURELY_FITS:
                check_size(length)
            texts.append(text)
        if length > SURELY_FITS:
            check_size(sum(map(text_size, texts)))
        return "".join(texts)

    return Template(fill, _references(expressions))


def _references(templates: list[Template]) -> tuple[Reference, ...]:
    return _merge(read for template in templates for read in template.references)


def _merge(reads: Iterable[Reference]) -> tuple[Reference, ...]:
    merged: dict[str, Reference] = {}
    for read in reads:
        earlier = merged.get(read.name, read)
        merged[read.name] = Reference(
            read.name, read.covered and earlier.covered, read.hyphenated or earlier.hyphenated, read.keys | earlier.keys
        )
    return tuple(merged.values())
