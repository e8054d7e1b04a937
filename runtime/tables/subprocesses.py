"""Reads a file in a process of its own, so that one which makes its reader crash, swell or hang harms nothing else."""

import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import chain
from tempfile import TemporaryFile

from runtime.datasets.indexed import TemporaryDataset
from runtime.tables.table import StoredTable, StreamedTable, TableError, with_rows

MAX_MEMORY = 2 * 2**30
MAX_SECONDS = 180

_WATCH_EVERY = 0.02
_ADVICE = "Split it into smaller files, or save it again from the program that made it."
_turns = threading.Semaphore(2)


def read_in_subprocess(read: Callable[[], StoredTable]) -> StoredTable:
    """`read` is sent by pickle, as its result is. The rows follow as bytes, and stay in the file that they came by."""
    command = [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    with _turns, TemporaryFile() as job, TemporaryFile() as result:
        pickle.dump(read, job)
        job.seek(0)
        with subprocess.Popen(command, stdin=job, stdout=result, stderr=subprocess.DEVNULL, env=environment) as reader:
            try:
                _watch(reader)
            finally:
                reader.kill()
        if reader.returncode:
            raise TableError(f"The file is damaged, or far larger than it seems. {_ADVICE}")
        result.seek(0)
        outcome: tuple[StreamedTable, int, str, int] | TableError = pickle.load(result)
        if isinstance(outcome, TableError):
            raise outcome
        table, length, digest, size = outcome
        kept = os.fdopen(os.dup(result.fileno()), "rb")
        return with_rows(table, TemporaryDataset(kept, result.tell(), length, digest, size))


def _watch(reader: "subprocess.Popen[bytes]") -> None:
    import psutil

    process, deadline = psutil.Process(reader.pid), time.monotonic() + MAX_SECONDS
    while reader.poll() is None:
        with suppress(psutil.NoSuchProcess):
            if process.memory_info().rss > MAX_MEMORY:
                raise TableError(f"Reading the file takes more than {MAX_MEMORY >> 20:,} MB of memory. {_ADVICE}")
        if time.monotonic() > deadline:
            raise TableError(f"Reading the file takes more than {MAX_SECONDS} seconds. {_ADVICE}")
        time.sleep(_WATCH_EVERY)


def serve() -> None:
    try:
        table: StoredTable = pickle.load(sys.stdin.buffer)()
    except TableError as error:
        pickle.dump(error, sys.stdout.buffer)
        return
    rows = table.rows
    pickle.dump((with_rows(table, ()), len(rows), rows.digest, rows.size), sys.stdout.buffer)
    sys.stdout.buffer.writelines(chain(rows.json_pieces(), rows.index_pieces()))
