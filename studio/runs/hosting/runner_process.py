"""The child process of `serve`."""

import asyncio
import os
import signal
import sys
import threading
from collections.abc import Callable

from studio.cli import collect_less, set_up


def _listen(stop: Callable[[], object]) -> None:
    if os.read(sys.stdin.fileno(), 1):
        stop()
        os.read(sys.stdin.fileno(), 1)
    # `serve` is gone, and nothing may go on spending behind its back.
    os._exit(1)


async def _run() -> None:
    from studio.runs.hosting.runner import Runner
    from studio.triggers.schedules import keep_schedules

    runner, loop = Runner(), asyncio.get_running_loop()

    def stop(*signalled: object) -> None:
        loop.call_soon_threadsafe(runner.stopping.set)

    # A service manager signals every process of the service, not only the first.
    signal.signal(signal.SIGTERM, stop)
    threading.Thread(target=_listen, args=(stop,), daemon=True).start()
    await asyncio.gather(runner.serve(), keep_schedules(runner.stopping))


if __name__ == "__main__":
    collect_less()
    set_up()
    asyncio.run(_run())
