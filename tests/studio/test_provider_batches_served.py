"""`tier: batch` with real processes: a studio that collects, kills, races and a backup."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.batch_server import BatchServer
from tests.flows import each, llm
from tests.product import PATIENCE, eventually
from tests.soak import SavingsSoak
from tests.studio.operations.test_backups import empty_like

ROWS = [f"row {number}" for number in range(20)]
REPLIES = [f"re: {row}" for row in ROWS]
LATER = each(llm("ask", "{{ item }}", tier="batch"), concurrency=4)


@pytest.fixture
def model():
    with BatchServer() as server:
        yield server


def once(server, run_id, holds):
    return eventually(lambda: holds(run := server.run(run_id)) and run)


def test_the_studio_shows_the_providers_progress_collects_and_finishes_now(server, model):
    run_id = server.begin(LATER, {"rows": ROWS})
    assert server.settled(run_id)["waiting_for"] == "provider"
    model.advance(5)
    shown = once(server, run_id, lambda run: run["provider"]["finished"])["provider"]
    assert (shown["requests"], shown["finished"], shown["finishing"]) == (20, 5, False)
    model.finish(expire=ROWS[10:])
    once(server, run_id, lambda run: run["status"] == "waiting" and run["loops"]["each"]["succeeded"] == 10)
    model.advance(4)
    assert server.post(f"/api/runs/{run_id}/finish-now/").status_code == 200
    run = once(server, run_id, lambda run: run["status"] == "succeeded")
    assert (run["output"], run["provider"], run["usage"]["total_tokens"]) == (REPLIES, None, 300)
    assert (model.billed, sorted(model.prompts)) == (ROWS[:14], ROWS[14:])
    eventually(lambda: not model.files)


def test_a_cancel_just_before_a_crash_reaches_the_provider_and_keeps_the_finished_rows(product, model):
    run_id = product.run(LATER, {"rows": ROWS})["id"]
    model.advance(7)
    model.key = "out of reach"
    with product.serving() as server:
        assert server.post(f"/api/runs/{run_id}/cancel/").json()["status"] == "cancelled"
        server.runner.kill()
    model.key = None
    with product.serving() as server:
        run = once(server, run_id, lambda run: run["loops"]["each"]["succeeded"] == 7)
        assert (run["status"], run["usage"]["total_tokens"], model.batches[0].status) == ("cancelled", 105, "cancelled")


@pytest.mark.parametrize("route", ["files", "batches", "content"])
def test_a_kill_just_after_the_provider_has_acted_costs_nothing(product, model, route):
    acted, killed, usual = threading.Event(), threading.Event(), model.other_route

    def hold(path, request):
        reply = usual(path, request)
        if path.endswith(route) and not killed.is_set():
            acted.set()
            killed.wait(PATIENCE)
        return reply

    model.other_route, model.auto_finish = hold, True
    process, run_id = product.begin(LATER, {"rows": ROWS})
    if route == "content":
        process.communicate(timeout=PATIENCE)
        process = product.start("resume", run_id)
    with process:
        assert acted.wait(PATIENCE)
        process.kill()
    killed.set()
    run = eventually(lambda: (run := product.json("resume", run_id))["status"] != "waiting" and run)
    assert (run["output"], run["usage"]["total_tokens"], model.submitted, model.files) == (REPLIES, 300, ROWS, {})


def test_a_studio_and_a_command_that_download_the_same_results_count_them_once(product, model):
    run_id = product.run(LATER, {"rows": ROWS})["id"]
    first, both, usual = threading.Event(), threading.Barrier(2), model.other_route

    def together(path, request):
        reply = usual(path, request)
        if path.endswith("content") and not both.broken:
            first.set()
            both.wait(PATIENCE)
        return reply

    model.other_route = together
    model.finish()
    with product.serving() as server, ThreadPoolExecutor() as pool:
        assert first.wait(PATIENCE)
        assert pool.submit(product.json, "resume", run_id).result()["output"] == REPLIES
        assert (server.run(run_id)["usage"]["total_tokens"], model.submitted) == (300, ROWS)


def test_a_restored_studio_leaves_a_batch_alone_until_its_run_is_resumed(product, model, tmp_path):
    run_id = product.run(LATER, {"rows": ROWS})["id"]
    product.command("backup", "backup.zip")
    model.finish()
    restored = empty_like(product, tmp_path / "restored", model)
    assert restored.json("restore", product.folder / "backup.zip")["paused_runs"] == 1
    assert restored.sql("SELECT due_at FROM runs_providerbatch") == [(None,)]
    assert (restored.json("resume", run_id)["output"], model.submitted) == (REPLIES, ROWS)


def test_a_flow_with_every_saving_that_is_killed_at_random_ends_as_an_undisturbed_one(product, model):
    soak = SavingsSoak(product, model, seed="savings")
    soak.check(kills=3)
    assert soak.kills == 3
