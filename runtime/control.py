"""Stopping a run: pauses, caps and outages."""

import asyncio
from collections.abc import Collection
from contextlib import suppress
from typing import Any

from runtime.errors import Halt
from runtime.streaks import FailedCall, no_streaks
from runtime.usage import NO_USAGE, Caps, Usage


class Control:
    """A run and its children share one: they pause together, and the caps are on their total."""

    def __init__(self, caps: Caps | None = None, usage: Usage = NO_USAGE) -> None:
        self.caps = caps or Caps()
        self.usage = usage
        self.reserved = NO_USAGE
        """The estimate of what is at a provider, in batches whose cost is not known yet."""
        self.reason: str | None = None
        self.streaks = no_streaks()
        self.outage: str | None = None
        """Set once a model has been found to fail for everyone."""
        self.blameless: list[FailedCall] = []
        """The calls that had failed for that by then, until their loops have queued them again."""
        self._halted = asyncio.Event()

    def halt(self, reason: str) -> None:
        """Lets the calls in flight finish and starts no more. The first reason stands."""
        self.reason = self.reason or reason
        self._halted.set()

    def halt_for_outage(self, reason: str) -> None:
        """A wrong key fails every model of its connection, so the failures of each are taken back."""
        self.outage = reason
        for streak in self.streaks.values():
            self.blameless += streak.failures
            streak.failures = []
        self.halt(reason)

    def check(self) -> None:
        if self.reason:
            raise Halt(self.reason)

    def check_caps(self) -> None:
        if reason := self.caps.reached_by(self.usage + self.reserved):
            self.halt(reason)
        self.check()

    async def wait(self, seconds: float) -> None:
        """Sleeps, but raises Halt as soon as the run is halted."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._halted.wait()
        self.check()


async def abandon(tasks: Collection[asyncio.Future[Any]]) -> None:
    """Cancels the tasks and waits until they have cleaned up."""
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
