"""A served run: its stream, its controls and its rows."""

import json
from socket import create_connection

import jsonschema
import pytest
from websockets.exceptions import InvalidStatus

from tests.flows import each, flow, llm, loop, output, text
from tests.model_server import Reply
from tests.product import PASSWORD, PATIENCE, USERNAME, eventually

ASK = each(llm("ask", "{{ item }}"), on_error="continue", concurrency=2)
ENDLESS = flow(loop("outer", 1000, loop("inner", 1000, text("t", "x"))))


def until(socket, wanted):
    messages = [json.loads(socket.recv(PATIENCE))]
    while not wanted(messages[-1]):
        messages.append(json.loads(socket.recv(PATIENCE)))
    return messages


def counts(run, *names):
    return tuple(run["loops"].get("each", {}).get(name) for name in names)


def rows(server, run_id, **query):
    return server.get(f"/api/runs/{run_id}/iterations/", params=query).raise_for_status().json()


@pytest.mark.parametrize("owner", ["studio", "command"])
def test_a_snapshot_and_the_changes_after_it_equal_the_database(product, server, model, gate, owner):
    inputs = {"rows": ["a", "hold 1", "hold 2", *map(str, range(40)), ""]}
    process, run_id = product.begin(ASK, inputs) if owner == "command" else (None, server.begin(ASK, inputs))
    eventually(lambda: counts(server.run(run_id), "succeeded", "running") == (1, 2))
    with server.socket(run_id) as socket:
        [snapshot] = until(socket, bool)
        assert (snapshot["status"], counts(snapshot, "total", "running", "queued")) == ("running", (44, 2, 41))
        cells = list(server.get(f"/api/runs/{run_id}/map/").json()["cells"])
        gate.open()
        messages = [json.loads(message) for message in socket]
    for message in messages:
        assert not message["overflow"] and sum(counts(message, "succeeded", "failed", "running", "queued")) == 44
        for change in message["iterations"]:
            cells[change["iteration"][0]] = change["status"][0]
    assert "".join(cells) == server.get(f"/api/runs/{run_id}/map/").json()["cells"] == "s" * 43 + "f"
    assert (messages[-1]["status"], socket.close_code) == ("partial", 1000)
    with server.socket(run_id) as late:
        assert [json.loads(message)["loops"] for message in late] == [messages[-1]["loops"]]
    if process:
        process.communicate(timeout=PATIENCE)


def test_a_socket_needs_a_token_or_a_cookie_from_our_own_pages(server):
    run_id = server.begin(flow())
    csrf = server.get("/api/session/").cookies["csrftoken"]
    login = {"username": USERNAME, "password": PASSWORD}
    session = server.post("/api/session/", json=login, headers={"X-CSRFToken": csrf}).cookies["loopstudio_session"]
    cookie = {"Cookie": f"loopstudio_session={session}"}
    with server.socket(run_id, cookie, origin=server.url) as socket:
        assert until(socket, bool)
    refused = [
        (run_id, {}, server.url),
        (run_id, {"Authorization": "Token wrong"}, None),
        (run_id, cookie, None),
        (run_id, cookie, "http://elsewhere.example"),
        ("no-run", None, None),
        ("too/deep", None, None),
    ]
    for wanted, headers, origin in refused:
        with pytest.raises(InvalidStatus, match="403"):
            server.socket(wanted, headers, origin=origin).close()


def test_a_pause_keeps_the_calls_in_flight_and_resuming_goes_on(server, model, gate):
    run_id = server.begin(ASK, {"rows": ["hold 1", "hold 2", *(f"later {n}" for n in range(998))]})
    gate.wait_for(2)
    server.post(f"/api/runs/{run_id}/pause/").raise_for_status()
    gate.open()
    paused = server.settled(run_id)
    assert (paused["status"], paused["reason"]) == ("paused", "Someone paused it.")
    assert counts(paused, "succeeded", "running") == (len(model.prompts), 0)
    done = len(model.prompts)
    server.post(f"/api/runs/{run_id}/resume/", json={"max_tokens": 15 * (done + 4)}).raise_for_status()
    assert "cap" in server.settled(run_id)["reason"]
    assert done < len(model.prompts) == len(set(model.prompts))


def test_a_cancel_abandons_the_calls_in_flight_and_a_retry_reuses_the_rest(server, model, gate):
    run_id = server.begin(ASK, {"rows": ["a", "hold 1", "hold 2", "d"]})
    gate.wait_for(2)
    assert "still going" in server.post(f"/api/runs/{run_id}/retry/").json()["error"]
    server.post(f"/api/runs/{run_id}/cancel/").raise_for_status()
    cancelled = server.settled(run_id)
    assert (cancelled["status"], list(cancelled["variables"]), len(cancelled["steps"])) == ("cancelled", ["rows"], 1)
    assert [row["status"] for row in rows(server, run_id)["results"]] == ["succeeded", *["not_run"] * 3]
    assert server.post(f"/api/runs/{run_id}/resume/").status_code == 400
    gate.open()
    forecast = server.post(f"/api/runs/{run_id}/retry/", json={"dry_run": True}).json()
    assert (forecast["reused"], forecast["calls"]) == (1, {"ask": 3})
    again = server.settled(server.post(f"/api/runs/{run_id}/retry/").json()["id"])
    assert (again["status"], again["retry_of"], model.prompts.count("a")) == ("succeeded", run_id, 1)


