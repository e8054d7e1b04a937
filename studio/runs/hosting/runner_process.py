"""The child process of `serve` on one machine, so that a busy loop never stalls the pages."""

import asyncio
import os
import signal
import sys
import threading
from collections.abc import Callable

from studio.cli import set_up, tune_interpreter

# Here no message says that a run is queued: the sweep finds it.
SWEEP_SECONDS = 0.1


def _listen(stop: Callable[[], object]) -> None:
    if os.read(sys.stdin.fileno(), 1):
        stop()
        os.read(sys.stdin.fileno(), 1)
    # `serve` is gone, and nothing may go on spending behind its back.
    os._exit(1)


async def _run() -> None:
    from studio.runs.hosting.runner import Runner

    runner = Runner(SWEEP_SECONDS)
    # A service manager signals every process of the service, not only the first.
    signal.signal(signal.SIGTERM, lambda *_: runner.stop())
    threading.Thread(target=_listen, args=(runner.stop,), daemon=True).start()
    await runner.work()


if __name__ == "__main__":
    tune_interpreter()
    set_up()
    asyncio.run(_run())
