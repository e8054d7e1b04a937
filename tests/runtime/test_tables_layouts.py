"""Which rows are items. Each layout is read as CSV and as a workbook."""

import csv
import io
from dataclasses import replace

import pytest

from runtime.tables import Reading, TableError, read_list
from tests.sample_files import workbook

HEADER = "Date,Text,Amount\n"
ITEMS = "01/03/2024,Coffee,-3.20\n02/03/2024,Salary,900.00\n"
TABLE = HEADER + ITEMS
PAYMENTS = list(csv.DictReader(io.StringIO(TABLE)))
PEOPLE = "Name,City,Role\nAda,Rome,Chair\nBo,Oslo,Clerk\n"
QUALTRICS = (
    "StartDate,Progress,Q1\nStart Date,Progress,How was it?\n{}2024-03-01 09:00:00,100,Quick\n"
    "2024-03-02 10:00:00,50,Slow\n"
)
IMPORT_IDS = ",".join(f'"{{""ImportId"":""{name}""}}"' for name in ("startDate", "progress", "QID1")) + "\n"


@pytest.fixture(params=["csv", "workbook"])
def read(request, monkeypatch):
    monkeypatch.setattr("runtime.tables.reading.read_apart", lambda read: read())

    def read(text, reading=None, **options):
        data = text.encode() if request.param == "csv" else workbook(*csv.reader(io.StringIO(text)))
        return read_list("t.csv", data, replace(reading or Reading(), **options))

    return read


def cells_of(table):
    return [list(row.values()) for row in table.rows]


AROUND = {
    "a preamble": ('Account:,Everyday\nBalance:,"1,000.00"\n\n', ""),
    "a padded preamble": ('Account:,Everyday,\nBalance:,"1,000.00",\n,,\n', ""),
    "a preamble without a gap": ("Account:,Everyday\n", ""),
    "a preamble without colons": ("Account,Everyday,\nNumber,12345678,\nCurrency,EUR,\n", ""),
    "a preamble wider than the table": ("Account:,Everyday,Currency:,EUR\n\n", ""),
    "a long preamble": ("".join(f"Field {n}:,x\n" for n in range(40)), ""),
    "a summary of balances": ("Description,,Amount\nOpening balance,,10.00\nClosing balance,,906.80\n\n", ""),
    "a title with a date": ("Statement,Printed 1 May,\n", ""),
    "a title with a date far right": ("Statement,,2024-05-01\n", ""),
    "a date before a title": ("2024-05-01,Statement,\n\n", ""),
    "titles and a preamble": ("Big Bank\nAccount:,Everyday\n\nPayments\n", ""),
    "comments": ("# made by a tool, version 2\n# do not edit\n", ""),
    "footnotes": ("", ",,\nNote: amounts are in euros.,,\nSource: the bank,,\n"),
    "a footnote without a gap": ("", "* Pending payments are left out\n"),
    "a footnote with commas": ("", "\nNote: in euros, net of tax, fees, and interest\n"),
    "a footnote in two cells": ("", "Source:,the bank\n"),
    "a closing balance": ("", "\nClosing balance:,,906.80\n"),
    "a sentence": ("", "All figures are subject to change\n"),
    "a list of notes": ("", "\nNotes\n1. In euros\n2. Net\n"),
    "a total": ("", "Total,,896.80\n"),
    "a total in another column": ("", ",Grand total:,$896.80\n"),
    "a total without a name": ("", ",,896.80\n"),
    "a total of something": ("", "Total for March,,896.8\n"),
    "everything": ("Account:,Everyday\n\n", "\nSumme,,896.80\n\nSource: the bank\n"),
}


@pytest.mark.parametrize("layout", AROUND)
def test_what_stands_around_a_table_is_left_out_with_a_note_and_can_be_taken_back(read, layout):
    above, below = AROUND[layout]
    text = above + TABLE + below
    table = read(text)
    assert table.rows == PAYMENTS == read(text, table.reading).rows
    assert len(table.undos) == bool(above) + bool(below)
    assert {undo.note for undo in table.undos} <= set(table.notes)
    kept = read(text, **{name: value for undo in table.undos for name, value in undo.options.items()})
    filled = [row for row in csv.reader(io.StringIO(text)) if any(row)]
    assert len(kept.rows) + (kept.reading.header_rows or 0) == len(filled)


