"""Reads the bytes of a reply as text, and tells those that are none."""

import re

from w3lib.encoding import html_body_declared_encoding, html_to_unicode, http_content_type_encoding

UNKNOWN_TYPE = "application/octet-stream"

# A PDF can be all ASCII, and a small image or archive may hold few control characters.
_SIGNATURES = {
    "a PDF": re.compile(rb"\s{0,8}%PDF-\d"),
    "an image": re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP", re.DOTALL),
    "a ZIP or Office file": re.compile(rb"PK\x03\x04|PK\x05\x06|\xd0\xcf\x11\xe0"),
    "a gzip file": re.compile(rb"\x1f\x8b"),
}
_MEDIA_TYPE = re.compile(r"[a-z0-9.+_-]{1,100}/[a-z0-9.+_-]{1,100}")
_TEXT_TYPE = re.compile(r"^text/|json|[/+]xml$")
_BINARY_TYPE = re.compile(r"^(?:image|audio|video|font)/|pdf|zip|protobuf|msgpack|cbor")
_MARKUP = re.compile(rb"\s*<")
# Without white space, the escape of terminal colours, and the four separators of records and fields.
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a]")
# Arbitrary bytes that are read as UTF-16 give few controls, but many characters for private use.
_UNREADABLE = re.compile(r"[\ufffd\ue000-\uf8ff]")
# Each block is judged alone, so that a file within a longer text is found too.
_BLOCK = 4096
_ASCII = bytes(range(128))
# With fewer different bytes beyond ASCII, w3lib's guess takes "£5" for Polish, however often the text repeats it.
# A sentence in another script has more.
_FEWEST_BYTES_TO_GUESS = 8


class NotText(ValueError):
    """Its message says what the body is instead."""


class BadlyEncoded(NotText):
    """It is sent as text, and is largely invalid in its encoding."""


def media_type_of(content_type: str) -> str:
    return content_type.partition(";")[0].strip().lower()


def checked_type(content_type: str) -> str | None:
    """Its media type, if that is fit for a header."""
    return found[0] if (found := _MEDIA_TYPE.fullmatch(media_type_of(content_type))) else None


def is_text_type(media_type: str) -> bool:
    return bool(_TEXT_TYPE.search(media_type))


def check_signature(start: bytes) -> None:
    """Raises NotText if a body that starts so is a known sort of file."""
    for name, signature in _SIGNATURES.items():
        if signature.match(start):
            raise NotText(name)


def text_of(body: bytes, content_type: str) -> str:
    """Raises NotText. The bytes decide, since servers mislabel both text and files."""
    check_signature(body)
    media_type = media_type_of(content_type)
    encoding, text = html_to_unicode(_with_default_charset(content_type, body), body)
    # Real exports hold the odd NUL, while a twelfth of arbitrary bytes are control characters.
    most_controls = min(len(text), _BLOCK) // 50
    most_unreadable = max(min(len(text), _BLOCK) // 20, min(len(text) // 2, 3))
    if is_text_type(media_type):
        most_controls += 1
    elif _BINARY_TYPE.search(media_type) and (encoding != "utf-8" or _CONTROL.search(text) or "\ufffd" in text):
        raise NotText("binary data")
    if _has_more(_CONTROL, text, most_controls):
        raise NotText("binary data")
    if _has_more(_UNREADABLE, text, most_unreadable):
        raise (BadlyEncoded if is_text_type(media_type) else NotText)(f"data that cannot be read as {encoding}")
    return text


def _with_default_charset(content_type: str, body: bytes) -> str:
    """Names the browsers' default for a body that declares no encoding and gives w3lib too little to guess from."""
    if http_content_type_encoding(content_type):
        return content_type
    is_declared = bool(html_body_declared_encoding(body))
    if is_declared and ("html" in media_type_of(content_type) or _MARKUP.match(body)):
        return content_type
    if _is_utf_8(body):
        return "text/plain; charset=utf-8"
    # w3lib takes every body for a page, and would obey a <meta> tag that JSON or CSV only quotes.
    if is_declared or len(set(body.translate(None, _ASCII))) < _FEWEST_BYTES_TO_GUESS:
        return "text/plain; charset=windows-1252"
    return content_type


def _is_utf_8(body: bytes) -> bool:
    try:
        body.decode()
    except UnicodeDecodeError:
        return False
    return True


def _has_more(characters: re.Pattern[str], text: str, most: int) -> bool:
    return any(len(characters.findall(text, start, start + _BLOCK)) > most for start in range(0, len(text), _BLOCK))
