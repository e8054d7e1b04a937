import pytest

from runtime.tables import MAX_ROWS, Reading, TableError, read_list

REPORT = b"Offices;Europe\nname;city;note\nAda;Rome;new\nBo;Oslo;old\nTotal;2;\n"


def read(data, name="t.csv", **options):
    return read_list(name, data, Reading(**options))


def test_how_a_file_was_read_reads_it_the_same_again():
    data = "Café\n\na;b\n1;2\n".encode("cp1252")
    found = read(data)
    assert found.reading == Reading("csv", "cp1252", ";", skip=2, skip_last=0, header=True, header_rows=1)
    assert read_list("t.csv", data, found.reading).rows == found.rows == [{"a": "1", "b": "2"}]


def test_a_refusal_says_how_far_the_reading_got_and_skipping_fixes_it():
    with pytest.raises(TableError, match=r"Row 2 has 3 cells.*skip the rows above") as refusal:
        read(REPORT)
    assert refusal.value.reading == Reading("csv", "utf-8", ";")
    table = read(REPORT, skip=1, skip_last=1)
    assert [row["name"] for row in table.rows] == ["Ada", "Bo"]
    assert 'above the header: "Offices Europe"' in table.notes[0] and 'at the end: "Total 2"' in table.notes[1]


def test_a_doubtful_header_is_pointed_out():
    assert read(b"Ada,\nBo,36\n").undos[0].options == {"header": False, "skip": 0}
    assert '"Region 2024" was taken as the header' in read(b"Region,2024\nNorth,150\n").notes[0]
    assert '"kg", has words above numbers' in read(b"name,weight\n,kg\nAda,61\nBo,70.5\n").notes[0]


@pytest.mark.parametrize(
    "text, options, rows",
    [
        ("a|b\n1,5|2\n", {"separator": "|"}, [{"a": "1,5", "b": "2"}]),
        ("a,b\n1,2\n", {"separator": "none"}, [{"a,b": "1,2"}]),
        (
            "x\n1,2\n",
            {"header": False, "separator": ","},
            [{"column_1": "x", "column_2": ""}, {"column_1": "1", "column_2": "2"}],
        ),
        ("name,\nAda,36\n", {"skip": 0}, [{"name": "Ada", "column_2": "36"}]),
        ("Title\nname\nAda\n", {"skip": 1}, [{"name": "Ada"}]),
        ("a,b\n1,2\n", {"skip": 9}, []),
        ("a,b\n1,2\n", {"skip_last": 9}, []),
        ("a,b\n1,2\n", {"format": "lines"}, ["a,b", "1,2"]),
        ("[1, 2]", {"format": "json"}, [1, 2]),
    ],
)
def test_the_users_choice_wins(text, options, rows):
    assert read(text.encode(), **options).rows == rows


@pytest.mark.parametrize("separator", ["ab", '"', "\n"])
def test_what_cannot_separate_cells_is_refused(separator):
    with pytest.raises(TableError, match="cannot separate cells"):
        read(b"a", separator=separator)


def test_copied_cells_keep_their_own_quotes_and_line_breaks():
    table = read(b'id\ttext\r\n1\t"Yes," she said\r\n2\t"two\n""lines"""\r\n3\t"open\r\n4\t5" nail', "cells.tsv")
    assert [row["text"] for row in table.rows] == ['"Yes," she said', 'two\n"lines"', '"open', '5" nail']
    assert table.notes[0].startswith("Row 2 has text after a closing quote")


def test_a_sheet_named_for_a_text_file_is_not_ignored_in_silence():
    assert "no workbook" in read(b"a\n1\n", sheet="Data").notes[0]


@pytest.mark.parametrize(
    "text, name",
    [
        ('{"count": 1, "people": [{"a": 1}]}', "people"),
        ('{"ok": true, "data": {"people": [{"a": 1}]}}', "data.people"),
        ('{"meta": {"fields": ["a"]}, "data": [{"a": 1}]}', "data"),
    ],
)
def test_a_json_object_gives_its_one_list(text, name):
    table = read(text.encode(), "t.json")
    assert (table.rows, table.columns, table.reading.list) == ([{"a": 1}], ["a"], name)
    assert table.notes[0].startswith(f'Read the list "{name}", and not "')


def test_of_several_json_lists_the_user_picks():
    data = b'{"errors": [], "data": {"people": [1, 2]}}'
    with pytest.raises(TableError, match=r'"errors" \(0 items\), "data.people" \(2 items\)\. Choose') as refusal:
        read(data, "t.json")
    assert refusal.value.lists == ["errors", "data.people"]
    assert read(data, "t.json", list="data.people").rows == [1, 2]
    with pytest.raises(TableError, match='no list "people"'):
        read(data, "t.json", list="people")
    assert "no JSON object" in read(b"[1]", "t.json", list="people").notes[0]


@pytest.mark.heavy
def test_a_json_list_is_counted_before_it_is_built():
    with pytest.raises(TableError, match="1,000,000 rows"):
        read(b"[" + b"[], " * (MAX_ROWS + 1) + b"never reached", "t.json")


def test_a_header_that_would_swell_every_row_is_refused():
    with pytest.raises(TableError, match="shorten its header"):
        read(b"x" * 100_000 + b"\n1" * 5_000)
