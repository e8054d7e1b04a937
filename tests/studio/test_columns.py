"""The choice of columns: how it is kept with the flow, and what the downloads make of it."""

import csv
import io
import json
from datetime import date

import pytest
from asgiref.sync import async_to_sync

from studio.flows.models import Flow
from studio.reports.items import export
from studio.reports.items.cell_text import readable
from tests.flows import assign, branch, each, llm, loop, step, text
from tests.model_server import Reply
from tests.studio.test_files_out import exported
from tests.studio.test_unnesting import FILE, rows_of
from tests.web_service import Answer, WebService

ROWS = {"rows": [{"id": 1, "name": "Ada"}, {"id": 2, "name": "Bo"}]}
GREETING = each(text("greet", "Hi {{ item.name }}"), text("shout", "{{ greet | upper }}"))
CHOSEN = {
    "order": ["step.greet", "item.name"],
    "names": {"step.greet": "=SUM(1)"},
    "shown": {"item.id": False, "step.shout": False, "status": False, "error": False},
}
USUAL = ["id", "name", "greet", "shout", "status", "error"]


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setenv("LOOPSTUDIO_HTTP_ALLOW", "127.0.0.1")
    with WebService() as service:
        service.answer = lambda request: Answer(status=404) if "Bo" in request.path else Answer(b"<p>Page</p>")
        yield service


def choose(client, run, loop="each", **change):
    return client.patch(f"/api/runs/{run['id']}/columns/?loop={loop}", change)


def download(client, run, **query):
    answer = client.get(f"/api/runs/{run['id']}/export/", query)
    assert answer.status_code == 200, answer.json()

    async def whole():
        return b"".join([piece async for piece in answer.streaming_content])

    return list(csv.reader(io.StringIO(async_to_sync(whole)().decode("utf-8-sig"))))


def fetched(client, run):
    return client.get(f"/api/flows/{Flow.objects.get(runs=run['id']).pk}/").json()


def save(client, stored, document):
    return client.put(f"/api/flows/{stored['id']}/", {"document": document, "revision": stored["revision"]}).json()


def renamed(document, **ids):
    written = json.dumps(document)
    for old, new in ids.items():
        written = written.replace(f'"{old}"', f'"{new}"').replace(f"{{{{ {old} ", f"{{{{ {new} ")
    return json.loads(written)


def test_every_download_follows_the_choice_and_can_still_give_everything(commands, editor):
    run = commands.run(GREETING, ROWS)
    assert choose(editor, run, **CHOSEN).json() == CHOSEN | {"hide_others": False}
    assert exported(commands, run["id"]) == [["=SUM(1)", "name"], ["Hi Ada", "Ada"], ["Hi Bo", "Bo"]]
    assert download(editor, run, sort="-item.id")[:2] == [["'=SUM(1)", "name"], ["Hi Bo", "Bo"]]
    assert download(editor, run, format="plain-csv")[0] == ["=SUM(1)", "name"]
    assert exported(commands, run["id"], "out.xlsx", "--columns", "all")[0] == USUAL
    assert download(editor, run, columns="all")[0] == USUAL

    def keys(*options):
        return list(json.loads(exported(commands, run["id"], "out.jsonl", *options).splitlines()[0]))

    assert (keys(), keys("--columns", "chosen")) == (USUAL, ["=SUM(1)", "name"])
    choose(editor, run, names={"step.greet": None}, shown={"item.id": None})
    assert download(editor, run)[0] == ["greet", "name", "id"]
    editor.delete(f"/api/runs/{run['id']}/columns/")
    assert download(editor, run)[0] == USUAL and "columns" not in fetched(editor, run)["document"]


def test_a_column_that_comes_later_is_shown_last_unless_others_are_hidden(commands, editor):
    commands.run(GREETING | {"columns": {"each": CHOSEN}}, ROWS)
    run = commands.run(GREETING, {"rows": [{"city": "Oslo", "name": "Cy"}]})
    assert download(editor, run)[0] == ["'=SUM(1)", "name", "city"]
    choose(editor, run, hide_others=True, shown={"item.name": True})
    assert download(editor, run) == [["name"], ["Cy"]]
    choose(editor, run, shown={"item.name": False})
    assert download(editor, run) == [["status"], ["succeeded"]]


def test_a_row_that_is_not_done_brings_back_the_status_and_the_error(commands, editor, model):
    model.answer = lambda prompt: Reply(status=400, text="No.") if prompt == "Bo" else "fine"
    run = commands.run(each(llm("greet", "{{ item.name }}"), on_error="continue") | {"columns": {"each": CHOSEN}}, ROWS)
    header, done, failed = exported(commands, run["id"])
    assert (header, done[2], failed[2]) == (["=SUM(1)", "name", "status", "error"], "succeeded", "failed")
    assert download(editor, run, status="succeeded")[0] == ["'=SUM(1)", "name"]


