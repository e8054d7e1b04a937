"""Whoever takes each run's new rows elsewhere misses none, and gets none twice."""

import csv
import io
import json
import uuid

import pytest
from asgiref.sync import async_to_sync
from django.db import connection
from django.test.utils import CaptureQueriesContext
from python_calamine import CalamineWorkbook

from studio.execution.starting.run_requests import TriggerEvent, record
from studio.operations.retention.pruning import Pruning
from studio.runs.models import Run
from studio.runs.new_rows import EarlierRows
from studio.runs.outline import outline_of
from studio.triggers.events import checked_request, fire
from studio.triggers.models import Trigger
from tests.flows import ask, assign, branch, checkpoint, each, flow, llm, loop, output, step, subflow, text
from tests.model_server import Reply
from tests.product import eventually
from tests.web_service import Answer, WebService

SAY = llm("say", "{{ item }}")
ABOUT = llm("say", "{{ item.text }}")


@pytest.fixture
def refused(model):
    """The prompts that the model refuses."""
    prompts = set()
    model.answer = lambda prompt: Reply(400, "No.") if prompt in prompts else f"re: {prompt}"
    return prompts


@pytest.fixture
def web(monkeypatch):
    with WebService() as service:
        monkeypatch.setenv("LOOPSTUDIO_HTTP_ALLOW", service.url.removeprefix("http://"))
        yield service


@pytest.fixture
def new(editor):
    """The paths of a run's new rows, once every view of it is seen to agree."""

    def new(run, loop="each"):
        def get(route, **query):
            return editor.get(f"/api/runs/{run['id']}/{route}/", {"loop": loop, **query}).json()

        found, unchanged, done = (get("rows", status=status) for status in ("new", "unchanged", "succeeded"))
        assert done["count"] == found["count"] + unchanged["count"] == run["loops"][loop]["succeeded"]
        assert unchanged["count"] == get("map")["unchanged"] == run["unchanged_rows"].get(loop, 0)
        return [row["iteration"] if row["iteration"][1:] else row["iteration"][0] for row in found["results"]]

    return new


@pytest.fixture
def job(commands, editor, refused):
    """Publishes a flow with a webhook that reuses, and gives the function that fires it with some rows."""

    def job(document, **settings):
        address = f"/api/flows/{editor.post('/api/flows/', {'document': document}).json()['id']}/"
        editor.post(f"{address}publish/")
        made = editor.post(f"{address}triggers/", {"kind": "webhook", "reuse": True, **settings})
        assert made.status_code == 201, made.text

        def call(rows):
            run, _ = fire(Trigger.objects.get(pk=made.json()["id"]), uuid.uuid4().hex, {"rows": list(rows)})
            return finish(commands, run.pk)

        call.address = address
        return call

    return job


def finish(commands, run_id):
    Run.objects.filter(pk=run_id).update(supervised=False)
    return commands.json("resume", run_id)


def download(editor, run, route="export", **query):
    answer = editor.get(f"/api/runs/{run['id']}/{route}/", {"status": "new", "format": "jsonl", **query})
    assert answer.status_code == 200, answer.text

    async def content():
        return b"".join([piece async for piece in answer.streaming_content])

    return answer, async_to_sync(content)()


def lines(editor, run, route="export", **query):
    return [json.loads(line) for line in download(editor, run, route, **query)[1].splitlines()]


