"""A fault of the connection pauses a run and fails no item. A fault of some items fails only those."""

import threading

import pytest

from runtime.models.asking import PROBE_PROMPT
from tests.flows import assign, branch, each, flow, llm, loop, output, subflow
from tests.model_server import Reply
from tests.product import PATIENCE
from tests.studio.test_node_counts import checked

ROWS = [f"row {n}" for n in range(12)]
ASK = llm("ask", "{{ item }}")
NO_CREDIT = Reply(400, "Your credit balance is too low.")


@pytest.fixture(autouse=True)
def no_backoff(monkeypatch):
    monkeypatch.setattr("runtime.backoff.FIRST_BACKOFF", 0)


@pytest.fixture
def outage(commands, editor, model):
    """Runs a flow while the model "down" fails and "up" works, and resumes it once both work. Gives both runs."""

    def outage(document, rows, fault=NO_CREDIT):
        model.screen = lambda path, headers, request: None if request["model"] == "up" else fault
        paused = commands.run(document, {"rows": rows})
        assert paused["status"] == "paused", paused
        checked(editor, paused["id"])
        model.screen = lambda *request: None
        resumed = commands.json("resume", paused["id"])
        checked(editor, paused["id"])
        return paused, resumed

    return outage


def failed(run):
    return sum(counts["failed"] for counts in run["loops"].values())


@pytest.mark.parametrize(
    ("fault", "words", "concurrency"),
    [
        (NO_CREDIT, "credit balance", 1),
        (Reply(404, "The model was retired"), "was retired", 8),
        (Reply(502, "Bad gateway"), "Bad gateway", 3),
        (Reply(body="<html>Log in</html>"), "no chat completion", 8),
        (Reply(hang_up=True), "cannot be reached", 8),
    ],
)
def test_a_fault_of_every_item_pauses_in_the_servers_words_and_fails_none(outage, model, fault, words, concurrency):
    paused, resumed = outage(each(ASK, on_error="continue", concurrency=concurrency), ROWS, fault)
    assert words in paused["reason"] and (failed(paused), paused["loops"]["each"]["queued"]) == (0, 12)
    assert (resumed["status"], resumed["output"]) == ("succeeded", [f"re: {row}" for row in ROWS])
    assert sorted(model.prompts) == sorted(ROWS)


def test_a_loop_that_stops_at_a_failure_pauses_too_if_five_fail_together(commands, model):
    together = threading.Barrier(6, timeout=PATIENCE)
    model.answer = lambda prompt: (prompt == PROBE_PROMPT or together.wait() >= 0) and NO_CREDIT
    run = commands.run(each(ASK, concurrency=6), {"rows": ROWS[:6]})
    assert (run["status"], failed(run), model.prompts.count(PROBE_PROMPT)) == ("paused", 0, 1)


def test_a_stretch_of_bad_items_fails_only_those_and_the_probes_are_counted(commands, model):
    model.answer = lambda prompt: Reply(400, "Flagged") if prompt in ROWS[1:11] else "fine"
    run = commands.run(each(ASK, on_error="continue"), {"rows": ROWS})
    assert (run["status"], run["output"]) == ("partial", ["fine", *[None] * 10, "fine"])
    assert (model.prompts.count(PROBE_PROMPT), run["usage"]["total_tokens"]) == (2, 60)


def test_failures_that_are_not_in_a_row_or_not_alike_send_no_probe(commands, model):
    model.answer = lambda prompt: "fine" if prompt == "good" else Reply(400, f"{prompt}ness")
    run = commands.run(each(ASK, on_error="continue"), {"rows": ["rude"] * 4 + ["good"] + ["rude", "odd"] * 4})
    assert failed(run) == 12 and PROBE_PROMPT not in model.prompts


def test_an_item_that_failed_before_the_model_last_worked_stays_failed(commands, model):
    model.answer = lambda prompt: "fine" if prompt == ROWS[1] else NO_CREDIT
    run = commands.run(each(ASK, on_error="continue"), {"rows": ROWS})
    assert (run["status"], failed(run), run["loops"]["each"]["queued"]) == ("paused", 1, 10)


