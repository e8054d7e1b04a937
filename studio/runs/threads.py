"""A process's one database thread for the runs that it hosts. The ORM never runs on the event loop."""

import asyncio
import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar, TypeVarTuple

from django.db import DatabaseError, OperationalError

from runtime.errors import JournalError
from studio.runs.leases import Lease

logger = logging.getLogger(__name__)

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

RETRY_SECONDS = 1

_thread = ThreadPoolExecutor(1, "database")


async def off_loop(work: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
    return await asyncio.get_running_loop().run_in_executor(_thread, work, *arguments)


async def for_run(lease: Lease, work: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
    """Does work that is safe to repeat. A command gives up at a full disk, with JournalError, and the studio waits.

    Were the studio to start the run again instead, it would pay for the same calls for as long as their results
    did not fit.
    """
    complained = False
    while True:
        try:
            return await off_loop(work, *arguments)
        except FileNotFoundError as error:
            raise JournalError(f"One of the run's files is missing: {error.filename}. Restore it.") from error
        except (OperationalError, OSError) as error:
            if not lease.supervised:
                raise JournalError(f"The run could not be saved: {error}. Check the free disk space.") from error
            if not complained:
                complained = True
                logger.error("Run %s waits until it can be saved: %s. Check the free disk space.", lease.run_id, error)
        except DatabaseError as error:
            raise JournalError(f"The run could not be saved: {error}.") from error
        await asyncio.sleep(RETRY_SECONDS)
