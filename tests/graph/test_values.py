from typing import Any

import pytest

from graph.text import column_names, filled_lines
from graph.values import MAX_DEPTH, as_text, check_json, describe, parse_json
from tests.graph.stored_lists import StoredList


@pytest.mark.parametrize(
    ("value", "text"),
    [("é\0", "é\0"), (None, ""), (True, "true"), (5, "5"), (1.5, "1.5"), ({"a": [None, "é"]}, '{"a": [null, "é"]}')],
)
def test_values_are_written_as_json_except_text_and_null(value: Any, text: str) -> None:
    assert as_text(value) == text


@pytest.mark.parametrize(
    ("value", "words"),
    [
        ("false", 'the text "false"'),
        (False, "false"),
        (5, "the number 5"),
        ([1, 2, 3], "a list of 3"),
        (StoredList([1, 2, 3]), "a list of 3"),
        ({"a": 1}, "an object"),
        (None, "null"),
    ],
)
def test_a_description_names_the_type(value: Any, words: str) -> None:
    assert describe(value) == words


def test_a_description_is_short_and_printable() -> None:
    for value in ("x" * 10**6, 10**5000, "\ud800\n", object()):
        assert len(describe(value).encode()) < 100


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[NaN]", "NaN"),
        ("-Infinity", "Infinity"),
        ('{"a": [1e999]}', "too large"),
        pytest.param("9" * 4301, "4,300 digits", id="long"),
        pytest.param("[" * 101 + "]" * 101, "100 levels", id="deep"),
        pytest.param("[" * 100_000, "100 levels", id="endless"),
        ("[1,\n]", "line 2"),
        ("", "not valid JSON"),
    ],
)
def test_json_is_read_strictly(text: str, cause: str) -> None:
    with pytest.raises(ValueError, match=cause):
        parse_json(text)


def test_json_at_the_limits_is_read() -> None:
    assert parse_json("[" * MAX_DEPTH + "]" * MAX_DEPTH)
    assert parse_json("9" * 4300) == 10**4300 - 1


@pytest.mark.parametrize(
    "value", [float("nan"), [float("inf")], {"a": {1: 2}}, (1,), [b"x"], {"a": {1}}, [StoredList([])]]
)
def test_what_json_cannot_hold_is_refused(value: Any) -> None:
    with pytest.raises(ValueError, match=r"holds|keys"):
        check_json(value)


def test_checking_ends_for_values_that_share_or_hold_themselves() -> None:
    shared: list[Any] = []
    for _ in range(90):
        shared = [shared, shared]
    check_json(shared)
    shared.append(shared)
    with pytest.raises(ValueError, match="nested"):
        check_json(shared)


def test_lines_end_only_at_line_ends() -> None:
    assert list(filled_lines(" a \r\n\n\t\rb\u2028c")) == ["a", "b\u2028c"]


def test_no_column_name_overwrites_another() -> None:
    assert column_names(["a", " a", "a_2", "", "column_4"]) == ["a", "a_3", "a_2", "column_4_2", "column_4"]
