"""What one run takes of another's results."""

from itertools import count

import pytest

from studio.results.models import Result
from studio.runs.models import Call, Run
from tests.flows import ask, assign, branch, checkpoint, each, flow, llm, loop, step, subflow, text
from tests.model_server import Reply
from tests.web_service import Answer, WebService

ASK = llm("ask", "{{ item.q }}")
IDEA = llm("idea", "An idea")


@pytest.fixture
def service(monkeypatch):
    with WebService() as service:
        monkeypatch.setenv("LOOPSTUDIO_HTTP_ALLOW", service.url.removeprefix("http://"))
        yield service


@pytest.fixture(autouse=True)
def numbered(model, monkeypatch):
    """Each answer differs, so that a test can tell which call gave it. Prompts that hold "bad" are refused."""
    monkeypatch.setattr("runtime.backoff.FIRST_BACKOFF", 0.001)
    numbers = count(1)
    model.answer = lambda prompt: Reply(400) if "bad" in prompt else f"{prompt} {next(numbers)}"


def rows(*texts, **more):
    """A text such as "a/1" is the question "a" in a row whose id is 1."""
    return {"rows": [dict(zip(("q", "id"), text.split("/"), strict=False)) | more for text in texts]}


def again(commands, document, inputs=None):
    return commands.run(document, inputs, "--reuse")


def post(service, id="send", **settings):
    return step("http", id, method="POST", url=f"{service.url}/{id}", **settings)


def sent(service):
    paths, service.requests[:] = [request.path for request in service.requests], []
    return paths


def keys(service):
    return [request.headers["Idempotency-Key"] for request in service.requests]


class Editor:
    def __init__(self, commands, client, document):
        self.commands, self.client = commands, client
        self.address = f"/api/flows/{client.post('/api/flows/', {'document': document}).json()['id']}/"

    def start(self, route, inputs=None, **more):
        started = self.client.post(f"{self.address}{route}/", {"inputs": inputs or {}, **more})
        return self.commands.json("resume", started.json()["id"])


# Answers


def test_only_new_requests_are_paid_for_whatever_the_step_is_called_and_the_row_holds(commands, model):
    commands.run(each(ASK), rows("a", "b", exported="Monday"))
    commands.run(each(ASK), rows("other"))
    run = again(commands, each(llm("renamed", "{{ item.q }}")), rows("c", "b", "a", exported="Friday"))
    assert (run["output"], model.prompts) == (["c 4", "b 2", "a 1"], ["a", "b", "other", "c"])


def test_a_run_without_reuse_calls_afresh_and_its_retry_sees_only_its_own_results(commands):
    first = commands.run(each(ASK), rows("a"))
    assert commands.run(each(ASK), rows("a", "b"))["output"] == ["a 2", "b 3"]
    assert commands.retry(first, None, rows("a", "b"))["output"] == ["a 1", "b 4"]


def test_another_flow_takes_none_of_the_results(commands):
    commands.run(each(ASK), rows("a"))
    assert again(commands, each(ASK) | {"name": "Other"}, rows("a"))["output"] == ["a 2"]


def test_the_retry_of_a_run_that_reuses_does_too_and_keeps_the_answers_that_its_rows_had(commands):
    commands.run(each(ASK), rows("a", "b"))
    trial = commands.run(each(ASK), rows("a", "b"), "--reuse", "--trial", 1)
    commands.run(each(ASK), rows("a"))
    assert commands.retry(trial)["output"] == ["a 1", "b 2"]


def test_a_retry_looks_back_through_every_run_before_it(commands):
    second = commands.retry(commands.run(each(ASK), rows("a", "b")), None, rows("a"))
    assert commands.retry(second, None, rows("a", "b"))["output"] == ["a 1", "b 2"]


def test_a_new_row_takes_no_answer_from_an_equal_row_that_is_still_there(commands):
    commands.run(each(ASK), rows("x/1", "x/2"))
    assert again(commands, each(ASK), rows("x/new", "x/2", "x/1"))["output"] == ["x 3", "x 2", "x 1"]
    assert again(commands, each(ASK), rows("x/later", "x/2", "x/new"))["output"] == ["x 1", "x 2", "x 3"]


