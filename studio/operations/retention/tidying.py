"""The studio prunes by itself, if LOOPSTUDIO_KEEP_DAYS is set."""

import asyncio
import logging
import threading
from contextlib import suppress

from django.conf import settings
from django.db import connection

from studio.operations.exclusion import one_at_a_time
from studio.operations.retention.pruning import Pruned, Pruning

logger = logging.getLogger(__name__)

# Each pass looks at every blob, and at every reference to one.
SECONDS_BETWEEN_PASSES = 6 * 3600


async def keep_tidy(stopping: asyncio.Event) -> None:
    tidying = None
    while settings.KEEP_DAYS and not stopping.is_set():
        if not (tidying and tidying.is_alive()):
            # A daemon, since a shutdown need not wait for a pass.
            tidying = threading.Thread(target=_tidy, name="retention", daemon=True)
            tidying.start()
        with suppress(TimeoutError):
            await asyncio.wait_for(stopping.wait(), SECONDS_BETWEEN_PASSES)


def _tidy() -> None:
    try:
        with one_at_a_time(logger.debug):
            pruned = Pruning(settings.KEEP_DAYS).perform()
        if pruned != Pruned():
            logger.info("Erased %s.", pruned)
    except Exception:
        logger.exception("Old runs and files were not all erased. The next pass goes on with them.")
    finally:
        connection.close()
