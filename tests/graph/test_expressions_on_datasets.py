"""A dataset, and an index, may change what an expression costs and nothing else."""

import asyncio
import json
import random
from contextlib import suppress
from itertools import product

import pytest

from graph.cells import Notation, using_notation
from graph.datasets import PAGES_KEPT, Appended, Dataset
from graph.large_values import caching, plain
from graph.templates import FillError, TemplateError, compile_passed, compile_value
from graph.templates.catalogue import FILTERS, TESTS
from graph.templates.operators import ARITHMETIC
from runtime.datasets.indexed import indexed
from runtime.filling import fill
from tests.graph.stored_lists import StoredList

CELLS = [
    *(0, 1, 7, 1250, 1.25, 7.0, True, False, None),
    *("", " ", "7", " 7 ", "007", "7.0", "1.250", "1,250", "$7", "700%", "yes", "No", "true", "1", "a", "A", " a"),
    *("2025-03-04", "04/03/2025", "03/04/2025", "4 March 2025", "2025-03-04T00:00:00Z", "13/03/2025", "9:30", "3 kg"),
]
NUMBERS, WORDS = [0, 1, 7, 1.25, "7", "12", ""], ["a", "A", "b", " c", "", "pear"]
ARGUMENTS = [
    *("", "1", "2, 'x'", "'id'", "attribute='id'", "attribute='id', default=other", "other", "start=[]", "start=other"),
    *("'upper'", "'first'", "'length'", "'default', other", "'eq', 7", "'in', other", "'id', 'eq', 7", "'id', 'gt', 1"),
    *("'id', 'defined'", "'id', 'in', other", "reverse=true", "3, other", "'a', other", "'%d'", "'none'"),
]
OPERATORS = [*ARITHMETIC, "~", "==", "!=", "<", "<=", ">", ">=", "in", "not in", "and", "or"]
OPERANDS = ["rows", "other", "2", "'a'", "[1]", "[]", "null", "{'id': 7}", "[rows]"]
FORMS = [
    *("rows[0]", "rows[-1]", "rows[70]", "rows.0.id", "rows.id", "rows[other]", "other[rows]", "rows['1']", "-rows"),
    *("rows[1:]", "rows[::-1]", "rows[3:60:2]", "rows[:0]", "rows[other:]", "not rows", "1 if rows else 2", "[rows]"),
    *("{'a': rows}", "{rows: 1}", "'%s' % rows", "'%s %s' % (rows, other)", "rows[99] | default(other)", "rows"),
    *("rows + [1] + [2]", "(rows + [1])[-1]", "[rows + [1], rows + [2]]", "[rows, other] | sort", "1 }}, {{ rows"),
]


def compiled(codes):
    for code in codes:
        with suppress(TemplateError):
            yield code, compile_value("{{ " + code + " }}")


def outcome(template, **names):
    """As JSON, which tells 1 from true and refuses a dataset that is left in the result."""
    try:
        return json.dumps(template.fill(names.__getitem__))
    except FillError as error:
        return f"fails: {error}"


def some_list(chance):
    cells = chance.choice([CELLS, NUMBERS, WORDS])
    entry = chance.choice(
        [
            lambda: chance.choice(cells),
            lambda: {"id": chance.choice(cells), "n": chance.randrange(3)},
            lambda: [chance.choice(cells) for _ in range(chance.choice([0, 2, 2, 2, 2]))],
        ]
    )
    entries = [entry() for _ in range(chance.choice([0, 1, 3, 70, 70]))]
    if entries and chance.random() < 0.2:
        entries[chance.randrange(len(entries))] = chance.choice([None, {}, "n/a"])
    return entries


