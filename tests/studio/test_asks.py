"""Questions: waiting, answering, reusing and gathering."""

import pytest

from runtime.engine.policies import StepRun
from studio.asks.models import Ask
from studio.workspaces.models import Workspace
from tests.flows import ask, branch, checkpoint, each, flow, llm, loop, output, step, text
from tests.model_server import Reply
from tests.product import eventually

GATE = ask("gate", "{{ item }}?")


def questions(run):
    return [each["question"] for each in run["asks"]]


def test_a_sequential_loop_moves_on_only_after_the_answer(commands, model):
    document = each(llm("draft", "{{ item }}"), ask("gate", "Send?", options=["yes", "no"]), collect="last")
    run = commands.run(document, {"rows": ["a", "b"]})
    assert (run["status"], run["asks"][0]["iteration"], model.prompts) == ("waiting", [0], ["a"])
    assert (run["loops"]["each"]["waiting"], run["loops"]["each"]["queued"]) == (1, 1)
    assert '"yes", "no"' in commands.answer(run, "maybe")["error"]
    first, run = run, commands.json("answer", run["id"], "yes")
    assert "already answered" in commands.answer(first, "no")["error"]
    run = commands.answer(run, "no")
    assert (run["output"], run["loops"]["each"]["waiting"], model.prompts) == (["yes", "no"], 0, ["a", "b"])


def test_waiting_items_give_up_their_slots_in_nested_loops_and_an_answer_replays_only_its_own(commands, monkeypatch):
    inner = loop("inner", 3, ask("gate", "{{ item }}{{ loop_index }}"), concurrency=2)
    run = commands.run(each(inner, concurrency=2), {"rows": list("abc")})
    assert sorted(questions(run)) == [f"{row}{index}" for row in "abc" for index in range(3)]
    ran, perform = [], StepRun.run
    monkeypatch.setattr(StepRun, "run", lambda self: ran.append((self.node.id, self.frame.path)) or perform(self))
    run = commands.answer(run, "B1", "b1")
    assert ran == [("start", ()), ("each", ()), ("inner", (1,)), ("gate", (1, 1))]
    for question in reversed(questions(run)):
        run = commands.answer(run, question.upper(), question)
    assert run["output"] == [[f"{row}{index}" for index in range(3)] for row in "ABC"]


def test_the_branch_beside_a_question_goes_on_and_its_failure_withdraws_the_question(commands, model):
    model.answer = lambda prompt: Reply(400) if prompt == "bad" else prompt
    edges = ["each:body -> gate", "each:body -> aside", "gate -> each", "aside -> each"]
    document = each(GATE, llm("aside", "{{ item }}"), edges=edges, concurrency=2, on_error="continue", collect="name")
    run = commands.run(document, {"rows": ["bad", "good"]})
    assert questions(run) == ["good?"]
    run = commands.answer(run, "ok")
    assert (run["status"], run["output"], len(model.prompts)) == ("partial", [None, {"gate": "ok", "aside": "good"}], 2)


def test_a_loop_that_fails_withdraws_its_questions_and_accounts_for_their_items(commands):
    run = commands.run(each(GATE, text("n", "{{ gate | int }}"), concurrency=2), {"rows": ["a", "b"]})
    run = commands.answer(run, "no number", "a?")
    assert (run["status"], run["asks"], run["loops"]["each"]["queued"]) == ("failed", [], 1)


def test_a_guardrail_asks_again_and_the_other_policies_see_the_answer(commands, monkeypatch):
    monkeypatch.setattr("runtime.backoff.FIRST_BACKOFF", 0.001)
    settings = {"guardrail": "{{ output | int > 3 }}", "max_retries": 1, "output_variable": "n", "output_file": "n.txt"}
    run = commands.answer(commands.run(flow(ask("gate", "How many?", timeout=60, **settings))), "few")
    assert questions(run) == ["How many?"]
    passed, failed = commands.answer(run, "5"), commands.run(flow(ask("gate", "How many?", **settings)))
    assert (passed["variables"], passed["files"]) == ({"n": "5"}, ["n.txt"])
    assert commands.answer(commands.answer(failed, "1"), "2")["status"] == "failed"


def test_until_can_wait_for_an_approval(commands):
    run = commands.run(flow(loop("tries", 5, ask("gate", "Good?"), until="{{ gate == 'yes' }}")))
    assert commands.answer(commands.answer(run, "no"), "yes")["output"] == ["no", "yes"]