def test_the_run_and_its_trigger_count_the_new_rows_and_every_format_holds_them_alone(job, commands, editor, new):
    call = job(each(SAY))
    assert call("ab")["new_rows"] == {"loop": "each", "new": 2, "unchanged": 0}
    run = call("cbda")
    assert (new(run), run["new_rows"]) == ([0, 2], {"loop": "each", "new": 2, "unchanged": 2})
    assert editor.get(f"{call.address}triggers/").json()["triggers"][0]["last_run"]["new_rows"] == run["new_rows"]

    wanted = [["c", "re: c"], ["d", "re: d"]]
    for format in "csv", "plain-csv":
        rows = csv.reader(io.StringIO(download(editor, run, format=format)[1].decode("utf-8-sig")))
        assert [row[:2] for row in rows][1:] == wanted
    answer, book = download(editor, run, format="xlsx")
    assert [row[:2] for row in CalamineWorkbook.from_filelike(io.BytesIO(book)).get_sheet_by_index(0).to_python()][
        1:
    ] == wanted
    assert "-run-2-new.xlsx" in answer["Content-Disposition"]
    commands.json("export", run["id"], "--status", "new", "--output", path := commands.folder / "new.jsonl")
    assert [json.loads(line)["item"] for line in path.read_text().splitlines()] == ["c", "d"]
    assert lines(editor, call("abcd")) == []


def test_a_run_that_does_not_reuse_compares_nothing_but_is_compared_with(job, editor, new):
    call = job(each(text("say", "{{ item }}")), reuse=False)
    call("a")
    assert (new(run := call("ab")), run["new_rows"]) == ([0, 1], None)
    Trigger.objects.update(reuse=True)
    assert new(call("abc")) == [2]


def test_a_row_is_new_though_its_result_was_paid_for_before(job, commands, editor, model, new):
    call = job(each(ABOUT))
    old, twin, tried = {"id": 1, "text": "a"}, {"id": 2, "text": "a"}, {"id": 3, "text": "t"}
    call([old])
    for terms in {"trial": 1}, {}:
        by_hand = editor.post(f"{call.address}runs/", {"inputs": {"rows": [tried]}, "reuse": True, **terms}).json()
        assert (finish(commands, by_hand["id"])["new_rows"] is None) is bool(terms)
    run = call([twin, tried])
    assert (new(run), run["reused_rows"], model.prompts) == ([0, 1], {"each": 2}, ["a", "t"])


def test_a_second_copy_is_new_and_so_is_a_row_that_changes_back(job, new):
    call = job(each(SAY))
    call("ab")
    assert [new(call(rows)) for rows in ("aba", "aca", "aba")] == [[2], [1], [1]]


@pytest.mark.parametrize(("key", "after_export"), [({}, [0, 1, 2]), ({"key": "{{ item.id }}"}, [])])
def test_a_column_that_no_step_reads_counts_but_for_an_exports_date_beside_a_key(job, model, new, key, after_export):
    model.answer = lambda prompt: "the same"
    call = job(each(ABOUT, **key))

    def sheet(day, texts="abc", **last):
        rows = [{"id": id, "Text": text, "to": "here", "due": f"2026-05-0{id + 1}"} for id, text in enumerate(texts)]
        rows[-1] |= last
        return [row | {"exported": f"2026-03-{day}"} for row in rows]

    call(sheet(13))
    assert new(call(sheet(20))) == after_export
    assert new(call(sheet(20, "axc"))) == [1]
    assert new(call(sheet(20, "axc", to="there"))) == [2]
    assert new(call(sheet(27, "axc", to="there", due="2026-06-01"))) == (after_export or [2])
    assert new(call([row | {"to": "elsewhere"} for row in sheet(27, "axc", due="2026-06-01")])) == [0, 1, 2]


def test_rows_without_a_call_are_compared_like_any(job, new):
    edges = ["each:body -> any", "any:true -> say", "say -> each", "any:false -> each"]
    for document in each(branch("any", "{{ item != '-' }}"), SAY, edges=edges), each(text("say", "{{ item }}")):
        call = job(document)
        call("a-")
        assert new(call("-ba")) == [1]


def test_a_page_that_is_fetched_for_each_row_counts_only_by_the_results(job, web, new):
    prices = {"/a": 1, "/b": 2}
    web.answer = lambda request: Answer(
        {"price": prices[request.path], "at": len(web.requests)}, headers={"X-Request": len(web.requests)}
    )
    call = job(each(step("http", "page", url=web.url + "/{{ item }}"), llm("say", "{{ page.body.price }}")))
    call("ab")
    prices["/b"] = 3
    assert new(call("ab")) == [1]

    web.answer = lambda request: Answer(prices[request.path], headers={"X-Request": len(web.requests)})
    call = job(each(step("http", "page", url=web.url + "/{{ item }}")))
    call("ab")
    prices["/a"] = 4
    assert new(call("ab")) == [0]