@pytest.fixture(scope="module")
def templates():
    filters = [f"rows | {name}({arguments})" for name, arguments in product(FILTERS.functions, ARGUMENTS)]
    tests = [f"rows is {name}{argument}" for name, argument in product(TESTS.functions, ["", "(other)", "(7)"])]
    tests += [f"7 is {name}(rows)" for name in TESTS.functions]
    pairs = [pair for each in OPERANDS for pair in (("rows", each), (each, "rows"))]
    operations = [f"{left} {operator} {right}" for operator in OPERATORS for left, right in pairs]
    chains = [f"rows | reject('none') | list | {name}" for name in FILTERS.functions]
    found = dict(compiled([*filters, *tests, *operations, *chains, *FORMS]))
    assert not [name for name in FILTERS.functions if not any(f"| {name}(" in code for code in found)]
    assert not [name for name in TESTS.functions if name.isalpha() and not any(f"is {name}" in code for code in found)]
    assert found.keys() >= {*operations, *FORMS}
    return found


@pytest.mark.parametrize("seed", range(24))
def test_every_filter_test_and_operator_treats_a_dataset_as_the_equal_list(templates, seed):
    chance = random.Random(seed)
    rows = some_list(chance)
    other = rows if seed % 6 == 0 else some_list(chance)
    # With pages of one entry, results of more than PAGES_KEPT go to a temporary file.
    stored = (lambda entries: Appended.of(entries, [])) if seed % 4 == 3 else lambda entries: StoredList(entries, 1)
    datasets = {"rows": stored(rows), "other": stored(other)}
    for code, template in templates.items():
        expected = outcome(template, rows=rows, other=other)
        with caching(indexed):
            assert outcome(template, **datasets) == expected, code


SEARCHES = [
    "table | selectattr('id', 'eq', wanted) | list",
    "table | selectattr('ID', '==', wanted) | map(attribute='n') | first | default('none')",
    "table | rejectattr('id', 'ne', wanted) | length",
    "table | selectattr('id', 'in', [wanted, 'a']) | list",
    "table | selectattr('n') | selectattr('id', 'equalto', wanted) | last",
    "table[1:] | selectattr('id', 'eq', wanted) | list",
    "table | map(attribute='id') | select('eq', wanted) | list",
    "wanted in table | map(attribute='id') | list",
    "wanted is in (table | map(attribute='id'))",
]


@pytest.mark.parametrize("seed", range(16))
def test_an_indexed_search_gives_the_answers_and_errors_of_a_scan(seed):
    chance = random.Random(seed)
    cells = chance.sample([*CELLS, [7], {"a": 7}], chance.choice([5, 15, 30]))
    table = [{"id": chance.choice(cells), "n": n} for n in range(80)]
    if seed % 4 == 0:
        table[60] = chance.choice([{"n": 1}, {"Id": 1, "iD": 2, "n": 1}, None])
    notation = Notation(chance.choice([None, "comma", "unsure", "unsure"]), chance.choice([None, "day_first"]))
    wanted = [*chance.sample(CELLS, len(CELLS)), [7], {"a": 7}]
    with using_notation(notation):
        for code, template in compiled(SEARCHES):
            scanned = [outcome(template, table=table, wanted=each) for each in wanted]
            with caching(indexed):
                searched = table if seed % 2 else StoredList(table, 2)
                assert [outcome(template, table=searched, wanted=each) for each in wanted * 2] == scanned * 2, code


class CountedRow(dict):
    reads = 0

    def __getitem__(self, key):
        CountedRow.reads += 1
        return super().__getitem__(key)


@pytest.mark.parametrize("code", SEARCHES)
def test_searching_a_table_for_each_of_its_rows_reads_each_row_a_few_times(code):
    table, template = (
        [CountedRow(id=f"k{n}", ID=f"k{n}", n=n + 1) for n in range(500)],
        compile_value(f"{{{{ {code} }}}}"),
    )
    CountedRow.reads = 0
    with caching(indexed):
        for n in range(500):
            template.fill({"table": table, "wanted": f"k{n}"}.get)
    assert CountedRow.reads < 20 * 500


def test_a_value_that_many_rows_have_is_searched_for_once():
    table = [CountedRow(country="ABC"[n % 3], n=n) for n in range(600)]
    template = compile_value("{{ (table | selectattr('country', 'eq', wanted) | first).n }}")
    CountedRow.reads = 0
    with caching(indexed):
        assert [template.fill({"table": table, "wanted": each}.get) for each in "ABC" * 200] == [0, 1, 2] * 200
    assert CountedRow.reads < 20 * 600