def test_a_trial_leaves_the_answers_of_the_rows_beyond_it_alone(commands):
    commands.run(each(ASK), rows("x/1"))
    assert commands.run(each(ASK), rows("x/new", "x/1"), "--reuse", "--trial", 1)["output"] == ["x 2"]


def test_many_equal_rows_keep_their_answers_in_order_when_every_row_changes(commands, model):
    first = commands.run(each(ASK, concurrency=8), rows(*["x"] * 50, exported="Monday"))
    second = again(commands, each(ASK, concurrency=8), rows(*["x"] * 51, exported="Friday"))
    assert second["output"] == [*first["output"], "x 51"]


def test_count_passes_and_steps_that_vote_each_keep_their_own_answer(commands):
    def votes(passes, *names):
        return flow(loop("each", passes, *(llm(name, "v") for name in names), collect="name"))

    commands.run(votes(1, "one", "two"))
    assert again(commands, votes(2, "new", "first", "two"))["output"] == [
        {"new": "v 1", "first": "v 3", "two": "v 2"},
        {"new": "v 4", "first": "v 5", "two": "v 6"},
    ]


def test_inner_passes_stay_with_their_outer_row(commands):
    document = each(loop("inner", 2, IDEA))
    first = commands.run(document, rows("a"))["output"]
    assert again(commands, document, rows("b", "a"))["output"] == [["An idea 3", "An idea 4"], *first]
    assert again(commands, document, rows("c", "a"))["output"] == [["An idea 3", "An idea 4"], *first]


def test_a_resumed_run_gives_no_answer_out_twice(commands):
    document = each(ASK, llm("then", "{{ item.q }} {{ item.n }}"))
    commands.run(document, rows("x", "x", n=1))
    paused = commands.run(document, rows("x", "x", "x", n=2), "--reuse", "--max-tokens", 1)
    assert paused["status"] == "paused"
    run = commands.json("resume", paused["id"], "--lift-caps")
    assert [row["0"] for row in run["output"]] == ["x 1", "x 3", "x 7"]


def test_the_order_of_answer_fields_and_of_a_python_steps_columns_is_part_of_the_request(commands, model):
    def asking(*names):
        return each(llm("ask", "x", schema={"type": "object", "properties": {name: {} for name in names}}))

    model.answer = lambda prompt: '{"a": 1, "b": 2}'
    commands.retry(commands.run(asking("a", "b"), rows("x")), asking("b", "a"))
    assert len(model.prompts) == 2
    columns = each(step("code", "calc", source="def main(row): return list(row)", inputs={"row": "{{ item }}"}))
    first = commands.run(columns, {"rows": [{"a": 1, "b": 2}]})
    assert commands.retry(first, None, {"rows": [{"b": 2, "a": 1}]})["output"] == [["b", "a"]]


def test_a_python_steps_result_is_reused_until_its_source_changes(commands):
    def drawing(more=""):
        return flow(step("code", "calc", source=f"import random\ndef main(): return random.random(){more}"))

    first = commands.run(drawing())
    assert commands.retry(first)["output"] == first["output"] != commands.retry(first, drawing(" + 0"))["output"]


def test_an_empty_setting_is_no_change_and_another_default_model_is(commands, monkeypatch):
    commands.run(flow(IDEA))
    assert again(commands, flow(llm("idea", "An idea", instructions="")))["output"] == "An idea 1"
    monkeypatch.setenv("LOOPSTUDIO_MODEL", "other")
    assert again(commands, flow(IDEA))["output"] == "An idea 2"


@pytest.mark.parametrize("guardrail", ["{{ '2' not in output }}", "{{ 1 / (output[-1] | int - 2) != 0 }}"])
def test_a_result_that_breaks_the_new_guardrail_or_trips_it_up_is_called_again(commands, guardrail):
    first = commands.run(each(ASK), rows("a", "b"))
    assert commands.retry(first, each(llm("ask", "{{ item.q }}", guardrail=guardrail)))["output"] == ["a 1", "b 3"]


