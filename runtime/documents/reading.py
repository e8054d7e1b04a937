"""Asks a reader's process about a document.

Each function gives a future: take its `result()`, or await it through `asyncio.wrap_future`. It raises a Refusal
whose text says what is wrong with the file, and what to do.
"""

from concurrent.futures import Future
from functools import partial

from runtime.documents import contents
from runtime.documents.file import File
from runtime.documents.pages import LONGEST_SIDE, DocumentText, Page
from runtime.subprocesses import read_in_pool


def text_of(file: File, encoding: str | None = None) -> Future[DocumentText]:
    return read_in_pool(partial(contents.text_of, file, encoding))


def pages_of(file: File) -> Future[list[Page]]:
    """All that it shows, in order: a mail has its attachments after its text. Nothing is drawn yet."""
    return read_in_pool(partial(contents.pages_of, file))


def picture_of(file: File, number: int, side: int = LONGEST_SIDE) -> Future[bytes]:
    """The picture at that place among its pages, from 1, as a JPEG whose longer side has at most so many pixels."""
    return read_in_pool(partial(contents.picture_of, file, number, side))


def one_page_of(file: File) -> Future[bytes]:
    """The page that the file stands for, as a PDF of its own."""
    return read_in_pool(partial(contents.one_page_of, file))


def page_digests(file: File, texts: list[str]) -> Future[list[str | None]]:
    """For each page of a PDF with those texts, a digest of its own content, or None if there is no sure one."""
    return read_in_pool(partial(contents.page_digests, file, texts))


def markdown_of(html: str, address: str | None = None) -> Future[str]:
    """A web page's words and tables. `address` is the page's own, from which its links start."""
    return read_in_pool(partial(contents.markdown_of, html, address))
