"""A page of a PDF counts by its own content."""

import io
import tracemalloc
import zlib

import pytest
from pypdf import PdfWriter

from graph.files import content_of
from runtime.documents import pdf_digests
from runtime.documents.file import File
from runtime.subprocesses import ReaderStopped
from runtime.tables import Reading, documents, read_list
from tests.invoices import Invoice
from tests.sample_files import joined, joined_by_pdfium

SCANS = [Invoice.numbered(number).scan() for number in (1, 2, 3)]
GREY = "/Subtype/Image/Width 1/Height 1/BitsPerComponent 8/ColorSpace/DeviceGray"
FORM = "/Subtype/Form/BBox[0 0 9 9]"


def stream(data, entries=""):
    return f"<<{entries}/Length {len(data)}>>\nstream\n{data}\nendstream"


def built(pages, objects, tree="", catalog=""):
    """A sound file, from the entries of its pages and from other objects by their numbers, which are 3 to 19."""
    kids = {20 + at: f"<</Type/Page/Parent 2 0 R{entries}>>" for at, entries in enumerate(pages)}
    listed = " ".join(f"{number} 0 R" for number in kids)
    root = f"<</Type/Pages/Kids[{listed}]/Count {len(kids)}{tree}>>"
    objects = {1: f"<</Type/Catalog/Pages 2 0 R{catalog}>>", 2: root, **objects, **kids}
    file, places = io.BytesIO(), ""
    file.write(b"%PDF-1.7\n")
    for number in range(1, max(objects) + 1):
        places += f"{file.tell():010} 00000 n \n"
        file.write(f"{number} 0 obj\n{objects.get(number, 'null')}\nendobj\n".encode("latin-1"))
    size, start = max(objects) + 1, file.tell()
    end = (
        f"xref\n0 {size}\n0000000000 65535 f \n{places}trailer\n<</Root 1 0 R/Size {size}>>\nstartxref\n{start}\n%%EOF"
    )
    return file.getvalue() + end.encode()


