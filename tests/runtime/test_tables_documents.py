"""Documents, zips and folders as items."""

import base64
import hashlib
import io
import struct
from zipfile import ZipFile, ZipInfo

import pytest
from PIL import Image

from runtime.documents import archives
from runtime.documents.archives import unpacked
from runtime.documents.file import DocumentError
from runtime.loops.identities import Identifier
from runtime.tables import File, Reading, TableError, like_earlier, read_files, read_list
from runtime.tables.table import with_top
from tests.invoices import Invoice, mixed
from tests.sample_files import joined, mail, pdf, saved, word, workbook, zipped

NOTE = File("notes/a.md", b"# One\r\n\r\ntwo\r\n")
INVOICE = Invoice.numbered(1)


def plain(table):
    return [{key: value for key, value in row.items() if key != "file"} for row in table.rows]


def paths(*files):
    with unpacked(files) as found:
        return [each.path for each in found]


def test_several_files_give_an_item_each_in_their_order():
    latin = "café".encode("cp1252")
    table = read_files([File("b.txt", latin), NOTE, File("c.pdf", pdf("First", "", "Third"))])
    assert plain(table) == [
        {"name": "b.txt", "text": "café"},
        {"name": "a.md", "text": "# One\n\ntwo\n"},
        {"name": "c.pdf", "text": "First\n\nThird"},
    ]
    digest = hashlib.sha256(latin).hexdigest()
    assert table.rows[0]["file"] == {"$file": digest, "name": "b.txt", "type": "text/plain", "size": 4}
    [note] = table.notes
    assert note.startswith("b.txt: The file is not Unicode")


def test_one_text_file_gives_its_lines_unless_it_is_read_as_a_document_or_is_in_a_zip():
    assert read_files([NOTE]).rows == ["# One", "two"]
    document = [{"name": "a.md", "text": "# One\n\ntwo\n"}]
    assert plain(read_files([NOTE], Reading("documents"))) == document
    assert plain(read_list("z.zip", zipped({"a.md": NOTE.content}))) == document


def test_a_pdf_that_opens_without_a_password_is_one_document_whatever_its_name():
    assert plain(read_files([File("scan", pdf("Open", password=""))])) == [{"name": "scan", "text": "Open"}]


def test_each_format_gives_its_text_or_is_a_scan():
    table = read_list("invoices.zip", zipped(mixed(7)))
    assert [each.state for each in table.documents] == ["text", "scan", "text", "scan", "text", "scan", "text"]
    assert table.columns == ["name", "text", "file"]
    for number, row in enumerate(table.rows, 1):
        invoice = Invoice.numbered(number)
        words = invoice.seller, invoice.number, invoice.lines[0][0], f"{invoice.total:.2f}"
        assert all(each in row["text"] for each in words) if number % 2 else "text" not in row


def test_a_saved_page_gives_what_was_filled_into_its_form():
    form = "<p>Amount<input value=480><input type=hidden value=token><input type=password value=pw></p>"
    form += "<p><input type=radio checked>Yes <input type=radio>No</p>"
    assert read_list("a.html", form.encode()).rows[0]["text"] == "Amount 480\n\n[x] Yes [ ] No"


def test_a_mail_gives_its_headers_its_richest_body_and_its_attachments():
    html = "<p>Grüße</p><table><tr><th>Part<tr><td>Hinge</table>"
    attached = {"a.pdf": pdf("Inside"), "b.pdf": pdf("x", password="pw")}
    [row] = read_list("m.eml", mail("See the HTML", attached, html=html, sender="Zoë", charset="latin-1")).rows
    assert row["text"] == (
        "From: Zoë <billing@example.com>\nSubject: Your invoice\n\nGrüße\n\n| Part |\n| --- |\n| Hinge |\n\n"
        'Attachment "a.pdf":\n\nInside\n\nAttachment "b.pdf", which cannot be read.\n\n'
        "[It holds another document, whose words are not in its text. "
        'Its attachment "b.pdf" cannot be read. It is protected by a password. Save a copy without one.]'
    )
    assert "password" in row["problem"]


@pytest.mark.parametrize(
    "name, data, cause",
    [
        ("locked.pdf", pdf("x", password="pw"), "password"),
        ("torn.pdf", pdf("x")[:150], "damaged"),
        ("empty.pdf", b"", "empty"),
        ("blank.pdf", pdf(""), "blank"),
        ("blank.txt", b" \n", "blank"),
        ("torn.jpg", INVOICE.photo()[:5000], "damaged"),
        ("torn.png", INVOICE.png()[:5000], "damaged"),
        ("huge.png", saved(Image.new("1", (11_000, 11_000)), "PNG"), "11,000 by 11,000 pixels"),
        ("torn.docx", INVOICE.docx()[:300], "damaged"),
        ("locked.docx", b"\xd0\xcf\x11\xe0" + bytes(100), "password"),
        ("old.doc", b"\xd0\xcf\x11\xe0" + bytes(100), "as .docx"),
        ("phone.heic", b"\0\0\0\x18ftypheic", "JPEG"),
        ("list.xlsx", workbook(["a"]), "on its own"),
        ("torn.zip", b"PK\x03\x04", "on its own"),
    ],
    ids=lambda value: value if isinstance(value, str) and "." in value else "",
)
def test_a_file_that_cannot_be_read_is_an_item_that_says_why_and_blocks_no_other(name, data, cause):
    good, bad = read_list("z.zip", zipped({"a.txt": b"Fine", name: data})).rows
    assert good["text"] == "Fine"
    assert "text" not in bad and cause in bad["problem"] and bad["file"]["name"] == name


