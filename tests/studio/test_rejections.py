"""Nothing is sent for a rejected row, unless the flow deals with the decision."""

import json

import pytest

from graph.validator import validate
from runtime.catalogue import catalogue
from tests.flows import ask, assign, branch, each, llm, loop, step, text
from tests.web_service import Answer, WebService

EXITS = ["approve", "reject"]
FORM = {"type": "object", "properties": {"body": {"type": "string"}}, "required": ["body"]}
WIRES = ["each:body -> draft", "draft -> gate", "gate:approve -> each", "gate:reject -> each"]
ROWS = [{"body": "no", "team": 1}, {"body": "yes", "team": 2}]
KEEP = '{{ item%s.decision | default("") != "rejected" }}'


@pytest.fixture
def service(monkeypatch):
    monkeypatch.setenv("LOOPSTUDIO_HTTP_ALLOW", "127.0.0.1")
    with WebService() as service:
        service.answer = lambda request: Answer(b"Sent.")
        yield service


def reviewing(*later, collect="row", more=(), edges=WIRES):
    gate = ask("gate", "Send?", schema=FORM, suggestion="{{ draft }}", exits=EXITS)
    steps = assign("draft", body="{{ item.body }}"), gate, *more
    return each(*steps, collect=collect, edges=edges, on_error="continue", then=later)


def decide(commands, document):
    run = commands.run(document, {"rows": ROWS})
    assert run["status"] == "waiting", run
    return commands.answer(commands.json("answer", run["id"], "--reject"), '{"body": "edited"}')


def sent(service):
    found = {}
    for request in service.requests:
        name, value = json.loads(request.body)
        found.setdefault(name, []).append(value)
    return found


def post(service, name, value):
    return step("http", f"{name}_send", url=service.url, method="POST", json=[name, f"{{{{ {value} }}}}"])


def later(service, name, source, value, *before, **settings):
    return loop(name, f"{{{{ {source} }}}}", *before, post(service, name, value), on_error="continue", **settings)


def test_a_rejected_row_is_not_sent_however_it_is_read(commands, service):
    arms = ["arm:body -> is_no", "is_no:true -> arm_send", "is_no:false -> arm", "arm_send -> arm"]
    document = reviewing(
        later(service, "drafted", "each", "item.draft.body"),
        later(service, "column", "each", "item.body"),
        later(service, "defaulted", "each", "item.gate.body | default('-')"),
        later(service, "indexed", "rows", "each[loop_index].draft.body"),
        later(service, "worded", "rows", "words", text("words", "{{ each[loop_index].draft.body }}")),
        later(service, "batched", "each", "item | map(attribute='body') | join", batch_size=1),
        step("group", "teams", items="{{ each }}", by="{{ item.team }}"),
        later(service, "grouped", "teams", "item['items'] | map(attribute='body') | join"),
        later(service, "mapped", "each | map(attribute='draft') | list", "item.body"),
        later(service, "whole", "[1]", "each"),
        later(service, "counted", "[1]", "each | length"),
        later(service, "told", "each", "item.gate.decision"),
        later(
            service, "arm", "each", "item.body", branch("is_no", "{{ item.gate.decision == 'rejected' }}"), edges=arms
        ),
        step("filter", "refused", items="{{ each }}", **{"if": "{{ item.gate.decision == 'rejected' }}"}),
        later(service, "sorry", "refused", "item.body"),
    )
    assert decide(commands, document)["status"] == "partial"
    assert sent(service) == {
        **{name: ["yes"] for name in ("drafted", "column", "indexed", "worded", "batched", "grouped")},
        "defaulted": ["edited"],
        "counted": [2],
        "told": ["rejected", "approved"],
        "arm": ["no"],
        "sorry": ["no"],
    }


@pytest.mark.parametrize(
    ("collect", "answer"), [("row", ".gate"), ("name", ".gate"), ("position", '["1"]'), ("last", "")]
)
def test_each_collect_keeps_it_back_and_the_filter_of_the_canvas_lets_the_others_through(
    commands, service, collect, answer
):
    document = reviewing(
        later(service, "bare", "each", "loop_index"),
        step("filter", "approved", items="{{ each }}", **{"if": KEEP % answer}),
        later(service, "kept", "approved", f"item{answer}.body"),
        collect=collect,
    )
    run = decide(commands, document)
    assert sent(service) == {"bare": [1], "kept": ["edited"]}
    assert run["variables"]["loop_errors"] == []


def test_choosing_the_rows_does_not_excuse_the_whole_list_and_code_may_choose_them(commands, service):
    source = """def main(rows):
    gates = [row["gate"] for row in rows]
    return [each["body"] for each in gates if each["decision"] == "approved"]"""
    document = reviewing(
        step("filter", "ok", items="{{ each }}", **{"if": KEEP % ".gate"}),
        later(service, "beside", "ok", "each | map(attribute='draft.body') | list"),
        later(service, "chosen", "ok", "[item.gate.body, ok | map(attribute='team') | list]"),
        step("code", "kept", source=source, inputs={"rows": "{{ each }}"}),
        later(service, "coded", "kept", "item"),
    )
    decide(commands, document)
    assert sent(service) == {"chosen": [["edited", [2]]], "coded": ["edited"]}


def test_in_its_own_loop_only_a_step_that_is_wired_from_reject_sends(commands, service):
    wires = ["gate:approve -> around_send", "draft -> around_send", "gate:reject -> sorry_send"]
    steps = post(service, "sorry", "draft.body"), post(service, "around", "draft.body")
    decide(commands, reviewing(more=steps, edges=[*WIRES[:2], *wires, "around_send -> each", "sorry_send -> each"]))
    assert sent(service) == {"sorry": ["no"], "around": ["yes"]}


def test_a_row_that_needed_no_review_is_sent_beside_a_rejected_one(commands, service):
    gate = ask("gate", "Send?", exits=EXITS)
    wires = ["each:body -> risky", "risky:true -> gate", "risky:false -> each", *WIRES[2:]]
    steps = branch("risky", "{{ item.team == 1 }}"), gate
    document = each(*steps, collect="row", edges=wires, then=[later(service, "all", "each", "item.body")])
    commands.json("answer", commands.run(document, {"rows": ROWS})["id"], "--reject")
    assert sent(service) == {"all": ["yes"]}


def test_a_later_loop_that_sends_the_draft_is_warned_of_without_a_file():
    gate = ask("gate", "Send?", schema=FORM, suggestion="{{ draft }}", exits=EXITS)
    send = step("http", "send", url="https://example.com", json="{{ item.draft.body }}")
    steps = llm("draft", "Write", schema=FORM), gate
    document = each(*steps, collect="row", edges=WIRES, then=[loop("later", "{{ each }}", send)])
    assert any("lacks the edits" in problem.message for problem in validate(document, catalogue()))
