"""`rows_per_call` in a studio: with reuse, questions, variants and a process that is killed."""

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
