"""What a service is sent after a correction, and after it is taken back."""

import json
from functools import partial

import pytest

from tests.flows import ask, each, flow, llm, loop, step, subflow, text
from tests.sample_files import workbook
from tests.studio.correcting import ROWS, Page, labels, tagging
from tests.web_service import Answer, WebService


@pytest.fixture(autouse=True)
def always_bug(model):
    model.answer = lambda prompt: '{"label": "bug"}'


@pytest.fixture
def page(editor):
    return lambda run: Page(editor, run)


@pytest.fixture
def service(monkeypatch):
    with WebService() as service:
        monkeypatch.setenv("LOOPSTUDIO_HTTP_ALLOW", service.url.removeprefix("http://"))
        yield service


def posting(service, label, id="send"):
    return step("http", id, method="POST", url=service.url, json={"label": label})


def sending(service, *before_sending, **settings):
    send = posting(service, "{{ tag.label }}")
    return each(llm("tag", "{{ item.text }}", schema=labels("bug", "idea")), *before_sending, send, **settings)


def sent(service):
    return [json.loads(request.body)["label"] for request in service.requests]


@pytest.mark.parametrize("where", ["row", "later loop", "child"])
def test_the_service_is_told_of_a_correction_once_and_again_when_it_is_taken_back(commands, page, service, where):
    tag, send = llm("tag", "{{ item.text }}", schema=labels("bug", "idea")), partial(posting, service)
    commands.publish("child", flow(send("{{ label }}"), inputs={"label": "text"}))
    document = {
        "row": sending(service),
        "later loop": each(
            tag, collect="row", key="{{ item.id }}", then=[loop("next", "{{ each }}", send("{{ item.tag.label }}"))]
        ),
        "child": each(tag, subflow("call", "child", label="{{ tag.label }}")),
    }[where]
    run = commands.run(document, {"rows": ROWS[:2]})
    saved = page(run).correct(0, "idea")
    run = commands.json("retry", commands.json("retry", run["id"])["id"])
    page(run).take_back(saved)
    commands.json("retry", commands.json("retry", run["id"])["id"])
    assert sent(service) == ["bug", "bug", "idea", "bug"]


def test_a_correction_repeats_no_request_that_it_has_no_part_in(commands, page, service):
    tag = llm("tag", "{{ item.text }}", schema=labels("bug", "idea"))
    groups = step("group", "groups", items="{{ each }}", by="{{ item.tag.label }}")
    pay = loop(
        "teams", "{{ groups }}", loop("members", "{{ item.items }}", posting(service, "{{ item.id }}", id="pay"))
    )
    each_row = loop("each", "{{ rows }}", posting(service, "{{ note }}"), tag, collect="row")
    document = flow(each_row, groups, pay, inputs={"rows": "list", "note": "text"})
    for note in "AB":
        run = commands.run(document, {"rows": ROWS[:2], "note": note}, "--reuse")
    page(run).correct(0, "idea")
    assert commands.run(document, {"rows": ROWS[:2], "note": "A"}, "--reuse")["loops"]["teams"]["total"] == 2
    assert sent(service) == ["A", "A", 1, 2, "B", "B"]


def test_nothing_is_sent_from_a_flagged_correction_until_it_is_saved_again(commands, page, service):
    document = sending(service, key="{{ item.id }}", on_error="continue")
    page(commands.run(document, {"rows": ROWS[:1]})).correct(0, "idea")
    run = commands.run(document, {"rows": [ROWS[0] | {"text": "new"}]}, "--reuse")
    assert '"text" changed after "tag" was corrected' in page(run).sheet("error")[0][0]
    assert sent(service) == ["bug"]
    page(run).correct(0, "idea")
    assert (commands.json("retry", run["id"])["status"], sent(service)) == ("succeeded", ["bug", "idea"])


def test_an_answer_that_was_overruled_is_not_sent_when_the_correction_no_longer_fits(commands, page, service):
    document = sending(service)
    page(commands.run(document, {"rows": ROWS[:1]})).correct(0, "idea")
    document["nodes"][2]["config"]["schema"] = labels("bug", "wish")
    run = commands.run(document, {"rows": ROWS[:1]}, "--reuse")
    assert sent(service) == ["bug"] and page(run).counts("flagged") == (1,)
    document["nodes"][3]["config"]["json"]["again"] = True
    run = commands.run(document, {"rows": ROWS[:1]}, "--reuse")
    assert sent(service) == ["bug"] and "no longer fits" in run["error"]
    page(run).correct(0, "wish")
    assert (commands.json("retry", run["id"])["status"], sent(service)) == ("succeeded", ["bug", "wish"])


