"""What a workspace offers to the steps of its runs."""

import asyncio
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from django.conf import settings
from django.core.files.base import File

from runtime.datasets.indexed import IndexedDataset
from runtime.services import Services
from studio.cluster.pacing import RedisLedger
from studio.connections.models import models_for
from studio.execution.threads import off_loop
from studio.flows.callers import published_flows
from studio.mail.models import mail_for
from studio.secrets.models import secrets_for
from studio.storage.blobs import blob_name, blob_path, write_once
from studio.storage.models import Blob
from studio.storage.references import keep_blobs
from studio.storage.values import BlobDataset, write_dataset
from studio.workspaces.models import Workspace


@dataclass(frozen=True)
class WorkspaceStorage:
    """Bytes are copied in other threads than the database's one, for which every run of the process waits."""

    workspace_id: int

    async def save_file(self, digest: str, size: int, content: IO[bytes]) -> None:
        await off_loop(Blob.use, name := blob_name(self.workspace_id, digest))
        await asyncio.to_thread(write_once, name, size, File(content).chunks)

    def file_path(self, digest: str) -> Path:
        return blob_path(blob_name(self.workspace_id, digest))

    async def save_dataset(self, dataset: IndexedDataset) -> BlobDataset:
        await off_loop(Blob.use, name := blob_name(self.workspace_id, dataset.digest))
        files = await asyncio.to_thread(write_dataset, self.workspace_id, dataset)
        await off_loop(keep_blobs, Blob(name), files)
        return BlobDataset(name, len(dataset), dataset.size)


def services_for(workspace: Workspace) -> Services:
    new_ledger = RedisLedger if settings.REDIS_URL else None
    storage = WorkspaceStorage(workspace.pk)
    models, secrets, flows = models_for(workspace), secrets_for(workspace), published_flows(workspace)
    return Services(models, secrets, flows, new_ledger, storage, mail=mail_for(workspace))
