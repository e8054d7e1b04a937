"""Word files as Markdown: what a person sees on the page, and nothing else.

Converters drop the elements that they do not know, and the words inside them. Here any element gives the words of its
children, unless it is known to mean something else.
"""

import io
import posixpath
import re
import unicodedata
from collections.abc import Iterable
from functools import cache
from itertools import groupby
from urllib.parse import unquote
from xml.etree.ElementTree import Element, TreeBuilder, XMLParser
from zipfile import ZipFile

from mammoth.docx.dingbats import dingbats  # type: ignore[import-untyped]
from PIL import Image, ImageOps
from w3lib.encoding import html_to_unicode

from runtime.documents import images
from runtime.documents.emails import email_parts
from runtime.documents.file import OFFICE_SIGNATURE, ZIP_SIGNATURE, DocumentError, File
from runtime.documents.markup import markdown_of, pictures_in

MAX_UNPACKED = 400 * 2**20

Settings = dict[str, Element]
_NONE = Element("")
_UNSEEN = ("pPr", "tabLst", "del", "moveFrom")
_SIGNS = {"br": "\n", "cr": "\n", "tab": "\t", "ptab": "\t", "noBreakHyphen": "-"}
_UNREAD = {"chart": "A chart", "OLEObject": "An embedded file", "control": "A form control"}
_UNREAD |= {"contentPart": "Handwriting", "subDoc": "A linked document"}
_UNREAD_LINE = re.compile(r"\[[\w ]+ here cannot be read\.\]")
# Repeating the value would double an amount, and an empty cell would read as none.
_MERGED = "[merged with above]"
_NO_WORDS = rf"\[Picture \d+\]|<br>|{re.escape(_MERGED)}"
# Seven centimetres, in Word's unit.
_WIDEST_LOGO = 7 * 360_000
_LOST_DOCUMENT = re.compile(r"\[An? (?:embedded|linked) \w+ here cannot be read\.\]")
# What stands around an element's words: text boxes, readings above Asian words, and the parts of an equation.
_AROUND = {"txbxContent": "\n\n{}\n\n", "rt": "({})", "oMath": " {} ", "mr": "[{}]", "num": "({})/", "den": "({})"}
_AROUND |= {"sup": "^({})", "sub": "_({})", "lim": "_({})", "deg": "[{}]", "rad": "√({})", "fName": "{} "}
_AROUND |= {"bar": "bar({})"}
_BETWEEN = {"mr": ", ", "eqArr": "; ", "oMathPara": "\n"}
_MARKS = {"b": "**", "i": "*", "strike": "~~", "superscript": "^", "subscript": "~"}
# Word splits words and numbers into runs anywhere, so a mark is written only once equal neighbours are joined. Until
# then its start and end are characters that Unicode keeps for a program's own use.
_ENDS = {name: (chr(0xFDE0 + at), chr(0xFDE8 + at)) for at, name in enumerate(_MARKS)}
# In Unicode's names for the bullets of a checklist.
_TICK = re.compile("BALLOT|CHECK|WHITE.* SQUARE|MULTIPLICATION X")
_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40, "x": 10, "ix": 9, "v": 5}
_ROMAN |= {"iv": 4, "i": 1}


def word_parts(file: File) -> tuple[str, list[File], list[File]]:
    """Its text, with its page headers, footers and notes, and the pictures that the text numbers.

    Last, those of the pictures that are shown no wider than a logo, or only outside its body.
    """
    if file.head(4) == OFFICE_SIGNATURE:
        raise DocumentError("It is protected by a password, or is in Word's old format. Save a plain copy as .docx.")
    try:
        with file.open() as content, ZipFile(content) as parts:
            reader = _Reader(parts)
            text = re.sub(r"\n\s*\n", "\n\n", reader.whole()).rstrip().lstrip("\n ")
    except (DocumentError, MemoryError):
        raise
    except Exception:
        # A broken zip or part can cause nearly any error.
        raise DocumentError("It is damaged, or is no Word file. Save or download it again.") from None
    if text and not reader.pictures and not _UNREAD_LINE.sub("", text).strip():
        raise DocumentError("It holds only charts, embedded files or pictures that cannot be read. Save it as PDF.")
    # A table that only lays pictures out is no text.
    is_scan = reader.pictures and not re.search(r"\w", re.sub(_NO_WORDS, "", text))
    pictures = [File(f"picture {number}", each) for each, number in reader.pictures.items()]
    return "" if is_scan else text, pictures, [each for each in pictures if each.content not in reader.wide_in_body]


