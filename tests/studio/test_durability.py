"""Runs outlive their processes, and no finished call is paid for twice."""

import json
import re
import resource
import signal
from pathlib import Path

import psutil
import pytest

from runtime.steps.http import Http
from runtime.steps.llm import Llm
from studio.environment import SAVING_SECONDS, USUAL_SECONDS
from tests.flows import each, llm
from tests.product import MANAGE, PATIENCE, eventually

ASK = each(llm("ask", "{{ item }}"), on_error="continue")
ROWS = ["a", "hold", "c"]
ANSWERS = [f"re: {row}" for row in ROWS]


def finish(process):
    out, err = process.communicate(timeout=PATIENCE)
    assert "Traceback" not in err, err
    return json.loads(out)


@pytest.mark.one_machine
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_pauses_the_command_and_keeps_the_call_in_flight(product, model, gate, stop):
    process, run_id = product.begin(ASK, {"rows": ROWS})
    gate.wait_for(1)
    process.send_signal(stop)
    assert "Pausing" in process.stderr.readline()
    gate.open()
    assert (finish(process)["status"], process.returncode, model.prompts) == ("paused", 3, ROWS[:2])
    assert (product.json("resume", run_id)["output"], model.prompts) == (ANSWERS, ROWS)


@pytest.mark.one_machine
def test_a_second_ctrl_c_abandons_the_call_in_flight(product, model, gate):
    process, run_id = product.begin(ASK, {"rows": ROWS})
    gate.wait_for(1)
    process.send_signal(signal.SIGINT)
    process.stderr.readline()
    process.send_signal(signal.SIGINT)
    assert finish(process)["loops"]["each"]["queued"] == 2
    gate.open()
    assert (product.json("resume", run_id)["output"], model.prompts) == (ANSWERS, ["a", "hold", "hold", "c"])


@pytest.mark.one_machine
def test_a_run_whose_disk_fills_up_stops_calling_and_goes_on_later(product, model):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2**21, 2**21))

    model.answer = lambda prompt: prompt + "." * 50_000
    arguments = "run", product.file(ASK), "--inputs", product.file({"rows": list(range(60))}), "--json"
    stopped = finish(product.start(*arguments, preexec_fn=small_disk))
    assert stopped["status"] == "paused" and "disk space" in stopped["reason"] and 0 < len(model.prompts) < 60
    run = product.json("resume", stopped["id"])
    assert [entry.rstrip(".") for entry in run["output"]] == [str(n) for n in range(60)] and len(model.prompts) <= 61


@pytest.mark.one_machine
def test_the_studio_waits_out_a_full_disk_and_repeats_nothing(server, model):
    model.answer = lambda prompt: prompt + "." * 50_000
    server.runner.rlimit(resource.RLIMIT_FSIZE, (2**21, resource.RLIM_INFINITY))
    run_id = server.begin(ASK, {"rows": list(range(60))})
    eventually(lambda: "disk space" in server.log.read_text())
    assert 0 < len(model.prompts) < 60
    server.runner.rlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY, resource.RLIM_INFINITY))
    assert (server.settled(run_id)["status"], model.prompts) == ("succeeded", [str(n) for n in range(60)])


def test_a_run_has_one_owner_and_one_that_was_frozen_past_its_lease_writes_nothing(product, model, gate):
    frozen, run_id = product.begin(ASK, {"rows": ROWS})
    gate.wait_for(1)
    assert f"process {frozen.pid}" in product.json("resume", run_id)["error"]
    with product.database() as database:
        database.execute("UPDATE runs_run SET lease_until = '2000-01-01 00:00:00'")
        # Only now, so that it cannot freeze while it holds the write lock.
        frozen.send_signal(signal.SIGSTOP)
        eventually(lambda: psutil.Process(frozen.pid).status() == psutil.STATUS_STOPPED)
    gate.open()
    model.answer = lambda prompt: f"new: {prompt}"
    taken_over = product.json("resume", run_id)
    frozen.send_signal(signal.SIGCONT)
    assert finish(frozen)["output"] == taken_over["output"] == ["re: a", "new: hold", "new: c"]
    assert product.json("resume", run_id) == taken_over


