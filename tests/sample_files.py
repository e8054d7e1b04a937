"""Makes workbooks and PDFs, and reads exported ones."""

import io
from zipfile import ZIP_DEFLATED, ZipFile

from pypdf import PdfWriter
from pypdf.generic import DictionaryObject, NameObject, StreamObject
from python_calamine import CalamineWorkbook
from xlsxwriter import Workbook

SHEET = "xl/worksheets/sheet1.xml"


def workbook(*rows, change=None, **options):
    """A cell is a value, or a value and its number format. `change` is given the workbook and its first sheet."""
    file = io.BytesIO()
    with Workbook(file, {"in_memory": True, "strings_to_formulas": False, **options}) as book:
        sheet = book.add_worksheet("Data")
        for row, cells in enumerate(rows):
            for column, cell in enumerate(cells):
                value, number_format = cell if isinstance(cell, tuple) else (cell, None)
                sheet.write(
                    row, column, value, book.add_format({"num_format": number_format}) if number_format else None
                )
        if change:
            change(book, sheet)
    return file.getvalue()


def rewritten(data, edit, part=SHEET):
    """The workbook, with the bytes of one part put through `edit`."""
    file = io.BytesIO()
    with ZipFile(io.BytesIO(data)) as old, ZipFile(file, "w", ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, edit(old.read(name)) if name == part else old.read(name))
    return file.getvalue()


def sheets_of(data):
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    return {name: book.get_sheet_by_name(name).to_python() for name in book.sheet_names}


def part_of(data, part=SHEET):
    return ZipFile(io.BytesIO(data)).read(part).decode()


def pdf(*pages, password=None):
    """A page for each text. One without text is what a scan is to a reader."""
    writer, file = PdfWriter(), io.BytesIO()
    font = _names(Type=NameObject("/Font"), Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    for text in pages:
        page, contents = writer.add_blank_page(300, 300), StreamObject()
        contents.set_data(f"BT /F 12 Tf 20 200 Td ({text}) Tj ET".encode())
        page[NameObject("/Resources")] = _names(Font=_names(F=font))
        page.replace_contents(contents)
    if password is not None:
        writer.encrypt(password, "the owner's", algorithm="AES-128")
    writer.write(file)
    return file.getvalue()


def drawn_pdf(drawing, *annotations, has_form=True):
    """One page, from PDF operators and the entries of its annotations. The font is /F."""
    numbers = " ".join(f"{6 + at} 0 R" for at in range(len(annotations)))
    objects = [
        f"<</Type/Catalog/Pages 2 0 R{f'/AcroForm<</Fields[{numbers}]>>' * has_form}>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 400 300]/Contents 4 0 R/Annots[{numbers}]"
        "/Resources<</Font<</F 5 0 R>>>>>>",
        f"<</Length {len(drawing)}>>\nstream\n{drawing}\nendstream",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
        *(f"<</Type/Annot{entries}>>" for entries in annotations),
    ]
    body = "".join(f"{number} 0 obj\n{each}\nendobj\n" for number, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R>>\n%%EOF".encode()


def _names(**entries):
    return DictionaryObject({NameObject(f"/{name}"): value for name, value in entries.items()})
