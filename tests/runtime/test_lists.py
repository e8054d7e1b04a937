"""The list steps, on the real engine."""

import random
from itertools import permutations

import pytest

from graph.cells import Notation, comparing, using_notation
from graph.validator import validate
from runtime.catalogue import catalogue
from runtime.datasets.indexed import indexed
from runtime.lists import step as list_step
from runtime.memory import MemoryJournal
from tests.flows import each, flow, loop, step, text
from tests.runtime.running import run


def shaping(kind, **settings):
    return flow(step(kind, "shape", items="{{ rows }}", **settings), inputs={"rows": "any"})


async def shape(kind, rows, **settings):
    """The rows that it gives, and the numbers of those that it set aside."""
    outcome = await run(shaping(kind, **settings), {"rows": rows})
    assert outcome.status == "succeeded", outcome.error
    account = outcome.steps[-1].rows
    assert (account.read, account.given, account.set_aside) == (len(rows), len(outcome.output), len(account.listed))
    assert all(rows[entry["row"] - 1] == entry["item"] for entry in account.listed)
    return outcome.output, [entry["row"] for entry in account.listed]


async def failure(kind, rows, **settings):
    outcome = await run(shaping(kind, **settings), {"rows": rows})
    assert outcome.status == "failed"
    return outcome.error


def column(*cells):
    return [{"n": number, "x": cell} for number, cell in enumerate(cells, 1)]


def numbers(rows):
    return [row["n"] for row in rows]


X = "{{ item.x }}"


async def test_a_filter_reads_cells_as_numbers_and_lists_what_it_dropped():
    rows, aside = await shape("filter", column("9", "$1,200.50", "25", 3), **{"if": "{{ item.x > 10 }}"})
    assert (numbers(rows), aside) == ([2, 3], [1, 4])


async def test_a_cell_that_cannot_be_compared_fails_the_filter_with_its_row():
    error = await failure("filter", column("9", "n/a"), **{"if": "{{ item.x > 10 }}"})
    assert "Row 2:" in error and '"n/a"' in error


async def test_a_cell_that_one_row_lacks_is_blank_but_one_that_all_lack_is_misspelt():
    rows = [{"n": 1, "tag": {"topic": "bug"}}, {"n": 2, "tag": None}, {"n": 3}, None]
    kept, aside = await shape("filter", rows, **{"if": "{{ item.tag.topic == 'bug' }}"})
    assert (numbers(kept), aside) == ([1], [2, 3, 4])
    assert "item.tag.topik does not exist" in await failure("dedupe", rows, by="{{ item.tag.topik }}")
    assert (await shape("filter", rows[:3], **{"if": "{{ item.tag is defined }}"}))[1] == [3]


@pytest.mark.parametrize(
    ("cells", "ascending"),
    [
        (["100", "", "9", "-2.5", "$25", None, 9], [4, 3, 7, 5, 1, 2, 6]),
        (["2 Jan 2025", "2024-12-31", " ", "21/03/2024"], [4, 2, 1, 3]),
        (["2025-01-01T09:00+05:00", "2025-01-01T08:00+00:00"], [1, 2]),
        (["2025-01-01T09:00+05:00", "2025-01-01T08:00"], [2, 1]),
        (["Zoe", "Émile", "Eva", "Ärzte", "emile"], [4, 5, 2, 3, 1]),
        (["b", "A", "a", "B"], [2, 3, 1, 4]),
        (["12 kg", "3 kg"], [2, 1]),
        (["10:00", "9:30", "2 pm"], [2, 1, 3]),
        ([str(10**30 + 1), str(10**30), str(-(10**30)), str(-(10**30) - 1), "0.5"], [4, 3, 5, 2, 1]),
        (["b\ud800", "b\0", "a"], [3, 2, 1]),
    ],
)
@pytest.mark.parametrize("held", [0, 100])
async def test_sorting_goes_by_what_cells_mean(cells, ascending, held, monkeypatch):
    monkeypatch.setattr(comparing, "_MOST_KEYS_HELD", held)
    assert numbers((await shape("sort", column(*cells), by=X))[0]) == ascending


async def test_a_descending_sort_is_stable_too_and_keeps_blanks_last():
    rows, _ = await shape("sort", column("", "1", "2", "1", None, "2"), by=X, descending=True)
    assert numbers(rows) == [3, 6, 2, 4, 1, 5]


