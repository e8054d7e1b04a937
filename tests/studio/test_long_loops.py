"""A loop reads only the rows that it needs: of its list, of an earlier loop's output, and of itself when it resumes."""

import asyncio
from collections import Counter

import pytest
from django.db import connection
from django.db.migrations import AddField
from django.db.migrations.loader import MigrationLoader

from runtime.loops import identities
from studio.execution.recording import replay
from studio.execution.threads import off_loop
from studio.fields import JsonText
from studio.runs.loop_output import LoopOutput
from studio.runs.models import Iteration, PassRow, Run
from studio.runs.paths import path_key
from studio.runs.reading import LoopReader
from studio.storage.references import references_of
from tests.flows import ask, assign, branch, each, flow, llm, loop, output, text
from tests.product import eventually

MANY = 600
ROWS = [{"n": n, "note": "a row that is long enough for its list to be a blob"} for n in range(MANY)]
DOUBLE = text("double", "{{ item.n * 2 }}")


@pytest.fixture
def work(monkeypatch):
    """Counts the iterations that are read back, the items that are digested, and the entries of outputs read."""
    work = Counter()

    def count(owner, name, counted):
        original = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *given: work.update([counted]) or original(*given))

    count(replay, "unpack_iteration", "restored")
    count(identities, "value_digest", "digested")
    load = LoopOutput.load
    monkeypatch.setattr(LoopOutput, "load", lambda it, a, b: work.update(entries=b - a) or load(it, a, b))
    return work


def items_of(editor, run, loop, **query):
    page = editor.get(f"/api/runs/{run['id']}/iterations/", {"loop": loop, **query}).json()
    return [row["item"] for row in page["results"]]


def asking(condition, **settings):
    edges = ["asking:body -> pick", "pick:true -> check", "pick:false -> asking", "check -> asking"]
    body = branch("pick", condition), ask("check", "Fine?")
    return loop("asking", settings.pop("items", "{{ rows }}"), *body, edges=edges, collect="last", **settings)


@pytest.mark.parametrize("concurrency", [1, 8])
@pytest.mark.parametrize("place", ["first", "second", "inner"])
@pytest.mark.heavy
def test_an_answer_reads_no_earlier_iteration_and_digests_no_item_again(commands, work, concurrency, place):
    asks = asking("{{ loop_index in [300, 301, 599] }}", concurrency=concurrency)
    steps = {"first": [asks], "second": [loop("each", "{{ rows }}", DOUBLE), asks], "inner": [loop("once", 1, asks)]}
    run = commands.run(flow(*steps[place], inputs={"rows": "list"}), {"rows": ROWS})
    assert work["digested"] == MANY * (1 + (place == "second"))
    work.clear()
    for answer in "ab":
        run = commands.answer(run, answer)
    assert run["status"] == "waiting"
    assert work["digested"] == 0 and work["restored"] <= 2
    entries = commands.answer(run, "c")["output"]
    entries = entries[0] if place == "inner" else entries
    assert (len(entries), sorted(entry for entry in entries if isinstance(entry, str))) == (MANY, list("abc"))


def test_an_answer_reads_neither_an_earlier_loops_output_nor_an_edited_list_again(commands, editor, work):
    first = commands.run(each(DOUBLE, then=[asking("{{ loop_index in [1, 2, 3] }}")]), {"rows": ROWS})
    editor.put(f"/api/runs/{first['id']}/edit/?loop=each&index=599", {"item": {"n": -1}})
    editor.post(f"/api/runs/{first['id']}/cancel/")
    run = commands.retry(first)
    work.clear()
    run = commands.answer(commands.answer(run, "a"), "b")
    assert (run["status"], run["variables"]["loop_outputs"][-1]) == ("waiting", "-2")
    assert work["digested"] == work["entries"] == 0