def test_the_rows_of_fetched_pages_stay_the_same_rows_under_other_headers(job, web, new):
    words = ["a"]
    web.answer = lambda request: Answer({"rows": [{"text": w} for w in words]}, headers={"X-N": len(web.requests)})
    listed = step("flatten", "listed", items="{{ each }}", field="page.body.rows")
    later = loop("later", "{{ listed }}", ABOUT)
    call = job(each(step("http", "page", url=web.url + "/{{ item }}"), then=[listed, later], collect="row"))
    call("1")
    words = ["b", "a"]
    assert new(call("1"), "later") == [0]


def test_a_running_total_does_not_make_the_rows_after_a_new_one_new(job, new):
    body = text("twice", "{{ item * 2 }}"), assign("add", total="{{ total + item }}")
    call = job(flow(assign("zero", total=0), loop("each", "{{ rows }}", *body), inputs={"rows": "list"}))
    call([1, 2])
    assert new(call([7, 1, 2])) == [0]


def test_a_row_is_new_when_it_first_succeeds_and_not_again_after_a_failure(job, web, new):
    down = {"/b"}
    web.answer = lambda request: Answer("page", 404 if request.path in down else 200)
    call = job(each(step("http", "page", url=web.url + "/{{ item }}"), on_error="continue"))
    assert new(call("ab")) == [0]
    down = {"/a"}
    assert [new(call("ab")), new(call("ab"))] == [[1], []]
    down = set()
    assert new(call("ab")) == []


def test_a_run_that_failed_was_cancelled_or_had_no_rows_changes_nothing(job, editor, refused, new):
    call = job(each(SAY))
    call("a")
    refused.add("c")
    assert call("abc")["status"] == "failed"
    Run.objects.filter(pk=call("abd")["id"]).update(status="cancelled")
    call("")
    refused.clear()
    assert new(call("abcd")) == [1, 2, 3]


def test_a_retry_has_the_new_rows_of_its_run_and_takes_its_place(job, commands, refused, new):
    call = job(each(SAY, on_error="continue"))
    call("a")
    refused.add("c")
    partial = call("abc")
    refused.clear()
    retry = commands.retry(partial)
    assert (new(partial), new(retry), new(call("abcd"))) == ([1], [1, 2], [3])
    assert (new(commands.retry(retry)), new(call("abcde"))) == ([1, 2], [4])


def test_each_trigger_has_its_own_last_run(job, commands, editor, new):
    call = job(each(SAY))
    call("a")
    other = editor.post(f"{call.address}triggers/", {"kind": "webhook", "reuse": True}).json()
    run, _ = fire(Trigger.objects.get(pk=other["id"]), "1", {"rows": ["a", "b"]})
    assert (new(finish(commands, run.pk)), new(call("ab"))) == ([0, 1], [1])


def test_each_person_has_their_own_last_run_of_a_form(job, commands, django_user_model, new):
    job(each(SAY), kind="form")
    form = Trigger.objects.get()

    def fill_in(name, rows):
        user, _ = django_user_model.objects.get_or_create(username=name)
        event = TriggerEvent(form.pk, f"form {uuid.uuid4()}", form.flow.published, lambda: None)
        run = record(checked_request(form, {"rows": list(rows)}), form.flow, user=user, trigger_event=event)
        return new(finish(commands, run.pk))

    assert [fill_in("ann", "a"), fill_in("bo", "ab"), fill_in("ann", "ab")] == [[0], [0, 1], [1]]


