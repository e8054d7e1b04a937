"""`tier: batch`, through the commands in this process."""

import json
import uuid
from datetime import timedelta
from itertools import count

import pytest
from django.core.management import call_command
from django.utils import timezone

from graph.validator import validate
from runtime.catalogue import catalogue
from runtime.models.batch_forms import BatchLimits
from studio.administration.overview import figures
from studio.connections.models import StoredConnection
from studio.execution import lifecycle
from studio.execution.provider_batches import collecting, requests, submitting
from studio.notifications.models import Notice, Notification
from studio.operations.deletion import connection_uses
from studio.operations.retention.pruning import Pruning
from studio.runs.models import BatchRequest, Iteration, ProviderBatch, Run
from studio.sdk import RunError, Task, run_flow
from studio.triggers.models import Trigger
from studio.triggers.schedules import fire_due
from studio.workspaces.models import Workspace
from tests.batch_server import BatchServer
from tests.flows import ask, each, flow, llm, loop, subflow, text
from tests.model_server import Reply

ROWS = list("abcdef")
REPLIES = [f"re: {row}" for row in ROWS]
NUMBER = {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]}


@pytest.fixture
def model():
    with BatchServer() as server:
        yield server


@pytest.fixture(autouse=True)
def _no_patience(monkeypatch):
    monkeypatch.setattr(collecting, "SECONDS_BETWEEN_SEARCHES", 0)
    monkeypatch.setattr(submitting, "backoff", lambda failures: 0)


def later(*more, loop=(), **settings):
    step = llm("ask", "{{ item }}", **{"tier": "batch", **settings})
    return each(step, *more, **{"concurrency": 4, "on_error": "continue", "collect": "last", **dict(loop)})


@pytest.fixture
def begin(commands):
    return lambda document=None, *more, rows=ROWS: commands.run(document or later(), {"rows": rows}, *more)


@pytest.fixture
def resume(commands):
    return lambda run, *more: commands.json("resume", run["id"], *more)


@pytest.fixture
def finish(model, resume):
    """Lets the provider finish each batch, until the run has stopped waiting."""

    def finish(run):
        for _ in range(12):
            model.finish()
            if (run := resume(run))["status"] != "waiting":
                return run
        raise AssertionError("It is still waiting.")

    return finish


def prompts(model):
    return [sorted(batch.prompts) for batch in model.batches]


def statuses(run):
    return "".join(row.status[0] for row in Iteration.objects.filter(run=run["id"]).order_by("path"))


def packed(answer=lambda row: f"re: {row}"):
    def reply(prompt):
        if not prompt.startswith('{"rows"'):
            return answer(prompt)
        answers = [{"id": row["id"], "answer": answer(row["item"])} for row in json.loads(prompt)["rows"]]
        return json.dumps({"answers": [each for each in answers if each["answer"]]})

    return reply


def rows_of(batch):
    lines = (json.loads(each)["rows"] if each.startswith("{") else [{"item": each}] for each in batch.prompts)
    return [[row["item"] for row in line] for line in lines]


def test_a_run_waits_for_its_batch_pays_half_and_leaves_no_file(begin, resume, model, monkeypatch):
    monkeypatch.setenv("LOOPSTUDIO_MODEL", "gpt-4o-mini")
    monkeypatch.setattr(requests, "ROWS_PER_ROUND", 4)
    now = begin(later(tier=None))
    model.prompts.clear()
    run = begin(later(timeout=0.001))
    assert (run["status"], run["waiting_for"], run["cost"], prompts(model)) == ("waiting", "provider", 0, [ROWS])
    assert resume(run)["status"] == "waiting"
    model.finish()
    run = resume(run)
    assert (run["output"], run["usage"], run["cost"]) == (REPLIES, now["usage"], pytest.approx(now["cost"] / 2))
    assert sum(Iteration.objects.filter(run=run["id"]).values_list("cost", flat=True)) == pytest.approx(run["cost"])
    assert {each["way"]: each["cost"] for each in run["saved"]} == {"tier": pytest.approx(run["cost"])}
    assert (len(model.batches), model.prompts, model.files) == (1, [], {})


