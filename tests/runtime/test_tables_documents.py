import pytest

from runtime.tables import File, Reading, TableError, read_files
from runtime.tables.documents import read_documents
from tests.sample_files import pdf, workbook

NOTE = File("notes/a.md", b"# One\r\n\r\ntwo\r\n")


def test_several_files_give_a_name_and_a_text_each_in_their_order():
    table = read_files([File("b.txt", "café".encode("cp1252")), NOTE, File("c.pdf", pdf("First", "", "Third"))])
    assert table.rows == [
        {"name": "b.txt", "text": "café"},
        {"name": "a.md", "text": "# One\n\ntwo\n"},
        {"name": "c.pdf", "text": "First\n\nThird"},
    ]
    assert table.notes[0].startswith("b.txt: The file is not Unicode")
    assert table.notes[1].startswith("c.pdf: No text was found on page 2.")


def test_one_text_file_gives_its_lines_unless_it_is_read_as_a_document():
    assert read_files([NOTE]).rows == ["# One", "two"]
    assert read_files([NOTE], Reading("documents")).rows == [{"name": "a.md", "text": "# One\n\ntwo\n"}]


def test_a_pdf_that_opens_without_a_password_is_one_document_whatever_its_name():
    assert read_files([File("scan", pdf("Open", password=""))]).rows == [{"name": "scan", "text": "Open"}]


@pytest.mark.parametrize(
    "data, cause",
    [(pdf(""), "may be a scan"), (pdf("x", password="pw"), "password"), (pdf("x")[:150], "damaged"), (b"", "no PDF")],
    ids=["scan", "locked", "cut", "empty"],
)
def test_a_pdf_without_readable_text_is_refused_by_name(data, cause):
    with pytest.raises(TableError, match=f'"bad.pdf" cannot be read.*{cause}'):
        read_documents([NOTE, File("bad.pdf", data)], Reading())


def test_a_sheet_among_documents_is_refused_unless_it_is_text_and_meant():
    files = [NOTE, File("b.csv", b"a,b\n")]
    with pytest.raises(TableError, match=r'"b\.csv" is a list'):
        read_files(files)
    assert read_files(files, Reading("documents")).rows[1] == {"name": "b.csv", "text": "a,b\n"}
    with pytest.raises(TableError, match=r'"b\.xlsx" cannot be read.*not look like text'):
        read_files([NOTE, File("b.xlsx", workbook(["a"]))], Reading("documents"))
