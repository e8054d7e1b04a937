"""A large value that every item's record repeats is stored once, and reads back as if each had its own."""

import asyncio
import json
import random

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from studio.fields import dump_json
from studio.results.models import Result
from studio.runs.deltas import DeltaReader
from studio.runs.models import Iteration, Run
from studio.storage.references import references_of
from studio.storage.repeats import RepeatWriter
from studio.storage.values import save_value
from studio.workspaces.models import Workspace
from tests.flows import assign, flow, llm, loop, step, text
from tests.runtime import running

COUNT = 40
GUIDE = " ".join(f"rule{number}" for number in random.Random(1).sample(range(10**6), 2000))
INPUTS = {
    "rows": list(range(COUNT)),
    "table": [{"id": number, "name": f"name {number}"} for number in range(5000)],
    "short": [{"id": number, "note": "words " * 60} for number in range(50)],
    "by_id": {f"id {number}": f"name {number}" for number in range(5000)},
    "guide": GUIDE,
}


def picking(name, key="n"):
    inputs = {"table": f"{{{{ {name} }}}}", "n": "{{ item }}"}
    return step("code", "pick", source=f"def main(table, n):\n    return table[{key}]", inputs=inputs)


def over_rows(*body):
    return flow(loop("each", "{{ rows }}", *body, concurrency=4), inputs=dict.fromkeys(INPUTS, "any"))


def record_bytes(run):
    return sum(len(dump_json(row)) for row in Iteration.objects.filter(run=run["id"]).values_list("effects", "record"))


WAYS = {
    "a table": picking("table"),
    "few large rows": picking("short"),
    "an object": picking("by_id", "f'id {n}'"),
    "a variable": assign("keep", kept="{{ short }}", n="{{ item }}"),
    "inside a text": text("write", "Row {{ item }}\n{{ guide }}\nNow do row {{ item }}."),
}


@pytest.mark.one_machine
@pytest.mark.parametrize("way", WAYS)
def test_what_every_item_repeats_is_stored_a_few_times_and_reads_back_whole(commands, way):
    document = over_rows(WAYS[way])
    run = commands.run(document, INPUTS)
    assert record_bytes(run) < COUNT * 1000 + 4 * len(GUIDE)
    assert run["output"] == asyncio.run(running.run(document, INPUTS)).output


def test_an_item_shows_the_whole_prompt_that_was_sent_and_the_start_of_a_table(commands, editor):
    body = llm("say", "{{ item }}: {{ guide }} ({{ item }})"), picking("table")
    run = commands.run(over_rows(*body), INPUTS)
    said, picked = editor.get(f"/api/runs/{run['id']}/steps/?iteration=30").json()["results"]
    assert said["settings"]["prompt"] == f"30: {GUIDE} (30)"
    assert picked["settings"]["inputs"] == {"table": [*INPUTS["table"][:10], "… and 4,990 more, not shown"], "n": 30}
    records = dump_json(list(Iteration.objects.filter(run=run["id"]).values_list("record", flat=True)))
    kept = references_of(Run(pk=run["id"])).values_list("blob", flat=True)
    assert len([name for name in kept if name in records]) >= 2


@pytest.mark.parametrize("returned", ["table", "{'n': n, 'all': table}", "{'spliced': [[['output'], {}, n]]}"])
def test_results_that_repeat_a_table_are_small_and_are_reused_whole(commands, returned):
    inputs = {"table": "{{ short }}", "n": "{{ item }}"}
    document = over_rows(step("code", "give", source=f"def main(table, n):\n    return {returned}", inputs=inputs))
    run = commands.run(document, INPUTS)
    assert len(dump_json(list(Result.objects.values_list("output")))) < 4 * len(dump_json(INPUTS["short"]))
    again = commands.retry(run)
    assert Result.objects.count() == COUNT
    assert again["output"] == run["output"] == asyncio.run(running.run(document, INPUTS)).output


PIECES = st.sampled_from([GUIDE[:3000], GUIDE[3000:7000], "x" * 2500, "ab" * 1500, "7", "é", "\ud83d", "\0"])
VALUES = st.lists(PIECES, max_size=4).map("".join) | st.sampled_from(
    [[1] * 2000, [True] * 2000, {"a": GUIDE[:1500], "b": GUIDE[:1500]}, {"b": GUIDE[:1500], "a": GUIDE[:1500]}]
)


@pytest.mark.one_machine
@settings(max_examples=40, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(values=st.lists(st.tuples(VALUES, st.integers(1, 9)), max_size=8))
def test_any_series_of_outputs_reads_back_exactly(db, values):
    workspace = Workspace.default()
    writer, reader = RepeatWriter(workspace.pk, lambda value: save_value(workspace.pk, value)), DeltaReader(None)
    for index, value in enumerate(value for value, times in values for _ in range(times)):
        writer.extract("step", (index,), packed := {"output": value})
        assert dump_json(reader.fill(json.loads(dump_json(packed)))) == dump_json({"output": value})