def test_lines_that_expire_fail_or_are_missing_go_again_within_the_retries(begin, resume, model):
    faults = {"c": Reply(500), "d": Reply(429), "e": Reply(400, "No"), "f": Reply(text="half", finish_reason="length")}
    model.answer = lambda prompt: faults.get(prompt, "fine")
    run = begin(later(max_retries=1), rows=[*ROWS, "g"])
    for _ in range(2):
        model.finish(expire=["a"], omit=["b"])
        run = resume(run)
    assert (run["status"], run["output"]) == ("partial", [None] * 6 + ["fine"])
    assert prompts(model) == [[*ROWS, "g"], ["a", "b", "c", "d"]]
    errors = [each["error"] for each in run["variables"]["loop_errors"]]
    for error, words in zip(errors, ["expired", "expired", "(500)", "(429)", "(400)", "cut off"], strict=True):
        assert words in error


def test_an_answer_that_fails_its_schema_or_guardrail_is_asked_again_with_the_reason(begin, finish, model):
    answers = iter(["<think>hm</think>nonsense", '{"n": 1}', '{"n": 2}'])
    model.answer = lambda prompt: next(answers)
    run = finish(begin(later(schema=NUMBER, guardrail="{{ output.n > 1 }}"), rows=["a"]))
    assert (run["output"], run["usage"]["total_tokens"]) == ([{"n": 2}], 45)
    told = ["was rejected" in json.dumps(batch.lines) for batch in model.batches]
    assert told == [False, True, True]


def test_a_second_step_makes_a_second_round_and_each_model_has_its_own_batch(begin, finish, model, monkeypatch):
    monkeypatch.setattr(submitting, "limits_of", lambda connection: BatchLimits(lines=4))
    second = llm("again", "{{ ask }}", tier="batch", model="{{ 'one' if item < 'c' else 'two' }}")
    assert finish(begin(later(second)))["output"] == [f"re: {reply}" for reply in REPLIES]
    assert prompts(model)[:2] == [ROWS[:4], ROWS[4:]]
    assert sorted(prompts(model)[2:]) == [REPLIES[:2], REPLIES[2:]]


def test_nested_loops_child_flows_and_a_step_outside_loops_share_one_batch(commands, finish, model):
    commands.publish("Child", flow(llm("ask", "child {{ word }}", tier="batch"), inputs={"word": "text"}))
    inner = loop("inner", "{{ item }}", llm("ask", "{{ word }}", tier="batch"), loop_var="word", concurrency=2)
    steps = [
        loop("outer", "{{ rows }}", inner, concurrency=2),
        loop("children", "{{ rows[0] }}", subflow("child", "Child", word="{{ item }}"), concurrency=2),
        llm("alone", "alone", tier="batch"),
        text("all", "{{ outer | tojson }} {{ children | tojson }} {{ alone }}"),
    ]
    edges = ["start -> outer", "start -> children", "start -> alone"]
    edges += ["outer:after -> all", "children:after -> all", "alone -> all"]
    run = commands.run(flow(*steps, edges=edges, inputs={"rows": "list"}), {"rows": [["a", "b"], ["c"]]})
    assert (run["waiting_for"], prompts(model)) == ("provider", [["a", "alone", "b", "c", "child a", "child b"]])
    run = finish(run)
    assert run["output"].replace(" ", "") == '[["re:a","re:b"],["re:c"]]["re:childa","re:childb"]re:alone'
    assert (run["usage"]["total_tokens"], len(model.batches)) == (90, 1)
    assert [child.usage.total_tokens for child in Run.objects.filter(parent=run["id"])] == [15, 15]


