"""Finds the expressions in a text and parses them. Nothing here evaluates."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from jinja2 import Environment, TemplateSyntaxError, nodes
from jinja2.lexer import TokenStream
from jinja2.parser import Parser

from graph.templates.errors import TemplateError
from graph.text import excerpt
from graph.values import MAX_DIGITS

_SHOWN = 80
MAX_NESTING = 50

_TOO_DEEP = f"It is nested more than {MAX_NESTING} deep (brackets, operators and filters each count)."
_MARK = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|[{}'"]""", re.DOTALL)
_HYPHENATED = re.compile(r"(?<![\w.])([\w.]{1,200})\.(\w{1,100}(?:-\w{1,100}){1,5})")
_ENVIRONMENT = Environment()


@dataclass(frozen=True, slots=True)
class Expression:
    """What stands between `{{` and `}}`."""

    code: str

    def locate(self, problem: object) -> str:
        return f"In {{{{ {excerpt(self.code, _SHOWN)} }}}}: {problem}"


def split(text: str) -> Iterator[str | Expression]:
    """The text's literal pieces and expressions, in order."""
    position = 0
    while (start := text.find("{{", position)) >= 0:
        if start > position:
            yield text[position:start]
        end = _find_end(text, start + 2)
        yield Expression(text[start + 2 : end])
        position = end + 2
    if position < len(text):
        yield text[position:]


def _find_end(text: str, start: int) -> int:
    open_braces = 0
    for mark in _MARK.finditer(text, start):
        if mark[0] == "{":
            open_braces += 1
        elif mark[0] in ("'", '"'):
            raise TemplateError(f"A quote is never closed in {{{{ {excerpt(text[start:], _SHOWN)}")
        elif mark[0] == "}":
            if open_braces:
                open_braces -= 1
            elif text.startswith("}}", mark.start()):
                return mark.start()
    raise TemplateError(
        f"The closing }}}} is missing after {{{{ {excerpt(text[start:], _SHOWN)}. "
        "For two braces as plain text, write {{ '{{' }}."
    )


def hyphenated_keys(code: str) -> dict[str, str]:
    """For each word after a hyphen in something like `item.e-mail`, which subtracts, how to read it as one key."""
    found = _HYPHENATED.finditer(code) if "-" in code else ()
    return {word: f'{key[1]}["{key[2]}"]' for key in found for word in key[2].split("-")[1:]}


class _Parser(Parser):
    def __init__(self, code: str) -> None:
        super().__init__(_ENVIRONMENT, "", state="variable")
        lexer = _ENVIRONMENT.lexer
        # Python will not read an over-long integer. As infinity it fails the step, like any number too large.
        tokens = (
            (line, "float", "1e999") if kind == "integer" and len(text) > MAX_DIGITS else (line, kind, text)
            for line, kind, text in lexer.tokeniter(code, None, state="variable")
        )
        self.stream = TokenStream(lexer.wrap(tokens), None, None)
        # Parentheses count as nesting, but leave no node in the tree.
        self.parentheses: Counter[int] = Counter()

    def parse_primary(self, with_namespace: bool = False) -> nodes.Expr:
        if self.stream.skip_if("name:null"):
            return nodes.Const(None)
        if not self.stream.skip_if("lparen"):
            return super().parse_primary()
        node = self.parse_tuple(explicit_parentheses=True)
        self.stream.expect("rparen")
        # A tuple's first pair is the tuple itself.
        own_pair = isinstance(node, nodes.Tuple) and id(node) not in self.parentheses
        self.parentheses[id(node)] += 0 if own_pair else 1
        return node


def parse(code: str) -> nodes.Expr:
    if not code.strip():
        raise TemplateError("There is nothing between the braces.")
    try:
        parser = _Parser(code)
        tree = parser.parse_expression()
        if not parser.stream.eos:
            found = excerpt(str(parser.stream.current), _SHOWN)
            raise TemplateError(f'It cannot be read from "{found}" on. A key with spaces is written ["First Name"].')
    except TemplateSyntaxError as error:
        problem = excerpt(error.message or "", _SHOWN).rstrip(".")
        if "end of template" in problem:
            problem = "it ends before it is complete"
        raise TemplateError(f"It cannot be read: {problem}.") from None
    except (SyntaxError, ValueError):
        raise TemplateError("It holds a number that cannot be read.") from None
    except RecursionError:
        raise TemplateError(_TOO_DEEP) from None
    _check_nesting(tree, parser.parentheses)
    return tree


def _check_nesting(tree: nodes.Node, parentheses: Counter[int]) -> None:
    pending = [(tree, 0)]
    while pending:
        node, depth = pending.pop()
        depth += parentheses[id(node)]
        if not isinstance(node, nodes.Name | nodes.Const | nodes.Helper | nodes.Slice):
            depth += 1
        if depth > MAX_NESTING:
            raise TemplateError(_TOO_DEEP)
        pending += ((child, depth) for child in node.iter_child_nodes())


def texts_in(setting: Any, place: str = "") -> Iterator[tuple[str, str]]:
    """Each text in a setting of any shape, after its place there, such as "rows.1.name"."""
    if isinstance(setting, str):
        yield place, setting
    elif isinstance(setting, dict | list):
        for key, entry in setting.items() if isinstance(setting, dict) else enumerate(setting, 1):
            yield from texts_in(entry, f"{place}.{key}" if place else str(key))


def trees_in(setting: Any) -> Iterator[nodes.Node]:
    """The expressions in a setting. One that does not parse is left out."""
    for _, text in texts_in(setting):
        with suppress(TemplateError):
            yield from (parse(part.code) for part in split(text) if isinstance(part, Expression))
