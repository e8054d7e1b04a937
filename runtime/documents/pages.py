"""What reading a document gives."""

import re
from dataclasses import dataclass, field

from graph.wording import some_of

# In pixels. An A4 page then has 137 dots an inch, which keeps small print legible, and servers scale larger ones down.
LONGEST_SIDE = 1600
PICTURE_TYPE = "image/jpeg"

_NOT_IN_TEXT = ", whose words are not in its text."
LOST_DOCUMENT = f"It holds another document{_NOT_IN_TEXT}"
_MISSING_PART = re.compile(rf"\[((?:Page|It holds)[\w, ]{{1,100}}{re.escape(_NOT_IN_TEXT)})")


@dataclass(frozen=True)
class TextPage:
    """A Word file, a web page or a mail's body is one such page, however long."""

    text: str


@dataclass(frozen=True)
class PicturePage:
    """Upright, and scaled to `LONGEST_SIDE`."""

    width: int
    height: int
    overlaps: bool = field(default=False, kw_only=True)
    """It is a further part of a long picture, and begins with the last line of the part before."""


Page = TextPage | PicturePage


@dataclass
class DocumentText:
    pages: list[str]
    """A PDF has one for each of its pages, and any other document has one."""
    scanned: list[int] = field(default_factory=list)
    """The numbers of the pages that are pictures, whose words are not in the text."""
    pictured: list[int] = field(default_factory=list)
    """The numbers of those that have a text, and beside it a picture that may hold more."""
    unread: list[str] = field(default_factory=list)
    """Sentences on the attached or embedded files that are neither in its text nor among its pages."""
    notes: list[str] = field(default_factory=list)
    """Sentences on what was assumed."""
    scans_add_nothing: bool = False
    """It has a text, and each of its `scanned` pages is blank, has only a logo, or has been through OCR."""
    holds_scan: bool = False
    """It is no PDF, and a scan or a photo of a page is attached to it or pasted into it."""
    has_lost_document: bool = False
    """One of the `unread` files is a document, and not a mere calendar entry or the like."""

    @property
    def text(self) -> str:
        """Empty for a scan, even if a scanner has stamped a few words on it."""
        scanned = set(self.scanned)
        is_scan = all(number in scanned or not text.strip() for number, text in enumerate(self.pages, 1))
        return "" if is_scan else "\n\n".join(filter(None, self.pages))

    @property
    def missing(self) -> str:
        """Sentences on what it holds that its text lacks."""
        sentences = [*self.unread, *["The words in its pictures are not in its text."] * bool(self.pictured)]
        if self.has_lost_document:
            sentences.insert(0, LOST_DOCUMENT)
        if self.holds_scan:
            sentences.insert(0, f"It holds a scan or a photo{_NOT_IN_TEXT}")
        if self.scanned and not self.scans_add_nothing:
            numbers = some_of([str(number) for number in self.scanned])
            subject = f"Pages {numbers} are pictures" if self.scanned[1:] else f"Page {numbers} is a picture"
            sentences.insert(0, subject + _NOT_IN_TEXT)
        return " ".join(sentences)

    @property
    def marked_text(self) -> str:
        """With a last line that says what is missing, since whoever reads it must not take it for the whole."""
        text = self.text
        return f"{text}\n\n[{self.missing}]" if text and self.missing else text


def missing_part_named_in(text: str) -> str | None:
    """The sentence by which `marked_text` says that a part is a scan or a lost document, if it is in the text.

    The line on other pictures does not count, since a banner or a watermark gives it too.
    """
    found = _MISSING_PART.search(text) if _NOT_IN_TEXT in text else None
    return found[1] if found else None
