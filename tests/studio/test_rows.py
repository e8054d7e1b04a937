"""Finding a run's items: filters, search, sort, the map and the step list."""

import json
import random
import tracemalloc
from collections import Counter
from functools import partial

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from runtime.records import LoopSource
from studio.reports.items.columns import Column
from studio.reports.items.export import export
from studio.reports.items.scanning import Matcher
from studio.reports.items.selection import Selection
from studio.runs.models import Run
from studio.runs.outline import outline_of
from studio.runs.status_chunks import Chunk, keys_in, new_chunks
from tests.flows import ask, assign, branch, each, flow, llm, loop, output, text
from tests.model_server import Reply

SHARE = text("share", "{{ 12 / (item | int) }}")


@pytest.fixture
def stored(commands, editor):
    """Runs a flow, and gives a reader of its routes."""

    class Stored:
        def __init__(self, document, rows=None):
            self.run = commands.run(document, None if rows is None else {"rows": rows})

        def get(self, route, **query):
            return editor.get(f"/api/runs/{self.run['id']}/{route}/", query)

        def __call__(self, route, **query):
            answer = self.get(route, **query)
            assert answer.status_code == 200, answer.content
            return answer.json()

        def items(self, **query):
            return [row["item"] for row in self("iterations", **query)["results"]]

        def paths(self, **query):
            return [row["iteration"] for row in self("rows", **query)["results"]]

    return Stored


@pytest.mark.heavy
def test_every_view_of_a_long_run_accounts_for_the_same_items(stored):
    rows = ["x" if index % 400 == 399 else 0 if index % 300 == 299 else index + 1 for index in range(2600)]
    run = stored(
        each(SHARE, text("say", "{{ share }}"), on_error="continue", max_failures=9, max_iterations=3000), rows
    )
    bad = [index for index, item in enumerate(rows) if item in ("x", 0)][:10]
    states = ["not_run" if index > bad[-1] else "failed" if index in bad else "succeeded" for index in range(2600)]
    zeros = [index for index in bad if rows[index] == 0]

    others, by_zero = run("failures")
    assert by_zero == {"cause": "Share: Cannot divide by zero.", "count": len(zeros)}
    assert others["count"] == 10 - len(zeros)
    selections = [({}, list(range(2600))), ({"cause": by_zero["cause"]}, zeros), ({"status": "queued"}, [])]
    selections += [({"status": each}, [n for n in range(2600) if states[n] == each]) for each in sorted(set(states))]
    for query, wanted in selections:
        assert run("rows", **query)["count"] == len(wanted)
        for offset in (0, 2, 990, max(0, len(wanted) - 3), 9999):
            for sort, order in (("index", wanted), ("-index", wanted[::-1])):
                assert run.paths(**query, sort=sort, offset=offset, limit=20) == [[n] for n in order[offset:][:20]]
    assert run.items(offset=2590) == rows[2590:]

    codes = "".join(state[0] for state in states).replace("n", "q")
    assert run("map")["cells"] == codes
    binned = run("map", squares=26)
    assert binned["counts"].items() <= run("overview")["loops"]["each"].items()
    assert binned["positions"][:4] == [0, 100, 299, 399]
    assert binned["cells"] == "".join(codes[position] for position in binned["positions"])
    assert {state[0]: sum(tally) for state, tally in binned["tallies"].items()} == Counter(codes)

    steps = [
        (step["iteration"], step["node"])
        for offset in (0, 1000, 2000)
        for row in run("iterations", offset=offset, limit=1000)["results"]
        for step in row["steps"]
    ]
    said = [step for step in steps if step[1] == "say"]
    for query, wanted, top in (({}, steps, len(run("overview")["steps"])), ({"node": "say"}, said, 0)):
        for offset in (0, 990, 1990, len(wanted) - 4):
            page = run("steps", **query, offset=top + offset, limit=30)
            assert page["count"] == top + len(wanted)
            assert [(step["iteration"], step["node"]) for step in page["results"]] == wanted[offset:][:30]


def test_a_search_finds_inputs_results_and_items_never_begun_whatever_their_case(stored):
    rows = [
        {"name": "Straße", "n": 1},
        {"name": "ΟΔΥΣΣΕΥΣ", "n": 2, "tags": [{"deep": "50%_off"}]},
        {"name": "nul\0 \ud800", "n": 0},
        {"name": "Cafe\u0301", "n": 4},
    ]
    run = stored(each(text("say", "Ärger {{ 10 // item.n }} {{ 'z' * 2000 }} beyond")), rows)
    wanted = {"STRASSE": [0], "οδυσσευς": [1], "%_": [1], "CAFÉ": [3], "äRGER": [0, 1], "ärger 5": [1], "by zero": [2]}
    for search, found in (wanted | {"name": [], "beyond": [0, 1], "  ": [0, 1, 2, 3]}).items():
        assert run.paths(search=search) == [[index] for index in found], search
    assert run.paths(search="a", status="not_run") == [[3]]


