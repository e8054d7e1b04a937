import threading

import pytest

from tests.flows import assign, branch, flow, llm, output, switch, text
from tests.model_server import Reply
from tests.product import PATIENCE
from tests.runtime.running import run


def statuses(outcome):
    return {step.node: step.status for step in outcome.steps}


@pytest.mark.parametrize("big, joined", [(True, "[yes!|]"), (False, "[|no]")])
async def test_a_join_runs_once_and_a_skipped_arm_reads_as_null(big, joined):
    steps = branch("q", "{{ big }}"), text("a", "yes"), text("b", "{{ a }}!"), text("c", "no")
    edges = ["start -> q", "q:true -> a", "a -> b", "q:false -> c", "b -> join", "c -> join"]
    document = flow(*steps, text("join", "[{{ b }}|{{ c }}]"), edges=edges, inputs={"big": "boolean"})
    assert (await run(document, {"big": big})).output == joined


@pytest.mark.parametrize(
    "value, port", [("bug", "bug"), (2, "2"), (True, "true"), ("Bug", "default"), (None, "default")]
)
async def test_a_switch_compares_its_value_as_text(value, port):
    document = flow(switch("s", "{{ v }}", "bug", "2", "true"), inputs={"v": "any"})
    assert (await run(document, {"v": value})).output == port


async def test_the_output_is_that_of_the_last_output_node_that_ran():
    steps = branch("q", False), output("first", "a"), output("never", "b"), text("later", "x")
    edges = ["start -> a", "a -> q", "q:true -> b", "q:false -> later"]
    assert (await run(flow(*steps, edges=edges))).output == "first"


async def test_a_parked_node_is_not_run_and_holds_nothing_up():
    document = flow(text("parked", "{{ 1 / 0 }}"), text("a", "<{{ parked }}>"), edges=["start -> a", "parked -> a"])
    assert (await run(document)).output == "<>"


async def test_a_node_sees_only_upstream_writes_and_the_later_position_wins(model):
    # The write with the earlier position finishes last.
    steps = (
        llm("slow", "x", output_variable="v"),
        assign("quick", v="quick"),
        llm("wait", "x"),
        text("aside", "{{ v }}"),
    )
    edges = ["start -> slow", "start -> quick", "start -> wait", "wait -> aside"]
    edges += [f"{node} -> result" for node in ("slow", "quick", "aside")]
    document = flow(*steps, output(["{{ v }}", "{{ aside }}"]), edges=edges, inputs={"v": "text"})
    outcome = await run(document, {"v": "input"}, server=model)
    assert (outcome.output, outcome.variables) == (["quick", "input"], {"v": "quick"})


async def test_set_reads_all_before_it_writes_any():
    document = flow(assign("swap", a="{{ b }}", b="{{ a }}"), inputs={"a": "any", "b": "any"})
    assert (await run(document, {"a": 1, "b": 2})).variables == {"a": 2, "b": 1}


async def test_independent_branches_run_at_the_same_time(model):
    both = threading.Barrier(2, timeout=PATIENCE)
    model.answer = lambda prompt: f"met {both.wait() >= 0}"
    document = flow(llm("a", "a"), llm("b", "b"), edges=["start -> a", "start -> b"])
    assert [step.output for step in (await run(document, server=model)).steps] == [None, "met True", "met True"]


async def test_when_a_node_fails_those_running_finish_and_no_more_start(model):
    steps = llm("running", "x"), text("broken", "{{ 1 / 0 }}"), llm("next", "y")
    outcome = await run(flow(*steps, edges=["start -> running", "start -> broken", "running -> next"]), server=model)
    assert statuses(outcome) == {"start": "succeeded", "running": "succeeded", "broken": "failed"}
    assert (outcome.status, outcome.output, model.prompts) == ("failed", None, ["x"])


async def test_of_two_failures_the_earlier_position_is_reported(model):
    model.answer = lambda prompt: Reply(400, "too late")
    document = flow(llm("a", "x"), text("b", "{{ 1 / 0 }}"), edges=["start -> a", "start -> b"])
    assert (await run(document, server=model)).error.startswith('Step "a" failed')