def test_a_scanners_stamp_is_no_text_and_a_scanned_page_among_others_is_named():
    stamped, partly = joined(INVOICE.scan(), stamp="Scanned with a phone"), joined(pdf("Cover"), INVOICE.scan())
    table = read_files([File("a.pdf", stamped), File("b.pdf", partly), File("c.docx", word(INVOICE.png()))])
    assert [each.state for each in table.documents] == ["scan", "partly", "scan"]
    gap = "Page 2 is a picture, whose words are not in its text."
    assert plain(table)[1] == {"name": "b.pdf", "text": f"Cover\n\n[{gap}]", "problem": gap}


def test_an_invoice_is_found_in_a_mails_zip_in_a_pages_own_picture_and_in_a_low_screenshot():
    page = b"<p>See below<img src='data:image/png;base64,%b'>" % base64.b64encode(INVOICE.png())
    files = {
        "a.eml": mail("Hello", {"bills.zip": zipped({"a.pdf": pdf("Inside")})}),
        "b.html": page,
        "c.docx": word("See below", saved(Image.new("L", (640, 290)), "PNG")),
    }
    table = read_list("z.zip", zipped(files))
    assert [each.state for each in table.documents] == ["text", "partly", "partly"]
    assert table.rows[0]["text"].endswith('Attachment "a.pdf":\n\nInside')


def test_a_pdf_can_give_an_item_for_each_page():
    table = read_files([File("a.pdf", joined(pdf("One"), INVOICE.scan(), pdf("Three"))), NOTE], Reading("pages"))
    assert [(row["page"], row.get("text"), row["file"].get("page")) for row in table.rows] == [
        (1, "One", 1),
        (2, None, 2),
        (3, "Three", 3),
        (1, "# One\n\ntwo\n", None),
    ]


def test_files_are_left_out_by_their_paths_also_where_two_have_one_name():
    files = [File("a.txt", b"1"), File("a.txt", b"2"), File("a.txt", b"3", folder="jan")]
    assert [each.path for each in read_files(files).documents] == ["a.txt", "a.txt (2)", "jan/a.txt"]
    assert plain(read_files(files, Reading(leave_out=["a.txt"]))) == [
        {"name": "a.txt", "text": "2"},
        {"name": "a.txt", "folder": "jan", "text": "3"},
    ]
    with pytest.raises(TableError, match=r'no file "jan/b\.txt" to leave out'):
        read_files(files, Reading(leave_out=["jan/b.txt"]))


def test_a_list_alone_in_a_zip_is_that_list_and_several_lists_are_refused():
    assert read_list("z.zip", zipped({"export/a.csv": b"n\n1\n", "export/.DS_Store": b"x"})).rows == [{"n": "1"}]
    with pytest.raises(TableError, match="are lists"):
        read_list("z.zip", zipped({"a.csv": b"n\n1\n", "b.xlsx": workbook(["a"])}))
    assert read_files([NOTE, File("b.csv", b"a,b\n")]).rows[1]["text"] == "a,b\n"


def test_a_zip_gives_the_same_files_however_it_was_packed():
    wanted = ["2 é.txt", "10.txt", "jan/a.txt"]
    litter = [
        "__MACOSX/all/._10.txt",
        "all/.DS_Store",
        "all/Thumbs.db",
        "all/~$draft.docx",
        "all/.git/HEAD",
        "all/jan/",
    ]
    on_a_mac = zipped(dict.fromkeys(["all/jan/a.txt", "all/10.txt", "all/2 ???.txt", *litter], b""))
    assert paths(File("z.zip", on_a_mac.replace(b"???", "e\u0301".encode()))) == wanted
    assert paths(File("z.zip", zipped(dict.fromkeys(["jan\\a.txt", "2 é.txt", "10.txt"], b"")))) == wanted
    inner = zipped({"a.txt": b""})
    assert paths(File("z.zip", zipped({"jan.zip": inner, "2 é.txt": b"", "10.txt": b""}))) == wanted
    in_folder = [File("a.txt", b"", folder="all/jan"), *(File(name, b"", folder="all") for name in wanted[:2])]
    assert paths(*in_folder, File("desktop.ini", b"", folder="all")) == wanted


