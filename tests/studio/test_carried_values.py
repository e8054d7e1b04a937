"""A variable that grows with each item is stored as its changes, and reads back as if it had been stored whole."""

import asyncio
import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from graph.validator import compile_plan
from runtime.catalogue import catalogue
from runtime.memory import MemoryJournal
from studio.fields import dump_json
from studio.runs.deltas import DeltaReader, DeltaWriter
from studio.runs.models import Call, Iteration, ValueDelta
from tests.flows import ask, assign, each, llm, loop, output, step, text
from tests.runtime import running

APPEND = "{{ (seen | default([])) + [item] }}"
WAYS = {
    "append": [assign("add", seen=APPEND)],
    "prepend": [assign("add", seen="{{ [item] + (seen | default([])) }}")],
    "sorted": [assign("add", seen="{{ ((seen | default([])) + [item]) | sort }}")],
    "sometimes": [assign("add", seen="{{ (seen | default([])) + ([item] if loop_index is odd else []) }}", n=1)],
    "twice": [assign("add", seen=APPEND), assign("again", seen="{{ seen + [loop_index] }}")],
    "in an object": [assign("add", state={"seen": "{{ (state.seen | default([])) + [item] }}", "last": "{{ item }}"})],
    "text": [text("add", "{{ log | default('') }}\n{{ item }}", output_variable="log")],
    "despite failures": [assign("add", seen=APPEND), text("check", "{{ 1 / (loop_index % 3) }}")],
    "inner loop": [loop("inner", 2, assign("add", seen=APPEND))],
    "python": [
        step(
            "code",
            "add",
            source="def main(seen, item):\n    return {**seen, item: [len(seen)]}",
            inputs={"seen": "{{ seen | default({}) }}", "item": "{{ item }}"},
            output_variable="seen",
        )
    ],
}


def rows(count):
    return [f"{number * 7919 % 1000:03} {'of the same width ' * 5}" for number in range(count)]


def stored_bytes(run):
    columns = {Iteration: ("effects", "record"), Call: ("record",), ValueDelta: ("part",)}
    values = (list(model.objects.filter(run=run["id"]).values_list(*names)) for model, names in columns.items())
    return sum(len(dump_json(each)) for each in values)


@pytest.mark.one_machine
@pytest.mark.parametrize("way", WAYS)
@pytest.mark.heavy
def test_three_times_the_items_take_about_three_times_the_room_and_read_back_whole(commands, way):
    document = each(*WAYS[way], on_error="continue")
    small, large = (commands.run(document, {"rows": rows(count)}) for count in (60, 180))
    assert stored_bytes(large) < 4 * stored_bytes(small)
    in_memory = asyncio.run(running.run(document, {"rows": rows(180)}))
    assert (large["output"], large["variables"]) == (in_memory.output, in_memory.variables)


async def test_appending_copies_nothing_and_leaves_earlier_versions_as_they_were():
    journal = MemoryJournal()
    aside = text("aside", "{{ (seen + ['other']) | last if loop_index == 150 else '' }}")
    await running.run(each(assign("add", seen=APPEND), aside, collect="last"), {"rows": rows(300)}, journal=journal)
    versions = [record.writes["seen"] for record in journal.passes["each", ()].values()]
    assert versions == [rows(count) for count in range(1, 301)]
    # One list holds the entries of the versions up to item 150, which appended something else, and one the rest.
    assert len({id(each.shared) for each in versions[100:]}) == 2


@pytest.mark.heavy
def test_parallel_items_each_grow_a_list_of_their_own(commands):
    inner = loop("inner", "{{ item }}", llm("say", "{{ item }}"), assign("add", seen=APPEND), collect="last")
    document = each(assign("reset", seen=[]), inner, concurrency=2, collect="last")
    lists = [[f"{name}{row}" for row in rows(90)] for name in "ab"]
    small, large = (commands.run(document, {"rows": [own[:count] for own in lists]}) for count in (30, 90))
    assert stored_bytes(large) < 4 * stored_bytes(small)
    assert large["output"] == [[{"seen": own[:count]} for count in range(1, 91)] for own in lists]


