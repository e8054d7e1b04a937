import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from studio.flows.models import Flow
from tests.flows import assign, branch, each, flow, llm, loop, step, subflow, text
from tests.model_server import Reply

SORT = each(llm("sort", "{{ item.text }}"), on_error="continue")
ROWS = [{"text": "a"}, {"text": "bad"}, {"text": "bad"}]


@pytest.fixture(autouse=True)
def refusing(model):
    model.answer = lambda prompt: Reply(400, "No.") if "bad" in prompt else f"re: {prompt}"


def edit(editor, run, index, item, loop="each"):
    return editor.put(f"/api/runs/{run['id']}/edit/?loop={loop}&index={index}", {"item": item})


def retried(editor, commands, run, **options):
    started = editor.post(f"/api/runs/{run['id']}/retry/", options)
    assert started.status_code == 202, started.json()
    return commands.json("resume", started.json()["id"])


def preview(editor, run, **options):
    return editor.post(f"/api/runs/{run['id']}/retry/", {"dry_run": True, **options}).json()


def test_an_edited_item_is_the_only_one_called_and_stays_edited_in_later_retries(commands, editor, model):
    first = commands.run(SORT, {"rows": ROWS})
    assert edit(editor, first, 2, {"text": "c"}).json()["item"] == {"text": "c"}
    assert preview(editor, first)["edited"] == 1
    model.prompts.clear()
    second = retried(editor, commands, first)
    assert (second["output"], model.prompts) == (["re: a", None, "re: c"], ["bad", "c"])
    assert second["variables"]["rows"][2] == {"text": "c"}

    edit(editor, second, 1, {"text": "b"})
    edit(editor, second, 2, {"text": "c again"})
    assert commands.retry(second)["output"] == ["re: a", "re: b", "re: c again"]
    assert editor.get(f"/api/runs/{first['id']}/").json()["variables"]["rows"] == ROWS


def test_an_edit_follows_its_row_into_the_attached_file_and_can_be_taken_back(commands, editor):
    first = commands.run(SORT, {"rows": ROWS[:2]})
    edit(editor, first, 1, {"text": "b"})
    edit(editor, first, 0, {"text": "never mind"})
    assert edit(editor, first, 0, ROWS[0]).json()["edited"] is False
    file = SimpleUploadedFile("more.csv", b"text\nbad\nnew\na\n")
    editor.put(f"/api/flows/{first['flow']}/attachments/rows/", {"file": file}, format="multipart")
    assert editor.get(f"/api/runs/{first['id']}/since/").json()["files"] == ["more.csv"]
    assert retried(editor, commands, first, draft=True)["output"] == ["re: b", "re: new", "re: a"]


def test_a_list_inside_an_input_or_its_default_can_be_edited(commands, editor):
    order = {"type": "object", "default": {"lines": ["a", "bad"], "id": 1}}
    run = commands.run(flow(loop("each", "{{ order.lines }}", llm("sort", "{{ item }}")), inputs={"order": order}))
    edit(editor, run, 1, "b")
    assert commands.retry(run)["variables"]["order"] == {"lines": ["a", "b"], "id": 1}


SAY = text("say", "x")


@pytest.mark.one_machine
@pytest.mark.parametrize(
    ("steps", "said"),
    [
        ([loop("each", "{{ rows | reverse }}", SAY)], "is not an input"),
        ([assign("other", rows=[1]), loop("each", "{{ rows }}", SAY)], "is not an input"),
        ([loop("each", 1, SAY)], "Count loop"),
        ([loop("each", "{{ rows }}", SAY, batch_size=2)], "in groups"),
        ([loop("outer", "{{ rows }}", loop("each", "{{ item }}", SAY))], "Edit the outer item"),
    ],
)
def test_items_that_are_not_an_input_say_why_they_cannot_be_edited(commands, editor, steps, said):
    run = commands.run(flow(*steps, inputs={"rows": "list"}), {"rows": [[1]]})
    assert said in editor.get(f"/api/runs/{run['id']}/edit/?loop=each&index=0").json()["obstacle"]
    assert said in edit(editor, run, 0, 2).json()["error"]


