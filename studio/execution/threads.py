"""A process's database threads for the runs that it executes. The ORM never runs on the event loop."""

import asyncio
import logging
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar, TypeVarTuple

from django.db import DatabaseError, InterfaceError, InternalError, OperationalError, connection

from runtime.errors import JournalError
from studio.execution.leases import Lease, note_outage

logger = logging.getLogger(__name__)

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

RETRY_SECONDS = 1
# How long a command waits for a database server to come back.
SERVER_PATIENCE = 60
# InternalError is PostgreSQL's word for a transaction that stood still too long, and for a standby's refusal to write.
PASSING_FAULTS = (OperationalError, InterfaceError, InternalError)
_FAULTS = (DatabaseError, InterfaceError, OSError)

_thread = ThreadPoolExecutor(1, "database")
_reading_thread = ThreadPoolExecutor(1, "loop outputs")


async def off_loop(work: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
    try:
        return await asyncio.get_running_loop().run_in_executor(_thread, work, *arguments)
    except OperationalError:
        note_outage()
        raise


async def for_run(lease: Lease, work: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
    """Does work that is safe to repeat, even after a commit whose answer was lost.

    A command gives up at a full disk, with JournalError, and the studio waits. Were it to start the run again instead,
    it would pay for the same calls for as long as their results did not fit.
    """
    began = time.monotonic()
    while True:
        try:
            return await off_loop(work, *arguments)
        except _FAULTS as error:
            _raise_unless_passing(error, lease, began)
        await asyncio.sleep(RETRY_SECONDS)


def read_for_run(lease: Lease, query: Callable[[], T]) -> T:
    """As `for_run`, for a thread that may block. Any thread may ask, since the reading thread waits for no other."""
    began = time.monotonic()
    while True:
        try:
            return _reading_thread.submit(query).result()
        except _FAULTS as error:
            if isinstance(error, OperationalError):
                note_outage()
            _raise_unless_passing(error, lease, began)
        time.sleep(RETRY_SECONDS)


def _raise_unless_passing(error: Exception, lease: Lease, began: float) -> None:
    if isinstance(error, FileNotFoundError):
        raise JournalError(f"One of the run's files is missing: {error.filename}. Restore it.") from error
    if not isinstance(error, (*PASSING_FAULTS, OSError)):
        raise JournalError(f"The run could not be saved: {error}.") from error
    is_server = connection.vendor != "sqlite" and not isinstance(error, OSError)
    advice = "Check the database server." if is_server else "Check the free disk space."
    if not (lease.supervised or (is_server and time.monotonic() < began + SERVER_PATIENCE)):
        raise JournalError(f"The run could not be saved: {error}. {advice}") from error
    logger.error("Each run waits until it can be saved: %s. %s", error, advice)
