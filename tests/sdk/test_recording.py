import json
import signal
import threading
from pathlib import Path

import pytest

from studio.execution import lifecycle
from studio.runs.models import Iteration, Run
from studio.sdk import AgentFlow, AgentTeam, RunError, StepResult, Task, loop, run_flow
from tests.model_server import Reply
from tests.product import PATIENCE
from tests.sdk.test_documents import chain

pytestmark = pytest.mark.usefixtures("commands")
FRUIT = {"fruit": ["fig", "plum", "lime"]}

HOLDING = """
import logging, os
from studio.sdk import AgentFlow, loop

def check(ctx):
    assert "TZ" not in os.environ and not logging.getLogger().handlers, "recording has changed the program"

flow = AgentFlow([loop([check, "Say {{item}}"], over="words")], {"words": ["one", "hold", "three"]})
try:
    print(flow.start(record=True, retry_of=os.environ.get("EARLIER"))["status"])
except KeyboardInterrupt:
    print("interrupted")
"""


class Crate:
    def __init__(self, fruit):
        self.fruit = fruit


def items(client, run):
    return client.get(f"/api/runs/{run['id']}/iterations/").json()["results"]


def test_values_that_are_not_json_are_stored_as_a_bounded_repr_and_stay_real_for_the_script(editor):
    cycle, crates = [], [Crate("fig"), Crate("plum")]
    cycle.append(cycle)
    odd = {
        "plain": "x" * 2000,
        "bytes": b"x" * 10**6,
        "nan": float("nan"),
        "keys": {1: 2},
        "cycle": cycle,
        "n": 10**5000,
    }

    def unpack(ctx):
        if ctx.variables["item"].fruit == "plum":
            raise OSError("stuck")
        return StepResult(odd, {"last": ctx.variables["item"]})

    each = loop(unpack, over="crates", continue_on_error=True)
    run = AgentFlow([lambda ctx: {1}, each], {"crates": crates}, name="Crates").start(record=True)
    assert run["status"] == "partial" and run["output"][0] is odd and run["variables"]["last"] is crates[0]

    stored = editor.get(f"/api/runs/{run['id']}/").json()
    first, second = items(editor, run)
    assert (stored["status"], stored["variables"]["last"]) == ("partial", repr(crates[0]))
    assert (first["item"], stored["steps"][1]["output"]) == (repr(crates[0]), "{1}")
    assert stored["output"] == [first["output"], None]
    shown = first["output"]
    assert (shown["plain"], len(shown["bytes"]), shown["nan"], shown["keys"]) == (odd["plain"], 1000, "nan", "{1: 2}")
    assert second["cause"] == "unpack: OSError" and 'raise OSError("stuck")' in second["steps"][0]["printed"]


def test_a_variable_that_grows_with_each_item_is_not_stored_for_each():
    def gather(ctx):
        return StepResult(None, {"all": [*ctx.variables["all"], "x" * 100]})

    assert len(AgentFlow([loop(gather, count=50)], {"all": []}).start(record=True)["variables"]["all"]) == 50
    assert max(len(json.dumps([row.effects, row.record])) for row in Iteration.objects.all()) < 100


def test_a_retry_reuses_the_model_calls_that_still_pass_their_guardrail_and_runs_functions_again(model):
    model.answer = lambda prompt: Reply(400, "no") if "plum" in prompt else f"re: {prompt}"
    called, refused = [], set()

    def name(ctx):
        called.append(ctx.variables["item"].fruit)
        return called[-1]

    def start(*names, **options):
        ask = Task("On {{previous_output}}", guardrails=lambda result: (result.output not in refused, "Again."))
        each = loop([name, ask], over="crates", continue_on_error=True)
        return AgentFlow([each], {"crates": [Crate(name) for name in names]}).start(**options)

    first = start("fig", "plum", "lime", record=True)
    model.answer, refused = (lambda prompt: "new"), {"re: On lime"}
    second = start("fig", "plum", "lime", retry_of=first["id"])
    assert (second["output"], second["usage"]["total_tokens"]) == (["re: On fig", "new", "new"], 30)
    assert called == FRUIT["fruit"] * 2
    with pytest.raises(RunError, match='no run "nonsense"'):
        start(retry_of="nonsense")


def test_a_retry_keeps_the_caps_until_they_are_lifted(model):
    start = AgentFlow([loop(["Say {{item}}"], over="fruit")], FRUIT).start
    second = start(retry_of=start(caps={"max_tokens": 15})["id"])
    assert (second["status"], len(model.prompts)) == ("paused", 2)
    assert (start(retry_of=second["id"], caps={"lift_caps": True})["status"], len(model.prompts)) == ("succeeded", 3)
    with pytest.raises(RunError, match='Did you mean "max_cost"'):
        start(caps={"max_costs": 1})