def test_equal_rows_have_one_line_and_packed_rows_are_asked_again_one_by_one(begin, finish, model):
    forgotten = ["b"]
    model.answer = packed(lambda row: forgotten.remove(row) if row in forgotten else f"re: {row}")
    run = finish(begin(later(share_identical=True, rows_per_call=4), rows=ROWS * 3))
    assert run["output"] == REPLIES * 3
    first, second = map(rows_of, model.batches)
    assert (sorted(map(len, first)), sorted(row for line in first for row in line), second) == ([2, 4], ROWS, [["b"]])
    spent = Iteration.objects.filter(run=run["id"]).values_list("prompt_tokens", "completion_tokens")
    assert sum(map(sum, spent)) == run["usage"]["total_tokens"] == 45
    assert run["reused_rows"] == {}
    assert sum(each["calls"] for each in run["saved"]) == 18 - 3


def test_a_packed_line_that_is_cut_off_is_split_at_no_cost_in_retries(begin, finish, model):
    answer = packed()
    model.answer = lambda prompt: Reply(text="{", finish_reason="length") if '"a"' in prompt else answer(prompt)
    run = finish(begin(later(rows_per_call=4, max_retries=0), rows=ROWS[:4]))
    assert run["output"] == REPLIES[:4]
    assert [sorted(map(len, rows_of(batch))) for batch in model.batches] == [[4], [2, 2], [1, 1]]
    spent = Iteration.objects.filter(run=run["id"]).values_list("prompt_tokens", "completion_tokens")
    assert sum(map(sum, spent)) == run["usage"]["total_tokens"] == 75


def test_a_rejected_batch_pauses_the_run_which_goes_on_with_the_corrected_model(
    begin, resume, finish, model, monkeypatch
):
    run = begin(later(max_retries=0))
    model.reject("The model test does not exist.", "model_not_found")
    run = resume(run)
    assert (run["status"], len(model.batches), model.files) == ("paused", 1, {})
    assert "does not exist" in run["reason"]
    monkeypatch.setenv("LOOPSTUDIO_MODEL", "better")
    assert finish(resume(run))["output"] == REPLIES
    assert [{line["body"]["model"] for line in batch.lines} for batch in model.batches] == [{"test"}, {"better"}]


@pytest.mark.parametrize("reply", [Reply(404, "No such model"), Reply(429, "Pay", code="insufficient_quota")])
def test_a_fault_that_every_line_meets_pauses_the_run_once(begin, finish, resume, model, reply):
    model.answer, usual = lambda prompt: reply, model.answer
    run = finish(begin(later(max_retries=0)))
    assert (run["status"], run["loops"]["each"]["failed"]) == ("paused", 0)
    model.answer = usual
    assert finish(resume(run))["output"] == REPLIES


def test_rows_that_are_refused_again_after_that_pause_fail(begin, finish, resume, model):
    model.answer = lambda prompt: Reply(400, "Against the policy")
    run = finish(resume(finish(begin())))
    assert (run["status"], run["loops"]["each"]["failed"], len(model.batches)) == ("partial", 6, 2)


def test_a_refused_wording_is_learnt_across_processes_at_no_cost_in_retries(begin, resume, finish, model):
    run = begin(later(schema=NUMBER, max_retries=0), rows=["a"])
    model.reject("response_format is not supported")
    model.answer = lambda prompt: Reply(400, "response_format is not supported")
    resume(run)
    model.finish()
    model.answer = lambda prompt: '{"n": 1}'
    assert finish(resume(run))["output"] == [{"n": 1}]
    formats = [batch.lines[0]["body"].get("response_format", {}).get("type") for batch in model.batches]
    assert formats == ["json_schema", "json_object", None]


def test_after_a_full_queue_smaller_batches_go_one_at_a_time(begin, resume, finish, model):
    run = begin(later(max_retries=0))
    model.reject("Enqueued token limit reached.", "token_limit_exceeded")
    run = resume(run)
    assert (run["status"], prompts(model)[1:]) == ("waiting", [ROWS[:3]])
    assert (finish(run)["output"], sorted(model.billed)) == (REPLIES, ROWS)


