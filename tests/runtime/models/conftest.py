import pytest

from runtime.network.clients import close_clients


@pytest.fixture(autouse=True)
async def fresh_connections(monkeypatch):
    """No pace is left over from an earlier server on the same port, and retries do not wait."""
    monkeypatch.setattr("runtime.network.pacer._pacers", {})
    monkeypatch.setattr("runtime.backoff.FIRST_BACKOFF", 0)
    yield
    await close_clients()
