"""Hands the sandbox only those entries of a large input that the code picks out.

Each call has a session of its own, so that no item sees what another's code did. Copying a table into every session
would make a run's time grow with the square of its size. So where `main` does nothing with a parameter but
`table[key]`, `len(table)`, `table.get(key)` and `key in table`, those are rewritten to ask this process for the entry.
Code that does anything else with it, such as going through it, gets it whole.
"""

import ast
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

FETCH = "__fetch"

# Runs in the sandbox, whose classes cannot define [], len or in. An entry is kept once fetched, so that the code sees
# its own changes to it. Code that picks out many entries gets the rest in one piece, which is quicker by then.
TABLE_CLASS = """
class __Table:
    def __init__(self, name, size, is_list, fetch, loads):
        self.name, self.size, self.is_list, self.fetch, self.loads = name, size, is_list, fetch, loads
        self.entries, self.fetches_left, self.is_whole = {}, 8 + size // 200, False
    def holding(self, key):
        fetch, loads = self.fetch, self.loads
        if self.is_whole:
            return self.entries
        if not self.fetches_left or not isinstance(key, int if self.is_list else str):
            whole = loads(fetch(self.name, None))
            for each in self.entries:
                whole[each] = self.entries[each]
            self.entries, self.is_whole = whole, True
        elif key not in self.entries:
            self.fetches_left -= 1
            for entry in loads(fetch(self.name, key)):
                self.entries[key] = entry
        return self.entries
    def at(self, key):
        if self.is_list and isinstance(key, int):
            if key < -self.size or key >= self.size:
                return [][key]
            key = int(key) % self.size
        return self.holding(key)[key]
    def get(self, key, default=None):
        return self.holding(key).get(key, default)
    def has(self, key):
        return key in self.holding(key)
    def lacks(self, key):
        return key not in self.holding(key)
"""

# The class needs the first four as Python defines them. With the others, code can reach a parameter without naming it.
_NEEDED = frozenset({"isinstance", "int", "str", "len"})
_REFLECTING = frozenset({"main", "locals", "vars", "globals", "eval", "exec", FETCH})
_MEMBERSHIP = re.compile(rb"\s*\b(?:not\s+)?in\s+\w+\Z")

Edit = tuple[int, int, bytes]


def fetched(arguments: Mapping[str, Any], name: str, key: str | int) -> str:
    """The JSON of a list that holds the entry, or of an empty one."""
    table = arguments[name]
    is_missing = isinstance(table, dict) and key not in table
    return json.dumps([] if is_missing else [table[key]], ensure_ascii=False)


@dataclass(frozen=True)
class Rewritten:
    source: str
    tables: frozenset[str] = frozenset()
    """The parameters that now take a `__Table`."""


@lru_cache(maxsize=256)
def with_picking(source: str, lists: frozenset[str], objects: frozenset[str]) -> Rewritten:
    """For those large inputs. Every line keeps its number."""
    try:
        tree = ast.parse(source)
        if main := _plain_main(tree):
            return _Rewriter(source, tree, main).rewritten(lists, objects)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        pass
    return Rewritten(source)


def _plain_main(tree: ast.Module) -> ast.FunctionDef | ast.AsyncFunctionDef | None:
    """The one `main`, if its arguments are sure to reach its body and nothing else."""
    bound = [name for node in ast.walk(tree) for name in _bound_by(node)]
    read = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    if bound.count("main") != 1 or "*" in bound or not _NEEDED.isdisjoint(bound) or not _REFLECTING.isdisjoint(read):
        return None
    functions = (node for node in tree.body if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef))
    return next((each for each in functions if each.name == "main" and not each.decorator_list), None)


