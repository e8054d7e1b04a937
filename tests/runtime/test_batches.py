import pytest

from graph.batches import ROWS, Batch, batch_plan, check_rows
from graph.cells import Notation, using_notation
from graph.problems import Refusal
from graph.validator import compile_plan
from runtime.catalogue import catalogue
from runtime.engine.run import Engine
from runtime.filling import loaded
from runtime.loops.batches import NOT_RUN, batch_result
from runtime.memory import MemoryJournal
from tests.flows import assign, branch, flow, loop, output, text
from tests.graph.stored_lists import StoredList
from tests.runtime.running import run, services


async def batch(document, rows, **options):
    plan, journal = batch_plan(compile_plan(document, catalogue()), Batch(**options), catalogue()), MemoryJournal()
    engine = Engine(plan, journal, services())
    outcome = await engine.run({ROWS: rows})
    records = journal.passes[plan.batch.id, ()].values()
    return batch_result(engine.run_id, await loaded(rows), records, engine.control.usage) | {"status": outcome.status}


def nested(depth):
    inner = text("say", "{{ n }}")
    for level in range(depth):
        inner = loop(f"level_{level}", 1, inner)
    return inner


def guarded_start():
    document = flow(text("say", "{{ n }} {{ nothing }}"), inputs={"n": "number"})
    document["nodes"][0] |= {"guardrail": "{{ n > 0 }}", "output_variable": "nothing"}
    return document


def with_parked_step():
    document = flow(text("say", "{{ n }}{{ start }}"), inputs={"n": "number"})
    document["nodes"].insert(0, text("parked", "never"))
    document["edges"].append({"from": "parked", "to": "say"})
    return document


N = {"n": "number"}
FLOWS = {
    "only a start": flow(inputs=N),
    "an output before the last step": flow(output("{{ n + 1 }}"), text("later", "no"), inputs=N),
    "branches": flow(
        branch("big", "{{ n > 1 }}"),
        output("big", "yes"),
        output("small", "no"),
        inputs=N,
        edges=["start -> big", "big:true -> yes", "big:false -> no"],
    ),
    "a variable that is read before it is written": flow(
        text("before", "{{ seen | default('none') }}"), assign("note", seen="{{ n }}"), output("{{ before }}"), inputs=N
    ),
    "the names of a loop as its own": flow(
        assign("own", loop_index="{{ n * 10 }}", item="mine"),
        text("rows", "{{ loop_index }} {{ item }} {{ loop_total | default('-') }}"),
        text("each_row", "{{ rows }}!"),
        inputs=N,
    ),
    "nothing of the batch": flow(output("{{ rows | default('-') }}{{ item | default('-') }}"), inputs=N),
    "a loop of its own": flow(
        loop("each", 2, text("say", "{{ loop_index + n }}")), output("{{ loop_outputs }}"), inputs=N
    ),
    "loops as deep as they go": flow(nested(8), inputs=N),
    "a start with policies": guarded_start(),
    "a step that is parked": with_parked_step(),
}


@pytest.mark.parametrize("concurrency", [1, 3])
@pytest.mark.parametrize("name", FLOWS)
async def test_each_row_gives_what_a_run_of_its_own_would(name, concurrency):
    rows = [{"n": n} for n in (2, 0, 1, 2)]
    alone = [await run(FLOWS[name], row) for row in rows]
    result = await batch(FLOWS[name], rows, concurrency=concurrency)
    assert result["outputs"] == [outcome.output for outcome in alone]
    assert [item["error"] for item in result["items"]] == [outcome.error for outcome in alone]


async def test_cells_are_converted_and_a_row_that_does_not_fit_fails_alone():
    inputs = {"n": "number", "loud": {"type": "boolean", "default": False}}
    rows = [{"Count": "2", "loud": "yes", "note": "kept"}, {"Count": "many"}, None, {"Count": "3", "loud": ""}]
    result = await batch(flow(output(["{{ n }}", "{{ loud }}"]), inputs=inputs), rows, columns={"n": "Count"})
    assert result["outputs"] == [[2, True], None, None, [3, False]]
    assert [item["input"] for item in result["items"]] == rows
    assert 'should be a number, but is the text "many"' in result["items"][1]["error"]
    assert 'Input "n" is missing' in result["items"][2]["error"]
    assert (result["status"], result["succeeded"], result["failed"], result["total"]) == ("partial", 2, 2, 4)


async def test_fail_fast_accounts_for_the_rows_that_were_not_run():
    result = await batch(flow(output("{{ 1 / n }}"), inputs=N), [{"n": 1}, {"n": 0}, {"n": 2}], on_error="fail_fast")
    assert (result["status"], result["succeeded"], result["failed"], result["total"]) == ("failed", 1, 1, 3)
    assert result["items"][2] == {"index": 2, "input": {"n": 2}, "success": False, "output": None, "error": NOT_RUN}


def test_a_row_that_is_no_object_is_refused_by_its_place():
    with pytest.raises(Refusal, match=r"index 2 \(row 3\) is the number 5"):
        check_rows([{}, None, 5])


async def test_a_number_input_is_read_with_the_decimal_sign_of_rows_that_are_in_storage():
    rows = [{"n": cell} for cell in ("1.250", "1,250", *["2,50"] * 8)]
    stored = StoredList(rows)
    with using_notation(Notation("comma"), only_for={ROWS: stored}):
        result = await batch(flow(output("{{ n }}"), inputs=N), stored)
    assert result["outputs"] == [1250, 1.25, *[2.5] * 8]