def test_a_later_loop_sees_what_an_earlier_one_changed_or_kept_from_it(job, web, new):
    pages = {"/a": "1", "/b": "2", "/c": "3"}
    web.answer = lambda request: Answer(pages.get(request.path), 200 if request.path in pages else 404)
    fetch = step("http", "page", url=web.url + "/{{ item }}")
    found = step("filter", "found", items="{{ each }}", **{"if": "{{ item.page != none }}"})
    later = loop("later", "{{ found }}", text("note", "seen"))
    call = job(each(fetch, then=[found, later], collect="row", on_error="continue"))
    call("abc")
    pages = {"/a": "1", "/c": "changed"}
    assert new(call("abc"), "later") == [1]
    pages["/b"] = "2"
    assert (new(run := call("abc"), "later"), run["new_rows"]["loop"]) == ([], "later")


def test_an_inner_row_is_not_new_again_after_its_outer_item_failed(job, web, new):
    lists = {"/x": ["a", "b"], "/y": ["c"]}
    web.answer = lambda request: Answer(lists.get(request.path), 200 if request.path in lists else 404)
    inner = loop("inner", "{{ page.body }}", llm("say", "{{ word }}"), loop_var="word")
    call = job(each(step("http", "page", url=web.url + "/{{ item }}"), inner, on_error="continue"))
    call("xy")
    lists = {"/x": ["d", "a", "b"]}
    assert (new(run := call("xy")), new(run, "inner")) == ([0], [[0, 0]])
    lists["/y"] = ["c"]
    assert (new(run := call("xy")), new(run, "inner")) == ([], [])


@pytest.mark.parametrize("wait", [True, False])
def test_a_row_with_a_child_run_is_compared_and_the_child_is_not(job, commands, new, wait):
    commands.publish("Child", flow(loop("inner", "{{ [word] }}", SAY), inputs={"word": "text"}))
    call = job(each(subflow("child", "Child", wait=wait, word="{{ item }}"), then=[checkpoint("all")]))
    call("a")
    assert new(call("ba")) == [0]
    assert [run.unchanged_rows for run in Run.objects.exclude(parent=None)] == [{}, {}]


def test_runs_by_hand_and_batches_are_compared_also_after_a_loop_is_renamed(commands, new):
    commands.run(each(SAY), {"rows": ["a"]})
    renamed = flow(loop("all", "{{ rows }}", llm("tell", "{{ item }}")), inputs={"rows": "any"})
    assert new(commands.run(renamed, {"rows": ["b", "a"]}, "--reuse"), "all") == [0]
    document = commands.file(flow(llm("say", "{{ word }}"), inputs={"word": "text"}))
    for words in "x", "xy":
        batch = commands.json("batch", document, commands.file([{"word": word} for word in words]), "--reuse")
    assert Run.objects.latest("number").unchanged_rows == {"each_row": 1}, batch


def test_rows_that_wait_or_whose_loop_is_tried_again_are_counted_once(job, commands, model, new):
    call = job(each(SAY, ask("ok", "{{ item }}?"), concurrency=2))
    commands.answer(call("a"), "yes")
    assert new(commands.answer(call("ba"), "yes")) == [0]

    call = job(each(SAY, max_retries=1) | {"name": "Again"})
    call("ab")
    answers = iter([Reply(400, "No."), "fine"])
    model.answer = lambda prompt: next(answers)
    assert new(call("abc")) == [2]


def test_the_counts_are_live_and_right_after_a_crash(product, gate):
    product.run(each(SAY), {"rows": ["a", "b", "c"]})
    process, run_id = product.begin(each(SAY), {"rows": ["a", "b", "hold", "c"]}, "--reuse")
    with process:
        eventually(lambda: product.sql("SELECT 1 FROM runs_run WHERE unchanged_rows = '{\"each\":2}'"))
        process.kill()
    gate.open()
    assert product.json("resume", run_id)["new_rows"] == {"loop": "each", "new": 1, "unchanged": 3}


def test_erasing_all_but_the_last_run_makes_no_row_new(job, new):
    call = job(each(SAY))
    first = call("ab")
    second = call("abc")
    Run.objects.filter(pk=first["id"]).update(finished_at="2020-01-01T00:00Z")
    assert Pruning(30).perform().runs == 1
    assert (new(second), new(call("abcd"))) == ([2], [3])