def test_a_run_that_stops_for_each_item_goes_on_with_its_list_and_stores_only_the_changes(commands):
    document = each(assign("add", seen=APPEND), ask("ok", "Fine?"), then=[output("{{ seen }}")])
    document["nodes"][0]["config"]["inputs"]["seen"] = {"type": "list"}
    run = commands.run(document, {"rows": list("abcde"), "seen": rows(500)})
    while run["status"] == "waiting":
        run = commands.answer(run, "yes")
    assert run["output"] == [*rows(500), *"abcde"]
    assert stored_bytes(run) < 1.5 * len(dump_json(rows(500)))


@pytest.mark.filterwarnings("ignore:StreamingHttpResponse must consume")
def test_the_run_page_and_an_export_show_each_item_its_own_list(commands, editor):
    items = rows(40)
    run = f"/api/runs/{commands.run(each(*WAYS['append']), {'rows': items})['id']}"
    [shown] = editor.get(f"{run}/steps/?node=add&offset=29&limit=1").json()["results"]
    assert shown["output"] == {"seen": items[:30]}
    backwards = editor.get(f"{run}/iterations/?sort=-step.add.seen&limit=3").json()["results"]
    assert [row["output"]["seen"] for row in backwards] == [items, items[:39], items[:38]]
    exported = b"".join(editor.get(f"{run}/export/?format=jsonl")).splitlines()
    assert [json.loads(line)["add.seen"] for line in exported] == [items[:count] for count in range(1, 41)]


def test_a_retry_works_a_growing_value_out_again_and_pays_for_no_call_that_read_it(commands, model):
    document = each(*WAYS["python"], llm("say", "{{ seen | length }}"))
    again = commands.retry(commands.run(document, {"rows": rows(30)}), None, {"rows": rows(31)})
    assert again["variables"]["seen"] == {row: [number] for number, row in enumerate(rows(31))}
    assert model.prompts == [str(length) for length in range(1, 32)]


# Python finds many of these equal that JSON tells apart.
ENTRIES = st.lists(st.sampled_from([1, 1.0, True, 0.0, -0.0, None, {"a": 1, "b": 2}, {"b": 2, "a": 1}, [1], [True]]))
CHARACTERS = st.lists(st.sampled_from(["a", "\0", "é", "😀", "\ud83d", "\ude00"]))
EDITS = st.lists(st.tuples(st.integers(0, 24), st.integers(0, 4), ENTRIES, CHARACTERS, st.booleans()), max_size=8)


def test_whatever_is_changed_each_value_reads_back_exactly(commands):
    document = each(*WAYS["append"])
    run_id, plan = commands.run(document, {"rows": []})["id"], compile_plan(document, catalogue())

    def add_row(row):
        ValueDelta.objects.create(
            run_id=run_id, place=row[0], number=row[1], head=row[2], tail=row[3], part=json.loads(row[4])
        )

    @settings(max_examples=30, suppress_health_check=list(HealthCheck))
    @given(EDITS)
    def check(edits):
        ValueDelta.objects.all().delete()
        delta_writer, entries, characters, stored = DeltaWriter(plan, add_row), [1] * 20, ["a"] * 20, []
        for start, gone, more_entries, more_characters, is_copy in edits:
            entries = [*entries[:start], *more_entries, *entries[start + gone :]]
            entries = json.loads(dump_json(entries)) if is_copy else entries
            characters[start : start + gone] = more_characters
            fields = {str(number): entry for number, entry in enumerate(entries)}
            packed = {"node": "add", "output": [entries, "".join(characters) + "." * 300, fields, [entries] * 16]}
            expected = dump_json(packed)
            delta_writer.extract((0,), [packed], {})
            stored.append((dump_json(packed), expected))
        deltas = DeltaReader(run_id)
        for record, expected in [*stored, *reversed(stored)]:
            assert dump_json(deltas.fill(json.loads(record))) == expected

    check()