@pytest.mark.parametrize(
    "above, table, below",
    [
        ("Team:,Sales\n", PEOPLE, ""),
        ("Staff,Printed 1 May,\n", PEOPLE, ""),
        ("Sales report,2025-03-01\n", "Name,Amount\nAda,5\nBo,6\n", ""),
        ("Staff list,1 May 2025\n\n", "Name,City\nAda,Rome\nBo,Oslo\n", ""),
        ("Takings,2025-03-01\n", "Date,Amount\n2024-01-01,5\n2024-01-02,6\n", ""),
        ("", PEOPLE, "\nSource: the register\n"),
        ("", PEOPLE, "Note: as of March\n"),
        ("", PEOPLE, "\nPeople who left before March are not shown here\n"),
        ("Account:,Everyday\nBalance:,10\n\n", "Date,Amount\n2024-01-01,5\n2024-01-02,6\n", ""),
        ("Account,Everyday\nCurrency,EUR\n\n", "Date,Amount\n2024-01-01,5\n2024-01-02,6\n", ""),
        ("Account:,Everyday\n\n", ITEMS, "Total,,896.80\n"),
        ("Account:,Everyday\n\n", HEADER, ""),
        ("Statement\n", ITEMS, ""),
        ("Data Source,Indicators\n\nLast Updated,2024-05-01\n\n", "Country,Code,2019,2020\nPeru,PE,1.5,2.5\n", ""),
        ("", "Firm,Sales,Price\nShell,120,2.5\nEni,95,3.0\n", "Total,215,2.72\n"),
        ("", "Firm,Sales,Unit\nShell,120,EUR\nEni,95,EUR\n", "Total,215,EUR\n"),
        ("", 'Posten,Betrag\nMiete,"1.200,50"\nStrom,"80,25"\n', 'Gesamt,"1.280,75"\n'),
        ("", "Item,Cost\nA,1\nB,2\nSubtotal,3\nC,4\n", "Total,7\n"),
        ("", "Item,Cost\nA,1\nB,2\n", "Subtotal,3\nTotal,3\n"),
    ],
)
def test_it_reads_as_the_table_alone_does(read, above, table, below):
    assert read(above + table + below).rows == read(table).rows


@pytest.mark.parametrize(
    "text",
    [
        "Company,Sales\nShell,120\nEni,95\nTotal,80\n",
        "Student name,2025-03-01\nAda,absent\nBo,3\nDi,4\n",
        "Company,Sales\nShell,80\nTotal,80\n",
        "Company,Sales,Staff\nShell,120,5\nEni,95,3\nTotal,100,8\n",
        "Company,Country,Sales\nShell,UK,120\nEni,Italy,95\nTotal,France,215\n",
        "Company,Sales\nShell,120\nEni,95\nBP,215\n",
        "Company,Sales\nShell,0\nEni,0\nTotal,0\n",
        "name,count\nAda,1\nBo,2\n,3\n",
        TABLE + "Total,,900.00\n",
        TABLE + "Total:,,900.00\n",
        TABLE + "03/03/2024,,\n",
        TABLE + "pending,,\n",
        TABLE + "\n,Rent,\n",
        PEOPLE + "Cy,,\n",
        PEOPLE + "\nCy,,\nDi,,\n",
        "text,label\nHow do I find my card?,card\nWhere is the nearest bank?,bank\nNote: I was charged twice,\n",
        "text,label\nHow do I find my card?,card\nWhere is the nearest bank?,bank\n\nWhy was I charged twice today?,\n",
        "id,text\n1,Fine\n2,Good\n,Note: came late\n",
        "text\nFine\n\nSource: a friend\n",
        "name,note\nAda,\nBo,\nCy,late\n",
        "name,city,\nAda,Rome,late\nBo,Oslo,early\n",
        "name,city,\n\nAda,Rome,late\nBo,Oslo,early\n",
        "name,city,\n,Rome,late\nBo,Oslo,\nCy,Bonn,\n",
        "name,age,\nAda,unknown,late\nBo,36,early\nCy,41,late\n",
        "id,age,\n1,forty,late\n2,36,early\n3,41,late\n",
        "name,age\nAda,forty\nBo,36\nCy,41\n",
        "name,maths,art\nAda,absent,absent\nBo,3,4\nCy,4,5\n",
        "name,weight\n,kg\nAda,61\nBo,70.5\n",
        "name,\nAda,\nBo,\nCy,late\nDi,\n",
        "Name:,City:\nAda,Rome\nBo,Oslo\n",
        "Name:,City\nAda,Rome\nBo,Oslo\n",
        ",name,age\nr1,Ada,forty\nr2,Bo,3\nr3,Cy,4\n",
        "Country,2019,2020\nPeru,15,25\nChad,31,42\n",
        "Region,2024\nNorth,150\nSouth,310\n",
        "Product,2024-01-01,2024-02-01\nTea,15,25\nJam,31,42\n",
        "0,1,2\n15,25,7\n31,42,9\n",
        "name,age,,\nAda,36,,\nBo,41,,\n\nDate,Text,Amount,Note\n2024-01-01,Tea,3,x\n2024-01-02,Jam,4,y\n",
    ],
)
def test_a_row_that_may_be_data_is_an_item_and_no_note_advises_skipping_it(read, text):
    table = read(text)
    assert len(table.rows) == sum(map(any, csv.reader(io.StringIO(text)))) - 1
    assert not any("skip " in note for note in table.notes)


