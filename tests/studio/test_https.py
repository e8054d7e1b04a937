"""The names to which a studio answers, and a proxy that speaks HTTPS for it."""

import socket

import httpx2
import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from studio.security import allow_hosts_for, is_known_host
from tests.flows import flow
from tests.product import PASSWORD, USERNAME

PUBLIC = "https://studio.example.com"
PROXIED = {"Host": "studio.example.com", "X-Forwarded-Proto": "https"}


def test_with_its_public_address_the_studio_passes_the_deployment_check_and_keeps_to_https(product):
    product.env["LOOPSTUDIO_URL"] = PUBLIC + "/"
    assert product.command("check", "--deploy", "--fail-level", "WARNING").returncode == 0
    with product.serving() as server:
        assert server.get("/healthz", headers={"Host": "10.0.0.5"}).status_code == 200
        assert server.get("/api/flows/").headers["Location"] == f"{PUBLIC}/api/flows/"
        assert server.get("/", headers=PROXIED | {"Host": "elsewhere.example"}).status_code == 400
        with httpx2.Client(transport=httpx2.HTTPTransport(local_address="127.0.0.2")) as distant_proxy:
            for scheme, status in ("https", 401), ("http", 301):
                headers = PROXIED | {"X-Forwarded-Proto": scheme}
                assert distant_proxy.get(f"{server.url}/api/flows/", headers=headers).status_code == status
        server.headers.update(PROXIED)
        page = server.get("/")
        assert "max-age" in page.headers["Strict-Transport-Security"]
        assert "default-src 'self'" in page.headers["Content-Security-Policy"]

        flow_id = server.add_flow(flow())
        server.post(f"/api/flows/{flow_id}/publish/")
        made = server.post(f"/api/flows/{flow_id}/triggers/", json={"kind": "webhook"}).json()
        assert made["url"].startswith(f"{PUBLIC}/api/hooks/")

        del server.headers["Authorization"]
        csrf = server.get("/api/session/").cookies["csrftoken"]

        def log_in(origin):
            headers = {"Cookie": f"csrftoken={csrf}", "X-CSRFToken": csrf, "Origin": origin}
            return server.post("/api/session/", json={"username": USERNAME, "password": PASSWORD}, headers=headers)

        assert log_in("https://elsewhere.example").status_code == 403
        cookies = log_in(PUBLIC).headers.get_list("Set-Cookie")
        assert len(cookies) == 2 and all("Secure" in cookie for cookie in cookies)


def test_a_public_address_with_a_path_is_refused(product):
    product.env["LOOPSTUDIO_URL"] = f"{PUBLIC}/studio"
    refused = product.command("serve")
    assert refused.returncode == 2 and "without a path" in refused.stderr


def test_a_studio_on_loopback_answers_only_to_the_names_of_loopback(server):
    for host in "localhost:8000", "127.0.0.1", "[::1]:80", "studio.localhost":
        assert server.get("/api/flows/", headers={"Host": host}).status_code == 200
    for path in "/", "/api/session/", "/admin/":
        refused = server.get(path, headers={"Host": "localhost.example"})
        assert refused.status_code == 400 and "LOOPSTUDIO_URL" in refused.json()["error"]
    address = f"ws://elsewhere.example/ws/runs/{server.begin(flow())}/"
    with socket.create_connection(("127.0.0.1", server.base_url.port)) as line, pytest.raises(InvalidStatus):
        connect(address, sock=line, additional_headers=server.login)


@pytest.mark.parametrize(
    "address, public, takes_any", [("127.0.0.5", "", False), ("0.0.0.0", "", True), ("0.0.0.0", PUBLIC, False)]
)
def test_only_a_studio_on_a_network_that_has_no_public_address_answers_to_any_name(
    settings, address, public, takes_any
):
    settings.ALLOWED_HOSTS, settings.PUBLIC_URL = [], public
    allow_hosts_for(address, address)
    assert (is_known_host("studio.internal:8000"), is_known_host(address)) == (takes_any, not public)