def test_a_sort_takes_a_sheets_numbers_as_numbers_and_leaves_blanks_last(stored):
    cells = ["10", "", "banana", "9", "1,200.5", "Apple", -3, None, "9.0"]
    run = stored(each(assign("copy", cell="{{ item.cell }}")), [{"cell": cell} for cell in cells])
    for column in ("item.cell", "step.copy.cell"):
        assert [row["cell"] for row in run.items(sort=column)] == [
            -3,
            "9",
            "9.0",
            "10",
            "1,200.5",
            "Apple",
            "banana",
            "",
            None,
        ]
        assert [row["cell"] for row in run.items(sort=f"-{column}", limit=6)] == [
            "1,200.5",
            "10",
            "9",
            "9.0",
            -3,
            "banana",
        ]
    durations = [row["duration"] for row in run("rows", sort="-duration")["results"]]
    assert durations == sorted(durations, reverse=True)
    for condition, found in (("9", [3]), ("", [1, 7]), ([9, 10], [3, 8]), ([None, 0], [6]), ({"like": "apple"}, [5])):
        assert run.paths(where=json.dumps({"step.copy.cell": condition})) == [[index] for index in found]


def test_a_scan_is_kept_for_later_pages_and_reads_again_only_what_has_changed(stored, commands, monkeypatch):
    read, whole = [], Matcher.matches
    monkeypatch.setattr(Matcher, "matches", lambda own, chunks: read.append(chunks[0].path) or whole(own, chunks))
    body = branch("odd", "{{ item == 1100 }}"), ask("check", "{{ item }}?")
    edges = ["each:body -> odd", "odd:true -> check", "odd:false -> each", "check -> each"]
    document = each(*body, edges=edges, concurrency=2, max_iterations=2000)
    run = stored(document, list(range(1200)))
    for offset in (0, 50, 1150):
        run("rows", sort="step.check", offset=offset)
    assert run.paths(sort="-step.check", limit=1) == [[0]]
    assert read == ["000000", "001000"]

    _, step = run("item", iteration="1100")["steps"]
    assert step["ask"] == {"id": run.run["asks"][0]["id"], "question": "1100?", "position": 0}
    assert run("overview")["open_asks"] == 1
    commands.answer(run.run, "yes")
    assert run.paths(sort="step.check", limit=1) == [[1100]]
    assert read[2:] == ["001000"]


def test_a_kept_scan_forgets_the_rows_that_a_loops_next_attempt_drops(stored, commands, model):
    replies = iter([Reply(400, "No."), "fine", "fine"])
    model.answer = lambda prompt: next(replies)
    body = llm("say", "{{ item }}"), loop("inner", 1, text("x", "x")), ask("n", "?"), text("check", "{{ n | int }}")
    run = stored(each(*body, on_error="continue", max_failures=1, max_retries=1), ["a", "b"])
    assert run.paths(loop="inner", search="x") == [[1, 0]]
    commands.answer(run.run, "no number")
    assert run.paths(loop="inner", search="x") == [[0, 0]]


def test_items_that_a_run_leaves_unfinished_are_not_run_in_every_view(stored, editor):
    run = stored(each(ask("check", "{{ item }}?"), concurrency=2), ["a", "b"])
    assert (run("map")["cells"], run.items(status="waiting", search="b")) == ("ww", ["b"])
    editor.post(f"/api/runs/{run.run['id']}/cancel/")
    assert (run("map")["cells"], run.items(status="waiting", search="b")) == ("qq", [])
    assert run.items(status="not_run") == ["a", "b"]


def test_an_inner_loop_is_read_by_pass_or_across_them(stored):
    inner = loop("inner", "{{ item }}", text("share", "{{ 12 / n }}"), loop_var="n", on_error="continue")
    run = stored(each(inner), [[3, 0], [], [1, 2, 0]])
    assert [row["cells"]["step.inner"] for row in run("rows")["results"]] == ["2", "0", "3"]
    assert run.paths(loop="inner", status="failed") == [[0, 1], [2, 2]]
    assert run.items(loop="inner", sort="-item") == [3, 2, 1, 0, 0]
    assert run.paths(loop="inner", parent="2", sort="status") == [[2, 2], [2, 0], [2, 1]]
    assert [run("map", loop="inner", **query)["cells"] for query in ({}, {"parent": "1"})] == ["sfssf", ""]
    assert [run.get("item", loop="inner", iteration=path).status_code for path in ("2,2", "2,3", "1,0", "2")] == [
        200,
        404,
        404,
        404,
    ]


def test_the_table_and_the_overview_stay_small_however_large_the_values(stored):
    body = assign("made", long="{{ 'x' * 50000 }}", nothing=None)
    run = stored(each(body, then=[text("big", "{{ 'y' * 30000 }}"), output("ok")]), [{"a.b": False}, "plain"])
    table = run("rows")
    assert [column["name"] for column in table["columns"]] == ["item", "a.b", "made.long", "made.nothing"]
    assert table["results"][0]["cells"] == {"item.a.b": "false", "step.made.long": "x" * 300 + "…"}
    assert len(run.get("overview").content) < 5000
    big = next(step for step in run("overview")["steps"] if step["node"] == "big")
    assert big["output_url"].endswith("/steps/big/output/")
    assert run("steps", node="big")["results"][0]["output"] == "y" * 30000


