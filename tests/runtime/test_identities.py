import pytest

from graph.files import file_value
from graph.validator import draft_plan
from runtime.catalogue import catalogue
from runtime.engine.run import Engine
from runtime.loops.identities import Identifier
from runtime.samples import Sampling
from runtime.spill import SpillMap
from tests.flows import each, flow, llm, loop, text
from tests.runtime.running import run

KEY = "{{ item.order }}"


@pytest.fixture
def frames(monkeypatch, model):
    """Runs a flow with a call, and gives the frame of each innermost item."""

    async def frames(rows, document=None, trial=None, **settings):
        seen, iterate = [], Engine.iterate
        with monkeypatch.context() as patch:
            patch.setattr(Engine, "iterate", lambda self, loop, frame: seen.append(frame) or iterate(self, loop, frame))
            outcome = await run(
                document or each(llm("ask", "hi"), **settings), {"rows": rows}, server=model, trial=trial
            )
        assert outcome.status == "succeeded", outcome.error
        return [frame for frame in seen if "ask" in frame.level.positions]

    return frames


@pytest.fixture
def identities(frames):
    async def identities(*arguments, **settings):
        return [frame.identities[-1] for frame in await frames(*arguments, **settings)]

    return identities


async def test_identities_without_a_key_are_those_that_stored_runs_hold(identities):
    assert await identities([{"b": 1, "a": "é"}, 7, {"a": "é", "b": 1}]) == [
        "fcec50fcc1837c4ccf79ec6089c4ae6a",
        "1d00e0b9dc289e4b34d528fb33179e11",
        "8577741aa22091ca687cf387e3a25fdd",
    ]
    assert await identities([1, 2, 3], batch_size=2) == [
        "4f1e82aa93aae58abc4ab3ac1b154663",
        "b2142bf3f99a0bc28b2d756f5ec0499b",
    ]
    nested = each(loop("twice", 2, llm("ask", "hi")))
    assert await identities(["a"], nested) == ["20a2a5641654b85f222eba223cb10e06", "1acae91f0d11e2233a999582734c3a50"]


@pytest.mark.parametrize(
    ("key", "one", "other", "same"),
    [
        (KEY, {"order": 7, "day": "Monday"}, {"order": "7", "day": "Friday"}, True),
        (KEY, {"order": 7.0}, {"order": " 7 "}, True),
        (KEY, {"order": "007"}, {"order": 7}, False),
        (KEY, {"order": 0, "n": 1}, {"order": 0, "n": 2}, True),
        (KEY, {"order": "", "n": 1}, {"order": "", "n": 1}, True),
        (KEY, {"order": "", "n": 1}, {"order": "", "n": 2}, False),
        (KEY, {"order": None, "n": 1}, {"order": None, "n": 2}, False),
        (KEY, {"n": 1}, {"n": 1}, True),
        (KEY, {"n": 1}, {"n": 2}, False),
        (KEY, [["7"]], {"order": 7}, False),
        ("{{ item.order }}{{ item.n }}", {"order": 1, "n": 23}, {"order": 12, "n": 3}, False),
        ("{{ item.order }}-{{ item.n }}", {"order": "", "n": 1, "x": 1}, {"order": "", "n": 1, "x": 2}, False),
        ("{{ [item.order, item.n] }}", {"order": 1, "n": 2, "x": 1}, {"order": "1", "n": "2", "x": 2}, True),
    ],
)
async def test_a_key_decides_which_rows_of_two_runs_are_the_same(identities, key, one, other, same):
    keyed = {"order": "first", "n": 0}
    assert (await identities([keyed, one], key=key) == await identities([keyed, other], key=key)) is same


async def test_rows_with_equal_keys_are_told_apart_by_their_order(identities):
    first = await identities([{"order": 1, "n": 1}, {"order": 1, "n": 2}], key=KEY)
    later = await identities([{"order": 2}, {"order": 1, "n": 3}, {"order": 1, "n": 4}], key=KEY)
    assert later[1:] == first and len(set(later)) == 3


async def test_a_key_reads_each_row_of_a_batch(identities):
    rows = [{"order": n, "day": "Monday"} for n in range(4)]
    first = await identities(rows, key=KEY, batch_size=2)
    later = await identities([row | {"day": "Friday"} for row in rows[:3]], key=KEY, batch_size=2)
    assert later[0] == first[0] and later[1] not in first


async def test_an_item_also_has_the_identity_that_it_would_have_without_keys(frames):
    rows = [{"order": 1, "lines": ["a", "a"]}, {"order": 1, "lines": ["a"]}]
    inner = loop("lines", "{{ item.lines }}", llm("ask", "hi"), loop_var="line")
    plain, keyed = await frames(rows, each(inner)), await frames(rows, each(inner, key=KEY))
    assert [frame.plain_identities[-1] for frame in keyed] == [frame.identities[-1] for frame in plain]
    assert len({frame.identities[-1] for frame in plain + keyed}) == 6


async def test_a_pass_holds_the_items_beyond_a_trial_but_not_beyond_its_limit(frames, identities):
    whole = await identities(["a", "b", "a", "c"])
    [frame] = await frames(["a", "b", "a", "c"], trial=Sampling("first", 1), limit=3)
    assert [await frame.passes[0].holds(identity) for identity in whole] == [True, True, True, False]


async def test_a_key_that_fits_no_row_fails_the_loop_before_its_first_item(model):
    outcome = await run(each(llm("ask", "hi"), key="{{ item.ordr }}"), {"rows": [{"order": 1}]}, server=model)
    assert "cannot be filled in for any row" in outcome.error and '"order"' in outcome.error
    assert model.prompts == []


@pytest.mark.parametrize(
    ("source", "key", "said"),
    [
        ("{{ rows }}", "order", "is the same for every row"),
        ("{{ rows }}", "{{ loop_index }}", 'reads "loop_index", but may read only the row'),
        ("{{ rows }}", "{{ item.order-id }}", 'item["order-id"]'),
        ("{{ rows }}", "{{ item.order", "closing }} is missing"),
        ("{{ rows }}", " ", ""),
        (2, "{{ item.order }}", ""),
    ],
)
def test_a_key_is_validated(source, key, said):
    document = flow(loop("each", source, text("say", "hi"), key=key), inputs={"rows": "list"})
    messages = " ".join(problem.message for problem in draft_plan(document, catalogue())[1])
    assert said in messages and bool(said) == bool(messages)


def test_one_item_has_the_same_identity_alone_as_among_all():
    key = draft_plan(each(text("say", "hi"), key=KEY), catalogue())[0].nodes["each"].key
    rows = [{"order": 1}, 1, True, {"order": "1"}, {"order": 1}, 1, {"order": ""}]
    files = [file_value(digit * 64, name, "image/png", 1) for digit, name in ("1a", "1b", "2a", "1a", "1c")]
    rows += [{"name": file["name"], "file": file, "order": ""} for file in files]
    for identifier in (Identifier(), Identifier(key)):
        assert [identifier.at(rows, index) for index in range(len(rows))] == list(identifier.each(rows))


def test_a_spill_map_gives_the_latest_value_whether_or_not_it_has_left_memory():
    entries = SpillMap(most_in_memory=3)
    for number in range(20):
        entries.put(f"key {number % 7}", number)
    assert [entries.get(f"key {number}") for number in range(8)] == [14, 15, 16, 17, 18, 19, 13, None]
