"""Calls a script's functions for one run, so that a plain one never holds up the event loop."""

import asyncio
import inspect
import threading
from collections.abc import Callable
from contextlib import suppress
from contextvars import copy_context
from queue import SimpleQueue
from typing import Any

from runtime.errors import Halt

INTERRUPTED = "It was interrupted."
# Coming back through the event loop costs more than a short function does, so a lone call is first waited for in place.
SHORT_CALL_SECONDS = 0.001


class Raised(Exception):
    """Carries the script's exception past the engine, to which some, such as StopIteration, mean something else."""

    def __init__(self, error: Exception) -> None:
        super().__init__(f"{type(error).__name__}: {error}".removesuffix(": "))
        self.error = error


class Job:
    """One call of a plain function, on another thread."""

    __slots__ = ("arguments", "context", "done", "error", "function", "on_done", "value")

    def __init__(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> None:
        self.function, self.arguments, self.context = function, arguments, copy_context()
        self.value: Any = None
        self.error: BaseException | None = None
        self.on_done: Callable[[], object] | None = None
        self.done = threading.Lock()
        self.done.acquire()

    def run(self) -> None:
        try:
            self.value = self.context.run(self.function, *self.arguments)
        except BaseException as error:
            self.error = error
        self.done.release()
        if self.on_done:
            # The run may have been abandoned, and its loop closed.
            with suppress(RuntimeError):
                self.on_done()


class Calls:
    """Every function in flight has a thread of its own: how many there are is up to the loops' `max_workers`.

    Not a ThreadPoolExecutor, whose threads would keep the process alive after Ctrl-C until their functions returned.
    """

    def __init__(self, caller: "SimpleQueue[Job | None] | None" = None) -> None:
        """`caller` leads to the thread that waits for the run, if one does."""
        self.escape: BaseException | None = None
        self._caller = caller
        self._jobs: SimpleQueue[Job | None] = SimpleQueue()
        self._threads = self._busy = 0
        self._waits: set[asyncio.Event] = set()

    async def call(self, function: Callable[..., Any], *arguments: Any, alone: bool) -> Any:
        """Gives what the function returns, or raises Raised or Halt. `alone` says that no other call is in flight."""
        if inspect.iscoroutinefunction(function):
            job = Job(function, arguments)
            job.run()
        else:
            job = await self._on_a_thread(Job(function, arguments), alone)
        if job.error is None and inspect.isawaitable(job.value):
            try:
                job.value = await job.value
            except BaseException as error:
                if isinstance(error, asyncio.CancelledError) and (task := asyncio.current_task()) and task.cancelling():
                    raise
                job.error = error
        if job.error is None:
            return job.value
        if isinstance(job.error, Exception):
            raise Raised(job.error)
        if isinstance(job.error, asyncio.CancelledError):
            raise Raised(RuntimeError("Something that the function awaited was cancelled."))
        self.escape = self.escape or job.error
        self.interrupt()
        raise Halt(INTERRUPTED)

    def interrupt(self) -> None:
        """Stops waiting for the plain functions in flight. A thread cannot be stopped, so they run on unheeded."""
        for wait in self._waits:
            wait.set()

    def close(self) -> None:
        for _ in range(self._threads):
            self._jobs.put(None)

    async def _on_a_thread(self, job: Job, alone: bool) -> Job:
        pooled = not (alone and self._caller)
        if pooled:
            self._busy += 1
            if self._busy > self._threads:
                threading.Thread(target=self._serve, name="loopstudio step", daemon=True).start()
                self._threads += 1
        (self._jobs if pooled or not self._caller else self._caller).put(job)
        if not (alone and job.done.acquire(timeout=SHORT_CALL_SECONDS)):
            await self._wait_for(job)
        # Not in a `finally`: a call that was given up still has its thread.
        self._busy -= pooled
        return job

    async def _wait_for(self, job: Job) -> None:
        loop, wait = asyncio.get_running_loop(), asyncio.Event()
        job.on_done = lambda: loop.call_soon_threadsafe(wait.set)
        if job.done.locked():
            self._waits.add(wait)
            try:
                await wait.wait()
            finally:
                self._waits.remove(wait)
        if job.done.locked():
            raise Halt(INTERRUPTED)

    def _serve(self) -> None:
        for job in iter(self._jobs.get, None):
            job.run()