def test_fresh_calls_again_in_the_failed_items_only_and_later_retries_keep_the_new_answer(commands, model):
    document = each(llm("ask", "{{ loop_index }}"), llm("use", "{{ item.q }}"), on_error="continue")
    second = commands.retry(commands.run(document, rows("a", "bad")), None, None, "--fresh", "ask")
    assert model.prompts[4:] == ["1", "bad"]
    model.answer = str.upper
    assert commands.retry(second)["output"][1] == {"0": "1 4", "1": "BAD"}


def test_a_result_keeps_what_it_took_to_make_and_is_stored_once(commands):
    first, second = commands.run(flow(IDEA)), again(commands, flow(IDEA))
    result = Result.objects.get()
    assert (result.model, result.prompt_tokens + result.completion_tokens) == ("test", first["usage"]["total_tokens"])
    assert second["usage"]["total_tokens"] == 0
    assert [call.record["output"] for call in Call.objects.all()] == [None, None]


# Reads and effects


def fetching(service):
    service.answer = lambda request: Answer(["a"] if request.path == "/list" else "ok")
    body = step("http", "page", url=service.url + "/page/{{ item }}"), post(service)
    return flow(
        step("http", "get", url=f"{service.url}/list"), loop("each", "{{ get.body }}", *body), post(service, "tell")
    )


def test_a_retry_repeats_no_request_and_reuse_repeats_all_but_the_effects_of_rows(commands, service):
    document = fetching(service)
    first = commands.run(document)
    sent(service)
    commands.retry(first)
    assert sent(service) == []
    again(commands, document)
    assert sent(service) == ["/list", "/page/a", "/tell"]


def test_run_all_fetches_the_list_anew_but_not_the_rows_pages(commands, editor, service):
    draft = Editor(commands, editor, fetching(service))
    draft.start("run-all")
    sent(service)
    service.answer = lambda request: Answer(["a", "b"] if request.path == "/list" else "ok")
    draft.start("run-all")
    assert sent(service) == ["/list", "/page/b", "/send", "/tell"]


def test_the_retry_of_a_run_all_that_could_not_fetch_its_list_does_not_take_an_older_one(commands, editor, service):
    draft = Editor(commands, editor, fetching(service))
    draft.start("run-all")
    service.script(Answer(status=404), Answer(["b"]))
    failed = draft.start("run-all")
    sent(service)
    commands.retry(failed)
    assert sent(service) == ["/list", "/page/b", "/send", "/tell"]


def test_an_effect_belongs_to_its_row_and_survives_a_rename_and_a_change_of_key(commands, service):
    def sending(id="send", **settings):
        return each(step("http", id, method="POST", url=f"{service.url}/send", json={"q": "{{ item.q }}"}), **settings)

    commands.run(sending(), rows("x/1"))
    again(commands, sending("renamed", key="{{ item.id }}"), rows("x/1"))
    again(commands, sending(key="{{ item.id }}"), rows("x/1", exported="Friday"))
    again(commands, sending(), rows("x/1", exported="Friday"))
    assert sent(service) == ["/send"]
    again(commands, sending(key="{{ item.id }}"), rows("x/2", "y/1"))
    assert sent(service) == ["/send", "/send"]


def updating(commands, service, where):
    """Sends each row's q. The row's key is its id."""
    update = step("http", "send", method="PUT", url=f"{service.url}/{{{{ q }}}}")
    if where == "child":
        commands.publish("Child", flow(update, inputs={"q": "any"}))
        return each(subflow("call", "Child", q="{{ item.q }}"), key="{{ item.id }}")
    return each(assign("name", q="{{ item.q }}"), update, key="{{ item.id }}")