def test_a_queue_that_others_fill_is_waited_for(begin, resume, finish, model):
    full = Reply(429, "Enqueued token limit reached. Limit: 2,000,000 enqueued tokens.")
    model.before_create = lambda: full
    run = begin(later(max_retries=0))
    [batch] = ProviderBatch.objects.all()
    assert (run["waiting_for"], batch.due_at > timezone.now() + timedelta(seconds=30)) == ("provider", True)
    model.before_create = lambda: None
    assert (finish(resume(run))["output"], prompts(model), model.files) == (REPLIES, [ROWS], {})


@pytest.mark.parametrize("reply", [Reply(502), Reply(hang_up=True)])
def test_a_batch_whose_creation_was_not_confirmed_is_found_and_not_made_again(begin, finish, model, reply):
    model.after_create, model.list_lag = lambda batch: reply, 2
    assert (finish(begin())["output"], prompts(model)) == (REPLIES, [ROWS])


def test_a_provider_that_never_creates_the_batch_pauses_the_run(begin, resume, finish, model):
    model.before_create = lambda: Reply(500, "Down")
    run = begin(later(max_retries=0))
    assert (run["status"], "Down" in run["reason"], model.files) == ("paused", True, {})
    model.before_create = lambda: None
    assert (finish(resume(run))["output"], prompts(model)) == (REPLIES, [ROWS])


def test_a_batch_that_turns_up_after_it_was_given_up_is_cancelled_and_counted(begin, resume, model, monkeypatch):
    model.after_create, model.list_lag = lambda batch: None if model.batches[1:] else Reply(502), 3
    run = begin()
    model.finish()
    assert resume(run)["output"] == REPLIES
    monkeypatch.setattr(collecting, "LAST_SEARCH_AFTER", timedelta(0))
    ProviderBatch.objects.exclude(due_at=None).update(due_at=timezone.now())
    assert (resume(run)["usage"]["total_tokens"], model.files) == (15 * len(model.billed), {})


def test_paid_results_outlast_a_refused_key_and_a_broken_download(begin, resume, model, editor):
    run = begin()
    model.finish()
    model.key = "another"
    assert resume(run)["status"] == "waiting"
    assert "refused the key" in editor.get(f"/api/runs/{run['id']}/").json()["provider"]["fault"]
    model.key, model.cut_downloads = None, 1
    assert resume(run)["status"] == "waiting"
    run = resume(run)
    assert (run["output"], run["usage"]["total_tokens"], len(model.batches)) == (REPLIES, 90, 1)


def test_a_provider_that_is_out_of_reach_for_a_day_pauses_the_run(begin, resume, model, commands):
    run = begin()
    model.key = "another"
    resume(run)
    ProviderBatch.objects.update(failing_since=timezone.now() - timedelta(days=2), checked_at=None)
    run = resume(run)
    assert (run["status"], "out of reach for a day" in run["reason"]) == ("paused", True)
    model.key = None
    model.finish()
    assert resume(run)["output"] == REPLIES


def test_results_that_the_provider_has_deleted_are_asked_again_only_after_a_pause(begin, resume, finish, model):
    run = begin(later(max_retries=0))
    model.finish()
    model.files.clear()
    assert [resume(run)["status"] for _ in range(3)] == ["waiting", "waiting", "paused"]
    assert finish(resume(run))["output"] == REPLIES


def test_finishing_now_keeps_what_was_finished_and_calls_for_the_rest(begin, resume, model):
    run = begin(later(llm("again", "{{ ask }}", tier="batch"), max_retries=0))
    model.advance(2)
    run = resume(run, "--now")
    assert (run["output"], len(model.batches), model.files) == ([f"re: {each}" for each in REPLIES], 1, {})
    assert (model.billed, sorted(model.prompts)) == (ROWS[:2], [*ROWS[2:], *REPLIES])


def test_finishing_now_needs_no_batch_that_the_provider_does_not_know(begin, resume, model):
    run = begin()
    model.batches.clear()
    assert resume(run)["status"] == "waiting"
    assert resume(run, "--now")["output"] == REPLIES


