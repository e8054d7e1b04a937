"""A studio behind a proxy that speaks HTTPS for it."""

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
