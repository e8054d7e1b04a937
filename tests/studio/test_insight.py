import json
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from graph.cells import NO_NOTATION
from studio.reports.insight.summary import LARGEST, MOST_BINS, Frequencies, histogram
from studio.reports.items.selection import comparable
from tests.flows import assign, each, flow, loop, text

ECHO = each(assign("sort", topic="{{ item.says }}", size="{{ loop_index * 1.5 }}"), on_error="continue")
LABELLED = [
    {"label": "card", "says": "card"},
    {"label": "Card ", "says": "card"},
    {"label": "card", "says": "fee"},
    {"label": "CARD", "says": " Fee"},
    {"label": "fee", "says": None},
    {"label": "", "says": "card"},
    {"label": "fee"},
]


def get(editor, run, route, **query):
    answer = editor.get(f"/api/runs/{run['id']}/{route}/", query)
    assert answer.status_code == 200, answer.json()
    return answer.json()


def test_every_bar_and_confusion_counts_exactly_the_rows_that_it_leads_to(commands, editor):
    def rows(where):
        return get(editor, run, "iterations", status="succeeded", where=json.dumps(where))["count"]

    run = commands.run(ECHO, {"rows": LABELLED})
    insight = get(editor, run, "insight", expected="item.label")
    column, agreement = insight["column"], insight["agreement"]
    assert (column, insight["histogram"], insight["succeeded"], insight["failed"]) == ("step.sort.topic", None, 6, 1)
    assert {bar["text"]: bar["count"] for bar in insight["bars"]} == {"card": 3, "fee": 1, " Fee": 1, "": 1}
    assert [rows({column: bar["text"]}) for bar in insight["bars"]] == [3, 1, 1, 1]
    assert (agreement["agreed"], agreement["compared"], agreement["failed"]) == (2, 5, 1)
    confusions = [(each["expected"], each["given"], each["count"]) for each in agreement["confusions"]]
    assert confusions == [("card", "fee", 2), ("fee", "", 1)]
    assert [rows({"item.label": {"like": wanted}, column: {"like": got}}) for wanted, got, _ in confusions] == [2, 1]

    bins = get(editor, run, "insight", column="step.sort.size")["histogram"]["bins"]
    filled = [each for each in bins if each["count"]]
    assert [rows({"step.sort.size": [each["low"], each["high"]]}) for each in filled] == [1] * 6
    assert editor.get(f"/api/runs/{run['id']}/insight/", {"expected": "step.sort.size"}).status_code == 400


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("Lost  Card\n", "lost card", True),
        (3, "3.0", True),
        ("1,250", 1250.0, True),
        ("$45.00", 45, True),
        ("21 Mar 2025", "2025-03-21", True),
        ("-0", 0, True),
        (True, "Yes", True),
        ("STRASSE", "straße", True),
        (1, True, False),
        ("lost_card", "lost card", False),
        ("12345678901234567", "12345678901234568", False),
    ],
)
def test_answers_are_the_same_if_a_person_would_say_so(one, other, same):
    assert (comparable(one, NO_NOTATION) == comparable(other, NO_NOTATION)) is same


@given(st.lists(st.floats(-LARGEST, LARGEST) | st.integers(-50, 50).map(float), min_size=1))
def test_a_histogram_holds_every_number_in_the_bin_that_its_edges_say(numbers):
    bins = histogram(numbers)["bins"]
    assert [each["count"] for each in bins] == [sum(each["low"] <= n < each["high"] for n in numbers) for each in bins]
    assert sum(each["count"] for each in bins) == len(numbers)
    assert len(bins) <= MOST_BINS + 2


def test_the_commonest_are_found_among_more_values_than_are_kept(monkeypatch):
    monkeypatch.setattr("studio.reports.insight.summary.MOST_KEPT", 1000)

    def peak(values):
        tracemalloc.start()
        frequencies = Frequencies()
        for number in range(values):
            value = "common" if number % 100 == 0 else str(number)
            frequencies.add(value, value)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert (frequencies.commonest(1), frequencies.exact) == ([("common", values // 100)], False)
        return most

    assert peak(12_000) < peak(3_000) * 1.5


def test_two_runs_are_matched_by_item_wherever_it_has_moved(commands, editor):
    def sorting(rule):
        return each(text("sort", rule), on_error="continue")

    def places(show, **query):
        found = get(editor, after, "compare", against=before["id"], expected="item.label", show=show, **query)
        return [
            tuple(row[side] and row[side]["iteration"][0] for side in ("other", "this")) for row in found["results"]
        ]

    same, better, worse = ({"label": "a", "old": old, "new": new} for old, new in ("aA", "ba", "ab"))
    fixed, gone, added = {"label": "a", "new": "a"}, {"label": "a", "old": "a"}, {"label": "a", "new": "c"}
    before = commands.run(sorting("{{ item.old }}"), {"rows": [same, same, better, worse, fixed, gone]})
    after = commands.run(sorting("{{ item.new }}"), {"rows": [added, fixed, worse, better, same, same, same]})

    found = get(editor, after, "compare", against=before["id"], expected="item.label")
    assert (found["agreed"], found["both_succeeded"]) == (2, 4)
    assert [(found[side]["right"], found[side]["compared"]) for side in ("other", "this")] == [(3, 4), (3, 4)]
    changes = [(each["before"], each["after"]) for each in found["differences"]]
    assert changes == [("{{ item.old }}", "{{ item.new }}"), ("6 items", "7 items")]
    assert [found["results"][0][side]["status"] for side in ("other", "this")] == ["failed", "succeeded"]
    assert {show: places(show) for show in ("changed", "better", "worse", "added", "removed")} == {
        "changed": [(4, 1), (3, 2), (2, 3)],
        "better": [(4, 1), (2, 3)],
        "worse": [(3, 2)],
        "added": [(None, 0), (None, 6)],
        "removed": [(5, None)],
    }
    assert places("all", offset=4, limit=2) == [(0, 4), (1, 5)]


def test_inner_items_are_matched_within_their_outer_item_and_a_renamed_step_still_compares(commands, editor):
    def nested(name):
        return each(loop("inner", "{{ item.lines }}", text(name, "{{ item.id }}{{ line }}"), loop_var="line"))

    one, two = {"id": 1, "lines": ["x", "y"]}, {"id": 2, "lines": ["x"]}
    before, after = (
        commands.run(nested("say"), {"rows": [one, two]}),
        commands.run(nested("tell"), {"rows": [two, one]}),
    )
    found = get(editor, after, "compare", against=before["id"], loop="inner", show="all")
    assert [row["other"]["iteration"] for row in found["results"]] == [[1, 0], [0, 0], [0, 1]]
    assert (found["agreed"], found["other"]["column"], found["this"]["column"]) == (3, "say", "tell")

    stranger = commands.run(flow(loop("each", 1, text("say", "x")), name="Another"))
    assert "same flow" in editor.get(f"/api/runs/{after['id']}/compare/", {"against": stranger["id"]}).json()["error"]
