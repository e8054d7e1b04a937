"""Documents as items: one for each file, or one for each page."""

from collections import Counter, deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from dataclasses import replace
from itertools import islice
from typing import Any

from graph.files import file_value, page_value
from graph.problems import Refusal
from graph.values import quote
from graph.wording import suggestion
from runtime.datasets.indexed import DatasetWriter
from runtime.documents.decoding import codec
from runtime.documents.file import File
from runtime.documents.pages import DocumentText
from runtime.documents.reading import page_digests, text_of
from runtime.subprocesses import AT_ONCE, ReaderStopped
from runtime.tables.notes import counted, some
from runtime.tables.table import (
    MAX_UNPACKED,
    Document,
    Reading,
    State,
    StoredTable,
    Table,
    TableError,
    check_row_count,
    with_top,
)

# Each such file holds a reader for seconds.
MOST_STOPPED = 5

_COLUMNS = ("name", "folder", "page", "text", "file", "problem")
_MOST_NOTES = 10


def read_documents(files: Sequence[File], reading: Reading) -> StoredTable:
    if reading.encoding:
        codec(reading.encoding)
    wanted = _without(dict(zip(_distinct_paths(files), files, strict=True)), reading.leave_out or ())
    documents, columns, size, count = [], {"name", "file"}, 0, 0
    with DatasetWriter() as writer:
        for (path, file), found in zip(wanted.items(), _texts(wanted, reading.encoding), strict=True):
            value = file_value(file.digest, file.base_name, file.type, file.size)
            items = list(_items(file, value, found, by_page=reading.format == "pages"))
            check_row_count(count := count + len(items))
            if (size := size + sum(len(item.get("text", "")) for item in items)) > MAX_UNPACKED:
                raise TableError(f"The documents hold more than {MAX_UNPACKED >> 20} MB of text. Give fewer at a time.")
            writer.extend(items)
            columns.update(*items)
            documents.append(_described(Document(path, file, value, len(items)), found))
        rows = writer.finish()
    named, how = [name for name in _COLUMNS if name in columns], Reading(reading.format, reading.encoding)
    return Table(rows, named, _notes(documents), how, documents=documents)


def still_left_out(files: Sequence[File], earlier: Sequence[str]) -> list[str]:
    named = set(earlier)
    return [path for path in _distinct_paths(files) if not named.isdisjoint(with_top([path], files[0].top))]


def left_out_from_now(files: Sequence[File], chosen: Sequence[str], earlier: Sequence[str]) -> list[str]:
    """Those that are chosen among the files, and the earlier ones that are missing this time, and may be back."""
    present = with_top(list(_distinct_paths(files)), files[0].top)
    return sorted({*with_top(chosen, files[0].top), *set(earlier).difference(present)})


def _distinct_paths(files: Sequence[File]) -> Iterator[str]:
    seen = Counter[str]()
    for file in files:
        path = file.path
        while seen[path]:
            seen[file.path] += 1
            path = f"{file.path} ({seen[file.path]})"
        seen[path] += 1
        yield path


def _without(files: dict[str, File], left_out: Sequence[str]) -> dict[str, File]:
    for path in left_out:
        if path not in files:
            raise TableError(f"There is no file {quote(path)} to leave out.{suggestion(path, files)}")
    unwanted = set(left_out)
    return {path: file for path, file in files.items() if path not in unwanted}


def _texts(files: dict[str, File], encoding: str | None) -> Iterator[DocumentText | Refusal]:
    """Only a few are asked for ahead, so that memory stays flat and others get their turn with the readers."""
    jobs = ((path, text_of(file, encoding)) for path, file in files.items())
    ahead: deque[tuple[str, Future[DocumentText]]] = deque(islice(jobs, 2 * AT_ONCE))
    stopped = []
    try:
        while ahead:
            path, job = ahead.popleft()
            ahead.extend(islice(jobs, 1))
            try:
                yield job.result()
            except Refusal as refusal:
                stopped += [quote(path)] * isinstance(refusal, ReaderStopped)
                if len(stopped) > MOST_STOPPED:
                    raise TableError(
                        f"Too many files crash or hang their reader: {some(stopped)}. Take them out."
                    ) from None
                yield refusal
    finally:
        for _, job in ahead:
            job.cancel()


def _items(file: File, value: dict[str, Any], found: DocumentText | Refusal, by_page: bool) -> Iterator[dict[str, Any]]:
    named = {"name": file.base_name} | ({"folder": file.folder} if file.folder else {})
    if not (by_page and file.kind == "pdf" and isinstance(found, DocumentText) and found.pages):
        yield _item(named | ({"page": 1} if by_page else {}), value, found)
        return
    scanned, pictured = set(found.scanned), set(found.pictured)
    for number, (text, digest) in enumerate(zip(found.pages, _digests(file, found.pages), strict=True), 1):
        page = DocumentText([text], [1] * (number in scanned), [1] * (number in pictured))
        yield _item({**named, "page": number}, page_value(value, number, digest), page)


def _digests(file: File, texts: list[str]) -> list[str | None]:
    """In a job of their own, so that a PDF at which they fail is still read."""
    try:
        return page_digests(file, texts).result()
    except ReaderStopped:
        return [None] * len(texts)


def _item(named: dict[str, Any], value: dict[str, Any], found: DocumentText | Refusal) -> dict[str, Any]:
    text, problem = found.marked_text if isinstance(found, DocumentText) else "", _problem(found)
    return named | ({"text": text} if text else {}) | {"file": value} | ({"problem": problem} if problem else {})


def _problem(found: DocumentText | Refusal) -> str | None:
    """A scan has none: it lacks a text, but a model or a person can read it."""
    if isinstance(found, Refusal):
        return str(found)
    if not found.text:
        return None if found.scanned else "It is blank: it has neither text nor pictures."
    return found.missing or None


def _described(document: Document, found: DocumentText | Refusal) -> Document:
    problem = _problem(found)
    if isinstance(found, Refusal) or (problem and not found.text):
        return replace(document, state="unreadable", note=problem or "")
    pages = len(found.pages) if document.file.kind == "pdf" else None
    state: State = "partly" if problem else "text" if found.text else "scan"
    return replace(document, state=state, pages=pages, note=" ".join(filter(None, [problem, *found.notes])))


def _notes(documents: Sequence[Document]) -> list[str]:
    noted = [each for each in documents if each.note]
    notes = [f"{each.path}: {each.note}" for each in noted[:_MOST_NOTES]]
    if more := noted[_MOST_NOTES:]:
        notes.append(f"There are such notes on {counted(len(more), 'more file')}: {some(each.path for each in more)}.")
    if scans := [each.path for each in documents if each.state == "scan"]:
        subject = "is a scan or a photo" if len(scans) == 1 else "are scans or photos"
        notes.append(f"{some(scans)} {subject}, without text. A Model step can take such a file as an attachment.")
    return notes
