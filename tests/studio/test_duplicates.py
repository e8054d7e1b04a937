"""A request that is sent twice starts one run, unless its sender says that it means two."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from studio.runs.models import Run
from tests.drafts import Draft
from tests.flows import ask, each, flow, llm
from tests.studio.test_starting import ASK, ROWS, finished, stored

APPROVAL = flow(ask("ok", "Send?"), inputs={"name": "text"})
ADA = {"name": "Ada"}


@pytest.mark.parametrize(
    "route, body",
    [("batches/", {"rows": [ADA]}), ("run-all/", {"inputs": ADA, "afresh": True})],
)
def test_a_run_that_waits_for_a_person_is_not_started_again_until_it_has_ended(commands, editor, route, body):
    address = stored(editor, APPROVAL) + route
    first = finished(commands, editor.post(address, body))
    refused = editor.post(address, body)
    assert (first["status"], refused.status_code, refused.json()["run"]) == ("waiting", 409, first["id"])
    assert "waiting for an answer" in refused.json()["error"]
    editor.post(f"/api/runs/{first['id']}/cancel/")
    assert editor.post(address, body).status_code == 202


def test_a_program_may_start_equal_runs_side_by_side(editor):
    address = stored(editor, APPROVAL) + "runs/"
    assert len({editor.post(address, {"inputs": ADA}).json()["id"] for _ in range(2)}) == 2


def test_no_way_to_resume_goes_on_beside_a_run_that_started_afresh(commands, editor, admin_client, model):
    address = stored(editor, ASK) + "run-all/"
    paused = finished(commands, editor.post(address, {"inputs": ROWS, "max_tokens": 15}))
    Run.objects.update(max_tokens=None)
    afresh = editor.post(address, {"inputs": ROWS, "afresh": True, "cancel_earlier": False}).json()
    resume = f"/api/runs/{paused['id']}/resume/"

    refused = editor.post(resume)
    assert (refused.status_code, refused.json()["run"]) == (409, afresh["id"])
    assert commands.json("resume", paused["id"])["run"] == afresh["id"]
    form = {"action": "resume", "_selected_action": [paused["id"]], "confirmed": "yes"}
    assert "is still going" in admin_client.post("/admin/runs/run/", form, follow=True).text
    assert (Run.objects.get(pk=paused["id"]).status, model.prompts) == ("paused", ["a"])

    editor.post(f"/api/runs/{afresh['id']}/cancel/")
    assert editor.post(resume).status_code == 200
    assert editor.post(address, {"inputs": ROWS, "afresh": True}).json()["run"] == paused["id"]


@pytest.mark.parametrize("route, body, other", [("runs/", "inputs", ADA), ("batches/", "rows", [ADA])])
def test_each_idempotency_key_starts_one_run_and_keeps_it_after_it_has_ended(editor, route, body, other):
    address, same = stored(editor, APPROVAL) + route, {"name": "Bo"} if body == "inputs" else [{"name": "Bo"}]

    def send(key, value=same):
        return editor.post(address, {body: value}, headers={"Idempotency-Key": key})

    first, second = send("a").json()["id"], send("b").json()["id"]
    editor.post(f"/api/runs/{first}/cancel/")
    assert (send("a").json()["id"], send("b").json()["id"], send("a", other).status_code) == (first, second, 422)
    assert Run.objects.count() == 2


def test_requests_with_one_key_that_arrive_together_all_get_the_one_run(server, model):
    draft = Draft(server, each(llm("say", "{{ item }}")), {"rows": ["a"]})

    def send(_):
        return server.post(f"{draft.url}runs/", json={"inputs": draft.inputs}, headers={"Idempotency-Key": "k"})

    with ThreadPoolExecutor(4) as pool:
        (run_id,) = {answer.json()["id"] for answer in pool.map(send, range(4))}
    assert (server.settled(run_id)["status"], model.prompts) == ("succeeded", ["a"])