def page(drawing="/A Do", entries="", tree="/MediaBox[0 0 99 99]", catalog="", **changed):
    """One page. Its pictures are A, which has a mask, and B. F is a form that draws B."""
    objects = {
        3: stream(drawing),
        4: stream("a", f"{GREY}/SMask 5 0 R"),
        5: stream("m", GREY),
        6: stream("b", GREY),
        7: stream("/B Do", FORM),
        8: "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    } | {int(name[1:]): written for name, written in changed.items()}
    resources = "/Resources<</XObject<</A 4 0 R/B 6 0 R/F 7 0 R>>/Font<</P 8 0 R>>>>"
    return built([f"/Contents 3 0 R{entries}"], objects, tree + resources, catalog)


def values(data):
    return [row["file"] for row in read_list("a.pdf", data, Reading("pages")).rows]


def contents(data):
    return [tuple(content_of(value)) for value in values(data)]


def compressed_and_locked(*pdfs):
    writer, file = PdfWriter(io.BytesIO(joined(*pdfs))), io.BytesIO()
    for each in writer.pages:
        each.compress_content_streams()
    writer.encrypt("", "the owner's", algorithm="AES-128")
    writer.write(file)
    return file.getvalue()


@pytest.mark.parametrize("join", [joined, joined_by_pdfium, compressed_and_locked])
def test_a_page_is_the_same_wherever_another_program_puts_it(join):
    one, two, three = (contents(each)[0] for each in SCANS)
    assert contents(join(SCANS[2], *SCANS)) == [three, one, two, three]
    assert len({one, two, three}) == 3


def test_a_digest_is_the_one_that_stored_results_are_found_by():
    assert contents(page()) == [("44b8121e56591a317a57198878daf4f466cf30fe835bafeb0911e06e0227323e", "page")]


def test_a_page_does_not_count_by_the_pictures_and_fonts_of_the_others():
    assert contents(page()) == contents(page(o6=stream("x", GREY), o8="<</BaseFont/Courier>>"))


def test_whatever_a_page_shows_makes_it_another():
    def note(entries):
        return f"/Annots[<</Rect[0 0 9 9]/P 20 0 R{entries}>>]"

    def layers(hidden):
        return f"/OCProperties<</OCGs[9 0 R 10 0 R]/D<</OFF[{hidden} 0 R]>>>>"

    other, layer = stream("x", GREY), "<</Type/OCG/Name(L)>>"
    packed = zlib.compress(b"/B Do").decode("latin-1")
    fields = [
        {"o9": f"<</FT/Tx/T(a)/V({value})/Kids[10 0 R]>>", "o10": "<</Subtype/Widget/Parent 9 0 R>>"} for value in "12"
    ]
    form = "/AcroForm<</Fields[9 0 R]>>"
    pages = [
        page(),
        page("/B Do"),
        page("2 0 0 2 0 0 cm /A Do"),
        page(o4=stream("x", f"{GREY}/SMask 5 0 R")),
        page(o4=stream("a", f"{GREY}/SMask 5 0 R/Decode[1 0]")),
        page(o5=other),
        page(entries="/Rotate 90"),
        page(tree="/MediaBox[0 0 99 99]/Rotate 180"),
        page(tree="/MediaBox[0 0 99 99]/CropBox[0 0 50 99]"),
        page(tree="/MediaBox[0 0 99 99.01]"),
        *(page("BT /P 9 Tf (a) Tj ET", o8=f"<</Subtype/Type1/BaseFont/{font}>>") for font in ("Symbol", "Courier")),
        *(page(drawing, **more) for drawing in ("/F Do", "/#42 Do", "(B) Do") for more in ({}, {"o6": other})),
        *(page(o3=stream(packed, "/Filter/FlateDecode"), o6=stream(shade, GREY)) for shade in "yz"),
        *(page(o3=stream("2f4220446f>", "/Filter/ASCIIHexDecode"), o6=stream(shade, GREY)) for shade in "yz"),
        *(page(entries=note(f"/Subtype/FreeText/Contents({words})")) for words in ("Paid", "Void")),
        *(page(entries=note("/Subtype/Stamp/AP<</N 7 0 R>>"), **more) for more in ({}, {"o6": other})),
        *(page(entries="/Annots[10 0 R]", catalog=form, **field) for field in fields),
        *(page(catalog=layers(each), o4=stream("a", f"{GREY}/OC 9 0 R"), o9=layer, o10=layer) for each in (9, 10)),
    ]
    found = [contents(each)[0] for each in pages]
    assert [kind for _, kind in found] == ["page"] * len(pages)
    assert len(set(found)) == len(pages)


def test_a_page_of_which_there_is_doubt_counts_by_its_file_and_is_still_read(monkeypatch):
    in_a_circle = page("/F Do", o7=stream("/B Do", f"{FORM}/Resources<</XObject<</F 7 0 R>>>>"))
    for data in in_a_circle, page().replace(b"startxref", b"startnone"), page().replace(b"Parent 2", b"Parent 1"):
        [value] = values(data)
        assert content_of(value) == [value["$file"], 1]

    def stop(*_):
        raise ReaderStopped("It hangs.")

    monkeypatch.setattr(documents, "page_digests", stop)
    assert [number for _, number in contents(joined(*SCANS))] == [1, 2, 3]


def test_a_digest_holds_only_for_the_page_and_the_file_that_it_came_with():
    first, second = values(joined(*SCANS[:2]))
    for changed in {"page": 2}, {"$file": "0" * 64}, {"content": second["content"]}, {"content": 7}, {"page": None}:
        value = first | changed
        assert content_of(value) == [value["$file"], value["page"]]


def test_what_pages_share_is_hashed_once(monkeypatch):
    def hashed(count):
        names = "".join(f"/N{number} 4 0 R" for number in range(count))
        objects = {3: stream("/N1 Do /F Do"), 4: stream("a" * 500 * count, GREY), 5: stream("/N2 Do", FORM)}
        tree = f"/MediaBox[0 0 9 9]/Resources<</XObject<<{names}/F 5 0 R>>/ExtGState<<{names}>>>>"
        sizes, leaf = [], pdf_digests._leaf
        with monkeypatch.context() as patch:
            patch.setattr(pdf_digests, "_leaf", lambda kind, data: sizes.append(len(data)) or leaf(kind, data))
            assert all(
                pdf_digests.page_digests(File("", built(["/Contents 3 0 R"] * count, objects, tree)), [""] * count)
            )
        return sum(sizes)

    assert hashed(200) < 11 * hashed(20)


def test_the_pictures_of_a_file_are_not_all_held_in_memory(tmp_path):
    objects = {3: stream("/A Do")} | {number: stream("a" * 2**20, GREY) for number in range(4, 20)}
    pages = [f"/Contents 3 0 R/Resources<</XObject<</A {number} 0 R>>>>" for number in range(4, 20)]
    (path := tmp_path / "a.pdf").write_bytes(built(pages, objects, "/MediaBox[0 0 9 9]"))
    tracemalloc.start()
    try:
        assert all(pdf_digests.page_digests(File("", path), [""] * 16))
        assert tracemalloc.get_traced_memory()[1] < 6 * 2**20
    finally:
        tracemalloc.stop()
