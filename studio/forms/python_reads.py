"""What a Python step's source spells out: the keys that it reads from its inputs, and whether it writes a text."""

import ast
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

Way = tuple[str | int, ...]
"""A parameter of `main`, and then the keys into it. 0 stands for any entry of a list."""

_KEEPING_ENTRIES = ("sorted", "reversed", "list")
_ADDING_KEYS = ("update", "setdefault")
_TWO_WORDS = re.compile(r"[^\W\d]{2}\W*\s\W*[^\W\d]{2}")


class PythonRead(NamedTuple):
    way: Way
    is_optional: bool


def python_reads(source: str) -> Iterator[PythonRead]:
    """A key is optional wherever the code may allow for its absence, since a wrong demand would refuse a good file."""
    try:
        functions = [each for each in ast.parse(source).body if isinstance(each, ast.FunctionDef)]
    except (SyntaxError, ValueError, RecursionError):
        return
    for main in (each for each in functions if each.name == "main"):
        inside = list(ast.walk(main))
        names, tested, written = _names_in(main, inside), set(_tested_in(inside)), set(_written_in(inside))
        is_guarded = any(isinstance(node, ast.Try) or _method_of(node) in _ADDING_KEYS for node in inside)
        for node in inside:
            match node:
                case ast.Subscript(value=holder, slice=ast.Constant(value=str(key)), ctx=ast.Load()):
                    is_optional = is_guarded or key in tested
                case ast.Call(func=ast.Attribute(value=holder, attr="get"), args=[ast.Constant(value=str(key)), *_]):
                    is_optional = True
                case _:
                    continue
            if (way := _way_to(holder, names)) and key not in written:
                yield PythonRead((*way, key), is_optional)


def writes_words(source: str) -> bool:
    """Whether it puts values into a text of its own, as a Text step does. What it prints or raises does not count."""
    try:
        unseen: list[ast.AST] = [ast.parse(source)]
    except (SyntaxError, ValueError, RecursionError):
        return False
    named: dict[str, str] = {}
    joined: list[ast.AST] = []
    while unseen:
        match node := unseen.pop():
            case ast.Raise() | ast.Assert() | ast.Call(func=ast.Name(id="print")):
                continue
            case ast.Assign(targets=[ast.Name(id=name)], value=ast.Constant(value=str(text))):
                named[name] = text
            case ast.BinOp() | ast.JoinedStr() | ast.FormattedValue() | ast.AugAssign() | ast.Attribute(attr="format"):
                joined += ast.iter_child_nodes(node)
        unseen += ast.iter_child_nodes(node)
    texts = [named.get(each.id) if isinstance(each, ast.Name) else getattr(each, "value", None) for each in joined]
    return any(isinstance(text, str) and _TWO_WORDS.search(text) for text in texts)


def _names_in(main: ast.FunctionDef, inside: list[ast.AST]) -> dict[str, Way]:
    """The parameters, and the variables of loops over them. A name that is given anything else too is left out."""
    given = Counter(node.id for node in inside if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store))
    given.update(node.arg for node in inside if isinstance(node, ast.arg))
    parameters = (each.arg for each in (*main.args.args, *main.args.kwonlyargs))
    names: dict[str, Way] = {name: (name,) for name in parameters if given[name] == 1}
    loops: dict[str, list[Way]] = {}
    for loop in (node for node in inside if isinstance(node, ast.For | ast.comprehension)):
        target, source = loop.target, loop.iter
        match target, source:
            case ast.Tuple(elts=[_, entry]), ast.Call(func=ast.Name(id="enumerate"), args=[entries, *_]):
                target, source = entry, entries
        if isinstance(target, ast.Name) and (way := _way_to(source, names)):
            ways = loops.setdefault(target.id, [])
            ways.append((*way, 0))
            if len(ways) == given[target.id] and len(set(ways)) == 1:
                names[target.id] = ways[0]
    return names


def _way_to(node: ast.AST, names: dict[str, Way]) -> Way | None:
    match node:
        case ast.Name(id=name):
            return names.get(name)
        case ast.Subscript(value=holder, slice=ast.Constant(value=str() | int() as key)):
            return (*way, key) if (way := _way_to(holder, names)) else None
        case ast.Call(func=ast.Name(id=function), args=[entries]) if function in _KEEPING_ENTRIES:
            return _way_to(entries, names)
    return None


def _tested_in(inside: list[ast.AST]) -> Iterator[str]:
    for node in inside:
        match node:
            case ast.Compare(left=ast.Constant(value=str(key)), ops=[ast.In() | ast.NotIn()]):
                yield key
            case ast.Call(func=ast.Attribute(attr="get"), args=[ast.Constant(value=str(key)), *_]):
                yield key


def _written_in(inside: list[ast.AST]) -> Iterator[str]:
    for node in inside:
        match node:
            case ast.Assign(targets=[ast.Subscript(slice=ast.Constant(value=str(key)))], value=value):
                # `row["a"] = row["a"].strip()` needs the column all the same.
                if not any(isinstance(each, ast.Constant) and each.value == key for each in ast.walk(value)):
                    yield key


def _method_of(node: ast.AST) -> str | None:
    return node.func.attr if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) else None
