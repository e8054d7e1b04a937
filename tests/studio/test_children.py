"""Flows that run other flows."""

import threading

import pytest

from studio.execution.pending_calls import DatabasePendingCalls
from studio.runs.models import Iteration, Run
from tests.flows import ask, checkpoint, each, flow, llm, output, subflow
from tests.model_server import Reply
from tests.product import PATIENCE, eventually

CHILD = flow(llm("say", "{{ v }}"), inputs={"v": "any"})
both_styles = pytest.mark.parametrize("wait", [True, False])


def fan_out(wait, policies=None, **settings):
    call = subflow("call", "Child", wait=wait, policies=policies, v="{{ item }}")
    return each(call, then=[] if wait else [checkpoint("gather")], **settings)


def refusing(*prompts):
    return lambda prompt: Reply(400, "no thanks") if prompt in prompts else prompt


@both_styles
def test_each_item_gets_a_child_run_whose_usage_counts_in_its_parent(commands, editor, wait):
    commands.publish("Child", flow(llm("say", "{{ v.n }}"), output({"got": "{{ v }}"}), inputs={"v": "object"}))
    run = commands.run(fan_out(wait, concurrency=2), {"rows": [{"n": 1}, {"n": 2}]})
    assert (run["output"], run["usage"]["total_tokens"]) == ([{"got": {"n": 1}}, {"got": {"n": 2}}], 30)
    children = editor.get(f"/api/runs/?parent={run['id']}").json()["results"]
    steps = editor.get(f"/api/runs/{run['id']}/steps/?node=call").json()["results"]
    assert {step["child"]: step["iteration"] for step in steps} == {c["id"]: c["parent"]["iteration"] for c in children}
    assert [each["id"] for each in editor.get("/api/runs/").json()["results"]] == [run["id"]]


def test_a_child_that_is_waited_for_holds_its_items_slot(commands, model):
    pair = threading.Barrier(2, timeout=PATIENCE)
    model.answer = lambda prompt: prompt if pair.wait() >= 0 else ""
    commands.publish("Child", CHILD)
    assert (commands.run(fan_out(True, concurrency=2), {"rows": list("abcdef")})["output"], model.peak) == (
        list("abcdef"),
        2,
    )


@both_styles
def test_a_failed_child_fails_what_waits_for_it_and_a_retry_calls_only_for_that(commands, model, wait):
    model.answer = refusing("2 b")
    commands.publish("Child", flow(llm("one", "1 {{ v }}"), llm("two", "2 {{ v }}"), inputs={"v": "any"}))
    run = commands.run(fan_out(wait), {"rows": ["a", "b"]})
    assert run["status"] == "failed" and "index 1" in run["error"] and "no thanks" in run["error"]
    model.answer = refusing()
    model.prompts.clear()
    again = commands.retry(run)
    assert (again["output"], again["usage"]["total_tokens"], model.prompts) == (["2 a", "2 b"], 15, ["2 b"])


@both_styles
def test_a_partial_child_makes_its_parent_partial_and_is_retried_not_reused(commands, model, wait):
    model.answer = refusing("b")
    child = each(llm("say", "{{ item }}"), on_error="continue")
    commands.publish("Child", child)
    document = flow(subflow("call", "Child", wait=wait, rows=["a", "b"]))
    run = commands.run(document)
    model.answer = refusing()
    assert (run["status"], commands.retry(run)["status"], model.prompts) == ("partial", "succeeded", ["a", "b", "b"])


def test_a_new_version_of_the_child_is_run_again_and_fresh_reuses_nothing_of_it(commands, model):
    commands.publish("Child", CHILD)
    run = commands.run(flow(subflow("call", "Child", v="a")))
    commands.publish("Child", flow(llm("say", "{{ v }}"), output("{{ say }}!"), inputs={"v": "any"}))
    assert (commands.retry(run)["output"], model.prompts) == ("re: a!", ["a"])
    assert (commands.retry(run, None, None, "--fresh", "call")["output"], model.prompts) == ("re: a!", ["a", "a"])


