"""A PDF, page by page. PDFium is not thread-safe, so this runs only in a reader's process."""

import io
import math
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import groupby, pairwise
from typing import Any

import pypdfium2  # type: ignore[import-untyped]
from pypdfium2 import raw

from runtime.documents.file import DocumentError, File
from runtime.documents.pages import LONGEST_SIDE, DocumentText, PicturePage
from runtime.documents.pdf_text import Box, page_text
from runtime.subprocesses import cpu_limit

# Of processor time. An ordinary page takes a hundredth of this.
SECONDS_FOR_A_PAGE = 10
# A page with fewer letters than this, such as "Scanned with …", is a scan if pictures cover so much of it.
_STAMP_LETTERS, _COVERED = 80, 0.3
# With fewer than this, and so much covered, it may be a slide, or a scan under a long stamp.
_FEW_LETTERS, _FILLED = 500, 0.7
# A pasted table or receipt is longer than this share of the page's width, which a logo, a stamp or a QR code is not.
# A letterhead stays mostly in this margin. Inside it, pictures may hold words once they cover so much of the page.
_LONG, _MARGIN, _PASTED = 1 / 3, 0.15, 0.05
_SAMPLED_LETTERS = 50
# To find a blank page it is drawn this many pixels long. Ink differs from the paper by so many of 255 shades. A short
# word then has more pixels of ink than the specks of a scan, and a rule is thinner than any line of text.
_PROBE_SIDE, _INK, _SPECKS, _RULE = 800, 32, 12, 3
# A logo has an emblem, a name and a motto at most. A receipt or a label of its size has more lines, and across each
# the shade changes at least so often.
_LOGO_LINES, _WORD_CHANGES = 3, 8
# The share at each side in which a scanner leaves the paper's shadow.
_EDGE = 0.02


@contextmanager
def _opened(file: File) -> Iterator[Any]:
    try:
        with cpu_limit(SECONDS_FOR_A_PAGE), closing(pypdfium2.PdfDocument(file.content)) as document:
            # Before any page is loaded, or what was filled into a form is drawn blank.
            document.init_forms()
            yield document
    except pypdfium2.PdfiumError as error:
        if error.err_code == raw.FPDF_ERR_PASSWORD:
            raise DocumentError("It is protected by a password. Save a copy without one.") from None
        raise DocumentError("It is damaged, or is no PDF. Save or download it again.") from None


def _indexes(document: Any, only: int | None) -> range:
    if only is None:
        return range(len(document))
    if not 1 <= only <= len(document):
        raise DocumentError(f"It has no page {only:,}.")
    return range(only - 1, only)


def text_of(file: File) -> DocumentText:
    found = DocumentText([])
    with _opened(file) as document:
        for index in _indexes(document, file.page):
            with cpu_limit(SECONDS_FOR_A_PAGE), closing(document[index]) as page:
                _turn_upright(page)
                found.pages.append(text := page_text(document, page))
                pictures = list(_pictures(page))
                if _is_scan(page, text, pictures):
                    found.scanned.append(len(found.pages))
                elif _may_lack_words(page, text, pictures):
                    found.pictured.append(len(found.pages))
        if found.scanned and found.text:
            scans = ((number - 1, found.pages[number - 1]) for number in found.scanned)
            found.scans_add_nothing = not any(_may_show_words(document, *scan) for scan in scans)
    return found


def _may_show_words(document: Any, index: int, text: str) -> bool:
    """For a page that counts as a scan: whether it may show words that are not in its text."""
    with cpu_limit(SECONDS_FOR_A_PAGE), closing(document[index]) as page:
        if text and _is_recognised(page):
            return False
        shown = _probe(page)
        ink = _ink(shown)
        if ink.histogram()[255] <= _SPECKS:
            return False
        pictures = list(_pictures(page))
        if _covered(page, pictures) > _COVERED:
            return True
        has_only_pictures = all(each.type == raw.FPDF_PAGEOBJ_IMAGE for each in page.get_objects(max_depth=1))
        is_letterhead = has_only_pictures and not any(box.meets(_body(page)) for box in pictures)
        left, top, right, bottom = ink.getbbox()
        short, long = sorted((right - left, bottom - top))
        if is_letterhead or short <= _RULE:
            return False
        return bool(long > _LONG * min(ink.size) or _lines_in(shown.crop(ink.getbbox())) > _LOGO_LINES)


def _probe(page: Any) -> Any:
    """A grey picture of it, without its edges."""
    with closing(page.render(scale=_PROBE_SIDE / max(page.get_size()), grayscale=True)) as bitmap:
        image = bitmap.to_pil().convert("L")
    across, down = (int(_EDGE * side) for side in image.size)
    return image.crop((across, down, image.width - across, image.height - down))


def _lines_in(patch: Any) -> int:
    """Across a line of text, light and dark change often. Between two they hardly do, whatever the paper or frame."""
    shades, width = patch.tobytes(), patch.width
    rows = (shades[start : start + width] for start in range(0, len(shades), width))
    changes = [sum(abs(one - other) > _INK for one, other in pairwise(row)) for row in rows]
    busy, quiet = max(_WORD_CHANGES, max(changes) / 3), max(changes) / 6
    states = (count >= busy for count in changes if not quiet < count < busy)
    return sum(is_line for is_line, _ in groupby(states))