def test_options_may_come_from_an_expression(commands):
    run = commands.run(each(ask("gate", "Which?", options="{{ item }}")), {"rows": [[1, "two"]]})
    assert run["asks"][0]["options"] == ["1", "two"]


def test_an_answer_is_reused_only_for_the_same_inputs_and_drafts_whatever_rows_were_added(commands):
    def version(draft):
        body = loop(
            "each", "{{ data.rows }}", text("draft", draft), ask("gate", "Send?"), collect="last", concurrency=2
        )
        return flow(body, inputs={"data": "object"})

    run = commands.run(version("{{ item }}"), {"data": {"rows": ["a", "b"], "tone": "kind"}})
    for _ in "ab":
        run = commands.answer(run, f"ok {run['asks'][0]['iteration']}")
    edit = version("{{ 'new' if item == 'b' else item }}"), {"data": {"rows": ["z", "a", "b"], "tone": "kind"}}
    assert commands.retry(run, *edit, "--dry-run") == {"reused": 1, "calls": {"gate": 2}}
    edited = commands.retry(run, *edit)
    assert sorted(each["iteration"] for each in edited["asks"]) == [[0], [2]]
    other_tone = commands.retry(edited, None, {"data": {"rows": ["a"], "tone": "curt"}})
    assert (len(other_tone["asks"]), Ask.objects.filter(status="open").count()) == (1, 1)


def test_a_checkpoint_gathers_by_position_then_item_and_only_what_no_other_has(commands):
    one, two = ask("one", "1{{ item }}", wait=False), ask("two", "2{{ item }}", wait=False)
    after = [
        checkpoint("first"),
        ask("late", "3", wait=False),
        checkpoint("second"),
        output(["{{ first }}", "{{ second }}"]),
    ]
    run = commands.run(each(one, two, then=after), {"rows": ["a", "b"]})
    assert questions(run) == ["1a", "2a", "1b", "2b"]
    while run["asks"]:
        run = commands.answer(run, questions(run)[-1], questions(run)[-1])
    assert run["output"] == [["1a", "1b", "2a", "2b"], ["3"]]
    assert commands.retry(run, None, None, "--dry-run") == {"reused": 5, "calls": {}}
    assert commands.retry(run)["output"] == run["output"]


def test_a_checkpoint_that_an_item_skipped_leaves_its_question_to_the_next(commands):
    body = ask("gate", "{{ item }}", wait=False), branch("q", "{{ item == 'a' }}"), checkpoint("own")
    edges = ["each:body -> gate", "gate -> q", "q:true -> own", "own -> each"]
    after = [checkpoint("rest"), output(["{{ each }}", "{{ rest }}"])]
    run = commands.run(each(*body, edges=edges, collect="last", then=after), {"rows": ["a", "b"]})
    assert commands.answer(commands.answer(run, "A"), "B")["output"] == [[["A"], None], ["B"]]


def test_a_run_is_unfinished_while_a_question_that_nothing_waits_for_is_open(commands):
    run = commands.run(flow(ask("gate", "Seen?", wait=False), text("after", "[{{ gate }}]")))
    assert (run["status"], commands.answer(run, "yes")["output"]) == ("waiting", "[]")


@pytest.mark.parametrize(
    "role, sees", [("editor", ["", "other", "me"]), ("reviewer", ["", "me"]), ("viewer", []), ("stranger", [])]
)
def test_the_inbox_holds_what_the_person_may_answer(commands, member, role, sees):
    elsewhere = Workspace.objects.create(name="Other", slug="other")
    client = member("editor", elsewhere) if role == "stranger" else member(role)
    me = client.get("/api/session/").json()["user"]["username"]
    body = text("draft", "Dear {{ item }}"), ask("gate", "Send?", assignee="{{ item }}", suggestion="{{ draft }}")
    other = member("reviewer").get("/api/session/").json()["user"]["username"]
    run = commands.run(each(*body, concurrency=3), {"rows": ["", other, me if sees else other]})
    inbox = client.get("/api/asks/").json()["results"]
    assert sorted(each["item"].replace(me, "me").replace(other, "other") for each in inbox) == sorted(sees)
    assert all(each["drafts"][0]["output"] == each["suggestion"] == f"Dear {each['item']}" for each in inbox)
    result = client.post("/api/asks/answer/", {"ids": [each["id"] for each in run["asks"]], "answer": "ok"}).json()
    assert (len(result["answered"]), len(result["refused"])) == (len(sees), 3 - len(sees))
    assert [each["answered_by"] for each in client.get("/api/asks/?status=answered").json()["results"]] == [me] * len(
        sees
    )
    for each_ask in inbox[:1]:
        late = client.post(f"/api/asks/{each_ask['id']}/answer/", {"answer": "again"})
        assert late.status_code == 409 and me in late.json()["error"]


