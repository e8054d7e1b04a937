import io
from zipfile import ZipFile

import pytest
from PIL import Image

from runtime.documents import word as reader
from runtime.documents.file import DocumentError, File
from runtime.documents.word import word_parts
from tests.sample_files import mail, saved, word, zipped

SITE = "http://schemas.openxmlformats.org"
NAMES = (
    f'xmlns="{SITE}/wordprocessingml/2006/main" xmlns:w="{SITE}/wordprocessingml/2006/main" '
    f'xmlns:r="{SITE}/officeDocument/2006/relationships" xmlns:m="{SITE}/officeDocument/2006/math" '
    f'xmlns:a="{SITE}/drawingml/2006/main" xmlns:mc="{SITE}/markup-compatibility/2006"'
)


def document(body, files=None, **parts):
    """`parts` are the contents of XML parts, and `files` are whole. The id of each is its name without the ending."""
    files = {f"{name}.xml": f"<{name} {NAMES}>{xml}</{name}>" for name, xml in parts.items()} | (files or {})
    links = "".join(f'<Relationship Id="{name.split(".")[0]}" Target="{name}"/>' for name in files)
    files["_rels/document.xml.rels"] = f"<Relationships>{links}</Relationships>"
    files["document.xml"] = f"<document {NAMES}><body>{body}</body></document>"
    return zipped({f"word/{name}": data for name, data in files.items()})


def read(body, files=None, **parts):
    return word_parts(File("a.docx", document(body, files, **parts)))[0]


def run(text, look=""):
    return f"<r><rPr>{look}</rPr><t>{text}</t></r>"


def line(text, settings=""):
    return f"<p><pPr>{settings}</pPr>{run(text)}</p>"


def field(code, shown=None, settings=""):
    step = '<r><fldChar w:fldCharType="{}">{}</fldChar></r>'.format
    return step("begin", settings) + code + (step("separate", "") + shown if shown else "") + step("end", "")


def math(tag, **parts):
    inner = "".join(f"<m:{name}><m:r><m:t>{text}</m:t></m:r></m:{name}>" for name, text in parts.items())
    return f"<m:{tag}>{inner}</m:{tag}>"


def cell(text, settings=""):
    return f"<tc><tcPr>{settings}</tcPr>{line(text)}</tc>"


def picture(settings=""):
    return f'<p><r><drawing><pic><blipFill><a:blip r:embed="image"/></blipFill>{settings}</pic></drawing></r></p>'


CURRENCIES = '<ffData><ddList><result w:val="1"/><listEntry w:val="EUR"/><listEntry w:val="USD"/></ddList></ffData>'
BOX = f"<txbxContent>{line('7 Mill Lane')}</txbxContent>"
TWICE = f"<mc:AlternateContent><mc:Choice>{BOX}</mc:Choice><mc:Fallback>{BOX}</mc:Fallback></mc:AlternateContent>"
CHART = "<r><drawing><inline><a:graphic><chart/></a:graphic></inline></drawing></r>"


