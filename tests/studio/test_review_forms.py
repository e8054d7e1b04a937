"""Questions with answer fields, and with the exits Approve and Reject."""

import json

import pytest

from graph.fields import GivenFile
from graph.validator import validate
from runtime.catalogue import catalogue
from runtime.steps.ask import Ask
from tests.flows import ask, checkpoint, each, flow, llm, loop, output, step, text
from tests.product import eventually

EXITS = ["approve", "reject"]
FIELDS = {"subject": {"type": "string", "maxLength": 9}, "tone": {"type": "string", "enum": ["warm", "curt"]}}
MAIL = {"type": "object", "properties": FIELDS, "required": ["subject", "tone"]}
GOOD, REJECTED = {"subject": "Hi", "tone": "warm"}, {"decision": "rejected"}
BOTH_WAYS = ["each:body -> gate", "gate:approve -> mail", "mail -> each", "gate:reject -> each"]
LATER = {
    "fields": "{{ item.gate.subject }}",
    "skipped": "{{ item.mail }}",
    "allowed": "{{ item.gate.subject | default('-') }}",
}


def gate(**settings):
    return ask("gate", "Send {{ item.subject }}?", **{"schema": MAIL, "suggestion": "{{ item }}", **settings})


def reviewed(question=None, mail="{{ gate.subject }}!", **settings):
    settings = {"collect": "row", "concurrency": 4, "edges": BOTH_WAYS, **settings}
    return each(question or gate(exits=EXITS), text("mail", mail), **settings)


def problems(document):
    return [
        (problem.severity, problem.message)
        for problem in validate(document, catalogue(), files={"rows": GivenFile("rows.csv", [GOOD])})
    ]


def test_a_form_gives_checked_fields_and_each_refusal_names_the_field(commands, model):
    model.answer = lambda prompt: json.dumps(GOOD)
    schema = MAIL | {"properties": FIELDS | {"tone": {"type": "string", "enum": "{{ tones }}"}}}
    form = ask("gate", "Send?", schema=schema, suggestion="{{ draft }}")
    document = flow(llm("draft", "Write", schema=schema), form, output("{{ gate }}"), inputs={"tones": "list"})
    run = commands.run(document, {"tones": ["warm", "dry"]})
    [question] = run["asks"]
    assert (question["suggestion"], question["schema"]["properties"]["tone"]["enum"]) == (GOOD, ["warm", "dry"])
    for given, fault in [
        (GOOD | {"tone": "curt"}, '"tone" must be one of "warm", "dry", not "curt".'),
        ({"tone": "warm", "subject": None}, '"subject" needs a value.'),
        (GOOD | {"subject": 7}, '"subject" must be text, not the number 7.'),
        (GOOD | {"subject": "Far too long"}, '"subject" does not fit'),
        (GOOD | {"subjcet": "Hi"}, '"subjcet" is no field of the form. Did you mean "subject"?'),
        (["Hi"], 'a JSON object with the fields "subject", "tone", not a list of 1'),
    ]:
        assert fault in commands.answer(run, json.dumps(given))["error"]
    assert "not valid JSON" in commands.answer(run, "skip")["error"]
    assert "has no exits" in commands.json("answer", run["id"], "--reject")["error"]
    done = commands.answer(run, '{"tone": "DRY", "subject": "Hello"}')
    assert list(done["output"].items()) == [("subject", "Hello"), ("tone", "dry")]
    assert "already answered" in commands.answer(run, json.dumps(GOOD))["error"]
    assert commands.retry(done)["output"] == done["output"]
    assert len(commands.retry(done, None, {"tones": ["warm", "curt"]})["asks"]) == 1


