"""Writing a file whole or not at all. It loads no Django, so that scripts can use it too."""

import errno
import os
import secrets
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

OWN_FILES = Path("/proc/self/fd")
# A part that is being written changes far more often.
ABANDONED_AFTER_SECONDS = 3600


@contextmanager
def whole_file(path: Path, mode: int = 0o666) -> Iterator[BinaryIO]:
    """What is written takes the path's place once all of it is on disk. A failure leaves what was there, and no part.

    `mode` is for a new file: one that is replaced keeps its own. Links are followed.
    """
    if path.exists() and not path.is_file():
        # A pipe or a device, such as /dev/stdout, must not be replaced.
        with path.open("wb") as file:
            yield file
        return
    path = Path(os.path.realpath(path))
    if path.exists() and not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(path))
    part = path.with_name(f"loopstudio-{secrets.token_hex(8)}.part")
    try:
        nameless = _open_nameless(path.parent, mode)
        with nameless or open(part, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
            if nameless:
                # Without a `dir_fd`, which an absolute path ignores, Python would not follow this link.
                os.link(OWN_FILES / str(file.fileno()), part, src_dir_fd=file.fileno())
        with suppress(FileNotFoundError):
            part.chmod(stat.S_IMODE(path.stat().st_mode))
        part.replace(path)
        _sync_folder(path.parent)
    except OSError as error:
        if error.filename == str(part):
            error.filename, error.filename2 = str(path), None
        raise
    finally:
        with suppress(OSError):
            part.unlink()


def is_abandoned_part(path: Path) -> bool:
    """What a process left that was killed as it wrote, on a file system without nameless files."""
    with suppress(OSError):
        return path.match("loopstudio-*.part") and path.stat().st_mtime < time.time() - ABANDONED_AFTER_SECONDS
    return False


def _sync_folder(folder: Path) -> None:
    """So that the new name outlasts a power cut too. Windows cannot open a folder, and some file systems refuse."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _open_nameless(folder: Path, mode: int) -> BinaryIO | None:
    """A file that not even a killed process leaves behind. Most of Linux's local file systems have those."""
    if hasattr(os, "O_TMPFILE") and OWN_FILES.exists():
        with suppress(OSError):
            return os.fdopen(os.open(folder, os.O_TMPFILE | os.O_WRONLY, mode), "wb")
    return None
