"""Nothing that is made from a row that failed, or without it, says that it is done."""

import pytest

from tests.flows import ask, assign, each, flow, llm, loop, output, step, subflow, text

ROWS = [{"n": 0, "shop": "a"}, {"n": 1, "shop": "a"}, {"n": 2, "shop": "b"}]
HALF = text("half", "{{ 6 // item.n }}")
LACK = 'This lacks the results of the rows that failed in the loop "Each". Retry the run to make it with them.'


def halving(*then, body=HALF, collect="row"):
    """The first row fails."""
    return each(body, collect=collect, on_error="continue", then=then)


def saying(items, template):
    return loop("again", items, text("say", template), on_error="continue")


@pytest.fixture
def get(editor):
    return lambda run, route="", **query: editor.get(f"/api/runs/{run['id']}/{route}", query)


@pytest.fixture
def states(get):
    def states(run):
        rows = get(run, "rows/", loop="again").json()["results"]
        return ["partial" if row["is_partial"] else row["status"] for row in rows]

    return states


@pytest.mark.parametrize(
    ("template", "first"),
    [
        ("<{{ each[loop_index].half }}>", "failed"),
        ("<{{ (each | selectattr('n', 'eq', item.n) | first).half }}>", "failed"),
        ("<{{ each[loop_index] }}>", "partial"),
        ("<{{ each[loop_index].half | default('-') }}>", "succeeded"),
        ("<{{ each[loop_index].half if each[loop_index].half else '-' }}>", "succeeded"),
        ("<{{ each[loop_index].n }} {{ loop_errors | length }}>", "succeeded"),
    ],
)
def test_a_failed_row_is_known_when_it_is_picked_from_the_list(commands, states, template, first):
    run = commands.run(halving(saying("{{ rows }}", template)), {"rows": ROWS})
    assert states(run) == [first, "succeeded", "succeeded"]


def test_the_null_entry_of_a_failed_item_is_no_finished_row_of_the_next_loop(commands, states):
    run = commands.run(halving(saying("{{ each }}", "<{{ item }}>"), collect="name"), {"rows": ROWS})
    assert states(run) == ["partial", "succeeded", "succeeded"]


@pytest.mark.parametrize(
    ("between", "collect", "first"),
    [
        (step("filter", "some", items="{{ each }}", **{"if": "{{ item.half.value != 1 }}"}), "row", "failed"),
        (step("filter", "some", items="{{ each }}", **{"if": "{{ item.half == null or true }}"}), "row", "partial"),
        (step("filter", "some", items="{{ each }}", **{"if": "{{ item.n < 9 }}"}), "row", "partial"),
        (
            step(
                "lookup",
                "some",
                items="{{ each }}",
                table=[{"v": 6}],
                by="{{ item.half.value }}",
                table_by="{{ item.v }}",
            ),
            "row",
            "failed",
        ),
        (step("filter", "some", items="{{ each }}", **{"if": "{{ true }}"}), "name", "failed"),
    ],
)
def test_no_call_is_made_for_a_row_that_is_there_by_its_missing_result(commands, states, between, collect, first):
    tell = llm("tell", "{{ item.shop }}" if collect == "row" else "<{{ item }}>")
    again = loop("again", "{{ some }}", tell, on_error="continue")
    document = halving(between, again, body=assign("half", value="{{ 6 // item.n }}"), collect=collect)
    assert states(commands.run(document, {"rows": ROWS})) == [first, "succeeded", "succeeded"]


@pytest.mark.parametrize(("own", "name"), [("note", "half"), ("half", "half_2")])
def test_a_lookup_passes_a_failure_on_and_a_row_without_a_match_is_none(commands, own, name):
    orders = [{"n": n, own: None} for n in (0, 1, 9)]
    joined = step("lookup", "joined", items=orders, table="{{ each }}", by="{{ item.n }}", table_by="{{ item.n }}")
    document = halving(joined, saying("{{ joined }}", f"<{{{{ item.{name} }}}}{{{{ item.{own} }}}}>"))
    assert commands.run(document, {"rows": [{"n": 0}, {"n": 1}]})["output"] == [None, "<6>", "<>"]


def test_a_failed_row_is_known_in_a_child_run(commands):
    commands.publish("Say", flow(saying("{{ rows }}", "<{{ item.half }}>"), inputs={"rows": "list"}))
    run = commands.run(halving(subflow("child", "Say", rows="{{ each }}")), {"rows": ROWS})
    assert run["output"] == [None, "<6>", "<3>"]


