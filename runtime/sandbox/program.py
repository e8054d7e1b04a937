"""The user's source, followed by the lines that call its `main`."""

import re
from dataclasses import dataclass

from runtime.sandbox.abilities import MAX_RESULT

ARGUMENTS = "__arguments"
MAIN = re.compile(r"^(?:[ \t]*(?P<is_async>async[ \t]+)?def[ \t]+main\b|main[ \t]*[:=])", re.MULTILINE)


@dataclass(frozen=True)
class Program:
    """Values cross as JSON text: the library would hand back a function, a range or a cycle as its `repr`."""

    text: str
    call_line: int
    """The lines before this one are the user's, and the one after it writes the result."""

    @classmethod
    def around(cls, source: str) -> "Program":
        source = re.sub(r"\r\n?", "\n", source)
        wait = "await " if any(main["is_async"] for main in MAIN.finditer(source)) else ""
        # These use no built-in name, since the source may have given any of them another meaning.
        call = f"import json as __json; __result = {wait}main(**__json.loads({ARGUMENTS}))"
        write = f"__json.dumps(__result, allow_nan=False, ensure_ascii=False)[:{MAX_RESULT + 1}]"
        return cls(f"{source}\n{call}\n{write}", source.count("\n") + 2)
