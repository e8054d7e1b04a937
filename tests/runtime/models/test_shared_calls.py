"""Rows that share calls, on the real engine: who waits for whom, and what a bad reply or a bad row leads to."""

import asyncio
import json
import random
import threading
from collections import Counter
from dataclasses import replace
from functools import partial

import pytest

from runtime.control import Control
from runtime.memory import MemoryJournal
from runtime.usage import NO_USAGE, Caps
from tests.flows import branch, each, llm, loop, text
from tests.model_server import Reply
from tests.packed_replies import asked, names, rows_in, sizes, together
from tests.product import PATIENCE
from tests.runtime.running import run


def packed(id="ask", prompt="Echo {{ item }}", size=10, **settings):
    return llm(id, prompt, rows_per_call=size, **settings)


def replies(rows):
    return [f"re: {row}" for row in rows]


async def finish(model, document, rows, **options):
    """The outcome, and the rows' records."""
    journal = options.setdefault("journal", MemoryJournal())
    outcome = await asyncio.wait_for(run(document, {"rows": rows}, server=model, **options), PATIENCE)
    return outcome, [record async for record in journal.iterations("each", ())]


def tokens(records):
    return sum((record.usage for record in records), NO_USAGE).total_tokens


def meeting(script, calls, only=lambda prompt: True):
    """Answers none of the first so many calls until all of them have come."""
    barrier, turns = threading.Barrier(calls, timeout=PATIENCE / 2), iter(range(10**6))

    def answer(prompt):
        if only(prompt) and next(turns) < calls:
            barrier.wait()
        return script(prompt)

    return answer


async def test_concurrency_counts_calls_and_the_last_group_waits_for_no_other(model):
    model.answer = meeting(together(), 3)
    outcome, records = await finish(model, each(packed(), concurrency=3), names(23))
    assert (outcome.output, sizes(model), tokens(records)) == (replies(names(23)), [10, 10, 3], 45)
    assert Counter(record.steps[0].attempts[0].rows_in_call for record in records) == {10: 20, 3: 3}


async def test_no_more_calls_and_steps_are_at_work_than_there_are_slots(model):
    model.answer = meeting(together(), 3, only=lambda prompt: prompt.startswith("after"))
    document = each(
        llm("before", "{{ item }}"), packed(), llm("after", "after {{ ask }}"), concurrency=3, collect="last"
    )
    outcome, _ = await finish(model, document, names(65))
    assert (outcome.output, sizes(model), model.peak) == (replies(names(65)), [10] * 6 + [5], 3)


async def test_the_last_group_does_not_wait_for_rows_that_went_elsewhere_or_failed(model):
    model.answer = meeting(together(), 2)
    edges = [
        "each:body -> name",
        "name -> pick",
        "pick:true -> ask",
        "pick:false -> other",
        "ask -> each",
        "other -> each",
    ]
    body = text("name", "{{ item.name }}"), branch("pick", "{{ name != 'row-1' }}")
    document = each(
        *body, packed(prompt="{{ name }}"), llm("other", "{{ name }}"), edges=edges, concurrency=2, on_error="continue"
    )
    _, records = await finish(model, document, [{"name": name} for name in names(4)] + [{}])
    assert [record.status for record in records] == ["succeeded"] * 4 + ["failed"]
    assert sizes(model) == [3]


async def test_a_loop_that_stops_at_a_failure_sends_the_rows_that_it_has_begun(model):
    model.answer = together()
    rows = [{"name": name} for name in names(50)]
    rows[3] = {}
    outcome, records = await finish(model, each(packed(prompt="{{ item.name }}"), concurrency=2), rows)
    assert (outcome.status, len(model.requests)) == ("failed", 1)
    assert len(records) < 10
    assert all(record.has_ended for record in records)


@pytest.mark.parametrize("side_by_side", [False, True])
async def test_two_steps_each_fill_their_groups(model, side_by_side):
    model.answer = together()
    edges = ["each:body -> ask", "each:body -> again", "ask -> each", "again -> each"] if side_by_side else None
    document = each(packed(), packed("again", "Say {{ item }}", 7), edges=edges, concurrency=2)
    outcome, _ = await finish(model, document, names(23))
    assert outcome.output == [dict.fromkeys("01", reply) for reply in replies(names(23))]
    assert sizes(model) == [10, 10, 7, 7, 7, 3, 2]
    assert model.peak <= 2


async def test_a_branch_beside_the_shared_call_still_takes_a_slot(model):
    model.answer = together()
    edges = ["each:body -> ask", "each:body -> a", "a -> b", "ask -> each", "b -> each"]
    document = each(packed(), llm("a", "{{ item }}"), llm("b", "{{ a }}"), edges=edges, concurrency=2)
    outcome, _ = await finish(model, document, names(35))
    assert outcome.output == [dict.fromkeys("012", reply) for reply in replies(names(35))]
    assert (sizes(model), model.peak <= 2) == ([10, 10, 10, 5], True)