async def test_numbers_of_any_size_sort_as_python_sorts_them():
    chance = random.Random(1)
    cells = [
        chance.choice([1, -1]) * chance.choice([chance.random(), 256, 1]) * 2 ** chance.randrange(70)
        for _ in range(600)
    ]
    rows, _ = await shape("sort", column(*cells, 0, -0.0, -1e-300), by=X)
    assert [row["x"] for row in rows] == sorted([*cells, 0, -0.0, -1e-300])


async def test_sorting_by_several_columns():
    rows = [{"n": n, "a": a, "x": x} for n, (a, x) in enumerate([("b", "1"), ("a", "10"), ("a", ""), ("a", "9")], 1)]
    for by in (["{{ item.a }}", X], "{{ [item.a, item.x] }}"):
        assert numbers((await shape("sort", rows, by=by))[0]) == [4, 2, 3, 1]


async def test_a_mixed_column_has_no_order_unless_it_is_taken_as_text():
    rows = column("Acme", "1800", "3M")
    assert "Order as text" in await failure("sort", rows, by=X)
    assert numbers((await shape("sort", rows, by=X, as_text=True))[0]) == [2, 3, 1]


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        ("a@x.org", " a@x.org ", True),
        ("001A", "001a", False),
        ("007", "7", False),
        ("7", 7, True),
        ("2.50", 2.5, True),
        (7.0, 7, True),
        ("TRUE", True, True),
        ("yes", "y", False),
        ("21 March 2025", "2025-03-21", True),
        ("05/06/2025", "05/06/2025", True),
        ("05/06/2025", "06/05/2025", False),
        ("05/06/2025", "5/6/2025", True),
        (1, 1000, False),
        ("Zoe\u0308", "Zoë", True),
        (str(10**25), str(10**25 + 1), False),
        ("", "", False),
        (None, " ", False),
        ("a\ud800", "a\ud800", True),
    ],
)
async def test_every_step_takes_the_same_keys_to_be_equal(one, other, is_same):
    rows = column(one, other)
    assert numbers((await shape("dedupe", rows, by=X))[0]) == ([1] if is_same else [1, 2])
    assert [group["count"] for group in (await shape("group", rows, by=X))[0]] == ([2] if is_same else [1, 1])
    found, _ = await shape("lookup", rows[:1], table=[{"x": other, "hit": 1}], by=X, table_by=X)
    assert found == [rows[0] | {"hit": 1 if is_same else None}]


async def test_keys_are_read_in_the_runs_notation():
    with using_notation(Notation("comma", "day_first")):
        assert (await shape("dedupe", column("05/06/2025", "2025-06-05", "1.250", 1250), by=X))[1] == [2, 4]


async def test_keys_that_are_equal_in_one_reading_only_fail_the_step():
    assert "the day or the month" in await failure("dedupe", column("05/06/2025", "2025-06-05"), by=X)
    with using_notation(Notation("unsure")):
        assert "decimals or thousands" in await failure("group", column(1250, "1.250"), by=X)


@pytest.mark.parametrize("kind", ["dedupe", "group"])
async def test_a_number_that_equals_two_different_texts_fails_the_step_in_any_order(kind):
    for cells in permutations([7, "007", "7"]):
        error = await failure(kind, column(*cells), by=X)
        assert "The key 7 equals both" in error and '"007"' in error and "| string" in error
    assert len((await shape(kind, column(7, "007", "7"), by="{{ item.x | string }}"))[0]) == 2
    assert len((await shape(kind, column(7, "007", "7"), by="{{ item.x | float }}"))[0]) == 1


async def test_case_can_be_ignored():
    assert (await shape("dedupe", column("Ada@X.org", "ada@x.org"), by=X, ignore_case=True))[1] == [2]


async def test_whole_rows_are_compared_whatever_the_order_of_their_columns():
    rows = [{"a": "1", "b": ""}, {"b": None, "a": "1 "}, {"a": "1", "b": "2"}, {"a": "", "b": "1"}, "x", "x"]
    assert (await shape("dedupe", rows))[1] == [2, 6]


async def test_the_parts_of_a_key_count_by_themselves_and_one_may_be_blank():
    rows = [{"a": a, "x": x} for a, x in [("1", "23"), ("12", "3"), ("1", ""), ("1", ""), ("", ""), ("", "")]]
    assert (await shape("dedupe", rows, by=["{{ item.a }}", X]))[1] == [4]