@pytest.mark.parametrize(
    "text",
    [
        ITEMS,
        "Coffee,3.20\nTea,2.80\n",
        "Ada,36\nBo,41\n",
        "Ada,2019,2020\nBo,2015,2018\n",
        "1,2,3\n4,5,6\n",
        "101\n102\n103\n",
        "ada@example.com\nbo@example.com\n",
        "5 March 2024,Tea,N/A,$1\n6 March 2024,Jam,4,$2\n",
        "Ada,2024-01-01,\nBo,2024-01-02,late\nCy,2024-01-03,late\n",
        "01/03/2024,Coffee,-3.20\n",
    ],
)
def test_a_first_row_like_the_rest_is_an_item(read, text):
    table = read(text)
    assert cells_of(table) == list(csv.reader(io.StringIO(text)))
    assert (table.columns[0], table.reading.header) == ("column_1", False)
    assert len(read(text, **table.undos[0].options).rows) == len(table.rows) - 1


SURVEYS = {
    "Respondent,Which do you use?,,Age\n,Bus,Train,Response\n101,Bus,,30\n102,,Train,41\n103,Bus,Train,25\n": (
        ["Respondent", "Which do you use? - Bus", "Which do you use? - Train", "Age"],
        3,
    ),
    "Respondent,Why?\n,Open-Ended Response\n101,Price\n": (["Respondent", "Why?"], 1),
    "Respondent,Rate us,,Why?\n,Speed,Price,\n101,Good,Bad,x\n102,Bad,Bad,\n": (
        ["Respondent", "Rate us - Speed", "Rate us - Price", "Why?"],
        2,
    ),
    "Name,Which?,\n,Bus,Train\nAda,Bus,\nBo,,Train\n": (["Name", "Which? - Bus", "Which? - Train"], 2),
    "Country,People,\n,2019,2020\nPeru,31,32\nChad,15,16\n": (["Country", "People - 2019", "People - 2020"], 2),
    ",Sales,,Costs,\nRegion,Q1,Q2,Q1,Q2\nNorth,1,2,3,4\nSouth,5,6,7,9\n": (
        ["Region", "Sales - Q1", "Sales - Q2", "Costs - Q1", "Costs - Q2"],
        2,
    ),
    "Id,Trips,,,\n,Bus,,Train,\n,Out,Back,Out,Back\n1,2,3,4,6\n2,1,1,0,0\n": (
        ["Id", "Trips - Bus - Out", "Trips - Bus - Back", "Trips - Train - Out", "Trips - Train - Back"],
        2,
    ),
    "name,weight\n,(kg)\nAda,61\nBo,70\n": (["name", "weight"], 2),
    "V1,V8,Q1\nResponseID,StartDate,How was it?\nR_1,2014-03-01,Quick\n": (["V1", "V8", "Q1"], 1),
    QUALTRICS.format(IMPORT_IDS): (["StartDate", "Progress", "Q1"], 2),
    QUALTRICS.format(""): (["StartDate", "Progress", "Q1"], 2),
}


@pytest.mark.parametrize("above", ["", "Survey:,Travel\n\n"])
@pytest.mark.parametrize("text", SURVEYS)
def test_a_header_of_several_rows_gives_one_name_for_each_column(read, text, above):
    table = read(above + text)
    assert (table.columns, len(table.rows)) == SURVEYS[text]
    assert cells_of(table)[-1] == next(csv.reader(text.splitlines()[-1:]))
    assert len(read(above + text, **table.undos[-1].options).rows) == text.count("\n") - 1


def test_a_header_that_was_not_recognised_can_be_given_its_rows(read):
    table = read("Name,Likes,\nx,Tea,Jam\nAda,yes,no\n", header_rows=2)
    assert table.rows == [{"Name - x": "Ada", "Likes - Tea": "yes", "Likes - Jam": "no"}]


def test_the_notes_quote_what_was_left_out_and_name_the_option(read):
    assert read("Account:,Everyday,\n" + TABLE + "Total,,896.80\nSource: the bank\n").notes[-2:] == [
        'Skipped 1 row above the header: "Account: Everyday". To keep it, set "skip" to 0.',
        'Skipped 2 rows at the end, as a total that adds up and a footnote: "Total 896.80", "Source: the bank". '
        'To keep them, set "skip last" to 0.',
    ]


def test_a_row_that_is_wider_than_the_header_is_never_taken_for_the_header():
    with pytest.raises(TableError, match="Row 2 has 3 cells"):
        read_list("t.csv", b"name,city\nAda,Rome,Italy\nBo,Oslo,Norway\n")


@pytest.mark.parametrize("separator", [";", "\t"])
def test_a_preamble_with_commas_does_not_decide_the_separator(separator):
    text = (
        "Bank of Rome, Oslo, Bonn\nAccount:;Everyday, joint\n\n" + TABLE.replace(",", ";") + "\nNote: net, in euros\n"
    )
    assert read_list("t.csv", text.replace(";", separator).encode()).rows == PAYMENTS


def test_the_cells_of_a_single_column_are_not_taken_for_titles():
    with pytest.raises(TableError, match="Row 4 has 2 cells"):
        read_list("t.csv", b"review\nGreat\nBad\nOk,I guess\nYes,no\n")