def test_the_preview_counts_each_step_and_names_what_changed_in_the_flow(commands, editor):
    def document(prompt):
        return each(llm("sort", "{{ item.text }}"), llm("reply", prompt), on_error="continue")

    def counts(**options):
        return {
            each["node"]: (each["reused"], each["calls"], each["possible"])
            for each in preview(editor, run, **options)["steps"]
        }

    run = commands.run(document("To {{ sort }}"), {"rows": ROWS})
    assert counts() == {"sort": (1, 2, 0), "reply": (1, 0, 2)}
    needed = editor.get(f"/api/runs/{run['id']}/failed-calls/").json()
    assert needed == {"calls": 4, "exact": True, "left": 0, "is_all": True}

    edited = document("Kindly to {{ sort }}")
    edited["nodes"][1] |= {"position": {"x": 5, "y": 5}, "title": "Only moved"}
    edited["nodes"][1]["config"]["concurrency"] = 1
    Flow.objects.get().save_draft(edited, 1)
    since = editor.get(f"/api/runs/{run['id']}/since/").json()
    change = {"change": "changed", "setting": "Prompt", "before": "To {{ sort }}", "after": "Kindly to {{ sort }}"}
    assert (since["differences"], since["draft_is_newer"]) == ([{"node": "reply", "title": "Reply", **change}], True)
    assert counts(draft=True) == {"sort": (1, 2, 0), "reply": (0, 1, 2)}

    latest = commands.retry(commands.retry(run))
    assert editor.get(f"/api/runs/{run['id']}/since/").json()["retried_by"]["id"] == latest["id"]


def test_the_preview_warns_of_every_request_but_get_that_may_be_sent(commands, editor, model):
    url = model.url
    commands.publish("Notify", flow(step("http", "tell", url=url, method="delete")))
    body = [
        llm("sort", "bad"),
        branch("urgent", "{{ sort == 'x' }}"),
        step("http", "read", url=url),
        step("http", "post", url=url, json={"a": "{{ sort }}"}),
        step("http", "either", url=url, method="{{ sort }}"),
        subflow("child", "Notify"),
    ]
    edges = ["each:body -> sort", "sort -> urgent", "urgent:true -> read", "urgent:false -> each", "read -> post"]
    run = commands.run(each(*body, edges=[*edges, "post -> either", "either -> child", "child -> each"]), {"rows": [1]})
    warned = [(change["node"], change["method"], change["flow"]) for change in preview(editor, run)["changes"]]
    assert warned == [("post", "POST", None), ("either", None, None), ("child", "DELETE", "Notify")]
    assert commands.retry(run, None, {"rows": []})["status"] == "succeeded"
    assert preview(editor, run, inputs={"rows": []})["changes"] == []


def test_a_paused_run_that_was_retried_cannot_be_resumed_to_pay_again(commands, editor, model):
    paused = commands.run(each(llm("sort", "{{ item }}")), {"rows": ["a", "b", "c"]}, "--max-tokens", 15)
    commands.retry(paused, None, None, "--dry-run")
    assert editor.get(f"/api/runs/{paused['id']}/").json()["status"] == "paused"
    assert commands.retry(paused, None, None, "--lift-caps")["status"] == "succeeded"
    assert editor.post(f"/api/runs/{paused['id']}/resume/", {"max_tokens": 1000}).status_code == 400
    assert commands.json("resume", paused["id"], "--max-tokens", 1000)["status"] == "cancelled"
    assert model.prompts == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("row", "taken", "count"),
    [
        ("7,Friday,bad,low", "7 Friday good high", 1),
        ("7,Friday,fixed,low", "7 Friday fixed high", 1),
        ("7,Friday,fixed,medium", "7 Friday fixed medium", 0),
        ("8,Monday,bad,low", "8 Monday bad low", 0),
    ],
)
def test_with_a_key_an_edited_cell_follows_its_row_until_that_cell_is_fixed(commands, editor, row, taken, count):
    document = each(
        text("say", "{{ item.order }} {{ item.exported }} {{ item.text }} {{ item.urgency }}"), key="{{ item.order }}"
    )
    was = {"order": 7, "exported": "Monday", "text": "bad", "urgency": "low"}
    first = commands.run(document, {"rows": [was]})
    edit(editor, first, 0, was | {"text": "good", "urgency": "high"})
    file = SimpleUploadedFile("more.csv", f"order,exported,text,urgency\n1,Friday,bad,low\n{row}\n".encode())
    editor.put(f"/api/flows/{first['flow']}/attachments/rows/", {"file": file}, format="multipart")
    assert preview(editor, first, draft=True)["edited"] == count
    assert retried(editor, commands, first, draft=True)["output"] == ["1 Friday bad low", taken]