def has_lost_a_document(text: str) -> bool:
    """Whether a whole other file is missing from that text, such as a workbook that holds an invoice's lines."""
    return bool(_LOST_DOCUMENT.search(text))


class _Tree(TreeBuilder):
    def doctype(self, *_: object) -> None:
        raise ValueError("Word writes no DOCTYPE, and an XML bomb needs one.")


class _Reader:
    def __init__(self, parts: ZipFile, outer: "_Reader | None" = None) -> None:
        self._parts, self._names = parts, {name.lower(): name for name in parts.namelist()}
        self._outermost: _Reader = outer._outermost if outer else self
        self._unpacked = 0
        self._spend(sum(part.file_size for part in parts.infolist()))
        self.pictures: dict[bytes, int] = outer.pictures if outer else {}
        self.wide_in_body: set[bytes] = outer.wide_in_body if outer else set()
        """Each with its number. Logos are only counted."""
        self._logos = 0
        self._links, self._picture = cache(self._read_links), cache(self._read_picture)
        self._part = self._main_part = self._links("").get("officeDocument", "word/document.xml")
        self._styles = {each.get("styleId"): each for each in self._related("styles").iter("style")}
        self._style = cache(self._read_style)
        self._lists = _Lists(self._related("numbering"))
        self._notes: dict[tuple[str, str | None], int] = {}
        self._fields: list[bool] = []
        """For each open field, whether this is within its code, which is not shown."""
        self._beside: list[str] = []
        """Text boxes follow the paragraph that they hang on, since they may hang on the middle of a number."""
        self._embedded: set[str] = set()
        self._inner_tables: list[str] | None = None
        self._tables, self._runs_on = 0, False

    def whole(self) -> str:
        document, links = self._xml(self._part), self._links(self._part)
        [body] = document.findall("body")
        has_even = _is_on(self._related("settings").find("evenAndOddHeaders"))
        sections = self._sections(body, has_even)
        texts, notes = list[str](), {kind: self._related(f"{kind}s") for kind in ("footnote", "endnote")}
        for kind, part in notes.items():
            self._part = links.get(f"{kind}s", "")
            found = ((self._notes.get((kind, note.get("id"))), note) for note in part)
            texts += [f"[^{number}]: {self._text(note, {}).strip()}" for number, note in found if number]
        text_of = cache(lambda id: self._text_of_part(links.get(id, "")).strip())

        def margins(section: tuple[str, list[tuple[str, str]]]) -> list[list[str]]:
            shown = {text: tag for tag, id in section[1] if (text := text_of(id))}
            self._spend(sum(map(len, shown)))
            return [[text for text in shown if shown[text] == tag] for tag in ("headerReference", "footerReference")]

        # Letters that were merged into one file may have each customer's name in a header of its own.
        pages = [(above, [text for text, _ in group], below) for (above, below), group in groupby(sections, margins)]
        pages[-1][1].extend(texts)
        return "\n\n---\n\n".join("\n\n".join([*above, *inner, *below]) for above, inner, below in pages)

    def _sections(self, body: Element, has_even: bool) -> list[tuple[str, list[tuple[str, str]]]]:
        """The text of each that begins on a new page, and the tags and ids of the headers and footers that it shows."""
        current: dict[tuple[str, str | None], str] = {}
        sections: list[tuple[list[str], dict[tuple[str, str], None]]] = []
        texts, blocks = [], list(_blocks(body)) or [_NONE]
        for block in blocks:
            texts.append(self._text(block, {}))
            section = next(block.iter("sectPr"), _NONE)
            if section is _NONE and block is not blocks[-1]:
                continue
            # A section keeps the headers and footers of the one before, unless it has its own.
            current |= {(each.tag, each.get("type")): each.get("id", "") for each in section if "Reference" in each.tag}
            unused = {"first": not _is_on(section.find("titlePg")), "even": not has_even}
            if not sections or _value(section, "type") not in ("continuous", "nextColumn"):
                sections.append(([], {}))
            sections[-1][0].extend(texts)
            sections[-1][1].update(
                {(tag, id): None for (tag, type), id in current.items() if not unused.get(type or "")}
            )
            texts = []
        return [("".join(inner), list(shown)) for inner, shown in sections]

    def _spend(self, size: int) -> None:
        self._outermost._unpacked += size
        if self._outermost._unpacked > MAX_UNPACKED:
            raise DocumentError(f"It unpacks to more than {MAX_UNPACKED >> 20} MB. Split it into smaller files.")

    def _bytes(self, name: str) -> bytes:
        found = self._names.get(name.lower()) or self._names.get(unquote(name).lower())
        if not found:
            return b""
        with self._parts.open(found) as part:
            # With a size, so that a part that understates its own is not unpacked whole.
            return part.read(self._parts.getinfo(found).file_size)

    def _xml(self, name: str) -> Element:
        """Without namespaces, which differ between Word's two standards, and between text, shapes and equations."""
        parser = XMLParser(target=_Tree())
        parser.feed(self._bytes(name) or b"<missing/>")
        root: Element = parser.close()
        plain = cache(lambda name: name.rpartition("}")[2])
        for each in root.iter():
            each.tag = plain(each.tag)
            if each.keys():
                each.attrib = {plain(key): value for key, value in each.items()}
        return root

    def _read_links(self, part: str) -> dict[str, str]:
        """The parts and addresses that a part refers to, by their id and by their type."""
        folder, name = posixpath.split(part)
        links = {}
        for link in self._xml(posixpath.join(folder, "_rels", f"{name}.rels")):
            target = link.get("Target", "")
            if link.get("TargetMode") != "External":
                target = posixpath.normpath(posixpath.join(folder, target)).lstrip("/")
            links[link.get("Id", "")] = links[link.get("Type", "").rpartition("/")[2]] = target
        return links

    def _target(self, id: str | None) -> str:
        return self._links(self._part).get(id, "") if id else ""

    def _related(self, type: str) -> Element:
        return self._xml(self._target(type) or f"word/{type}.xml")

    def _text_of_part(self, name: str) -> str:
        outer, self._part = self._part, name
        text, self._part = self._text(self._xml(name), {}), outer
        return text

    def _read_style(self, id: str | None, group: str) -> Settings:
        style, chain = self._styles.get(id) if id else None, list[Element]()
        while style is not None and len(chain) < 30:
            chain.append(style)
            style = self._styles.get(_value(style, "basedOn"))
        return _settings(reversed(chain), group)

    def _text(self, element: Element, look: Settings) -> str:
        """`look` holds the settings of the paragraph or run around it."""
        tag = element.tag
        if tag in _UNSEEN or "visibility:hidden" in element.get("style", ""):
            return ""
        match tag:
            case "inline" | "anchor" if _value(element, "docPr", "hidden") in ("1", "true"):
                return ""
            case "p":
                return self._paragraph(element)
            case "r":
                return self._run(element, look)
            case "tbl":
                return self._table(element)
            case "t" if not len(element):
                font = look.get("rFonts", _NONE).get("ascii", "")
                text = (element.text or "").replace("\n", " ")
                text = _symbols(font, text) if font.startswith(("Symbol", "Wingdings", "Webdings")) else text
                return text.upper() if _is_on(look.get("caps")) else text
            case "sym":
                return _symbols(element.get("font", ""), chr(int(element.get("char", "FFFD"), 16)))
            case "textpath":
                return f"\n{element.get('string', '')}\n"
            case "footnoteReference" | "endnoteReference":
                note = tag.removesuffix("Reference"), element.get("id")
                return f"[^{self._notes.setdefault(note, len(self._notes) + 1)}]"
            case "AlternateContent":
                # The same thing is stored again for older versions of Word.
                logos = self._logos
                texts = (self._text(each, look) for each in element)
                return next((text for text in texts if text.strip() or self._logos > logos), "")
            case "pic" | "blipFill" | "imagedata":
                return self._add_picture(element)
            case "altChunk" | "relIds":
                return f"\n\n{self._embed(self._target(element.get('id') or element.get('dm')), tag)}\n\n"
            case "d":
                first, between, last = (element.find(f"dPr/{name}Chr") for name in ("beg", "sep", "end"))
                inner = _sign(between, "|").join(self._text(each, look) for each in element.findall("e"))
                return _sign(first, "(") + inner + _sign(last, ")")
            case "acc":
                return self._text(next(element.iterfind("e"), _NONE), look) + _sign(element.find("accPr/chr"), "\u0302")
            case "naryPr":
                return _sign(element.find("chr"), "∫")
            case _ if tag in _UNREAD:
                return _unread(_UNREAD[tag])
        texts = (self._text(each, look) for each in element if tag not in _BETWEEN or not each.tag.endswith("Pr"))
        text = _SIGNS.get(tag) or _BETWEEN.get(tag, "").join(texts)
        if tag == "hyperlink" and text.strip() and (address := self._target(element.get("id"))):
            self._spend(len(address))
            return text if address.endswith(text) else f"[{text}]({address})"
        return _AROUND.get(tag, "{}").format(text) if text else ""

    def _paragraph(self, paragraph: Element) -> str:
        style = _value(paragraph, "pPr/pStyle")
        look = self._style(style, "rPr")
        mark = look | _settings([paragraph], "pPr/rPr")
        # Where the mark that ends a paragraph is hidden or deleted, the next one is the rest of it.
        runs_on = _is_on(mark.get("vanish")) or "del" in mark or "moveFrom" in mark
        is_rest, self._runs_on = self._runs_on, False
        # Bold and italics say something where they stand out from the paragraph's style.
        look = {name: each for name, each in look.items() if name not in ("b", "i")}
        outer, self._beside = self._beside, []
        text = _marked("".join(self._text(each, look) for each in paragraph))
        # Tabs at the start may be all that puts an amount into its column.
        text = text if is_rest else text.lstrip("\n ")
        text = text if runs_on and text.strip() else text.rstrip()
        beside, self._beside = "".join(self._beside), outer
        self._fields.clear()
        self._runs_on = runs_on and (is_rest or bool(text))
        end = beside if self._runs_on else f"\n\n{beside}"
        if is_rest or (runs_on and not text):
            return text + end
        numbering = self._style(style, "pPr/numPr") | _settings([paragraph], "pPr/numPr")
        label = self._lists.next_label(numbering, style)
        heading = re.fullmatch(r"heading ?([1-6])", _value(self._styles.get(style, _NONE), "name") or style, re.I)
        if heading and text:
            label = f"{'#' * int(heading[1])} {label.lstrip()}"
        return f"\n{label}{text}{end}"

    def _run(self, run: Element, look: Settings) -> str:
        look = look | self._style(_value(run, "rPr/rStyle"), "rPr") | _settings([run], "rPr")
        marks = {name for name, setting in look.items() if _is_on(setting)} | {look.get("vertAlign", _NONE).get("val")}
        marks |= {"strike"} if "dstrike" in marks else set()
        # A footnote's mark may also be raised by hand. Under four half points only adjusts the line.
        if re.fullmatch(r"[4-9]|\d\d+", look.get("position", _NONE).get("val", "")):
            marks.add("superscript")
        texts = []
        for each in run:
            if step := each.get("fldCharType"):
                self._fields[-1:] = self._fields[-1:] if step == "begin" else []
                self._fields += [] if step == "end" else [step == "begin" or any(self._fields[-1:])]
            if "vanish" in marks or any(self._fields[-2:-1] if step else self._fields[-1:]):
                continue
            text = _filled_in(each) if step else self._text(each, look)
            if each.tag in ("drawing", "pict", "AlternateContent") and "\n\n" in text:
                self._beside.append(text)
                continue
            for name, (start, end) in _ENDS.items():
                text = start + text + end if text and name in marks and "Reference" not in each.tag else text
            texts.append(text)
        return "".join(texts)

    def _table(self, table: Element) -> str:
        """Markdown has no table within a table, so an inner one is named in its cell and follows the outer one."""
        outer, inner = self._inner_tables, list[str]()
        self._inner_tables, rows, merged = inner, list[list[str]](), set[int]()
        for row in _within(table, "tr"):
            if row.find("trPr/del") is not None:
                continue
            cells = [""] * _columns(row, "trPr/gridBefore", 0)
            above, merged = merged, set()
            for cell in _within(row, "tc"):
                self._runs_on = False
                merged |= {len(cells) for _ in cell.findall("tcPr/vMerge")}
                is_covered = len(cells) in merged and len(cells) in above and _value(cell, "tcPr/vMerge") != "restart"
                lines = [_MERGED] if is_covered else self._text(cell, {}).replace("|", "\\|").splitlines()
                cells += ["<br>".join(filter(str.strip, lines)), *[""] * (_columns(cell, "tcPr/gridSpan", 1) - 1)]
            self._spend(len(cells))
            rows += [cells] if set(cells) - {"", _MERGED} or not rows else []
        self._inner_tables, self._runs_on = outer, False
        if not any(map(any, rows)):
            return ""
        width = max(map(len, rows))
        rows[:1] = [rows[0] + [""] * (width - len(rows[0])), ["---"] * width]
        text = "\n\n".join(["\n".join(f"| {' | '.join(cells)} |" for cells in rows), *inner])
        if outer is None:
            return f"\n\n{text}\n\n"
        self._tables += 1
        outer.append(f"Inner table {self._tables}:\n\n{text}")
        return f"\n[Inner table {self._tables}, below]\n"

    def _embed(self, name: str, tag: str) -> str:
        """The words of a diagram, or of a whole other document that Word merges in on opening."""
        if name in self._embedded:
            return "[An embedded document or diagram from above is here again.]"
        self._embedded.add(name)
        if tag == "relIds":
            return self._text_of_part(name) or _unread("A diagram")
        data = self._bytes(name)
        if data.startswith(ZIP_SIGNATURE):
            with ZipFile(io.BytesIO(data)) as parts:
                return _Reader(parts, self).whole()
        _, text = html_to_unicode(None, data)
        found: list[str | File] = [_unread("An embedded document")]
        if re.search(r"^MIME-Version:", text[:2000], re.I | re.M):
            found = email_parts(File(name, data))[1:]
        elif data and (File(name, data).kind == "html" or re.match(r"\s*<(!doctype html|html)", text, re.I)):
            found = [markdown_of(text), *pictures_in(text)]
        elif data and name.endswith(".txt"):
            found = [text]
        readable = (each for each in found if isinstance(each, str) or each.kind == "image")
        return "\n\n".join(each if isinstance(each, str) else self._numbered(each.read()) for each in readable)

    def _add_picture(self, picture: Element) -> str:
        if picture.tag == "imagedata":
            id, turn = picture.get("id"), _NONE
            if not id:
                return ""
            cuts = [_share(picture.get(f"crop{side}", "0"), 1) for side in ("left", "top", "right", "bottom")]
        else:
            id, turn = _value(picture, ".//blip", "embed"), next(picture.iter("xfrm"), _NONE)
            cuts = [_share(_value(picture, ".//srcRect", side) or "0", 100_000) for side in "ltrb"]
        flips = (turn.get(name) in ("1", "true") for name in ("flipH", "flipV"))
        shown = self._picture(self._target(id), tuple(cuts), int(turn.get("rot", 0)), *flips)
        is_logo_sized = int(_value(turn, "ext", "cx") or _WIDEST_LOGO) < _WIDEST_LOGO
        is_wide_in_body = not is_logo_sized and self._part == self._main_part
        return self._numbered(shown, is_wide_in_body) if shown else _unread("A picture")

    def _numbered(self, picture: bytes, is_wide_in_body: bool = True) -> str:
        """Marks its place, since the pictures follow the text."""
        if picture not in self.pictures and not images.is_content(File("", picture), may_be_strip=is_wide_in_body):
            self._logos += 1
            return ""
        if is_wide_in_body:
            self.wide_in_body.add(picture)
        return f"\n\n[Picture {self.pictures.setdefault(picture, len(self.pictures) + 1)}]\n\n"

    def _read_picture(self, name: str, cuts: tuple[float, ...], turn: int, mirrored: bool, flipped: bool) -> bytes:
        """As the page shows it, since Word crops and turns it only when drawing. Empty if it cannot be read."""
        file = File(name, self._bytes(name))
        try:
            with images.opened(file) as whole:
                if not (any(cuts) or turn or mirrored or flipped):
                    return file.read()
                image = ImageOps.exif_transpose(images.opaque(whole))
        except DocumentError:
            return b""
        left, top, right, bottom = (round(cut * side) for cut, side in zip(cuts, image.size * 2, strict=True))
        image = image.crop((left, top, max(left + 1, image.width - right), max(top + 1, image.height - bottom)))
        image = ImageOps.mirror(image) if mirrored else image
        image = ImageOps.flip(image) if flipped else image
        return images.encoded(image.rotate(-turn / 60_000, Image.Resampling.BICUBIC, expand=True, fillcolor="white"))


