"""How `serve` keeps a runner going. A byte on the child's standard input stops it; the pipe's end kills it."""

import logging
import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.conf import settings

logger = logging.getLogger(__name__)

RESTART_SECONDS = 1
# Longer than the runner's own wait for calls in flight.
STOP_SECONDS = 15


class Supervisor:
    def __init__(self) -> None:
        self._stopping = threading.Event()
        self._lock = threading.Lock()
        self._child = self._start()

    @staticmethod
    def _start() -> "subprocess.Popen[bytes]":
        # From the folder that holds our packages, where no file of the user's hides one of them. In its own
        # session, so that Ctrl-C reaches only `serve`, which then stops it in good order.
        return subprocess.Popen(
            [sys.executable, "-m", "studio.runs.hosting.runner_process"],
            stdin=subprocess.PIPE,
            bufsize=0,
            cwd=Path(__file__).parents[3],
            env={**os.environ, "LOOPSTUDIO_HOME": str(settings.HOME)},
            start_new_session=True,
        )

    def keep_going(self) -> None:
        while True:
            status = self._child.wait()
            if self._stopping.wait(RESTART_SECONDS):
                return
            logger.error("The runner ended with status %s, and is started again.", status)
            with self._lock:
                if not self._stopping.is_set():
                    self._child = self._start()

    def stop(self) -> None:
        with self._lock:
            self._stopping.set()
        assert self._child.stdin
        with suppress(OSError, subprocess.TimeoutExpired):
            self._child.stdin.write(b".")
            self._child.wait(STOP_SECONDS)
        self._child.stdin.close()


@contextmanager
def supervised_runner() -> Iterator[None]:
    supervisor = Supervisor()
    threading.Thread(target=supervisor.keep_going, name="supervisor", daemon=True).start()
    try:
        yield
    finally:
        supervisor.stop()