def test_a_cancel_keeps_the_finished_rows_makes_no_call_and_a_retry_pays_for_the_rest(
    begin, resume, finish, commands, model
):
    run = begin(later(text("loud", "{{ ask | upper }}")))
    model.advance(2)
    model.slow_cancel = True
    lifecycle.cancel(uuid.UUID(run["id"]))
    assert (resume(run)["status"], model.batches[0].status) == ("cancelled", "cancelling")
    model.finish()
    run = resume(run)
    assert (run["status"], run["usage"]["total_tokens"], statuses(run), model.files) == ("cancelled", 30, "ssqqqq", {})
    assert run["loops"]["each"]["succeeded"] == 2
    retry = finish(commands.retry(run))
    assert (retry["output"], prompts(model)[1:], model.prompts) == ([r.upper() for r in REPLIES], [ROWS[2:]], [])


@pytest.mark.parametrize("then", [llm("now", "{{ ask }}"), ask("now", "{{ ask }}")], ids=["call", "question"])
def test_a_cancelled_run_calls_and_asks_nothing_for_the_rows_that_were_finished(begin, resume, commands, model, then):
    run = begin(later(then))
    model.advance(2)
    lifecycle.cancel(uuid.UUID(run["id"]))
    run = resume(run)
    assert (statuses(run), model.prompts, run["asks"]) == ("qqqqqq", [], [])
    commands.retry(run, later(text("now", "{{ ask }}"), tier=None))
    assert sorted(model.prompts) == ROWS[2:]


def test_a_retry_of_a_waiting_run_takes_over_its_batch(begin, finish, commands, model):
    first = begin()
    retry = commands.retry(first, None, {"rows": [*ROWS, "g"]})
    assert (retry["status"], prompts(model), len(model.open)) == ("waiting", [ROWS, ["g"]], 2)
    retry = finish(retry)
    assert (retry["output"], retry["usage"]["total_tokens"], retry["reused_rows"]) == (
        [*REPLIES, "re: g"],
        15,
        {"each": 6},
    )
    assert Run.objects.get(pk=first["id"]).usage.total_tokens == 90


@pytest.mark.parametrize("tier", ["batch", None])
def test_a_retry_that_does_not_want_the_batch_cancels_it_and_keeps_what_was_finished(
    begin, finish, commands, model, tier
):
    first = begin()
    model.advance(1)
    retry = finish(commands.retry(first, later(tier=tier), {"rows": ROWS[:2] if tier else ROWS}))
    assert (retry["output"], model.batches[0].status) == (REPLIES[:2] if tier else REPLIES, "cancelled")
    assert sorted(model.billed + model.prompts) == (ROWS[:2] if tier else ROWS)


@pytest.mark.parametrize("shares", [False, True])
def test_a_run_that_reuses_waits_for_what_an_earlier_run_has_at_the_provider(begin, finish, model, shares):
    document = later(share_identical=shares)
    first, second = begin(document, rows=["a", "a", "b"]), begin(document, "--reuse", rows=["a", "c", "a", "a"])
    assert prompts(model) == ([["a", "b"], ["c"]] if shares else [["a", "a", "b"], ["a", "c"]])
    assert finish(second)["output"] == ["re: a", "re: c", "re: a", "re: a"]
    assert (finish(first)["output"], len(model.batches)) == (["re: a", "re: a", "re: b"], 2)


def saved_by(run):
    return {each["way"]: (each["calls"], pytest.approx(each["cost"])) for each in run["saved"]}


def test_a_failed_run_has_saved_on_all_it_paid_for_and_its_retry_on_what_it_took_over(
    begin, finish, commands, model, monkeypatch
):
    monkeypatch.setenv("LOOPSTUDIO_MODEL", "gpt-4o-mini")
    model.answer, usual = lambda prompt: Reply(400, "No") if prompt == "a" else "fine", model.answer
    run = finish(begin(later(loop={"on_error": "stop", "concurrency": 2})))
    assert (run["status"], saved_by(run)) == ("failed", {"tier": (0, run["cost"])})
    model.answer = usual
    retry = finish(commands.retry(run))
    assert saved_by(retry) == {"reuse": (5, run["cost"]), "tier": (0, run["cost"] / 5)}