class _Lists:
    """Counts paragraphs as Word does, since a file does not store their numbers."""

    def __init__(self, numbering: Element) -> None:
        plans = {each.get("abstractNumId", ""): each for each in numbering.findall("abstractNum")}
        of_style = {_value(each, "styleLink"): id for id, each in plans.items()}
        links = {id: of_style.get(link, id) for id, each in plans.items() if (link := _value(each, "numStyleLink"))}
        levels = {id: {_level(each): each for each in plan.findall("lvl")[:9]} for id, plan in plans.items()}
        self._lists: dict[str, tuple[dict[int, Element], dict[int, int], dict[int, int]]] = {}
        """The levels of each, its counts, which the lists of one plan share, and the levels that it starts anew."""
        counts: dict[str, dict[int, int]] = {}
        for each in numbering.findall("num"):
            plan, changes = _value(each, "abstractNumId"), each.findall("lvlOverride")[:9]
            plan = links.get(plan, plan)
            own = {_level(change): level for change in changes for level in change.findall("lvl")}
            starts = {_level(change): int(start) for change in changes if (start := _value(change, "startOverride"))}
            self._lists[each.get("numId", "")] = levels.get(plan, {}) | own, counts.setdefault(plan, {}), starts

    def next_label(self, numbering: Settings, style: str) -> str:
        levels, counts, starts = self._lists.get(numbering.get("numId", _NONE).get("val", ""), ({}, {}, {}))
        of_style = next((at for at, level in levels.items() if style and _value(level, "pStyle") == style), 0)
        depth = int(numbering.get("ilvl", _NONE).get("val", of_style))
        if depth not in levels:
            return ""
        for at, level in levels.items():
            if at <= depth and (at not in counts or (at == depth and at in starts)):
                counts[at] = starts.pop(at, int(_value(level, "start") or 0))
            elif at == depth:
                counts[at] += 1
            elif at > depth and depth < int(_value(level, "lvlRestart") or at):
                counts.pop(at, None)

        def number(place: re.Match[str]) -> str:
            at, is_legal = int(place[1]) - 1, _is_on(levels[depth].find("isLgl"))
            format = _value(levels.get(at, _NONE), "numFmt")
            return _numeral(counts.get(at, 1), "" if is_legal and format != "decimalZero" else format)

        label = _value(levels[depth], "lvlText")[:100]
        if _value(levels[depth], "numFmt") == "bullet":
            bullet = _symbols(_value(levels[depth], "rPr/rFonts", "ascii"), label[:1])
            label = f"- {bullet}" if bullet and _TICK.search(unicodedata.name(bullet, "")) else "-"
        else:
            label = re.sub(r"%(\d)", number, label)
        return f"{'  ' * min(depth, 8)}{label} " if label else ""


