"""Hosts the studio's runs, in a process of its own, so that a busy loop never stalls the pages."""

import asyncio
import logging
from contextlib import suppress

from django.db import DatabaseError

from runtime.clients import close_clients
from runtime.errors import JournalError
from studio.runs.hosting.host import GRACE_SECONDS, Host
from studio.runs.lifecycle import sweep
from studio.runs.threads import off_loop

logger = logging.getLogger(__name__)

SWEEP_SECONDS = 0.1


class Runner:
    def __init__(self) -> None:
        self.hosts: dict[Host, asyncio.Task[None]] = {}
        self.stopping = asyncio.Event()

    async def serve(self) -> None:
        """Takes up every run that has no owner, until `stopping` is set."""
        complaint = ""
        while not self.stopping.is_set():
            try:
                for lease in await off_loop(sweep, {host.lease.run_id for host in self.hosts}):
                    host = Host(lease)
                    self.hosts[host] = asyncio.create_task(self._advance(host))
                complaint = ""
            except DatabaseError as error:
                if str(error) != complaint:
                    logger.error("Runs cannot be taken up for now: %s", error)
                complaint = str(error)
            with suppress(TimeoutError):
                await asyncio.wait_for(self.stopping.wait(), SWEEP_SECONDS)
        await self._hand_back()

    async def _advance(self, host: Host) -> None:
        try:
            await host.advance()
        except JournalError as error:
            logger.error("Run %s has stopped. %s", host.lease.run_id, error)
        finally:
            del self.hosts[host]

    async def _hand_back(self) -> None:
        for host in self.hosts:
            host.hand_back()
        if self.hosts:
            logger.warning("Stopping once the calls in flight have finished, or in %s s.", GRACE_SECONDS)
            await asyncio.wait(self.hosts.values(), timeout=GRACE_SECONDS)
        for host in self.hosts:
            host.abandon_calls()
        await asyncio.gather(*self.hosts.values())
        await close_clients()
