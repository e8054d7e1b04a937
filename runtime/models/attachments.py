"""The files that a model is shown: which are meant, what they hold, and their pictures on the way to a server."""

import asyncio
import base64
import re
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from tempfile import TemporaryFile
from typing import IO, Any

from graph.files import FILE_KEY, content_of, is_file, without_whole_documents
from graph.values import describe, quote
from runtime.context import Attempt
from runtime.documents.file import File
from runtime.documents.pages import LONGEST_SIDE, PicturePage, TextPage
from runtime.documents.reading import pages_of, picture_of, text_of
from runtime.errors import StepError
from runtime.files import Files, from_reader
from runtime.models.missing_parts import ALLOWING
from runtime.models.tokens import picture_tokens

# Anthropic takes 100 pictures and 32 MB in a request, and 50 pages just fit a context of 128,000 tokens.
MOST_PICTURES, LARGEST_MB = 50, 30
# So many items of a step read and draw, or wait for the pacer with their pictures drawn. The others hold nothing yet.
PREPARED_AT_ONCE = 8
# In pixels. At this width a till roll has 60 dots an inch.
NARROWEST = 200
SPLIT = "Read a PDF as one item for each page, or attach fewer files."
OVERLAP = "The next picture goes on from the one before, and they overlap a little. A line in both counts once.\n\n"

_PIECE = 2**16
# A file as `{{ }}` writes it.
_WRITTEN_FILE = re.compile(r'\{"\$file": ?"([0-9a-f]{64})"')


@dataclass(frozen=True)
class Picture:
    file: File
    number: int
    """Its place among the file's pages, from 1."""
    page: PicturePage


Part = str | Picture


def files_in(setting: Any) -> list[dict[str, Any]]:
    """The files that the filled-in setting names. A list may hold lists, so that two expressions can be joined."""
    if setting is None or setting == "":
        return []
    entries = setting if isinstance(setting, list) else [setting]
    files = [file for entry in entries for file in (entry if isinstance(entry, list) else [entry])]
    for file in files:
        if not is_file(file):
            raise StepError(_no_file(file, file is not setting), cause="the attachment is no file", retry=False)
    return files


def _no_file(value: Any, is_in_list: bool) -> str:
    found = f'"attachments" takes a file or a list of files, but {"its list holds" if is_in_list else "it is"}'
    key = next((key for key, inner in value.items() if is_file(inner)), None) if isinstance(value, dict) else None
    if key and is_in_list:
        return f"{found} whole items. Take the file of each, as in {{{{ rows | map(attribute={quote(key)}) }}}}."
    if key:
        return f"{found} a whole item. Add .{key} to the expression, as in {{{{ item.{key} }}}}."
    if isinstance(value, str) and value.lstrip().startswith(("http://", "https://")):
        return f"{found} an address. Fetch it with an HTTP step, and attach that step's body."
    if isinstance(value, str) and _WRITTEN_FILE.search(value):
        return f"{found} a text with a file in it. Write one expression, such as {{{{ [first, second] }}}} for two."
    return (
        f"{found} {describe(value)}. Write a document's file, such as {{{{ item.file }}}}, and put text in the prompt."
    )


def key_of(files: list[dict[str, Any]]) -> list[Any]:
    """All that decides what the model is shown. A name is sent only to tell one text from other files."""
    keys = []
    for file in files:
        named = File(str(file.get("name") or ""), b"", str(file.get("type") or ""))
        as_text = [named.type, *[named.name] * (len(files) > 1)]
        keys.append([*content_of(file), *([] if named.kind in ("pdf", "image") else as_text)])
    return keys


def check_none_is_only_named(texts: Sequence[str], attached: list[dict[str, Any]]) -> None:
    """A model that is given a file's hash in place of its content makes an answer up."""
    named = {digest for text in texts for digest in _WRITTEN_FILE.findall(without_whole_documents(text))}
    if named - {file[FILE_KEY] for file in attached}:
        raise StepError(
            "The prompt holds only a file's name and size, so the model would not see what is in it. "
            "Put the file under Attachments instead, as in {{ item.file }}.",
            cause="a file is in the prompt, and not attached",
            retry=False,
        )