def failed_child(run):
    return {"id": str(Run.objects.get(parent=run["id"], status__in=["failed", "partial"]).pk)}


@both_styles
def test_a_child_that_was_retried_by_itself_reaches_its_parents_retry(commands, editor, model, wait):
    model.answer = refusing("b")
    commands.publish("Child", CHILD)
    run = commands.run(fan_out(wait), {"rows": ["a", "b"]})
    child = failed_child(run)
    commands.run(flow(output("an unpublished version"), name="Child"))
    still_failing = commands.retry(child)
    model.answer = refusing()
    own = commands.retry(still_failing)
    model.prompts.clear()
    preview = editor.post(f"/api/runs/{run['id']}/retry/", {"dry_run": True}).json()["steps"]
    assert [(step["reused"], step["calls"]) for step in preview] == [(2, 0)]
    again = commands.retry(run)
    assert (again["output"], again["usage"]["total_tokens"], model.prompts) == (["a", "b"], 0, [])
    assert editor.get(f"/api/runs/{again['id']}/steps/?node=call").json()["results"][1]["child"] == own["id"]


@pytest.mark.parametrize("other", ["flow", "inputs"])
def test_a_childs_own_retry_of_something_else_gives_its_calls_and_not_its_result(commands, model, other):
    model.answer = refusing("always")
    steps, inputs = [llm("say", "always"), output("{{ say }} {{ v }}")], {"v": "any"}
    commands.publish("Child", flow(*steps, inputs=inputs))
    run = commands.run(flow(subflow("call", "Child", v="a")))
    model.answer = refusing()
    change = (flow(steps[0], output("other"), inputs=inputs), None) if other == "flow" else (None, {"v": "other"})
    assert "other" in commands.retry(failed_child(run), *change)["output"]
    assert (commands.retry(run)["output"], model.prompts) == ("always a", ["always"] * 2)


def test_a_grandchilds_own_retry_reaches_the_top(commands, model):
    model.answer = refusing("a")
    commands.publish("Grandchild", CHILD)
    commands.publish("Child", flow(subflow("call", "Grandchild", v="a")))
    run = commands.run(flow(subflow("call", "Child")))
    model.answer = refusing()
    commands.retry(failed_child(failed_child(run)))
    assert (commands.retry(run)["output"], model.prompts) == ("a", ["a", "a"])


def test_an_edit_in_a_child_that_a_parents_retry_has_replaced_reaches_the_next(commands, editor, model):
    model.answer = refusing("tpyo")
    commands.publish("Child", each(llm("say", "{{ item }}"), on_error="continue"))
    run = commands.run(flow(subflow("call", "Child", rows=["a", "tpyo"])))
    again = commands.retry(run)
    editor.put(f"/api/runs/{failed_child(run)['id']}/edit/?loop=each&index=1", {"item": "typo"})
    assert commands.retry(again)["output"] == ["a", "typo"]


@pytest.mark.parametrize("retried", [True, False])
def test_an_item_edited_in_a_child_reaches_its_parents_retry(commands, editor, model, retried):
    commands.publish("Child", each(llm("say", "{{ item }}")))
    run = commands.run(flow(subflow("call", "Child", rows=["a", "tpyo"])))
    child = {"id": str(Run.objects.get(parent=run["id"]).pk)}
    editor.put(f"/api/runs/{child['id']}/edit/?loop=each&index=1", {"item": "typo"})
    if retried:
        commands.retry(child)
    assert (commands.retry(run)["output"], model.prompts) == (["re: a", "re: typo"], ["a", "tpyo", "typo"])


def test_a_parents_retry_takes_the_place_of_a_childs_own_that_is_paused(commands, model):
    model.answer = refusing("b")
    commands.publish("Child", each(llm("say", "{{ item }}")))
    run = commands.run(flow(subflow("call", "Child", rows=list("abc"))))
    model.answer = refusing()
    own = commands.retry(failed_child(run), None, None, "--max-tokens", 1)
    assert (commands.retry(run)["output"], model.prompts) == (list("abc"), list("abbc"))
    assert (own["status"], Run.objects.get(pk=own["id"]).status) == ("paused", "cancelled")


