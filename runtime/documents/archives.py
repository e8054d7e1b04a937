"""Zips and folders as the files that are in them."""

import re
import shutil
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile, ZipInfo

from graph.values import quote
from runtime.documents.file import MAX_FILES, MAX_TOTAL_BYTES, DocumentError, File
from runtime.subprocesses import read_alone

DEEPEST_ZIP = 3

# Hidden files and folders, Office's lock files, and what macOS and Windows leave in a folder.
_SYSTEM = re.compile(r"\.[^.].*|~\$.*|__MACOSX|Thumbs\.db|desktop\.ini|Icon\r|\$RECYCLE\.BIN", re.IGNORECASE)
_LOCKED, _UTF_8 = 1 << 0, 1 << 11
_LINK = 0o12
_DAMAGED = "It is damaged, or is no zip. Make or download it again."


def check_amount(count: int, size: int, subject: str = "The files") -> None:
    if count > MAX_FILES:
        raise DocumentError(f"There are more than {MAX_FILES:,} files. Give fewer at a time.")
    if size > MAX_TOTAL_BYTES:
        raise DocumentError(f"{subject} come to more than {MAX_TOTAL_BYTES >> 30} GB. Give fewer at a time.")


def is_system_file(path: str) -> bool:
    return any(map(_SYSTEM.fullmatch, _parts_of(path)))


def _parts_of(path: str) -> list[str]:
    """macOS stores é as two characters, and old Windows programs write backslashes."""
    return [part for part in re.split(r"[/\\]", unicodedata.normalize("NFC", path)) if part.strip(".")]


@contextmanager
def unpacked(files: Sequence[File]) -> Iterator[list[File]]:
    """Each zip's files take its place, and last as long as the block. System files are left out."""
    check_amount(len(files), sum(file.size for file in files))
    loose = [file for file in files if file.folder is None]
    given = loose + _tidied(file for file in files if file.folder is not None)
    others = [file for file in given if file.kind != "zip"]
    if len(others) == len(given):
        yield given
        return
    with TemporaryDirectory(prefix="loopstudio-") as folder:
        unpacking = _Unpacking(Path(folder), len(others), sum(file.size for file in others))
        yield read_alone(partial(unpacking.of, given))


def files_inside(file: File, most_bytes: int) -> list[File]:
    """For a reader's process, and a small zip. Zips inside it stay as they are."""
    with _opened(file) as (archive, entries):
        if len(entries) > MAX_FILES or sum(entry.file_size for entry in entries) > most_bytes:
            raise DocumentError("It unpacks to too much. Give it on its own.")
        try:
            return _tidied([File(_name_of(entry), archive.read(entry), folder="") for entry in entries])
        except Exception:
            raise DocumentError(_DAMAGED) from None


def _tidied(files: Iterable[File]) -> list[File]:
    """In the order of their paths, and without a folder that holds them all, however they were packed."""
    paths = [(_parts_of(file.path) or ["without a name"], file) for file in files if not is_system_file(file.path)]
    is_wrapped = all(len(parts) > 1 and parts[0] == paths[0][0][0] for parts, _ in paths)
    paths.sort(key=lambda each: (list(map(_natural, each[0][:-1])), _natural(each[0][-1])))
    return [
        replace(file, name=parts[-1], folder="/".join(parts[is_wrapped:-1]), top=parts[0] if is_wrapped else "")
        for parts, file in paths
    ]


def _natural(name: str) -> tuple[str, str]:
    """Puts 2 before 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold()), name


@dataclass
class _Unpacking:
    """Runs in a reader's process. A file is written under its number, so no name in a zip becomes a path."""

    folder: Path
    count: int
    size: int
    """Of the files so far."""
    written: int = 0

    def of(self, files: Sequence[File], depth: int = 0) -> list[File]:
        found = []
        for file in files:
            if file.kind != "zip":
                found.append(file)
                continue
            try:
                inside = self._inside(file, depth)
            except _Unreadable as error:
                if len(files) == 1 and not depth:
                    raise DocumentError(f"{quote(Path(file.name).name)} cannot be unpacked. {error}") from None
                # Among other files it is an item, like any that cannot be read.
                found.append(file)
                continue
            place = "" if len(files) == 1 else replace(file, name=Path(file.name).stem).path
            found += (
                replace(each, folder="/".join(filter(None, (place, each.folder))), top=file.top if place else each.top)
                for each in inside
            )
        return found

    def _inside(self, file: File, depth: int) -> list[File]:
        if depth >= DEEPEST_ZIP:
            raise _Unreadable(f"It is inside {DEEPEST_ZIP} other zips.")
        with _opened(file) as (archive, entries):
            # Python unpacks no more of an entry than the size that it declares.
            self.count += len(entries)
            self.size += sum(entry.file_size for entry in entries)
            check_amount(self.count, self.size, "Once unpacked, the files")
            files = [File(_name_of(entry), self._written(archive, entry), folder="") for entry in entries]
        return self.of(_tidied(files), depth + 1)

    def _written(self, archive: ZipFile, entry: ZipInfo) -> Path:
        self.written += 1
        path = self.folder / str(self.written)
        with path.open("wb") as target:
            try:
                with archive.open(entry) as source:
                    shutil.copyfileobj(source, target)
            except NotImplementedError:
                raise _Unreadable("It is packed by a rare method. Unpack it, and give its folder.") from None
            except Exception as error:
                if isinstance(error, OSError) and error.errno:
                    raise DocumentError(
                        f"The zip cannot be unpacked: {error.strerror}. Check the temporary folder."
                    ) from None
                # Each method of packing has its own error for damage. A part of a file must not pass for the whole.
                target.truncate(0)
        return path


class _Unreadable(DocumentError):
    pass


@contextmanager
def _opened(file: File) -> Iterator[tuple[ZipFile, list[ZipInfo]]]:
    with file.open() as content:
        try:
            archive = ZipFile(content)
        except Exception:
            raise _Unreadable(_DAMAGED) from None
        entries = [
            entry
            for entry in archive.infolist()
            if not (_name_of(entry).endswith(("/", "\\")) or entry.external_attr >> 28 == _LINK)
            and not is_system_file(_name_of(entry))
        ]
        if any(entry.flag_bits & _LOCKED for entry in entries):
            raise _Unreadable("It is protected by a password. Unpack it, and give its folder.")
        yield archive, entries


def _name_of(entry: ZipInfo) -> str:
    if not entry.flag_bits & _UTF_8:
        # macOS and Linux write UTF-8 without saying so.
        with suppress(UnicodeError):
            return entry.filename.encode("cp437").decode()
        # In East Asian code pages, a letter's second byte may be that of a backslash.
        return re.sub(r"(?<=[^\0-\x7f])\\", "_", entry.filename)
    return entry.filename
