"""Whether a server offers a price tier, so that a run which needs one is refused before it begins."""

import asyncio
import threading
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from time import monotonic
from typing import TYPE_CHECKING

from runtime.connections.connection import Connection
from runtime.errors import StepError
from runtime.models.batch_api import BatchApi, BatchFault
from runtime.models.batch_forms import GROQ_HOST, TOGETHER_HOSTS
from runtime.models.clients import build_client
from runtime.models.flex import lacks_flex

if TYPE_CHECKING:
    from runtime.models.transport import Client

WITH_BATCHES = frozenset({"api.openai.com", GROQ_HOST, *TOGETHER_HOSTS})
# Some of these do list batches at OpenAI's address, so asking them would mislead.
WITHOUT_BATCHES = {
    "generativelanguage.googleapis.com": "Gemini takes a batch's files only through its own API",
    "api.mistral.ai": "Mistral has batches only in its own API",
    "openrouter.ai": "OpenRouter has batches only in its own API",
    "api.anthropic.com": "Anthropic has batches only in its own API",
}
NO_SUCH_ROUTE = frozenset({404, 405, 410, 501})
PATIENCE = 4
"""Seconds for which the start of a run waits for the server's word."""
# Anything but a yes is soon asked again, because the server may be down or about to be set up.
YES_SECONDS, OTHER_SECONDS = 3600, 30


@dataclass
class _Probe:
    began: float
    answer: Future[bool | None] = field(default_factory=Future)

    @property
    def is_stale(self) -> bool:
        is_yes = self.answer.done() and self.answer.result()
        return monotonic() - self.began > (YES_SECONDS if is_yes else OTHER_SECONDS)


_probes: dict[object, _Probe] = {}
_lock = threading.Lock()


def tier_obstacle(connection: Connection, tier: str | None, *, is_trial: bool) -> str | None:
    """May wait for the server. One that gives no clear answer is no obstacle: the run will say what is wrong."""
    if tier == "flex" and not is_trial:
        return lacks_flex(connection)
    if tier != "batch" or is_trial or has_batches(connection) is not False:
        return None
    reason = _known_lack(connection) or f"it has no list of batches at {connection.base_url.rstrip('/')}/batches"
    return (
        f"The server of {connection.label} lacks OpenAI's Batch API: {reason}. "
        'Clear the step\'s "tier" to call at the ordinary price, or choose another connection.'
    )


def has_batches(connection: Connection, *, may_ask: bool = True) -> bool | None:
    """None if that cannot be told just now. Asking is free, and blocks for up to PATIENCE seconds."""
    if _known_lack(connection):
        return False
    if connection.host in WITH_BATCHES:
        return True
    with _lock:
        for account in [account for account, probe in _probes.items() if probe.is_stale]:
            del _probes[account]
        probe = _probes.get(connection.account)
    if probe is None and may_ask and not connection.fault():
        probe = _begin(connection)
    if probe:
        with suppress(TimeoutError):
            return probe.answer.result(max(0, probe.began + PATIENCE - monotonic()) if may_ask else 0)
    return None


def _known_lack(connection: Connection) -> str | None:
    return "Ollama has no batches" if connection.is_ollama else WITHOUT_BATCHES.get(connection.host)


def _begin(connection: Connection) -> _Probe | None:
    """In a thread, since a look-up of the host's name cannot be cut short. Those who ask meanwhile share it."""
    try:
        # First, as loading the library must not count against the server.
        client = build_client(connection)
    except StepError:
        return None
    ours = _Probe(monotonic())
    with _lock:
        probe = _probes.setdefault(connection.account, ours)
    if probe is ours:
        threading.Thread(target=lambda: asyncio.run(_ask(client, connection, ours)), daemon=True).start()
    return probe


async def _ask(client: "Client", connection: Connection, probe: _Probe) -> None:
    answer = None
    try:
        await BatchApi(client, connection).check_listing()
        answer = True
    except BatchFault as fault:
        # LM Studio, and servers with a web page at every address, send 200 for a route that they lack.
        if fault.reply and (fault.reply.outcome in NO_SUCH_ROUTE or fault.reply.outcome == 200):
            answer = False
    finally:
        probe.answer.set_result(answer)
        await client.close()
