"""A child process that executes runs: those of `serve`, whose pages a busy run would stall, or quarantined ones."""

import asyncio
import json
import os
import signal
import sys
import threading
import uuid
from collections.abc import Callable, Mapping

from studio.cli import set_up, tune_interpreter

# Here no message says that a run is queued: the sweep finds it.
SWEEP_SECONDS = 0.1


def _listen(commands: Mapping[bytes, Callable[[], object]]) -> None:
    while command := os.read(sys.stdin.fileno(), 1):
        commands[command]()
    # The parent is gone, and nothing may go on spending behind its back.
    os._exit(1)


async def _run() -> None:
    from studio.execution.leases import Lease
    from studio.workers.runner import Runner
    from studio.workers.supervisor import ABANDON, STOP

    runner = Runner(SWEEP_SECONDS)
    leases = [Lease(**lease | {"run_id": uuid.UUID(lease["run_id"])}) for lease in map(json.loads, sys.argv[1:])]
    # A service manager signals every process of the service, not only the first.
    signal.signal(signal.SIGTERM, lambda *_: runner.stop())
    threading.Thread(target=_listen, args=({STOP: runner.stop, ABANDON: runner.abandon_calls},), daemon=True).start()
    await (runner.work_only_on(leases) if leases else runner.work())


if __name__ == "__main__":
    tune_interpreter()
    set_up()
    asyncio.run(_run())
