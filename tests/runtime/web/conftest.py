import socket

import pytest

from runtime.network.clients import close_clients
from tests.web_service import WebService


@pytest.fixture(autouse=True)
async def loopback_allowed(monkeypatch):
    monkeypatch.setenv("LOOPSTUDIO_HTTP_ALLOW", "127.0.0.1")
    monkeypatch.setattr("runtime.backoff.FIRST_BACKOFF", 0)
    yield
    await close_clients()


@pytest.fixture
def service():
    with WebService() as service:
        yield service


@pytest.fixture
def other():
    """On another port, which makes it another service."""
    with WebService() as service:
        yield service


@pytest.fixture
def named_service(service, monkeypatch):
    """A URL of `service` with a name in it. No real resolver is asked."""
    found = [(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP, "", service.server_address)]
    monkeypatch.setattr(socket, "getaddrinfo", lambda *question, **options: found)
    return f"http://service.test:{service.server_port}"
