"""Expressions that parse, over every operator, filter and test."""

from hypothesis import strategies as st

from graph.templates.catalogue import FILTERS, TESTS

LITERALS = [
    *("0", "2", "-1", "1.5", "1e308", "5e-324", "10**9", "10**30", "-10**30", "10**4299", "true", "null", "[]", "{}"),
    *("''", "'k'", "'a.0'", "'%s'", "'%999999999d'", "'%.*f'", "'%(k)c'", "'upper'", "'in'", "'\\ud800'", "'\\0'"),
    *("'a b\\nc'", "'[1]'", "'k,k\\n1'", "[2, 1]", "[{'k': 1}, {'k': []}]", "('ab ' * 9999)", "([0] * 9999)"),
]
OPERATORS = ["+", "-", "*", "/", "//", "%", "**", "~", "<", "==", "in", "not in", "and", "or", "if"]
SHAPES = ["({})[{}]", "({})[{}:]", "({})[::{}]", "[{}, {}]", "{{{}: {}}}", "({}).k | default({})", "(-{}, not {})"]
KEYWORDS = ["", "", "", "", "attribute=", "default=", "reverse=", "width=", "start=", "k="]


def expressions(*names):
    return st.recursive(st.sampled_from(names) | st.sampled_from(LITERALS), _larger, max_leaves=5)


def _larger(inner):
    arguments = st.lists(st.builds("{}{}".format, st.sampled_from(KEYWORDS), inner), max_size=3).map(", ".join)
    tests = sorted(filter(str.isidentifier, TESTS.functions))
    return (
        st.builds("({} | {}({}))".format, inner, st.sampled_from(sorted(FILTERS.functions)), arguments)
        | st.builds("({} {} {})".format, inner, st.sampled_from(OPERATORS), inner)
        | st.builds("({} is {}({}))".format, inner, st.sampled_from(tests), arguments)
        | st.builds(str.format, st.sampled_from(SHAPES), inner, inner)
    )
