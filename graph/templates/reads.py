"""How a setting's expressions get from a name to the part of its value that they use."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from jinja2 import nodes

from graph.templates.catalogue import DEFAULTING
from graph.templates.compiler import Compiler, Evaluate
from graph.templates.paths import fixed_key, show, spelled_text
from graph.templates.syntax import trees_in

_TAKING = frozenset({"first", "last", "length", "count"})
_SELECTING = frozenset({"selectattr", "rejectattr"})


@dataclass(frozen=True)
class Link:
    """One step on the way: the name, or a key, an index or a filter that narrows a list."""

    value: Evaluate
    shown: str
    key: str | None
    """The key that it takes, or the column by which it selects."""
    picks: bool
    """It takes some entries of a list."""
    is_tested: bool
    """The settings ask somewhere whether there is such a value, as in `item.tag or "none"` and `… if item.tag`."""


@dataclass(frozen=True)
class Read:
    name: str
    links: list[Link]
    has_default: bool


def reads_in(setting: Any) -> list[Read]:
    """One for each place where a name stands."""
    trees = list(trees_in(setting))
    inside = [node for tree in trees for node in _all(tree)]
    tested = {show(node) for test in filter(None, map(_test_in, inside)) for node in _all(test)}
    defaults = [node for node in inside if isinstance(node, nodes.Filter) and node.name in DEFAULTING]
    defaulted = {id(part) for node in defaults if node.node for part in _all(node.node)}
    following = {id(subject): node for node in inside if (subject := _narrowed_by(node))}
    reads = []
    for name in (node for node in inside if isinstance(node, nodes.Name)):
        way: list[nodes.Node] = [name]
        while id(way[-1]) in following:
            way.append(following[id(way[-1])])
        reads.append(Read(name.name, [_link(node, tested) for node in way], id(name) in defaulted))
    return reads


def _all(tree: nodes.Node) -> Iterator[nodes.Node]:
    yield tree
    yield from tree.find_all(nodes.Node)


def _test_in(node: nodes.Node) -> nodes.Node | None:
    match node:
        case nodes.CondExpr(test=test) | nodes.Or(left=test) | nodes.Test(node=test):
            return test
    return None


def _narrowed_by(node: nodes.Node) -> nodes.Node | None:
    if isinstance(node, nodes.Filter):
        return node.node if node.name in _TAKING or (node.name in _SELECTING and _varies(node)) else None
    return node.node if isinstance(node, nodes.Getattr | nodes.Getitem) else None


def _varies(selection: nodes.Filter) -> bool:
    return any(isinstance(node, nodes.Name) for argument in selection.args for node in _all(argument))


def _link(node: nodes.Node, tested: set[str]) -> Link:
    key: str | int | None = None
    if isinstance(node, nodes.Getattr | nodes.Getitem):
        key = fixed_key(node)
    elif isinstance(node, nodes.Filter) and node.args:
        key = (spelled_text(node.args[0]) or "").partition(".")[0]
    column = key if isinstance(key, str) else None
    picks = isinstance(node, nodes.Filter) or (isinstance(node, nodes.Getitem) and column is None)
    return Link(Compiler().compile(node, optional=True), show(node), column, picks, show(node) in tested)