def _numeral(number: int, format: str) -> str:
    text = "" if format == "none" else f"{number:02}" if format == "decimalZero" else str(number)
    if format.endswith("erLetter") and 0 < number < 800:
        text = chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26)
    elif format.endswith("Roman") and 0 < number < 4000:
        text = ""
        for letters, worth in _ROMAN.items():
            text, number = text + letters * (number // worth), number % worth
    return text.upper() if format.startswith("upper") else text


def _marked(text: str) -> str:
    for name, (start, end) in reversed(_ENDS.items()):
        first, *pieces = text.replace(end + start, "").split(start)
        for at, piece in enumerate(pieces):
            inner, _, after = piece.partition(end)
            words = inner.strip()
            pieces[at] = (inner.replace(words, _MARKS[name] + words + _MARKS[name], 1) if words else inner) + after
        text = first + "".join(pieces)
    return text


def _filled_in(field: Element) -> str:
    """An old form's tick boxes and dropdowns keep their value in their settings."""
    if (box := field.find("ffData/checkBox")) is not None:
        return "[x] " if _is_on(next(box.iter("checked"), box.find("default"))) else "[ ] "
    chosen = int(_value(field, "ffData/ddList/result") or _value(field, "ffData/ddList/default") or 0)
    return "".join(each.get("val", "") for each in field.findall("ffData/ddList/listEntry")[chosen : chosen + 1])


def _blocks(element: Element) -> Iterable[Element]:
    """Paragraphs, tables and the like, of which a form's control may wrap those of several sections."""
    for each in element:
        yield from _blocks(each) if each.tag in ("sdt", "sdtContent", "customXml") else [each]


def _within(element: Element, tag: str) -> Iterable[Element]:
    """Rows and cells may be wrapped, as in a form's repeating section."""
    for each in element:
        if each.tag not in _UNSEEN:
            yield from [each] if each.tag == tag else _within(each, tag)


def _symbols(font: str, text: str) -> str:
    """A symbol font shows a tick or a Greek letter where the file has another character."""
    return "".join(chr(dingbats.get((font, ord(each) & ~0xF000), ord(each))) for each in text)


def _settings(elements: Iterable[Element], group: str) -> Settings:
    return {each.tag: each for element in elements for each in element.findall(f"{group}/*")}


def _value(element: Element, path: str, attribute: str = "val") -> str:
    return next(element.iterfind(path), _NONE).get(attribute, "")


def _is_on(setting: Element | None) -> bool:
    return setting is not None and setting.get("val") not in ("0", "false", "off")


def _sign(setting: Element | None, default: str) -> str:
    return default if setting is None else setting.get("val", "")


def _level(element: Element) -> int:
    return int(element.get("ilvl", 0))


def _columns(element: Element, path: str, default: int) -> int:
    return min(int(_value(element, path) or default), 1000)


def _share(text: str, whole: int) -> float:
    return min(1, max(0, float(text.rstrip("f%")) / {"f": 2**16, "%": 100}.get(text[-1], whole)))


def _unread(what: str) -> str:
    return f"\n\n[{what} here cannot be read.]\n\n"