async def test_each_pass_of_an_inner_loop_has_its_own_groups(model):
    model.answer = together()
    rows = [names(12), [], names(1)]
    outcome, _ = await finish(model, each(loop("inner", "{{ item }}", packed(), concurrency=2), concurrency=2), rows)
    assert (outcome.output, sizes(model)) == (list(map(replies, rows)), [10, 2, 1])


async def test_rows_that_can_share_with_no_other_do_not_pile_up(model, monkeypatch):
    monkeypatch.setattr("runtime.slots.LEAST_ROOM", 0)
    journal, begun = MemoryJournal(), []
    add = journal.add_iteration

    def note(record, was, **options):
        begun.append(1 if record.status == "running" else -1)
        assert sum(begun) <= 12
        add(record, was, **options)

    journal.add_iteration, model.answer = note, meeting(together(), 2)
    document = each(packed(size=3, model="{{ item }}"), concurrency=2)
    outcome, _ = await finish(model, document, names(40), journal=journal)
    assert (outcome.output, sizes(model)) == (replies(names(40)), [1] * 40)


async def test_rows_that_are_missing_doubled_or_wrong_are_asked_again_together_and_told_why(model):
    def spoil(entries, rows):
        if len(rows) < 6:
            return entries
        entries.sort(key=lambda entry: entry["answer"])
        entries[2]["answer"], entries[3]["answer"] = 7, "no"
        return [*entries[1:], entries[1]]

    model.answer = together(change=spoil)
    ask = packed(schema={"type": "string"}, guardrail="{{ output != 'no' }}")
    outcome, records = await finish(model, each(ask, concurrency=2), names(6))
    assert (outcome.output, sorted(asked(model)[1])) == (replies(names(6)), names(4))
    assert [len(record.steps[0].attempts) for record in records] == [2, 2, 2, 2, 1, 1]
    told = {row["item"]: row.get("rejected", {}).get("why", "") for row in json.loads(model.prompts[1])["rows"]}
    assert (told["row-0"], "schema" in told["row-2"], "guardrail" in told["row-3"]) == ("", True, True)


async def test_a_rows_last_attempt_has_its_own_call_with_the_prompt_as_written(model):
    model.answer = together(change=lambda entries, rows: [e for e in entries if e["answer"] != "re: row-1"])
    outcome, _ = await finish(model, each(packed(), concurrency=2), names(3))
    assert (outcome.output, asked(model)) == (replies(names(3)), [names(3), ["row-1"], "row-1"])
    assert model.prompts[-1] == "Echo row-1"


TOO_LARGE = [Reply(text='{"answers": [', finish_reason="length"), Reply(400, "It exceeds the context length")]


@pytest.mark.parametrize("reply", TOO_LARGE)
async def test_a_call_that_is_too_large_is_split_at_no_cost_in_retries(model, reply):
    model.answer = together(change=lambda entries, rows: reply if len(rows) > 3 else entries)
    outcome, records = await finish(model, each(packed(max_retries=0), concurrency=2), names(10))
    assert (outcome.output, sizes(model)) == (replies(names(10)), [10, 5, 5, 3, 3, 2, 2])
    assert tokens(records) == 15 * (7 if reply.status == 200 else 4)


@pytest.mark.parametrize("reply", [*TOO_LARGE, Reply(400, "max_tokens is too large: 20320")])
async def test_groups_that_keep_being_too_large_are_made_smaller(model, reply):
    model.answer = together(change=lambda entries, rows: reply if len(rows) > 5 else entries)
    outcome, _ = await finish(model, each(packed(max_tokens=2000), concurrency=2), names(200))
    assert outcome.output == replies(names(200))
    assert sum(size > 5 for size in sizes(model)) <= 8


@pytest.mark.parametrize("retries", [0, 2])
@pytest.mark.parametrize(
    "reply",
    [
        Reply(400, "Not this one"),
        Reply(500),
        Reply(hang_up=True),
        Reply(text=None, refusal="No."),
        Reply(finish_reason="content_filter"),
    ],
)
async def test_a_poisonous_row_fails_alone(model, reply, retries):
    script = together()
    model.answer = lambda prompt: reply if "row-4" in prompt else script(prompt)
    ask = packed(max_retries=retries, fallback="none")
    outcome, records = await finish(model, each(ask, concurrency=2), names(10))
    assert outcome.output == [*replies(names(4)), "none", *replies(names(10)[5:])]
    assert [bool(record.steps[0].error) for record in records].count(True) == 1


async def test_the_timeout_is_that_of_the_call_and_not_of_the_wait_for_other_rows(model, monkeypatch):
    clocks, timeout = [], asyncio.timeout
    monkeypatch.setattr("asyncio.timeout", lambda seconds: clocks.append(seconds) or timeout(seconds))
    model.answer = together()
    await finish(model, each(packed(timeout=123), concurrency=2), names(20))
    assert clocks.count(123) == 2


