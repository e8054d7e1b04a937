"""Restoring a backup into a studio that has no data. If that fails, it is left as it was."""

from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from zipfile import ZipFile

from django.conf import settings
from django.contrib.auth.models import User
from django.core.exceptions import SuspiciousFileOperation, ValidationError
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import DataError, IntegrityError
from django.db.models import Model

from graph.problems import Refusal
from studio.connections.models import StoredConnection
from studio.encryption import KEY_FILE
from studio.execution.lifecycle import disown, holding, pause_if_abandoned
from studio.flows.models import Flow
from studio.home import kept_key
from studio.mail.models import StoredMailConnection
from studio.notifications.models import Notice
from studio.notifications.outbox import give_up
from studio.operations.backups import schema
from studio.operations.backups.archive import FILES, KEY_FILES, KEYS, NEWER, Manifest, names_under, opened, table_entry
from studio.operations.backups.tables import fill_table
from studio.runs.models import ENDED, MOVING, ProviderBatch, Run, Status
from studio.runs.models.provider_batches import OPEN
from studio.runs.provider_waits import waits_for_provider
from studio.secrets.models import StoredSecret
from studio.storage.blobs import index_name
from studio.storage.folders import files_in
from studio.triggers.models import Trigger

RUN_PAUSED = "It was going when the backup was made, and may have got further since. Resume it to go on from there."
SCHEDULE_OFF = "It was switched off when the studio was restored from a backup. Switch it on to go on."
NOT_SENT = "It was waiting when the backup was made, and is not sent from the restored studio."
UNFIT = (DataError, IntegrityError, ValidationError, SuspiciousFileOperation, ValueError, LookupError)


@dataclass(frozen=True)
class Suspended:
    """What would have spent money unasked."""

    paused_runs: int = 0
    schedules_switched_off: int = 0


def restore(path: Path, *, go_on: bool) -> tuple[Manifest, Suspended]:
    with opened(path) as (archive, manifest), ExitStack() as undoing:
        if not schema.are_known(manifest.migrations):
            raise Refusal(NEWER)
        try:
            with schema.all_or_nothing():
                keys = {name: archive.read(KEYS + name).decode().strip() for name in KEY_FILES if name in manifest.keys}
                _refuse_if_used(keys)
                with schema.rebuilt_at(manifest.migrations) as tables:
                    _fill_tables(archive, manifest, tables)
                    # The keys first, by which a second try knows the files of one that was killed.
                    for name, key in keys.items():
                        undoing.callback(_set_key, name, _key(name))
                        _set_key(name, key)
                    # Before the migrations, which read some of them.
                    _add_files(archive, undoing)
                # No process of this studio owns them, whatever goes on in the one that was backed up.
                Run.objects.filter(status__in=MOVING).update(lease_owner="", lease_until=None)
                # The studio that was backed up may have created them since, so the provider is asked.
                ProviderBatch.objects.filter(stage=ProviderBatch.Stage.UPLOADING, ending="").update(stage="creating")
                held = Suspended() if go_on else _hold_back()
        except UNFIT as error:
            raise Refusal(f"What it holds does not fit this studio: {error}") from None
        undoing.pop_all()
    return manifest, held


def _refuse_if_used(keys: dict[str, str]) -> None:
    credentials = (StoredSecret.objects.all(), StoredConnection.objects.all(), StoredMailConnection.objects.all())
    tables = (User.objects.all(), Flow.with_deleted(), *credentials)
    if any(rows.exists() for rows in tables):
        raise Refusal("This studio has data, which would be lost. Restore into a new LOOPSTUDIO_HOME and database.")
    # A home that holds the archive's own keys is that of a studio which is moving to another database.
    is_same_studio = all(_key(name) in (None, keys.get(name)) for name in KEY_FILES)
    if not is_same_studio and (_key(KEY_FILE) or any(files_in(""))):
        raise Refusal(f"{settings.HOME} holds another studio's keys or files. Restore into a new LOOPSTUDIO_HOME.")


def _fill_tables(archive: ZipFile, manifest: Manifest, tables: dict[str, type[Model]]) -> None:
    for table, model in tables.items():
        with archive.open(table_entry(table)) as entry:
            if fill_table(model, entry) != manifest.rows[table]:
                raise ValueError(f"rows of {table} are missing.")


def _hold_back() -> Suspended:
    moving, paused = Run.objects.filter(status__in=MOVING), 0
    moving.update(supervised=False)
    for run_id in list(moving.filter(ancestry="").values_list("pk", flat=True)):
        pause_if_abandoned(run_id)
        paused += Run.objects.filter(pk=run_id, status=Status.PAUSED).update(reason=RUN_PAUSED)
    # Collecting a batch deletes its files at the provider, and sends its run on.
    ProviderBatch.objects.filter(stage__in=OPEN).exclude(run__status__in=ENDED).update(due_at=None)
    for waiting in list(filter(waits_for_provider, Run.summaries().filter(status=Status.WAITING, ancestry=""))):
        with holding(waiting.pk) as run:
            disown(run, Status.PAUSED, reason=RUN_PAUSED)
        paused += 1
    # The studio that was backed up may have sent them since. These pauses are no news either.
    give_up(Notice.objects.all(), NOT_SENT)
    schedules = Trigger.objects.filter(kind=Trigger.Kind.SCHEDULE, enabled=True)
    return Suspended(paused, schedules.update(enabled=False, next_at=None, fault=SCHEDULE_OFF))


def _add_files(archive: ZipFile, undoing: ExitStack) -> None:
    for name in names_under(archive, FILES):
        if not default_storage.exists(name):
            undoing.callback(default_storage.delete, name)
            # A migration may give it one.
            undoing.callback(default_storage.delete, index_name(name))
        elif default_storage.size(name) >= archive.getinfo(FILES + name).file_size:
            continue
        with archive.open(FILES + name) as entry:
            default_storage.save(name, File(entry))


def _key(name: str) -> str | None:
    path = settings.HOME / name
    return path.read_text().strip() if path.exists() else None


def _set_key(name: str, key: str | None) -> None:
    if key != _key(name):
        (settings.HOME / name).unlink(missing_ok=True)
        if key:
            kept_key(settings.HOME, name, lambda: key)
