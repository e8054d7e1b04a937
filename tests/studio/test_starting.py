"""A run starts once, from the draft that was seen, under its caps, and after an estimate."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from runtime.usage import Caps, Usage
from studio.flows.models import Flow
from studio.runs.models import Run
from tests.drafts import Draft
from tests.flows import branch, each, flow, llm, loop, step, subflow, text
from tests.model_server import Reply
from tests.sample_files import pdf

ASK = each(llm("ask", "{{ item }}"), on_error="continue")
ROWS = {"rows": list("abcdefgh")}


def caps(run):
    return run["max_tokens"], run["max_cost"]


def stored(editor, document):
    return f"/api/flows/{editor.post('/api/flows/', {'document': document}).json()['id']}/"


def finished(commands, started):
    assert started.status_code == 202, started.json()
    return commands.json("resume", started.json()["id"])


def attach(editor, address, rows, query=""):
    file = SimpleUploadedFile("rows.txt", "\n".join(rows).encode())
    return editor.put(f"{address}attachments/rows/{query}", {"file": file}, format="multipart")


def dry(editor, address, rows, **more):
    answer = editor.post(f"{address}run-all/", {"inputs": {"rows": rows}, "dry_run": True, **more})
    assert answer.status_code == 200, answer.json()
    return answer.json()


def test_every_way_to_retry_keeps_the_caps_until_they_are_changed_or_lifted(commands, editor, model, monkeypatch):
    monkeypatch.setenv("LOOPSTUDIO_MODEL", "gpt-4o-mini")
    run = commands.retry(commands.run(ASK, ROWS, "--max-tokens", 15, "--max-cost", 2))
    assert (run["status"], caps(run), model.prompts) == ("paused", (15, 2), ["a", "b"])
    run = finished(commands, editor.post(f"/api/runs/{run['id']}/retry/", {"max_cost": 3, "max_tokens": None}))
    assert caps(run) == (15, 3)
    address = f"/api/flows/{run['flow']}/"
    run = finished(commands, editor.post(f"{address}run-all/", {"inputs": ROWS}))
    assert (run["status"], caps(run), model.prompts) == ("paused", (15, 3), list("abcd"))
    trial = finished(commands, editor.post(f"{address}trials/", {"inputs": ROWS}))
    rest = commands.retry(trial)
    assert (caps(rest), commands.json("resume", run["id"])["status"]) == ((15, 3), "cancelled")
    lifted = commands.json("resume", rest["id"], "--lift-caps", "--max-cost", 4)
    assert (lifted["status"], caps(lifted), model.prompts) == ("succeeded", (None, 4), ROWS["rows"])
    assert caps(editor.post(f"{address}run-all/", {"inputs": ROWS, "lift_caps": True}).json()) == (None, None)


def test_the_panel_retries_under_the_cap_and_does_not_resume_into_it(commands, admin_client):
    def act(action):
        form = {"action": action, "_selected_action": [run["id"]], "confirmed": "yes"}
        return admin_client.post("/admin/runs/run/", form, follow=True).text

    run = commands.run(ASK, ROWS, "--max-tokens", 15)
    assert "it has reached its cap" in act("resume")
    assert "keeps the cap" in act("retry")
    assert Run.objects.get(retry_of=run["id"]).max_tokens == 15


@pytest.mark.parametrize("second", ["run-all", "afresh", "retry", "batch"])
def test_of_the_same_request_four_times_at_once_one_starts_a_run(server, model, gate, second):
    draft = Draft(server, each(llm("say", "{{ item }}")), {"rows": ["hold"]})
    address, body = f"{draft.url}run-all/", {"inputs": draft.inputs, "afresh": second == "afresh"}
    if second == "retry":
        address, body = (
            f"/api/runs/{server.settled(server.begin(ASK, {'rows': []}))['id']}/retry/",
            {"inputs": draft.inputs},
        )
    elif second == "batch":
        address, body = f"{draft.url}batches/", {"rows": [draft.inputs]}
    with ThreadPoolExecutor(4) as pool:
        started, *refused = sorted(
            pool.map(lambda _: server.post(address, json=body), range(4)), key=lambda r: r.status_code
        )
    assert [(each.status_code, each.json()["run"]) for each in refused] == [(409, started.json()["id"])] * 3
    gate.open()
    assert (server.settled(started.json()["id"])["status"], model.prompts) == ("succeeded", ["hold"])


def test_a_second_retry_of_a_run_reuses_the_first_and_takes_its_place(commands, editor, model):
    first = commands.run(ASK, ROWS, "--max-tokens", 15)
    second = commands.retry(first)
    assert editor.get(f"/api/runs/{first['id']}/since/").json()["replaces"]["id"] == second["id"]
    assert commands.retry(first, None, None, "--lift-caps")["status"] == "succeeded"
    assert (commands.json("resume", second["id"], "--lift-caps")["status"], model.prompts) == (
        "cancelled",
        ROWS["rows"],
    )


@pytest.mark.parametrize("route", ["publish/", "trials/", "run-all/", "runs/", "batches/", "retry/"])
def test_nothing_is_done_on_a_revision_whose_file_has_been_replaced(commands, editor, route):
    run = commands.run(each(text("say", "{{ item }}")), ROWS)
    address = f"/api/flows/{run['flow']}/"
    seen = attach(editor, address, "ab").json()["revision"]
    now = attach(editor, address, "cd").json()["revision"]
    target = (f"/api/runs/{run['id']}/" if route == "retry/" else address) + route
    body = {"batches/": {"rows": [ROWS]}, "retry/": {"draft": True}}.get(route, {})
    refused = editor.post(target, {**body, "revision": seen})
    assert (refused.status_code, refused.json()["revision"]) == (409, now)
    assert (Run.objects.count(), Flow.objects.get().published) == (1, None)
    assert editor.post(target, {**body, "revision": now}).status_code in (200, 202)


def test_each_change_of_a_file_raises_the_revision_and_can_name_the_one_that_was_seen(editor):
    address = stored(editor, ASK)
    assert attach(editor, address, "ab", "?revision=1").json()["revision"] == 2
    assert attach(editor, address, "cd", "?revision=1").status_code == 409
    assert editor.post(f"{address}attachments/rows/", {}).json()["revision"] == 3
    assert editor.post(f"{address}attachments/rows/copy/", {"to": "more"}).json()["revision"] == 4
    assert editor.delete(f"{address}attachments/rows/?revision=3").status_code == 409
    assert editor.delete(f"{address}attachments/rows/?revision=4").status_code == 204
    assert editor.put(address, {"document": ASK, "revision": 4}).json()["revision"] == 5


def test_a_save_gives_the_inputs_files_that_this_flow_has_kept(editor):
    def save(address, **files):
        return editor.put(
            address, {"document": ASK, "revision": editor.get(address).json()["revision"], "files": files}
        )

    def files(answer):
        return {each["input"]: each["preview"] for each in answer.json()["attachments"]}

    address = stored(editor, ASK)
    first = attach(editor, address, "ab").json()["key"]
    second = attach(editor, address, "cd", "?detached=true").json()["key"]
    assert files(editor.get(address)) == {"rows": ["a", "b"]}
    assert files(save(address, rows=second, other=first)) == {"rows": ["c", "d"], "other": ["a", "b"]}
    assert files(save(address)) == {}
    assert files(editor.post(f"{address}duplicate/", {"files": {"rows": second}})) == {"rows": ["c", "d"]}
    assert files(save(address, rows=first)) == {"rows": ["a", "b"]}
    stranger = stored(editor, ASK)
    assert "is no longer kept" in save(stranger, rows=first).json()["error"]
    assert editor.get(stranger).json()["revision"] == 1


def test_a_replaced_file_ends_the_promise_of_reuse_and_is_what_a_retry_offers(commands, editor):
    address = stored(editor, ASK)
    attach(editor, address, "abcd")
    trial = finished(commands, editor.post(f"{address}trials/"))

    def state():
        since = editor.get(f"/api/runs/{trial['id']}/since/").json()
        projection = editor.get(f"{address}trials/").json()["projection"]
        return projection["other_files"], since["draft_is_newer"] and since["files"]

    assert state() == (False, False)
    attach(editor, address, "wxyz")
    assert state() == (True, ["rows.txt"])
    attach(editor, address, "abcd")
    assert state() == (False, [])
    editor.delete(f"{address}attachments/rows/")
    assert state() == (True, [])


def test_the_estimate_goes_by_the_trial_and_leaves_out_what_is_reused(commands, editor, model, monkeypatch):
    monkeypatch.setenv("LOOPSTUDIO_MODEL", "gpt-4o-mini")
    document = each(llm("ask", "{{ item }}"), max_iterations=10_000, limit=5000)
    address, rows = stored(editor, document), [str(number) for number in range(6000)]
    assert (dry(editor, address, rows[:100])["is_large"], dry(editor, address, rows[:101])["is_large"]) == (False, True)
    assert dry(editor, address, rows[:101])["estimate"] is None
    trial = finished(commands, editor.post(f"{address}trials/", {"inputs": {"rows": rows}}))
    whole = dry(editor, address, rows)
    assert (whole["reused"], whole["calls"], whole["estimate"]["tokens"]) == (3, {"ask": 4997}, 4997 * 15)
    assert whole["estimate"]["cost"] == pytest.approx(trial["cost"] * 4997 / 3)
    assert dry(editor, address, rows[:3])["calls"] == {}
    assert (Run.objects.count(), len(model.prompts)) == (1, 3)


MAKE = llm("make", "a list")
ONE = llm("ask", "{{ loop_index }}")


@pytest.mark.one_machine
@pytest.mark.parametrize(
    ("steps", "is_large"),
    [
        ([MAKE, loop("each", "{{ make }}", ONE)], True),
        ([MAKE, loop("each", "{{ make }}", ONE, limit=10)], False),
        ([loop("each", "{{ rows }}", loop("again", 5, ONE, until="{{ ask == 'x' }}"))], False),
        ([loop("each", "{{ rows }}", loop("again", 60, ONE, until="{{ ask == 'x' }}"))], True),
        ([loop("each", "{{ rows }}", subflow("child", "Short"))], False),
        ([subflow("child", "Long")], True),
        ([loop("each", 500, text("say", "free"))], False),
    ],
)
def test_a_run_is_large_if_its_loops_and_children_allow_many_calls(commands, editor, steps, is_large):
    commands.publish("Short", flow(MAKE))
    commands.publish("Long", flow(loop("many", 200, ONE)))
    assert dry(editor, stored(editor, flow(*steps, inputs={"rows": "list"})), ["a", "b"])["is_large"] is is_large


def test_a_request_that_only_the_last_of_many_rows_sends_is_listed(commands, editor, model):
    edges = ["each:body -> last", "last:true -> send", "last:false -> each", "send -> each"]
    body = branch("last", "{{ item == 2499 }}"), step("http", "send", url=model.url, method="delete")
    address = stored(editor, each(*body, edges=edges, max_iterations=2500))
    assert [change["method"] for change in dry(editor, address, list(range(2500)))["changes"]] == ["DELETE"]


def test_a_request_is_listed_though_the_dry_run_fails_before_it(commands, editor, model):
    steps = text("first", "{{ rows[0] | int }}"), step("http", "send", url=model.url, method="delete")
    assert dry(editor, stored(editor, flow(*steps, inputs={"rows": "list"})), ["x"])["changes"][0]["node"] == "send"


def test_a_paused_run_says_what_is_left_and_that_a_retry_is_more_than_its_failures(commands, editor, model):
    def failed_calls(run):
        return editor.get(f"/api/runs/{run['id']}/failed-calls/").json()

    model.answer = lambda prompt: Reply(400) if prompt == "a" else prompt
    paused = commands.run(ASK, ROWS, "--max-tokens", 30)
    assert failed_calls(paused) == {"calls": 1, "exact": True, "left": 5, "is_all": False}
    rest = editor.get(f"/api/runs/{paused['id']}/remaining/").json()
    assert (rest["steps"][0]["possible"], rest["estimate"]["tokens"], rest["caps"]["max_tokens"]) == (5, 75, 30)
    assert failed_calls(commands.json("resume", paused["id"], "--lift-caps"))["is_all"]
    summed_up = each(llm("ask", "{{ item }}"), on_error="continue", then=[llm("sum", "{{ each }}")])
    assert not failed_calls(commands.run(summed_up, ROWS))["is_all"]


def test_a_retry_of_an_earlier_run_keeps_the_cap_of_the_one_that_it_replaces(commands):
    trial = commands.run(ASK, ROWS, "--trial", 1)
    commands.retry(trial, None, None, "--max-tokens", 30)
    assert caps(commands.retry(trial)) == (30, None)


def test_a_trial_does_not_repeat_a_full_run_of_the_same_steps_that_is_going(commands, editor):
    address, body = stored(editor, ASK), {"inputs": ROWS}
    full = editor.post(f"{address}run-all/", body).json()
    refused = editor.post(f"{address}trials/", body)
    assert (refused.status_code, refused.json()["run"]) == (409, full["id"])
    editor.put(
        address, {"document": each(llm("ask", "{{ item }}?")), "revision": editor.get(address).json()["revision"]}
    )
    assert editor.post(f"{address}trials/", body).status_code == 202


@pytest.mark.one_machine
@pytest.mark.parametrize(
    ("steps", "target", "is_large"),
    [
        ([loop("each", 500, ONE)], {}, False),
        ([MAKE, loop("each", "{{ make }}", ONE)], {}, False),
        ([loop("each", 10, loop("inner", 60, ONE))], {}, True),
        ([MAKE, loop("each", "{{ make }}", loop("inner", 150, ONE))], {"node": "ask", "item": [5, 5]}, False),
        ([loop("each", 10, loop("inner", 150, ONE), text("say", "hi"))], {"node": "say", "item": [0]}, True),
    ],
)
def test_a_trial_is_large_by_the_calls_of_the_items_that_it_takes(commands, editor, steps, target, is_large):
    answer = editor.post(f"{stored(editor, flow(*steps))}trials/", {"dry_run": True, **target})
    assert (answer.json()["is_large"], Run.objects.count()) == (is_large, 0)


def test_a_trial_of_a_long_file_is_large_only_if_its_own_items_are_long(commands, editor):
    def is_large(rows, length):
        sheet = SimpleUploadedFile("rows.jsonl", (b'{"text": "%s"}\n' % (b"x" * length)) * rows)
        assert editor.put(f"{address}attachments/rows/", {"file": sheet}, format="multipart").status_code < 300
        return editor.post(f"{address}trials/", {"dry_run": True}).json()["is_large"]

    address = stored(editor, ASK)
    assert (is_large(500, 3000), is_large(3, 500_000)) == (False, True)


def test_attached_documents_make_a_run_large_by_their_pages_and_not_by_their_bytes(commands, editor):
    def is_large(content):
        files = [SimpleUploadedFile(f"{name}.pdf", content) for name in "abc"]
        assert editor.put(f"{address}attachments/rows/", {"file": files}, format="multipart").status_code < 300
        return editor.post(f"{address}trials/", {"dry_run": True}).json()["is_large"]

    address = stored(editor, each(llm("ask", "The total?", attachments="{{ item.file }}")))
    assert (is_large(pdf("a") + b"\n" * 10**6), is_large(pdf(*"a" * 40))) == (False, True)


def test_the_cap_of_a_trial_holds_it_and_is_kept_until_it_is_lifted(commands, editor, model):
    def trial(**more):
        return finished(commands, editor.post(f"{address}trials/", {"inputs": ROWS, **more}))

    address = stored(editor, ASK)
    assert (trial(max_tokens=15)["status"], model.prompts) == ("paused", ["a"])
    assert caps(trial()) == caps(dry(editor, address, ROWS["rows"])["caps"]) == (15, None)
    assert caps(trial(lift_caps=True)) == caps(dry(editor, address, ROWS["rows"])["caps"]) == (None, None)


def test_resuming_says_that_it_leaves_edits_out(commands, editor, admin_client):
    run = commands.run(ASK, ROWS, "--max-tokens", 15)
    Run.objects.update(max_tokens=None)
    editor.patch(f"/api/runs/{run['id']}/edit/?loop=each&index=4", {"cells": [{"name": None, "text": "new"}]})
    assert editor.get(f"/api/runs/{run['id']}/remaining/").json()["waiting_edits"] == 1
    form = {"action": "resume", "_selected_action": [run["id"]], "confirmed": "yes"}
    assert "it has edited items" in admin_client.post("/admin/runs/run/", form, follow=True).text


@pytest.mark.one_machine
@pytest.mark.parametrize(
    "body", [[llm("ask", "{{ item | int }}")], [text("n", "{{ item | int }}"), llm("ask", "{{ n }}")]]
)
def test_items_that_would_fail_again_before_a_call_are_promised_none(commands, editor, model, body):
    model.answer = lambda prompt: Reply(400) if prompt == "2" else prompt
    run = commands.run(each(*body, on_error="continue"), {"rows": ["1", "2", "x", "y"]})
    address = f"/api/runs/{run['id']}/"
    assert editor.post(f"{address}retry/", {"dry_run": True}).json()["calls"] == {"ask": 1}
    assert editor.get(f"{address}failed-calls/").json() == {"calls": 1, "exact": True, "left": 0, "is_all": True}
    editor.patch(f"{address}edit/?loop=each&index=2", {"cells": [{"name": None, "text": "3"}]})
    assert not editor.get(f"{address}failed-calls/").json()["is_all"]


def test_batch_rows_with_a_bad_input_are_promised_no_calls(commands, editor):
    address = stored(editor, flow(llm("ask", "{{ age }}"), inputs={"age": "number"}))
    rows = [{"age": age} for age in ("1", "x", "")]
    run = finished(commands, editor.post(f"{address}batches/", {"rows": rows, "on_error": "continue"}))
    assert (run["status"], editor.get(f"/api/runs/{run['id']}/failed-calls/").json()["calls"]) == ("partial", 0)


def test_the_reason_for_a_pause_names_the_cap_and_no_sum_that_calls_in_flight_would_outdate():
    reason = Caps(max_cost=0.5).reached_by(Usage(cost=0.51))
    assert reason == "The run has spent all that it may: its cap is $0.50. Resume it with a higher cap."