async def parts_of(store: Files, files: list[dict[str, Any]], ends: list[int] | None = None) -> list[Part]:
    """What the model is shown of them, in order. Nothing is drawn yet. `ends` is told where each file's parts end."""
    parts: list[Part] = []
    pictures = size = 0
    for value in files:
        file = await store.find(value)
        pages = await from_reader(file, pages_of(file))
        await _check_nothing_is_lost(file)
        name = f" name={quote(file.name)}" if len(files) > 1 else ""
        for number, page in enumerate(pages, 1):
            if isinstance(page, TextPage):
                parts.append(f"<document{name}>\n{page.text.strip()}\n</document>\n\n")
                size += len(page.text.encode(errors="replace"))
            elif page.width < NARROWEST and page.height == LONGEST_SIDE and not file.type.startswith("image/"):
                message = f"Page {number:,} of {quote(file.name)} is too long for its width to be legible as a picture."
                raise StepError(
                    f"{message} Save it as several pages, or as a PNG.", cause="a page is too long", retry=False
                )
            else:
                parts += [*[OVERLAP] * page.overlaps, Picture(file, number, page)]
                pictures += 1
        if pictures > MOST_PICTURES:
            has = f"{quote(file.name)} has" if len(files) == 1 else "The attachments have at least"
            message = f"{has} {pictures:,} pages, and one call takes at most {MOST_PICTURES} as pictures. {SPLIT}"
            raise StepError(message, cause="too many pages", retry=False)
        _check_size(size)
        # The back of a sheet may be blank, among pages that are not.
        if not pages or (not (file.page and len(files) > 1) and await _is_blank_pdf(file)):
            subject = f"Page {file.page:,} of {quote(file.name)}" if file.page else quote(file.name)
            message = f"{subject} is blank, so there is nothing to show the model. Leave it out."
            raise StepError(message, cause="an attachment is blank", retry=False)
        if ends is not None:
            ends.append(len(parts))
    return parts


async def _check_nothing_is_lost(file: File) -> None:
    """The part that cannot be read may be the very invoice."""
    may_hold_files = await asyncio.to_thread(lambda: file.kind) in ("email", "word")
    if may_hold_files and (unread := (await from_reader(file, text_of(file))).unread):
        advice = f"To go on without that, give it the text in place of the file, and {ALLOWING}."
        message = f"The model would not see all of {quote(file.name)}. {unread[0]} {advice}"
        raise StepError(message, cause="a part of a file cannot be read", retry=False)


async def _is_blank_pdf(file: File) -> bool:
    if await asyncio.to_thread(lambda: file.kind) != "pdf":
        return False
    found = await from_reader(file, text_of(file))
    return not (found.scanned or found.text)


def _check_size(size: int) -> None:
    if size > LARGEST_MB * 10**6:
        message = f"The attachments would make a request of more than {LARGEST_MB} MB, which is the limit. {SPLIT}"
        raise StepError(message, cause="the attachments are too large", retry=False)


@dataclass(eq=False)
class Attachments:
    """The pictures wait in a temporary file and are sent from there, so memory does not grow with the open calls."""

    parts: Sequence[Part] = ()
    on_sent: Callable[[], None] = lambda: None
    file_ends: list[int] = field(default_factory=list)
    """For each file, how many of `parts` belong to it and those before."""
    _spool: IO[bytes] | None = None
    _ends: list[int] = field(default_factory=list)

    @property
    def texts(self) -> list[str]:
        return [part for part in self.parts if isinstance(part, str)]

    @property
    def pictures(self) -> list[Picture]:
        return [part for part in self.parts if isinstance(part, Picture)]

    @property
    def picture_tokens(self) -> int:
        return sum(picture_tokens(picture.page) for picture in self.pictures)

    @property
    def drawn_size(self) -> int:
        """In bytes of Base64."""
        return self._ends[-1] if self._ends else 0

    async def draw(self, before_each: Callable[[], None] = lambda: None) -> None:
        text_size = sum(len(text.encode(errors="replace")) for text in self.texts)
        for picture in self.pictures:
            before_each()
            drawn = await from_reader(picture.file, picture_of(picture.file, picture.number))
            spool = self._spool = self._spool or TemporaryFile()  # noqa: SIM115
            self._ends.append(self.drawn_size + await asyncio.to_thread(spool.write, base64.b64encode(drawn)))
            _check_size(text_size + self.drawn_size)

    def base64_of(self, index: int) -> Iterator[bytes]:
        """In pieces, which were written so lately that reading one waits for no disk."""
        assert self._spool, "the pictures are drawn before they are sent"
        end = self._ends[index]
        for start in range(self._ends[index - 1] if index else 0, end, _PIECE):
            self._spool.seek(start)
            yield self._spool.read(min(_PIECE, end - start))

    def close(self) -> None:
        if self._spool:
            self._spool.close()


NO_ATTACHMENTS = Attachments()


@asynccontextmanager
async def attached(attempt: Attempt, files: list[dict[str, Any]]) -> AsyncIterator[Attachments]:
    places: asyncio.Semaphore = attempt.cache.setdefault("preparing", asyncio.Semaphore(PREPARED_AT_ONCE))
    await places.acquire()
    has_place = True

    def give_up_place() -> None:
        nonlocal has_place
        if has_place:
            has_place = False
            places.release()

    attachments = Attachments(on_sent=give_up_place)
    try:
        attempt.before_paid_call()
        attachments.parts = await parts_of(attempt.files, files, attachments.file_ends)
        yield attachments
    finally:
        give_up_place()
        attachments.close()