def test_a_row_sends_nothing_if_it_was_corrected_while_it_waited(commands, page, service):
    first = commands.run(tagging(), {"rows": ROWS[:2]})
    document = sending(service, ask("ok", "{{ item.id }}"), on_error="continue", concurrency=2)
    run = commands.run(document, {"rows": ROWS[:2]}, "--reuse")
    page(first).correct(0, "idea")
    page(first).correct(1)
    run = commands.answer(commands.answer(run, "yes", "1"), "yes", "2")
    assert (page(run).sheet("status"), sent(service)) == ([("failed",), ("succeeded",)], ["bug"])
    commands.answer(commands.json("retry", run["id"]), "yes")
    assert sent(service) == ["bug", "idea"]


def test_a_waiting_run_sends_nothing_from_before_a_correction(commands, page):
    tag = llm("tag", "{{ item }}", schema=labels("bug", "idea"))
    send = loop("send", "{{ each }}", ask("tell", "It is {{ item.label }}"))
    run = commands.run(each(tag, then=[ask("go", "Send?"), send]), {"rows": ["a"]})
    page(run).correct(0, "idea")
    paused = commands.answer(run, "yes")
    assert paused["status"] == "paused" and "Retry the run to go on with the corrections" in paused["reason"]
    assert page(run).get("corrections")["stale_ahead"]
    asked = commands.answer(commands.json("retry", run["id"]), "yes")
    assert [each["question"] for each in asked["asks"]] == ["It is idea"]


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        (("xlsx", 2.5), ("csv", "2.50"), True),
        (("csv", "2.50"), ("xlsx", 2.5), True),
        (("csv", '"$1,200.00"'), ("xlsx", 1200), True),
        (("xlsx", 2.5), ("csv", "2.51"), False),
        (("xlsx", 7), ("csv", "007"), False),
        (("csv", "1.10"), ("csv", "1.1"), False),
        (("csv", "1.10"), ("csv", "1.100"), False),
        (("xlsx", "1.1"), ("xlsx", "1.10"), False),
        (("xlsx", "1.1"), ("csv", "1.10"), False),
        (("csv", "1.10"), ("xlsx", "1.1"), False),
    ],
)
@pytest.mark.parametrize("is_joined", [False, True])
def test_a_workbooks_number_is_the_same_cell_in_any_spelling(commands, page, service, is_joined, one, other, is_same):
    tag = llm("tag", "{{ item.text }} {{ item.cell }}", schema=labels("bug", "idea"))
    table = "{{ [{'text': 'a', 'team': 'fix'}] }}"
    join = step("lookup", "joined", items="{{ rows }}", table=table, by="{{ item.text }}", table_by="{{ item.text }}")
    rows = "{{ joined }}" if is_joined else "{{ rows }}"
    steps = join, loop("each", rows, posting(service, "{{ item.text }}"), tag, collect="last")
    document = commands.file(flow(*steps, inputs={"rows": "list"}))

    def run(kind, cell):
        data = (
            workbook(["id", "text", "cell"], [1, "a", cell]) if kind == "xlsx" else f"id,text,cell\n1,a,{cell}".encode()
        )
        return commands.json("run", document, "--file", f"rows={commands.file(data, f'.{kind}')}", "--reuse")

    page(run(*one)).correct(0, "idea")
    later = run(*other)
    assert later["output"] == [{"label": "idea" if is_same else "bug"}]
    assert page(later).counts("corrected", "flagged") == (int(is_same), 0)
    assert sent(service) == ["a"] * (1 if is_same else 2)


SAYING = llm("tag", "{{ item.text }}", schema=labels("bug", "idea")), text("say", "{{ item.id }}{{ tag.label }}")
TABLE = "{{ [{'kind': 'bug', 'team': 'fix'}, {'kind': 'idea', 'team': 'plan'}] }}"
GROUPS = step("group", "made", items="{{ each }}", by="{{ item.tag.label }}")
MEMBERS = "{{ item.key }}:{{ item['items'] | map(attribute='id') | join }}"
LOOKUP = step("lookup", "made", items="{{ each }}", table=TABLE, by="{{ item.tag.label }}", table_by="{{ item.kind }}")
RESHAPED = text("made", "{{ each | tojson }}")


