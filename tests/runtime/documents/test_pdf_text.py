import io

import pytest
from pypdf import PdfReader

from runtime.documents import reading
from runtime.documents.file import File
from tests.sample_files import drawn_pdf


def text_of(data):
    return reading.text_of(File("a.pdf", data)).result().text


def line(x, y, text):
    return f"BT /F 12 Tf {x} {y} Td ({text}) Tj ET\n"


def test_a_pdfs_text_has_plain_letters_and_keeps_a_raised_digit_off_its_number():
    drawing = line(10, 200, "Con\\256dential, well-") + line(10, 186, "known")
    drawing += "BT /F 12 Tf 10 100 Td (Sold: 1,250) Tj /F 7 Tf 5 Ts (12) Tj ET"
    assert text_of(drawn_pdf(drawing)) == "Confidential, well-\nknown\nSold: 1,250¹²"


def test_a_pdfs_form_values_stand_beside_their_labels():
    drawing = line(10, 250, "Amount:") + line(200, 250, "Currency:") + line(10, 200, "Full name")
    drawing += line(30, 100, "Yes") + line(100, 100, "No")
    field, tick = "/Subtype/Widget/F 4", "/FT/Btn/AP<</N<</On 4 0 R>>>>"
    data = drawn_pdf(
        drawing,
        f"{field}/FT/Ch/Ff 131072/T(f2)/V(E)/Opt[[(D)(Dollar)][(E)(Euro)]]/Rect[270 245 350 262]",
        f"{field}/FT/Tx/T(f1)/V(480.00)/Rect[70 245 150 262]",
        f"{field}/FT/Tx/T(f3)/V<FEFF005A006F00EB>/Rect[10 178 150 195]",
        f"{field}{tick}/T(yes)/V/On/AS/On/Rect[12 98 24 110]",
        f"{field}{tick}/T(no)/V/Off/AS/Off/Rect[82 98 94 110]",
        f"{field}/FT/Tx/T(f4)/TU(Remarks)/V(None)/Rect[10 10 150 30]",
        f"{field}/FT/Tx/T(empty)/Rect[200 10 250 30]",
        "/Subtype/Widget/F 2/FT/Tx/T(hidden)/V(unseen)/Rect[300 10 350 30]",
    )
    assert text_of(data) == "Amount: 480.00 Currency: Euro\nFull name Zoë\n[x] Yes [ ] No\nRemarks: None"


def test_captions_below_their_fields_and_boxes_after_their_labels_are_not_mixed_up():
    drawing = line(10, 250, "Smoker?") + line(100, 250, "Yes") + line(160, 250, "Not now")
    drawing += line(10, 178, "Name") + line(10, 143, "Street") + line(10, 108, "City")
    field, tick = "/Subtype/Widget/F 4", "/FT/Btn/AP<</N<</On 4 0 R>>>>"
    data = drawn_pdf(
        drawing,
        f"{field}{tick}/T(a)/V/On/AS/On/Rect[125 248 137 260]",
        f"{field}{tick}/T(b)/V/Off/AS/Off/Rect[210 248 222 260]",
        f"{field}/FT/Tx/T(f1)/V(Ada)/Rect[10 190 200 206]",
        f"{field}/FT/Tx/T(f2)/Rect[10 155 200 171]",
        f"{field}/FT/Tx/T(f3)/V(London)/Rect[10 120 200 136]",
    )
    assert text_of(data) == "Smoker? [x] Yes [ ] Not now\nName Ada\nStreet\nCity London"


@pytest.mark.parametrize("entries", ["/Subtype/FreeText/Contents(Ada)", "/Subtype/Widget/FT/Tx/T(name)/V(Ada)"])
def test_what_was_typed_onto_a_page_without_a_form_is_read_too(entries):
    data = drawn_pdf(line(10, 250, "Name:"), f"{entries}/Rect[70 245 150 262]", has_form=False)
    assert text_of(data) == "Name: Ada"


