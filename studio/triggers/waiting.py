"""Webhooks' callers who wait for their runs. However many there are, one query looks for them all."""

import asyncio
import uuid
from contextlib import suppress

from studio.execution.threads import PASSING_FAULTS, off_loop
from studio.runs.models import MOVING, Run

LOOK_SECONDS = 0.1


class Lookout:
    _next_look: asyncio.Task[set[uuid.UUID]]

    def __init__(self) -> None:
        self._asked: set[uuid.UUID] = set()

    async def until_stopped(self, run_id: uuid.UUID, seconds: int) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while await self._is_moving(run_id):
                    pass

    async def _is_moving(self, run_id: uuid.UUID) -> bool:
        if not self._asked:
            self._next_look = asyncio.create_task(self._look())
        self._asked.add(run_id)
        return run_id in await asyncio.shield(self._next_look)

    async def _look(self) -> set[uuid.UUID]:
        try:
            await asyncio.sleep(LOOK_SECONDS)
        finally:
            asked, self._asked = self._asked, set()
        try:
            return await off_loop(_moving, asked)
        except PASSING_FAULTS:
            # The runs outlast a restart of the database, and so do their callers.
            return asked


def _moving(runs: set[uuid.UUID]) -> set[uuid.UUID]:
    return set(Run.objects.filter(pk__in=runs, status__in=MOVING).values_list("pk", flat=True))
