"""One step's requests to a provider's batch, for one item."""

from typing import Any, NoReturn

from runtime.calls.provider_batches import ProviderBatches, Search, Stored, Unsent
from runtime.calls.reuse import Wanted
from runtime.engine.state import RunState
from runtime.errors import Halt, Waiting


class RowRequests:
    def __init__(self, engine: RunState, batches: ProviderBatches, wanted: Wanted, shared_as: str) -> None:
        self._engine, self._batches, self._wanted, self._shared_as = engine, batches, wanted, shared_as
        self._place = wanted.node.id, wanted.frame.path
        self._may_have_own = wanted.frame.replaying
        self.terms: dict[str, Any] = {}

    @property
    def takes_requests(self) -> bool:
        return self._batches.takes_requests

    async def next_outcome(self, *, can_wait: bool) -> Stored | None:
        wanted, finder, stored = self._wanted, self._engine.finder, None
        if self._may_have_own:
            self._may_have_own, stored = False, await self._batches.own(*self._place, wanted.key)
        if stored is None and not finder.is_fresh(wanted):
            in_list = finder.is_in_list(wanted.node)
            if scope := finder.reuse.scope(wanted.sort, in_list=in_list, repeated=wanted.frame.repeated):
                row = f"{wanted.claim.item} {wanted.claim.node}"
                search = Search(wanted.key, scope, self._shared_as, row, can_wait)
                stored = await self._batches.follow(*self._place, search)
        if stored is None:
            return None
        self._engine.control.check()
        if stored.state == "open":
            raise Waiting
        self.terms = stored.terms
        if stored.state == "replied" and stored.status == 200:
            # The default model may have changed meanwhile, and a result is stored under the request that it answers.
            wanted.key = stored.key
        return stored

    def send(self, request: Unsent) -> NoReturn:
        self._batches.add(*self._place, self._wanted.key, request, shared_as=self._shared_as)
        raise Waiting

    async def pause_once(self, stored: Stored, reason: str) -> None:
        control = self._engine.control
        control.check()
        if self.takes_requests and not stored.has_paused:
            control.halt_for_outage(reason)
            await self._batches.note_pause(stored.batch)
            raise Halt(reason)
