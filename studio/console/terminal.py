"""Advances a run in a command's own process, with a progress bar, and answers Ctrl-C and SIGTERM."""

import asyncio
import signal
import sys
from collections.abc import Callable

from django.conf import settings

from runtime.control import abandon
from runtime.network.clients import close_clients
from runtime.usage import Caps
from studio.environment import SECOND_SIGNAL
from studio.execution.executor import Executor
from studio.execution.leases import Lease
from studio.execution.lifecycle import claim_here
from studio.execution.threads import for_run
from studio.runs.models import Status

REDRAW_SECONDS = 0.1
INTERRUPTED = "It was interrupted."


async def advance_here(lease: Lease, note: Callable[[str], None]) -> None:
    executor, loop = Executor(lease), asyncio.get_running_loop()
    signals: list[int] = []

    def interrupted(number: int) -> None:
        signals.append(number)
        executor.pause(INTERRUPTED)
        if len(signals) > 1:
            executor.abandon_calls()
        elif number == signal.SIGINT and sys.stderr.isatty():
            note("Pausing once the calls in flight have finished. Press Ctrl-C again to abandon them.")
        else:
            note(f"Pausing once the calls in flight have finished, or in {settings.STOP_SECONDS} s. {SECOND_SIGNAL}")
            loop.call_later(settings.STOP_SECONDS, executor.abandon_calls)

    stopping = (signal.SIGINT, signal.SIGTERM)
    before = [
        signal.signal(each, lambda number, _: loop.call_soon_threadsafe(interrupted, number)) for each in stopping
    ]
    bars = [asyncio.create_task(_show_progress(lambda: executor))] if sys.stderr.isatty() else []
    try:
        # An answer that arrives just as the run is released queues it again.
        while await executor.advance() == Status.QUEUED:
            again = await for_run(lease, claim_here, lease.run_id, Caps())
            if again is None:
                break
            executor = Executor(again)
            if signals:
                executor.pause(INTERRUPTED)
    finally:
        await abandon(bars)
        await close_clients()
        for each, handler in zip(stopping, before, strict=True):
            signal.signal(each, handler)


async def _show_progress(current: Callable[[], Executor]) -> None:
    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TextColumn("{task.fields[failed]}", style="red"),
        progress.TimeRemainingColumn(),
    )
    bars: dict[str, progress.TaskID] = {}
    with progress.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as display:
        while True:
            journal = current().journal
            for loop, counts in journal.counts.items() if journal else ():
                if loop not in bars:
                    bars[loop] = display.add_task(loop, failed="")
                failed = f"{counts['failed']:,} failed" if counts["failed"] else ""
                done = counts["succeeded"] + counts["failed"]
                display.update(bars[loop], total=counts["total"], completed=done, failed=failed)
            await asyncio.sleep(REDRAW_SECONDS)