@pytest.mark.parametrize("shown", [0, 90, 180, 270])
@pytest.mark.parametrize("drawn", ["1 0 0 1 0 0", "0 1 -1 0 300 0", "-1 0 0 -1 300 300", "0 -1 1 0 0 300"])
def test_words_keep_their_order_however_a_page_is_turned(drawn, shown):
    words = line(10, 200, "Washer") + line(100, 200, "7") + line(10, 180, "Total") + line(100, 180, "10.30")
    data = drawn_pdf(f"{drawn} cm {words}").replace(b"/MediaBox", b"/Rotate %d/MediaBox" % shown)
    assert text_of(data).split() == ["Washer", "7", "Total", "10.30"]


@pytest.mark.parametrize("box", ["/CropBox[{}]/MediaBox[0 0 400 300]", "/MediaBox[{}]"])
@pytest.mark.parametrize("turn", [0, 90])
@pytest.mark.parametrize(
    ("half", "text"), [("0 0 200 300", "Invoice 1\nTotal 10.00"), ("200 0 400 300", "Invoice 2\nTotal 20.00")]
)
def test_a_sheet_that_was_split_in_two_gives_only_the_half_that_is_shown(box, turn, half, text):
    drawing = (
        line(10, 250, "Invoice 1") + line(210, 250, "Invoice 2") + line(10, 200, "Total") + line(210, 200, "Total")
    )
    field = "/Subtype/Widget/F 4/FT/Tx"
    data = drawn_pdf(
        drawing, f"{field}/T(a)/V(10.00)/Rect[50 195 150 212]", f"{field}/T(b)/V(20.00)/Rect[250 195 350 212]"
    )
    assert text_of(data.replace(b"/MediaBox[0 0 400 300]", f"/Rotate {turn}{box.format(half)}".encode())) == text


def test_a_line_that_runs_off_the_page_is_read_to_its_end():
    drawing = line(10, 250, "Paid") + line(360, 200, "Total of all the lines: 1,250.00") + line(10, -50, "Draft")
    assert text_of(drawn_pdf(drawing)) == "Paid\nTotal of all the lines: 1,250.00"


@pytest.mark.parametrize("is_grouped", [False, True])
@pytest.mark.parametrize(
    ("place", "may_lack_words"),
    [
        pytest.param("450 0 0 90 70 400", True, id="a pasted table"),
        pytest.param("150 0 0 400 70 150", True, id="a receipt"),
        pytest.param("595 0 0 110 0 732", False, id="a letterhead"),
        pytest.param("454 0 0 100 70 686", False, id="a banner in a page's header"),
        pytest.param("450 0 0 400 600 200", False, id="one that was cropped away"),
        pytest.param("595 0 0 842 0 0", False, id="a background"),
        pytest.param("170 0 0 170 70 200", False, id="a QR code"),
    ],
)
def test_a_picture_beside_a_pages_words_is_known_to_be_missing_from_its_text(place, may_lack_words, is_grouped):
    words = "".join(line(70, 700 - 12 * at, "Please find our charges for March below. " * 2) for at in range(8))
    picture = f"q {place} cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q\n"
    data = drawn_pdf(words + ("10 0 0 10 0 0 cm /X Do" if is_grouped else picture), size=(595, 842))
    if is_grouped:
        picture = f"0.5 0 0 0.5 0 0 cm {picture}"
        entries = f"/Subtype/Form/BBox[0 0 999 999]/Matrix[0.2 0 0 0.2 0 0]/Length {len(picture)}"
        data = data.replace(b"/Resources<<", b"/Resources<</XObject<</X 10 0 R>>")
        data = data.replace(b"trailer", f"10 0 obj<<{entries}>>stream\n{picture}\nendstream endobj\ntrailer".encode())
    assert reading.text_of(File("a.pdf", data)).result().pictured == [1] * may_lack_words


def test_a_page_that_is_cut_out_keeps_what_was_filled_into_it():
    field = "/Subtype/Widget/F 4/FT/Tx/T(f1)/V(480.00)/DA(/F 12 Tf 0 g)/Rect[70 245 150 262]"
    page = reading.one_page_of(File("a.pdf", drawn_pdf(line(10, 250, "Amount:"), field), page=1)).result()
    assert "480.00" in PdfReader(io.BytesIO(page)).pages[0].extract_text()