def test_a_name_in_a_zip_never_becomes_a_path(tmp_path):
    file, link = io.BytesIO(zipped({"../../up.txt": b"1", f"{tmp_path}/there.txt": b"2"})), ZipInfo("link.txt")
    link.external_attr = 0o120777 << 16
    with ZipFile(file, "a") as archive:
        archive.writestr(link, "/etc/passwd")
    with unpacked([File("z.zip", file.getvalue())]) as found:
        assert {each.name: each.read() for each in found} == {"up.txt": b"1", "there.txt": b"2"}
        assert all(each.content.name.isdecimal() and ".." not in each.path for each in found)
    assert not any(tmp_path.iterdir()) and not found[0].content.parent.exists()


def declaring(data, offset, form, value):
    """The zip, with one field of its last entry's heading changed."""
    changed = bytearray(data)
    struct.pack_into(form, changed, data.rindex(b"PK\x01\x02") + offset, value)
    return bytes(changed)


@pytest.mark.parametrize(
    "data, cause",
    [
        (declaring(zipped({"a.txt": b"1"}), 24, "<I", 2**31 + 1), "more than 2 GB"),
        (zipped({f"{number}.txt": b"" for number in range(archives.MAX_FILES + 1)}), "more than 5,000 files"),
        (declaring(zipped({"a.txt": b"1"}), 8, "<H", 1), "password"),
        (declaring(zipped({"a.txt": b"1"}), 10, "<H", 9), "rare method"),
        (zipped({"a.txt": b"1"})[:-30], "damaged"),
    ],
    ids=["large", "many", "locked", "deflate64", "torn"],
)
def test_a_zip_that_cannot_be_unpacked_is_refused(data, cause):
    with pytest.raises(DocumentError, match=cause):
        paths(File("z.zip", data))


def test_an_entry_that_is_longer_than_it_declares_gives_none_of_its_text():
    rows = read_list("z.zip", declaring(zipped({"a.txt": b"Fine", "b.txt": b"Total: 1000"}), 24, "<I", 9)).rows
    assert [row.get("text") for row in rows] == ["Fine", None] and "could not be opened or unpacked" in rows[1][
        "problem"
    ]


def test_a_document_that_was_saved_again_is_the_same_item_unless_its_text_is_not_all_of_it():
    def identity(item):
        return Identifier().at([item], 0).own

    one, same, scan, other_scan = (
        read_list("a.pdf", data).rows[0]
        for data in (pdf("Text"), pdf("Text") + b"\n", INVOICE.scan(), Invoice.numbered(2).scan())
    )
    assert identity(one) == identity(same) == identity({"name": "a.pdf", "text": "Text"})
    assert identity(scan) != identity(other_scan)


def test_a_document_is_the_same_item_once_its_zip_has_gained_another_folder():
    march = {"march/a.pdf": INVOICE.scan(), "march/b.txt": b"B"}
    before, after = (read_list("z.zip", zipped(files)).rows for files in (march, march | {"april/c.txt": b"C"}))
    assert list(Identifier().each(before)) == list(Identifier().each(after))[1:]


def test_no_file_is_lost_whose_japanese_name_holds_the_byte_of_a_backslash():
    data = zipped({"??????.txt": b"Quote", "a.txt": b"A"}).replace(b"??????", "見積表".encode("shift_jis"))
    assert [(row["text"], row.get("folder")) for row in read_list("z.zip", data).rows] == [("A", None), ("Quote", None)]


@pytest.mark.parametrize(
    ("earlier", "newer", "left_out"),
    [
        ("may/x may/a", "may/x june/x", ["may/x"]),
        ("may/x june/x", "may/x may/a", ["x"]),
        ("may/x june/x", "june/x june/a", []),
        ("may/x may/a", "june/x june/a", ["x"]),
        ("drafts/x x", "x a", []),
        ("x old/x", "x old/x", ["x"]),
    ],
)
def test_the_first_file_stays_left_out_of_a_newer_zip_and_its_namesakes_stay_in(earlier, newer, left_out):
    def opened(paths):
        return unpacked([File("a.zip", zipped({path: path.encode() for path in paths.split()}))])

    with opened(earlier) as old, opened(newer) as new:
        [first] = (file for file in old if file.read().decode() == earlier.split()[0])
        assert like_earlier(new, Reading(), Reading(leave_out=with_top([first.path], first.top))).leave_out == left_out


def test_a_long_stamp_on_a_scan_does_not_pass_for_all_its_words():
    [row] = read_list("a.pdf", joined(INVOICE.scan(), stamp="Received and booked by the office. " * 3)).rows
    assert row["problem"] == "The words in its pictures are not in its text."


def test_a_sheet_stays_a_sheet_beside_documents_that_are_read_by_page():
    assert read_list("topics.csv", b"topic\nbug\n", Reading("pages")).rows == [{"topic": "bug"}]
