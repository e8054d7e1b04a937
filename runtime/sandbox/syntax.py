"""Finds what is wrong with a source without running any of it."""

import ast
import re
from functools import lru_cache

from pydantic_monty import Monty, MontyError, MontyRuntimeError, MontySyntaxError

from runtime.sandbox.abilities import MAX_MEMORY
from runtime.sandbox.failures import wording
from runtime.sandbox.program import MAIN

PATIENCE = 30

# The sandbox takes the letters after a group's number for part of its name, and leaves other escapes as they are.
_REPLACEMENT_ESCAPE = re.compile(r"\\(?:(?P<group>\d+)(?=[^\W\d])|(?P<letter>[abfnrtv])|.)", re.DOTALL)


def source_fault(source: str) -> str | None:
    try:
        fault = _syntax_fault(source)
    except (MontyError, OSError, RuntimeError):
        # The sandbox's trouble is not the flow's. A run will report it.
        fault = None
    if fault is None and not MAIN.search(source):
        return 'defines no function "main". Add one, such as: def main(): return 1'
    return fault or _replacement_fault(source)


def _replacement_fault(source: str) -> str | None:
    """A replacement for `re.sub` with which the sandbox would give other text than Python, and no error."""
    try:
        tree = ast.parse(source) if "sub" in source else ast.Pass()
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    for written in filter(None, map(_replacement_in, ast.walk(tree))):
        for escape in _REPLACEMENT_ESCAPE.finditer(str(written.value)):
            if escape["group"] or escape["letter"]:
                remedy = rf"\g<{escape['group']}>" if escape["group"] else "it in a string without the r before it"
                return (
                    f"has {escape[0]} in a replacement on line {written.lineno}, where the sandbox's re.sub "
                    f"would give the wrong text. Write {remedy}."
                )
    return None


def _replacement_in(node: ast.AST) -> ast.Constant | None:
    match node:
        case ast.Call(func=ast.Attribute(attr="sub", value=ast.Name(id="re")), args=[_, written, *_]):
            pass
        case ast.Call(func=ast.Attribute(attr="sub"), args=[written, _]):
            pass
        case _:
            return None
    return written if isinstance(written, ast.Constant) else None


@lru_cache(maxsize=256)
def _syntax_fault(source: str) -> str | None:
    """Asks the sandbox, whose Python has newer syntax than this process's may, and lacks some of the old."""
    with Monty(request_timeout=PATIENCE) as pool, pool.checkout(limits={"max_memory": MAX_MEMORY}) as session:
        try:
            # The whole text is compiled before its first line runs, and that line ends it.
            session.feed_run(f"raise StopIteration\n{source}")
        except (MontySyntaxError, MontyRuntimeError) as error:
            if not isinstance(error.exception(), StopIteration):
                place = "".join(f" on line {max(frame.line - 1, 1)}" for frame in error.traceback()[-1:])
                return f"has an error{place}: {wording(error.display('msg'))}"
    return None
