"""A PDF page's text as a reader sees it: with what was filled into its form, and with raised digits kept apart."""

import ctypes
import math
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import groupby
from typing import Any, NamedTuple

from pypdfium2 import raw  # type: ignore[import-untyped]

_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
# PDFium ends lines with CR LF, and gives a hyphen at a line's end as U+0002, with no line break.
_PLAIN = str.maketrans({**_LIGATURES, 0: None, 2: "-\n", ord("\r"): None})
_RAISED = dict(zip("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹", strict=True))
_TICKED = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_CHOSEN = (raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)
_PASSWORD_FLAG = 1 << 13
# In points: how far from its field a label may stand, and its words from each other.
_LABEL_REACH, _WORD_GAP = 24, 6


class Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.top - self.bottom

    @property
    def area(self) -> float:
        return self.width * self.height

    def within(self, other: "Box") -> "Box":
        """For one that it meets."""
        return Box(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:]))

    def meets(self, other: "Box") -> bool:
        return (
            self.left < other.right and other.left < self.right and self.bottom < other.top and other.bottom < self.top
        )


class _Field(NamedTuple):
    name: str
    value: str
    box: Box
    is_tick: bool = False


def page_text(document: Any, page: Any) -> str:
    with closing(page.get_textpage()) as text:
        codes = (raw.FPDFText_GetUnicode(text, at) for at in range(text.count_chars()))
        letters = [chr(code) if code <= 0x10FFFF else "\ufffd" for code in codes]
        shown = Box(*page.get_bbox())
        _raise_digits(letters, text)
        _drop_cropped(letters, text, shown)
        if fields := [field for field in _fields(document.formenv, page) if field.box.meets(shown)]:
            _fill_in(letters, text, fields)
    # A letter beyond the basic plane may come as two surrogates.
    whole = "".join(letters).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return whole.translate(_PLAIN).strip()


def _drop_cropped(letters: list[str], text: Any, shown: Box) -> None:
    """Each half of a sheet that was split in two still holds the other's words. A line that runs off stays whole."""
    if all(Box(*text.get_rect(at)).meets(shown) for at in range(text.count_rects())):
        return
    gap: list[int] = []
    has_words = False
    for drawn, group in groupby(range(len(letters)), lambda at: _drawn_by(text, at)):
        run = list(group)
        if drawn and any(Box(*text.get_charbox(at, loose=True)).meets(shown) for at in run):
            # Of the spaces and line ends that PDFium put around the dropped words, one is enough.
            separator = "\n" if any(letters[at] == "\n" for at in gap) else " "
            for at in gap:
                letters[at] = separator if has_words and at == gap[0] else ""
            gap, has_words = [], True
        else:
            gap += run
    for at in gap:
        letters[at] = ""


def _drawn_by(text: Any, at: int) -> int | None:
    """The address of the page's object that draws a letter."""
    return ctypes.cast(raw.FPDFText_GetTextObject(text, at), ctypes.c_void_p).value


def _raise_digits(letters: list[str], text: Any) -> None:
    """Otherwise 1,250 with a footnote's mark reads as 1,2502."""
    base: int | None = None
    for at, letter in enumerate(letters):
        if letter not in _RAISED:
            base = None
        elif base is not None and _is_raised(Box(*text.get_charbox(at)), Box(*text.get_charbox(base)), text, at):
            letters[at] = _RAISED[letter]
        else:
            base = at


def _is_raised(digit: Box, base: Box, text: Any, at: int) -> bool:
    height = base.top - base.bottom
    is_small = digit.top - digit.bottom < 0.85 * height
    # In turned text, each digit stands above the one before.
    return is_small and digit.bottom > base.bottom + 0.25 * height and not raw.FPDFText_GetCharAngle(text, at)


def _fields(form: Any, page: Any) -> Iterator[_Field]:
    """The form's fields, the empty ones too since they own their labels, and text that was typed onto the page."""
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        try:
            is_hidden = raw.FPDFAnnot_GetFlags(annotation) & (raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW)
            if not is_hidden and (field := _field(form, annotation)):
                yield field._replace(value=field.value.strip())
        finally:
            raw.FPDFPage_CloseAnnot(annotation)


