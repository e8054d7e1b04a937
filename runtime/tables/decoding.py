"""Bytes to text."""

import codecs
import logging
import re
from typing import NamedTuple

from graph.values import quote
from runtime.tables.table import TableError

_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_SAMPLE = 8192

# What it warns of goes into the notes.
logging.getLogger("bs4.dammit").setLevel(logging.ERROR)


class Decoded(NamedTuple):
    text: str
    encoding: str
    notes: list[str]
    """On anything that was assumed to get the text."""


def decode(data: bytes, encoding: str | None) -> Decoded:
    chosen = _codec(encoding) if encoding else None
    if not data:
        return Decoded("", chosen or "utf-8", [])
    from bs4 import UnicodeDammit

    decoded = UnicodeDammit(data, user_encodings=[chosen or "utf-8", "cp1252"])
    text = decoded.unicode_markup
    if text is None or _is_binary(text[:_SAMPLE]):
        raise TableError("The file does not look like text. If it is, save it as UTF-8, or name its encoding.")
    used = _codec(decoded.original_encoding or "utf-8")
    shown = re.sub(r"^cp(?=125\d$)", "Windows-", used)
    notes = []
    if chosen and not used.startswith(chosen.removesuffix("-sig")):
        notes.append(f"The file is not in {encoding}, so it was read as {shown}.")
    elif not used.startswith("utf"):
        advice = "" if chosen else " If letters look wrong, save it as UTF-8, or name its encoding."
        notes.append(f"The file is not Unicode, and was read as {shown}.{advice}")
    if text and decoded.contains_replacement_characters:
        notes.append("Some bytes could not be read, and became \ufffd.")
    return Decoded(text, used, notes)


def _codec(name: str) -> str:
    try:
        # Looking the name up is not enough: that also finds codecs such as base64, which do not give text.
        "".encode(name)
        return codecs.lookup(name).name
    except (LookupError, ValueError):
        raise TableError(f"There is no encoding called {quote(name)}. Try utf-8, cp1250 or shift_jis.") from None


def _is_binary(sample: str) -> bool:
    # Real exports hold the odd NUL, while a tenth of arbitrary bytes are control characters.
    return len(_CONTROL.findall(sample)) > max(3, len(sample) // 20)
