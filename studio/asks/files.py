"""The files that a question shows, which are the only ones that it lets its reviewer open.

Someone who is shown one page of a PDF is never told the PDF's digest. They could otherwise write the whole file's
value into an answer, and a flow that reads its answers as JSON would show it in their next question.
"""

import re
from typing import Any

from graph.files import DIGEST, FILE_KEY, files_in, is_file, page_meant
from studio.asks.models import Ask
from studio.storage.blobs import digest_of

_IN_TEXT = re.compile(rf"({re.escape(FILE_KEY)}\W{{1,8}}){DIGEST.pattern}")


def as_shown(value: Any) -> Any:
    """With a page's own digest in place of its PDF's, and with none in a file's value that was written into a text."""
    if isinstance(value, str):
        return _IN_TEXT.sub(r"\1…", value)
    if isinstance(value, list):
        return list(map(as_shown, value))
    if is_file(value):
        return value | {FILE_KEY: _shown_digest(value)}
    return {key: as_shown(entry) for key, entry in value.items()} if isinstance(value, dict) else value


def file_shown(ask: Ask, digest: str, name: str | None) -> dict[str, Any] | None:
    """Its real value, by the digest that the question shows. The name only chooses among equal files."""
    found = [file for file in files_in([ask.item, ask.drafts]) if _shown_digest(file) == digest]
    return min(found, key=lambda file: file.get("name") != name, default=None)


def _shown_digest(file: dict[str, Any]) -> str:
    page = page_meant(file)
    return str(file[FILE_KEY]) if page is None else digest_of(f"{file[FILE_KEY]} {page}".encode())