@pytest.mark.parametrize("reply", [Reply(500), Reply(404, "No such model"), Reply(401)])
async def test_an_outage_pauses_the_run_and_fails_no_row(model, reply):
    model.answer, journal = lambda prompt: reply, MemoryJournal()
    document = each(packed(), concurrency=2, on_error="continue")
    outcome, records = await finish(model, document, names(200), journal=journal)
    assert (outcome.status, {record.status for record in records}) == ("paused", {"queued"})
    assert len(model.requests) < 60
    model.answer = together()
    outcome, _ = await finish(model, document, names(200), journal=journal, resuming=True)
    assert outcome.output == replies(names(200))


async def test_a_cap_pauses_between_calls_and_a_call_that_was_cut_off_before_it_still_counts(model):
    model.answer = together(change=lambda entries, rows: entries if model.requests[1:] else TOO_LARGE[0])
    document, journal = each(packed(max_retries=1), concurrency=2), MemoryJournal()
    outcome, _ = await finish(model, document, names(10), journal=journal, control=Control(Caps(max_tokens=1)))
    assert (outcome.status, len(model.requests)) == ("paused", 1)
    outcome, records = await finish(model, document, names(10), journal=journal, resuming=True)
    assert (outcome.output, sizes(model), tokens(records)) == (replies(names(10)), [10, 10], 30)


async def test_cancelling_leaves_no_call_and_no_row_behind(model):
    loop, came, leave = asyncio.get_running_loop(), asyncio.Event(), threading.Event()
    model.answer = lambda prompt: (loop.call_soon_threadsafe(came.set), leave.wait(PATIENCE), "late")[-1]
    before, journal = asyncio.all_tasks(), MemoryJournal()
    running = asyncio.create_task(
        run(each(packed(), concurrency=2), {"rows": names(99)}, server=model, journal=journal)
    )
    await came.wait()
    running.cancel()
    await asyncio.wait([running])
    leave.set()
    assert (running.cancelled(), asyncio.all_tasks()) == (True, before)
    assert {record.status async for record in journal.iterations("each", ())} == {"queued"}


@pytest.mark.parametrize("seed", range(8))
async def test_whatever_the_model_does_each_done_row_has_its_own_answer_and_the_usage_adds_up(model, monkeypatch, seed):
    monkeypatch.setattr("runtime.slots.LEAST_ROOM", 0)
    dice, billed = random.Random(seed), []

    def misbehave(dice, entries, rows):
        entries = [entry for entry in entries if dice.random() > 0.1]
        entries += [{**entry, "answer": "re: row-999"} for entry in entries if dice.random() < 0.1]
        dice.shuffle(entries)
        if dice.random() < 0.1:
            return [{**entry, "id": number} for number, entry in enumerate(entries, 1)]
        whole = json.dumps({"answers": entries})
        faults = [Reply(text=whole[:-9], finish_reason="length"), Reply(text=whole[:-9]), Reply(500)]
        return dice.choice(faults) if dice.random() < 0.25 else entries

    def answer(prompt):
        # Its own, since calls are answered side by side.
        dice = random.Random(f"{seed} {model.prompts.count(prompt)} {prompt}")
        reply = together(change=partial(misbehave, dice))(prompt)
        reply = Reply(text=reply) if isinstance(reply, str) else reply
        usage = {"prompt_tokens": dice.randint(1, 999), "completion_tokens": dice.randint(1, 99), "cost": dice.random()}
        billed.extend([usage] * (reply.status == 200))
        return replace(reply, usage=usage)

    model.answer, rows, control = answer, names(dice.randint(20, 60)), Control()
    rows += dice.choices(rows, k=40)
    settings = {"share_identical": seed % 4 > 1, "model": "m{{ item[-1] }}" if seed % 3 == 2 else "m"}
    first, second = (packed(id, size=dice.randint(2, 12), max_retries=dice.randint(0, 3), **settings) for id in "ab")
    edges = ["each:body -> a", "each:body -> b", "a -> each", "b -> each"] if seed % 2 else None
    document = each(first, second, edges=edges, concurrency=(slots := dice.randint(2, 4)), on_error="continue")
    outcome, records = await finish(model, document, rows, control=control)
    done = [(row, entry) for row, entry in zip(rows, outcome.output, strict=True) if entry]
    assert done
    assert done == [(row, dict.fromkeys("01", f"re: {row}")) for row, _ in done]
    total = sum((record.usage for record in records), NO_USAGE)
    for name in ("prompt_tokens", "completion_tokens", "cost"):
        paid = pytest.approx(sum(usage[name] for usage in billed), abs=1e-9, rel=0)
        assert (getattr(total, name), getattr(control.usage, name)) == (paid, paid)
    assert model.peak <= slots
    assert any(len(rows_in(prompt) or ()) > 1 for prompt in model.prompts)