def test_a_parents_retry_waits_for_a_childs_own_that_is_going(product, server, model, gate):
    product.json("importflow", product.file(CHILD | {"name": "Child"}))
    holding, model.answer = model.answer, refusing("hold")
    run_id = server.settled(server.begin(fan_out(True), {"rows": ["hold"]}))["id"]
    (child,) = server.get(f"/api/runs/?parent={run_id}").json()["results"]
    model.answer = holding
    server.post(f"/api/runs/{child['id']}/retry/", json={}).raise_for_status()
    gate.wait_for(1)
    again = server.post(f"/api/runs/{run_id}/retry/", json={}).raise_for_status().json()["id"]
    eventually(lambda: server.run(again)["loops"].get("each", {}).get("running"))
    gate.open()
    assert (server.settled(again)["output"], model.prompts) == (["re: hold"], ["hold"] * 2)


def test_another_attempt_retries_the_child(commands, model, monkeypatch):
    monkeypatch.setattr("runtime.backoff.FIRST_BACKOFF", 0.001)
    model.answer = lambda prompt: Reply(400) if model.prompts.count(prompt) == 1 and prompt == "b" else prompt
    commands.publish("Child", CHILD)
    for document in fan_out(True, {"max_retries": 1}), fan_out(True, max_retries=1):
        model.prompts.clear()
        assert (commands.run(document, {"rows": ["a", "b"]})["output"], model.prompts) == (["a", "b"], ["a", "b", "b"])


def test_a_timeout_cancels_the_child(commands, gate):
    commands.publish("Child", CHILD)
    run = commands.run(fan_out(True, {"timeout": 0.2}, on_error="continue"), {"rows": ["hold"]})
    assert "within 0.2 s" in run["variables"]["loop_errors"][0]["error"]
    assert (run["status"], Run.objects.get(parent=run["id"]).status) == ("partial", "cancelled")


def test_a_cap_is_on_the_total_with_the_children(commands, model):
    commands.publish("Child", CHILD)
    run = commands.run(fan_out(True), {"rows": list("abcd")}, "--max-tokens", 20)
    assert (run["status"], model.prompts) == ("paused", ["a", "b"]) and "cap is 20" in run["reason"]
    run = commands.json("resume", run["id"], "--max-tokens", 100)
    assert (run["usage"]["total_tokens"], model.prompts, Run.objects.count()) == (60, list("abcd"), 5)


@both_styles
def test_a_grandchilds_question_is_answered_through_the_top_run(commands, wait):
    commands.publish("Grandchild", flow(ask("gate", "{{ v }}?"), inputs={"v": "any"}))
    commands.publish("Child", flow(subflow("call", "Grandchild", v="{{ v }}"), inputs={"v": "any"}))
    run = commands.run(fan_out(wait, concurrency=2), {"rows": list("abc")})
    assert (run["status"], len(run["asks"])) == ("waiting", 3)
    for row in "cab":
        run = commands.answer(run, row.upper(), f"{row}?")
    assert (run["status"], run["output"]) == ("succeeded", list("ABC"))


def test_a_flow_that_runs_itself_stops_eight_deep(commands):
    endless = flow(subflow("again", "Endless"))
    commands.publish("Endless", endless)
    assert "at most 8 deep" in commands.run(endless)["error"] and Run.objects.count() == 9


def test_an_unknown_flow_refuses_the_run_and_wrong_inputs_fail_the_item(commands):
    commands.publish("Child", CHILD)
    assert 'Did you mean "Child"?' in commands.run(flow(subflow("call", "Chlid")))["error"]
    assert 'Input "v" is missing' in commands.run(flow(subflow("call", "Child")))["error"]