def test_the_studio_and_the_commands_refuse_to_take_up_a_run_that_needs_its_script(model, commands, editor):
    model.key = "another"
    run = AgentFlow([loop(["Go", Task(name="weigh", handler=print)], over="fruit")], FRUIT).start(record=True)
    assert (run["status"], "401" in run["reason"]) == ("paused", True)
    for action in "resume", "retry":
        for refusal in commands.json(action, run["id"]), editor.post(f"/api/runs/{run['id']}/{action}/").json():
            assert 'Step "weigh" is a Python function' in refusal["error"] and "retry_of=" in refusal["error"]
    refusal = editor.post(f"/api/flows/{Run.objects.get().flow_id}/runs/", {"inputs": FRUIT}).json()
    assert "function of a Python script" in refusal["error"]


def test_a_run_that_needs_no_script_is_retried_by_the_command_like_any_other(model, commands, editor):
    Path("fruit.txt").write_text("fig\nplum\n")
    model.answer = lambda prompt: Reply(400, "no") if "plum" in prompt else "ripe"
    each = loop(
        Task("On {{item}} {{input}}", output_file="{{item}}.txt"), from_file="fruit.txt", continue_on_error=True
    )
    run = AgentFlow([each]).start("today", record=True)
    assert run["files"] == editor.get(f"/api/runs/{run['id']}/").json()["files"] == ["fig.txt"]
    assert Path("fig.txt").read_text() == "ripe"
    model.answer = lambda prompt: "sour"
    assert commands.json("retry", run["id"])["output"] == ["ripe", "sour"]
    assert model.prompts == ["On fig today", "On plum today", "On plum today"]


def test_a_teams_batch_is_recorded_and_retried(model, editor):
    crew = AgentTeam([], [Task("On {{fruit}} in {{town}}")], {"town": "Cork"})
    first = crew.start_for_each([{"fruit": "fig"}, None], record=True)
    assert [(row["item"], row["status"]) for row in items(editor, first)] == [
        ({"fruit": "fig"}, "succeeded"),
        (None, "failed"),
    ]
    second = crew.start_for_each([{"fruit": "plum"}, {"fruit": "fig"}], retry_of=first["id"])
    assert (second["succeeded"], model.prompts) == (2, ["On fig in Cork", "On plum in Cork"])


@pytest.mark.parametrize(("stop", "status"), [(lifecycle.pause, "paused"), (lifecycle.cancel, "cancelled")])
def test_the_studio_can_stop_a_scripts_run(stop, status):
    once = threading.Lock()

    def work(ctx):
        if once.acquire(blocking=False):
            stop(Run.objects.get().pk)

    assert AgentFlow([loop(work, count=10**6, max_iterations=10**6)]).start(record=True)["status"] == status


def test_run_flow_records_a_document_whose_question_is_then_answered(commands):
    run = run_flow(
        chain({"id": "ask", "kind": "ask", "config": {"question": "{{ n }}?"}}, n="number"), {"n": 1}, record=True
    )
    assert (run["status"], run["asks"][0]["question"]) == ("waiting", "1?")
    assert commands.answer(run, "yes")["output"] == "yes"


def test_run_flow_shows_a_form_and_a_later_run_reuses_its_answer(commands):
    schema = {"type": "object", "properties": {"total": {"type": "number"}}}
    form = {"question": "Right?", "schema": schema, "suggestion": {"total": "{{ n }}"}, "exits": ["approve", "reject"]}
    document = chain({"id": "ask", "kind": "ask", "config": form}, n="number")
    run = run_flow(document, {"n": 1}, record=True)
    assert [run["asks"][0][key] for key in ("schema", "suggestion", "has_exits")] == [schema, {"total": 1}, True]
    commands.answer(run, '{"total": 2}')
    assert run_flow(document, {"n": 1}, retry_of=run["id"])["output"] == {"decision": "approved", "total": 2}


def test_a_killed_script_fails_and_an_interrupted_one_keeps_its_call_for_the_next(python, product, model, gate):
    python.env.pop("TZ", None)
    script = python.file(HOLDING.encode(), ".py")
    with python.start(script) as process:
        python.env["EARLIER"] = process.stderr.readline().split()[1]
        gate.wait_for(1)
        process.kill()
    abandoned = product.json("resume", python.env["EARLIER"])
    assert abandoned["status"] == "failed" and f'retry_of="{abandoned["id"]}"' in abandoned["error"]

    with python.start(script) as process:
        python.env["EARLIER"] = process.stderr.readline().split()[1]
        gate.wait_for(2)
        process.send_signal(signal.SIGINT)
        assert "Pausing" in process.stderr.readline()
        gate.open()
        assert process.communicate(timeout=PATIENCE) == ("interrupted\n", "")

    assert python.command(script).stdout == "succeeded\n"
    assert model.prompts == ["Say one", "Say hold", "Say hold", "Say three"]
