"""Where filters and operators go beyond Jinja, or differ from it."""

import re
from pathlib import Path
from typing import Any

import pytest

from graph.templates import FillError, compile_value
from graph.templates.catalogue import FILTERS, TESTS, Catalogue

ROWS = [{"id": 1, "team": "b", "a.b": 5}, {"id": 2, "team": None}, {"id": 3, "team": "B"}]


def evaluate(expression: str) -> Any:
    return compile_value("{{ " + expression + " }}").fill({"rows": ROWS}.get)


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("' 3.9 ' | int", 3),
        ("'n/a' | int(-1)", -1),
        ("'a b  c' | split", ["a", "b", "c"]),
        ("'a,b,c' | split(',', 1)", ["a", "b,c"]),
        (r"' a \r\n\nb' | lines", ["a", "b"]),
        (r"""'```json\n{"a": [1]}\n```' | from_json""", {"a": [1]}),
        (r"""'a,b\n"1,2",007\n\n3' | from_csv""", [{"a": "1,2", "b": "007"}, {"a": "3", "b": ""}]),
        ("{'b': '<é>', 'a': none} | tojson", '{"b": "<é>", "a": null}'),
        ("[{'b': 1} | keys, {'b': 1} | values, {'b': 1} | items]", [["b"], [1], [["b", 1]]]),
        ("rows | map(attribute='a.b', default=0)", [5, 0, 0]),
        ("rows | selectattr('a.b', 'undefined') | map(attribute='id')", [2, 3]),
        ("rows | rejectattr('id', 'in', [1, 3, [2]]) | length", 1),
        ("rows | groupby('team', '-') | first", {"grouper": "-", "list": [ROWS[1]]}),
        ("[[1], {'a': [2]}, [1], {'a': [2]}] | unique", [[1], {"a": [2]}]),
        ("[[1], [2, 3]] | sum(start=[])", [1, 2, 3]),
        ("'%s %s' % (true, [none])", "true [null]"),
        ("'%s' % [1, 2]", "[1, 2]"),
        ("['ab', 'cb', 'ac'] | select('startswith', 'a') | select('contains', 'b')", ["ab"]),
        ("[true is number, none is null, [] is list, none is defined]", [False, True, True, True]),
    ],
)
def test_filters_give_json_values(expression: str, expected: Any) -> None:
    assert evaluate(expression) == expected


@pytest.mark.parametrize("convert", ["int", "float"])
@pytest.mark.parametrize("value", ["'abc'", "''", "'nan'", "'inf'", "'1e999'", "'1,5,6'", "none", "[1]"])
def test_what_is_no_number_never_becomes_zero(convert: str, value: str) -> None:
    with pytest.raises(FillError, match="number is needed"):
        evaluate(f"{value} | {convert}")


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        ("'five' > 3", "five"),
        ("'a' + 1", "~"),
        ("1 // 0", "zero"),
        ("1e308 * 10", "too large"),
        ("1e999", "too large"),
        ("[1e308, 1e308] | sum", "too large"),
        ("(-8) ** 0.5", "negative"),
        ("{1: 2}", "keys must be text"),
        ("[] | first", "empty"),
        ("[[]] | map('last')", "empty"),
        ("5 | length", "the number 5"),
        ("rows | max(attribute='team')", "null"),
        ("rows | selectattr('taem')", '"id", "team"'),
        ("rows | map(rows[0].team)", 'no filter called "b"'),
        ("1.5 | round(rows)", "whole number"),
        ("'[NaN]' | from_json", "NaN"),
        (r"'a\n1,2' | from_csv", "Line 2"),
        ("'%d' % 'a'", "number is needed"),
        ("'%s %s' | format(1)", "more placeholders"),
    ],
)
def test_a_failure_says_what_was_wrong(expression: str, cause: str) -> None:
    with pytest.raises(FillError, match=cause):
        evaluate(expression)


@pytest.mark.parametrize(("heading", "catalogue"), [("Filters", FILTERS), ("Tests", TESTS)])
def test_the_reference_lists_exactly_what_exists(heading: str, catalogue: Catalogue) -> None:
    page = (Path(__file__).parents[2] / "docs" / "expressions.md").read_text(encoding="utf-8")
    section = page.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    first_cells = " ".join(re.findall(r"^\| (`.*?) \|", section, re.MULTILINE))
    assert sorted(re.findall(r"`(.+?)`", first_cells)) == sorted(catalogue.functions)