@pytest.mark.one_machine
def test_an_answer_takes_no_more_of_the_database_when_more_items_wait(commands):
    def steps_for_one_answer(waiting):
        document = each(ask("check", "Fine?"), concurrency=8)
        run, steps = commands.run(document, {"rows": list(range(waiting))}), Counter()

        def count_steps(handler):
            connection.connection.set_progress_handler(handler, 10)

        asyncio.run(off_loop(count_steps, lambda: steps.update("x")))
        try:
            assert commands.answer(run, "yes")["loops"]["each"]["waiting"] == waiting - 1
        finally:
            asyncio.run(off_loop(count_steps, None))
        return steps.total()

    assert steps_for_one_answer(200) < 1.2 * steps_for_one_answer(2)


def test_a_dry_run_reads_the_results_and_errors_of_a_long_loop(commands, editor):
    failing = text("fail", "{{ item.n if item.n % 100 else item.missing }}")
    after = [
        assign("found", picked="{{ each[-2:] + (loop_errors | map(attribute='index') | list) }}"),
        loop("second", "{{ picked }}", llm("say", "{{ item }}")),
    ]
    first = commands.run(each(failing, on_error="continue", concurrency=8, then=after), {"rows": ROWS})
    forecast = editor.post(f"/api/runs/{first['id']}/retry/", {"dry_run": True}).json()
    assert (forecast["reused"], forecast["calls"]) == (8, {})


def test_a_resumed_item_has_the_identity_that_it_would_have_had_without_waiting(commands):
    rows = [{"n": n % 3} for n in range(MANY)]
    ran = commands.run(flow(asking("{{ false }}"), inputs={"rows": "list"}), {"rows": rows})
    waited = commands.run(flow(asking("{{ loop_index == 300 }}"), inputs={"rows": "list"}), {"rows": rows})
    assert commands.answer(waited, "yes")["status"] == "succeeded"
    first, second = (
        list(Iteration.objects.filter(run=run["id"]).order_by("path").values_list("identity", flat=True))
        for run in (ran, waited)
    )
    assert first == second and len(set(first)) == MANY


@pytest.mark.parametrize("has_progress", [True, False])
def test_a_resumed_loop_has_the_writes_and_failures_from_before(commands, has_progress):
    body = assign("add", total="{{ (total | default(0)) + 6 // item }}"), ask("check", "{{ total }}")
    document = each(
        *body, on_error="continue", then=[output("{{ [total, loop_errors | map(attribute='item') | list] }}")]
    )
    run = commands.run(document, {"rows": [1, 0, 2, "x", 3]})
    for total in "6", "9", "11":
        if not has_progress:
            # As after a crash, and in a run of release 0.1.0.
            PassRow.objects.update(progress={})
        run = commands.answer(run, "yes", total)
    assert (run["status"], run["output"]) == ("partial", [11, [0, "x"]])


def test_a_pass_has_no_saved_progress_while_an_item_runs(commands, model):
    seen = []

    def answer(prompt):
        eventually(Iteration.objects.filter(status="running").exists)
        seen.append(PassRow.objects.get().progress)
        connection.close()
        return "done"

    model.answer = answer
    run = commands.run(each(ask("check", "Fine?"), llm("say", "{{ check }}")), {"rows": ["a"]})
    assert PassRow.objects.get().progress["begun"] == 1
    assert (commands.answer(run, "yes")["status"], seen) == ("succeeded", [{}])


def test_an_index_a_slice_and_the_length_of_an_output_read_only_what_they_need(commands, work):
    rows = [{"n": "long " * 400 + str(n)} for n in range(MANY)]
    reading = output("{{ [each | length, each[-1][-3:], each[300:302] | length] }}")
    run = commands.run(each(text("same", "{{ item.n }}"), then=[reading]), {"rows": rows})
    assert run["output"] == [MANY, "599", 2]
    assert 0 < work["entries"] < MANY / 4