@pytest.mark.parametrize(
    ("content", "text"),
    [
        (f'<fldSimple w:instr="MERGEFIELD Amount">{run("480.00")}</fldSimple>', "480.00"),
        (field("", settings=CURRENCIES), "USD"),
        (field("", settings='<ffData><checkBox><default w:val="0"/><checked/></checkBox></ffData>'), "[x]"),
        (field(field("<r><instrText>Count</instrText></r>", run("3")), run("items")), "items"),
        (f"<dir><bdo>{run('12')}</bdo></dir><yetToBeInvented>{run('.50')}</yetToBeInvented>", "12.50"),
        (f"<m:oMath>{math('f', num=1, den=2)}{math('sSup', e='x', sup=3)}</m:oMath>", "(1)/(2)x^(3)"),
        (run("4") + run("secret", "<vanish/>") + run("2", '<vanish w:val="0"/>'), "42"),
        (f"<del>{run('1')}</del><moveFrom>{run('2')}</moveFrom><ins>{run('3')}</ins>", "3"),
        (run("5", "<dstrike/>") + run("00", "<strike/>") + run("400"), "~~500~~400"),
        (run("1,2", "<b/>") + run("50 ", "<b/>") + run("net"), "**1,250** net"),
        (run("1,250") + run("2", '<vertAlign w:val="superscript"/>'), "1,250^2^"),
        (run("1,250", '<position w:val="1"/>') + run("2", '<position w:val="8"/>'), "1,250^2^"),
        ('<r><t>1</t><br w:type="page"/><t>2</t><br w:type="column"/><t>3</t><cr/><t>4</t></r>', "1\n2\n3\n4"),
        ("<r><t>1</t><ptab/><t>2</t><tab/><t>3</t><noBreakHyphen/><t>4</t></r>", "1\t2\t3-4"),
        ('<r><sym w:font="Symbol" w:char="F0B1"/></r>' + run("m", '<rFonts w:ascii="Symbol"/>'), "±μ"),
        (f"{run('10')}<r>{TWICE}</r>{run('0')}", "100\n\n7 Mill Lane"),
        (run("Sales") + CHART, "Sales\n\n[A chart here cannot be read.]"),
        (run("Sums") + "<r><object><OLEObject/></object></r>", "Sums\n\n[An embedded file here cannot be read.]"),
    ],
)
def test_a_paragraph_reads_as_it_is_seen(content, text):
    assert read(f"<p>{content}</p>") == text


def test_a_style_hides_text_and_makes_headings():
    styles = '<style w:styleId="Note"><rPr><vanish/></rPr></style>'
    styles += '<style w:styleId="Aside"><basedOn w:val="Note"/></style>'
    styles += '<style w:styleId="Titre2"><name w:val="heading 2"/><basedOn w:val="Titre2"/></style>'
    body = line("Terms", '<pStyle w:val="Titre2"/>') + line("secret", '<pStyle w:val="Aside"/>')
    assert read(body + "<p>" + run("secret", '<rStyle w:val="Note"/>') + "</p>", styles=styles) == "## Terms"


def test_clauses_have_the_numbers_that_word_shows():
    level = '<lvl w:ilvl="{}"><start w:val="1"/><numFmt w:val="{}"/><lvlText w:val="{}"/></lvl>'.format
    numbering = (
        f'<abstractNum w:abstractNumId="0">{level(0, "decimal", "%1.")}{level(1, "lowerLetter", "%1(%2)")}'
        f'{level(2, "upperRoman", "%3")}</abstractNum><num w:numId="1"><abstractNumId w:val="0"/></num>'
        '<num w:numId="2"><abstractNumId w:val="0"/><lvlOverride w:ilvl="0"><startOverride w:val="7"/></lvlOverride>'
        "</num>"
    )
    place = '<numPr><ilvl w:val="{}"/><numId w:val="{}"/></numPr>'.format
    deleted = f"<p><pPr>{place(0, 1)}<rPr><del/></rPr></pPr><del>{run('x')}</del></p>"
    body = "".join(line("x", place(depth, 1)) for depth in (0, 1, 1, 2, 2, 2, 2, 0, 1)) + line("Between") + deleted
    body += line("x", '<pStyle w:val="Clause"/>') + line("x", place(0, 2)) * 2
    text = read(body, numbering=numbering, styles=f'<style w:styleId="Clause"><pPr>{place(0, 1)}</pPr></style>')
    assert " ".join(text.replace(" x", "").split()) == "1. 1(a) 1(b) I II III IV 2. 2(a) Between 3. 7. 8."


@pytest.mark.parametrize(
    ("level", "label"),
    [
        ('<numFmt w:val="decimalZero"/><isLgl/><lvlText w:val="Section %1"/>', "Section 01"),
        ('<numFmt w:val="upperRoman"/><isLgl/><lvlText w:val="%1."/>', "1."),
        ('<numFmt w:val="bullet"/><lvlText w:val="☐"/>', "- ☐"),
        ('<numFmt w:val="bullet"/><lvlText w:val="&#xF0FE;"/><rPr><rFonts w:ascii="Wingdings"/></rPr>', "- 🗹"),
        ('<numFmt w:val="bullet"/><lvlText w:val="&#xF0B7;"/><rPr><rFonts w:ascii="Symbol"/></rPr>', "-"),
    ],
)
def test_a_label_keeps_its_zero_and_a_checklist_its_ticks(level, label):
    numbering = f'<abstractNum w:abstractNumId="0"><lvl w:ilvl="0"><start w:val="1"/>{level}</lvl></abstractNum>'
    numbering += '<num w:numId="1"><abstractNumId w:val="0"/></num>'
    assert read(line("x", '<numPr><numId w:val="1"/></numPr>'), numbering=numbering) == f"{label} x"