@pytest.mark.parametrize(
    ("suggestion", "shown"),
    [
        ({"subject": "Re: {{ item.subject }}", "tone": "{{ item.n }}"}, {"subject": "Re: Hi", "tone": 3}),
        ("{{ item }}", {"subject": "Hi"}),
        ("Dear {{ item.n }}", {"subject": "Dear 3"}),
        ("{{ null }}", None),
    ],
)
def test_a_suggestion_is_shown_as_fields_whether_or_not_it_fits(commands, suggestion, shown):
    run = commands.run(reviewed(gate(exits=EXITS, suggestion=suggestion)), {"rows": [{"subject": "Hi", "n": 3}]})
    assert run["asks"][0]["suggestion"] == shown
    assert '"tone"' in commands.json("answer", run["id"], "--approve")["error"]
    assert commands.json("answer", run["id"], "--reject")["output"][0]["gate"] == REJECTED


def test_a_rejected_row_skips_the_approved_path_and_the_guardrail_and_fails_a_later_loop_that_reads_it(commands):
    later = [loop(name, "{{ each }}", text(f"{name}_it", say), on_error="continue") for name, say in LATER.items()]
    kept = step("filter", "kept", items="{{ each }}", **{"if": "{{ item.gate.decision == 'approved' }}"})
    result = output({name: f"{{{{ {name} }}}}" for name in ("each", *LATER)} | {"kept": "{{ kept | length }}"})
    question = gate(exits=EXITS, guardrail="{{ output.subject != 'x' }}")
    document = reviewed(
        question, then=[later[0], text("why", "{{ loop_errors }}", output_variable="w"), *later[1:], kept, result]
    )
    run = commands.run(document, {"rows": [GOOD, GOOD | {"subject": "Yo"}, GOOD | {"subject": "Ho"}]})
    assert "The exit decides" in commands.answer(run, json.dumps(GOOD | REJECTED))["error"]
    commands.json("answer", run["id"], "--approve")
    commands.json("answer", run["id"], "--reject")
    run = commands.json("answer", run["id"], json.dumps(GOOD | {"subject": "Edited"}))
    gates = [{"decision": "approved", **GOOD}, REJECTED, {"decision": "approved", **GOOD, "subject": "Edited"}]
    assert [row["gate"] for row in run["output"].pop("each")] == gates
    assert run["output"] == {
        "fields": ["Hi", None, "Edited"],
        "skipped": ["Hi!", None, "Edited!"],
        "allowed": ["Hi", "-", "Edited"],
        "kept": 2,
    }
    assert "This row was rejected at" in run["variables"]["w"]


def test_a_written_answer_has_exits_too(commands):
    question = ask("gate", "Send {{ item }}?", suggestion="Dear {{ item }}", exits=EXITS)
    run = commands.run(reviewed(question, "{{ gate.text }}", collect="name"), {"rows": ["a", "b", "c"]})
    assert "empty text cannot be approved" in commands.answer(run, " ")["error"]
    for given in (["--approve"], ["skip", "--reject"], ["Hello"]):
        run = commands.json("answer", run["id"], *given)
    assert [(row["gate"]["decision"], row["mail"]) for row in run["output"]] == [
        ("approved", "Dear a"),
        ("rejected", None),
        ("approved", "Hello"),
    ]


def test_a_checkpoint_gathers_fields(commands):
    run = commands.run(each(gate(wait=False), then=[checkpoint("all"), output("{{ all }}")]), {"rows": [GOOD]})
    assert commands.answer(run, json.dumps(GOOD))["output"] == [GOOD]


@pytest.mark.parametrize(
    ("fallback", "result"),
    [
        (REJECTED, None),
        ({"decision": "approved", **GOOD}, "Hi!"),
        ({"decision": "approved", "subject": "Hi"}, '"tone" needs a value'),
        (GOOD, "It must be"),
        (REJECTED | GOOD, "It must be"),
    ],
)
def test_a_fallback_decides_as_a_person_could(commands, fallback, result):
    run = commands.run(reviewed(gate(exits=EXITS, fallback=fallback)), {"rows": [{}]})
    assert result in run["error"] if run["status"] == "failed" else run["output"][0]["mail"] == result