def test_an_answer_is_picked_up_while_the_run_is_still_moving(server, model, gate):
    edges = ["start -> each", "start -> top", "top -> next"]
    body = loop(
        "each", "{{ ['hold', 'b'] }}", llm("draft", "{{ item }}"), GATE, llm("send", "{{ gate }}"), concurrency=2
    )
    run_id = server.begin(flow(body, ask("top", "top?"), llm("next", "{{ top }}"), edges=edges))
    for each_ask in eventually(lambda: len(asks := server.run(run_id)["asks"]) == 2 and asks):
        server.post(f"/api/asks/{each_ask['id']}/answer/", json={"answer": f"to {each_ask['question']}"})
    eventually(lambda: {"to b?", "to top?"} <= set(model.prompts))
    gate.open()
    assert questions(server.settled(run_id)) == ["hold?"]
    cancelled = server.post(f"/api/runs/{run_id}/cancel/").json()
    assert (cancelled["status"], cancelled["asks"], model.prompts.count("hold")) == ("cancelled", [], 1)


def test_a_loops_own_retries_run_out_across_answers(commands, monkeypatch):
    monkeypatch.setattr("runtime.backoff.FIRST_BACKOFF", 0.001)
    run = commands.run(each(ask("gate", "Ok?", guardrail="{{ output == 'yes' }}"), max_retries=1), {"rows": [1]})
    run = commands.answer(run, "no")
    assert (run["status"], commands.answer(run, "no")["status"]) == ("waiting", "failed")


@pytest.mark.parametrize("source", ["{{ data.rows }}", "{{ data.rows[:5] }}", "{{ data.rows | list }}"])
def test_an_edit_beside_the_list_in_the_same_object_asks_again(commands, source):
    run = commands.run(
        flow(loop("each", source, GATE), inputs={"data": "object"}), {"data": {"rows": [1], "letter": "kind"}}
    )
    assert questions(commands.retry(commands.answer(run, "yes"), None, {"data": {"rows": [1], "letter": "rude"}})) == [
        "1?"
    ]


@pytest.mark.parametrize("source", ["{{ each }}", "{{ loop_outputs }}"])
def test_a_row_added_before_an_earlier_loop_asks_only_for_itself(commands, source):
    run = commands.run(each(text("t", "{{ item }}"), then=[loop("again", source, GATE)]), {"rows": ["a"]})
    assert questions(commands.retry(commands.answer(run, "yes"), None, {"rows": ["a", "b"]})) == ["b?"]


def test_retrying_a_paused_run_leaves_each_question_open_once(commands, editor):
    run = commands.run(each(GATE), {"rows": ["a"]})
    assert editor.post(f"/api/runs/{run['id']}/pause/").json()["status"] == "paused"
    again = commands.retry(run)
    assert [str(each.pk) for each in Ask.objects.filter(status="open")] == [again["asks"][0]["id"]]


def test_the_inner_items_of_an_item_that_failed_stop_counting_as_waiting(commands):
    edges = ["each:body -> inner", "each:body -> n", "inner:after -> each", "n -> each"]
    body = loop("inner", 2, GATE, concurrency=2), text("n", "{{ item | int }}")
    run = commands.run(each(*body, edges=edges, concurrency=2, on_error="continue"), {"rows": ["x", "1"]})
    assert (run["loops"]["inner"]["waiting"], run["loops"]["inner"]["queued"], len(run["asks"])) == (2, 2, 2)


def test_a_reviewer_sees_a_replys_body_and_not_its_headers(commands, member, model, monkeypatch):
    monkeypatch.setenv("LOOPSTUDIO_HTTP_ALLOW", "127.0.0.1")
    model.models = Reply(body={"total": 3}, headers={"Set-Cookie": "session=private"})
    commands.run(flow(step("http", "fetch", url=f"{model.url}/models"), ask("gate", "Right?")))
    [question] = member("reviewer").get("/api/asks/").json()["results"]
    assert [draft["output"] for draft in question["drafts"]] == [{"total": 3}]