def _field(form: Any, annotation: Any) -> _Field | None:
    rectangle, subtype = raw.FS_RECTF(), raw.FPDFAnnot_GetSubtype(annotation)
    raw.FPDFAnnot_GetRect(annotation, rectangle)
    (left, right), (bottom, top) = sorted((rectangle.left, rectangle.right)), sorted((rectangle.bottom, rectangle.top))
    box = Box(left, bottom, right, top)
    if subtype == raw.FPDF_ANNOT_FREETEXT:
        return _Field("", _string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents"), box)
    if subtype != raw.FPDF_ANNOT_WIDGET:
        return None
    if not form:
        # Merging PDFs often loses the form, and keeps its fields on the pages.
        name, value = (_string(raw.FPDFAnnot_GetStringValue, annotation, key) for key in (b"T", b"V"))
        state = _string(raw.FPDFAnnot_GetStringValue, annotation, b"AS")
        return _Field(name, _tick(state != "Off") if state else value, box, is_tick=bool(state))
    kind = raw.FPDFAnnot_GetFormFieldType(form, annotation)
    name = _string(raw.FPDFAnnot_GetFormFieldAlternateName, form, annotation)
    name = name or _string(raw.FPDFAnnot_GetFormFieldName, form, annotation)
    if kind in _TICKED:
        return _Field(name, _tick(raw.FPDFAnnot_IsChecked(form, annotation)), box, is_tick=True)
    value = _string(raw.FPDFAnnot_GetFormFieldValue, form, annotation)
    if kind in _CHOSEN:
        options = range(raw.FPDFAnnot_GetOptionCount(form, annotation))
        chosen = [at for at in options if raw.FPDFAnnot_IsOptionSelected(form, annotation, at)]
        labels = [_string(raw.FPDFAnnot_GetOptionLabel, form, annotation, at) for at in chosen]
        return _Field(name, ", ".join(labels) or value, box)
    is_password = raw.FPDFAnnot_GetFormFieldFlags(form, annotation) & _PASSWORD_FLAG
    return _Field(name, value, box) if kind == raw.FPDF_FORMFIELD_TEXTFIELD and not is_password else None


def _tick(is_ticked: bool) -> str:
    return "[x]" if is_ticked else "[ ]"


def _string(getter: Callable[..., int], *arguments: Any) -> str:
    """PDFium's getters first say how many bytes they need."""
    size = getter(*arguments, None, 0)
    buffer = ctypes.create_string_buffer(size)
    getter(*arguments, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), size)
    return buffer.raw[:-2].decode("utf-16-le", "replace").replace("\r\n", "\n").replace("\r", "\n")


def _fill_in(letters: list[str], text: Any, fields: list[_Field]) -> None:
    """Puts each value beside its label, since a field's own name is often one like "f1_07"."""
    boxes = {at: Box(*text.get_charbox(at, loose=True)) for at, letter in enumerate(letters) if letter.strip()}
    fields = sorted(fields, key=lambda field: (-round(field.box.top / 4), field.box.left))
    sides = {field: _neighbours(field.box, boxes) for field in fields}
    captions = _captions([field for field in fields if sides[field][0] is None], boxes)
    for field in fields:
        before, after = sides[field]
        if field.is_tick and (start := _tick_label(field, fields, before, after, boxes)) is not None:
            letters[start] = f"{field.value} {letters[start]}"
        elif not field.value:
            continue
        elif (label := captions.get(field, before)) is not None:
            letters[label] += f" {field.value}"
        else:
            letters.append(f"\n{field.name}: {field.value}" if field.name else f"\n{field.value}")


def _is_level(field: Box, letter: Box) -> bool:
    return field.bottom <= (letter.bottom + letter.top) / 2 <= field.top


def _neighbours(field: Box, boxes: dict[int, Box]) -> tuple[int | None, int | None]:
    """The nearest letters to its left and to its right."""
    lefts = {at: box.left for at, box in boxes.items() if _is_level(field, box)}
    before = max((at for at in lefts if lefts[at] < field.left), key=lefts.__getitem__, default=None)
    return before, min((at for at in lefts if lefts[at] >= field.left), key=lefts.__getitem__, default=None)


def _tick_label(
    tick: _Field, fields: list[_Field], before: int | None, after: int | None, boxes: dict[int, Box]
) -> int | None:
    """The first letter of the nearer label. A tick always goes before its label, or "Yes [x] No" would mislead."""
    left = math.inf if before is None else tick.box.left - boxes[before].right
    right = math.inf if after is None else boxes[after].left - tick.box.right
    is_last = not any(
        each.is_tick and each.box.left > tick.box.left and _is_level(tick.box, each.box) for each in fields
    )
    if right < _LABEL_REACH and (is_last or right <= left):
        return after
    if before is None:
        return None
    start = before
    while (earlier := next((at for at in (start - 1, start - 2) if at in boxes), None)) is not None:
        if not (_is_level(tick.box, boxes[earlier]) and boxes[start].left - boxes[earlier].right < _WORD_GAP):
            break
        start = earlier
    return start


def _captions(fields: list[_Field], boxes: dict[int, Box]) -> dict[_Field, int]:
    """Labels above or below fields. One that stands between two fields goes to the field that has no other."""
    near = {field: _labels_near(field.box, boxes) for field in fields}
    chosen: dict[_Field, int] = {}
    while near := {field: labels for field, labels in near.items() if labels and field not in chosen}:
        field = min(near, key=lambda each: len(near[each]))
        chosen[field] = taken = near[field][0]
        near = {other: [label for label in labels if label != taken] for other, labels in near.items()}
    return chosen


def _labels_near(field: Box, boxes: dict[int, Box]) -> list[int]:
    """The last letters of the nearest lines above and below it, the nearer first."""
    middles = {
        at: (box.bottom + box.top) / 2
        for at, box in boxes.items()
        if field.left <= box.right and box.left <= field.right
    }
    found = []
    for edge, sign in (field.top, 1), (field.bottom, -1):
        gaps = {at: gap for at, middle in middles.items() if 0 < (gap := sign * (middle - edge)) < _LABEL_REACH}
        if gaps:
            nearest = min(gaps.values())
            label = max(at for at, gap in gaps.items() if gap < nearest + _WORD_GAP)
            # A label may be longer than its field, and is not cut within a word.
            while label + 1 in boxes:
                label += 1
            found.append((nearest, label))
    return [label for _, label in sorted(found)]
