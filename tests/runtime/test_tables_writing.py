import csv
import io
from itertools import count, islice
from typing import Any

import pytest

from runtime.tables import write_csv
from runtime.tables.writing import write_plain_csv


def written(header: list[str], *rows: list[Any]) -> list[list[str]]:
    return list(csv.reader(io.StringIO(b"".join(write_csv(header, rows)).decode("utf-8-sig"), newline="")))


def test_the_file_starts_with_the_mark_that_excel_needs() -> None:
    assert b"".join(write_csv(["é"], [])) == "\ufeffé\r\n".encode()


def test_values_are_written_as_the_language_writes_them() -> None:
    row = [None, True, {"a": ["é"]}, 'x,"y"\nz', "a\0b", "\ud800"]
    assert written(list("abcdef"), row)[1] == ["", "true", '{"a": ["é"]}', 'x,"y"\nz', "a\0b", "\\ud800"]


@pytest.mark.parametrize(
    "text", ["=1+1", "+47 22", "-1+2", "@a", "\t1", "\r1", "-", "-inf", "-1\n", "-A$1", "+USD5", "-5%+A1"]
)
def test_text_that_could_be_a_formula_is_marked_as_text(text: str) -> None:
    assert written([text], [text]) == [[f"'{text}"], [f"'{text}"]]


@pytest.mark.parametrize(
    "number", [-5, -1e-07, "-5", "+1.5", "-.5", "-1e5", "-1,200.50", "-1.200,5", "-5%", "-$5", "-5 €"]
)
def test_numbers_stay_numbers(number: Any) -> None:
    assert written(["n"], [number])[1] == [str(number)]


def test_csv_for_programs_has_neither_the_mark_nor_the_guard() -> None:
    assert b"".join(write_plain_csv(["@a"], [["=1+1"], ["+47 22"]])) == b"@a\r\n=1+1\r\n+47 22\r\n"


def test_rows_are_streamed_with_a_single_mark() -> None:
    data = b"".join(islice(write_csv(["n"], ([n] for n in count())), 3)).decode("utf-8-sig")
    assert data.split()[1:] == [str(n) for n in range(data.count("\n") - 1)]
