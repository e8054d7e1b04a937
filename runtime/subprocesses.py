"""Reads users' files in other processes, so that one which makes its reader crash, swell or hang harms nothing else."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from multiprocessing.connection import Connection, Pipe
from typing import Any, TypeVar

from graph.problems import Refusal

MAX_MEMORY = 2 * 2**30
MAX_SECONDS = 180
AT_ONCE = 2

_WATCH_EVERY = 0.02
# Starting a process takes as long as reading fifty pages, so one is kept for a while.
_IDLE_SECONDS = 20
# Freed memory seldom goes back to the system, so a process that has grown is not kept.
_LARGEST_KEPT = 200 * 2**20
_ADVICE = "Split it into smaller files, or save it again from the program that made it."

Result = TypeVar("Result")


class ReaderStopped(Refusal):
    """The process crashed, or was ended at a limit."""


class _Reader:
    def __init__(self) -> None:
        import psutil

        command = [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
        self._connection, theirs = Pipe()
        with theirs:
            # In a session of its own, Ctrl-C does not end it under a run that is pausing.
            self._process = psutil.Popen(
                command,
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env=environment,
                start_new_session=True,
            )
        self.idle_since = time.monotonic()

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    @property
    def memory(self) -> int:
        import psutil

        with suppress(psutil.NoSuchProcess):
            return int(self._process.memory_info().rss)
        return 0

    def call(self, job: Callable[[], Result]) -> Result:
        try:
            self._connection.send(job)
            self._watch()
            outcome: Result | Refusal = self._connection.recv()
        except (EOFError, ConnectionError):
            if self._process.wait() == -signal.SIGPROF:
                raise ReaderStopped(f"Reading one of its pages does not come to an end. {_ADVICE}") from None
            raise ReaderStopped(f"The file is damaged, or far larger than it seems. {_ADVICE}") from None
        except BaseException:
            self.close()
            raise
        if isinstance(outcome, Refusal):
            raise outcome
        return outcome

    def _watch(self) -> None:
        deadline = time.monotonic() + MAX_SECONDS
        while not self._connection.poll(_WATCH_EVERY):
            if self.memory > MAX_MEMORY:
                raise ReaderStopped(f"Reading the file takes more than {MAX_MEMORY >> 20:,} MB of memory. {_ADVICE}")
            if time.monotonic() > deadline:
                raise ReaderStopped(f"Reading the file takes more than {MAX_SECONDS} seconds. {_ADVICE}")

    def close(self) -> None:
        self._connection.close()
        if self.is_alive:
            self._process.kill()
        self._process.wait()


_turns = threading.Semaphore(AT_ONCE)


def read_alone(job: Callable[[], Result]) -> Result:
    """For a long job, which gets a process of its own. The job, its result and a Refusal travel by pickle."""
    with _turns, closing(_Reader()) as reader:
        return reader.call(job)


class _Pool:
    def __init__(self) -> None:
        self.threads = ThreadPoolExecutor(AT_ONCE, "reader")
        self._idle: list[_Reader] = []
        self._lock = threading.Lock()
        self._is_sweeping = False

    def call(self, job: Callable[[], Result]) -> Result:
        reader = self._take()
        try:
            return reader.call(job)
        finally:
            self._give_back(reader)

    def _take(self) -> _Reader:
        with self._lock:
            while self._idle:
                if (reader := self._idle.pop()).is_alive:
                    return reader
                reader.close()
        return _Reader()

    def _give_back(self, reader: _Reader) -> None:
        if not reader.is_alive or reader.memory > _LARGEST_KEPT:
            reader.close()
            return
        reader.idle_since = time.monotonic()
        with self._lock:
            self._idle.append(reader)
            if not self._is_sweeping:
                self._is_sweeping = True
                threading.Thread(target=self._sweep, name="idle readers", daemon=True).start()

    def _sweep(self) -> None:
        while True:
            time.sleep(_IDLE_SECONDS / 4)
            with self._lock:
                while self._idle and time.monotonic() - self._idle[0].idle_since > _IDLE_SECONDS:
                    self._idle.pop(0).close()
                if not self._idle:
                    self._is_sweeping = False
                    return


_pool = _Pool()


def read_in_pool(job: Callable[[], Result]) -> Future[Result]:
    """Like `read_alone`, for short jobs, which take turns in a few lasting processes."""
    return _pool.threads.submit(_pool.call, job)


@contextmanager
def cpu_limit(seconds: float) -> Iterator[None]:
    """Inside a job: the system ends the process, also in a library's own code, but not for a busy machine."""
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def serve() -> None:
    connection = Connection(sys.stdin.fileno())
    while True:
        job: Callable[[], Any] = connection.recv()
        # In case the parent dies, and so cannot end a job that hangs.
        signal.alarm(2 * MAX_SECONDS)
        try:
            outcome = job()
        except Refusal as refusal:
            outcome = refusal
        connection.send(outcome)
        signal.alarm(0)
        del job, outcome