def _ink(image: Any) -> Any:
    """White where the picture differs from its paper, and black elsewhere."""
    shades = image.histogram()
    paper = shades.index(max(shades))
    return image.point([255 * (abs(shade - paper) > _INK) for shade in range(256)])


def _turn_upright(page: Any) -> None:
    """PDFium orders letters as the page is shown, and so scrambles those of a page that is shown on its head."""
    with closing(page.get_textpage()) as text:
        letters = range(0, text.count_chars(), max(1, text.count_chars() // _SAMPLED_LETTERS))
        angles = (raw.FPDFText_GetCharAngle(text, at) for at in letters if not raw.FPDFText_IsGenerated(text, at))
        turns = Counter(round(-math.degrees(angle) / 90) % 4 for angle in angles)
    if turns:
        page.set_rotation(90 * turns.most_common(1)[0][0])


def _is_recognised(page: Any) -> bool:
    """Text recognition lays invisible letters over a scan."""
    texts = page.get_objects([raw.FPDF_PAGEOBJ_TEXT])
    return any(raw.FPDFTextObj_GetTextRenderMode(each) == raw.FPDF_TEXTRENDERMODE_INVISIBLE for each in texts)


def _is_scan(page: Any, text: str, pictures: list[Box]) -> bool:
    """Also a page whose letters are drawn as shapes, as some printer drivers do. An empty page is none."""
    if len(text) >= _STAMP_LETTERS:
        return _is_mostly_picture(page, text, pictures) and _has_only_stamps(page) and not _is_recognised(page)
    if not text:
        return any(each.type != raw.FPDF_PAGEOBJ_TEXT for each in page.get_objects(max_depth=1))
    return _covered(page, pictures) > _COVERED


def _has_only_stamps(page: Any) -> bool:
    """Whether all its text is in the margins, where courts and signing services put theirs."""
    with closing(page.get_textpage()) as text:
        return not text.get_text_bounded(*_body(page)).strip()


def _may_lack_words(page: Any, text: str, pictures: list[Box]) -> bool:
    has_pictures = _is_mostly_picture(page, text, pictures) or _has_pasted_picture(page, pictures)
    return has_pictures and not _is_recognised(page)


def _is_mostly_picture(page: Any, text: str, pictures: list[Box]) -> bool:
    return len(text) < _FEW_LETTERS and _covered(page, pictures) > _FILLED


def _body(page: Any) -> Box:
    shown = Box(*page.get_bbox())
    across, down = _MARGIN * shown.width, _MARGIN * shown.height
    return Box(shown.left + across, shown.bottom + down, shown.right - across, shown.top - down)


def _covered(page: Any, pictures: list[Box]) -> float:
    """The share of it that pictures take."""
    return sum(box.area for box in pictures) / Box(*page.get_bbox()).area


def _has_pasted_picture(page: Any, pictures: list[Box]) -> bool:
    """One that has more than a stamp's words on it is a background."""
    shown, body = Box(*page.get_bbox()), _body(page)
    long = _LONG * min(shown.width, shown.height)
    boxes = [box for box in pictures if box.meets(body) and max(box.width, box.height) > long]
    if not boxes:
        return False
    with closing(page.get_textpage()) as text:
        bare = (box for box in boxes if len(text.get_text_bounded(*box)) < _STAMP_LETTERS)
        return sum(box.within(body).area for box in bare) > _PASTED * shown.area


def _pictures(page: Any) -> Iterator[Box]:
    """Where they are on the page, also those inside a group, which has coordinates of its own."""
    shown = Box(*page.get_bbox())
    for drawn in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]):
        bounds = drawn.get_bounds()
        while drawn := drawn.container:
            bounds = drawn.get_matrix().on_rect(*bounds)
        if (box := Box(*bounds)).meets(shown):
            yield box.within(shown)


def pages_of(file: File) -> list[PicturePage]:
    with _opened(file) as document:
        sizes = [document.get_page_size(index) for index in _indexes(document, file.page)]
    return [PicturePage(*(max(1, round(side * LONGEST_SIDE / max(size))) for side in size)) for size in sizes]


def picture_of(file: File, number: int, side: int) -> bytes:
    from runtime.documents.images import encoded

    with _opened(file) as document, closing(document[_indexes(document, number)[0]]) as page:
        # PDFium rounds the size up.
        scale = (side - 0.01) / max(page.get_size())
        with closing(page.render(scale=scale, rev_byteorder=True)) as bitmap:
            return encoded(bitmap.to_pil())


def one_page_of(file: File) -> bytes:
    """The page that the file stands for, as a PDF of its own."""
    output = io.BytesIO()
    with _opened(file) as document, closing(pypdfium2.PdfDocument.new()) as single:
        [index] = _indexes(document, file.page)
        with closing(document[index]) as page:
            # The form itself stays behind, so what was filled into it is made a part of the page.
            raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)
        single.import_pages(document, [index])
        single.save(output)
    return output.getvalue()
