"""List steps, `collect: row` and `fallback` in a recorded run: stored, resumed, retried and shown."""

import json

import pytest

from runtime.lists.step import ListStep
from studio.runs import slots
from studio.runs.models import Run
from studio.runs.packing import SET_ASIDE
from tests.flows import ask, assign, branch, each, flow, llm, loop, output, step, subflow, switch, text
from tests.model_server import Reply
from tests.studio.operations.test_retention import prune, time_passes
from tests.web_service import Answer, WebService

ROWS = [{"n": n, "note": "a row that is long enough for its list to be a blob"} for n in range(600)]
EVEN = step("filter", "even", items="{{ rows }}", **{"if": "{{ item.n % 2 == 0 }}"})


@pytest.fixture(autouse=True)
def own_storage(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "files"


def test_a_run_keeps_every_row_that_a_step_set_aside_for_as_long_as_it_lives(commands, editor):
    asking = flow(EVEN, ask("ok", "Fine?"), output("{{ even | length }}"), inputs={"rows": "list"})
    run = commands.run(asking, {"rows": ROWS})
    shown = editor.get(f"/api/runs/{run['id']}/").json()["steps"][1]["rows"]
    assert shown == {"read": 600, "given": 300, "set_aside": 300, "reason": "dropped", "listed": None}
    time_passes()
    prune(commands)
    listed = slots.stored_content(Run.objects.get().steps[1][SET_ASIDE])
    assert listed == [{"row": row["n"] + 1, "item": row} for row in ROWS[1::2]]
    assert commands.answer(run, "yes")["output"] == 300


def test_an_answer_does_not_make_a_list_step_work_again(commands, monkeypatch):
    asking = flow(EVEN, loop("each", "{{ even }}", ask("ok", "{{ item.n }}?"), limit=2), inputs={"rows": "list"})
    run = commands.run(asking, {"rows": ROWS})
    monkeypatch.setattr(ListStep, "shaped", None)
    assert commands.answer(commands.answer(run, "a"), "b")["output"] == ["a", "b"]


def test_answers_hold_when_the_sheet_behind_a_list_step_gains_a_row(commands):
    asking = flow(EVEN, loop("each", "{{ even }}", ask("ok", "{{ item.n }}?")), inputs={"rows": "list"})
    run = commands.answer(commands.run(asking, {"rows": ROWS[:2]}), "yes")
    assert [ask["question"] for ask in commands.retry(run, inputs={"rows": ROWS[:4]})["asks"]] == ["2?"]


@pytest.mark.parametrize("count", [3, 600])
def test_rows_keep_their_columns_through_a_chain_of_loops(commands, editor, count):
    first = text("half", "{{ 6 // item.n }}"), text("note", "new")
    again = loop("again", "{{ each }}", text("say", "{{ item.n }}:{{ item.half | default('') }}"), collect="row")
    document = each(*first, collect="row", on_error="continue", concurrency=4, then=[again])
    run = commands.run(document, {"rows": ROWS[:count]})
    own = ROWS[0]["note"]
    assert [list(row.items()) for row in run["output"][:2]] == [
        [("n", 0), ("note_2", own), ("half", None), ("note", None), ("say", "0:")],
        [("n", 1), ("note_2", own), ("half", "6"), ("note", "new"), ("say", "1:6")],
    ]
    assert [row["say"] for row in run["output"][1:]] == [f"{n}:{6 // n}" for n in range(1, count)]
    assert run["variables"]["loop_outputs"][-1] == run["output"][-1]["say"]
    item = editor.get(f"/api/runs/{run['id']}/iterations/?loop=again").json()["results"][1]
    assert item["output"] == run["output"][1] == item["item"] | {"say": "1:6"}


@pytest.mark.parametrize(
    ("source", "options", "rows"),
    [
        (["a", "b", "c"], {"limit": 2, "loop_var": "word"}, [{"word": "a", "at": "0"}, {"word": "b", "at": "1"}]),
        ([1, 2, 3], {"batch_size": 2}, [{"item": [1, 2], "at": "0"}, {"item": [3], "at": "1"}]),
        ([1, 2, 3], {"until": "{{ item == 1 }}"}, [{"item": 1, "at": "0"}]),
        (2, {}, [{"at": "0"}, {"at": "1"}]),
        ([], {}, []),
    ],
)
def test_an_outermost_and_an_inner_loop_give_the_same_rows(commands, source, options, rows):
    inner = loop("inner", source, text("at", "{{ loop_index }}"), collect="row", **options)
    assert commands.run(flow(inner))["output"] == rows
    assert commands.run(flow(inner, output("{{ inner[:9] }}")))["output"] == rows
    assert commands.run(flow(loop("outer", 1, inner)))["output"] == [rows]


def refusing(word):
    return lambda prompt: Reply(400, "No.") if word in prompt else prompt.upper()


def test_a_fallback_lets_its_item_go_on_shows_in_the_row_and_is_tried_again_by_a_retry(commands, editor, model):
    model.answer = refusing("bad")
    body = llm("read", "{{ item }}", fallback="no {{ item }}", output_variable="got"), text("say", "<{{ got }}>")
    run = commands.run(each(*body, collect="last"), {"rows": ["ok", "bad"]})
    assert (run["status"], run["output"]) == ("partial", ["<OK>", "<no bad>"])
    counts = editor.get(f"/api/runs/{run['id']}/").json()["nodes"]["read"]
    assert (counts["succeeded"], counts["fell_back"], counts["failed"]) == (2, 1, 0)
    (item,) = editor.get(f"/api/runs/{run['id']}/iterations/?search=fell_back").json()["results"]
    assert item["is_partial"] and item["error"].startswith('Step "read" failed, and used its fallback')
    assert (item["steps"][0]["fell_back"], item["steps"][0]["output"]) == (True, "no bad")

    still = commands.retry(run)
    assert (still["status"], still["reused_rows"]) == ("partial", {"each": 1})
    model.answer, calls = refusing("nothing"), len(model.requests)
    retried = commands.retry(still)
    assert (retried["status"], retried["output"], len(model.requests)) == ("succeeded", ["<OK>", "<BAD>"], calls + 1)


def test_a_resumed_item_goes_on_from_its_fallback_and_a_child_that_used_one_is_run_again(commands, model):
    model.answer = refusing("bad")
    commands.publish("child", flow(llm("read", "bad", fallback=None)))
    run = commands.run(each(llm("own", "bad", fallback=0), subflow("sub", "child"), ask("ok", "?")), {"rows": [1]})
    model.answer = refusing("nothing")
    run = commands.answer(run, "yes")
    assert (run["status"], run["output"]) == ("partial", [{"0": 0, "1": None, "2": "yes"}])
    assert commands.answer(commands.retry(run), "yes")["output"] == [{"0": "BAD", "1": "BAD", "2": "yes"}]


FAILS = "{{ 1 // 0 }}"


@pytest.mark.parametrize(
    ("steps", "edges", "result"),
    [
        ([assign("s", a=FAILS) | {"fallback": {"a": 5}}, output("{{ a }}")], None, 5),
        ([loop("l", 1, text("t", FAILS), fallback=[7]), output("{{ loop_outputs }}")], None, [7]),
        ([step("sort", "s", items=FAILS, by="{{ item }}", fallback=[])], None, []),
        ([text("t", "x", guardrail="{{ output == 'y' }}", fallback="z")], None, "z"),
        ([branch("b", FAILS) | {"fallback": False}, output("no")], ["start -> b", "b:false -> result"], "no"),
        ([switch("w", FAILS, "a") | {"fallback": "a"}, output("A")], ["start -> w", "w:a -> result"], "A"),
    ],
)
def test_any_kind_of_step_can_fall_back(commands, steps, edges, result):
    run = commands.run(flow(*steps, edges=edges))
    assert (run["status"], run["output"]) == ("partial", result)


@pytest.mark.parametrize(
    "failing", [switch("w", FAILS, "a") | {"fallback": "b"}, text("t", FAILS, fallback="{{ [][1] }}")]
)
def test_a_fallback_that_cannot_be_used_fails_with_both_reasons(commands, failing):
    run = commands.run(flow(failing))
    assert run["status"] == "failed" and "zero" in run["error"] and "Its fallback cannot be used" in run["error"]


@pytest.fixture
def service(monkeypatch):
    monkeypatch.setenv("LOOPSTUDIO_HTTP_ALLOW", "127.0.0.1")
    with WebService() as service:
        service.answer = lambda request: Answer(b"Same.", headers={"X-Request": len(service.requests)})
        yield service


def sending(service, source, value, id="sending", **options):
    return loop(id, source, step("http", "send", url=service.url, method="POST", json=[value]), **options)


def sent(service):
    return [json.loads(request.body)[0] for request in service.requests if request.method == "POST"]


@pytest.mark.parametrize("collect", ["row", "name"])
def test_a_row_whose_page_was_fetched_again_is_not_sent_again(commands, service, collect):
    get = step("http", "get", url=f"{service.url}/{{{{ item.n }}}}")
    document = each(get, collect=collect, then=[sending(service, "{{ each }}", "{{ loop_index }}")])
    for _ in range(2):
        assert commands.run(document, {"rows": ROWS[:2]}, "--reuse")["status"] == "succeeded"
    assert (sent(service), len(service.requests)) == ([0, 1], 6)


def test_a_row_stays_the_same_row_whatever_an_earlier_loop_adds_to_it(commands, service):
    def document(step_id, note):
        send = sending(service, "{{ each }}", "{{ item.n }}")
        return each(text(step_id, note), collect="row", then=[send])

    commands.run(document("note", "old"), {"rows": [{"n": 1}]}, "--reuse")
    commands.run(document("renamed", "new"), {"rows": [{"n": 2}, {"n": 1}]}, "--reuse")
    assert sent(service) == [1, 2]


def test_a_group_that_gains_a_row_and_a_table_that_gains_a_column_send_nothing_again(commands, service):
    by = "{{ item.shop }}"
    document = flow(
        step("lookup", "joined", items="{{ rows }}", table="{{ shops }}", by=by, table_by=by),
        step("group", "groups", items="{{ joined }}", by=by),
        loop("each", "{{ groups }}", sending(service, "{{ item.items }}", "{{ item.n }}")),
        inputs={"rows": "list", "shops": "list"},
    )
    rows, shops = [{"n": n, "shop": "a"} for n in (1, 2)], [{"shop": "a", "town": "A"}, {"shop": "b", "note": "!"}]
    for count in 1, 2:
        commands.run(document, {"rows": rows[:count], "shops": shops[:count]}, "--reuse")
    assert sent(service) == [1, 2]


@pytest.mark.parametrize(("several", "sends"), [("fail", ["A", "A", "B"]), ("all", ["A", "A", "A", "B"])])
def test_a_cell_of_a_lookups_table_sends_again_only_the_requests_that_it_changes(commands, service, several, sends):
    by = "{{ item.shop }}"
    joined = step("lookup", "joined", items="{{ rows }}", table="{{ shops }}", by=by, table_by=by, several=several)
    document = flow(
        joined, sending(service, "{{ joined }}", "{{ item.town }}"), inputs={"rows": "list", "shops": "list"}
    )
    for n, town, stock in (1, "A", 5), (1, "A", 6), (2, "A", 6), (2, "B", 6):
        shops = [{"shop": "a", "town": town, "stock": stock}]
        commands.run(document, {"rows": [{"n": n, "shop": "a"}], "shops": shops}, "--reuse")
    assert sent(service) == sends


def test_an_approval_does_not_hold_for_another_draft_in_the_row(commands):
    def document(draft):
        return each(text("draft", draft), collect="row", then=[loop("review", "{{ each }}", ask("ok", "Send it?"))])

    run = commands.answer(commands.run(document("Hello"), {"rows": [{"n": 1}]}), "yes")
    assert commands.retry(run, document("Hello"), {"rows": [{"n": 1}]})["status"] == "succeeded"
    assert commands.retry(run, document("Get lost"), {"rows": [{"n": 1}]})["status"] == "waiting"


@pytest.mark.parametrize(
    ("template", "results"),
    [
        ("<{{ item.half }}>", [None, "<6>"]),
        ("{{ item.half | default('-') }}", ["-", "6"]),
        ("{{ item.half or 'none' }}", ["none", "6"]),
        ("{{ item.n }}", ["0", "1"]),
    ],
)
def test_a_row_that_failed_in_one_loop_is_not_done_in_the_next_if_that_needs_its_result(commands, template, results):
    ordered = step("sort", "ordered", items="{{ each }}", by="{{ item.n }}")
    again = loop("again", "{{ ordered }}", text("say", template), on_error="continue")
    document = each(text("half", "{{ 6 // item.n }}"), collect="row", on_error="continue", then=[ordered, again])
    run = commands.run(document, {"rows": ROWS[:2]})
    assert run["output"] == results
    assert all('failed in the loop "Each"' in failure["error"] for failure in run["variables"]["loop_errors"])


def test_no_call_is_paid_for_a_group_that_is_only_a_failed_row(commands, model):
    groups = step("group", "groups", items="{{ each }}", by="{{ item.half }}")
    again = loop("again", "{{ groups }}", llm("sum", "{{ item.count }}"), on_error="continue")
    document = each(text("half", "{{ 6 // item.n }}"), collect="row", on_error="continue", then=[groups, again])
    run = commands.run(document, {"rows": ROWS[:2]})
    assert (run["output"], model.prompts) == ([None, "re: 1"], ["1"])
    assert "no key to be grouped by" in run["variables"]["loop_errors"][0]["error"]


def test_putting_a_loop_or_a_key_before_a_request_sends_nothing_again(commands, service):
    rows, get = {"rows": [{"n": 1, "note": None}]}, step("http", "get", url=service.url)
    commands.run(flow(sending(service, "{{ rows }}", "{{ item.n }}"), inputs={"rows": "list"}), rows, "--reuse")
    for options in {}, {"key": "{{ item.n }}"}:
        send = sending(service, "{{ each }}", "{{ item.n }}", **options)
        assert commands.run(each(get, collect="row", then=[send]), rows, "--reuse")["status"] == "succeeded"
    assert sent(service) == [1]


def test_an_equal_request_is_sent_for_a_group_of_other_rows(commands, service):
    groups = step("group", "groups", items="{{ rows }}", by="{{ item.shop }}")
    document = flow(groups, sending(service, "{{ groups }}", "{{ item.key }}"), inputs={"rows": "list"})
    for invoice in 1, 1, 2:
        commands.run(document, {"rows": [{"shop": "a", "invoice": invoice}]}, "--reuse")
    assert sent(service) == ["a", "a"]


def test_flattened_results_are_told_apart_by_their_values(commands, service):
    for names in ["ann"], ["abe", "ann"]:
        parts = step("flatten", "parts", items="{{ each }}", field="got.names")
        later = [parts, sending(service, "{{ parts }}", "{{ item.got.names }}")]
        commands.run(each(assign("got", names=names), collect="row", then=later), {"rows": [{"n": 1}]}, "--reuse")
    assert sent(service) == ["ann", "abe"]


def test_an_approval_does_not_hold_for_a_changed_cell_that_a_later_loop_sends(commands, service):
    later = [sending(service, "{{ each }}", "{{ item.amount }}")]
    document = each(ask("ok", "{{ item.n }}?"), key="{{ item.n }}", collect="row", then=later)
    commands.answer(commands.run(document, {"rows": [{"n": 1, "amount": 10}]}, "--reuse"), "yes")
    again = commands.run(document, {"rows": [{"n": 1, "amount": 9999}]}, "--reuse")
    assert (again["status"], sent(service)) == ("waiting", [10])


def test_a_row_that_failed_in_an_inner_loop_or_lies_in_a_batch_is_not_done_either(commands):
    half = loop("inner", "{{ item }}", text("half", "{{ 6 // item }}"), collect="row", on_error="continue")
    parts = step("flatten", "parts", items="{{ each }}")
    for template, size, results in ("{{ item.half }}", None, [None, "6"]), ("{{ item[0].half }}", 1, [None, "6"]):
        again = loop("again", "{{ parts }}", text("say", template), on_error="continue", batch_size=size)
        assert commands.run(each(half, then=[parts, again]), {"rows": [[0, 1]]})["output"] == results


def test_a_step_named_like_a_field_of_a_reply_does_not_uncover_its_cookies(commands):
    reply = {"status": 200, "headers": {"set-cookie": "sid=1"}, "body": "x"}
    run = commands.run(each(text("status", "up"), collect="row"), {"rows": [reply]})
    assert run["output"] == [{"status_2": 200, "body": "x", "status": "up"}]
