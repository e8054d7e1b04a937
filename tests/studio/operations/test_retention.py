"""What is old goes, and nothing that a run which stays still needs."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from axes.models import AccessAttempt, AccessLog
from django.apps import apps
from django.contrib.sessions.models import Session
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.db.models import F
from django.utils import timezone

from graph.problems import Refusal
from studio.execution.starting.run_requests import RunRequest, record
from studio.flows.models import Attachment, Flow, FlowVersion
from studio.operations import rows
from studio.operations.retention import files, runs
from studio.operations.retention.pruning import Pruning
from studio.operations.retention.tidying import keep_tidy
from studio.results.models import Result
from studio.runs.models import Run
from studio.storage.blobs import read_blob, save_blob
from studio.storage.folders import files_in
from studio.storage.models import Blob
from studio.triggers import schedules
from studio.triggers.models import Trigger
from tests.flows import ask, each, flow, llm, subflow, text
from tests.model_server import Reply
from tests.product import PATIENCE, eventually

LONG_AGO = timedelta(days=40)
SAY = each(llm("say", "{{ item }}"), on_error="continue")
LARGE = {"rows": ["x" * 9000]}


@pytest.fixture(autouse=True)
def own_storage(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "files"


def time_passes():
    Run.objects.update(**{name: F(name) - LONG_AGO for name in ("created_at", "started_at", "finished_at")})
    Flow.with_deleted().update(deleted_at=F("deleted_at") - LONG_AGO)
    Attachment.with_detached().update(detached_at=F("detached_at") - LONG_AGO)
    Blob.objects.update(used_at=F("used_at") - LONG_AGO)


def prune(commands):
    """Checks too that a dry run says the same, and changes nothing."""
    before = left()
    foreseen = commands.json("prune", "--keep-days", 30, "--dry-run")
    assert left() == before
    pruned = commands.json("prune", "--keep-days", 30)
    assert pruned == foreseen | {"dry_run": False}
    return pruned


def left():
    tables = [
        model for app in ("runs", "asks", "results", "storage") for model in apps.get_app_config(app).get_models()
    ]
    counts = {model.__name__: model._base_manager.count() for model in tables} | {"files": len(list(files_in("")))}
    return {name: count for name, count in counts.items() if count}


def numbers():
    return sorted(Run.objects.filter(parent=None).values_list("number", flat=True))


def test_an_old_run_goes_with_its_children_questions_and_files_and_its_number_is_not_reused(commands, monkeypatch):
    monkeypatch.setattr(rows, "ROWS_AT_ONCE", 2)
    commands.publish("Grandchild", flow(llm("say", "hi", output_file="a/b/said.txt")))
    commands.publish("Child", flow(subflow("call", "Grandchild")))
    run = commands.run(each(subflow("call", "Child"), then=[ask("check", "Well?")]), {"rows": ["x" * 9000, "b", "c"]})
    assert commands.answer(run, "yes")["status"] == "succeeded"
    assert prune(commands)["runs"] == 0
    time_passes()
    assert (prune(commands)["runs"], left(), default_storage.listdir("saved")) == (7, {}, ([], []))
    commands.run(each(subflow("call", "Child")), {"rows": [1]})
    assert sorted(Run.objects.values_list("number", flat=True)) == [2, 4, 4]


def test_an_unfinished_retry_pays_for_nothing_twice_once_the_runs_before_it_are_erased(commands, model):
    commands.publish("Child", flow(llm("say", "child {{ v }}"), inputs={"v": "any"}))
    document = each(subflow("call", "Child", v="{{ item }}"), ask("check", "{{ item }}?"), llm("say", "{{ item }}"))
    inputs = {"rows": ["a", "x" * 9000]}
    commands.run(flow(text("say", "unrelated")))
    model.answer = lambda prompt: Reply(400) if prompt.startswith("x") else prompt
    first = commands.answer(commands.answer(commands.run(document, inputs), "1", "a?"), "2")
    second = commands.retry(first)
    paused = commands.retry(second, None, None, "--max-tokens", 1, "--fresh", "check")
    assert (first["status"], second["status"], paused["status"]) == ("failed", "failed", "waiting")
    time_passes()
    assert (prune(commands)["runs"], numbers()) == (5, [4])
    model.answer = lambda prompt: "done"
    model.prompts.clear()
    assert (commands.answer(paused, "3")["status"], model.prompts) == ("succeeded", ["x" * 9000])
    time_passes()
    prune(commands)
    assert left() == {}


def test_a_childs_own_retry_keeps_its_results_when_the_old_parent_goes(commands, model):
    commands.publish("Child", flow(llm("say", "hi")))
    commands.run(flow(subflow("call", "Child")))
    time_passes()
    again = commands.retry({"id": Run.objects.exclude(parent=None).get().pk})
    assert prune(commands)["runs"] == 2
    assert (commands.retry(again)["status"], model.prompts) == ("succeeded", ["hi"])


def test_a_queued_run_still_finds_the_results_of_the_old_runs_that_are_erased(commands, editor, model):
    address = f"/api/flows/{editor.post('/api/flows/', {'document': SAY}).json()['id']}/"

    def start(route, **more):
        return editor.post(f"{address}{route}/", {"inputs": {"rows": list("abcd")}, **more}).json()["id"]

    commands.json("resume", start("trials"))
    commands.json("resume", start("run-all", afresh=True))
    commands.json("resume", start("trials"))
    commands.json("resume", start("runs", trial=1))
    queued = start("run-all")
    time_passes()
    prune(commands)
    model.prompts.clear()
    assert (numbers(), commands.json("resume", queued)["status"], model.prompts) == ([5], "succeeded", [])


def test_old_runs_of_a_flow_in_use_go_with_the_results_that_no_later_run_took(commands, model):
    commands.publish("Child", flow(llm("say", "child {{ v }}"), inputs={"v": "any"}))
    document = each(subflow("call", "Child", v="{{ item }}"), ask("check", "{{ item }}?"), llm("say", "{{ item }}"))
    commands.answer(commands.answer(commands.run(document, {"rows": ["a", "gone"]}), "yes"), "no")
    time_passes()
    kept = commands.run(document, {"rows": ["a"]}, "--reuse")
    assert (prune(commands)["runs"], numbers()) == (3, [2])
    assert set(Result.objects.values_list("output", flat=True)) == {"re: a", "re: child a", "yes"}
    model.prompts.clear()
    assert (commands.run(document, {"rows": ["a"]}, "--reuse")["output"], model.prompts) == (kept["output"], [])


def test_the_calls_of_a_child_stay_while_its_result_is_taken(commands, model):
    def publish(ending):
        commands.publish("Grandchild", flow(llm("say", "inner"), text("end", "{{ say }}" + ending)))
        commands.publish("Child", flow(llm("say", "outer"), subflow("call", "Grandchild")))

    publish(".")
    document = each(subflow("call", "Child"))
    for _ in range(3):
        commands.run(document, {"rows": ["a"]}, "--reuse")
        prune(commands)
        time_passes()
    publish("!")
    assert commands.run(document, {"rows": ["a"]}, "--reuse")["output"] == ["re: inner!"]
    assert model.prompts == ["outer", "inner"]
    time_passes()
    prune(commands)
    assert left() == {}


def test_a_paused_retry_still_finds_the_answers_and_children_that_it_has_yet_to_reach(commands, model):
    commands.publish("Child", flow(llm("say", "child {{ v }}"), inputs={"v": "any"}))
    document = each(subflow("call", "Child", v="{{ item }}"), ask("check", "{{ item }}?"))
    first = commands.answer(commands.run(document, {"rows": ["a"]}), "yes")
    waiting = commands.retry(first, None, {"rows": ["new", "a"]})
    time_passes()
    assert (prune(commands)["runs"], numbers()) == (2, [2])
    model.prompts.clear()
    assert (commands.answer(waiting, "no")["status"], model.prompts) == ("succeeded", [])


def test_a_blob_stays_while_anything_names_it_and_the_run_that_is_kept_is_whole(commands, editor, model, tmp_path):
    commands.run(SAY, LARGE)
    commands.run(SAY, {"rows": ["y" * 9000]})
    time_passes()
    kept = commands.run(SAY, LARGE)
    Blob.objects.update(used_at=timezone.now() - LONG_AGO)
    assert (prune(commands)["files"], numbers()) == (1, [3])
    assert editor.get(f"/api/runs/{kept['id']}/").json()["output"] == kept["output"]
    commands.json("export", kept["id"], "--output", tmp_path / "out.csv")
    assert "re: " + "x" * 9000 in (tmp_path / "out.csv").read_text()
    assert (commands.retry(kept)["output"], len(model.prompts)) == (kept["output"], 3)


def test_a_replaced_attachment_goes_once_neither_undo_nor_a_starting_run_can_need_it(commands, editor):
    address = f"/api/flows/{editor.post('/api/flows/', {'document': SAY}).json()['id']}/attachments/rows/"
    editor.put(address, {"file": SimpleUploadedFile("a.txt", b"one")}, format="multipart")
    time_passes()
    editor.put(address, {"file": SimpleUploadedFile("a.txt", b"other")}, format="multipart")
    assert (prune(commands)["files"], Attachment.with_detached().count()) == (0, 2)
    time_passes()
    assert (prune(commands)["files"], Attachment.with_detached().count()) == (0, 1)
    time_passes()
    assert (prune(commands)["files"], left()["files"]) == (2, 3)
    assert b"other" in [read_blob(name) for name in files_in("")]


def test_a_deleted_flow_goes_when_it_is_old_and_no_run_of_it_is_left(commands, editor):
    commands.publish("Child", flow(text("say", "hi")))
    waiting = commands.run(flow(subflow("call", "Child"), ask("check", "Well?")))
    commands.publish("Old", SAY)
    commands.run(SAY | {"name": "Old"}, LARGE)
    commands.publish("Recent", SAY)
    old, child, recent = (f"/api/flows/{Flow.objects.get(name=name).pk}/" for name in ("Old", "Child", "Recent"))
    editor.put(f"{old}attachments/rows/", {"file": SimpleUploadedFile("a.txt", b"one")}, format="multipart")
    editor.post(f"{old}triggers/", {"kind": "webhook"})
    assert [editor.delete(f"{address}?force=true").status_code for address in (old, child)] == [204, 204]
    time_passes()
    editor.delete(recent)
    assert (prune(commands)["flows"], "files" in left(), Trigger.objects.count()) == (1, False, 0)
    assert set(FlowVersion.objects.values_list("flow__name", flat=True)) == {"Child", "Recent", "Test flow"}
    assert [editor.post(f"{address}restore/").status_code for address in (old, child, recent)] == [404, 200, 200]
    assert commands.answer(waiting, "yes")["status"] == "succeeded"


def test_expired_sessions_and_old_login_records_go(commands, editor):
    Session.objects.create(session_key="old", expire_date=timezone.now() - timedelta(seconds=1))
    AccessLog.objects.create(username="old")
    AccessLog.objects.filter(username="old").update(attempt_time=timezone.now() - LONG_AGO)
    AccessAttempt.objects.create(username="locked out", failures_since_start=10)
    assert prune(commands)["login_records"] == 2
    assert (editor.get("/api/flows/").status_code, AccessAttempt.objects.count()) == (200, 1)


def test_a_blob_that_is_saved_again_while_it_is_being_erased_is_there_afterwards(transactional_db, monkeypatch):
    name = save_blob(1, b"shared")
    time_passes()
    delete, saving = default_storage.delete, []

    def save():
        saving.append(save_blob(1, b"shared"))
        connection.close()

    def delete_late(going):
        if going == name:
            saver.start()
            # Were it not made to wait, it would find the file, and be done by then.
            saver.join(0.2)
        delete(going)

    saver = threading.Thread(target=save)
    monkeypatch.setattr(default_storage, "delete", delete_late)
    assert Pruning(30).perform().files == 1
    saver.join(PATIENCE)
    assert (saving, read_blob(name)) == ([name], b"shared")


def test_a_blob_that_is_saved_again_after_it_was_chosen_stays(db):
    name, pruning = save_blob(1, b"shared"), Pruning(30)
    time_passes()
    assert list(files.erase_unused_blobs(pruning.settled, (), dry=True)) == [len(b"shared")]
    save_blob(1, b"shared")
    assert (files.erase_blob(name, pruning.settled), read_blob(name)) == (False, b"shared")


def test_a_blob_stays_while_a_run_that_may_have_saved_it_is_going(commands):
    commands.run(flow())
    save_blob(1, b"not yet written down")
    Run.objects.update(status="running")
    time_passes()
    assert prune(commands)["files"] == 0


def test_files_of_which_the_database_knows_nothing_stay(commands):
    default_storage.save(f"values/1/{'0' * 64}", SimpleUploadedFile("a", b"of another database"))
    assert (prune(commands)["files"], left()) == (0, {"files": 1})


def test_a_retry_that_meets_the_erasing_of_its_run_is_refused_or_pays_nothing(commands, model):
    def attempt(work, *arguments):
        together.wait()
        try:
            return work(*arguments)
        except Refusal as refusal:
            assert "has just been erased" in str(refusal)
            return None
        finally:
            connection.close()

    together = threading.Barrier(2, timeout=PATIENCE)
    with ThreadPoolExecutor(2) as pool:
        for _ in range(5):
            old = Run.objects.get(pk=commands.run(SAY, {"rows": ["a"]})["id"])
            retry = pool.submit(attempt, record, RunRequest(SAY, {"rows": ["a"]}, retry_of=old), old.flow)
            pool.submit(attempt, runs.give_up, old).result()
            runs.erase_given_up()
            if recorded := retry.result():
                assert commands.json("resume", recorded.pk)["status"] == "succeeded"
    assert model.prompts == ["a"] * 5


def test_a_run_is_out_of_sight_from_the_first_and_the_next_pass_finishes_an_interrupted_one(commands, editor):
    run = commands.run(SAY, LARGE)
    time_passes()
    runs.give_up(Run.objects.get())
    assert left()["Iteration"]
    assert (editor.get(f"/api/runs/{run['id']}/").status_code, editor.get("/api/runs/").json()["count"]) == (404, 0)
    assert commands.json("retry", run["id"])["status"] == "refused"
    commands.json("prune", "--keep-days", 30)
    assert left() == {}


def test_a_time_whose_run_was_erased_does_not_fire_again(commands, editor):
    commands.publish("Hourly", flow())
    editor.post(f"/api/flows/{Flow.objects.get().pk}/triggers/", {"kind": "schedule", "cron": "0 * * * *"})
    seen_by_a_frozen_process = Trigger.objects.get()
    due = seen_by_a_frozen_process.next_at
    schedules.fire_due(due)
    commands.json("resume", Run.objects.get().pk)
    time_passes()
    assert prune(commands)["runs"] == 1
    schedules.fire_due(due)
    schedules._fire_once(seen_by_a_frozen_process, due)
    assert not Run.objects.exists()


def test_the_studio_prunes_by_itself_only_if_asked_and_several_may(commands, settings):
    async def two_processes(until):
        stopping = asyncio.Event()
        keepers = asyncio.gather(keep_tidy(stopping), keep_tidy(stopping))
        await asyncio.to_thread(eventually, lambda: until(keepers))
        stopping.set()
        await keepers

    def passes():
        return [thread for thread in threading.enumerate() if thread.name == "retention"]

    commands.run(SAY, LARGE)
    time_passes()
    asyncio.run(two_processes(lambda keepers: keepers.done()))
    assert (numbers(), passes()) == ([1], [])
    settings.KEEP_DAYS = 30
    asyncio.run(two_processes(lambda keepers: not list(files_in(""))))
    eventually(lambda: not passes())
    assert left() == {}


@pytest.mark.one_machine
@pytest.mark.parametrize("days", [(), *(("--keep-days", text) for text in ("0", "-1", "1.5", "²", "9" * 5000))])
def test_a_period_that_is_missing_or_no_number_of_days_is_refused(commands, days):
    assert "--keep-days" in commands.json("prune", *days)["error"]