@pytest.mark.parametrize(
    ("collect", "between", "settings", "request_", "first", "corrected", "taken_back"),
    [
        ("last", None, {}, "{{ item }}", ["1bug", "2bug"], ["1idea"], ["1bug"]),
        ("last", RESHAPED, {}, "{{ item }}", ["1bug", "2bug"], ["1idea"], ["1bug"]),
        ("last", None, {"batch_size": 2}, "{{ item | join }}", ["1bug2bug"], ["1idea2bug"], ["1bug2bug"]),
        ("row", None, {"batch_size": 1}, "{{ item[0].say }}", ["1bug", "2bug"], ["1idea"], ["1bug"]),
        ("row", GROUPS, {}, MEMBERS, ["bug:12"], ["idea:1", "bug:2"], ["bug:12"]),
        ("row", LOOKUP, {}, "{{ item.id }}{{ item.team }}", ["1fix", "2fix"], ["1plan"], ["1fix"]),
    ],
    ids=["last", "reshaped", "batch of entries", "batch of rows", "groups", "lookup"],
)
def test_a_take_back_reaches_the_service_though_the_item_changes_with_the_value(
    commands, page, service, collect, between, settings, request_, first, corrected, taken_back
):
    send = loop("next", "{{ made }}" if between else "{{ each }}", posting(service, request_), **settings)
    document = each(*SAYING, collect=collect, then=[between, send] if between else [send])
    run = commands.run(document, {"rows": ROWS[:2]})
    saved = page(run).correct(0, "idea")
    run = commands.json("retry", run["id"])
    page(run).take_back(saved)
    commands.json("retry", commands.json("retry", run["id"])["id"])
    assert sent(service) == [*first, *corrected, *taken_back]


def test_a_take_back_reaches_a_child_flow_that_is_handed_an_entry(commands, page, service):
    commands.publish("child", flow(posting(service, "{{ label }}"), inputs={"label": "text"}))
    send = loop("next", "{{ each }}", subflow("call", "child", label="{{ item }}"))
    run = commands.run(each(*SAYING, collect="last", then=[send]), {"rows": ROWS[:2]})
    saved = page(run).correct(0, "idea")
    run = commands.json("retry", run["id"])
    page(run).take_back(saved)
    commands.json("retry", commands.json("retry", run["id"])["id"])
    assert sent(service) == ["1bug", "2bug", "1idea", "1bug"]


def test_a_take_back_sends_only_its_own_row_again_in_a_list_that_gains_and_loses_rows(commands, page, service):
    kept = step("filter", "kept", items="{{ each }}", **{"if": "{{ item != without }}"})
    steps = loop("each", "{{ rows }}", *SAYING, collect="last"), kept
    send = loop("next", "{{ kept }}", posting(service, "{{ item }}"))
    document = flow(*steps, send, inputs={"rows": "list", "without": "text"})

    def run(*ids, without="none"):
        before = len(sent(service))
        ran = commands.run(document, {"rows": [{"id": id, "text": "a"} for id in ids], "without": without}, "--reuse")
        return ran, sent(service)[before:]

    first, _ = run(1, 2, 3)
    saved = page(first).correct(0, "idea")
    assert run(4, 1, 2)[1] == ["4bug", "1idea"]
    page(first).take_back(saved)
    assert run(2, 1, 4, 5)[1] == ["1bug", "5bug"]

    assert run(6)[1] == ["6bug"]
    assert run(1, 2, 3, 7, without="2bug")[1] == ["7bug"]
    page(first).correct(0)
    assert run(1, 2, 3, 7)[1] == []


def test_a_retry_sends_a_take_back_from_a_step_after_the_loop(commands, page, service):
    then = [posting(service, "{{ each | join }}"), posting(service, "{{ each | length }}", id="count")]
    run = commands.run(each(*SAYING, collect="last", then=then), {"rows": ROWS[:1]})
    saved = page(run).correct(0, "idea")
    run = commands.json("retry", run["id"])
    page(run).take_back(saved)
    commands.json("retry", commands.json("retry", run["id"])["id"])
    assert sent(service) == ["1bug", 1, "1idea", "1bug"]


@pytest.mark.parametrize(("status", "then"), [(500, ["1bug"]), (422, [])])
@pytest.mark.parametrize("where", ["row", "later loop"])
def test_a_take_back_is_sent_after_a_failure_that_is_no_refusal(commands, page, service, where, status, then):
    service.answer = lambda request: Answer(b"", status=status if b"idea" in request.body else 200)
    send = posting(service, "{{ say }}" if where == "row" else "{{ item }}") | {"max_retries": 0}
    later = {"then": [loop("next", "{{ each }}", send)], "collect": "last"}
    run = commands.run(each(*SAYING, send) if where == "row" else each(*SAYING, **later), {"rows": ROWS[:2]})
    saved = page(run).correct(0, "idea")
    run = commands.json("retry", commands.json("retry", run["id"])["id"])
    page(run).take_back(saved)
    assert commands.json("retry", run["id"])["status"] == "succeeded"
    assert sent(service) == ["1bug", "2bug", "1idea", "1idea", *then]
    assert len({request.headers["Idempotency-Key"] for request in service.requests}) == len(service.requests)