def test_children_that_share_a_batchs_lines_save_on_each_line_once(begin, finish, commands, model, monkeypatch):
    monkeypatch.setenv("LOOPSTUDIO_MODEL", "gpt-4o-mini")
    step = llm("ask", "{{ word }}", tier="batch", share_identical=True)
    commands.publish("Child", flow(step, inputs={"word": "text"}))
    run = finish(begin(each(subflow("child", "Child", word="{{ item }}"), concurrency=4), rows=["a", "b"] * 3))
    assert saved_by(run) == {"identical": (4, 2 * run["cost"]), "tier": (0, run["cost"])}


def numbered(model):
    numbers = count()
    model.answer = lambda prompt: f"{prompt} #{next(numbers)}"


@pytest.mark.parametrize("shares", [False, True])
@pytest.mark.parametrize("shape", ["passes", "steps", "children"])
def test_votes_that_take_over_a_batch_each_get_an_answer_of_their_own(begin, finish, commands, model, shape, shares):
    numbered(model)
    one, two = (llm(name, "{{ item }}", tier="batch", share_identical=shares) for name in ("one", "two"))
    if shape == "steps":
        edges = ["each:body -> one", "each:body -> two", "one -> each", "two -> each"]
        document = each(one, two, edges=edges, concurrency=4, collect="name")
    else:
        commands.publish("Child", flow(one, inputs={"item": "text"}))
        vote = one if shape == "passes" else subflow("child", "Child", item="{{ item }}")
        document = each(loop("votes", 2, vote, concurrency=2, loop_var="turn"), concurrency=4, collect="last")
    retry = commands.retry(begin(document, rows=["a", "a", "b"]))
    assert len(model.open) == 1
    retry = finish(retry)
    votes = [list(row.values()) if shape == "steps" else row for row in retry["output"]]
    assert len({vote for row in votes for vote in row}) == len(model.submitted) == (4 if shares else 6)
    assert (votes[0] == votes[1]) == shares


def test_an_answer_that_one_run_has_read_is_not_taken_again_from_the_run_that_left_it(begin, finish, commands, model):
    numbered(model)
    second = finish(commands.retry(begin(rows=["a"])))
    assert finish(commands.retry(second, None, {"rows": ["a", "a"]}))["output"] == ["a #0", "a #1"]


def test_a_run_that_fails_cancels_its_batches_and_a_retry_takes_the_answers_that_it_never_read(
    begin, resume, finish, commands, model, monkeypatch
):
    monkeypatch.setattr(submitting, "limits_of", lambda connection: BatchLimits(lines=4))
    model.answer = lambda prompt: Reply(400, "No") if prompt == "a" else f"re: {prompt}"
    run = begin(later(loop={"on_error": "stop", "concurrency": 2}), rows=[*ROWS, "g", "h", "i"])
    last = model.batches.pop()
    model.finish()
    model.batches.append(last)
    assert (resume(run)["status"], last.status, model.files) == ("failed", "cancelled", {})
    model.answer = lambda prompt: f"re: {prompt}"
    assert finish(commands.retry(run))["status"] == "succeeded"
    assert prompts(model)[3:] == [["a", "i"]]


def test_a_loops_next_attempt_asks_only_for_what_has_no_answer(commands, finish, model):
    faults = [Reply(400, "No")]
    model.answer = lambda prompt: faults.pop() if prompt == "a" and faults else f"re: {prompt}"
    run = finish(commands.run(later(loop={"on_error": "stop", "concurrency": 2, "max_retries": 1}), {"rows": ROWS}))
    assert (run["output"], prompts(model)) == (REPLIES, [ROWS, ["a"]])


