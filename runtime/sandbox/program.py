"""The user's source, followed by the lines that call its `main`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from graph.large_values import is_large
from runtime.sandbox.abilities import MAX_RESULT
from runtime.sandbox.tables import FETCH, TABLE_CLASS, with_picking

ARGUMENTS = "__arguments"
MAIN = re.compile(r"^(?:[ \t]*(?P<is_async>async[ \t]+)?def[ \t]+main\b|main[ \t]*[:=])", re.MULTILINE)


@dataclass(frozen=True)
class Program:
    """Values cross as JSON text: the library would hand back a function, a range or a cycle as its `repr`."""

    text: str
    own_lines: int
    """How many lines at its start are the user's."""
    call_line: int
    """The line after this one writes the result."""
    tables: frozenset[str]
    """The arguments that are not handed over, since the program fetches the entries that it wants."""

    @classmethod
    def around(cls, source: str, arguments: Mapping[str, Any]) -> "Program":
        source = re.sub(r"\r\n?", "\n", source)
        own_lines, tables = source.count("\n") + 1, frozenset[str]()
        wait = "await " if any(main["is_async"] for main in MAIN.finditer(source)) else ""
        lists, objects = (
            frozenset(name for name, value in arguments.items() if isinstance(value, kind) and is_large(value))
            for kind in (list, dict)
        )
        if (lists or objects) and (rewritten := with_picking(source, lists, objects)).tables:
            source, tables = f"{rewritten.source}\n{TABLE_CLASS}", rewritten.tables
        # These use no built-in name, since the source may have given any of them another meaning.
        given = "".join(
            f"{name}=__Table({name!r}, {len(arguments[name])}, {name in lists}, {FETCH}, __json.loads), "
            for name in sorted(tables)
        )
        call = f"import json as __json; __result = {wait}main({given}**__json.loads({ARGUMENTS}))"
        write = f"__json.dumps(__result, allow_nan=False, ensure_ascii=False)[:{MAX_RESULT + 1}]"
        return cls(f"{source}\n{call}\n{write}", own_lines, source.count("\n") + 2, tables)
