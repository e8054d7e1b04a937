import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection

from graph.problems import Refusal
from studio.runs import slots
from studio.runs.models import Run
from studio.triggers.events import fire
from studio.triggers.models import Trigger
from studio.triggers.schedules import fire_due, times_after
from tests.flows import each, flow, text

HOURLY = {"kind": "schedule", "cron": "0 * * * *"}


def published(editor, document):
    address = f"/api/flows/{editor.post('/api/flows/', {'document': document}).json()['id']}/"
    assert editor.post(f"{address}publish/").status_code == 200
    return address


def scheduled(editor, address=None, **settings):
    made = editor.post(f"{address or published(editor, flow())}triggers/", HOURLY | settings)
    assert made.status_code == 201, made.text
    return Trigger.objects.get(pk=made.json()["id"])


def finish_runs():
    Run.objects.update(status="succeeded")


def test_a_schedule_runs_the_published_version_when_it_is_due_and_not_before(editor):
    address = published(editor, flow(text("say", "{{ n }}"), inputs={"n": "number"}))
    trigger = scheduled(editor, address, inputs={"n": "7"}, max_tokens=500)
    editor.put(address, {"document": flow(), "revision": 1})
    editor.post(f"{address}runs/", {})
    finish_runs()
    fire_due(trigger.next_at - timedelta(seconds=1))
    assert not trigger.runs.exists()
    fire_due(trigger.next_at)
    run = trigger.runs.get()
    assert (run.version.number, run.max_tokens, run.triggered_by, run.status) == (1, 500, "schedule", "queued")
    assert Trigger.objects.get().next_at == trigger.next_at + timedelta(hours=1)


def test_times_that_were_missed_fire_once(editor):
    trigger = scheduled(editor)
    back = trigger.next_at + timedelta(days=3, minutes=10)
    for _ in range(3):
        fire_due(back)
        finish_runs()
    assert (Run.objects.count(), Trigger.objects.get().next_at) == (1, back + timedelta(minutes=50))


def test_a_schedule_waits_for_its_own_run_and_then_fires_once(editor):
    trigger = scheduled(editor)
    for hours in range(3):
        fire_due(trigger.next_at + timedelta(hours=hours))
    assert Run.objects.count() == 1
    finish_runs()
    fire_due(trigger.next_at + timedelta(hours=2))
    assert Run.objects.count() == 2


@pytest.mark.parametrize("status, said", [("waiting", "waiting for an answer"), ("paused", "paused")])
def test_a_schedule_starts_no_run_beside_one_that_waits_for_a_person_and_says_so(editor, status, said):
    trigger = scheduled(editor)
    for hours in range(3):
        fire_due(trigger.next_at + timedelta(hours=hours))
        Run.objects.update(status=status)
    assert Run.objects.count() == 1 and f"Run 1 is {said}" in Trigger.objects.get().fault
    editor.post(f"/api/runs/{Run.objects.get().pk}/cancel/")
    fire_due(trigger.next_at + timedelta(hours=2))
    assert (Run.objects.count(), Trigger.objects.get().fault) == (2, "")


def test_a_crash_between_starting_the_run_and_noting_it_starts_no_second(editor):
    trigger = scheduled(editor)
    fire_due(trigger.next_at)
    finish_runs()
    Trigger.objects.update(next_at=trigger.next_at)
    fire_due(trigger.next_at)
    assert (Run.objects.count(), Trigger.objects.get().next_at > trigger.next_at) == (1, True)


@pytest.mark.django_db(transaction=True)
def test_a_time_fires_once_however_many_look_at_the_same_moment(editor):
    trigger, together = scheduled(editor), threading.Barrier(6)

    def look():
        together.wait()
        fire_due(trigger.next_at)
        connection.close()

    with ThreadPoolExecutor(6) as pool:
        for looked in [pool.submit(look) for _ in range(6)]:
            looked.result()
    assert Run.objects.count() == 1


