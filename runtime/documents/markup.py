"""Web pages as Markdown."""

import base64
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from html_to_markdown import ConversionError, ConversionOptions, NodeContext, PreprocessingOptions, WarningKind, convert

from runtime.documents.file import DocumentError, File

# Stands where two words must not run together. Unicode keeps it for a program's own use.
_GAP = "\ufdd0"
_NEEDED_GAP = re.compile(rf"(?<=[\w*]){_GAP}+(?=[\w*])")
# Shops set a price's cents apart by style alone, and 19 and 99 would read as 1999.
_STYLED_DIGITS = re.compile(r"(?<=\d)(?=(?:</span>)?<span class=[^<>]{1,200}>\d)")
# The converter loses an attribute without a value at the very end of a tag.
_BARE_TICK = re.compile(r"\schecked>", re.IGNORECASE)
_EMBEDDED = re.compile(r"""\ssrc=["']?data:image/\w+;base64,([\w+/=\s]+)""", re.IGNORECASE)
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


def pictures_in(html: str) -> Iterator[File]:
    """Those whose bytes are in the page itself, without logos."""
    from runtime.documents.images import is_content

    for number, found in enumerate(_EMBEDDED.finditer(html), 1):
        with suppress(ValueError):
            if is_content(picture := File(f"picture {number}", base64.b64decode(found[1]))):
                yield picture
