"""Turns the syntax tree of one expression into nested closures."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from jinja2 import nodes

from graph.cells.booleans import is_nothing, is_true
from graph.cells.numbers import number_readings
from graph.datasets import Dataset, Variables
from graph.large_values import once, plain
from graph.templates import filters, predicates  # noqa: F401 (importing them fills the catalogue)
from graph.templates.arithmetic import Operator, number
from graph.templates.bounds import check_size, checked_number, join_text, weigh, writer_among
from graph.templates.catalogue import DEFAULTING, FILTERS, PICKING, PRESENCE_TESTS, TESTS, UNKNOWN, Function
from graph.templates.errors import FillError, TemplateError
from graph.templates.filters.lists import is_absent
from graph.templates.formatting import format_text
from graph.templates.keys import missing_key, missing_path, read_key, read_path, read_slice
from graph.templates.lookups import remembering
from graph.templates.operators import ARITHMETIC, COMPARISONS, add_to_text, has_column, modulo, repeat
from graph.templates.paths import KeyPath, Passed, fixed_keys, show, spelled_text
from graph.values import MISSING, describe, quote

Lookup = Callable[[str], Any]
Evaluate = Callable[[Lookup], Any]

_PREFIX = re.compile(r"[0+]\d* ?")
_QUICK = frozenset({"first", "last", "length", "count"})


class Compiler:
    """Compiles one expression, noting the names that it reads.

    An `optional` node is one that `default` or `is defined` is waiting for: it gives `MISSING` where it would
    otherwise fail for a missing name, key or entry. No other node ever gives `MISSING`.
    """

    def __init__(self) -> None:
        self._reads: list[tuple[str, str | None, bool]] = []
        self._guarded: set[str] = set()

    @property
    def reads(self) -> list[tuple[str, str | None, bool]]:
        """Each name read, the key that is spelled after it, and whether the expression allows for its absence there."""
        return [(name, key, optional or name in self._guarded) for name, key, optional in self._reads]

    def compile(self, node: nodes.Node | None, optional: bool = False) -> Evaluate:
        match node:
            case None:
                return _constant(None)
            case nodes.Const():
                return _constant(node.value)
            case nodes.Name():
                return self.name(node.name, optional)
            case nodes.Getitem(arg=nodes.Slice() as part):
                return self._slice(node.node, part, optional)
            case nodes.Getattr() | nodes.Getitem():
                return self._key(node, optional)
            case nodes.List() | nodes.Tuple():
                return self._sequence(node.items)
            case nodes.Dict():
                return self._object(node)
            case nodes.Concat():
                parts = [self.compile(part) for part in node.nodes]
                write = writer_among("".join(filter(None, map(spelled_text, node.nodes))))
                return lambda lookup: join_text(write(part(lookup)) for part in parts)
            case nodes.CondExpr():
                then, test = self.compile(node.expr1, optional), self.compile(node.test)
                otherwise = self.compile(node.expr2, optional)
                return lambda lookup: then(lookup) if is_true(test(lookup)) else otherwise(lookup)
            case nodes.BinExpr():
                return self._binary(node, optional)
            case nodes.UnaryExpr():
                return self._unary(node)
            case nodes.Compare():
                return self._comparison(node)
            case nodes.Filter():
                return self._filter(node, optional)
            case nodes.Test():
                return self._test(node)
            case nodes.Call(node=nodes.Getattr(attr=name)) if name in FILTERS.functions:
                raise TemplateError(f"Methods cannot be called. Use the filter instead: | {name}.")
            case nodes.Call():
                raise TemplateError("Functions and methods cannot be called. Use a filter, or a code step.")
        raise TemplateError("Brackets take one key, index or slice.")

    def name(self, name: str, optional: bool = False, *, unread: bool = False, key: str | None = None) -> Evaluate:
        self._reads.append((name, key, optional))

        def read(lookup: Lookup) -> Any:
            value = lookup(name)
            if value is MISSING and not optional:
                raise FillError(f"Nothing called {quote(name)} has a value here.")
            if isinstance(value, Dataset) and not unread:
                # A dry run's stand-in for a value that it does not know gives up here, before it passes for a list.
                len(value)
            return plain(value) if type(value) is Variables else value

        return read

    def _key(self, node: nodes.Getattr | nodes.Getitem, optional: bool) -> Evaluate:
        start, keys = fixed_keys(node)
        if keys:
            return self._path(start, keys, optional)
        assert isinstance(node, nodes.Getitem)
        parent, key = self.compile(node.node, optional), self.compile(node.arg, optional)

        def read(lookup: Lookup) -> Any:
            value, wanted = parent(lookup), key(lookup)
            found = read_key(value, wanted)
            if found is MISSING and not optional:
                raise missing_key(show(node.node), value, wanted)
            return found

        return read

    def _path(self, start: nodes.Node, keys: KeyPath, optional: bool) -> Evaluate:
        if isinstance(start, nodes.Name):
            parent = self.name(start.name, optional, key=str(keys[0]))
        else:
            parent = self.compile(start, optional)

        def read(lookup: Lookup) -> Any:
            found = value = parent(lookup)
            for key in keys:
                if type(found) is not dict or key not in found:
                    break
                found = found[key]
            else:
                return found
            found = read_path(value, keys)
            if found is MISSING and not optional:
                raise missing_path(show(start), value, keys)
            return found

        return read

    def _slice(self, subject: nodes.Node, part: nodes.Slice, optional: bool) -> Evaluate:
        parent = self.compile(subject, optional)
        start, stop, step = self.compile(part.start), self.compile(part.stop), self.compile(part.step)

        def cut(value: Any, lookup: Lookup) -> Any:
            if optional and (value is MISSING or value is None):
                return MISSING
            return read_slice(value, start(lookup), stop(lookup), step(lookup))

        read = cut if part.find(nodes.Name) else remembering(cut)
        return lambda lookup: read(parent(lookup), lookup)

    def _sequence(self, items: Sequence[nodes.Node], keep_datasets: bool = False) -> Callable[[Lookup], list[Any]]:
        passed = Passed()
        entries = [(self.compile(item), passed.admit(item)) for item in items]

        def build(lookup: Lookup) -> list[Any]:
            values = []
            size = 0
            for entry, free in entries:
                value = entry(lookup)
                if not free:
                    size += once(weigh, value)
                    check_size(size)
                values.append(plain(value) if isinstance(value, Dataset) and not keep_datasets else value)
            return values

        return build

    def _object(self, node: nodes.Dict) -> Evaluate:
        keys_and_values = self._sequence([part for pair in node.items for part in (pair.key, pair.value)])

        def build(lookup: Lookup) -> dict[str, Any]:
            parts = keys_and_values(lookup)
            for key in parts[::2]:
                if not isinstance(key, str):
                    raise FillError(f"An object's keys must be text, but one is {describe(key)}.")
            return dict(zip(parts[::2], parts[1::2], strict=True))

        return build

    def _binary(self, node: nodes.BinExpr, optional: bool) -> Evaluate:
        left = self.compile(node.left)
        right = self.compile(node.right, optional and isinstance(node, nodes.And | nodes.Or))
        if isinstance(node, nodes.And):
            return lambda lookup: right(lookup) if is_true(value := left(lookup)) else value
        if isinstance(node, nodes.Or):
            # Before a literal, as in `item.country or "unknown"`, it gives a fallback and asks no question.
            if isinstance(node.right, nodes.Const) and not isinstance(node.right.value, bool):
                return lambda lookup: right(lookup) if is_nothing(value := left(lookup)) else value
            return lambda lookup: value if is_true(value := left(lookup)) else right(lookup)
        apply = _operator(node)
        return lambda lookup: apply(left(lookup), right(lookup))

    def _unary(self, node: nodes.UnaryExpr) -> Evaluate:
        operand = self.compile(node.node)
        if isinstance(node, nodes.Not):
            return lambda lookup: not is_true(operand(lookup))
        sign = -1 if isinstance(node, nodes.Neg) else 1
        return lambda lookup: sign * number(operand(lookup))

    def _comparison(self, node: nodes.Compare) -> Evaluate:
        first = self.compile(node.expr)
        links = [(COMPARISONS[operand.op], self.compile(operand.expr)) for operand in node.ops]
        if spelled_text(node.expr) is not None and node.ops[0].op in ("in", "notin"):
            wanted = node.ops[0].op == "in"
            links[0] = (lambda name, container: has_column(name, container) == wanted), links[0][1]

        def compare(lookup: Lookup) -> bool:
            left = first(lookup)
            for holds, operand in links:
                right = operand(lookup)
                if not holds(left, right):
                    return False
                left = right
            return True

        return compare

    def _filter(self, node: nodes.Filter, optional: bool) -> Evaluate:
        function = _checked(FILTERS.find(node.name), node)
        if node.name in DEFAULTING:
            return self._default(node, optional)
        if node.name == "float" and _writes_points(node.node) and len(node.args) < 2 and not node.kwargs:
            point = nodes.Keyword("decimal", nodes.Const("point"))
            node = nodes.Filter(node.node, node.name, node.args, [point], None, None)
        picking = node.name in PICKING
        subject, call = self.compile(node.node, optional and picking), self._call(function, node)
        if node.name not in _QUICK and not _has_varying_arguments(node):
            call = remembering(call)
        if not picking:
            return lambda lookup: call(subject(lookup), lookup)

        def pick(lookup: Lookup) -> Any:
            value = subject(lookup)
            if optional and (value is MISSING or value is None):
                return MISSING
            picked = call(value, lookup)
            if picked is MISSING and not optional:
                raise FillError(f"{show(node.node)} is empty, so it has no {node.name} entry.")
            return picked

        return pick

    def _default(self, node: nodes.Filter, optional: bool) -> Evaluate:
        given: dict[str, nodes.Node] = dict(zip(("default_value", "boolean"), node.args, strict=False))
        given |= {keyword.key: keyword.value for keyword in _keywords(node)}
        subject = self.compile(node.node, optional=True)
        fallback = self.compile(given.get("default_value", nodes.Const("")), optional)
        also_when_false = self.compile(given.get("boolean"))

        def choose(lookup: Lookup) -> Any:
            value = subject(lookup)
            absent = is_absent(value) or (also_when_false(lookup) and is_nothing(value))
            return fallback(lookup) if absent else value

        return choose

    def _test(self, node: nodes.Test) -> Evaluate:
        function = _checked(TESTS.find(node.name), node)
        earlier = len(self._reads)
        subject = self.compile(node.node, optional=node.name in PRESENCE_TESTS)
        if node.name in PRESENCE_TESTS:
            self._guarded.update(name for name, _, optional in self._reads[earlier:] if optional)
        call = self._call(function, node)
        return lambda lookup: call(subject(lookup), lookup)

    def _call(self, function: Function, node: nodes.Filter | nodes.Test) -> Callable[[Any, Lookup], Any]:
        args, kwargs = _written_arguments(node)
        if UNKNOWN not in (*args, *kwargs.values()):
            return lambda value, lookup: function.apply(value, args, kwargs)
        # A filter may put an argument into its result, where no dataset may be. A test gives only true or false.
        written = [*node.args, *(keyword.value for keyword in _keywords(node))]
        arguments = self._sequence(written, keep_datasets=isinstance(node, nodes.Test))

        def call(value: Any, lookup: Lookup) -> Any:
            given = arguments(lookup)
            positional, named = function.with_numbers(
                given[: len(args)], dict(zip(kwargs, given[len(args) :], strict=True))
            )
            try:
                function.check_values(positional, named)
            except TemplateError as error:
                raise FillError(str(error)) from None
            return function.apply(value, positional, named)

        return call


def _constant(value: Any) -> Evaluate:
    if not _is_storable(value):
        return lambda lookup: checked_number(value)
    return lambda lookup: value


def _is_storable(literal: Any) -> bool:
    try:
        if isinstance(literal, int | float):
            checked_number(literal)
    except FillError:
        return False
    return True


def _operator(node: nodes.BinExpr) -> Operator:
    """Only the syntax tells text that is meant as text from a cell, and `'%s %s' % (a, b)` from formatting one list."""
    match node:
        case nodes.Add() if _is_wording(_terms(node.left)[-1]) or _is_wording(_terms(node.right)[0]):
            return add_to_text
        case nodes.Mul() if any(map(_is_wording, _terms(node.left))):
            return repeat
        case nodes.Mul() if any(map(_is_wording, _terms(node.right))):
            return lambda count, text: repeat(text, count)
        case nodes.Mod(right=nodes.Tuple()):
            return _format_several
    return ARITHMETIC[node.operator]


def _terms(node: nodes.Node) -> list[nodes.Node]:
    if isinstance(node, nodes.Add | nodes.Concat):
        return [term for part in node.iter_child_nodes() for term in _terms(part)]
    return [node]


def _is_wording(node: nodes.Node) -> bool:
    """Quoted text that nobody calculates with. That includes prefixes such as "0" and "+44"."""
    if isinstance(node, nodes.Mul):
        return _is_wording(node.left) or _is_wording(node.right)
    text = spelled_text(node)
    return text is not None and (number_readings(text) == (None, None) or bool(_PREFIX.fullmatch(text)))


def _format_several(left: Any, right: list[Any]) -> Any:
    return format_text(left, right) if isinstance(left, str) else modulo(left, right)


def _writes_points(node: nodes.Node | None) -> bool:
    """Whether it is `| replace(",", ".")`, or a format such as `"%.3f" % x`."""
    match node:
        case nodes.Filter(name="replace", args=[nodes.Const(value=","), nodes.Const(value=".")]):
            return True
        case nodes.Filter(name="format", node=nodes.Const(value=str(pattern))):
            return "f" in pattern
        case nodes.Mod(left=nodes.Const(value=str(pattern))):
            return "f" in pattern
    return False


def _has_varying_arguments(node: nodes.Filter) -> bool:
    return any(
        isinstance(each, nodes.Name) or each.find(nodes.Name) for each in node.iter_child_nodes(exclude=("node",))
    )


def _keywords(node: nodes.Filter | nodes.Test) -> list[nodes.Keyword]:
    return [keyword for keyword in node.iter_child_nodes(only=("kwargs",)) if isinstance(keyword, nodes.Keyword)]


def _written_arguments(node: nodes.Filter | nodes.Test) -> tuple[list[Any], dict[str, Any]]:
    def literal(argument: nodes.Node) -> Any:
        return argument.value if isinstance(argument, nodes.Const) and _is_storable(argument.value) else UNKNOWN

    return [literal(arg) for arg in node.args], {keyword.key: literal(keyword.value) for keyword in _keywords(node)}


def _checked(function: Function, node: nodes.Filter | nodes.Test) -> Function:
    args, kwargs = _written_arguments(node)
    if node.dyn_args or node.dyn_kwargs:
        raise TemplateError(f"The arguments of {node.name} must be written out, without * or **.")
    if len(kwargs) < len(node.kwargs):
        raise TemplateError(f"An argument of {node.name} is given twice.")
    function.check(args, kwargs)
    return function
