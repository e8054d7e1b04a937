"""A socket is for our own pages, and lasts no longer than its person's access."""

import pytest
from asgiref.sync import sync_to_async
from asgiref.testing import ApplicationCommunicator

from studio.asgi import application
from studio.reports.live.socket import is_our_page
from studio.workspaces.models import Membership
from tests.flows import flow
from tests.product import PATIENCE


@pytest.mark.parametrize(
    ("public", "origin", "ours"),
    [
        ("", "http://inner:8000", True),
        ("", "", False),
        ("", "https://studio.example", False),
        ("https://studio.example", "https://studio.example", True),
        ("https://studio.example", "http://studio.example", False),
        ("https://studio.example", "http://inner:8000", False),
        ("https://studio.example", "https://studio.example.net", False),
    ],
)
def test_a_cookie_counts_only_from_our_own_address(settings, public, origin, ours):
    settings.PUBLIC_URL = public
    assert is_our_page(origin, "inner:8000") is ours


@pytest.mark.parametrize("loss", ["logging out", "losing the role", "being deactivated"])
async def test_an_open_socket_closes_on(loss, transactional_db, editor, django_user_model, monkeypatch):
    monkeypatch.setattr("studio.reports.live.socket.CHECK_SECONDS", 0.01)

    def begin():
        made = editor.post("/api/flows/", {"document": flow()}).json()
        return editor.post(f"/api/flows/{made['id']}/runs/", {}).json()["id"]

    cookie = f"loopstudio_session={editor.cookies['loopstudio_session'].value}".encode()
    headers = [(b"host", b"localhost"), (b"origin", b"http://localhost"), (b"cookie", cookie)]
    path = f"/ws/runs/{await sync_to_async(begin)()}/"
    socket = ApplicationCommunicator(application, {"type": "websocket", "path": path, "headers": headers})
    await socket.send_input({"type": "websocket.connect"})
    assert [(await socket.receive_output(PATIENCE))["type"] for _ in range(2)] == ["websocket.accept", "websocket.send"]
    losses = {
        "logging out": editor.logout,
        "losing the role": lambda: Membership.objects.update(role="reviewer"),
        "being deactivated": lambda: django_user_model.objects.update(is_active=False),
    }
    await sync_to_async(losses[loss])()
    assert (await socket.receive_output(PATIENCE))["code"] == 1008
    await socket.send_input({"type": "websocket.disconnect", "code": 1008})
    await socket.wait(PATIENCE)
