"""Cutting a text into chunks at its natural boundaries."""

import re
import unicodedata
from collections.abc import Iterator

_SENTENCE_END = r"[.!?…؟।][\"'”’»)\]]*(?=\s)|[。！？][」』”）]*"  # noqa: RUF001
# The best first: before a Markdown heading, then a paragraph's end. Each match ends where the cut goes.
# A PDF's lines end in mid-sentence, so they come after sentences.
_BOUNDARIES = [
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        r"\S(?=\s{1,8}^#{1,6} )",
        r"\S(?=[ \t]*\r?\n[ \t]*\r?\n|\s?\f)",
        rf"(?:{_SENTENCE_END})(?=[ \t]*\r?\n)",
        # Not after an initial or the number of a list's entry, nor before a small letter, as in "e.g. this".
        rf"(?<!\b[A-Z\d])(?:{_SENTENCE_END})(?!\s+[a-z])",
        r"\S(?=[ \t]*\r?\n)",
        r"[,;:](?=\s)|[，、；：]",  # noqa: RUF001
    )
]
_WORD_END = re.compile(r"\S(?=\s)")
_WORD_START = re.compile(r"(?<!\S)\S")
_FILLED = re.compile(r"\S")
# How far the patterns look past a cut.
_AHEAD = 20
_JOINER = "\u200d"


def chunks(text: str, size: int, overlap: int) -> Iterator[str]:
    """None is longer than `size`, and each repeats up to `overlap` characters. Only spaces at the cuts are left out."""
    text, done = text.rstrip(), 0
    start = None
    while fresh := _FILLED.search(text, done):
        # After a long gap there is no room for what came before it.
        start = fresh.start() if start is None or fresh.start() >= start + size else start
        done = _cut(text, fresh.start(), start + size)
        yield text[start:done].rstrip()
        start = _overlap_start(text, max(start + 1, done - overlap), done) if overlap else None


def _cut(text: str, first: int, limit: int) -> int:
    """After `first`, and at `limit` or before. A boundary in the first half would only make the chunks small."""
    if limit >= len(text):
        return len(text)
    middle = (first + limit) // 2
    for pattern, earliest in (*((each, middle) for each in _BOUNDARIES), (_WORD_END, first)):
        ends = [found.end() for found in pattern.finditer(text, earliest, limit + _AHEAD) if found.end() <= limit]
        if ends:
            return ends[-1]
    return next((at for at in range(limit, middle, -1) if _begins_character(text, at)), limit)


def _overlap_start(text: str, earliest: int, end: int) -> int | None:
    """At a word, or in a script without spaces at a character."""
    if word := _WORD_START.search(text, earliest, end):
        return word.start()
    is_inside_word = text[earliest:end].isascii()
    return None if is_inside_word else next((at for at in range(earliest, end) if _begins_character(text, at)), None)


def _begins_character(text: str, at: int) -> bool:
    """An accent stays with its letter, and the parts of an emoji together."""
    return not (unicodedata.category(text[at]).startswith("M") or _JOINER in text[at - 1 : at + 1])
