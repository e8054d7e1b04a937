"""Web pages and Word files as Markdown."""

import re
from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree
from zipfile import ZipFile

from html_to_markdown import ConversionError, ConversionOptions, NodeContext, PreprocessingOptions, WarningKind, convert

from runtime.documents.file import OFFICE_SIGNATURE, DocumentError, File

MAX_UNPACKED = 400 * 2**20

_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
# A text box is stored twice: once more in here, for old versions of Word.
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_SPACES = {f"{_WORD}tab": " ", f"{_WORD}br": "\n", f"{_WORD}p": "\n"}
# Stands where two words must not run together. Unicode keeps it for a program's own use.
_GAP = "\ufdd0"
_NEEDED_GAP = re.compile(rf"(?<=[\w*]){_GAP}+(?=[\w*])")
# Shops set a price's cents apart by style alone, and 19 and 99 would read as 1999.
_STYLED_DIGITS = re.compile(r"(?<=\d)(?=(?:</span>)?<span class=[^<>]{1,200}>\d)")
# The converter loses an attribute without a value at the very end of a tag.
_BARE_TICK = re.compile(r"\schecked>", re.IGNORECASE)
_MENUS = ("nav", "footer")
_NOT_FILLED_IN = ("hidden", "password", "submit", "reset", "button", "image", "file")
_GO_ON, _LEAVE_OUT = {"type": "continue"}, {"type": "skip"}


class _WordsOnly:
    """Tells the converter to leave out the addresses that would outweigh a page's words."""

    def __init__(self, address: str | None) -> None:
        self._own_parts, self._open_menus = ("#", f"{address}#"), 0
        self._link_has_picture = False

    def visit_element_start(self, node: NodeContext) -> dict[str, str]:
        self._open_menus += node.tag_name in _MENUS
        if node.tag_name in ("a", "img"):
            self._link_has_picture = node.tag_name == "img"
        return _GO_ON

    def visit_element_end(self, node: NodeContext, output: str) -> dict[str, str]:
        self._open_menus -= node.tag_name in _MENUS
        return _GO_ON

    def visit_link(self, node: NodeContext, address: str, text: str, title: str | None) -> dict[str, str]:
        # The converter gives the address as the text of a link that has only a picture.
        if not text.strip() or (text == address and self._link_has_picture):
            return _LEAVE_OUT
        leads_nowhere = address.startswith(self._own_parts) or address.lower().startswith(("javascript:", "data:"))
        return _instead(_GAP + text + _GAP) if self._open_menus or leads_nowhere else _GO_ON

    def visit_image(self, node: NodeContext, source: str, description: str, title: str | None) -> dict[str, str]:
        """In a table, a picture is often the cell's value, such as a tick."""
        is_cell = node.parent_tag in ("td", "th")
        return _instead(_GAP + " ".join(description.replace("|", " ").split()) + _GAP) if is_cell else _LEAVE_OUT

    def visit_input(self, node: NodeContext, type: str, name: str | None, value: str | None) -> dict[str, str]:
        """What was filled into a form, which the converter would drop."""
        if type.lower() in ("checkbox", "radio"):
            return _instead("[x] " if "checked" in node.attributes() else "[ ] ")
        is_shown = value and type.lower() not in _NOT_FILLED_IN
        return _instead(_GAP + " ".join(str(value).replace("|", " ").split()) + _GAP) if is_shown else _LEAVE_OUT


def _instead(text: str) -> dict[str, str]:
    return {"type": "custom", "output": text}


def markdown_of(html: str, address: str | None = None) -> str:
    """`address` is the page's own, from which its links start."""
    options = ConversionOptions(
        # It would drop what is inside a header or a form, such as a product's name and price.
        preprocessing=PreprocessingOptions(enabled=False),
        extract_metadata=False,
        exclude_selectors=["svg", "iframe", "video", "audio"],
        compact_tables=True,
        # Otherwise 1,250 with a footnote's mark reads as 1,2502.
        sup_symbol="^",
        base_url=address,
    )
    # Not in a mail, where Outlook starts a new span in the middle of any number.
    html = _STYLED_DIGITS.sub(_GAP, html) if address else html
    html = _BARE_TICK.sub(' checked="">', html)
    visitor: Any = _WordsOnly(address)
    try:
        result = convert(html.encode(errors="replace").decode(), options, visitor)
    except ConversionError as error:
        raise DocumentError(f"It cannot be read as a web page: {error}.") from None
    if any(warning.kind == WarningKind.DEPTH_LIMIT_EXCEEDED for warning in result.warnings):
        raise DocumentError("Its tags are nested too deeply for all its words to be read. Save it as PDF.")
    return _NEEDED_GAP.sub(" ", result.content or "").replace(_GAP, "").strip()


def word_parts(file: File) -> tuple[str, list[File]]:
    """Its text, with its page headers and footers, and the pictures in its body."""
    import mammoth  # type: ignore[import-untyped]

    if file.head(4) == OFFICE_SIGNATURE:
        raise DocumentError("It is protected by a password, or is in Word's old format. Save a plain copy as .docx.")
    pictures: list[File] = []

    def set_aside(image: "mammoth.documents.Image") -> list[object]:
        with image.open() as content:
            pictures.append(File(f"picture {len(pictures) + 1}", content.read()))
        return []

    try:
        with file.open() as content, ZipFile(content) as parts:
            if sum(part.file_size for part in parts.infolist()) > MAX_UNPACKED:
                raise DocumentError(f"It unpacks to more than {MAX_UNPACKED >> 20} MB. Split it into smaller files.")
            html = mammoth.convert_to_html(content, convert_image=set_aside, include_embedded_style_map=False).value
            above, below = _margins(parts, "header"), _margins(parts, "footer")
    except DocumentError:
        raise
    except Exception:
        # Mammoth lets through whatever a broken part causes.
        raise DocumentError("It is damaged, or is no Word file. Save or download it again.") from None
    return "\n\n".join(filter(None, [*above, markdown_of(html), *below])), pictures


def _margins(parts: ZipFile, which: str) -> list[str]:
    """Mammoth leaves them out, and a letterhead often holds the sender or the bank account."""
    names = sorted(name for name in parts.namelist() if re.fullmatch(rf"word/{which}\d*\.xml", name))
    texts = ("".join(_words(ElementTree.fromstring(parts.read(name)))).strip() for name in names)
    return list(dict.fromkeys(texts))


def _words(element: ElementTree.Element) -> Iterator[str]:
    if element.tag == f"{_WORD}t":
        yield element.text or ""
    elif element.tag != _FALLBACK:
        for child in element:
            yield from _words(child)
        yield _SPACES.get(element.tag, "")
