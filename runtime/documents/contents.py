"""Reads a document of any format. All of this runs in a reader's process: see `reading.py`."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from graph.values import quote
from runtime.documents.archives import files_inside
from runtime.documents.decoding import decode
from runtime.documents.file import OFFICE_SIGNATURE, ZIP_SIGNATURE, DocumentError, File
from runtime.documents.pages import DocumentText, Page, PicturePage, TextPage

MAX_TEXT_BYTES = 100 * 2**20
# Mails inside mails.
_DEEPEST = 5
_ADVICE = {
    **dict.fromkeys((".doc", ".odt", ".rtf", ".pages"), "Save it as PDF or as .docx."),
    **dict.fromkeys((".ppt", ".pptx", ".odp"), "Save it as PDF."),
    **dict.fromkeys((".heic", ".heif", ".avif", ".bmp"), "Save it as JPEG or PNG."),
    **dict.fromkeys((".tif", ".tiff"), "Save it as PDF, JPEG or PNG."),
    **dict.fromkeys((".rar", ".7z", ".gz", ".tgz", ".tar"), "Unpack it, or pack its files as a zip."),
    ".msg": "Save the mail as .eml.",
    ".numbers": "Export it as an Excel workbook or as CSV.",
}


def advice_for(file: File) -> str | None:
    """What to do with a file whose format is known, and is not read."""
    return _ADVICE.get(file.extension) if file.kind == "other" else None


@dataclass
class _Parts:
    """A document taken apart into texts, and into PDFs and images."""

    found: list[str | File] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    decoration: list[File] = field(default_factory=list)
    """The pictures among `found` that are no scans, whatever their shape, as they are shown small or in a header."""
    has_lost_document: bool = False

    def add(self, file: File, encoding: str | None = None, depth: int = 0) -> "_Parts":
        if not file.size:
            raise DocumentError("It is empty, or could not be opened or unpacked. Save or download it again.")
        if file.kind in ("pdf", "image"):
            self.found.append(file)
        elif file.kind == "word":
            self._add_word(file)
        elif file.size > MAX_TEXT_BYTES:
            raise DocumentError(f"It is larger than {MAX_TEXT_BYTES >> 20} MB. Split it into smaller files.")
        elif file.kind == "email":
            self._add_email(file, depth)
        elif file.kind == "html":
            from w3lib.encoding import html_to_unicode

            from runtime.documents.markup import markdown_of, pictures_in

            label = encoding and f"text/html; charset={encoding}"
            _, html = html_to_unicode(label, file.read())
            self.found += [markdown_of(html), *pictures_in(html)]
        else:
            self._add_text(file, encoding)
        return self

    def _add_text(self, file: File, encoding: str | None) -> None:
        if advice := advice_for(file):
            raise DocumentError(f"Its format is not one that is read. {advice}")
        if file.kind == "zip":
            raise DocumentError("It is a zip that cannot be unpacked here. Give it on its own.")
        if file.head(4) in (ZIP_SIGNATURE, OFFICE_SIGNATURE):
            raise DocumentError("It is a workbook, or another Office file. Give it on its own, or save it as PDF.")
        decoded, notes = decode(file, encoding)
        self.found.append(decoded.whole().replace("\r\n", "\n"))
        self.notes += notes

    def _add_word(self, file: File) -> None:
        from runtime.documents.word import has_lost_a_document, word_parts

        text, pictures, decoration = word_parts(file)
        self.found += [text, *pictures]
        self.decoration += decoration
        if has_lost_a_document(text):
            self.unread.append("A file that is embedded in it cannot be read. Save the whole as PDF.")
            self.has_lost_document = True

    def _add_email(self, file: File, depth: int) -> None:
        from runtime.documents.emails import email_parts

        if depth > _DEEPEST:
            raise DocumentError(f"It holds mails inside mails, more than {_DEEPEST} deep.")
        for part in email_parts(file):
            if isinstance(part, str):
                self.found.append(part)
            else:
                self._add_attachment(part, depth)

    def _add_attachment(self, file: File, depth: int) -> None:
        try:
            if file.kind == "zip" and file.folder is None:
                for each in files_inside(file, MAX_TEXT_BYTES):
                    self._add_attachment(each, depth)
                return
            inner = _Parts().add(file, depth=depth + 1)
            list(inner.pages())
        except DocumentError as error:
            self.found.append(f"Attachment {quote(file.name)}, which cannot be read.")
            self.unread.append(f"Its attachment {quote(file.name)} cannot be read. {error}")
            self.has_lost_document |= file.kind in ("pdf", "word", "email", "zip") or bool(advice_for(file))
        else:
            self.found += [f"Attachment {quote(file.name)}:", *inner.found]
            self.unread += inner.unread
            self.notes += inner.notes
            self.decoration += inner.decoration
            self.has_lost_document |= inner.has_lost_document

    def pages(self) -> Iterator[tuple[Page, File | None, int]]:
        """Each page, and for a picture the file that it is in and its number there. Adjacent texts are one page."""
        texts: list[str] = []
        for part in (*self.found, None):
            if isinstance(part, str):
                texts += [part] if part.strip() else []
                continue
            if texts:
                yield TextPage("\n\n".join(texts)), None, 0
                texts = []
            if part:
                first = part.page if part.page and part.kind == "pdf" else 1
                yield from ((page, part, number) for number, page in enumerate(_pictures_in(part), first))


def _pictures_in(file: File) -> list[PicturePage]:
    if file.kind == "pdf":
        from runtime.documents import pdf_pages

        return pdf_pages.pages_of(file)
    from runtime.documents import images

    return images.pages_of(file)


def pages_of(file: File) -> list[Page]:
    return [page for page, _, _ in _Parts().add(file).pages()]


def picture_of(file: File, number: int, side: int) -> bytes:
    from runtime.documents import images, pdf_pages

    if file.kind == "pdf" and not file.page:
        # Without measuring all its other pages.
        return pdf_pages.picture_of(file, number, side)
    for at, (_, part, inner) in enumerate(_Parts().add(file).pages(), 1):
        if at == number and part:
            draw = pdf_pages.picture_of if part.kind == "pdf" else images.picture_of
            return draw(part, inner, side)
    raise DocumentError(f"It has no picture on page {number:,}.")


def text_of(file: File, encoding: str | None) -> DocumentText:
    parts = _Parts().add(file, encoding)
    if file.kind in ("pdf", "image"):
        return _text_in(file)
    texts, has_pictures, holds_scan = [], False, False
    for part in parts.found:
        if isinstance(part, str):
            texts.append(part)
        else:
            inner = _text_in(part)
            texts.append(inner.text)
            is_scanned = bool(inner.scanned) and not inner.scans_add_nothing
            has_pictures |= is_scanned or bool(inner.pictured)
            holds_scan |= is_scanned and (part.kind == "pdf" or _is_photo_of_a_page(part, parts))
    text = "\n\n".join(filter(None, texts))
    if has_pictures and not text.strip():
        return DocumentText([""], scanned=[1])
    pictured = [1] * (has_pictures and not holds_scan)
    return DocumentText(
        [text],
        pictured=pictured,
        unread=parts.unread,
        notes=parts.notes,
        holds_scan=holds_scan,
        has_lost_document=parts.has_lost_document,
    )


def _is_photo_of_a_page(picture: File, parts: _Parts) -> bool:
    from runtime.documents import images

    return images.is_shaped_like_a_page(picture) and picture not in parts.decoration


def _text_in(file: File) -> DocumentText:
    if file.kind == "pdf":
        from runtime.documents import pdf_pages

        return pdf_pages.text_of(file)
    from runtime.documents import images

    images.check(file)
    return DocumentText([""], scanned=[1])


def one_page_of(file: File) -> bytes:
    from runtime.documents import pdf_pages

    return pdf_pages.one_page_of(file)


def page_digests(file: File, texts: list[str]) -> list[str | None]:
    from runtime.documents import pdf_digests

    return pdf_digests.page_digests(file, texts)


def markdown_of(html: str, address: str | None) -> str:
    from runtime.documents import markup

    return markup.markdown_of(html, address)
