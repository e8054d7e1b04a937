"""Makes workbooks, documents and zips, and reads exported workbooks."""

import io
from contextlib import closing
from email.message import EmailMessage
from xml.sax.saxutils import escape
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import pypdfium2
from pypdf import PdfReader, PdfWriter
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


def joined(*pdfs, stamp=None):
    """`stamp` is a text or a PDF, which is laid over the first page."""
    writer, file = PdfWriter(), io.BytesIO()
    for each in pdfs:
        writer.append(io.BytesIO(each))
    if stamp:
        writer.pages[0].merge_page(PdfReader(io.BytesIO(pdf(stamp) if isinstance(stamp, str) else stamp)).pages[0])
    writer.write(file)
    return file.getvalue()


def joined_by_pdfium(*pdfs):
    file = io.BytesIO()
    with closing(pypdfium2.PdfDocument.new()) as whole:
        for each in pdfs:
            with closing(pypdfium2.PdfDocument(each)) as part:
                whole.import_pages(part)
        whole.save(file)
    return file.getvalue()


def drawn_pdf(drawing, *annotations, has_form=True, size=(400, 300)):
    """One page, from PDF operators and the entries of its annotations. The font is /F."""
    numbers = " ".join(f"{6 + at} 0 R" for at in range(len(annotations)))
    objects = [
        f"<</Type/Catalog/Pages 2 0 R{f'/AcroForm<</Fields[{numbers}]>>' * has_form}>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 {size[0]} {size[1]}]/Contents 4 0 R/Annots[{numbers}]"
        "/Resources<</Font<</F 5 0 R>>>>>>",
        f"<</Length {len(drawing)}>>\nstream\n{drawing}\nendstream",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
        *(f"<</Type/Annot{entries}>>" for entries in annotations),
    ]
    body = "".join(f"{number} 0 obj\n{each}\nendobj\n" for number, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R>>\n%%EOF".encode()


def saved(image, format, **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def zipped(files):
    """`files` maps names to bytes."""
    file = io.BytesIO()
    with ZipFile(file, "w") as archive:
        for name, data in files.items():
            archive.writestr(ZipInfo(name), data, ZIP_DEFLATED)
    return file.getvalue()


def word(*blocks, header=""):
    """A block is a paragraph's text, a table's rows, or the bytes of the one PNG."""
    site = "http://schemas.openxmlformats.org"
    relations, spaces = f"{site}/officeDocument/2006/relationships", f"{site}/drawingml/2006"
    names = f'xmlns:w="{site}/wordprocessingml/2006/main" xmlns:r="{relations}"'

    def block(content):
        if isinstance(content, str):
            return f"<w:p><w:r><w:t>{escape(content)}</w:t></w:r></w:p>"
        if isinstance(content, bytes):
            return (
                f'<w:p><w:r><w:drawing><inline xmlns="{spaces}/wordprocessingDrawing"><graphic xmlns="{spaces}/main">'
                f'<graphicData><pic xmlns="{spaces}/picture"><blipFill><blip xmlns="{spaces}/main" r:embed="image"/>'
                "</blipFill></pic></graphicData></graphic></inline></w:drawing></w:r></w:p>"
            )
        rows = ("".join(f"<w:tc>{block(cell)}</w:tc>" for cell in row) for row in content)
        return f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in rows)}</w:tbl>"

    def links(**targets):
        each = (f'<Relationship Id="{id}" Type="{relations}/{id}" Target="{to}"/>' for id, to in targets.items())
        return f'<Relationships xmlns="{site}/package/2006/relationships">{"".join(each)}</Relationships>'

    kinds = "application/vnd.openxmlformats"
    of_word, body = f"{kinds}-officedocument.wordprocessingml", "".join(map(block, blocks))
    pictures = dict(zip(["word/picture.png"], (each for each in blocks if isinstance(each, bytes)), strict=False))
    section = '<w:sectPr><w:headerReference w:type="default" r:id="header"/></w:sectPr>'
    parts = {
        "[Content_Types].xml": f'<Types xmlns="{site}/package/2006/content-types">'
        f'<Default Extension="rels" ContentType="{kinds}-package.relationships+xml"/>'
        '<Default Extension="png" ContentType="image/png"/>'
        f'<Override PartName="/word/document.xml" ContentType="{of_word}.document.main+xml"/>'
        f'<Override PartName="/word/header1.xml" ContentType="{of_word}.header+xml"/></Types>',
        "_rels/.rels": links(officeDocument="word/document.xml"),
        "word/_rels/document.xml.rels": links(header="header1.xml", **({"image": "picture.png"} if pictures else {})),
        "word/document.xml": f"<w:document {names}><w:body>{body}{section}</w:body></w:document>",
        "word/header1.xml": f"<w:hdr {names}>{block(header)}</w:hdr>",
    }
    return zipped(parts | pictures)


def mail(text, attachments=None, *, html=None, sender="Ada", charset="utf-8"):
    message = EmailMessage()
    message["From"], message["Subject"] = f"{sender} <billing@example.com>", "Your invoice"
    message.set_content(text, charset=charset)
    if html:
        message.add_alternative(html, subtype="html", charset=charset)
    for name, data in (attachments or {}).items():
        message.add_attachment(data, "application", "octet-stream", filename=name)
    return message.as_bytes()


def _names(**entries):
    return DictionaryObject({NameObject(f"/{name}"): value for name, value in entries.items()})
