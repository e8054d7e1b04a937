"""`read_as: page`: the words of a web page, or of a fetched document."""

import asyncio
import re

from graph.values import quote
from runtime.documents import reading
from runtime.documents.file import File
from runtime.errors import StepError
from runtime.files import from_reader
from runtime.network.masking import Masks
from runtime.web.json_text import is_json

_ATTACH = "Set Read as to Automatic, and give the reply's body to a Model step under Attachments."
# All that a page shows until its scripts have built it.
_PLACEHOLDER = re.compile(
    r"[\W_]*(?:loading|please wait|just a moment|redirecting)[\W_]*"
    r"|.*(?:(?:enable|requires?|turn on) javascript|javascript (?:is|must be) (?:required|enabled|disabled)).*",
    re.IGNORECASE | re.DOTALL,
)
_LONGEST_PLACEHOLDER = 200


async def words_of(file: File, text: str | None, address: str, masks: Masks) -> str:
    """`text` is the file's own, masked, unless it is binary. `address` is masked too."""
    if file.label in ("application/zip", "image/svg+xml") or (text or "").startswith("{\\rtf"):
        message = f"{quote(file.name)} is in a format whose words cannot be read. To keep it, set Read as to File."
        raise StepError(message, cause="a file cannot be read", retry=False)
    if text is None or file.label == "message/rfc822":
        words = await _document_text(file)
    elif file.label in ("text/html", "application/xhtml+xml") and not await asyncio.to_thread(is_json, text):
        words = await _page_text(file, text, address)
    else:
        words = text
    if not words.strip():
        raise _no_words("The reply has no words. If the service sends none, set Read as to Automatic.")
    # Again, since tags or a document's format may have hidden a secret until now.
    return await asyncio.to_thread(masks.text, words)


async def _page_text(file: File, html: str, address: str) -> str:
    words = await from_reader(file, reading.markdown_of(html, address))
    is_placeholder = len(words) <= _LONGEST_PLACEHOLDER and _PLACEHOLDER.fullmatch(words) and "<script" in html.lower()
    if is_placeholder or not any(map(str.isalnum, words)):
        raise _no_words(
            "The page has no words of its own. It is probably built by scripts, which a request does not run. "
            "Call the address from which it loads its data, or a service that renders pages."
        )
    return words


async def _document_text(file: File) -> str:
    found = await from_reader(file, reading.text_of(file))
    if not found.text.strip() and found.scanned:
        what = "a picture" if file.kind == "image" else "a scan"
        raise _no_words(f"{quote(file.name)} is {what}, and has no text to read. {_ATTACH}")
    return found.marked_text


def _no_words(message: str) -> StepError:
    return StepError(message, cause="the reply has no words to read", retry=False)
