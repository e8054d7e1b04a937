"""A run that kills its process is found and paused, and the runs beside it go on."""

from collections import Counter

import pytest

from tests.distributions import DEADLY, install
from tests.flows import each, flow, llm, step
from tests.product import PATIENCE, eventually

pytestmark = pytest.mark.one_machine

ASK = each(llm("ask", "{{ item }}"))


def bystanders(server, gate, count):
    """Runs that each have one call done and one in flight."""
    run_ids = [server.begin(ASK | {"name": f"Flow {n}"}, {"rows": [f"done {n}", f"hold {n}"]}) for n in range(count)]
    gate.wait_for(count)
    return run_ids


def quarantined(product, server, gate, deaths):
    """Kills the runner, as the last of that many deaths."""
    product.sql(f"UPDATE runs_run SET deaths = {deaths - 1}")
    gate.held.clear()
    server.runner.kill()


def test_a_run_that_kills_the_runner_is_paused_and_harms_no_other_again(product, model, gate, tmp_path):
    install(tmp_path / "packages", "deadly", DEADLY, "Deadly")
    product.env["PYTHONPATH"] = str(tmp_path / "packages")
    with product.serving() as server:
        # So many that the culprit first shares its process with one of them.
        others = bystanders(server, gate, 4)
        culprit = server.begin(flow(step("deadly", "die")))
        run = server.settled(culprit)
        assert run["status"] == "paused" and "keep dying" in run["reason"] and "memory" in run["reason"]
        assert f"Run {culprit} is paused" in eventually(lambda: "is paused" in (log := server.log.read_text()) and log)

        runner = server.runner
        server.post(f"/api/runs/{culprit}/resume/").raise_for_status()
        assert server.settled(culprit)["reason"] == run["reason"]
        retry = server.post(f"/api/runs/{culprit}/retry/", json={}).raise_for_status().json()["id"]
        assert (server.settled(retry)["reason"], server.runner) == (run["reason"], runner)

        gate.open()
        assert [server.settled(run_id)["status"] for run_id in others] == ["succeeded"] * 4
        eventually(lambda: not runner.children())
    sent = Counter(model.prompts)
    assert all(sent[f"done {n}"] == 1 and sent[f"hold {n}"] <= 4 for n in range(4))


def test_runs_go_one_at_a_time_if_the_runner_dies_with_them_and_only_the_culprit_is_paused(product, server, gate):
    (other,) = bystanders(server, gate, 1)
    culprit = server.begin(ASK, {"rows": ["hold, and die"]})
    gate.wait_for(2)
    quarantined(product, server, gate, 3)
    for _ in range(2):
        assert eventually(lambda: gate.held) == ["hold, and die"]
        gate.held.clear()
        server.runner.kill()
    run = server.settled(culprit)
    assert run["status"] == "paused" and "5 have died" in run["reason"]
    gate.open()
    assert server.settled(other)["output"] == ["re: done 0", "re: hold 0"]


def test_a_quarantined_run_keeps_its_call_when_the_studio_stops_and_is_cleared_by_its_end(product, model, gate):
    with product.serving() as server:
        run_id = server.begin(ASK, {"rows": ["hold", "next"]})
        gate.wait_for(1)
        quarantined(product, server, gate, 2)
        gate.wait_for(1)
        server.process.terminate()
        eventually(lambda: "Stopping" in server.log.read_text())
        gate.open()
        assert server.process.wait(PATIENCE) == 0
    assert product.sql("SELECT status, deaths FROM runs_run") == [("queued", 2)]
    assert (product.json("resume", run_id)["status"], model.prompts) == ("succeeded", ["hold", "hold", "next"])
    assert product.sql("SELECT deaths FROM runs_run") == [(0,)]
