import asyncio
import threading
from itertools import pairwise

import pytest

from runtime.engine.run import TIME_SLICE
from runtime.memory import MemoryJournal
from runtime.samples import Sampling
from tests.flows import assign, branch, each, flow, llm, loop, output, text
from tests.model_server import Reply
from tests.product import PATIENCE
from tests.runtime.running import run

both_ways = pytest.mark.parametrize("concurrency", [1, 3])
NUMBER = text("n", "{{ item | int }}")


async def over(rows, *body, server=None, trial=None, **settings):
    return await run(each(*body, **settings), {"rows": rows}, server=server, trial=trial)


@both_ways
async def test_the_body_runs_once_for_each_element(concurrency):
    outcome = await over(["a", "b"], text("t", "{{ loop_index }}/{{ loop_total }}{{ item }}"), concurrency=concurrency)
    assert (outcome.status, outcome.output) == ("succeeded", ["0/2a", "1/2b"])


@pytest.mark.parametrize("source", [0, "{{ [] }}"])
async def test_after_runs_once_even_for_no_iterations(source):
    outcome = await run(flow(loop("each", source, text("t", "x")), text("after", "{{ [each, loop_errors] }}")))
    assert outcome.output == "[[], []]"


async def test_a_count_loop_leaves_an_outer_item_alone():
    assert (await over(["a"], loop("twice", 2, text("t", "{{ item }}{{ loop_index }}")))).output == [["a0", "a1"]]


@pytest.mark.parametrize("rows", ['["a"]', 'Here you go:\n```json\n["a"]\n```'])
async def test_text_that_holds_a_list_is_that_list(rows):
    assert (await over(rows, text("t", "{{ item }}"))).output == ["a"]


@pytest.mark.parametrize(
    "rows, said",
    [("a, b", 'the text "a, b"'), (None, "null"), (3, "the number 3"), ({"n": 1, "hits": []}, 'keys "hits"')],
)
async def test_any_other_source_fails_and_says_what_it_was(rows, said):
    outcome = await over(rows, text("t", "x"))
    assert outcome.status == "failed" and said in outcome.error


@pytest.mark.parametrize(
    "collect, entries",
    [
        ("position", [{"0": True, "1": "kept"}, {"0": False, "1": None}]),
        ("name", [{"q": True, "t": "kept"}, {"q": False, "t": None}]),
        ("last", ["kept", None]),
    ],
)
async def test_collect_shapes_the_entries_and_loop_outputs_is_always_last(collect, entries):
    edges = ["each:body -> q", "q:true -> t", "t -> each"]
    outcome = await over([True, False], text("t", "kept"), branch("q", "{{ item }}"), edges=edges, collect=collect)
    assert (outcome.output, outcome.variables["loop_outputs"]) == (entries, ["kept", None])


async def test_last_goes_by_position_and_not_by_finishing_time(model):
    edges = ["each:body -> slow", "each:body -> quick", "slow -> each", "quick -> each"]
    outcome = await over([1], llm("slow", "x"), text("quick", "quick"), edges=edges, collect="last", server=model)
    assert outcome.output == ["quick"]


async def test_limit_comes_before_batches_and_the_guard_counts_iterations():
    outcome = await over(
        list(range(9)), text("t", "{{ item }}{{ loop_total }}"), limit=5, batch_size=2, max_iterations=3
    )
    assert outcome.output == ["[0, 1]3", "[2, 3]3", "[4]3"]


async def test_a_limit_may_come_from_an_expression_and_is_then_checked():
    document = flow(loop("each", 5, text("t", "x"), limit="{{ n }}"), inputs={"n": "any"})
    assert (await run(document, {"n": 2})).output == ["x", "x"]
    assert '"limit" (Only the first) should be greater than or equal to 0' in (await run(document, {"n": -1})).error


async def test_the_guard_fails_the_loop_before_the_first_item_even_in_a_trial(model):
    outcome = await over([1, 2, 3], llm("ask", "x"), max_iterations=2, trial=Sampling("first", 1), server=model)
    assert "3 iterations" in outcome.error and "allows 2" in outcome.error and model.prompts == []


async def test_a_trial_limits_only_outermost_loops_and_keeps_loop_total():
    outcome = await over(
        list("abc"), loop("inner", 2, text("t", "x")), text("u", "{{ loop_total }}"), trial=Sampling("first", 1)
    )
    assert outcome.output == [{"0": ["x", "x"], "1": "3"}]


async def test_only_a_sequential_iteration_sees_the_writes_of_the_one_before():
    body = branch("q", "{{ item }}"), assign("note", seen="written"), text("t", "{{ seen | default('no') }}")
    edges = ["each:body -> q", "q:true -> note", "q:false -> t", "note -> t", "t -> each"]
    for concurrency, second in (1, "written"), (2, "no"):
        outcome = await over([True, False], *body, edges=edges, collect="last", concurrency=concurrency)
        assert (outcome.output, outcome.variables["seen"]) == (["written", second], "written")