@pytest.mark.parametrize("where", ["loop", "child"])
def test_a_row_that_changes_back_is_sent_again_but_not_by_the_retry_of_an_old_run(commands, service, where):
    document = updating(commands, service, where)
    first, *_ = (again(commands, document, rows(f"{q}/1")) for q in "xy")
    commands.retry(first)
    assert sent(service) == ["/x", "/y"]
    for q in "xxy":
        again(commands, document, rows(f"{q}/1"))
    assert sent(service) == ["/x", "/y"]


def test_a_row_that_changes_back_does_not_get_the_key_of_a_request_that_was_overtaken(commands, service):
    document = updating(commands, service, "loop")
    service.script(Answer(status=504))
    for q in "xyx":
        again(commands, document, rows(f"{q}/1"))
    assert len(set(keys(service))) == 3


def test_neither_equal_keys_that_move_nor_another_flow_make_a_row_one_that_changed_back(commands, service):
    document = updating(commands, service, "loop")
    again(commands, document, rows("x/1"))
    again(commands, document, rows("y/1", "x/1"))
    again(commands, document | {"name": "Another"}, rows("z/1"))
    again(commands, document, rows("x/1", "y/1"))
    assert sent(service) == ["/x", "/y", "/z"]


def test_an_effect_in_a_count_loop_is_sent_by_every_run_but_a_retry(commands, service):
    document = flow(loop("each", 2, post(service)))
    commands.retry(commands.run(document))
    again(commands, document)
    assert len(sent(service)) == 4


@pytest.mark.parametrize(
    ("answers", "is_kept"),
    [
        ([None], True),
        ([Answer(status=504)], True),
        ([Answer(status=303, headers={"Location": "/done"}), Answer(status=404)], True),
        ([Answer(status=500)], False),
        ([Answer(status=409)], False),
    ],
)
def test_a_retry_keeps_the_idempotency_key_until_the_service_has_refused_the_request(
    commands, service, answers, is_kept
):
    service.script(*answers)
    assert commands.retry(commands.run(each(post(service)), rows("a")))["status"] == "succeeded"
    assert (keys(service)[0] == keys(service)[-1]) == is_kept


def test_the_key_is_handed_on_through_retries_and_reuse_and_a_fresh_run_has_its_own(commands, service):
    service.script(None, Answer(status=409), None, None)
    commands.retry(commands.run(each(post(service)), rows("a")))
    again(commands, each(post(service, max_retries=0), max_retries=1), rows("a"))
    assert len(service.requests) == 4 and len(set(keys(service))) == 1
    commands.run(each(post(service)), rows("a"))
    assert len(set(keys(service))) == 2


def test_a_fresh_retry_sends_again_what_was_done_but_keeps_the_key_of_what_may_have_been(commands, service):
    service.script(Answer(), None)
    commands.retry(
        commands.run(each(post(service, "one"), post(service, "two")), rows("a")), None, None, "--fresh", "each"
    )
    done, unknown, done_again, unknown_again = keys(service)
    assert (done == done_again, unknown == unknown_again) == (False, True)


@pytest.mark.parametrize("called", ["Child", "Middle"])
@pytest.mark.parametrize("fresh", ["call", "each"])
def test_a_child_that_is_run_afresh_keeps_the_key_of_what_may_have_been_done(commands, service, fresh, called):
    commands.publish("Child", flow(post(service, "one"), post(service, "two")))
    commands.publish("Middle", flow(subflow("inner", "Child")))
    service.script(Answer(), None)
    commands.retry(commands.run(each(subflow("call", called)), rows("a")), None, None, "--fresh", fresh)
    done, unknown, done_again, unknown_again = keys(service)
    assert (done == done_again, unknown == unknown_again) == (False, True)


@pytest.mark.parametrize("called", ["Child", "Middle"])
def test_a_child_that_a_guardrail_turns_down_is_run_again_under_its_keys(commands, service, called):
    commands.publish("Child", flow(post(service)))
    commands.publish("Middle", flow(subflow("inner", "Child")))
    policies = {"guardrail": "{{ output.status == 201 }}", "max_retries": 1}
    strict = each(subflow("call", called, policies=policies), on_error="continue")
    commands.run(each(subflow("call", called)), rows("a", "b"))
    again(commands, strict, rows("a", "b"))
    assert len(keys(service)) == 6 and len(set(keys(service))) == 2
    commands.run(strict, rows("a", "b"))
    assert len(keys(service)) == 10 and len(set(keys(service))) == 4


