import json
from itertools import pairwise
from pathlib import Path

import pytest

from graph.validator import validate
from runtime.catalogue import catalogue
from studio.sdk import Agent, AgentFlow, RunError, Task, loop, run_flow
from tests.model_server import Reply


def test_a_flow_of_agents_tasks_and_loops_becomes_a_document_that_does_the_same(model):
    Path("stock.csv").write_text("Fruit name,kilos\nfig,2\nplum,3\nlime,4\n")
    Path("quiz.csv").write_text("Ripe?,yes\n")
    model.answer = lambda prompt: Reply(400, "no") if prompt.startswith("Price plum") else f"re: {prompt}"
    grocer = Agent("Grocer", "Seller", instructions="Sell to {{town}}", model="small")
    body = [
        Task("Price {{row.Fruit name}}", "A number", name="price", max_retries=0),
        loop([grocer, "In {{item}}: {{price_output}}"], over="shop.sizes"),
        loop(grocer, count=1),
    ]
    each = loop(body, from_csv="stock.csv", var_name="row", parallel=True, limit=2, continue_on_error=True)
    steps = [grocer, each, Task("Mark", input_file="quiz.csv"), Task("Sum up", output_variable="sum", output_file="s")]
    flow = AgentFlow(steps, {"town": "Cork", "shop": {"sizes": ["S", "L"]}, "unused": (1,)}, name="Market")

    document = json.loads(json.dumps(flow.to_document("Hello")))
    assert (validate(document, catalogue()), document["name"]) == ([], "Market")
    direct, sent = flow.start("Hello"), sorted(map(json.dumps, model.requests))
    model.requests.clear()
    converted = run_flow(document)
    assert sorted(map(json.dumps, model.requests)) == sent
    assert direct["status"] == "partial"
    for key in "status", "output", "usage", "files":
        assert converted[key] == direct[key]
    assert converted["variables"].items() >= (direct["variables"] | {"unused": [1]}).items()


def test_the_providers_prefix_is_dropped_only_for_openai_itself(monkeypatch):
    flow = AgentFlow([Agent(llm="openai/gpt-4o-mini")])
    assert flow.to_document()["nodes"][1]["config"]["model"] == "openai/gpt-4o-mini"
    monkeypatch.delenv("OPENAI_BASE_URL")
    assert flow.to_document()["nodes"][1]["config"]["model"] == "gpt-4o-mini"


def weigh(ctx):
    return 1


@pytest.mark.parametrize(
    ("step", "variables", "obstacle"),
    [
        (loop(["Go", weigh], count=1), {}, 'Step "weigh" is a Python function'),
        (Task("Go", name="check", guardrails=weigh), {}, 'Step "check" has a Python function as guardrails'),
        (loop("Go", count=1, on_error=print), {}, 'Step "Repeat" has a Python function as on_error'),
        ("Go", {"tool": print}, 'Variable "tool" is not JSON'),
        ("Go {{where}}", {}, 'reads "where", which nothing upstream provides'),
        (loop("Go", from_file="lost.txt"), {}, "lost.txt cannot be read"),
    ],
)
def test_a_flow_that_needs_its_script_says_why(step, variables, obstacle):
    with pytest.raises(ValueError, match=obstacle):
        AgentFlow([step], variables).to_document()


def chain(*nodes, **inputs):
    start = {"id": "start", "kind": "start", "config": {"inputs": {name: {"type": inputs[name]} for name in inputs}}}
    nodes = [start, *nodes]
    edges = [{"from": a["id"], "to": b["id"]} for a, b in pairwise(nodes)]
    return {"format": 1, "nodes": nodes, "edges": edges}


def test_run_flow_runs_a_file_of_any_kinds_on_checked_inputs():
    config = {"source": "def main(n): return n * 2", "inputs": {"n": "{{ n }}"}}
    Path("flow.json").write_text(json.dumps(chain({"id": "double", "kind": "code", "config": config}, n="number")))
    assert run_flow("flow.json", {"n": "21"})["output"] == 42
    with pytest.raises(RunError, match='Input "n" should be a number'):
        run_flow(Path("flow.json"), {"n": "many"})


@pytest.mark.parametrize(
    ("document", "reason"),
    [
        ("lost.json", "lost.json cannot be read"),
        ({"format": 2}, "has format 2"),
        (chain({"id": "ask", "kind": "ask", "config": {"question": "Yes?"}}), "record=True"),
        (chain({"id": "f", "kind": "function", "config": {"function": "f"}}), "function of a Python script"),
    ],
)
def test_run_flow_refuses_what_it_cannot_run(document, reason):
    with pytest.raises(RunError, match=reason):
        run_flow(document)
