"""Nothing is sent for a rejected row, unless the flow deals with the decision."""

import json

import pytest

from graph.validator import validate
from runtime.catalogue import catalogue
from studio.asks.models import Ask
from tests.flows import ask, assign, branch, each, flow, llm, loop, output, step, subflow, text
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


def test_a_later_loop_over_the_original_list_keeps_the_rejected_row_back(commands, service):
    document = reviewing(
        later(service, "again", "rows", "item.body"),
        later(service, "unread", "rows", "loop_index"),
        later(service, "counting", "rows", "[item.body, each | length, rows | length]"),
        later(service, "worded", "rows", "words", text("words", "{{ item.body }}")),
        later(service, "batched", "rows", "item | map(attribute='body') | join", batch_size=1),
        later(service, "selected", "rows | selectattr('team') | list", "item.body"),
        step("group", "teams", items="{{ rows }}", by="{{ item.team }}"),
        later(service, "grouped", "teams", "item['items'] | map(attribute='body') | join"),
        later(service, "mapped", "rows | map(attribute='body') | list", "item"),
        step("split", "letters", items="{{ rows }}", field="body", size=1),
        later(service, "parts", "letters", "item.body"),
        later(service, "whole", "[1]", "rows"),
        later(service, "other", "[{'body': 'no'}]", "item.body"),
        later(service, "told", "rows", "[item.body, each[loop_index].gate.decision]"),
    )
    run = decide(commands, document)
    expected = {
        **{name: ["yes"] for name in ("again", "worded", "batched", "selected", "grouped")},
        "unread": [1],
        "counting": [["yes", 2, 2]],
        "other": ["no"],
        "told": [["no", "rejected"], ["yes", "approved"]],
    }
    assert (run["status"], sent(service)) == ("partial", expected)
    commands.json("retry", run["id"])
    assert sent(service) == expected


def test_rows_that_were_not_asked_about_are_sent_from_the_original_list(commands, service):
    risky = step("filter", "risky", items="{{ rows }}", **{"if": "{{ item != 'b' }}"})
    asking = loop("each", "{{ risky }}", ask("gate", "Send?", exits=EXITS), edges=["each:body -> gate", *WIRES[2:]])
    document = flow(risky, asking, later(service, "all", "rows", "item"), inputs={"rows": "list"})
    run = commands.json("answer", commands.run(document, {"rows": ["a", "b"]})["id"], "--reject")
    assert sent(service) == {"all": ["b"]}
    assert 'This row was rejected at "gate"' in run["variables"]["loop_errors"][0]["error"]


def publish_review(commands, gives="{{ gate }}"):
    gate = ask("gate", "Send?", schema=FORM, suggestion={"body": "{{ body }}"}, exits=EXITS)
    wires = ["start -> gate", "gate:approve -> result", "gate:reject -> result"]
    commands.publish("review", flow(gate, output(gives), inputs={"body": "text"}, edges=wires))
    return subflow("check", "review", body="{{ item.body }}")


def decide_in_children(commands, document):
    run = commands.run(document, {"rows": ROWS})
    for answer in ("--reject", '{"body": "edited"}'):
        run = commands.json("answer", run["id"], answer)
    return run


@pytest.mark.parametrize("depth", [1, 2])
def test_a_rejection_in_a_child_flow_holds_in_its_parent_and_in_a_retry(commands, service, depth):
    check = publish_review(commands, gives="Seen")
    if depth == 2:
        commands.publish("between", flow(subflow("inner", "review", body="{{ body }}"), inputs={"body": "text"}))
        check = subflow("check", "between", body="{{ item.body }}")
    document = each(check, post(service, "row", "item.body"), on_error="continue")
    run = decide_in_children(commands, document)
    assert 'rejected at "gate" in the flow that "check" runs' in run["variables"]["loop_errors"][0]["error"]
    for _ in range(2):
        run = commands.json("retry", run["id"])
    assert (run["status"], sent(service), Ask.objects.count()) == ("partial", {"row": ["yes"]}, 2)


@pytest.mark.parametrize(("collect", "answer"), [("row", "item.check"), ("last", "item")])
def test_a_rejection_in_a_child_flow_holds_in_later_loops_unless_they_read_it(commands, service, collect, answer):
    then = [
        later(service, "results", "each", f"{answer}.body | default('-')"),
        later(service, "original", "rows", "item.body"),
        step("filter", "refused", items="{{ each }}", **{"if": f"{{{{ {answer}.decision == 'rejected' }}}}"}),
        later(service, "sorry", "refused", "loop_index"),
    ]
    decide_in_children(commands, each(publish_review(commands), collect=collect, then=then))
    assert sent(service) == {"results": ["edited"], "original": ["yes"], "sorry": [0]}


def test_a_child_that_reviews_a_list_may_give_its_approved_rows(commands, service):
    approved = step("filter", "approved", items="{{ each }}", **{"if": KEEP % ".gate"})
    commands.publish("review", reviewing(approved))
    check = subflow("check", "review", rows="{{ rows }}")
    sending = later(service, "given", "check", "item.gate.body"), later(service, "original", "rows", "item.body")
    decide_in_children(commands, flow(check, *sending, inputs={"rows": "list"}))
    assert sent(service) == {"given": ["edited"], "original": ["yes"]}


@pytest.mark.parametrize("second", ["question", "pass"])
def test_a_rejection_that_a_later_approval_has_replaced_does_not_hold(commands, service, second):
    gate, again = (ask(id, "Send?", schema=FORM, exits=EXITS) for id in ("gate", "again"))
    wires = ["tries:body -> gate", "gate:approve -> tries", "gate:reject -> tries"]
    child = {
        "question": flow(gate, again, edges=["start -> gate", "gate:reject -> again"]),
        "pass": flow(loop("tries", 3, gate, until="{{ gate.decision == 'approved' }}", edges=wires)),
    }[second]
    commands.publish("review", child)
    document = flow(subflow("check", "review"), post(service, "after", "1"), inputs={"rows": "list"})
    decide_in_children(commands, document)
    assert sent(service) == {"after": [1]}


def test_no_mail_goes_to_a_rejected_row_of_the_original_list(commands, smtp):
    smtp.store()
    mail = step("email", "send", to="{{ item.body }}@example.org", subject="Hello", body="Hello")
    decide(commands, reviewing(loop("later", "{{ rows }}", mail, on_error="continue")))
    assert [each.recipients for each in smtp.received] == [["yes@example.org"]]
