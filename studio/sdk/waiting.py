"""Where a run's event loop is: the caller's own, or one on a thread beside the caller."""

import asyncio
import threading
from collections import Counter
from collections.abc import Callable, Coroutine
from queue import SimpleQueue
from typing import Any, TypeVar

from graph.problems import Refusal
from runtime.network.clients import close_clients
from studio.sdk.calling import Calls, Job
from studio.sdk.errors import RunError
from studio.sdk.script import Ending

T = TypeVar("T")
Runner = Callable[[T, Calls], Coroutine[Any, Any, Ending]]

# After a second Ctrl-C a run has only its last write to make. One that takes longer is stuck in the script's own code.
LAST_WRITE_SECONDS = 2

_runs_on: Counter[asyncio.AbstractEventLoop] = Counter()


async def run_on_this_loop(runner: Runner[T], request: T) -> Ending:
    return _unless_escaping(await _run(runner, request, Calls()))


def run_here(runner: Runner[T], request: T) -> Ending:
    """Blocks until the run has ended, whether or not this thread has an event loop running.

    Meanwhile this thread runs the functions that are in no parallel loop, so that they may use what belongs to it,
    such as an SQLite connection, and Ctrl-C interrupts them.
    """
    jobs: SimpleQueue[Job | None] = SimpleQueue()
    owner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
    loop = owner.get_loop()
    task = loop.create_task(_run(runner, request, Calls(jobs)))
    ended = threading.Event()

    def drive() -> None:
        with owner:
            try:
                loop.run_until_complete(asyncio.wait([task]))
            finally:
                ended.set()
                jobs.put(None)

    def cancel(patience: float | None) -> None:
        if not ended.is_set():
            loop.call_soon_threadsafe(task.cancel)
            ended.wait(patience)

    thread = threading.Thread(target=drive, name="loopstudio run", daemon=True)
    try:
        thread.start()
        for job in iter(jobs.get, None):
            job.run()
    except BaseException:
        try:
            cancel(None)
        finally:
            cancel(LAST_WRITE_SECONDS)
        raise
    ending = _unless_escaping(task.result())
    thread.join()
    return ending


async def _run(runner: Runner[T], request: T, calls: Calls) -> Ending:
    loop = asyncio.get_running_loop()
    _runs_on[loop] += 1
    try:
        return await runner(request, calls)
    except Refusal as refusal:
        raise RunError(str(refusal), refusal.as_json()) from None
    finally:
        calls.close()
        _runs_on[loop] -= 1
        if not _runs_on[loop]:
            del _runs_on[loop]
            await close_clients()


def _unless_escaping(ending: Ending) -> Ending:
    if ending.escape:
        raise ending.escape
    return ending