def test_columns_of_one_name_are_told_apart_and_bad_choices_are_refused(commands, editor):
    run = commands.run(GREETING, ROWS)
    choose(editor, run, names={"step.greet": "name", "step.shout": "name", "item.id": "status"})
    assert download(editor, run)[0] == ["status", "name_3", "name", "name_2", "status (result)", "error"]
    for change, words in [
        ({"order": ["name"]}, '"name" names no column'),
        ({"names": {"item.id": " "}}, "1 to 200 characters"),
        ({"hidden": []}, "no such field"),
    ]:
        assert words in choose(editor, run, **change).json()["error"]
    assert "JSON object" in editor.get(f"/api/runs/{run['id']}/export/", {"choices": "[]"}).json()["error"]
    refused = editor.post("/api/flows/", {"document": GREETING | {"columns": {"each": {"shown": {"id": False}}}}})
    assert '"id" names no column' in refused.json()["error"]


def test_a_viewer_has_choices_for_one_download_and_changes_nothing(commands, member):
    run, viewer = commands.run(GREETING, ROWS), member("viewer")
    assert choose(viewer, run, **CHOSEN).status_code == 403
    assert download(viewer, run, choices=json.dumps(CHOSEN))[0] == ["'=SUM(1)", "name"]
    assert download(viewer, run)[0] == USUAL


def test_choosing_is_no_edit_of_the_draft_and_an_open_editor_does_not_undo_it(commands, editor):
    commands.publish("Test flow", GREETING)
    run = commands.run(GREETING, ROWS)
    before = fetched(editor, run)
    choose(editor, run, **CHOSEN)
    assert fetched(editor, run) == before | {"document": GREETING | {"columns": {"each": CHOSEN}}}
    assert before["draft_is_published"]
    assert editor.post(f"/api/flows/{before['id']}/versions/").json()["number"] == 1
    assert save(editor, before, GREETING | {"name": "Other"})["document"]["columns"] == {"each": CHOSEN}
    for body in {}, {"document": GREETING}:
        copy = editor.post(f"/api/flows/{before['id']}/duplicate/", body).json()
        assert copy["document"]["columns"] == {"each": CHOSEN}


def test_running_a_file_again_keeps_a_later_choice_until_its_own_columns_change(commands, editor):
    document = GREETING | {"columns": {"each": CHOSEN}}
    choose(editor, commands.run(document, ROWS), names={"step.greet": "Mine"})
    assert download(editor, commands.run(document, ROWS))[0] == ["Mine", "name"]
    changed = GREETING | {"columns": {"each": CHOSEN | {"names": {"step.greet": "File's"}}}}
    assert download(editor, commands.run(changed, ROWS))[0] == ["File's", "name"]


def test_choices_stay_with_renamed_steps_in_runs_from_before_and_after(commands, editor):
    old = commands.run(GREETING, ROWS)
    choose(editor, old, **CHOSEN)
    second = renamed(GREETING, greet="hello", each="people")
    stored = save(editor, fetched(editor, old), second)
    # The id that has come free goes to the other step.
    third = renamed(second, shout="greet")
    assert save(editor, stored, third)["document"]["columns"]["people"]["shown"]["step.greet"] is False
    new, retried = commands.run(third, ROWS), commands.retry(old)
    choose(editor, old, names={"step.greet": "Greeting"})
    for run in old, new, retried:
        assert download(editor, run)[:2] == [["Greeting", "name"], ["Hi Ada", "Ada"]]


def test_a_deleted_steps_choices_come_back_with_it_but_hide_no_new_step_of_its_id(commands, editor):
    run = commands.run(GREETING | {"columns": {"each": CHOSEN}}, ROWS)
    alone = each(text("greet", "Hi {{ item.name }}"))
    for last, is_hidden in (GREETING, True), (each(text("greet", "Hi {{ item.name }}"), text("shout", "")), False):
        stored = save(editor, save(editor, fetched(editor, run), alone), last)
        assert ("step.shout" in stored["document"]["columns"]["each"]["shown"]) == is_hidden


def test_only_a_page_that_a_later_step_makes_a_result_from_starts_hidden(commands, editor, site):
    def page(**settings):
        return step("http", "page", url=site.url, **settings)

    def hidden(document, **query):
        run = commands.run(document, ROWS)
        names = [column["name"] for column in rows_of(editor, run, **query)["columns"] if column["intermediate"]]
        everything, chosen = download(editor, run, columns="all", **query)[0], download(editor, run, **query)[0]
        assert [name for name in everything if name not in chosen] == names
        return names

    use, check = text("use", "{{ page.body | striptags }}"), branch("check", "{{ page.body != '' }}")
    assert hidden(each(page(), use, llm("ask", "{{ use }}"), text("last", "{{ ask }}"))) == ["page.body", "page.status"]
    assert hidden(each(page())) == []
    assert hidden(each(page(method="POST"), use)) == []
    assert hidden(each(page(), text("use", "{{ page.status }}"))) == []
    edges = ["each:body -> page", "page -> check", "check:true -> use", "check:false -> each", "use -> each"]
    assert hidden(each(page(), check, use, edges=edges)) == []
    assert hidden(each(page(), check, llm("use", "{{ page.body }}"), edges=edges)) == ["page.body", "page.status"]
    assert hidden(each(page(), assign("note", next="{{ page.body }}"), until="{{ next == '' }}")) == []
    then = loop("again", "{{ each }}", text("say", "x"))
    assert hidden(each(page(), use, collect="name", then=[then]), loop="again") == ["page"]


