"""Generated templates and data: nothing unexpected escapes, and Jinja agrees where the languages coincide."""

import copy
import json
from contextlib import suppress
from typing import Any

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jinja2 import Environment

from graph.templates import FillError, TemplateError, compile_value
from graph.templates.catalogue import FILTERS, TESTS
from graph.values import MISSING, check_json

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=300)

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("abk"), inner),
    max_leaves=6,
)
ATOMS = st.sampled_from(
    ["a", "b", "nope", "0", "2", "-1", "1.5", "1e308", "10**30", "''", "'k'", "'%s'", "'upper'", "'in'", "null", "[]"]
)
OPERATORS = st.sampled_from(["+", "-", "*", "/", "//", "%", "**", "~", "<", "==", "in", "and", "or", "if"])
FILTER_NAMES = st.sampled_from(sorted(FILTERS.functions))
TEST_NAMES = st.sampled_from(sorted(filter(str.isidentifier, TESTS.functions)))


def larger(inner: st.SearchStrategy[str]) -> st.SearchStrategy[str]:
    arguments = st.lists(inner, max_size=2).map(", ".join)
    shapes = st.sampled_from(["({})[{}]", "({})[{}:]", "[{}, {}]", "{{{}: {}}}", "({}).k | default({})"])
    return (
        st.builds("({} {} {})".format, inner, OPERATORS, inner)
        | st.builds("({} | {}({}))".format, inner, FILTER_NAMES, arguments)
        | st.builds("({} is {}({}))".format, inner, TEST_NAMES, arguments)
        | st.builds(str.format, shapes, inner, inner)
    )


def keeps_its_promises(source: str, scope: dict[str, Any]) -> None:
    try:
        template = compile_value(source)
    except TemplateError:
        return
    before = copy.deepcopy(scope)
    with suppress(FillError):
        check_json(template.fill(lambda name: scope.get(name, MISSING)))
    assert scope == before


@seeded
@given(st.lists(st.sampled_from([*"{}[]()'\"\\|.,:=-*~1ae \n\0é٣²\ud800", "{{", "}}", " is ", " if ", "0x"])))
def test_any_source_compiles_or_is_refused(pieces: list[str]) -> None:
    keeps_its_promises("{{" + "".join(pieces) + "}}", {"a": {"e": 1}})


@seeded
@given(st.recursive(ATOMS, larger, max_leaves=5), VALUES, VALUES)
def test_any_expression_gives_json_or_a_fill_error_and_changes_no_input(expression: str, a: Any, b: Any) -> None:
    keeps_its_promises("{{ " + expression + " }}", {"a": a, "b": b})


@pytest.mark.parametrize("name", sorted(FILTERS.functions))
def test_every_filter_copes_with_every_kind_of_value(name: str) -> None:
    values = [None, True, -2, 10**30, 1.5, "", "k\n\ud800", [], [2, 1], ["k", None], [{"k": [1]}, {"k": []}], {"k": 1}]
    for arguments in ("", "b", "b, b", "'k', b"):
        with suppress(TemplateError):
            template = compile_value(f"{{{{ a | {name}({arguments}) }}}}")
            for scope in ({"a": a, "b": b} for a in values for b in values):
                with suppress(FillError):
                    check_json(template.fill(scope.get))


SHARED_WITH_JINJA = [
    *("n + m * 2 - -n", "n / 8 + n // 7 + n % 7", "n ** 2", "n < m <= 3", "n and m or 5", "s if n > m else m"),
    *("s ~ n", "'ab' * n + s", "ns + ns", "ns[1:] + ns[::-2]", "s[n:m]", "n in ns", "'a' not in s", "not ns"),
    *("s | upper", "s | lower", "s | title", "s | capitalize", "s | trim", "s | trim('a.')", "s | length"),
    *("s | replace('a', 'bb')", "s | replace('', '-', n)", "s | center(n)", "s | wordcount", "s | reverse", "s | e"),
    *(
        "s | truncate(5)",
        "s | truncate(6, true, '!', 0)",
        "s | indent",
        "s | indent(2, true)",
        "s | indent('>', blank=1)",
    ),
    *("s | wordwrap(4)", "s | urlencode", "{'k': s, 'n': n} | urlencode", "('<b>' ~ n ~ '</b> &amp;') | striptags"),
    *("'%5s|%03d|%.2f%%' % (s, n, m)", "'%(a)s' | format(a=s)", "n | abs", "n | string | int", "n | float"),
    *("(n / 7) | round(2)", "(n / 7) | round(1, 'ceil')", "(n / 7) | round(0, 'floor')", "(n / 7) | int", "n | round"),
    *("ns | sum(start=n)", "ns | join('-')", "ns | first | default(9)", "ns | last | default(9)", "ns | max | d(9)"),
    *("ns | batch(3, 0) | list", "ns | slice(3, 0) | list", "ns | reverse | list", "ns | sort(true)", "s | list"),
    *(
        "ws | sort",
        "ws | sort(case_sensitive=true)",
        "ws | unique | list",
        "ws | min | d(9)",
        "ws | map('upper') | list",
    ),
    *("ns | select('odd') | list", "ns | reject('>', n) | list", "ns | select | list", "ns | select('in', [n]) | list"),
    *(
        "rows | sort(attribute='w,n')",
        "rows | sum('n')",
        "rows | join(',', 'w')",
        "rows | unique(attribute='w') | list",
    ),
    *("rows | selectattr('n', 'ge', m) | list", "rows | rejectattr('w') | list", "rows | max(attribute='n') | d(9)"),
    *("rows | groupby('w') | map(attribute='grouper') | list", "rows | groupby('w') | map(attribute='list') | list"),
    *("{'b': n, 'A': m} | dictsort", "{'b': n, 'A': m} | dictsort(by='value')", "{'b': n} | items | list"),
    *(
        "[n is even, n is divisibleby 3, s is lower, s is upper, s is string, n is integer, ns is sequence]",
        "ns | tojson",
    ),
]
SMALL = st.integers(-12, 12)
WORDS = st.text("aAbß", min_size=1, max_size=2)
SCOPES = st.fixed_dictionaries(
    {
        "n": SMALL,
        "m": SMALL,
        "s": st.text("aAbé -.(<&/\n", max_size=16),
        "ns": st.lists(SMALL, max_size=7),
        "ws": st.lists(WORDS, max_size=5),
        "rows": st.lists(st.fixed_dictionaries({"n": SMALL, "w": WORDS}), max_size=5),
    }
)


def as_json(value: Any) -> Any:
    """Jinja writes a whole result as 2.0."""
    return json.dumps(int(value) if isinstance(value, float) and value.is_integer() else value)


def test_results_agree_with_jinja_where_the_languages_coincide() -> None:
    jinja = Environment()
    pairs = [(code, compile_value("{{ " + code + " }}"), jinja.compile_expression(code)) for code in SHARED_WITH_JINJA]

    @seeded
    @given(SCOPES)
    def agree(scope: dict[str, Any]) -> None:
        for code, ours, theirs in pairs:
            assert as_json(ours.fill(scope.get)) == as_json(theirs(scope)), code

    agree()
