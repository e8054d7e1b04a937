"""Starting and stopping a child process that executes runs, and how `serve` keeps one going."""

import json
import logging
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path

from django.conf import settings

from studio.environment import SAVING_SECONDS
from studio.execution.leases import Lease

logger = logging.getLogger(__name__)

RESTART_SECONDS = 1
POLL_SECONDS = 0.05
STOP, ABANDON = b".", b"!"


class RunnerProcess(subprocess.Popen[bytes]):
    """Its standard input takes STOP and ABANDON, and the pipe's end kills it. Given leases, it executes only those."""

    def __init__(self, leases: Sequence[Lease] = ()) -> None:
        arguments = [json.dumps(asdict(lease), default=str) for lease in leases]
        # From the folder that holds our packages, where no file of the user's hides one of them. In its own
        # session, so that Ctrl-C reaches only its parent, which then stops it in good order.
        super().__init__(
            [sys.executable, "-m", "studio.workers", *arguments],
            stdin=subprocess.PIPE,
            bufsize=0,
            cwd=Path(__file__).parents[2],
            env={**os.environ, "LOOPSTUDIO_HOME": str(settings.HOME)},
            start_new_session=True,
        )

    def tell(self, command: bytes) -> None:
        assert self.stdin
        # It may have ended.
        with suppress(OSError):
            self.stdin.write(command)

    def close(self) -> None:
        assert self.stdin
        self.stdin.close()


class Supervisor:
    def __init__(self) -> None:
        self._stopping = threading.Event()
        self._lock = threading.Lock()
        self._child = RunnerProcess()

    def restart_on_exit(self) -> None:
        while True:
            status = self._child.wait()
            if self._stopping.wait(RESTART_SECONDS):
                return
            logger.error("The runner ended with status %s, and is started again.", status)
            with self._lock:
                if not self._stopping.is_set():
                    self._child.close()
                    self._child = RunnerProcess()

    def stop(self, is_forced: Callable[[], bool]) -> None:
        with self._lock:
            self._stopping.set()
        self._child.tell(STOP)
        deadline = time.monotonic() + settings.STOP_SECONDS
        while self._child.poll() is None and time.monotonic() < deadline and not is_forced():
            time.sleep(POLL_SECONDS)
        self._child.tell(ABANDON)
        with suppress(subprocess.TimeoutExpired):
            self._child.wait(SAVING_SECONDS)
        self._child.close()


@contextmanager
def supervised_runner(is_forced: Callable[[], bool]) -> Iterator[None]:
    """At its end it waits for the calls in flight, until `is_forced`."""
    supervisor = Supervisor()
    threading.Thread(target=supervisor.restart_on_exit, name="supervisor", daemon=True).start()
    try:
        yield
    finally:
        supervisor.stop(is_forced)
