"""What is too large fails without being built, and what builds nothing works at any size."""

import tracemalloc
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pytest

from graph.templates import FillError, compile_text, compile_value

MB = 2**20


@pytest.fixture(scope="module")
def scope() -> dict[str, Any]:
    huge, big = "x" * (20 * MB), "x" * (9 * MB)
    return {"huge": huge, "big": big, "mb": "x" * MB, "shared": [big] * 100, "rows": [{"text": huge}, {"text": huge}]}


@contextmanager
def allocating_under(limit: int) -> Iterator[None]:
    tracemalloc.start()
    try:
        yield
        assert tracemalloc.get_traced_memory()[1] < limit
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    "expression",
    [
        *(
            "'x' * 20000000",
            "'é' * 9000000",
            "10 ** 30 * 'x'",
            "[0] * 10 ** 9",
            "[big] * 2",
            "[[['x' * 99] * 99] * 99] * 99",
        ),
        *("big + big", "big ~ big", "shared + shared", "[big, big, big]", "{'a': big, 'b': [big, big]}"),
        *("shared | join", "shared | string", "shared | tojson", "shared ~ ''", "[1, 2, 3] | join(big)"),
        *("[[1]] | tojson(10 ** 9)", "mb | replace('x', mb)", "mb | replace('', mb)", "'a' | center(10 ** 9)"),
        *("'a' | indent(10 ** 9)", "'%999999999s' % 1", "'%.999999999f' % 1", "'%(a)s%(a)s' % {'a': big}"),
        *("huge | upper", "huge[1:]", "huge | reverse", "huge | from_json", "big | list", "big | split('x')"),
        *("[1] | batch(10 ** 9, 0)", "[1] | slice(10 ** 9)", "shared | map('string')"),
        "([{}] * 99) | map(attribute='a', default=mb)",
    ],
)
def test_an_oversized_result_is_refused_before_it_is_built(expression: str, scope: dict[str, Any]) -> None:
    with allocating_under(MB), pytest.raises(FillError, match="16 MB"):
        compile_value("{{ " + expression + " }}").fill(scope.get)


@pytest.mark.parametrize(
    "source",
    [
        "{{ [" + "mb | center(9000000), " * 30 + "] }}",
        "{{ mb | center(9000000) }}" * 30,
        "{{ " + "mb | center(9000000) ~ " * 30 + "1 }}",
        "{{ ([1] * 999) | map('center', 1000000) }}",
        r"{{ ('a\n' * 999) | indent(1000000) }}",
        "{{ ('é' * 4000000) | urlencode }}",
        "{{ shared }}.",
    ],
    ids=lambda source: source[:30],
)
def test_parts_that_are_too_much_together_stop_early(source: str, scope: dict[str, Any]) -> None:
    with allocating_under(40 * MB), pytest.raises(FillError, match="16 MB"):
        compile_value(source).fill(scope.get)


@pytest.mark.parametrize(
    "expression",
    [
        *("huge", "huge | length", "huge[-1]", "huge[:9]", "huge | string", "huge | truncate", "'y' in huge"),
        *("huge | default('')", "{'a': {'b': huge}, 'c': [shared, rows | first]}", "shared + [huge]", "shared[1:]"),
        *("rows | map(attribute='text')", "rows | selectattr('text') | list | reverse", "shared | batch(7)"),
    ],
)
def test_passing_a_value_on_builds_nothing(expression: str, scope: dict[str, Any]) -> None:
    with allocating_under(MB):
        assert compile_value("{{ " + expression + " }}").fill(scope.get) is not None


def test_a_text_template_passes_lone_text_on(scope: dict[str, Any]) -> None:
    assert compile_text("{{ huge }}").fill(scope.get) is scope["huge"]


def test_a_result_just_within_the_limits_is_built(scope: dict[str, Any]) -> None:
    assert compile_value("{{ [('x' * 2 ** 24) | length, 10 ** 4299 > 0] }}").fill(scope.get) == [16 * MB, True]


@pytest.mark.parametrize("step", ["acc + acc", "[acc, acc]", "[acc, [acc]]", "acc + [acc] * 2"])
def test_a_variable_cannot_double_for_ever(step: str) -> None:
    template, acc = compile_value("{{ " + step + " }}"), ["x" * 1000]
    with pytest.raises(FillError, match="16 MB"):
        for _ in range(30):
            acc = template.fill({"acc": acc}.get)


@pytest.mark.parametrize(
    "expression",
    [
        *("10 ** 4300", "9 ** (9 ** 9)", "10 ** 4000 * 10 ** 4000", "9 * 10 ** 4299 + 10 ** 4299"),
        *(
            "(['9'] * 5000) | join | int",
            "('f' * 5000) | int(base=16)",
            "5 | round(-1000000000)",
            "9" * 4301,
            "0x" + "f" * 4000,
        ),
    ],
    ids=lambda expression: expression[:30],
)
def test_an_oversized_integer_fails_the_fill_and_not_the_validation(expression: str) -> None:
    template = compile_value("{{ " + expression + " }}")
    with pytest.raises(FillError, match=r"4,300 digits|too large"):
        template.fill(lambda name: None)


def test_searching_a_large_text_once_per_entry_is_refused(scope: dict[str, Any]) -> None:
    with pytest.raises(FillError, match="too long"):
        compile_value("{{ (['y'] * 100000) | select('in', big) }}").fill(scope.get)
