"""How a file's notation is worked out, chosen and shown."""

import json

import pytest

from graph.cells import Notation, read_number
from runtime.tables import Reading, read_list
from runtime.tables.cell_types import restored
from tests.sample_files import workbook


def shown(table):
    return [(each.cell, each.meaning) for each in table.examples]


def test_one_cell_far_down_decides_for_all():
    table = read_list("a.csv", b"n;day\n" + b"1.250;05/06/2025\n" * 5000 + b"0,5;13/06/2025\n")
    assert table.notation == Notation("comma", "day_first")
    assert shown(table) == [("1.250", "1250"), ("05/06/2025", "5 June 2025")]


def test_what_no_cell_decides_is_shown_as_open_until_it_is_chosen():
    sheet = b"n;day\n1.250;05/06/2025\n"
    assert shown(read_list("a.csv", sheet)) == [("1.250", None), ("05/06/2025", None)]
    chosen = read_list("a.csv", sheet, Reading(decimal="point", dates="month_first"))
    assert shown(chosen) == [("1.250", "1.25"), ("05/06/2025", "6 May 2025")]
    assert (chosen.reading.decimal, chosen.reading.dates) == ("point", "month_first")


def test_a_file_whose_cells_have_one_reading_each_asks_nothing():
    assert read_list("a.csv", b"n;day\n12,50;2025-06-05\n7;21.06.2025\n").examples == []


def test_what_was_left_out_is_no_evidence():
    table = read_list("a.csv", b"Printed:,12/31/2025\n\nday,text,n\n21/06/2025,a,1\n05/06/2025,b,2\n")
    assert table.notation.dates == "day_first"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", json.dumps([{"order": {"lines": [{"price": "12,50"}]}, "total": "1.250", "rate": 1.5}])),
        ("a.jsonl", '{"n": "12,50"}\n{"n": "1.250"}\n'),
        ("a.txt", "12,50\n1.250\n"),
    ],
)
def test_the_texts_of_any_list_are_evidence(name, content):
    assert read_list(name, content.encode()).notation.decimal == "comma"


@pytest.mark.parametrize(
    ("typed", "reading"),
    [("12,50", Reading()), ("x", Reading()), ("x", Reading(decimal="comma"))],
)
def test_a_workbooks_real_numbers_mean_the_same_in_any_notation(typed, reading):
    table = read_list("a.xlsx", workbook(["weight", "price"], [1.234, typed], [2.5, typed]), reading)
    weights = [row["weight"] for row in table.rows]
    assert [read_number(weight, table.notation) for weight in weights] == [1.234, 2.5]
    assert restored(weights[0], table.cell_types["weight"], 0).value == 1.234


def test_another_file_cannot_turn_a_workbooks_number_into_thousands():
    book, german = read_list("a.xlsx", workbook(["weight", "n"], [1.234, 1])), read_list("b.csv", b"a;b\n12,50;x\n")
    assert Notation.shared_by([book.notation, german.notation]).decimal == "unsure"


@pytest.mark.parametrize(
    ("sheet", "notation"),
    [
        ("Date,Sort code\n05/06/2025,09-21-28\n07/06/2025,09-01-28\n", Notation()),
        ("Date,Text\n05-06-25,a\n06-21-25,b\n", Notation(None, "month_first")),
        ("Stadt;lat;Version;Einwohner\nA;52.5200;2.10;12.500\n", Notation("unsure")),
        ("Stadt;Preis;Einwohner\nA;2.10;12.500\n", Notation("point")),
        ("Tag\tPreis\n21.03.2025\t12.400\n", Notation("unsure", "day_first")),
        ("Name\tPreis\nAuto\t12.400 €\n", Notation("unsure")),
    ],
)
def test_a_column_that_is_no_evidence_does_not_decide_for_the_others(sheet, notation):
    assert read_list("a.csv", sheet.encode()).notation == notation
