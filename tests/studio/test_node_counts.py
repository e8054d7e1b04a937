"""Each node's counts equal its stored steps, whatever the run has been through."""

from collections import Counter

from studio.execution import lifecycle
from studio.execution.recording.journal import DatabaseJournal
from tests.flows import ask, branch, each, llm, loop, text
from tests.model_server import Reply
from tests.product import PATIENCE, eventually
from tests.runtime.model_runs import setup_lock

TWO_CALLS = each(llm("first", "{{ item[0] }}"), llm("second", "{{ item[1] }}"), concurrency=2, on_error="continue")


def counted(run):
    return {
        (node, status): n
        for node, counts in run["nodes"].items()
        for status, n in counts.items()
        if n and status != "partly_done"
    }


def checked(client, run_id):
    """The counts of a run that is at rest, once they are seen to be those of its steps."""
    run = client.get(f"/api/runs/{run_id}/").json()
    steps = client.get(f"/api/runs/{run_id}/steps/?limit=200").json()["results"]
    assert counted(run) == Counter((step["node"], step["status"]) for step in steps)
    return counted(run)


def test_branches_failures_and_inner_loops_are_counted(commands, editor):
    body = branch("many", "{{ item | length > 1 }}"), loop("inner", "{{ item }}", text("n", "{{ item | int }}"))
    edges = ["each:body -> many", "many:true -> inner", "many:false -> each", "inner:after -> each"]
    run = commands.run(each(*body, edges=edges, on_error="continue"), {"rows": [["1"], ["2", "3"], ["4", "x", "5"]]})
    assert checked(editor, run["id"]) == {
        **{(node, "succeeded"): n for node, n in {"start": 1, "each": 1, "many": 3, "inner": 1, "n": 3}.items()},
        **{("inner", "skipped"): 1, ("inner", "failed"): 1, ("n", "failed"): 1},
    }


def test_an_item_that_waited_is_counted_once(commands, editor):
    run = commands.run(each(llm("draft", "{{ item }}"), ask("ok", "{{ item }}?"), concurrency=3), {"rows": [1, 2, 3]})
    for waiting in 3, 2, 1:
        counts = checked(editor, run["id"])
        assert (counts["draft", "succeeded"], counts["ok", "waiting"], counts["each", "waiting"]) == (3, waiting, 1)
        run = commands.answer(run, "yes")
    assert checked(editor, run["id"])["ok", "succeeded"] == 3


def test_an_item_that_was_paused_halfway_is_counted_once(commands, editor):
    run = commands.run(TWO_CALLS, {"rows": ["ab", "cd", "ef"]}, "--max-tokens", 1)
    assert run["status"] == "paused" and checked(editor, run["id"])["first", "succeeded"] >= 1
    commands.json("resume", run["id"], "--max-tokens", 1000)
    counts = checked(editor, run["id"])
    assert (counts["first", "succeeded"], counts["second", "succeeded"]) == (3, 3)


def test_a_loop_that_tries_again_counts_only_its_last_attempt(commands, editor, model):
    model.answer = setup_lock("fine", Reply(400), "fine")
    run = commands.run(each(loop("inner", 2, llm("ask", "hi")), max_retries=1), {"rows": ["a", "b"]})
    counts = checked(editor, run["id"])
    assert (counts["inner", "succeeded"], counts["ask", "succeeded"], len(counts)) == (2, 4, 4)


def test_a_run_stopped_while_a_loop_drops_its_rows_counts_none_of_them(commands, editor, monkeypatch):
    delete = DatabaseJournal._plan_deletion

    def once_cancelled(journal, *arguments):
        lifecycle.cancel(journal.run_id)
        eventually(lambda: not journal.progress.activity.top.running)
        return delete(journal, *arguments)

    monkeypatch.setattr(DatabaseJournal, "_plan_deletion", once_cancelled)
    run = commands.run(each(text("n", "{{ item | int }}"), max_retries=1), {"rows": ["1", "x"]})
    assert (run["status"], set(run["loops"]["each"].values())) == ("cancelled", {0})
    assert checked(editor, run["id"]) == {("start", "succeeded"): 1}


def test_running_items_are_counted_at_their_step_and_a_kill_counts_nothing_twice(product, server, gate):
    process, run_id = product.begin(TWO_CALLS, {"rows": [["a", "b"], ["c", "hold"], ["hold", "d"], ["e", "f"]]})
    at_rest = {("start", "succeeded"): 1, ("first", "succeeded"): 1, ("second", "succeeded"): 1}
    in_flight = {("first", "succeeded"): 2, **{(node, "running"): 1 for node in ("each", "first", "second")}}
    eventually(lambda: counted(server.run(run_id)) == at_rest | in_flight)
    assert [step["node"] for step in server.run(run_id)["steps"]] == ["start"]
    process.kill()
    process.communicate(timeout=PATIENCE)
    assert server.settled(run_id)["status"] == "paused" and checked(server, run_id) == at_rest
    gate.open()
    server.post(f"/api/runs/{run_id}/resume/").raise_for_status()
    server.settled(run_id)
    done = {"start": 1, "each": 1, "first": 4, "second": 4}
    assert checked(server, run_id) == {(node, "succeeded"): count for node, count in done.items()}


def test_what_is_only_partly_done_is_told_apart_for_the_canvas_and_the_map(commands, editor):
    inner = loop("inner", "{{ item }}", text("n", "{{ item | int }}"), on_error="continue")
    run = commands.run(each(inner, then=[text("report", "{{ each }}")]), {"rows": [["1"], ["2"], ["3", "x"], ["4"]]})

    def get(route=""):
        return editor.get(f"/api/runs/{run['id']}/{route}").json()

    nodes = get()["nodes"].items()
    partial = {node: (each["succeeded"], each["partly_done"]) for node, each in nodes if "partly_done" in each}
    assert partial == {"inner": (4, 1), "each": (1, 1), "report": (1, 1)}
    whole, shared = get("map/?loop=each"), get("map/?loop=each&squares=1")
    assert (whole["cells"], whole["partly_done"], whole["counts"]["succeeded"]) == ("ssss", [0, 0, 1, 0], 4)
    assert (shared["partly_done"], shared["positions"], shared["tallies"]) == ([1], [2], {"succeeded": [4]})
    assert "partly_done" not in get("map/?loop=inner")
    assert get("rows/?loop=each&status=succeeded")["count"] == 4
    for index, is_partial in (1, False), (2, True):
        trail = get(f"trail/?iteration={index}")
        steps = {step["node"] for step in trail["steps"] if step.get("is_partial")}
        assert (trail["items"][0]["is_partial"], "inner" in steps, "report" in steps) == (is_partial, is_partial, True)