def test_tabs_keep_an_amount_in_its_column():
    assert read("".join(f"<p><r>{'<tab/>' * tabs}<t>300</t></r></p>" for tabs in (2, 1))) == "\t\t300\n\n\t300"


@pytest.mark.parametrize("mark", ["<del/>", "<vanish/>"])
def test_paragraphs_are_one_if_the_mark_between_them_is_gone(mark):
    joined = "".join(line(text, f"<rPr>{mark}</rPr>") for text in ("Pay ", "", "1"))
    assert read(joined + line("00 now") + line("Next")) == "Pay 100 now\n\nNext"


def test_every_value_of_a_table_stays_in_its_column():
    inner = f"<tbl><tr>{cell(10)}{cell(11)}</tr></tbl>"
    rows = [
        cell("a|b", '<gridSpan w:val="2"/>') + cell("c", '<vMerge w:val="restart"/>'),
        f'<trPr><gridBefore w:val="1"/></trPr><sdt><sdtContent>{cell(2)}</sdtContent></sdt>{cell("x", "<vMerge/>")}',
        f"<trPr><del/></trPr>{cell('gone')}",
        f"<tc>{line(100)}{line(25)}</tc><tc>{inner}</tc>{cell(3)}",
    ]
    assert read(f"<tbl><tr>{'</tr><tr>'.join(rows)}</tr></tbl>") == (
        "| a\\|b |  | c |\n| --- | --- | --- |\n|  | 2 | [merged with above] |\n"
        "| 100<br>25 | [Inner table 1, below] | 3 |\n\n"
        "Inner table 1:\n\n| 10 | 11 |\n| --- | --- |"
    )


def test_headers_footers_and_notes_are_read_like_the_body_if_they_are_shown():
    section = '<headerReference w:type="default" r:id="top"/><headerReference w:type="first" r:id="unused"/>'
    section += '<footerReference w:type="default" r:id="bottom"/>'
    text = read(
        f'<p>{run("1,250")}<r><footnoteReference w:id="5"/></r></p><sectPr>{section}</sectPr>',
        top=f"<p>{run('Acme')}{run('secret', '<vanish/>')}</p>",
        unused=line("Old name"),
        bottom="<p><r><t>12</t><ptab/><t>34</t></r></p>",
        footnotes=f'<footnote w:id="4">{line("Unused")}</footnote><footnote w:id="5">{line("Net")}</footnote>',
    )
    assert text == "Acme\n\n1,250[^1]\n\n[^1]: Net\n\n12\t34"


def test_each_section_stands_under_its_own_header():
    section = '<sectPr><headerReference w:type="default" r:id="{}"/></sectPr>'.format
    body = line("Total 10", section("a")) + line("Terms", "<sectPr/>") + line("Total 20", section("b"))
    body = f"<sdt><sdtContent>{body}</sdtContent></sdt>{line('More')}{section('again')}"
    text = read(body, a=line("Customer A"), b=line("Customer B"), again=line("Customer B"))
    assert text.split("\n\n") == ["Customer A", "Total 10", "Terms", "---", "Customer B", "Total 20", "More"]


def test_a_section_that_goes_on_within_the_page_is_not_set_apart():
    first = '<sectPr><headerReference w:type="first" r:id="a"/><titlePg/></sectPr>'
    body = line("The fees:", first) + line("100") + '<sectPr><type w:val="continuous"/></sectPr>'
    assert read(body, a=line("Acme")) == "Acme\n\nThe fees:\n\n100"


