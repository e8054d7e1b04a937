"""Reads a file in a process of its own, so that one which makes its reader crash, swell or hang harms nothing else."""

import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from tempfile import TemporaryFile

from runtime.tables.table import Table, TableError

MAX_MEMORY = 2 * 2**30
MAX_SECONDS = 180

_WATCH_EVERY = 0.02
_ADVICE = "Split it into smaller files, or save it again from the program that made it."
_turns = threading.Semaphore(2)


def read_in_subprocess(read: Callable[[], Table]) -> Table:
    """`read` is sent by pickle, as its result is."""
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
        outcome: Table | TableError = pickle.load(result)
    if isinstance(outcome, TableError):
        raise outcome
    return outcome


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
    outcome: Table | TableError
    try:
        outcome = pickle.load(sys.stdin.buffer)()
    except TableError as error:
        outcome = error
    pickle.dump(outcome, sys.stdout.buffer)