def test_a_question_without_fields_keeps_its_request():
    written = {"question": "Q", "options": ["a"], "suggestion": "a", "assignee": "rita", "wait": True}
    assert list(Ask(**written).fingerprint(None).items()) == list(written.items())


def later_loop(say):
    return [loop("later", "{{ each }}", text("send", say))]


@pytest.mark.parametrize(
    ("document", "severity", "words"),
    [
        (each(gate(options=["a"])), "error", '"options" cannot be used beside "schema"'),
        (each(gate(schema={"type": "array"})), "error", "must describe an object"),
        (each(gate(schema=None, suggestion={"a": 1})), "error", "needs answer fields"),
        (reviewed(gate(exits=["approve", "reject", "maybe"])), "error", '"exits" must be'),
        (reviewed(gate(exits=EXITS, wait=False)), "error", "must wait"),
        (reviewed(gate(exits=EXITS, schema={"properties": {"decision": {}}})), "error", "Rename it"),
        (reviewed(mail="{{ gate.subjct }}"), "error", 'no field "subjct"'),
        (reviewed(gate(exits=EXITS, schema=None), "{{ gate }}"), "error", "as in gate.text"),
        (reviewed(collect="last", then=later_loop("{{ item }}")), "error", "where it was rejected"),
        (reviewed(collect="last", edges=BOTH_WAYS[:-1], then=later_loop("{{ item }}")), "error", "it was rejected"),
        (reviewed(then=later_loop("{{ item.gate.subject }}")), "warning", "fails where that was rejected"),
        (
            each(
                llm("draft", "Write", schema=MAIL),
                gate(suggestion="{{ draft }}"),
                step("http", "send", url="https://example.com/{{ draft.tone }}"),
            ),
            "warning",
            'lacks the edits made at "gate"',
        ),
    ],
)
def test_what_cannot_work_is_said_before_the_run(document, severity, words):
    assert any(found == severity and words in message for found, message in problems(document))
    assert problems(reviewed(then=later_loop("{{ item.gate.decision }}"))) == []


def test_forms_are_checked_and_answered_through_the_api_and_the_download_shows_the_decision(server):
    rows = [GOOD | {"subject": "A"}, {"subject": "B", "tone": "rude"}, GOOD | {"subject": "C"}, GOOD | {"subject": "D"}]
    run_id = server.begin(reviewed(), {"rows": rows})
    eventually(lambda: len(server.run(run_id)["asks"]) == 4)
    asks = sorted(server.get(f"/api/asks/?run={run_id}").json()["results"], key=lambda each: each["iteration"])
    a, b, c, d = (each["id"] for each in asks)
    assert [list(each["faults"]) for each in asks] == [[], ["tone"], [], []]
    checked = server.post(f"/api/asks/{a}/check/", json={"answer": {"subject": 1}}).json()
    assert checked["faults"].keys() == {"subject", "tone"}
    together = server.post("/api/asks/answer/", json={"ids": [a, b, c], "exit": "approve"}).json()
    assert (together["answered"], [each["id"] for each in together["refused"]]) == ([a, c], [b])
    assert server.post(f"/api/asks/{b}/answer/", json={}).status_code == 400
    assert server.post(f"/api/asks/{b}/answer/", json={"exit": "reject"}).json()["answer"] == REJECTED
    late = server.post(f"/api/asks/{b}/answer/", json={"answer": GOOD})
    assert (late.status_code, "and rejected it" in late.json()["error"]) == (409, True)
    server.post(f"/api/asks/{d}/answer/", json={"answer": GOOD}).raise_for_status()
    assert server.settled(run_id)["status"] == "succeeded"
    lines = server.get(f"/api/runs/{run_id}/export/?format=csv").text.splitlines()
    assert "A,warm,approved,A,warm,A!" in lines[1] and "B,rude,rejected,,," in lines[2]