@pytest.mark.parametrize("reused_between", [0, 2])
@pytest.mark.parametrize("first_answers", [[], [Answer(status=500)]])
def test_a_success_that_a_new_guardrail_turns_down_is_sent_again_under_its_key(
    commands, service, first_answers, reused_between
):
    service.script(*first_answers)
    run = commands.run(each(post(service, max_retries=1)), rows("a"))
    for _ in range(reused_between):
        run = again(commands, each(post(service)), rows("a"))
    commands.retry(run, each(post(service, guardrail="{{ output.status == 201 }}")))
    assert len(keys(service)) == len(first_answers) + 2 and len(set(keys(service))) == 1


@pytest.mark.parametrize("strict", ["left", "right", None])
def test_two_equal_steps_never_share_the_key_of_one_success(commands, service, strict):
    def sending(id):
        guardrail = {"guardrail": "{{ output.body == 'again' }}"} if id == strict else {}
        return step("http", id, method="POST", url=service.url, **guardrail)

    service.script(Answer(), *[Answer("again")] * 2)
    run = commands.run(each(sending("send")), rows("a"))
    assert commands.retry(run, each(sending("left"), sending("right")))["status"] == "succeeded"
    assert len(set(keys(service))) == 2


def test_only_one_of_two_equal_steps_inherits_a_key(commands, service):
    def sending(*ids):
        return each(*(step("http", id, method="POST", url=service.url) for id in ids))

    service.script(None)
    commands.retry(commands.run(sending("send"), rows("a")), sending("one", "two"))
    assert keys(service)[0] == keys(service)[1] != keys(service)[2]


def test_rotating_a_secret_repeats_no_call(commands, service, monkeypatch):
    monkeypatch.setenv("LOOPSTUDIO_SECRET_KEY", "first-value")
    first = commands.run(each(post(service, headers={"X-Key": "{{ secrets.KEY }}"})), rows("a"))
    monkeypatch.setenv("LOOPSTUDIO_SECRET_KEY", "rotated-value")
    assert (commands.retry(first)["output"], sent(service)) == (first["output"], ["/send"])


# Questions


def test_an_answer_outlives_a_rename_and_an_unread_column_but_not_a_change_to_what_it_approved(commands):
    def approving(name):
        return each(text(name, "t"), ask(f"{name}_ok", "Pay?"), text("pay", "{{ item.amount }}"), key="{{ item.id }}")

    commands.answer(commands.run(approving("one"), rows("a/1", amount=10, exported="Monday")), "yes")
    assert again(commands, approving("two"), rows("a/1", amount="10", exported="Friday"))["status"] == "succeeded"
    assert again(commands, approving("two"), rows("a/1", amount=10_000))["status"] == "waiting"


def test_an_answer_outlives_the_headers_of_the_replies_before_it(commands, service):
    def get(id):
        return step("http", id, url=f"{service.url}/{id}")

    listed, numbers = ["a"], count()
    service.answer = lambda request: Answer(listed if request.path == "/list" else 1, headers={"Age": next(numbers)})
    document = flow(
        loop("pages", 1, get("page")),
        get("list"),
        loop("each", "{{ list.body }}", get("one"), ask("ok", "{{ item }}?")),
    )
    commands.answer(commands.run(document), "yes")
    listed.append("b")
    assert [each["question"] for each in again(commands, document)["asks"]] == ["b?"]


def test_a_checkpoint_gathers_reused_answers_with_new_ones(commands):
    document = each(ask("check", "{{ item.q }}?", wait=False), then=[checkpoint("all")])
    commands.answer(commands.run(document, rows("a")), "yes")
    waiting = again(commands, document, rows("b", "a"))
    assert commands.answer(waiting, "no")["output"] == ["no", "yes"]