def _bound_by(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
        yield node.id
    elif isinstance(node, ast.alias):
        yield node.asname or node.name
    elif not isinstance(node, ast.keyword):
        yield from filter(None, (getattr(node, field, None) for field in ("name", "arg", "rest")))


def _attribute_reads(source: bytes, names: set[str]) -> int:
    owners = (node.value for node in ast.walk(ast.parse(source.decode())) if isinstance(node, ast.Attribute))
    return sum(isinstance(owner, ast.Name) and owner.id in names for owner in owners)


class _Rewriter:
    def __init__(self, source: str, tree: ast.Module, main: ast.FunctionDef | ast.AsyncFunctionDef) -> None:
        self.text, self.main = source.encode(), main
        self.line_starts = [0, *(found.end() for found in re.finditer(b"\n", self.text))]
        self.parents = {child: node for node in ast.walk(tree) for child in ast.iter_child_nodes(node)}

    def rewritten(self, lists: frozenset[str], objects: frozenset[str]) -> Rewritten:
        body = [node for statement in self.main.body for node in ast.walk(statement)]
        parameters = {each.arg for each in (*self.main.args.args, *self.main.args.kwonlyargs)}
        edits: list[Edit] = []
        tables, changed = set(), 0
        for name in (lists | objects) & parameters.difference(name for node in body for name in _bound_by(node)):
            uses = [
                self._edits(node, name in objects) for node in body if isinstance(node, ast.Name) and node.id == name
            ]
            if None not in uses:
                tables.add(name)
                changed += sum(map(bool, uses))
                edits += (edit for use in uses for edit in use or ())
        text = self.text
        for start, stop, new in sorted(edits, reverse=True):
            text = text[:start] + new + text[stop:]
        # Python 3.11 can misplace what is inside an f-string, and the edit then misses it.
        if _attribute_reads(text, tables) != _attribute_reads(self.text, tables) + changed:
            return Rewritten(self.text.decode())
        return Rewritten(text.decode(), frozenset(tables))

    def _edits(self, name: ast.Name, is_object: bool) -> list[Edit] | None:
        """None if this use needs the whole value."""
        use, table = self.parents[name], name.id.encode()
        if not (isinstance(use, ast.expr) and self._may_fetch(name)):
            return None
        start, stop = self._span(use)
        written = self.text[start:stop]
        match use:
            case ast.Subscript(ctx=ast.Load(), slice=key) if use.value is name and written.startswith(table + b"["):
                if not isinstance(key, ast.Slice | ast.Tuple | ast.Starred):
                    return [(start + len(table), start + len(table) + 1, b".at("), (stop - 1, stop, b")")]
            case ast.Call() if written == b"len(%b)" % table:
                return [(start, stop, table + b".size")]
            case ast.Attribute(attr="get") if is_object:
                call = self.parents[use]
                if isinstance(call, ast.Call) and call.func is use and len(call.args) in (1, 2) and not call.keywords:
                    return []
            case ast.Compare(ops=[ast.In() | ast.NotIn() as operator]) if is_object and use.comparators[0] is name:
                if (ending := _MEMBERSHIP.search(written)) and b"\n" not in written:
                    method = b".has(" if isinstance(operator, ast.In) else b".lacks("
                    # The space keeps the name apart from a keyword before it, as in `if"a" in table`.
                    gap = b" " if self.text[start - 1 : start].isalpha() else b""
                    return [(start, start, gap + table + method), (start + ending.start(), stop, b")")]
        return None

    def _may_fetch(self, node: ast.AST) -> bool:
        """The sandbox cannot wait for this process inside a function that `sorted` or `map` calls."""
        while (node := self.parents[node]) is not self.main:
            if isinstance(node, ast.Lambda | ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
                return False
            # f"{table[0]=}" writes out its own code.
            if isinstance(node, ast.JoinedStr):
                start, stop = self._span(node)
                if re.search(rb"=\s*[}!:]", self.text[start:stop]):
                    return False
        return True

    def _span(self, node: ast.expr) -> tuple[int, int]:
        assert node.end_lineno and node.end_col_offset is not None
        starts = self.line_starts
        return starts[node.lineno - 1] + node.col_offset, starts[node.end_lineno - 1] + node.end_col_offset