def test_a_cap_lets_only_what_fits_be_submitted_and_the_rest_follows_as_answers_prove_short(begin, finish, model):
    run = begin(later(max_tokens=100), "--max-tokens", "400")
    assert (run["status"], prompts(model)) == ("waiting", [ROWS[:3]])
    assert (finish(run)["output"], prompts(model)) == (REPLIES, [ROWS[:3], ROWS[3:]])


@pytest.mark.parametrize("known_from", ["nothing", "a trial", "other children"])
def test_long_answers_stay_within_a_cap(begin, finish, commands, model, known_from):
    model.answer = lambda prompt: Reply(text="long", usage={"prompt_tokens": 10, "completion_tokens": 2000})
    rows, cap = [str(number) for number in range(14)], ("--max-tokens", "11000")
    if known_from == "a trial":
        run = commands.retry(begin(later(), "--trial", "1", rows=rows), None, {"rows": rows}, *cap)
    elif known_from == "other children":
        commands.publish("Child", flow(llm("ask", "{{ word }}", tier="batch"), inputs={"word": "text"}))
        run = begin(each(subflow("child", "Child", word="{{ item }}"), concurrency=4), *cap, rows=rows)
    else:
        run = begin(later(), *cap, rows=rows)
    run = finish(run)
    sizes = [len(batch.lines) for batch in model.batches]
    assert (run["status"], run["usage"]["total_tokens"]) == ("paused", 10050)
    assert sizes == ([4, 1] if known_from == "a trial" else [2, 2, 1])


def test_a_cap_shortens_the_first_packed_line_until_it_has_shown_the_size(begin, finish, model):
    model.answer = packed()
    run = finish(begin(later(rows_per_call=6), "--max-tokens", "15000"))
    assert (run["output"], list(map(rows_of, model.batches))) == (REPLIES, [[ROWS[:3]], [ROWS[3:]]])


def test_a_shortened_line_does_not_make_the_rest_seem_too_large_for_the_cap(begin, finish, model):
    model.answer, rows = packed(), [str(number) for number in range(60)]
    run = begin(later(rows_per_call=20), "--max-tokens", "6000", rows=rows)
    assert (run["status"], rows_of(model.batches[0]), finish(run)["status"]) == ("waiting", [["0"]], "succeeded")


@pytest.mark.parametrize("cap, submitted", [(50, 0), (250, 2)])
def test_a_cap_that_the_rest_cannot_fit_pauses_the_run_at_once(begin, resume, finish, model, cap, submitted):
    rows = [row * 300 for row in ROWS]
    run = begin(later(max_tokens=10), "--max-tokens", cap, rows=rows)
    assert (run["status"], "cap" in run["reason"], len(model.submitted)) == ("paused", True, submitted)
    assert (finish(resume(run, "--lift-caps"))["status"], sorted(model.submitted)) == ("succeeded", rows)


def test_rows_that_a_cap_held_back_are_called_when_the_run_is_finished_now(begin, resume, model):
    run = begin(later(), "--max-tokens", "50")
    assert (resume(run, "--now", "--lift-caps")["output"], model.batches) == (REPLIES, [])


def test_a_trial_calls_at_once_and_the_full_run_reuses_it(begin, finish, commands, model):
    trial = begin(later(), "--trial", "2")
    assert (trial["output"], model.batches) == (REPLIES[:2], [])
    assert (finish(commands.retry(trial))["output"], prompts(model)) == (REPLIES, [ROWS[2:]])


def test_an_answer_and_a_batch_each_send_on_only_their_own_rows(commands, resume, model):
    body = [llm("ask", "{{ item }}", tier="batch"), ask("check", "{{ item }}?"), text("both", "{{ ask }} {{ check }}")]
    edges = ["each:body -> ask", "each:body -> check", "ask -> both", "check -> both", "both -> each"]
    run = commands.run(each(*body, edges=edges, concurrency=2, collect="last"), {"rows": ["a", "b"]})
    assert commands.answer(run, "yes", "a?")["waiting_for"] == "answer"
    model.finish()
    run = resume(run)
    assert (statuses(run), commands.answer(run, "no")["output"]) == ("sw", ["re: a yes", "re: b no"])
    assert len(model.batches) == 1


