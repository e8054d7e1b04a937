"""What can be told about an expression's reads from its syntax alone."""

from functools import reduce

from jinja2 import nodes

from graph.templates.catalogue import DEFAULTING, PICKING
from graph.templates.keys import extend_path

KeyPath = tuple[str | int, ...]


def fixed_key(node: nodes.Getattr | nodes.Getitem) -> str | int | None:
    if isinstance(node, nodes.Getattr):
        return node.attr
    match node.arg:
        case nodes.Const(value=str() | int() as key) if not isinstance(key, bool):
            return key
        case nodes.Neg(node=nodes.Const(value=int() as index)):
            return -index
    return None


def fixed_keys(node: nodes.Node) -> tuple[nodes.Node, KeyPath]:
    """The keys that are spelled out at the end of an expression, and what they are read from."""
    if isinstance(node, nodes.Getattr | nodes.Getitem) and (key := fixed_key(node)) is not None:
        start, keys = fixed_keys(node.node)
        return start, (*keys, key)
    return node, ()


def spelled_text(node: nodes.Node) -> str | None:
    return node.value if isinstance(node, nodes.Const) and isinstance(node.value, str) else None


def plain_path(node: nodes.Node) -> KeyPath | None:
    """The name and keys of an expression such as `found.items[0]`."""
    start, keys = fixed_keys(node)
    return (start.name, *keys) if isinstance(start, nodes.Name) else None


def show(node: nodes.Node | None) -> str:
    """Name the value of an expression, for a message."""
    if node is not None and (path := plain_path(node)):
        return reduce(extend_path, path[1:], str(path[0])[:60])
    if isinstance(node, nodes.Getattr | nodes.Getitem):
        return extend_path(show(node.node), fixed_key(node))
    if isinstance(node, nodes.Filter):
        return f"({show(node.node)} | {node.name})"
    return "(…)"


def passed_on(node: nodes.Node | None) -> list[KeyPath] | None:
    """The paths whose values an expression hands on as they are, or None if it may build something."""
    if node is None or isinstance(node, nodes.Const):
        return []
    if path := plain_path(node):
        return [path]
    parts: list[nodes.Node | None]
    match node:
        case nodes.Getitem(arg=nodes.Slice()):
            return None
        case nodes.Getattr() | nodes.Getitem():
            parts = [node.node]
        case nodes.Filter() if node.name in PICKING | DEFAULTING:
            parts = list(node.iter_child_nodes())
        case nodes.CondExpr():
            parts = [node.expr1, node.expr2]
        case nodes.And() | nodes.Or() | nodes.List() | nodes.Tuple() | nodes.Dict() | nodes.Pair() | nodes.Keyword():
            parts = list(node.iter_child_nodes())
        case _:
            return None
    seen = Passed()
    return list(seen.paths) if all(seen.admit(part) for part in parts) else None


class Passed:
    """The values that a literal hands on. Each is free once; a second copy counts as built."""

    def __init__(self) -> None:
        self.paths: set[KeyPath] = set()
        self._parents: set[KeyPath] = set()

    def admit(self, node: nodes.Node | None) -> bool:
        paths = passed_on(node)
        if paths is None:
            return False
        starts = {path[:length] for path in paths for length in range(1, len(path) + 1)}
        if not self.paths.isdisjoint(starts) or not self._parents.isdisjoint(paths):
            return False
        self.paths.update(paths)
        self._parents |= starts
        return True
