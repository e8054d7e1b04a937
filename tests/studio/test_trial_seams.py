"""How the editor's trials go together with retries, batches and resuming."""

from studio.runs.models import Run
from studio.workers import recovery
from tests.flows import each, llm, text

ROWS = {"rows": list("abcd")}


def started(editor, url, **body):
    response = editor.post(url, body)
    assert response.status_code == 202, response.json()
    return response.json()["id"]


def saved(editor, document):
    return f"/api/flows/{editor.post('/api/flows/', {'document': document}).json()['id']}/"


def test_a_retry_reuses_what_was_tried_since_unless_a_full_run_came_between(commands, editor, model):
    def settled(url, **body):
        return commands.json("resume", started(editor, url, **body))

    url = saved(editor, each(llm("say", "old {{ item }}")))
    retry = f"/api/runs/{settled(f'{url}run-all/', inputs=ROWS, afresh=True)['id']}/retry/"
    editor.put(url, {"document": each(llm("say", "new {{ item }}")), "revision": 1})
    settled(f"{url}trials/", inputs=ROWS)
    forecast = editor.post(retry, {"draft": True, "dry_run": True}).json()
    assert (forecast["reused"], forecast["calls"]) == (3, {"say": 1})
    settled(retry, draft=True)
    assert model.prompts[4:] == ["new a", "new b", "new c", "new d"]

    editor.put(url, {"document": each(llm("say", "newer {{ item }}")), "revision": 2})
    settled(f"{url}run-all/", inputs=ROWS, afresh=True)
    settled(f"{url}trials/", inputs=ROWS)
    assert editor.post(retry, {"draft": True, "dry_run": True}).json()["reused"] == 0


def test_trying_an_earlier_step_does_not_make_a_failed_item_count_as_fixed(commands, editor, model):
    url = saved(editor, each(llm("say", "{{ item }}"), text("read", "{{ say | int }}"), on_error="continue"))
    model.answer = lambda prompt: "no number" if prompt == "b" else "1"
    full = commands.json("resume", started(editor, f"{url}run-all/", inputs=ROWS))
    commands.json("resume", started(editor, f"{url}trials/", inputs=ROWS, node="say", item=[1]))
    model.answer = lambda prompt: "2"
    assert commands.retry(full, None, None, "--fresh", "say")["status"] == "succeeded"
    assert model.prompts == list("abcdb")


def test_a_paused_trial_of_one_step_is_resumed_though_a_later_step_is_unfinished(commands, editor, model):
    url = saved(editor, each(llm("say", "{{ item }}"), llm("later", "")))
    trial = started(editor, f"{url}trials/", inputs=ROWS, node="say", item=[2])
    editor.post(f"/api/runs/{trial}/pause/")
    assert editor.post(f"/api/runs/{trial}/resume/", {}).status_code == 200
    assert (commands.json("resume", trial)["status"], model.prompts) == ("succeeded", ["c"])


def test_a_trial_in_the_editor_leaves_a_paused_trial_of_a_batch_alone(commands, editor):
    url = saved(editor, each(llm("say", "{{ item }}")))
    batch = started(editor, f"{url}batches/", rows=[ROWS], trial=1)
    editor.post(f"/api/runs/{batch}/pause/")
    trial = started(editor, f"{url}trials/", inputs=ROWS)
    assert [str(lease.run_id) for lease in recovery.sweep(()).leases] == [trial]
    assert Run.objects.get(pk=batch).status == "paused"


def test_cells_edited_in_a_trial_go_into_the_next_trial_and_the_full_run(commands, editor, model):
    url = saved(editor, each(llm("say", "{{ item }}")))
    for index, item in enumerate("xy"):
        trial = commands.json("resume", started(editor, f"{url}trials/", inputs=ROWS))
        assert editor.put(f"/api/runs/{trial['id']}/edit/?loop=each&index={index}", {"item": item}).status_code == 200
    full = commands.json("resume", started(editor, f"{url}run-all/", inputs=ROWS))
    assert (full["variables"]["rows"], model.prompts) == (list("xycd"), list("abcxyd"))


def test_unfinished_text_refuses_whatever_would_run_its_step_and_nothing_else(commands, editor):
    later = llm("later", "{{ say }}")
    url = saved(editor, each(llm("say", "{{ item }}"), later))
    run = started(editor, f"{url}runs/", inputs=ROWS)
    editor.post(f"/api/runs/{run}/cancel/")
    typed = {"temperature": {"label": "Temperature", "text": "0,", "message": "Enter a number."}}
    draft = {"document": each(llm("say", "{{ item }}"), later | {"unfinished": typed})}
    assert editor.put(url, draft | {"revision": editor.get(url).json()["revision"]}).status_code == 200

    for refused in editor.post(f"/api/runs/{run}/retry/", {"draft": True}), editor.post(f"{url}publish/", {}):
        assert [problem["code"] for problem in refused.json()["problems"]] == ["unfinished"]
    assert started(editor, f"{url}trials/", inputs=ROWS, node="say", item=[0])
