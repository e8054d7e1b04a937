"""`rows_per_call` in a studio: with reuse, questions, variants and a process that is killed."""

from itertools import count

import pytest

from tests.drafts import Draft
from tests.flows import ask, branch, each, llm
from tests.gate import Gate
from tests.model_server import Reply
from tests.packed_replies import asked, names, sizes, together
from tests.product import eventually


def say(**settings):
    return llm("say", "Echo {{ item }}", **{"rows_per_call": 5} | settings)


def replies(rows):
    return [f"re: {row}" for row in rows]


@pytest.fixture(autouse=True)
def scripted(model):
    model.answer = together()


def test_a_row_is_reused_whoever_its_neighbours_were_and_the_new_rows_fill_their_groups(commands, editor, model):
    document = each(say(), concurrency=2)
    commands.run(document, {"rows": names(14)[::2]}, "--reuse")
    model.prompts.clear()
    run = commands.run(document, {"rows": names(14)}, "--reuse")
    assert (run["output"], sizes(model), run["usage"]["total_tokens"]) == (replies(names(14)), [5, 2], 30)
    steps = [row["steps"][0] for row in editor.get(f"/api/runs/{run['id']}/iterations/").json()["results"]]
    assert (sorted(step["rows_in_call"] for step in steps[1::2]), sum(step["tokens"] for step in steps)) == (
        [2, 2, 5, 5, 5, 5, 5],
        30,
    )


@pytest.mark.parametrize("shares", [False, True])
@pytest.mark.parametrize("before", [None, 3, 1000])
def test_a_full_run_takes_answers_of_any_size_and_a_trial_only_those_of_its_own(server, model, before, shares):
    draft = Draft(server, each(say(rows_per_call=before, share_identical=shares), concurrency=2), {"rows": names(6)})
    draft.run_all()
    draft.edit("say", rows_per_call=5)
    assert (draft.state()["stale"], draft.preview("say", [0])["result"]["stale"]) == ([], None)
    draft.inputs["rows"] = names(7)
    dry = draft.post("run-all/", dry_run=True).json()
    assert (dry["reused"], dry["calls"]) == (6, {"say": 1})
    model.prompts.clear()
    assert (draft.run_all()["output"], asked(model)) == (replies(names(7)), [["row-6"]])
    model.prompts.clear()
    draft.try_items()
    draft.try_items()
    assert asked(model) == [names(3)]


@pytest.mark.parametrize("shares", [False, True])
def test_a_step_without_the_setting_takes_only_the_answers_of_single_calls(server, model, shares):
    draft = Draft(server, each(say(rows_per_call=None, share_identical=shares), concurrency=2), {"rows": names(2)})
    draft.run_all()
    draft.edit("say", rows_per_call=5)
    draft.inputs["rows"] = names(4)
    draft.run_all()
    draft.try_items()
    draft.edit("say", rows_per_call=None)
    assert (draft.state()["stale"], draft.state()["projection"]["is_regrouped"]) == (["say"], True)
    model.prompts.clear()
    draft.run_all()
    assert sorted(asked(model)) == ["row-2", "row-3"]


def test_a_retry_at_another_size_asks_only_for_the_row_that_failed(server, model):
    model.answer = together(lambda name: "" if name == "row-1" else f"re: {name}")
    draft = Draft(server, each(say() | {"max_retries": 0}, concurrency=2, on_error="continue"), {"rows": names(10)})
    run = draft.run_all()
    draft.edit("say", rows_per_call=2)
    model.answer = together()
    model.prompts.clear()
    retry = server.post(f"/api/runs/{run['id']}/retry/", json={"draft": True, "inputs": draft.inputs}).json()
    assert (server.settled(retry["id"])["output"], asked(model)) == (replies(names(10)), [["row-1"]])


def test_at_another_size_equal_rows_keep_their_own_answers_and_a_changed_row_takes_its_old_one(commands, model):
    serial = count()
    model.answer = together(lambda name: f"{name} #{next(serial)}")
    rows = [{"name": "row-0", "n": n} for n in range(4)]
    first, second = (each(llm("say", "Echo {{ item.name }}", rows_per_call=size), concurrency=2) for size in (4, 2))
    answers = commands.run(first, {"rows": rows}, "--reuse")["output"]
    run = commands.run(second, {"rows": [{"name": "row-0", "n": 9}, *rows[:0:-1]]}, "--reuse")
    assert (run["output"], len(set(answers)), sizes(model)) == ([answers[0], *answers[:0:-1]], 4, [4])


