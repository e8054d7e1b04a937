"""Which items a trial's sample goes through, in each sort of loop."""

import tracemalloc
from collections import Counter

import pytest

from runtime.loops.identities import Identifier
from runtime.samples import MOST_VALUES, Sampling
from tests.flows import assign, each, flow, llm, loop, output, step, text
from tests.runtime.running import run

NUMBERS = list(range(500))
ECHO = text("say", "{{ item }}")
RANDOM = Sampling("random", 20)


def picked(rows, *indexes, loop="each"):
    identities = list(Identifier().each(rows))
    return Sampling("picked", len(indexes), loop=loop, identities=[identities[index].own for index in indexes])


async def tried(trial, rows=NUMBERS, document=None, **options):
    outcome = await run(document or each(ECHO), {"rows": rows}, trial=trial, **options)
    return outcome.output if outcome.status == "succeeded" else outcome.error


async def test_a_random_sample_is_spread_in_list_order_and_outlasts_moved_and_added_rows():
    chosen = await tried(RANDOM)
    numbers = list(map(int, chosen))
    assert len(chosen) == 20 and numbers == sorted(numbers) and {each // 125 for each in numbers} == {0, 1, 2, 3}
    assert await tried(RANDOM, NUMBERS[::-1]) == chosen[::-1]
    assert len({*await tried(RANDOM, list(range(-25, 500)))} & {*chosen}) >= 17
    assert {*await tried(Sampling("random", 50))} > {*chosen}
    assert await tried(RANDOM, [1, 2]) == ["1", "2"] and await tried(RANDOM, []) == []


async def test_a_sampled_item_has_the_index_total_and_row_that_it_has_in_a_full_run():
    document = each(text("say", "{{ loop_index }}/{{ loop_total }}"), collect="row", concurrency=4, limit=300)
    rows = await tried(RANDOM, [{"n": n} for n in NUMBERS], document)
    assert len(rows) == 20 and all(row["say"] == f"{row['n']}/300" for row in rows)


async def test_each_value_gets_its_rows_whatever_its_case_and_a_rare_one_all_that_it_has():
    kinds = ["Bug"] * 100 + [" bug"] * 100 + ["idea"] * 50 + ["rare", "", None]
    rows = [{"n": n, "kind": kind} for n, kind in enumerate(kinds)]
    chosen = await tried(Sampling("per_value", 3, "kind"), rows, each(ECHO, collect="row"))
    assert Counter((row["kind"] or "").strip().lower() for row in chosen) == {"bug": 3, "idea": 3, "rare": 1, "": 2}
    assert [row["n"] for row in chosen[:3]] != [0, 1, 2]


@pytest.mark.parametrize(
    ("rows", "settings", "reason"),
    [
        ([{"kinds": 1}], {}, 'no column "kind" to sample by. Did you mean "kinds"'),
        ([{"kind": n} for n in range(30)], {}, "30 different values in 30 rows"),
        ([{"kind": n // 2} for n in range(2 * MOST_VALUES + 1)], {"max_iterations": 5000}, "more than 1,000 different"),
        ([{"kind": 1}] * 4, {"batch_size": 2}, "takes its rows in groups"),
    ],
)
async def test_a_column_that_cannot_be_sampled_by_fails_before_any_call(rows, settings, reason, model):
    error = await tried(Sampling("per_value", 1, "kind"), rows, each(llm("ask", "x"), **settings), server=model)
    assert reason in error and not model.prompts


async def test_picked_rows_are_found_after_they_move_and_after_the_loop_gets_a_key():
    rows = [{"id": id} for id in "abcb"]
    sample, where = picked(rows, 0, 3), text("say", "{{ item.id }}{{ loop_index }}")
    assert await tried(sample, rows, each(where)) == ["a0", "b3"]
    assert await tried(sample, rows[::-1], each(where, key="{{ item.id }}")) == ["b2", "a3"]
    assert await tried(sample, rows[1:], each(where)) == ["b2"]
    assert "None of the sample's 2 rows is still in the list" in await tried(sample, rows[1:3], each(where))


async def test_groups_of_rows_are_sampled_whole_and_a_sequential_loop_carries_its_variables():
    groups = await tried(Sampling("random", 4), document=each(text("say", "{{ item | join(' ') }}"), batch_size=2))
    assert len(groups) == 4 and all(int(group.split()[0]) % 2 == 0 for group in groups) and groups[3] != "6 7"
    adding = loop("each", "{{ rows }}", assign("add", sum="{{ sum + item }}"))
    document = flow(assign("zero", sum=0), adding, output("{{ sum }}"), inputs={"rows": "list"})
    assert await tried(picked(NUMBERS, 7, 400), document=document) == 407


async def test_a_later_loop_takes_all_the_results_and_one_beside_it_the_same_sample_or_its_first_items():
    later = loop("later", "{{ each }}", text("again", "{{ item }}!"))
    beside = loop("beside", "{{ rows }}", text("same", "{{ item }}"))
    other = loop("other", f"{{{{ {list(range(900, 950))} }}}}", text("own", "{{ item }}"))
    document = each(ECHO, then=[later, beside, other, output("{{ [each, later, beside, other] }}")])
    for sample in (RANDOM, picked(NUMBERS, *range(0, 500, 50))):
        chosen, made, same, own = await tried(sample, document=document)
        assert made == [f"{each}!" for each in chosen] and same == chosen
        assert len(own) == 20 if sample is RANDOM else own == ["900", "901", "902"]


async def test_a_loop_that_makes_many_rows_of_each_item_does_not_turn_a_random_sample_into_a_full_run():
    parts = step("flatten", "parts", items="{{ each }}", field="lines")
    document = each(ECHO, collect="row", then=[parts, loop("later", "{{ parts }}", text("line", "{{ item.lines }}"))])
    rows = [{"id": n, "lines": list(range(50))} for n in range(30)]
    assert len(await tried(Sampling("random", 5), rows, document)) == 5
    assert len(await tried(picked(rows, 3, 9), rows, document)) == 100


async def test_count_and_until_loops_take_their_first_items_and_the_loop_over_their_results_is_sampled():
    assert await tried(
        Sampling("random", 2), document=flow(loop("each", 50, text("say", "{{ loop_index }}")), inputs={"rows": "list"})
    ) == ["0", "1"]
    assert await tried(RANDOM, document=each(ECHO, until="{{ item == 2 }}")) == ["0", "1", "2"]


async def test_the_loop_before_picked_rows_goes_through_its_whole_list():
    document = each(ECHO, then=[loop("later", "{{ each }}", text("again", "{{ item }}!"))])
    assert await tried(picked(["7", "400"], 0, 1, loop="later"), document=document) == ["7!", "400!"]


@pytest.mark.heavy
def test_choosing_takes_no_more_memory_for_a_longer_list():
    def peak(length):
        tracemalloc.start()
        rows = ({"n": n, "kind": n % 7} for n in range(length))
        assert len(Sampling("per_value", 2, "kind").choose(Identifier().paired(rows)).indexes) == 14
        used = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return used

    assert peak(63_000) < 1.3 * peak(21_000)