@pytest.mark.parametrize(
    ("blanks", "groups"),
    [
        ("alone", [("b", [1, 4]), (None, [2]), ("a", [3]), (None, [5])]),
        ("together", [("b", [1, 4]), (None, [2, 5]), ("a", [3])]),
        ("drop", [("b", [1, 4]), ("a", [3])]),
    ],
)
async def test_groups_come_in_order_of_first_appearance(blanks, groups):
    found, aside = await shape("group", column("b", "", "a", "b ", None), by=X, blanks=blanks)
    assert [(group["key"], numbers(group["items"])) for group in found] == groups
    assert [group["count"] for group in found] == [len(members) for _, members in groups]
    assert aside == [2, 5]


OWNERS = [
    {"x": "a", "n": "first"},
    {"x": "a", "n": "second", "note": "!"},
    {"x": "b", "n": "only"},
    {"x": "", "n": "?"},
]


async def test_a_lookup_overwrites_no_column_and_gives_every_row_the_same_ones():
    rows, aside = await shape("lookup", [*column("b", "c", ""), {"x": "b"}], table=OWNERS, by=X, table_by=X)
    assert rows == [
        {"n": 1, "x": "b", "n_2": "only", "note": None},
        {"n": 2, "x": "c", "n_2": None, "note": None},
        {"n": 3, "x": "", "n_2": None, "note": None},
        {"x": "b", "n_2": "only", "note": None},
    ]
    assert aside == [2, 3]


async def test_a_column_in_another_case_does_not_take_over_the_rows_own():
    table = [{"email": "a", "name": "theirs"}]
    by = "{{ item.email }}"
    rows, _ = await shape("lookup", [{"Email": "a", "Name": "own"}], table=table, by=by, table_by=by)
    assert rows == [{"Email": "a", "Name": "own", "name_2": "theirs"}]


async def test_several_matches_fail_unless_the_user_chose():
    settings = {"table": OWNERS, "by": X, "table_by": X}
    assert 'Row 2: "a" matches rows 1 and 2 of the table' in await failure("lookup", column("b", "a"), **settings)
    for several, names in {"first": ["only", "first"], "all": ["only", "first", "second"]}.items():
        rows, _ = await shape("lookup", column("b", "a"), several=several, **settings)
        assert [row["n_2"] for row in rows] == names


async def test_a_table_of_keys_alone_still_shows_which_rows_matched():
    rows, _ = await shape("lookup", column("a", "b"), table=[{"x": "b"}], by=X, table_by=X)
    assert [row["x_2"] for row in rows] == [None, "b"]
    rows, _ = await shape("lookup", ["a", "b"], table=["b"], by="{{ item }}", table_by="{{ item }}")
    assert rows == [{"item": "a", "match": None}, {"item": "b", "match": "b"}]


async def test_flatten_keeps_the_parents_columns_beside_the_entrys():
    rows = [
        {"id": "A", "read": {"total": 3, "lines": [{"id": 1, "part": "x"}, {"id": 2}]}},
        {"id": "B", "read": {"total": 0, "lines": []}},
        {"id": "C", "read": None},
    ]
    lines, aside = await shape("flatten", rows, field="read.lines")
    assert lines == [
        {"id": "A", "read": {"total": 3}, "id_2": 1, "part": "x"},
        {"id": "A", "read": {"total": 3}, "id_2": 2},
    ]
    assert aside == [2, 3]


async def test_flatten_takes_plain_entries_lists_in_cells_and_lists_of_lists():
    rows, _ = await shape("flatten", [{"Tags": ["a", "b"], "n": 1}, {"Tags": '["c"]', "n": 2}], field="tags")
    assert rows == [{"Tags": "a", "n": 1}, {"Tags": "b", "n": 1}, {"Tags": "c", "n": 2}]
    assert await shape("flatten", [[1, 2], None, [{"a": 3}]]) == ([1, 2, {"a": 3}], [2])
    assert 'Row 1: "x" is the text "a, b", not a list' in await failure("flatten", column("a, b"), field="x")
    assert 'The keys of item are "n", "x"' in await failure("flatten", column([1]), field="y")


