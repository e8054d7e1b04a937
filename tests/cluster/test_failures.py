"""Whatever stops or restarts, nothing is lost and only calls in flight are repeated."""

import json
import signal
from contextlib import ExitStack

import pytest

from tests.cable import Cable
from tests.cluster.machines import Machines, answers, fan_out, words
from tests.distributions import DEADLY, install
from tests.flows import flow, step
from tests.product import PATIENCE, eventually

WIDTH, ITEMS = 8, 30


def midway(machines):
    """A run with some items done and a call held in each slot, and the prompts of those calls."""
    machines.allow(10)
    run_id = machines.server.begin(fan_out(WIDTH), {"rows": words(ITEMS)})
    return run_id, machines.in_flight(WIDTH)


def assert_whole(machines, run_id, items=ITEMS):
    run = machines.server.settled(run_id)
    assert (run["status"], run["output"], run["usage"]["total_tokens"]) == ("succeeded", answers(items), items * 15)
    assert machines.product.sql("SELECT count(*) FROM runs_run") == [(items + 1,)]


@pytest.mark.parametrize("victim", ["the parent's", "the other"])
def test_a_killed_worker_repeats_only_its_own_calls_in_flight(machines, victim):
    run_id, _ = midway(machines)
    name = machines.owner(run_id) if victim == "the parent's" else machines.other(machines.owner(run_id))
    its_calls = machines.hosted_by(name)
    machines.workers[name].kill()
    machines.in_flight(WIDTH + len(its_calls))
    machines.allow(1000)
    assert_whole(machines, run_id)
    assert machines.repeated() == its_calls


def test_a_worker_that_thaws_after_its_lease_writes_nothing_and_works_on(machines, model):
    run_id, _ = midway(machines)
    frozen = machines.owner(run_id)
    its_calls = machines.hosted_by(frozen)
    machines.freeze(frozen)
    machines.in_flight(WIDTH + len(its_calls))
    machines.workers[frozen].send_signal(signal.SIGCONT)
    machines.allow(1000)
    assert_whole(machines, run_id)
    assert machines.repeated() == its_calls
    eventually(lambda: f"Run {run_id} was taken over" in machines.workers[frozen].log.read_text())

    machines.workers[machines.other(frozen)].kill()
    assert machines.server.settled(machines.server.begin(fan_out(2), {"rows": ["again"]}))["output"] == ["re: again"]


def test_a_worker_that_is_stopped_finishes_its_calls_and_hands_its_run_on(machines):
    run_id, _ = midway(machines)
    worker = machines.workers[machines.owner(run_id)]
    worker.terminate()
    eventually(lambda: "Stopping" in worker.log.read_text())
    machines.allow(1000)
    assert worker.wait(PATIENCE) == 0
    assert_whole(machines, run_id)
    assert machines.repeated() == set()
    assert f"Run {run_id}: queued" in worker.log.read_text()


def test_a_run_whose_children_kill_workers_is_paused_and_another_goes_on(product, model, tmp_path):
    install(tmp_path / "packages", "deadly", DEADLY, "Deadly")
    product.env["PYTHONPATH"] = str(tmp_path / "packages")
    with ExitStack() as running:
        machines = Machines(product, model, running)
        machines.publish(flow(step("deadly", "die"), inputs={"word": "any"}, name="Deadly"))
        other, _ = midway(machines)
        culprit = machines.server.begin(fan_out(2, "Deadly") | {"name": "Culprit"}, {"rows": ["a", "b"]})

        def restart_until_paused():
            is_paused = machines.server.run(culprit)["status"] == "paused"
            for name, worker in machines.workers.items():
                if worker.poll() is not None:
                    machines.workers[name] = running.enter_context(product._service("worker"))[0]
            return is_paused

        eventually(restart_until_paused)
        assert "ran nothing else" in machines.server.run(culprit)["reason"]
        machines.allow(1000)
        assert machines.server.settled(other)["output"] == answers(ITEMS)


def test_a_run_and_its_viewers_go_on_without_redis_and_spread_again_when_it_is_back(machines, redis):
    run_id, _ = midway(machines)
    with machines.server.socket(run_id) as before, redis.away(), machines.server.socket(run_id) as during:
        machines.allow(1000)
        assert [json.loads(list(socket)[-1])["status"] for socket in (before, during)] == ["succeeded"] * 2
        assert_whole(machines, run_id)
        assert machines.repeated() == set()
        started_without = machines.server.begin(fan_out(2), {"rows": ["a", "b"]})
        assert machines.server.settled(started_without)["status"] == "succeeded"

    def spreads():
        machines.model.headers.clear()
        machines.server.settled(machines.server.begin(fan_out(WIDTH), {"rows": words(WIDTH)}))
        return len(machines.callers()) == 2

    eventually(spreads)


def test_answers_that_arrive_while_postgresql_is_down_are_kept_and_nothing_is_repeated(machines, postgres):
    server, (run_id, _) = machines.server, midway(machines)
    with server.socket(run_id) as socket:
        with postgres.away():
            machines.allow(1000)
            eventually(
                lambda: any("until it can be saved" in each.log.read_text() for each in machines.workers.values())
            )
            health, run = server.get("/healthz"), server.get(f"/api/runs/{run_id}/")
            assert health.status_code == run.status_code == 503
            assert "cannot reach its database server" in run.json()["error"]
        assert json.loads(list(socket)[-1])["loops"]["each"]["succeeded"] == ITEMS
    assert_whole(machines, run_id)
    assert machines.repeated() == set()


class LosesCommits(Cable):
    """While `losing`, every other commit is carried out and its answer never arrives."""

    losing, commits, lost = False, 0, 0

    def carries(self, client, data):
        if self.losing and data.startswith(b"C\0\0\0\x0bCOMMIT"):
            self.commits += 1
            if self.commits % 2:
                self.lost += 1
                raise ConnectionResetError
        return True


def test_a_commit_whose_answer_is_lost_is_counted_once(product, model, postgres):
    with LosesCommits(postgres.port) as cable, ExitStack() as running:
        through_cable = product.env["DATABASE_URL"].replace(f":{postgres.port}/", f":{cable.port}/")
        machines = Machines(product, model, running, DATABASE_URL=through_cable)
        machines.allow(0)
        run_id = machines.server.begin(fan_out(3), {"rows": words(3)})
        machines.in_flight(3)
        cable.losing = True
        machines.allow(1000)
        assert_whole(machines, run_id, 3)
        assert cable.lost >= 3 and machines.repeated() == set()
