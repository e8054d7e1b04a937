import asyncio

import pytest

from runtime.network.clients import close_clients
from tests.fuzz.effort import bounded
from tests.product import PATIENCE


@pytest.fixture(autouse=True)
def no_backoff(monkeypatch):
    monkeypatch.setattr("runtime.backoff.FIRST_BACKOFF", 0)


@pytest.fixture
def finish():
    """Runs a coroutine within a case's bounds, on one event loop so that the cases share their clients."""
    with asyncio.Runner() as runner:

        def finish(coroutine):
            with bounded():
                return runner.run(asyncio.wait_for(coroutine, PATIENCE))

        yield finish
        runner.run(close_clients())
