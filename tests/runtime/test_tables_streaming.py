"""A file is read in pieces, and its rows are set aside in pages. Where those end must change nothing."""

import errno
import json
import tracemalloc
from dataclasses import replace

import pytest

from runtime.datasets import indexed
from runtime.documents import decoding
from runtime.tables import File, TableError, notation, read_files, read_list, spool
from tests.sample_files import workbook

ENTRIES = [12345, 1.5e10, "a,]", {"a": "1,5", "b": [1, 2]}, [], None, "é\n"]
FILES = {
    "titled.csv": "Sales\n\nname;n;;\r\né;1.250\r\nb;0,5;;x\r\nc;2\r\nTotal;1.252,5\r\nNote: c\r\n".encode("cp1252"),
    "padded.csv": b'a,b\n"one\n""two"" ,\nthree" ,1\n"x"\t,"y" \n',
    "pasted.tsv": b'a\tb\n"one\ntwo"\t"5" disk\n\tlast\t',
    "fenced.csv": "```csv\nsep=;\na;b\n1;é\n```\n\n".encode("utf-16"),
    "unclosed.csv": b'a,b\n"x" ,1\n"y,2\n3,4\n',
    "list.json": json.dumps(ENTRIES, indent=1).encode(),
    "torn.json": json.dumps(ENTRIES).encode()[:-9],
    "two.json": b"[1, 2]  \n  [3]",
    "lines.jsonl": "\n\n".join(map(json.dumps, ENTRIES)).encode(),
    "bad.jsonl": b"1\r\n\r\n2\r\n{",
    "book.xlsx": workbook(["n", "price"], [1.234, "12,50"], ["7", "3,00"], [7, "1,25"]),
}


def outcome(name):
    try:
        table = read_list(name, FILES[name])
    except TableError as error:
        return error.as_json()
    return replace(table, rows=list(table.rows))


@pytest.fixture(autouse=True)
def in_this_process(monkeypatch):
    monkeypatch.setattr("runtime.tables.reading.read_alone", lambda read: read())


@pytest.mark.parametrize("name", FILES)
def test_a_file_reads_the_same_wherever_it_is_cut(name, monkeypatch):
    whole = outcome(name)
    monkeypatch.setattr(spool, "PAGES_IN_MEMORY", 1)
    monkeypatch.setattr(spool, "_PAGE_SIZE", 1)
    monkeypatch.setattr(notation, "_CELLS_AT_ONCE", 1)
    for size in range(1, 12):
        monkeypatch.setattr(decoding, "PIECE", size)
        assert outcome(name) == whole


def test_the_encoding_is_that_of_the_whole_file_and_not_of_its_start():
    table = read_list("a.txt", b"plain\n" * 50_000 + "café".encode("cp1252"))
    assert (table.reading.encoding, table.rows[-1]) == ("cp1252", "café")


def test_a_full_temporary_folder_is_named_as_the_cause(monkeypatch):
    def refuse(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(indexed.SpooledTemporaryFile, "write", refuse)
    with pytest.raises(TableError, match="Free some space in the temporary folder"):
        read_list("a.csv", b"a\n1")


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.json", "a.txt"])
@pytest.mark.heavy
def test_reading_takes_far_less_memory_than_the_file(name, tmp_path, monkeypatch):
    monkeypatch.setattr(spool, "PAGES_IN_MEMORY", 1)
    monkeypatch.setattr(indexed, "_BYTES_IN_MEMORY", 1)
    monkeypatch.setattr(notation, "_CELLS_AT_ONCE", 1000)
    lines = [f'"{number:01000}"' for number in range(20_000)]
    (path := tmp_path / name).write_text(f"[{','.join(lines)}]" if name == "a.json" else "\n".join(lines))
    # So that what is imported on first use does not count.
    read_list(name, b"[1]")
    tracemalloc.start()
    try:
        table = read_files([File(name, path)])
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert len(table.rows) >= 19_999 and peak < path.stat().st_size / 2