def test_a_schedule_takes_the_flows_file_and_says_why_when_it_cannot_run(editor):
    address = published(editor, each(text("say", "{{ item }}")))
    assert "is missing" in editor.post(f"{address}triggers/", HOURLY).json()["error"]
    editor.put(f"{address}attachments/rows/", {"file": SimpleUploadedFile("a.txt", b"one\ntwo")}, format="multipart")
    trigger = scheduled(editor, address)
    fire_due(trigger.next_at)
    assert slots.stored_inputs(Run.objects.get()) == {"rows": ["one", "two"]}
    finish_runs()
    editor.delete(f"{address}attachments/rows/")
    fire_due(trigger.next_at + timedelta(hours=1))
    [shown] = editor.get(f"{address}triggers/").json()["triggers"]
    assert ("is missing" in shown["fault"], shown["last_run"]["number"], Run.objects.count()) == (True, 1, 1)
    assert editor.patch(f"/api/triggers/{trigger.pk}/", {"enabled": False}).json()["next_at"] is None


@pytest.mark.parametrize("harm, said", [(Path.unlink, "is missing"), (lambda file: file.write_text("["), "unexpected")])
def test_a_schedule_whose_stored_file_is_harmed_says_so_and_stops_no_other(editor, harm, said):
    address = published(editor, each(text("say", "{{ item }}")))
    file = SimpleUploadedFile("a.txt", said.encode())
    editor.put(f"{address}attachments/rows/", {"file": file}, format="multipart")
    broken, sound = scheduled(editor, address), scheduled(editor)
    harm(Path(default_storage.path(broken.flow.attachments.get().value)))
    fire_due(sound.next_at)
    broken.refresh_from_db()
    assert said in broken.fault and broken.next_at > sound.next_at
    assert Run.objects.get().trigger == sound


@pytest.mark.django_db(transaction=True)
def test_a_trigger_that_is_deleted_as_it_fires_starts_no_run(editor):
    trigger = scheduled(editor)
    Trigger.objects.all().delete()
    with pytest.raises(Refusal, match="has been deleted"):
        fire(trigger, "now", {})
    assert not Run.objects.exists()


def test_a_schedule_rests_while_it_is_off_or_its_flow_is_deleted(editor):
    off, deleted = scheduled(editor), scheduled(editor)
    editor.patch(f"/api/triggers/{off.pk}/", {"enabled": False})
    assert editor.delete(f"/api/flows/{deleted.flow_id}/").status_code == 204
    fire_due(deleted.next_at + timedelta(days=1))
    assert not Run.objects.exists()


@pytest.mark.parametrize(
    "settings, said",
    [
        ({"cron": "* * * * * *"}, "five fields"),
        ({"cron": "61 * * * *"}, "Bad minute"),
        ({"cron": "0 0 30 2 *"}, "Bad day-of-month"),
        ({"cron": "² * * * *"}, "Bad minute"),
        ({"time_zone": "../etc/passwd"}, "not a time zone"),
        ({"kind": "webhook"}, "has no schedule"),
    ],
)
def test_a_wrong_schedule_is_refused_with_the_cause(editor, settings, said):
    assert said in editor.post(f"{published(editor, flow())}triggers/", HOURLY | settings).json()["error"]


@pytest.mark.parametrize(
    "now, expected",
    [
        ("2026-10-24 12:00", ["10-25 00:30", "10-26 01:30"]),
        # Already in the second 02:10 of the night on which the clocks go back.
        ("2026-10-25 01:10", ["10-26 01:30", "10-27 01:30"]),
        # There is no 02:30 when they go forward.
        ("2026-03-28 12:00", ["03-29 01:00", "03-30 00:30"]),
    ],
)
def test_a_daily_time_fires_once_on_the_days_when_the_clocks_change(now, expected):
    times = times_after(datetime.fromisoformat(now).replace(tzinfo=UTC), "30 2 * * *", "Europe/Paris")
    assert [f"{time:%m-%d %H:%M}" for time in islice(times, 2)] == expected


def test_a_schedule_waits_for_the_retry_that_took_its_runs_place(editor):
    trigger = scheduled(editor)
    fire_due(trigger.next_at)
    Run.objects.update(status="waiting")
    retry = editor.post(f"/api/runs/{Run.objects.get().pk}/retry/", {}).json()
    Run.objects.filter(pk=retry["id"]).update(status="waiting")
    fire_due(trigger.next_at + timedelta(hours=1))
    assert Run.objects.count() == 2 and "Run 2 is waiting" in Trigger.objects.get().fault