# Child runs


def test_a_child_that_is_given_the_whole_row_pays_nothing_for_a_column_that_it_does_not_read(commands, model):
    commands.publish("Child", flow(llm("say", "{{ row.q }}"), inputs={"row": "any"}))
    document = each(subflow("call", "Child", row="{{ item }}"))
    first = commands.run(document, rows("x/1", "x/2", "y", exported="Monday"))
    assert commands.retry(first, None, rows("x/1", "x/2", "y", exported="Friday"))["output"] == ["x 1", "x 2", "y 3"]
    later = again(commands, document, rows("x/new", "x/1", "x/2", exported="Friday"))
    assert later["output"] == ["x 4", "x 1", "x 2"]


def test_the_children_of_equal_rows_keep_their_answers_in_order_when_every_row_changes(commands):
    commands.publish("Child", flow(IDEA, inputs={"row": "any"}))
    document = each(subflow("call", "Child", row="{{ item }}"))
    first = commands.run(document, rows(*"abcdef", exported="Monday"))
    assert again(commands, document, rows(*"abcdef", exported="Friday"))["output"] == first["output"]


def test_equal_children_keep_their_own_answers(commands):
    commands.publish("Child", flow(IDEA, inputs={"n": "any"}))
    first = commands.run(flow(loop("each", 2, subflow("call", "Child", n="{{ loop_index }}"))))
    second = again(commands, flow(loop("each", 3, subflow("call", "Child", n="{{ loop_index }}"))))
    assert second["output"] == [*first["output"], "An idea 3"]


def test_a_child_fetches_anew_under_reuse_and_has_its_effect_once_for_each_row(commands, service, model):
    commands.publish("Child", flow(step("http", "get", url=f"{service.url}/get"), IDEA, post(service)))
    commands.run(each(subflow("call", "Child")), rows("a"))
    sent(service)
    again(commands, each(subflow("renamed", "Child")), rows("a", "b"))
    assert (sent(service), len(model.prompts)) == (["/get", "/get", "/send"], 2)


@pytest.mark.parametrize(
    ("ids", "answers"), [("cd", {"c": 1, "d": 2}), ("a", {"a": 1}), ("cbe", {"c": 1, "b": 2, "e": 3})]
)
def test_steps_that_run_one_flow_keep_their_own_children_through_renames_and_removals(commands, service, ids, answers):
    def calling(ids):
        return each(*(subflow(id, "Child") for id in ids), text("end", ""), collect="name")

    commands.publish("Child", flow(step("http", "get", url=f"{service.url}/get"), post(service), IDEA))
    commands.run(calling("ab"), rows("x"))
    sent(service)
    expected = {id: f"An idea {number}" for id, number in answers.items()}
    assert again(commands, calling(ids), rows("x"))["output"] == [expected | {"end": ""}]
    assert sorted(sent(service)) == ["/get"] * len(ids) + ["/send"] * ("e" in ids)


def test_a_child_is_run_again_if_its_default_model_or_a_flow_that_it_runs_has_changed(commands, monkeypatch):
    commands.publish("Grandchild", flow(IDEA))
    commands.publish("Child", flow(subflow("call", "Grandchild")))
    first = commands.run(flow(subflow("call", "Child")))
    commands.publish("Grandchild", flow(llm("idea", "Another")))
    assert commands.retry(first)["output"] == "Another 2"
    monkeypatch.setenv("LOOPSTUDIO_MODEL", "other")
    assert commands.retry(first)["output"] == "Another 3"


# Runs side by side


def test_a_paused_run_takes_what_was_tried_meanwhile(commands, editor, model):
    draft = Editor(commands, editor, each(ASK))
    paused = draft.start("run-all", rows("a", "b", "c", "d"), afresh=True, max_tokens=1)
    draft.start("trials", rows("a", "b", "c", "d"), lift_caps=True)
    assert commands.json("resume", paused["id"], "--lift-caps")["output"] == ["a 1", "b 2", "c 3", "d 4"]


