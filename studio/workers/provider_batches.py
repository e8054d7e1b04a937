"""Looks after the provider batches that are due: for a runner all the time, and for a command once."""

import asyncio
import logging
import uuid
from collections.abc import Awaitable, Callable
from contextlib import suppress

from django import db
from django.db.models import Q

from runtime.control import abandon
from runtime.errors import JournalError
from runtime.network.clients import close_clients
from studio.execution.cancelled_runs import CancelledExecutor, claim_cancelled
from studio.execution.provider_batches.collecting import collect, due_batches
from studio.execution.threads import off_loop
from studio.runs.models import ENDED, ProviderBatch, Run
from studio.runs.models.provider_batches import OPEN

logger = logging.getLogger(__name__)

LOOK_SECONDS = 0.5
# A provider that hangs holds one for a minute.
MOST_AT_ONCE = 16

Job = Callable[[uuid.UUID], Awaitable[None]]


async def keep_collecting(stopping: asyncio.Event) -> None:
    going: dict[uuid.UUID, asyncio.Task[None]] = {}
    while not stopping.is_set():
        going = {key: task for key, task in going.items() if not task.done()}
        # The runner's sweep reports a database that is away.
        with suppress(db.Error):
            for key, job in await off_loop(_jobs, Q(), Q()):
                if key not in going and len(going) < MOST_AT_ONCE:
                    going[key] = asyncio.create_task(_perform(job, key))
        with suppress(TimeoutError):
            await asyncio.wait_for(stopping.wait(), LOOK_SECONDS)
    await abandon(list(going.values()))


def collect_for(run_id: uuid.UUID) -> None:
    """For a command or a script, beside which no runner may be going: it settles what its flow's ended runs have left.

    The batches of unfinished runs are left alone, since their end would queue those runs for a studio.
    """
    flow = Run.objects.filter(pk=run_id).values("flow")
    batches, runs = Q(run__flow__in=flow, run__status__in=ENDED), Q(flow__in=flow)

    async def settle() -> None:
        try:
            # A cancelled run's turn comes once its batches have ended.
            for _ in range(2):
                for key, job in await off_loop(_jobs, batches, runs):
                    await _perform(job, key)
        finally:
            await close_clients()

    with suppress(db.Error):
        if _jobs(batches, runs):
            asyncio.run(settle())


def _jobs(batches: Q, runs: Q) -> list[tuple[uuid.UUID, Job]]:
    due = due_batches().filter(batches).values_list("pk", flat=True)[: 4 * MOST_AT_ONCE]
    still_out = ProviderBatch.objects.filter(stage__in=OPEN, run__has_unread_answers=True).values("run")
    cancelled = Run.objects.filter(runs, has_unread_answers=True).order_by().exclude(pk__in=still_out)
    return [*((key, _collect) for key in due), *((key, _replay) for key in cancelled.values_list("pk", flat=True))]


async def _collect(batch_id: uuid.UUID) -> None:
    await collect(batch_id, off_loop)


async def _replay(run_id: uuid.UUID) -> None:
    if lease := await off_loop(claim_cancelled, run_id):
        await CancelledExecutor(lease).advance()


async def _perform(job: Job, key: uuid.UUID) -> None:
    try:
        await job(key)
    except (db.Error, JournalError) as error:
        logger.warning("A provider's batch is left for later. %s", error)
    except Exception:
        # It would otherwise end the process that executes every run.
        logger.exception("A provider's batch is left for later.")