def test_a_small_run_finishes_beside_a_busy_one_which_can_still_be_cancelled(server):
    busy = server.begin(ENDLESS)
    eventually(lambda: server.run(busy)["loops"])
    assert server.settled(server.begin(ASK, {"rows": ["a"]}))["output"] == ["re: a"]
    assert server.post(f"/api/runs/{busy}/cancel/").json()["status"] == "running"
    assert server.settled(busy)["status"] == "cancelled"


def test_rows_are_paged_and_filtered_whether_or_not_they_have_begun(server):
    items = ["x" if n in (3, 5, 7) else str(n).zfill(500) for n in range(300)]
    document = each(text("n", "{{ item | int }}"), on_error="continue", max_failures=2, limit=200)
    run = server.settled(server.begin(document, {"rows": items}))
    assert counts(run, "total", "source_total", "succeeded", "failed", "queued") == (200, 300, 5, 3, 192)
    page = rows(server, run["id"], offset=30, limit=100)
    assert (page["count"], [row["item"] for row in page["results"]]) == (200, items[30:130])
    assert [row["iteration"] for row in server.get(page["next"]).json()["results"]] == [[n] for n in range(130, 200)]
    idle = rows(server, run["id"], status="not_run", offset=1, limit=1)
    assert (idle["count"], idle["results"][0]["iteration"]) == (192, [9])
    [failure] = server.get(f"/api/runs/{run['id']}/failures/").json()
    by_cause = rows(server, run["id"], cause=failure["cause"], offset=1)
    assert (failure["count"], [row["iteration"] for row in by_cause["results"]]) == (3, [[5], [7]])
    assert rows(server, run["id"], status="queued")["count"] == 0
    assert rows(server, run["id"], status="failed", offset=10**30)["results"] == []


def test_inner_loops_and_steps_are_found_by_their_path(server):
    document = each(loop("inner", "{{ item }}", text("t", "{{ item | int }}")), text("u", "!"), on_error="continue")
    run_id = server.settled(server.begin(document, {"rows": [["1"], [], ["2", "x", "4"]]}))["id"]

    def steps(**query):
        page = server.get(f"/api/runs/{run_id}/steps/", params=query).raise_for_status().json()
        return page["count"], [(step["node"], step["iteration"], step["output"]) for step in page["results"]]

    assert [(row["iteration"], row["item"]) for row in rows(server, run_id, loop="inner", parent="2")["results"]] == [
        ([2, 0], "2"),
        ([2, 1], "x"),
        ([2, 2], "4"),
    ]
    assert steps(node="t") == (3, [("t", [0, 0], "1"), ("t", [2, 0], "2"), ("t", [2, 1], None)])
    assert steps(iteration="2,0") == steps(iteration="[2, 0]") == (1, [("t", [2, 0], "2")])
    assert steps(offset=3, limit=2) == (10, [("u", [0], "!"), ("inner", [1], [])])


def test_a_large_output_is_streamed_from_its_own_address(server):
    document = each(
        text("t", "{{ ([item] * 600000) | join }}", output_file="out/{{ item }}.html"), then=[output("{{ each }}")]
    )
    run = server.settled(server.begin(document, {"rows": ["a", "b"]}))
    assert (run["output"], run["variables"]) == (None, None)
    assert server.get(run["output_url"]).json() == ["a" * 600_000, "b" * 600_000]
    assert list(server.get(run["variables_url"]).json()) == ["rows", "loop_errors", "loop_outputs"]
    file = server.get(f"/api/runs/{run['id']}/files/{run['files'][1]}")
    assert (file.text, file.headers["Content-Disposition"]) == ("b" * 600_000, 'attachment; filename="b.html"')
    assert server.get(f"/api/runs/{run['id']}/export/").text.count("succeeded") == 2


def test_a_body_past_the_limit_is_refused_before_it_is_read(server):
    with create_connection((server.base_url.host, server.base_url.port), PATIENCE) as connection:
        connection.sendall(b"POST /api/flows/ HTTP/1.1\r\nHost: localhost\r\nContent-Length: 999999999999\r\n\r\n")
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


def test_responses_fit_the_published_schema(server, model):
    model.answer = lambda prompt: Reply(400) if prompt == "b" else prompt
    run = server.settled(server.begin(each(llm("ask", "{{ item }}")), {"rows": ["a", "b", "c"]}))
    api = strict(server.get("/api/schema/", headers={"Accept": "application/json"}).json())
    lists = "/api/flows/", "/api/runs/", "/api/kinds/", "/api/session/", "/api/flows/{id}/"
    for path in *lists, *(f"/api/runs/{{id}}/{part}" for part in ("", "iterations/", "steps/", "map/", "failures/")):
        schema = api["paths"][path]["get"]["responses"]["200"]["content"]["application/json"]["schema"]
        body = server.get(path.format(id=run["flow" if "flows" in path else "id"])).raise_for_status().json()
        jsonschema.validate(body, {**schema, "components": api["components"]})


def strict(part):
    """An OpenAPI 3.0 schema as JSON Schema, in which an object has no properties but those listed."""
    if not isinstance(part, dict):
        return [strict(entry) for entry in part] if isinstance(part, list) else part
    schema = {key: strict(value) for key, value in part.items()}
    if schema.get("type") == "object" and "properties" in schema:
        schema["additionalProperties"] = False
    return {"anyOf": [schema, {"type": "null"}]} if schema.get("nullable") else schema
