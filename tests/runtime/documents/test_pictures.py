"""Pages as pictures, and the processes that draw them."""

import io
import os
from email.message import EmailMessage
from functools import partial

import pytest
from PIL import ExifTags, Image

from runtime import subprocesses
from runtime.documents import pdf_pages
from runtime.documents.file import File
from runtime.documents.pages import TextPage
from runtime.documents.reading import pages_of, picture_of
from runtime.subprocesses import ReaderStopped, read_in_pool
from tests.invoices import Invoice
from tests.sample_files import drawn_pdf, mail, saved


def drawn(name, data, number=1, **options):
    file = File(name, data, **options)
    picture = Image.open(io.BytesIO(picture_of(file, number).result()))
    page = pages_of(file).result()[number - 1]
    assert (page.width, page.height) == picture.size
    return picture


@pytest.mark.parametrize("format, mode", [("JPEG", "RGB"), ("JPEG", "CMYK"), ("PNG", "RGBA"), ("WEBP", "RGB")])
def test_a_photo_is_turned_upright_and_scaled_and_loses_the_cameras_notes(format, mode):
    photo, exif = Image.new("RGB", (2000, 1000), "white"), Image.Exif()
    photo.paste("black", (0, 0, 1000, 1000))
    exif[ExifTags.Base.Orientation], exif[ExifTags.Base.Make] = 6, "Phone"
    picture = drawn("photo", saved(photo.convert(mode), format, exif=exif))
    assert picture.size == (800, 1600) and not picture.getexif()
    assert [round(picture.convert("L").getpixel((400, y)) / 255) for y in (100, 1500)] == [0, 1]


@pytest.mark.parametrize(
    "image, grey",
    [(Image.new("RGBA", (8, 8)), 255), (Image.new("LA", (8, 8)), 255), (Image.new("I;16", (8, 8), 2**15), 128)],
)
def test_what_is_transparent_is_white_and_sixteen_bits_keep_their_greys(image, grey):
    picture = drawn("a.png", saved(image, "PNG"))
    assert (picture.size, picture.convert("L").getpixel((4, 4))) == ((8, 8), grey)


def test_white_letters_on_nothing_stay_visible():
    image = Image.new("RGBA", (16, 8))
    image.paste("white", (0, 0, 8, 8))
    assert drawn("a.png", saved(image, "PNG")).convert("L").getextrema() == (0, 255)


def test_a_long_screenshot_goes_in_legible_parts_from_top_to_bottom():
    data = saved(Image.linear_gradient("L").resize((800, 4800)), "GIF")
    parts = [drawn("long.gif", data, number).convert("L") for number in (1, 2, 3)]
    assert len(pages_of(File("long.gif", data)).result()) == 3 and min(part.width for part in parts) > 780
    assert [round(part.getpixel((9, part.height - 1)) / 85) for part in parts] == [1, 2, 3]


def test_a_page_of_any_size_is_drawn_at_the_same_size_and_in_its_colours():
    picture = drawn("a.pdf", drawn_pdf("1 0 0 rg 0 0 14000 7000 re f", size=(14_000, 7_000)))
    assert picture.size == (1600, 800) and picture.getpixel((9, 9)) == (254, 0, 0)


def test_a_mails_pages_are_its_text_and_then_its_attachments():
    data = mail("Hello", {"scan.pdf": Invoice.numbered(1).scan()})
    text, _ = pages_of(File("m.eml", data)).result()
    assert isinstance(text, TextPage) and text.text.endswith('Hello\n\nAttachment "scan.pdf":')
    assert drawn("m.eml", data, 2).height == 1600


@pytest.mark.parametrize(
    ("size", "headers", "is_shown"),
    [
        ((200, 50), {"disposition": "inline", "cid": "<logo>"}, False),
        ((640, 50), {"disposition": "inline", "cid": "<screenshot>"}, True),
        ((32, 32), {"disposition": "inline"}, False),
        ((200, 50), {"disposition": "attachment", "cid": "<receipt>"}, True),
    ],
)
def test_of_a_mails_pictures_only_a_logo_in_its_body_is_skipped(size, headers, is_shown):
    message = EmailMessage()
    message.set_content("See attached")
    message.add_attachment(saved(Image.new("L", size), "PNG"), "image", "png", filename="a.png", **headers)
    assert len(pages_of(File("m.eml", message.as_bytes())).result()) == 1 + is_shown


def endless_page():
    """Sixty forms, each of which draws the next twice."""
    forms = "".join(
        f"{number} 0 obj<</Subtype/Form/BBox[0 0 9 9]/Resources<</XObject<</X {number + 1} 0 R>>>>/Length 11>>"
        "stream\n/X Do /X Do\nendstream endobj\n"
        for number in range(10, 70)
    )
    data = drawn_pdf("/X Do").replace(b"/Resources<<", b"/Resources<</XObject<</X 10 0 R>>")
    return data.replace(b"trailer", forms.encode() + b"trailer")


def drawn_hastily(data):
    pdf_pages.SECONDS_FOR_A_PAGE = 0.2
    return pdf_pages.picture_of(File("a.pdf", data), 1, 100)


def test_a_page_that_hangs_its_reader_is_stopped():
    with pytest.raises(ReaderStopped, match="does not come to an end"):
        subprocesses.read_alone(partial(drawn_hastily, endless_page()))


def test_the_pool_goes_on_after_a_reader_has_crashed():
    for _ in range(subprocesses.AT_ONCE + 1):
        with pytest.raises(ReaderStopped, match="damaged"):
            read_in_pool(partial(os._exit, 134)).result()
    assert read_in_pool(os.getpid).result() == read_in_pool(os.getpid).result() != os.getpid()
