"""Keeps a socket's entry among its run's watchers up to date."""

import asyncio
import uuid
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from django.db import DatabaseError
from rest_framework import serializers

from graph.structural import LONGEST_PATH
from runtime.records import ItemPath
from studio.execution.threads import off_loop
from studio.runs.watchers import MOST_FOLLOWED, TERM_SECONDS, store_watcher

# Each note takes the database's write lock, and a held arrow key changes the item thirty times a second.
REST_SECONDS = 0.1
HOW_TO_WATCH = f'"watch" is null, or a list of at most {MOST_FOLLOWED} iteration paths such as [2, 0].'


class WatchForm(serializers.Serializer[Any]):
    watch = serializers.ListField(
        allow_null=True,
        max_length=MOST_FOLLOWED,
        child=serializers.ListField(max_length=LONGEST_PATH, child=serializers.IntegerField(min_value=0)),
    )


class Watcher:
    """Keeps one viewer's entry, without making its socket wait for the database."""

    def __init__(self, run_id: uuid.UUID) -> None:
        self.followed: list[ItemPath] | None = None
        self._run_id, self._name = run_id, uuid.uuid4().hex
        self._changed = asyncio.Event()
        self._noting: asyncio.Task[None] | None = None

    def follow(self, items: list[list[int]] | None) -> None:
        followed = None if items is None else [tuple(item) for item in items]
        if followed != self.followed:
            self.followed = followed
            self._changed.set()
            self._noting = self._noting or asyncio.create_task(self._keep_noting())

    async def leave(self) -> None:
        if self._noting:
            self._noting.cancel()
            await self._note(None)

    async def _keep_noting(self) -> None:
        while True:
            self._changed.clear()
            await self._note(self.followed)
            await asyncio.sleep(REST_SECONDS)
            with suppress(TimeoutError):
                async with asyncio.timeout(None if self.followed is None else TERM_SECONDS / 2):
                    await self._changed.wait()

    async def _note(self, followed: Sequence[ItemPath] | None) -> None:
        # Streamed text is best effort.
        with suppress(DatabaseError):
            await off_loop(store_watcher, self._run_id, self._name, followed)