@pytest.mark.parametrize(
    ("then", "wanted"),
    [
        ([], ["b", "a", "c"]),
        ([step("sort", "list", items="{{ each }}", by="{{ item.say }}")], ["a", "b", "c"]),
        ([step("dedupe", "list", items="{{ each }}", by="{{ item.say }}")], ["b", "c"]),
        ([step("split", "list", items="{{ each }}", field="say", size=3, overlap=0)], None),
    ],
)
def test_a_list_of_the_loops_rows_downloads_its_new_ones_alone(job, commands, editor, refused, then, wanted):
    call = job(each(SAY, then=then, collect="row", on_error="continue"))
    call("az")
    refused.add("f")
    run = call("zabafc")
    found = [line["item"] for line in lines(editor, run, "value/export")]
    assert found == wanted if wanted else set(found) == {"a", "b", "c"}
    assert editor.get(f"/api/runs/{run['id']}/value/").json()["sheet"]["has_unchanged"]
    commands.json("export", run["id"], "--result", "--status", "new", "--output", path := commands.folder / "new.jsonl")
    assert [json.loads(line)["item"] for line in path.read_text().splitlines()] == found


def test_an_unchanged_row_opens_like_any_other(job, editor):
    call = job(each(SAY))
    call("a")
    item = f"/api/runs/{call('ab')['id']}/item/"
    assert [editor.get(item, {"loop": "each", "iteration": at}).status_code for at in range(3)] == [200, 200, 404]


def test_a_list_that_is_no_loops_rows_refuses_to_be_narrowed(job, editor):
    run = job(each(SAY, then=[output(["x"])]))("a")
    answer = editor.get(f"/api/runs/{run['id']}/value/export/", {"status": "new"})
    assert (answer.status_code, "Download the loop's items" in answer.json()["error"]) == (400, True)


@pytest.mark.one_machine
def test_an_earlier_row_is_found_by_an_index(job):
    """PostgreSQL uses no index for so few rows."""
    call = job(each(SAY))
    call("a")
    run = Run.objects.get(pk=call("a")["id"])
    earlier = EarlierRows(run, outline_of(run))
    with CaptureQueriesContext(connection) as queries:
        earlier.unchanged("each", {"one": "", "two": ""})
    with connection.cursor() as cursor:
        plans = [str(cursor.execute(f"EXPLAIN QUERY PLAN {query['sql']}").fetchall()) for query in queries]
    assert "runs_by_series" in plans[0] and "items_by_identity (run_id=? AND identity=?)" in plans[1]


POST = step("http", "post", method="POST", url="https://crm.example.com/")


@pytest.mark.parametrize(
    ("document", "only_new", "every_row"),
    [
        (each(SAY), [], []),
        (flow(loop("each", 3, llm("say", "A joke"))), ["no loop over a list"], []),
        (each(SAY, batch_size=5), ["in batches"], []),
        (flow(loop("pages", 3, loop("each", "{{ [1] }}", SAY))), ["next page"], []),
        (each(POST), ["Identify rows by"], ["sends again"]),
        (each(subflow("child", "Sender")), ["Identify rows by"], ["sends again"]),
        (each(POST, key="{{ item.id }}"), [], ["sends again"]),
        (each(SAY, then=[POST]), [], []),
    ],
)
def test_the_choice_comes_with_what_would_surprise_in_this_flow(editor, document, only_new, every_row):
    for published in flow(POST, name="Sender"), document:
        address = f"/api/flows/{editor.post('/api/flows/', {'document': published}).json()['id']}/"
        assert editor.post(f"{address}publish/").status_code == 200
    warnings = editor.get(f"{address}triggers/").json()["reuse_warnings"]
    for words, said in (only_new, warnings["only_new"]), (every_row, warnings["every_row"]):
        assert len(words) == len(said) and all(map(str.__contains__, said, words))