def test_an_earlier_loops_results_keep_their_columns_and_a_fallback_is_told(commands, editor, site, model):
    model.answer = lambda prompt: '{"kind": "shop", "on": "2025-01-31"}'
    schema = {"type": "object", "properties": {"kind": {"type": "string"}, "on": {"type": "string", "format": "date"}}}
    page = step("http", "page", url=site.url + "/{{ item.name }}", fallback={"body": ""})
    then = [
        loop("again", "{{ each }}", text("say", "x")),
        step("group", "kinds", items="{{ each }}", by="{{ item.tag.kind }}"),
        loop("report", "{{ kinds }}", text("line", "{{ item.items | length }}")),
    ]
    run = commands.run(each(page, llm("tag", "{{ page.body }}.", schema=schema), collect="row", then=then), ROWS)
    choose(editor, run, shown={"status": False, "error": False})
    header, first, second = exported(commands, run["id"])
    assert header == ["id", "name", "tag.kind", "tag.on", "status", "error"]
    assert (first[4:], second[4]) == (["succeeded", ""], "partial")
    assert second[5].startswith('Step "page" failed, and used its fallback: The service answered 404')
    assert [[used["node"] for used in row["fallbacks"]] for row in rows_of(editor, run)["results"]] == [[], ["page"]]

    header, first, _ = exported(commands, run["id"], "out.xlsx", "--loop", "again")
    assert (header[:5], first[3]) == (["id", "name", "tag.kind", "tag.on", "say"], date(2025, 1, 31))
    assert rows_of(editor, run, loop="again", where='{"item.tag.kind": "shop"}')["count"] == 2
    assert download(editor, run, loop="report")[1] == ["shop", "2", "2", "succeeded", ""]
    lines = download(editor, run, loop="report", unnest="items")[0]
    assert lines[2:-3] == ["items.id", "items.name", "items.tag.kind", "items.tag.on"]


def test_lines_take_their_lists_place_and_outer_items_follow_their_own_loop(commands, editor):
    rows = {"rows": [{"id": 1, "name": "Ada", "lines": [{"part": "a", "price": 2}]}]}
    run = commands.run(each(loop("inner", "{{ item.lines }}", text("say", "x"), loop_var="line")), rows)
    shown = {"item.id": False, "item.lines": False, "item.lines.price": False, "step.inner": False}
    choose(editor, run, order=["item.lines"], names={"item.lines": "Lines", "item.name": "Who"}, shown=shown)
    assert download(editor, run, unnest="Lines")[0] == ["lines.part", "Who", "status", "error"]
    assert download(editor, run, loop="inner")[1] == ["1", "Ada", "a", "2", "x", "succeeded", ""]
    choose(editor, run, "inner", shown={"outer": False})
    assert download(editor, run, loop="inner")[1] == ["a", "2", "x", "succeeded", ""]


def test_a_wide_table_reaches_chosen_columns_and_one_column_of_json_holds_no_hidden_one(commands, editor, monkeypatch):
    run = commands.run(each(text("say", "x")), {"rows": [{f"c{n}": n for n in range(300)}]})
    assert rows_of(editor, run, also=["item.c299"])["results"][0]["cells"]["item.c299"] == "299"
    choose(editor, run, shown={"item.c0": False})
    monkeypatch.setattr(export, "MAX_COLUMNS", 10)
    assert list(json.loads(exported(commands, run["id"])[1][0])) == [f"c{n}" for n in range(1, 300)]


def test_files_and_plain_lists_read_well_for_people_and_stay_json_for_programs(commands):
    run = commands.run(each(text("say", "x")), {"rows": [{"file": FILE, "tags": ["=a", "b"]}]})["id"]
    assert exported(commands, run)[1][:2] == ["a.pdf", "=a, b"]
    assert exported(commands, run, "out.csv").splitlines()[1].startswith('a.pdf,"\'=a, b"')
    assert '""$file""' in exported(commands, run, "out.csv", "--format", "plain-csv")
    lists = [[], [1, True], [FILE, FILE], ["a, b", "c"], ["a, b", "c; d"]]
    assert list(map(readable, lists)) == ["", "1, true", "a.pdf, a.pdf", "a, b; c", "a, b\nc; d"]
    for unclear in ["a", None], [{"a": 1}], [[1], [2]], [",;\n", "b"]:
        assert readable(unclear) is unclear
