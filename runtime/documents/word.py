"""Word files as Markdown."""

import re
from collections.abc import Iterator
from xml.etree import ElementTree
from zipfile import ZipFile

from runtime.documents.file import OFFICE_SIGNATURE, DocumentError, File
from runtime.documents.markup import markdown_of

MAX_UNPACKED = 400 * 2**20

_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
# A text box is stored twice: once more in here, for old versions of Word.
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_SPACES = {f"{_WORD}tab": " ", f"{_WORD}br": "\n", f"{_WORD}p": "\n"}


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
