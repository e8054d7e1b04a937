"""What a viewer is sent: the truth, and for the items that it follows, their text as it comes."""

import json
import threading

import pytest
from websockets.exceptions import ConnectionClosedError

from tests.flows import ask, branch, each, flow, llm, loop, text
from tests.model_server import Reply
from tests.product import PATIENCE, eventually
from tests.runtime.model_runs import setup_lock
from tests.studio.test_live import until

STATE = "seq", "status", "error", "reason", "usage", "cost", "loops", "nodes"


class Viewer:
    """Keeps a run's items as a script would: it reads them once, and again only when a message says to."""

    def __init__(self, server, run_id, loops):
        self.server, self.run_id, self.loops, self.items, self.state = server, run_id, loops, {}, {}

    def fresh(self):
        pages = (self.server.get(f"/api/runs/{self.run_id}/iterations/?loop={loop}").json() for loop in self.loops)
        return begun(row for page in pages for row in page["results"])

    def hear(self, message):
        assert message["seq"] >= self.state.get("seq", 0)
        for counts in message["loops"].values():
            parts = [counts[status] for status in ("succeeded", "failed", "running", "waiting", "queued")]
            assert min(parts) >= 0 and sum(parts) == counts["total"]
        self.state = {name: message[name] for name in STATE}
        changed = {(change["loop"], *change["iteration"]): change["status"] for change in message["iterations"]}
        self.items = self.fresh() if message["overflow"] else self.items | changed


def begun(rows):
    return {
        (row["loop"], *row["iteration"]): row["status"] for row in rows if row["status"] not in ("queued", "not_run")
    }


def test_old_state_plus_messages_equals_fresh_state_though_a_loop_drops_its_rows(server, model):
    go_on = threading.Event()
    # The second attempt fails sooner than the first, so rows that the viewer has seen are gone for good.
    script = setup_lock("a", "b", "c", "hold", Reply(400))

    def answer(prompt):
        reply = script(prompt)
        return go_on.wait(PATIENCE) and Reply(400) if reply == "hold" else reply

    model.answer = answer
    seed = llm("ask", "{{ item }} {{ loop_index }}", guardrail="{{ output != 'x' }}")
    run_id = server.begin(each(loop("inner", 2, seed), max_retries=1), {"rows": ["a", "b", "c"]})
    eventually(lambda: len(model.prompts) == 4)
    viewer = Viewer(server, run_id, ["each", "inner"])
    with server.socket(run_id) as socket:
        viewer.hear(json.loads(socket.recv(PATIENCE)))
        go_on.set()
        messages = [json.loads(message) for message in socket]
    for message in messages:
        viewer.hear(message)
    run = server.run(run_id)
    assert any(message["overflow"] for message in messages)
    assert (viewer.state, viewer.items) == ({name: run[name] for name in STATE}, viewer.fresh())


def texts(message):
    return {step["node"]: step["text"] for step in message["in_flight"] if step["iteration"]}


@pytest.mark.parametrize("owner", ["studio", "command"])
def test_text_streams_to_the_viewer_that_follows_its_item_and_to_no_other(product, server, model, gate, owner):
    words, plain = threading.Semaphore(0), model.answer
    slow = Reply(text="one two three", between=lambda: words.acquire(timeout=PATIENCE))
    model.answer = lambda prompt: slow if prompt == "write" else plain(prompt)
    document, inputs = each(llm("first", "{{ item }}"), llm("second", "write")), {"rows": ["hold"]}
    process, run_id = product.begin(document, inputs) if owner == "command" else (None, server.begin(document, inputs))
    gate.wait_for(1)
    with server.socket(run_id) as follower, server.socket(run_id) as other:
        follower.send(json.dumps({"watch": [[0]]}))
        other.send(json.dumps({"watch": [[1]]}))
        until(follower, lambda message: texts(message) == {"first": ""})
        gate.open()
        for so_far in "one", "one two":
            until(follower, lambda message: texts(message) == {"first": "re: hold", "second": so_far})  # noqa: B023
            words.release()
        assert not any(texts(json.loads(message)) for message in other)
    run = server.settled(run_id)
    assert (run["output"][0]["1"], run["usage"]["total_tokens"]) == ("one two three", 30)
    assert [request.get("stream") for request in model.requests] == [None, True]
    if process:
        process.communicate(timeout=PATIENCE)


def test_a_socket_that_only_listens_streams_nothing_and_a_wrong_request_is_explained(server, model, gate):
    run_id = server.begin(each(llm("ask", "{{ item }}")), {"rows": ["hold", "b"]})
    gate.wait_for(1)
    with server.socket(run_id) as wrong, pytest.raises(ConnectionClosedError, match="iteration paths"):
        wrong.send(json.dumps({"watch": [["first"]]}))
        list(wrong)
    with server.socket(run_id) as socket:
        socket.send("ping")
        gate.open()
        assert [json.loads(message) for message in socket][-1]["status"] == "succeeded"
    assert not any("stream" in request for request in model.requests)


def test_a_trail_has_an_items_steps_exits_and_values_in_brief(commands, editor):
    body = (
        branch("many", "{{ item | length > 1 }}"),
        loop("inner", "{{ item }}", text("t", "{{ ([item] * 1000) | join }}")),
    )
    edges = ["each:body -> many", "many:true -> inner", "many:false -> each", "inner:after -> each"]
    run = commands.run(each(*body, edges=edges), {"rows": [["a"], ["b", "c"]]})

    def trail(path):
        found = editor.get(f"/api/runs/{run['id']}/trail/?iteration={path}").json()
        steps = {step["node"]: (step["port"] or step["status"], step["value"]) for step in found["steps"]}
        return [(item["iteration"], item["total"], item["value"]) for item in found["items"]], steps

    top = {"start": ("succeeded", ""), "each": ("after", "")}
    assert trail("0") == ([([0], 2, "1 item")], {**top, "many": ("false", "false"), "inner": ("skipped", "")})
    assert trail("1")[0] == [([1], 2, "2 items"), ([1, 0], 2, "b")]
    assert trail("1,1")[1] == {
        **top,
        "many": ("true", "true"),
        "inner": ("after", "2 items"),
        "t": ("succeeded", "c" * 200),
    }
    assert trail("7")[1] == top


def test_a_run_gives_the_version_that_it_ran_and_not_the_draft(editor):
    document = flow(text("say", "old"))
    made = editor.post("/api/flows/", {"document": document}).json()
    run = editor.post(f"/api/flows/{made['id']}/runs/", {}).json()
    edited = {"document": flow(text("say", "new")), "revision": made["revision"]}
    assert editor.put(f"/api/flows/{made['id']}/", edited).status_code == 200
    assert editor.get(f"/api/runs/{run['id']}/document/").json() == document


def test_the_socket_of_a_deleted_run_closes_quietly(product, server):
    run_id = server.settled(server.begin(flow(ask("ok", "Go on?"))))["id"]
    with server.socket(run_id) as socket:
        socket.send(json.dumps({"watch": []}))
        product.command("shell", "--command", "Run.objects.all().delete()")
        assert {json.loads(message)["status"] for message in socket} == {"waiting"}
    assert (socket.close_reason, server.log.read_text()) == ("The run has been deleted.", "")
