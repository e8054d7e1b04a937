"""One pass of retention."""

import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from axes.models import AccessAttempt, AccessFailureLog, AccessLog
from django.conf import settings
from django.contrib.sessions.models import Session
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Min, QuerySet
from django.utils import timezone

from runtime.tables.notes import counted
from studio.flows.models import Attachment, Flow
from studio.operations.retention.files import erase_unused_blobs, size_of
from studio.operations.retention.results import erase_unused_results
from studio.operations.retention.runs import ended_before, erase_given_up, give_up
from studio.operations.rows import ROWS_AT_ONCE, delete_gently, taking_turns
from studio.runs.models import Run, RunFile, Status
from studio.storage.folders import files_in
from studio.whole_files import is_abandoned_part
from studio.workspaces.models import Invitation

# Far longer than a request takes from saving a blob to recording the run that names it.
GRACE = timedelta(hours=1)


@dataclass
class Pruned:
    runs: int = 0
    """With their children."""
    flows: int = 0
    files: int = 0
    bytes: int = 0
    login_records: int = 0

    def __str__(self) -> str:
        return (
            f"{counted(self.runs, 'run')}, {counted(self.flows, 'deleted flow')}, "
            f"{counted(self.files, 'file')} of {self.bytes / 2**20:,.1f} MB and "
            f"{counted(self.login_records, 'login record')}"
        )


class Pruning:
    """The caller is `one_at_a_time`. It may be interrupted anywhere, and the next pass does the rest."""

    def __init__(self, days: int, *, dry: bool = False) -> None:
        self.now, self.dry, self.pruned = timezone.now(), dry, Pruned()
        self.cutoff = self.now - timedelta(days)
        # A run that is going may hold a blob's name, or a deleted flow's version, that it has not yet written down.
        oldest_going = Run.objects.filter(status=Status.RUNNING).aggregate(since=Min("started_at"))["since"]
        self.settled: datetime = min(self.now - GRACE, oldest_going or self.now)
        self._going: set[uuid.UUID] = set()
        """In a dry run, the families and flows that would be gone by now."""

    def perform(self) -> Pruned:
        self._runs()
        self._flows()
        if not self.dry:
            erase_unused_results()
            delete_gently(Attachment.with_detached().filter(detached_at__lt=min(self.cutoff, self.settled)))
        self._blobs()
        self._parts()
        for records in self._login_records():
            self.pruned.login_records += records.count()
            if not self.dry:
                delete_gently(records)
        return self.pruned

    def _runs(self) -> None:
        for seen, run in enumerate(ended_before(self.cutoff)):
            if not self.dry and seen % ROWS_AT_ONCE == 0:
                erase_given_up()
            members = files = size = 0
            for run_id in run.family().order_by().values_list("pk", flat=True):
                sizes = [
                    size_of(name) for name in RunFile.objects.filter(run=run_id).values_list("stored_as", flat=True)
                ]
                members, files, size = members + 1, files + len(sizes), size + sum(sizes)
            if self.dry:
                self._going.add(run.pk)
            else:
                give_up(run)
            self.pruned.runs += members
            self.pruned.files += files
            self.pruned.bytes += size
        if not self.dry:
            erase_given_up()

    def _flows(self) -> None:
        deleted = Flow.with_deleted().filter(deleted_at__lt=min(self.cutoff, self.settled))
        for flow_id in deleted.values_list("pk", flat=True):
            runs = Run.objects.filter(flow=flow_id).order_by().only("ancestry")
            if any(run.root_id not in self._going for run in runs.iterator()):
                continue
            if self.dry:
                self._going.add(flow_id)
            elif not _erase_flow(deleted.filter(pk=flow_id)):
                continue
            self.pruned.flows += 1

    def _blobs(self) -> None:
        for size in erase_unused_blobs(self.settled, self._going, dry=self.dry):
            self.pruned.files += 1
            self.pruned.bytes += size

    def _parts(self) -> None:
        for name in files_in(""):
            if is_abandoned_part(Path(default_storage.path(name))):
                self.pruned.files += 1
                self.pruned.bytes += size_of(name)
                if not self.dry:
                    default_storage.delete(name)

    def _login_records(self) -> Iterator[QuerySet[Any]]:
        yield Session.objects.filter(expire_date__lt=self.now)
        yield Invitation.objects.filter(expires_at__lt=self.cutoff)
        # Erasing a recent attempt would end a lockout.
        before = min(self.cutoff, self.now - settings.AXES_COOLOFF_TIME)
        yield from (log.objects.filter(attempt_time__lt=before) for log in (AccessAttempt, AccessFailureLog, AccessLog))


def _erase_flow(row: QuerySet[Flow]) -> bool:
    """False if someone has just restored it."""
    with taking_turns(), transaction.atomic():
        flow = row.select_for_update().only("pk").first()
        return bool(flow and flow.delete())