def test_one_item_that_the_server_drops_fails_alone(commands, model):
    model.answer = lambda prompt: Reply(hang_up=True) if prompt == "poison" else "fine"
    run = commands.run(each(ASK, on_error="continue"), {"rows": ["a", "poison", "c"]})
    assert (run["status"], run["output"]) == ("partial", ["fine", None, "fine"])
    assert "hung up" in run["variables"]["loop_errors"][0]["error"]


def test_a_server_that_never_answers_pauses_the_run(commands, model, monkeypatch):
    monkeypatch.setattr("runtime.models.asking.SHORTEST_PROBE_TIMEOUT", 0)
    ended = threading.Event()
    model.answer = lambda prompt: str(ended.wait(PATIENCE))
    run = commands.run(each(llm("ask", "{{ item }}", timeout=0.02, max_retries=0), on_error="continue"), {"rows": ROWS})
    ended.set()
    assert "does not answer in time" in run["reason"] and not failed(run)


@pytest.mark.parametrize(("on_error", "size", "count"), [("stop", 2, 5), ("continue", 2, 3), ("continue", 6, 1)])
def test_items_of_inner_loops_are_queued_again_and_no_call_is_paid_twice(outage, model, on_error, size, count):
    inner = loop("inner", "{{ item }}", llm("first", "{{ item }}", model="up"), ASK, on_error=on_error, collect="last")
    rows = [[f"{outer}.{n}" for n in range(size)] for outer in range(count)]
    paused, resumed = outage(each(inner, on_error="continue"), rows)
    assert not failed(paused) and resumed["output"] == [[f"re: {each}" for each in row] for row in rows]
    assert sorted(model.prompts) == sorted(each for row in rows for each in row * 2)


def test_a_call_that_went_on_from_a_failure_is_made_again_with_the_answer(outage):
    inner = loop("inner", "{{ item }}", ASK, on_error="continue")
    document = each(inner, llm("sum", "> {{ inner[0] }}", model="up"), collect="last")
    _, resumed = outage(document, [[row] for row in ROWS])
    assert (resumed["status"], resumed["output"]) == ("succeeded", [f"re: > re: {row}" for row in ROWS])


def test_variables_that_go_from_item_to_item_come_out_as_in_an_undisturbed_run(outage):
    body = llm("next", "{{ n }}", model="up"), ASK, assign("count", n="{{ n + 1 }}", seen="{{ seen + [next] }}")
    counting = loop("each", "{{ rows }}", *body, on_error="continue")
    _, resumed = outage(
        flow(assign("begin", n=0, seen=[]), counting, output("{{ seen }}"), inputs={"rows": "any"}), ROWS
    )
    assert resumed["output"] == [f"re: {n}" for n in range(12)]


def test_failures_that_later_items_have_gone_on_from_stand(outage):
    body = branch("asks", "{{ item != 'plain' }}"), ASK, assign("count", n="{{ n | default(0) + 1 }}")
    edges = ["each:body -> asks", "asks:true -> ask", "asks:false -> count", "ask -> count", "count -> each"]
    paused, resumed = outage(each(*body, edges=edges, on_error="continue"), ["a", "b", "plain", *ROWS])
    assert (failed(paused), failed(resumed), resumed["variables"]["n"]) == (2, 2, 13)


def test_a_loop_does_not_go_past_its_until(outage, model):
    counting = loop("each", 20, llm("ask", "{{ loop_index }}"), on_error="continue", until="{{ ask != '' }}")
    outage(flow(counting, inputs={"rows": "any"}), [])
    assert model.prompts == ["4"]


@pytest.mark.parametrize(("concurrency", "loops"), [(3, False), (1, True)])
def test_items_whose_child_runs_failed_are_queued_again_too(outage, commands, model, concurrency, loops):
    ask = llm("ask", "{{ v }}")
    last = loop("twice", 2, ask, on_error="continue") if loops else ask
    commands.publish("Child", flow(llm("first", "1 {{ v }}", model="up"), last, inputs={"v": "any"}))
    document = each(subflow("call", "Child", v="{{ item }}"), on_error="continue", concurrency=concurrency)
    rows = ROWS[:6]
    paused, resumed = outage(document, rows)
    assert (failed(paused), resumed["status"]) == (0, "succeeded")
    assert sorted(model.prompts) == sorted([*rows * (1 + loops), *(f"1 {row}" for row in rows)])