def test_a_run_with_reuse_waits_for_one_that_is_going(commands, editor):
    address = Editor(commands, editor, each(ASK)).address
    first, second = (
        editor.post(f"{address}runs/", {"inputs": rows(*each), "reuse": True}).json() for each in ("a", "ab")
    )
    assert editor.get(f"/api/runs/{second['id']}/").json()["waits_for"] == first["id"]
    assert "is still going" in again(commands, each(ASK), rows("a", "c"))["error"]
    commands.json("resume", first["id"])
    assert not Run.objects.get(pk=second["id"]).runs_ahead()


@pytest.mark.parametrize(("route", "more"), [("runs", {"reuse": True}), ("run-all", {})])
def test_a_run_that_reuses_waits_for_one_that_does_not(commands, editor, route, more):
    address = Editor(commands, editor, flow(IDEA)).address
    first = editor.post(f"{address}batches/", {"rows": [{}]}).json()
    second = editor.post(f"{address}{route}/", more).json()
    assert editor.get(f"/api/runs/{second['id']}/").json()["waits_for"] == first["id"]


def test_runs_with_reuse_that_are_answered_together_take_turns(commands, editor, service):
    document = each(ask("ok", "Send?"), post(service))
    first, second = (again(commands, document, rows("a")) for _ in "12")
    editor.post(f"/api/asks/{first['asks'][0]['id']}/answer/", {"answer": "yes"})
    assert commands.answer(second, "yes")["status"] == "queued"
    assert editor.get(f"/api/runs/{second['id']}/").json()["waits_for"] == first["id"]
    assert "is still going" in commands.json("resume", second["id"])["error"]
    statuses = [commands.json("resume", run["id"])["status"] for run in (first, second)]
    assert (statuses, sent(service)) == (["succeeded"] * 2, ["/send"])


# Dry runs


def test_a_dry_run_counts_only_calls_whose_settings_and_path_are_known(commands, model):
    body = ASK, llm("known", "{{ loop_index }}"), llm("dependent", "{{ ask[:2] }}"), branch("q", "{{ ask != '' }}")
    edges = ["each:body -> ask", "ask -> known", "known -> dependent", "dependent -> q", "q:true -> arm", "arm -> each"]
    after = [text("size", "{{ each }}"), llm("summary", "{{ size | length }}"), llm("closing", "fixed")]
    first = commands.run(each(*body, llm("arm", "x"), edges=edges, on_error="continue", then=after), rows("a", "bad"))
    model.prompts.clear()
    forecast = commands.retry(first, None, rows("a", "bad", "new"), "--dry-run")
    assert (forecast["reused"], forecast["calls"], model.prompts) == (5, {"ask": 2, "known": 2}, [])


def test_a_dry_run_counts_a_call_that_every_arm_leads_to_or_that_needs_only_a_length(commands):
    body = ASK, branch("q", "{{ ask != '' }}"), llm("arm", "x"), llm("join", "j {{ item.q }}")
    edges = ["each:body -> ask", "ask -> q", "q:true -> arm", "arm -> join", "q:false -> join", "join -> each"]
    policies = {"output_file": "all.json", "guardrail": "{{ output | join != '' }}"}
    for settings, closing in ({}, {"size": 1}), (policies, {}):
        document = each(*body, edges=edges, then=[llm("size", "{{ each | length }}")], **settings)
        forecast = commands.retry(commands.run(document, rows("a")), None, rows("a", "b"), "--dry-run")
        assert (forecast["reused"], forecast["calls"]) == (3, {"ask": 1, "join": 1, **closing})


def test_a_dry_run_gives_each_answer_out_once_too(commands):
    first = commands.run(each(ASK), rows("x", "x", exported="Monday"))
    forecast = commands.retry(first, None, rows("x", "x", "x", exported="Friday"), "--dry-run")
    assert (forecast["reused"], forecast["calls"]) == (2, {"ask": 1})