def test_it_is_refused_where_it_cannot_work(commands, model, capfd):
    def fault(document):
        return " ".join(problem.message for problem in validate(document, catalogue()))

    step = llm("ask", "hello", tier="batch")
    assert "sequential" in fault(each(loop("inner", 2, step, concurrency=2)))
    assert "until" in fault(each(step, until="{{ ask }}"))
    assert "attachments" in fault(later(attachments="{{ item }}"))
    commands.publish("Child", flow(step))
    assert "sequential" in json.dumps(commands.run(each(subflow("child", "Child")), {"rows": ROWS}))
    assert "one row at a time" in json.dumps(commands.json("batch", commands.file(flow(step)), commands.file([{}])))
    with pytest.raises(RunError, match="record=True"):
        run_flow(later(), {"rows": ROWS})
    with pytest.raises(ValueError, match="flow document"):
        Task("Say hello", tier="batch")
    assert model.batches == model.prompts == []


def test_waiting_for_a_provider_is_told_as_that_and_is_no_news(begin, resume, commands, model, capfd):
    run = begin(later(), "--trial", "1")
    told = Run.objects.get().flow
    Notification.objects.create(workspace=told.workspace, flow=told, on=["waiting"], addresses=["sealed"])
    run = begin()
    model.advance(2)
    with pytest.raises(SystemExit):
        call_command("resume", run["id"])
    said = capfd.readouterr().err
    assert "2 of 6 requests finished" in said and f"resume {run['id']} --now" in said and "nswer" not in said
    assert not Notice.objects.exists()


def test_neither_retention_nor_deleting_its_connection_forgets_a_batch(begin, resume, model, monkeypatch):
    for name in ("OPENAI_BASE_URL", "OPENAI_API_KEY", "LOOPSTUDIO_MODEL"):
        monkeypatch.delenv(name)
    settings = {"workspace": Workspace.default(), "name": "Mine", "base_url": model.url, "default_model": "test"}
    stored = StoredConnection.objects.create(**settings)
    run = begin()
    model.advance(1)
    lifecycle.cancel(uuid.UUID(run["id"]))
    assert "still has a batch" in connection_uses(stored)
    stored.delete()
    resume(run)
    assert (Pruning(0).perform().runs, model.batches[0].status) == (0, "in_progress")
    StoredConnection.objects.create(**settings)
    assert (resume(run)["usage"]["total_tokens"], model.files) == (15, {})
    assert (Pruning(0).perform().runs, BatchRequest.objects.count(), ProviderBatch.objects.count()) == (1, 0, 0)


def test_a_schedule_that_waits_for_its_last_runs_provider_says_so_and_raises_no_alarm(begin, editor):
    run = Run.objects.get(pk=begin()["id"])
    editor.post(f"/api/flows/{run.flow_id}/publish/")
    schedule = {"kind": "schedule", "cron": "0 * * * *", "inputs": {"rows": ROWS}}
    trigger = Trigger.objects.get(pk=editor.post(f"/api/flows/{run.flow_id}/triggers/", schedule).json()["id"])
    Run.objects.update(trigger=trigger)
    Notification.objects.create(workspace=run.workspace, flow=run.flow, on=["failed"], addresses=["sealed"])
    fire_due(trigger.next_at)
    assert ("provider's batch" in Trigger.objects.get().fault, Notice.objects.count(), Run.objects.count()) == (
        True,
        0,
        1,
    )
    assert {each["label"]: each["count"] for each in figures()}["triggers at fault"] == "0"
    Run.objects.update(status="paused")
    fire_due(trigger.next_at)
    assert {each["label"]: each["count"] for each in figures()}["triggers at fault"] == "1"
