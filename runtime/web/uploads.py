"""Files and forms as a request's body."""

import json
import re
from collections.abc import Iterator, Mapping
from hashlib import sha256
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from graph.files import FILE_KEY, is_file, without_whole_documents
from graph.values import as_text, quote
from runtime.errors import StepError
from runtime.files import Files
from runtime.web.bodies import UNKNOWN_TYPE, checked_type, media_type_of

Body = tuple[bytes | Path, ...]
"""In pieces. A file is read only as it is sent, and so can be sent again."""
Contents = Mapping[tuple[str, str], bytes | Path]
"""By each file's hash and page."""

_PLACES = {"url": "URL", "query": "query", "headers": "headers", "json": "JSON body", "text": "text body"}
# A file's value as JSON, however an expression has since escaped it. "$$file" is what a reply's look-alike becomes.
_REFERENCE = re.compile(r"(?:\$(?<!\$\$)|%24(?<!%24%24))file(?:[\\\"':=+ ]|%[0-9A-F]{2}|&#34;){1,16}[0-9a-f]{64}")
# As browsers write them, and the backslash, which would hide the closing quote from most servers.
_ESCAPES = {code: f"%{code:02X}" for code in (*range(32), 127, ord('"'), ord("\\"))}


def check_for_references(parts: Mapping[str, Any]) -> None:
    """A file's value means nothing to a service, which may well answer 200 to it."""
    places = {place: parts[setting] for setting, place in _PLACES.items() if setting in parts}
    places |= {f"form's field {quote(name)}": value for name, value in _fields(parts) if not is_file(value)}
    for place, value in places.items():
        if _REFERENCE.search(without_whole_documents(as_text(value))):
            raise StepError(
                f"There is a file in the {place}, from where the service would get only its name and size. "
                "Send it as the File body or as a Form field of its own, or pick the fields that you mean, "
                "such as its name or the item's text.",
                cause="a file is where only text can be sent",
                retry=False,
            )


async def contents_of(parts: Mapping[str, Any], files: Files) -> Contents:
    values = [parts["file"]] if "file" in parts else [value for _, value in _fields(parts) if is_file(value)]
    contents = {}
    for value in values:
        content = await files.content(value)
        contents[_key(value)] = content
    return contents


def file_body(file: dict[str, Any], contents: Contents) -> tuple[Body, str]:
    return (contents[_key(file)],), _type_of(file)


def form_body(
    parts: Mapping[str, Any], recorded: Mapping[str, Any], contents: Contents, content_type: str | None
) -> tuple[Body, str]:
    """`content_type` is what the step's headers name. The one that is given back replaces it."""
    fields, named = list(_fields(parts)), media_type_of(content_type or "")
    is_multipart = named.startswith("multipart/")
    if not contents and not is_multipart:
        pairs = [(_bytes(name), _bytes(as_text(value))) for name, value in fields]
        return (urlencode(pairs).encode(),), (content_type or "").strip() or "application/x-www-form-urlencoded"
    if named and not is_multipart:
        message = "A form with a file is sent as multipart/form-data. Remove the Content-Type header."
        raise StepError(message, cause="a header cannot be sent", retry=False)
    # Not random, since a service may compare the bodies of one Idempotency-Key. No content can hold its own hash.
    boundary = sha256(json.dumps(recorded["form"]).encode()).hexdigest()[:40]
    pieces: list[bytes | Path] = []
    for name, value in fields:
        head = f'--{boundary}\r\nContent-Disposition: form-data; name="{name.translate(_ESCAPES)}"'
        if is_file(value):
            file_name = re.split(r"[/\\]", as_text(value.get("name")))[-1] or "file"
            head += f'; filename="{file_name.translate(_ESCAPES)}"\r\nContent-Type: {_type_of(value)}'
        content = contents[_key(value)] if is_file(value) else _bytes(as_text(value))
        pieces += _bytes(f"{head}\r\n\r\n"), content, b"\r\n"
    return (*pieces, f"--{boundary}--\r\n".encode()), f"{named or 'multipart/form-data'}; boundary={boundary}"


def _fields(parts: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """A list repeats its name, and null is left out."""
    form = parts.get("form", {})
    if not isinstance(form, dict) or is_file(form):
        message = 'Once filled in, "form" is not an object of names and values. A file needs the name of its field.'
        raise StepError(message, retry=False)
    for name, value in form.items():
        yield from ((name, entry) for entry in (value if isinstance(value, list) else [value]) if entry is not None)


def _key(file: dict[str, Any]) -> tuple[str, str]:
    return file[FILE_KEY], as_text(file.get("page"))


def _type_of(file: dict[str, Any]) -> str:
    return checked_type(as_text(file.get("type"))) or UNKNOWN_TYPE


def _bytes(text: str) -> bytes:
    return text.encode(errors="replace")