@pytest.mark.parametrize(
    ("name", "data", "text"),
    [
        ("chunk.html", "<p>55 €</p>".encode(), "55 €"),
        ("chunk.dat", "<html><p>55 €</p></html>".encode("utf-16"), "55 €"),
        ("chunk.mht", mail("", html="<p>55 €</p>"), "55 €"),
        ("chunk.txt", b"55", "55"),
        ("chunk.docx", word("55"), "55"),
        ("chunk.rtf", rb"{\rtf1 55}", "[An embedded document here cannot be read.]"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_embedded_document_is_read_or_named_at_its_place(name, data, text):
    assert read(f'{line(1)}<altChunk r:id="chunk"/>{line(2)}', {name: data}) == f"1\n\n{text}\n\n2"


def test_a_diagram_gives_its_words():
    points = "".join(f"<pt><t><a:p><a:r><a:t>{text}</a:t></a:r></a:p></t></pt>" for text in (10, 20))
    assert read('<p><r><drawing><relIds r:dm="data"/></drawing></r></p>', data=points) == "10\n\n20"


def test_a_picture_is_cropped_and_turned_as_on_the_page():
    image = Image.new("L", (800, 400), "white")
    image.paste(0, (0, 200, 800, 400))
    body = picture('<a:srcRect b="50000"/><a:xfrm rot="5400000"/>')
    text, [found], _ = word_parts(File("a.docx", document(body * 2, {"image.png": saved(image, "PNG")})))
    shown = Image.open(io.BytesIO(found.read()))
    assert (text, shown.size) == ("", (200, 800))
    assert shown.getextrema()[0] > 200


def test_the_text_says_where_each_picture_stands_unless_it_is_a_logo():
    sizes = {"logo": (200, 50), "snip": (640, 40), "rule": (640, 2), "photo": (300, 400)}
    files = {f"{name}.png": saved(Image.new("L", size), "PNG") for name, size in sizes.items()}
    body = "".join(line(name) + picture().replace("image", name) for name in [*sizes, "snip"])
    text, found, _ = word_parts(File("a.docx", document(body, files)))
    assert " ".join(text.split()) == "logo snip [Picture 1] rule photo [Picture 2] snip [Picture 1]"
    assert [each.read() for each in found] == [files["snip.png"], files["photo.png"]]


def test_a_wide_logo_is_known_by_its_place_or_by_its_size_on_the_page():
    files = {"image.png": saved(Image.new("L", (500, 120)), "PNG")}
    files["_rels/top.xml.rels"] = '<Relationships><Relationship Id="image" Target="image.png"/></Relationships>'
    body = line("Total") + picture('<a:xfrm><a:ext cx="1440000"/></a:xfrm>')
    assert read(body + '<sectPr><headerReference r:id="top"/></sectPr>', files, top=picture()) == "Total"


def test_scans_that_a_table_lays_out_give_no_text():
    body = f"<tbl><tr><tc>{picture() * 2}</tc><tc>{picture()}</tc></tr></tbl>"
    assert read(body, {"image.png": saved(Image.new("L", (500, 500)), "PNG")}) == ""


def test_a_picture_that_cannot_be_read_is_named_and_is_no_text_on_its_own():
    files = {"image.emf": b"\x01\0\0\0"}
    assert read(line("Total") + picture(), files) == "Total\n\n[A picture here cannot be read.]"
    with pytest.raises(DocumentError, match="Save it as PDF"):
        read(picture(), files)


def test_entities_are_never_expanded():
    with ZipFile(io.BytesIO(document(line("&a;")))) as parts:
        xml = b'<!DOCTYPE document [<!ENTITY a "many">]>' + parts.read("word/document.xml")
    with pytest.raises(DocumentError, match="damaged"):
        word_parts(File("a.docx", zipped({"word/document.xml": xml})))


def test_an_embedded_document_counts_towards_the_limit(monkeypatch):
    monkeypatch.setattr(reader, "MAX_UNPACKED", 2**20)
    with pytest.raises(DocumentError, match="more than 1 MB"):
        read('<altChunk r:id="chunk"/>', {"chunk.docx": word("x" * 2**20)})