async def test_the_last_item_wins_whichever_finishes_last(model):
    third_began, together = threading.Event(), threading.Barrier(2, timeout=PATIENCE)

    def answer(prompt):
        # With two slots, the third item begins only when the second has ended.
        if prompt == "c":
            third_began.set()
            return Reply(400)
        together.wait()
        return prompt if prompt == "b" or third_began.wait(PATIENCE) else "too late"

    model.answer = answer
    step = llm("ask", "{{ item }}", output_variable="v")
    outcome = await over(list("abc"), step, concurrency=2, on_error="continue", server=model)
    assert (outcome.output, outcome.variables["v"], model.peak) == (["a", "b", None], "b", 2)


async def test_a_write_to_any_enclosing_loops_variable_is_dropped():
    inner = loop(
        "inner", 1, assign("w", row="changed", loop_index=9), text("t", "{{ row }}{{ loop_index }}"), collect="last"
    )
    document = flow(loop("each", "{{ ['a'] }}", inner, loop_var="row"), inputs={"row": "text"})
    outcome = await run(document, {"row": "outer"})
    assert (outcome.output, outcome.variables["row"]) == ([["a0"]], "outer")
    assert "loop_index" not in outcome.variables


@both_ways
async def test_continue_records_a_failure_and_discards_its_writes(concurrency):
    body = assign("note", seen="{{ item }}"), NUMBER
    outcome = await over(["1", "x"], *body, on_error="continue", collect="last", concurrency=concurrency)
    [error] = outcome.variables["loop_errors"]
    assert (outcome.status, outcome.output, outcome.variables["seen"]) == ("partial", ["1", None], "1")
    assert (error["index"], error["item"]) == (1, "x") and error["error"].startswith('Step "n" failed')


async def test_stop_lets_items_in_flight_finish_and_starts_no_more(model):
    journal = MemoryJournal()
    document = each(NUMBER, llm("ask", "{{ item }}"), concurrency=2)
    outcome = await run(document, {"rows": ["1", "x", "3"]}, server=model, journal=journal)
    assert [row.status for row in journal.passes["each", ()].values()] == ["succeeded", "failed"]
    assert outcome.error.startswith('Loop "each" failed: at index 1 (item 2), step "n" failed')


@pytest.mark.parametrize("allowed, status", [(1, "failed"), (2, "partial")])
async def test_max_failures_fails_the_loop_only_when_it_is_passed(allowed, status):
    assert (await over(["x", "1", "y"], NUMBER, on_error="continue", max_failures=allowed)).status == status


async def test_a_failure_in_an_inner_loop_names_both_items_or_makes_the_run_partial():
    rows = [["1"], ["2", "x"]]
    failed = await over(rows, loop("inner", "{{ item }}", NUMBER))
    assert 'at index 1 (item 2), loop "inner" failed: at index 1 (item 2), step "n"' in failed.error
    partial = await over(rows, loop("inner", "{{ item }}", NUMBER, on_error="continue"))
    assert (partial.status, partial.output, partial.variables["loop_errors"]) == ("partial", [["1"], ["2", None]], [])


@pytest.mark.parametrize("source, status", [(5, "succeeded"), ("{{ [0, 1, 2, 3, 4] }}", "partial")])
async def test_failures_before_until_is_met_are_forgiven_in_count_mode_only(source, status):
    step = text("t", "{{ 6 // loop_index }}")
    outcome = await run(flow(loop("tries", source, step, until="{{ t == '3' }}", on_error="continue")))
    assert (outcome.status, outcome.output) == (status, [None, "6", "3"])


async def test_until_must_give_a_boolean():
    outcome = await run(flow(loop("tries", 2, text("t", "maybe"), until="{{ t }}")))
    assert outcome.status == "failed" and 'the text "maybe"' in outcome.error


async def test_loops_chain_and_a_later_step_reads_the_whole_output():
    second = loop("again", "{{ each }}", text("u", "{{ item }}{{ loop_outputs | length }}"), concurrency=2)
    outcome = await over(["a", "b"], text("t", "{{ item | upper }}"), then=[second, output({"all": "{{ again }}"})])
    assert outcome.output == {"all": ["A2", "B2"]}


@pytest.mark.parametrize(
    "value, limit",
    [
        ("{{ [v] }}", "more than 100 levels"),
        (["{{ v }}", "{{ v }}"], "16 MB"),
        ("{{ v + [v] }}", "16 MB"),
        ("{{ [v, v[:]] }}", "16 MB"),
    ],
)
async def test_a_variable_that_nests_or_doubles_without_end_fails_its_step(value, limit):
    outcome = await run(flow(loop("grow", 500, assign("w", v=value)), inputs={"v": "list"}), {"v": ["x" * 10_000]})
    assert outcome.status == "failed" and limit in outcome.error


async def test_a_run_holds_the_event_loop_for_one_slice_however_many_slots_it_has(monkeypatch):
    # A clock on which each item takes a whole slice.
    journal = MemoryJournal()
    monkeypatch.setattr(
        "runtime.engine.run.monotonic", lambda: len(journal.passes.get(("each", ()), ())) * TIME_SLICE * 2 + 1
    )
    running = asyncio.create_task(run(flow(loop("each", 200, text("t", "x"), concurrency=50)), journal=journal))
    done = [0]
    while not running.done():
        await asyncio.sleep(0)
        done.append(len(journal.passes.get(("each", ()), ())))
    assert done[-1] == 200 and max(after - before for before, after in pairwise(done)) == 1