@pytest.mark.parametrize(
    ("source", "refers_to"), [("{{ rows }}", "blob"), ("{{ each }}", "loop"), ("{{ rows | list }}", None)]
)
@pytest.mark.parametrize("batch_size", [None, 7])
def test_a_pass_refers_to_a_stored_list_and_shows_its_items(commands, editor, source, refers_to, batch_size):
    second = loop("second", source, assign("same", value="{{ item }}"), limit=500, batch_size=batch_size)
    run = commands.run(each(DOUBLE, then=[second]), {"rows": ROWS})
    rows = [str(row["n"] * 2) for row in ROWS[:500]] if refers_to == "loop" else ROWS[:500]
    items = [rows[start : start + 7] for start in range(0, 500, 7)] if batch_size else rows
    assert [entry["value"] for entry in run["output"]] == items
    assert items_of(editor, run, "second", offset=len(items) - 30) == items[-30:]
    stored = {"blob": Run.objects.get().inputs["rows"], "loop": {"loop": "each", "collect": "position"}}
    assert refers_to is None or PassRow.objects.get(loop="second").rows == stored[refers_to]


def test_the_errors_of_a_long_loop_are_stored_once_and_can_be_gone_through(commands):
    failing = text("fail", "{{ item.n if item.n % 100 == 0 else item.missing }}")
    again = loop("again", "{{ loop_errors }}", text("say", "{{ item.index }} {{ item.item.n }}"))
    run = commands.run(each(failing, on_error="continue", concurrency=8, then=[again]), {"rows": ROWS})
    assert run["output"] == [f"{n} {n}" for n in range(MANY) if n % 100]
    assert PassRow.objects.get(loop="again").rows == PassRow.objects.get(loop="each").errors


def test_the_pages_of_an_older_run_become_its_passes(commands):
    run = Run.objects.get(pk=commands.run(each(text("say", "hi")), {"rows": []})["id"])
    long = [{"text": f"é {n} " * 200} for n in range(250)]
    stored = [("long", (n,), 1, [item]) for n, item in enumerate(long)]
    stored += [("inner", (3, 0), 2, ["a", "b"]), ("inner", (3, 2), 1, ["c"]), ("inner", (4, 0), 0, None)]
    stored += [("inner", (5, 9), 1, ["its pass had not begun"]), ("count", (0,), 5, None)]
    stored += [("tried", (0,), 0, None), ("tried", (7,), 1, ["only"])]
    PassRow.objects.all().delete()

    loader = MigrationLoader(connection)
    migration = next(each for (_, name), each in loader.disk_migrations.items() if name.endswith("_passes"))
    state = loader.project_state(("runs", migration.name), at_end=False)
    *creating, joining, _ = migration.operations
    # Its rows go into today's table, which has gained a column since.
    for operation in (*creating, AddField("passrow", "choice", JsonText(default=dict))):
        operation.state_forwards("runs", state)
    pages = state.apps.get_model("runs.SourcePage")
    with connection.schema_editor() as editor:
        editor.create_model(pages)
    try:
        for loop_id, path, count, items in stored:
            columns = {"path": path_key(path), "count": count, "whole": 0 if path[-1] else 999, "items": items}
            pages.objects.create(run_id=run.pk, loop=loop_id, **columns)
        with connection.schema_editor() as editor:
            joining.code(state.apps, editor)
    finally:
        with connection.schema_editor() as editor:
            editor.delete_model(pages)

    def items(loop_id, *paths):
        return [item for _, item in LoopReader(run.pk, loop_id).items([path_key(path) for path in paths])]

    assert items("long", *((n,) for n in range(251))) == long
    assert items("inner", (3, 0), (3, 2), (4, 0), (5, 9)) == ["a", "c"]
    assert (items("tried", (6,), (7,)), items("count", (0,))) == (["only"], [])
    counts = PassRow.objects.order_by("loop", "path").values_list("loop", "count", "whole")
    assert list(counts) == [
        ("count", 5, 999),
        ("inner", 3, 999),
        ("inner", 0, 999),
        ("long", 250, 999),
        ("tried", 1, 999),
    ]
    assert references_of(run).filter(blob=PassRow.objects.get(loop="long").rows["blob"]).exists()