@both_styles
@pytest.mark.one_machine
def test_children_survive_a_kill_and_are_cancelled_with_their_parent(product, server, model, gate, wait):
    product.json("importflow", product.file(CHILD | {"name": "Child"}))

    def statuses(run_id):
        return sorted(each["status"] for each in server.get(f"/api/runs/?parent={run_id}").json()["results"])

    doomed = server.begin(fan_out(wait, concurrency=2), {"rows": ["hold 1", "hold 2"]})
    gate.wait_for(2)
    server.post(f"/api/runs/{doomed}/cancel/").raise_for_status()
    assert (server.settled(doomed)["status"], statuses(doomed)) == ("cancelled", ["cancelled"] * 2)

    run_id = server.begin(fan_out(wait, concurrency=2), {"rows": ["a", "hold 3", "c"]})
    eventually(lambda: statuses(run_id) == ["running", "succeeded", "succeeded"] and "hold 3" in gate.held)
    server.runner.kill()
    gate.wait_for(4)
    gate.open()
    run = server.settled(run_id)
    assert (run["output"], run["usage"]["total_tokens"]) == (["re: a", "re: hold 3", "re: c"], 45)
    assert (statuses(run_id), len(model.prompts)) == (["succeeded"] * 3, 6)


def test_children_that_were_answered_together_still_keep_to_the_loops_concurrency(commands, editor, model):
    pair = threading.Barrier(2, timeout=PATIENCE)
    model.answer = lambda prompt: prompt if pair.wait() >= 0 else ""
    commands.publish("Child", flow(ask("gate", "Go?"), llm("say", "{{ v }}"), inputs={"v": "any"}))
    run = commands.run(fan_out(True, concurrency=2), {"rows": list("abcdef")})
    editor.post("/api/asks/answer/", {"ids": [each["id"] for each in run["asks"]], "answer": "yes"})
    assert commands.json("resume", run["id"])["output"] == list("abcdef")
    assert model.peak == 2


def test_a_child_whose_output_the_guardrail_turned_down_starts_from_nothing(commands, model, monkeypatch):
    monkeypatch.setattr("runtime.backoff.FIRST_BACKOFF", 0.001)
    replies = iter([Reply(400), "rude", "kind"])
    model.answer = lambda prompt: next(replies)
    commands.publish("Child", each(llm("say", "x"), on_error="continue"))
    document = flow(
        subflow("call", "Child", policies={"guardrail": "{{ output == ['kind'] }}", "max_retries": 1}, rows=[1])
    )
    run = commands.run(document)
    assert (run["status"], commands.retry(run)["status"]) == ("failed", "succeeded")


def test_a_partial_child_that_another_attempt_replaces_leaves_the_run_whole(commands, model, monkeypatch):
    monkeypatch.setattr("runtime.backoff.FIRST_BACKOFF", 0.001)
    replies = iter([Reply(400), "fine"])
    model.answer = lambda prompt: next(replies)
    commands.publish("Child", each(llm("say", "x"), on_error="continue"))
    settings = {"guardrail": "{{ none not in output }}", "max_retries": 1}
    assert commands.run(flow(subflow("call", "Child", policies=settings, rows=[1])))["status"] == "succeeded"


def test_a_cost_cap_is_refused_if_a_childs_price_is_unknown(commands):
    commands.publish("Child", CHILD)
    refusal = commands.run(fan_out(True), {"rows": [1]}, "--max-cost", 1)
    assert refusal["status"] == "refused" and 'In flow "Child"' in refusal["error"]


def test_a_reused_child_is_recorded_only_after_its_items_row(commands, monkeypatch):
    commands.publish("Child", CHILD)
    run, add, rows_on_disk = commands.run(fan_out(True), {"rows": ["a", "b"]}), DatabasePendingCalls._add, []

    def noting(self, pending, **what):
        rows_on_disk.append(Iteration.objects.filter(run=self.run).count())
        return add(self, pending, **what)

    monkeypatch.setattr(DatabasePendingCalls, "_add", noting)
    assert (commands.retry(run)["usage"]["total_tokens"], rows_on_disk) == (0, [1, 2])