@pytest.mark.parametrize("victim", ["serve", "runner"])
@pytest.mark.one_machine
def test_the_studio_takes_up_its_run_after_a_kill(product, model, gate, victim):
    with product.serving() as server:
        run_id, runner = server.begin(ASK, {"rows": ROWS}), server.runner
        gate.wait_for(1)
        (runner if victim == "runner" else server.process).kill()
        eventually(lambda: not runner.is_running() or runner.status() == psutil.STATUS_ZOMBIE)
        gate.open()
        if victim == "runner":
            server.settled(run_id)
    with product.serving() as server:
        assert (server.settled(run_id)["output"], model.prompts) == (ANSWERS, ["a", "hold", "hold", "c"])


@pytest.mark.one_machine
def test_a_studio_that_is_stopped_keeps_its_calls_in_flight_and_goes_on_at_its_next_start(product, model, gate):
    with product.serving() as server:
        run_id = server.begin(ASK, {"rows": ROWS})
        gate.wait_for(1)
        server.process.terminate()
        eventually(lambda: "Stopping" in server.log.read_text())
        gate.open()
        assert (server.process.wait(PATIENCE), model.prompts) == (0, ROWS[:2])
    with product.serving() as server:
        assert (server.settled(run_id)["output"], model.prompts) == (ANSWERS, ROWS)


@pytest.mark.parametrize("cause", ["a second signal", "the stated time"])
def test_a_stopping_studio_abandons_its_calls_and_hands_its_run_back_at(product, model, gate, cause):
    if cause == "the stated time":
        product.env["LOOPSTUDIO_STOP_SECONDS"] = "0"
    with product.serving() as server:
        run_id, process = server.begin(ASK, {"rows": ROWS}), server.worker or server.process
        gate.wait_for(1)
        process.terminate()
        eventually(lambda: "Stopping" in server.log.read_text())
        if cause == "a second signal":
            assert "300 s" in server.log.read_text()
            process.terminate()
        assert process.wait(PATIENCE) == 0
    assert product.sql("SELECT status, deaths FROM runs_run") == [("queued", 0)]
    gate.open()
    assert (product.json("resume", run_id)["output"], model.prompts) == (ANSWERS, ["a", "hold", "hold", "c"])


@pytest.mark.one_machine
def test_a_command_abandons_its_call_at_the_stated_time(product, gate):
    product.env["LOOPSTUDIO_STOP_SECONDS"] = "0"
    process, _ = product.begin(ASK, {"rows": ROWS})
    gate.wait_for(1)
    process.terminate()
    assert finish(process)["loops"]["each"]["queued"] == 2
    product.env["LOOPSTUDIO_STOP_SECONDS"] = "5m"
    assert "LOOPSTUDIO_STOP_SECONDS must be" in product.command("serve").stderr


def test_a_stop_outlasts_every_default_timeout_and_the_compose_file_outlasts_a_stop():
    allowed = re.search(r"stop_grace_period: (\d+)s", (Path(MANAGE[1]).parent / "compose.yaml").read_text())
    assert max(Llm.default_timeout, Http.default_timeout) <= USUAL_SECONDS < int(allowed[1]) - SAVING_SECONDS


def test_the_studio_pauses_an_abandoned_command_line_run_and_spends_nothing_unasked(product, server, model, gate):
    process, run_id = product.begin(ASK, {"rows": ROWS})
    gate.wait_for(1)
    with process:
        process.kill()
    gate.open()
    run = server.settled(run_id)
    assert (run["status"], run["loops"]["each"]["running"], model.prompts) == ("paused", 0, ROWS[:2])
    server.post(f"/api/runs/{run_id}/resume/").raise_for_status()
    assert server.settled(run_id)["output"] == ANSWERS
