"""Reads users' files in other processes, so that one which makes its reader crash, swell or hang harms nothing else."""

import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from subprocess import DEVNULL, PIPE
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
# Windows has none, and so only the limits that the parent keeps.
_HAS_TIMERS = hasattr(signal, "setitimer")
_ADVICE = "Split it into smaller files, or save it again from the program that made it."

Result = TypeVar("Result")


class ReaderStopped(Refusal):
    """The process crashed, or was ended at a limit."""


class _Reader:
    def __init__(self) -> None:
        import psutil

        command = [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
        # In a session of its own, Ctrl-C does not end it under a run that is pausing.
        self._process = psutil.Popen(
            command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, env=environment, start_new_session=True
        )
        self._passed_limit: str | None = None
        self.idle_since = time.monotonic()

    @property
    def is_alive(self) -> bool:
        return not self._passed_limit and self._process.poll() is None

    @property
    def memory(self) -> int:
        import psutil

        with suppress(psutil.NoSuchProcess):
            return int(self._process.memory_info().rss)
        return 0

    def call(self, job: Callable[[], Result]) -> Result:
        is_over = threading.Event()
        threading.Thread(target=self._watch, args=[is_over], name="reader's limits", daemon=True).start()
        try:
            pickle.dump(job, self._process.stdin)
            self._process.stdin.flush()
            outcome: Result | Refusal = pickle.load(self._process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            raise ReaderStopped(f"{self._why_it_ended()} {_ADVICE}") from None
        finally:
            is_over.set()
        if isinstance(outcome, Refusal):
            raise outcome
        return outcome

    def _watch(self, is_over: threading.Event) -> None:
        deadline = time.monotonic() + MAX_SECONDS
        while not (self._passed_limit or is_over.wait(_WATCH_EVERY)):
            if self.memory > MAX_MEMORY:
                self._passed_limit = f"{MAX_MEMORY >> 20:,} MB of memory"
            elif time.monotonic() > deadline:
                self._passed_limit = f"{MAX_SECONDS} seconds"
        if self._passed_limit:
            self._kill()

    def _why_it_ended(self) -> str:
        status = self._process.wait()
        if self._passed_limit:
            return f"Reading the file takes more than {self._passed_limit}."
        if _HAS_TIMERS and status == -signal.SIGPROF:
            return "Reading one of its pages does not come to an end."
        return "The file is damaged, or far larger than it seems."

    def _kill(self) -> None:
        import psutil

        with suppress(psutil.NoSuchProcess):
            self._process.kill()

    def close(self) -> None:
        self._kill()
        with suppress(OSError), self._process:
            pass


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
    _set_timer("ITIMER_PROF", seconds)
    try:
        yield
    finally:
        _set_timer("ITIMER_PROF", 0)


def _set_timer(name: str, seconds: float) -> None:
    if _HAS_TIMERS:
        signal.setitimer(getattr(signal, name), seconds)


def serve() -> None:
    results = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    # What a library prints must not get among the results.
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    while True:
        job: Callable[[], Any] = pickle.load(sys.stdin.buffer)
        # In case the parent dies, and so cannot end a job that hangs.
        _set_timer("ITIMER_REAL", 2 * MAX_SECONDS)
        try:
            outcome = job()
        except Refusal as refusal:
            outcome = refusal
        pickle.dump(outcome, results)
        results.flush()
        _set_timer("ITIMER_REAL", 0)
        del job, outcome