def test_the_last_page_of_a_million_items_takes_as_many_queries_as_the_first(stored):
    run = stored(flow(loop("each", 1_000_000, text("share", "{{ 1 / (2 - loop_index) }}"), max_iterations=1_000_000)))
    taken = []
    for offset in (0, 999_950):
        with CaptureQueriesContext(connection) as queries:
            paths = run.paths(offset=offset, limit=50)
        taken.append(len(queries))
    assert paths[-1] == [999_999]
    assert taken[1] <= taken[0]
    assert run("map", squares=1000)["cells"] == "f" + "q" * 999


def test_a_selection_that_cannot_be_read_is_refused_with_the_reason(stored):
    run = stored(each(SHARE), [1])
    for query, reason in (
        ({"sort": "amount"}, '"amount" names no column'),
        ({"sort": "step.gone"}, 'has no step "gone"'),
        ({"where": "{"}, "not valid JSON"),
        ({"where": "[]"}, "as a JSON object"),
        ({"where": '{"item": 3}'}, 'give "item" a text'),
        ({"search": "x" * 201}, "200 characters"),
    ):
        answer = run.get("rows", **query)
        assert answer.status_code == 400
        assert reason in answer.json()["error"]


@pytest.mark.parametrize("indexes", [[], range(1000), range(2001), [999], [1000], [0, 2, 999, 1000, 4321, 4323]])
def test_a_pass_has_a_letter_for_each_of_its_items_and_no_other(indexes):
    chunks = [Chunk(path, codes) for _, path, codes in new_chunks(LoopSource("each", (7,), indexes, 5000, None))]
    for skip in (0, 4):
        assert list(keys_in(chunks, None, skip)) == [f"000007{index:06}" for index in indexes[skip:]]


def test_a_columns_key_survives_any_field_name():
    for column in (Column(), Column(None, ""), Column(None, "a.b\nc"), Column("item"), Column("step", "item.x")):
        assert Column.from_key(column.key) == column


def test_a_waiting_step_gives_its_questions_place_among_those_still_open(commands, editor):
    run = commands.run(each(ask("ok", "{{ item }}?"), concurrency=4), {"rows": [1, 2, 3, 4]})
    run = commands.answer(run, "yes")
    places = {question["id"]: place for place, question in enumerate(run["asks"])}
    rows = editor.get(f"/api/runs/{run['id']}/iterations/?status=waiting&offset=1").json()["results"]
    shown = [row["steps"][0]["ask"] for row in rows]
    assert [question["position"] for question in shown] == [places[question["id"]] for question in shown] == [1, 2]


@pytest.mark.heavy
def test_pages_and_exports_hold_only_a_few_long_values_at_a_time(stored):
    def peak(read):
        tracemalloc.start()
        try:
            return read(), tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    count, length = 100, 100_000
    rows = [{"n": n, "text": random.Random(n).randbytes(length // 2).hex()} for n in range(count)]
    run = stored(each(llm("say", "{{ item.text }}"), then=[loop("next", "{{ each }}", text("short", "x"))]), rows)
    assert run("rows", limit=1)["count"] == count
    scans = {"search": rows[7]["text"][-20:]}, {"sort": "-step.say"}, {"where": '{"item.text": "x"}'}
    for query in {}, {"loop": "next"}, *scans:
        assert peak(partial(run, "rows", limit=count, **query))[1] < count * length / 3, query

    stored_run = Run.objects.get()
    pieces = export(stored_run, outline_of(stored_run).nodes["each"], Selection("each", sort=Column("say")), "csv")
    size, most = peak(lambda: sum(map(len, pieces)))
    assert size > 2 * count * length and most < count * length / 3


def test_long_numbers_and_any_text_sort_in_their_order(stored):
    ordered = [-(10**30), -1.5, 10**20, 10**20 + 1, 10**20 + 2, "a", "a\0b", "é", "\uffff", "😀"]
    run = stored(each(text("say", "x")), ordered[1::2] + ordered[::2])
    assert (run.items(sort="item"), run.items(sort="-item", limit=5)) == (ordered, ordered[4::-1])


def test_an_inner_loop_of_many_short_passes_is_paged_and_searched_to_its_end(stored, monkeypatch):
    monkeypatch.setattr("studio.runs.status_chunks.CHUNKS_AT_ONCE", 3)
    run = stored(each(loop("inner", 2, text("say", "{{ item }}"))), list("abcdefg"))
    assert run("rows", loop="inner")["count"] == 14
    assert run.paths(loop="inner", offset=11) == [[5, 1], [6, 0], [6, 1]]
    assert run.paths(loop="inner", search="g") == [[6, 0], [6, 1]]
