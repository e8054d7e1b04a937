"""What PostgreSQL is stricter about than SQLite, or has less of."""

from concurrent.futures import ThreadPoolExecutor

import httpx2

from tests.flows import flow, llm
from tests.product import PATIENCE, eventually

CALLERS = 20


def test_a_filter_with_nul_is_refused_in_words(transactional_db, admin_user, client):
    client.force_login(admin_user, "django.contrib.auth.backends.ModelBackend")
    assert "cannot be read" in client.get("/admin/workspaces/workspace/?name=%00", follow=True).text


def test_a_wrong_password_is_counted_whatever_a_proxy_calls_its_sender(db, client, settings):
    settings.AXES_FAILURE_LIMIT = 2
    guess = {"data": {"username": "ann", "password": "guess"}, "content_type": "application/json"}
    assert [client.post("/api/session/", **guess, REMOTE_ADDR="unknown").status_code for _ in range(2)] == [400, 429]


def test_callers_who_wait_for_a_webhooks_run_hold_no_connection_each(server, product, gate):
    address = f"/api/flows/{server.add_flow(flow(llm('say', 'hold')))}/"
    server.post(f"{address}publish/").raise_for_status()
    hook = server.post(f"{address}triggers/", json={"kind": "webhook"}).json()["url"]
    connections = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()"

    with httpx2.Client(timeout=PATIENCE, trust_env=False) as caller, ThreadPoolExecutor(CALLERS) as pool:
        answers = pool.map(lambda _: caller.post(hook, params={"wait": 300}), range(CALLERS))
        gate.wait_for(CALLERS)
        eventually(lambda: product.sql(connections)[0][0] < CALLERS)
        gate.open()
        assert [answer.json()["status"] for answer in answers] == ["succeeded"] * CALLERS