@pytest.mark.parametrize("size", [1, 3])
def test_cancelling_counts_and_keeps_the_calls_that_ended_and_abandons_those_in_flight(server, model, size):
    gate, rows = Gate(model), names(4 * size)
    marked = [f"hold {row}" if place >= 2 * size else row for place, row in enumerate(rows)]
    run_id = server.begin(each(say(rows_per_call=size), concurrency=2), {"rows": marked})
    gate.wait_for(2)
    eventually(lambda: server.get(f"/api/runs/{run_id}/").json()["loops"].get("each", {}).get("succeeded") == 2 * size)
    server.post(f"/api/runs/{run_id}/cancel/").raise_for_status()
    run = server.settled(run_id)
    assert (run["status"], run["usage"]["total_tokens"], len(model.requests)) == ("cancelled", 30, 4)
    gate.open()
    retry = server.settled(server.post(f"/api/runs/{run_id}/retry/", json={}).json()["id"])
    assert (retry["output"], len(model.requests)) == (replies(rows), 6)


def test_the_run_says_about_what_single_calls_would_have_used(commands, model, monkeypatch):
    monkeypatch.setenv("LOOPSTUDIO_MODEL", "gpt-4o-mini")
    script = together()

    def counted(prompt):
        request = next(each for each in model.requests if each["messages"][-1]["content"] == prompt)
        sent, text = sum(len(message["content"]) for message in request["messages"]), script(prompt)
        return Reply(text=text, usage={"prompt_tokens": sent // 4, "completion_tokens": len(text) // 4})

    model.answer = counted
    alone, packed = (
        commands.run(each(say(instructions="Be brief. " * 200, rows_per_call=size), concurrency=2), {"rows": names(12)})
        for size in (1, 5)
    )
    [saved] = packed["saved"]
    assert (saved["way"], saved["calls"], saved["estimated"]) == ("rows_per_call", 9, True)
    assert saved["tokens"] + packed["usage"]["total_tokens"] == pytest.approx(alone["usage"]["total_tokens"], rel=0.02)
    assert saved["cost"] + packed["cost"] == pytest.approx(alone["cost"], rel=0.02)


def test_equal_rows_wait_for_a_group_that_does_not_wait_for_them(commands, model, monkeypatch):
    monkeypatch.setattr("runtime.slots.LEAST_ROOM", 0)
    rows = ["row-0"] * 30 + names(7) * 2
    run = commands.run(each(say(share_identical=True), concurrency=2), {"rows": rows})
    assert (run["output"], sorted(name for call in asked(model) for name in call)) == (replies(rows), names(7))


def test_the_last_group_does_not_wait_for_a_row_that_waits_for_a_person(commands, model):
    edges = ["each:body -> pick", "pick:true -> sure", "pick:false -> say", "sure -> say", "say -> each"]
    body = branch("pick", "{{ item == 'row-1' }}"), ask("sure", "Sure?"), say()
    run = commands.run(each(*body, edges=edges, concurrency=2, collect="last"), {"rows": names(4)})
    assert (run["status"], sizes(model)) == ("waiting", [3])
    assert (commands.answer(run, "yes")["output"], sizes(model)) == (replies(names(4)), [3, 1])


def test_a_variant_shows_how_far_shared_calls_agree_with_single_ones(server, model):
    sway = together(change=lambda entries, rows: [{**entries[0], "answer": "swayed"}, *entries[1:]])
    model.answer, draft = sway, Draft(server, each(say(rows_per_call=None), concurrency=2), {"rows": names(10)})
    server.put(f"{draft.url}sample/", json={"kind": "first", "size": 8}).raise_for_status()
    server.post(f"{draft.url}variants/", json={"node": "say", "rows_per_call": 4}).raise_for_status()
    for variant in draft.post("variants/trials/", node="say").json():
        server.settled(variant["run"])
    table = server.get(f"{draft.url}trial-table/", params={"variants": True}).json()["table"]
    difference = table["sides"][1]["difference"]
    assert (difference["compared"], difference["changed"], sizes(model)) == (8, 2, [4, 4])


def test_a_kill_pays_again_for_no_row_of_a_reply_though_most_were_still_waiting_for_a_slot(product, model):
    gate = Gate(model)
    document = each(say(), llm("next", "hold {{ say }}"), concurrency=2, collect="last")
    process, run_id = product.begin(document, {"rows": names(12)})
    with process:
        gate.wait_for(2)
        paid = sum(sizes(model))
        eventually(lambda: len(product.sql("SELECT 1 FROM runs_call WHERE node = 'say'")) == paid)
        process.kill()
    gate.open()
    run = product.json("resume", run_id)
    packed = [name for call in asked(model) if isinstance(call, list) for name in call]
    assert (paid >= 5, run["output"], sorted(packed)) == (True, replies(names(12)), sorted(names(12)))
    assert run["usage"]["total_tokens"] == 15 * (len(model.requests) - 2)
