"""A run's children go to every worker, and the family still pauses, waits and ends together."""

import pytest

from tests.cluster.machines import answers, fan_out, words
from tests.flows import ask, checkpoint, flow
from tests.product import eventually

WIDTH = 8


def statuses(machines):
    return {status for (status,) in machines.product.sql("SELECT status FROM runs_run")}


def spread(machines, items=20):
    """A run that is held with a call in each slot, some on each worker."""
    machines.allow(0)
    run_id = machines.server.begin(fan_out(WIDTH), {"rows": words(items)})
    machines.in_flight(WIDTH)
    assert machines.callers().keys() == {"first", "second"}
    return run_id


def test_two_hundred_children_use_both_workers_within_the_loops_width(machines, model):
    run = machines.server.settled(machines.server.begin(fan_out(20), {"rows": words(200)}))
    assert (run["status"], run["output"], run["usage"]["total_tokens"]) == ("succeeded", answers(200), 200 * 15)
    assert sorted(model.prompts) == sorted(words(200))
    assert machines.callers().keys() == {"first", "second"} and model.peak <= 20
    for worker in machines.workers.values():
        assert "WARNING" not in worker.log.read_text() and "ERROR" not in worker.log.read_text()


def test_a_pause_keeps_the_calls_in_flight_on_every_worker_and_a_cancel_abandons_them(machines, model):
    server, run_id = machines.server, spread(machines)
    server.post(f"/api/runs/{run_id}/pause/").raise_for_status()
    asked = "SELECT 1 FROM runs_run WHERE parent_id IS NOT NULL AND request = 'pause'"
    eventually(lambda: machines.product.sql(asked))
    machines.allow(WIDTH)
    run = server.settled(run_id)
    assert (run["status"], run["usage"]["total_tokens"], len(model.prompts)) == ("paused", WIDTH * 15, WIDTH)
    assert "running" not in statuses(machines)

    server.post(f"/api/runs/{run_id}/resume/").raise_for_status()
    machines.in_flight(WIDTH)
    server.post(f"/api/runs/{run_id}/cancel/").raise_for_status()
    assert server.settled(run_id)["status"] == "cancelled"
    assert (statuses(machines), sorted(model.prompts)) == ({"succeeded", "cancelled"}, sorted(words(2 * WIDTH)))


def test_a_key_that_is_refused_on_one_worker_pauses_the_whole_run_with_the_reason(machines, model):
    server, run_id = machines.server, spread(machines, 40)
    model.key = machines.owner(run_id)
    machines.allow(1000)
    run = server.settled(run_id)
    assert run["status"] == "paused" and "key" in run["reason"] and run["loops"]["each"]["failed"] == 0
    model.key = None
    server.post(f"/api/runs/{run_id}/resume/").raise_for_status()
    assert (server.settled(run_id)["output"], machines.repeated()) == (answers(40), set())


def test_a_cap_holds_exactly_because_a_capped_run_keeps_its_children(machines, model):
    run = machines.server.settled(machines.server.begin(fan_out(4), {"rows": words(40)}, max_tokens=150))
    assert run["status"] == "paused" and 10 <= len(model.prompts) < 10 + 4
    assert len(machines.callers()) == 1


@pytest.mark.parametrize("wait", [True, False])
def test_children_that_ask_let_go_of_their_workers_and_go_on_when_answered(machines, wait):
    server = machines.server
    machines.publish(flow(ask("check", "{{ word }}?"), inputs={"word": "any"}, name="Asking"))
    document = fan_out(WIDTH, "Asking", wait=wait, then=[] if wait else [checkpoint("all")])
    run = server.settled(server.begin(document, {"rows": words(12)}))
    assert (run["status"], statuses(machines), len(run["asks"])) == ("waiting", {"waiting"}, 12)
    for each in run["asks"]:
        server.post("/api/asks/answer/", json={"ids": [each["id"]], "answer": f"re: {each['question'][:-1]}"})
    assert eventually(lambda: server.run(run["id"])["status"] == "succeeded")
    assert server.run(run["id"])["output"] == answers(12)