def test_a_list_that_is_appended_to_is_searched_as_it_was_at_that_time():
    versions, template = [Appended.of([f"k{n}" for n in range(64)], [])], compile_value("{{ wanted in seen }}")
    for n in range(64, 300):
        versions.append(Appended.of(versions[-1], [f"k{n}"]))
        found = [template.fill({"seen": seen, "wanted": f" k{n}"}.get) for seen in (versions[-1], versions[-2])]
        assert found == [True, False]


def test_many_entries_are_joined_whole():
    assert compile_value("{{ rows | join('-') }}").fill(lambda name: [1] * 20_001) == "-".join("1" * 20_001)


def test_a_table_in_json_text_is_parsed_once_for_all_items():
    text, template = json.dumps([{"id": f"k{n}"} for n in range(500)]), compile_value("{{ text | from_json }}")
    with caching(indexed):
        _, *later = [template.fill(lambda name: text) for _ in range(4)]
    assert later[0] is later[1] is later[2]


async def test_items_that_search_a_stored_table_at_once_read_it_a_few_times_in_all():
    table = StoredList([{"id": f"k{n}", "n": n} for n in range(2000)])
    template = compile_value("{{ (table | selectattr('id', 'eq', wanted) | first).n }}")
    order = random.Random(1).sample(range(2000), 300)
    with caching(indexed):
        found = await asyncio.gather(*(fill(template, {"table": table, "wanted": f"k{n}"}.get) for n in order))
    assert found == order
    assert table.entries_read < 4 * 2000


@pytest.mark.parametrize(
    ("code", "most"),
    [("rows | length", 0), ("rows is list", 0), ("rows[500]", 4), ("rows | last", 4), ("rows[10:20] | sum", 12)],
)
def test_an_expression_reads_only_the_pages_that_it_needs(code, most):
    rows = StoredList(list(range(1000)))
    compile_value(f"{{{{ {code} }}}}").fill(lambda name: rows)
    assert rows.entries_read <= most


def test_a_long_selection_from_a_dataset_stays_out_of_memory():
    rows = StoredList(list(range(PAGES_KEPT * 20)))
    with caching(indexed):
        selected = compile_passed("{{ rows | select('odd') }}").fill(lambda name: rows)
    assert isinstance(selected, Dataset)
    assert plain(selected) == rows.entries[1::2]


async def test_a_cancelled_expression_stops_reading():
    loop, began, go_on, ended = asyncio.get_running_loop(), asyncio.Event(), asyncio.Event(), asyncio.Event()

    class Slow(StoredList):
        def load(self, start, stop):
            loop.call_soon_threadsafe(began.set)
            asyncio.run_coroutine_threadsafe(go_on.wait(), loop).result()
            return super().load(start, stop)

        def __iter__(self):
            try:
                yield from super().__iter__()
            except asyncio.CancelledError:
                loop.call_soon_threadsafe(ended.set)
                raise

    rows = Slow(list(range(1000)))
    filling = asyncio.create_task(fill(compile_value("{{ rows | sum }}"), lambda name: rows))
    await began.wait()
    filling.cancel()
    await asyncio.wait([filling])
    go_on.set()
    await asyncio.wait_for(ended.wait(), 30)
    assert rows.entries_read == 4


@pytest.mark.parametrize("code", SEARCHES)
async def test_an_index_goes_on_where_it_stopped_to_look_for_a_decimal_sign_in_the_runs_files(code):
    table = [{"id": "100.200" if n == 3 else f"k{n}", "n": n + 1} for n in range(80)]
    template, wanted = compile_value(f"{{{{ {code} }}}}"), [f"k{n}" for n in range(4, 80)]
    scanned = [template.fill({"table": table, "wanted": each}.get) for each in wanted]
    with using_notation(Notation("comma"), only_for={"rows": StoredList(["1,50"])}), caching(indexed):
        assert [await fill(template, {"table": table, "wanted": each}.get) for each in wanted] == scanned