async def test_flatten_repeats_neither_a_groups_rows_nor_a_replys_cookies():
    group = {"key": "a", "count": 1, "items": [{"n": 1}], "best": [{"n": 2}]}
    assert (await shape("flatten", [group], field="best"))[0] == [{"key": "a", "count": 1, "n": 2}]
    reply = {"status": 200, "headers": {"set-cookie": "sid=1"}, "body": {"hits": [{"n": 1}]}}
    assert (await shape("flatten", [{"get": reply}], field="get.body.hits"))[0] == [{"get": {"status": 200}, "n": 1}]


async def test_split_numbers_each_rows_chunks_and_keeps_its_other_columns():
    rows = [{"x": "One two. Three four.", "chunk": "own"}, {"x": " ", "chunk": ""}, {"x": "Five.", "chunk": ""}]
    chunks, aside = await shape("split", rows, field="x", size=12)
    assert [tuple(row.values()) for row in chunks] == [
        ("One two.", "own", 1),
        ("Three four.", "own", 2),
        ("Five.", "", 1),
    ]
    assert (list(chunks[0]), aside) == (["x", "chunk", "chunk_2"], [2])
    assert (await shape("split", ["a b"], size=1))[0] == [{"text": "a", "chunk": 1}, {"text": "b", "chunk": 2}]
    assert len((await run(shaping("split", size=3), {"rows": "a b c"})).output) == 2


async def test_a_document_without_text_is_not_left_out_of_a_report():
    file = {"$file": "0" * 64, "name": "scan.pdf"}
    rows = [{"name": "a.pdf", "text": "Words.", "file": file}, {"name": "scan.pdf", "file": file}]
    body = loop("each", "{{ shape }}", text("say", "{{ item.text }}"), on_error="continue")
    document = flow(step("split", "shape", items="{{ rows }}", field="text", size=99), body, inputs={"rows": "list"})
    outcome = await run(document, {"rows": rows})
    assert (outcome.status, outcome.output) == ("partial", ["Words.", None])
    assert (await run(document, {"rows": rows[1:]})).output == [None]


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        ("filter", {"if": "{{ item.n % 3 == 0 }}"}),
        ("sort", {"by": X}),
        ("dedupe", {"by": X}),
        ("group", {"by": X}),
        ("lookup", {"table": "{{ rows }}", "by": "{{ item.n + 5 }}", "table_by": "{{ item.n }}"}),
        ("flatten", {"field": "parts"}),
        ("split", {"field": "x", "size": 5}),
    ],
)
async def test_a_stored_list_gives_what_the_plain_one_does(kind, settings):
    rows = [{"n": n, "x": f"key {n * 7 % 400}", "parts": [1] * (n % 3)} for n in range(1200)]
    plain, stored = [await run(shaping(kind, **settings), {"rows": each}) for each in (rows, indexed(rows))]
    assert plain.output == stored.output and len(plain.output) >= 400


async def test_inside_a_loop_the_steps_item_is_its_own_and_the_record_lists_a_few_rows():
    keep = step("filter", "keep", items="{{ item.lines }}", **{"if": "{{ item > loop_index + 27 }}"})
    journal = MemoryJournal()
    outcome = await run(each(keep), {"rows": [{"lines": list(range(30))}] * 2}, journal=journal)
    assert outcome.output == [[28, 29], [29]]
    account = journal.passes["each", ()][0].steps[0].rows
    assert (account.set_aside, len(account.listed)) == (28, 20)


async def test_a_step_that_multiplies_rows_fails_at_the_limit(monkeypatch):
    monkeypatch.setattr(list_step, "MOST_ROWS", 8)
    rows = column("a", "a", "a")
    assert "more than 8 rows" in await failure("lookup", rows, table=rows, by=X, table_by=X, several="all")


@pytest.mark.parametrize(
    ("kind", "settings", "message"),
    [
        ("sort", {"by": "amount"}, "is the same for every row"),
        ("group", {"by": ""}, "Pick a column"),
        ("group", {"by": "{{ row.x }}"}, 'reads "row"'),
        ("lookup", {"table": [], "by": [X, X], "table_by": X}, "same number of columns"),
        ("lookup", {"table": "{{ item }}", "by": X, "table_by": X}, 'reads "item"'),
        ("flatten", {"field": X}, "without braces"),
        ("split", {"field": "x", "size": 5, "overlap": 5}, "must be less than"),
    ],
)
def test_settings_that_cannot_work_are_refused_before_a_run(kind, settings, message):
    assert message in " ".join(problem.message for problem in validate(shaping(kind, **settings), catalogue()))