def test_a_row_that_failed_in_a_child_run_is_known_in_its_parent_and_in_the_next_child(commands):
    commands.publish("Halve", halving())
    commands.publish("Say", flow(saying("{{ rows }}", "<{{ item.half }}>"), inputs={"rows": "list"}))
    for later in saying("{{ halved }}", "<{{ item.half }}>"), subflow("said", "Say", rows="{{ halved }}"):
        document = flow(subflow("halved", "Halve", rows="{{ rows }}"), later, inputs={"rows": "list"})
        assert commands.run(document, {"rows": ROWS})["output"] == [None, "<6>", "<3>"]


def test_a_null_that_no_failure_left_is_read_as_ever(commands):
    commands.publish("Say", flow(saying("{{ rows }}", "<{{ item.half }}>"), inputs={"rows": "list"}))
    run = commands.run(halving(subflow("child", "Say", rows=[{"half": None}])), {"rows": ROWS})
    assert run["output"] == ["<>"]


@pytest.mark.filterwarnings("ignore:StreamingHttpResponse must consume")
def test_a_summary_and_a_report_say_what_they_lack_and_a_retry_makes_them_again(commands, get, states, model):
    groups = step("group", "groups", items="{{ each }}", by="{{ item.shop }}")
    sums = loop("again", "{{ groups }}", llm("sum", "{{ item.items | map(attribute='half') | join }}"))
    later = groups, sums, text("errors", "{{ loop_errors }}"), llm("report", "{{ again | join(' ') }}")
    run = commands.run(halving(*later), {"rows": ROWS})
    shown = get(run).json()
    assert states(run) == ["partial", "succeeded"]
    assert [each["node"] for each in shown["steps"] if each["partly_done"]] == ["groups", "again", "report"]
    assert shown["partly_done"] == get(run, "rows/", loop="again").json()["results"][0]["error"] == LACK
    lines = b"".join(get(run, "export/", loop="again", format="csv")).decode().splitlines()
    assert ",partial," in lines[1] and "rows that failed" in lines[1] and lines[2].endswith(",succeeded,")
    assert "-partly-done." in get(run, "value/export/", step="groups", format="csv")["Content-Disposition"]

    again = commands.retry(run, halving(*later, body=text("half", "{{ 6 // (item.n or 6) }}")))
    assert (again["status"], get(again).json()["partly_done"], states(again)) == ("succeeded", None, ["succeeded"] * 2)
    assert model.prompts == ["6", "3", "re: 6 re: 3", "16", "re: 16 re: 3"]


@pytest.mark.parametrize(
    ("kept", "by", "expected"),
    [
        ("{{ item.half != null }}", "{{ item.shop }}", ["partial", "partial"]),
        ("{{ true }}", "{{ item.half }}", ["failed", "partial", "partial"]),
        ("{{ item.n > 0 }}", "{{ item.shop }}", ["succeeded", "succeeded"]),
    ],
)
def test_any_group_may_lack_a_row_that_was_placed_by_its_missing_result(commands, states, kept, by, expected):
    some = step("filter", "some", items="{{ each }}", **{"if": kept})
    groups = step("group", "groups", items="{{ some }}", by=by)
    document = halving(some, groups, saying("{{ groups }}", "{{ item.count }}"))
    assert states(commands.run(document, {"rows": ROWS})) == expected


@pytest.mark.parametrize("in_child", [False, True])
def test_a_failure_further_in_marks_only_its_own_item_and_outlasts_a_wait(commands, get, in_child):
    commands.publish("Halve", halving())
    inner = loop("each", "{{ item }}", HALF, collect="row", on_error="continue")
    body = subflow("each", "Halve", rows="{{ item }}") if in_child else inner
    outer = loop("again", "{{ lists }}", body, text("say", "{{ each }}"))
    document = flow(outer, ask("ok", "Go on?"), output("{{ again }}"), inputs={"lists": "list"})
    run = commands.answer(commands.run(document, {"lists": [ROWS[:2], ROWS[2:]]}), "yes")
    assert [row["error"] for row in get(run, "rows/", loop="again").json()["results"]] == [LACK, None]
    assert get(run).json()["partly_done"] == LACK
