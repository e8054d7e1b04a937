"""About how many tokens a Model step would send for one item, and how many its model takes."""

import asyncio
import json
import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from graph.plan import PlanNode
from graph.templates import FillError
from runtime.connections.choice import Unavailable
from runtime.connections.connection import Connection
from runtime.errors import StepError
from runtime.files import Files
from runtime.frames import Lookup
from runtime.models.attachments import Attachments, check_none_is_only_named, files_in, parts_of
from runtime.models.examples import written_examples
from runtime.models.listing import list_models
from runtime.models.prices import listed_context
from runtime.models.tokens import estimate
from studio.connections.models import models_for
from studio.execution.services import WorkspaceStorage
from studio.trials.filling import known_text
from studio.trials.known import NotKnown
from studio.workspaces.models import Workspace

TEXTS = ("instructions", "expected_output", "prompt")
# Every model takes this many, so no server is asked about a shorter prompt.
SURELY_FITS = 2000
# In seconds. A preview is asked for at each keystroke, so it goes on without a slow file or server.
PATIENCE = 0.3
KEPT_SECONDS = 300

_threads = ThreadPoolExecutor(4, "prompt size")


@dataclass
class PromptSize:
    tokens: int = 0
    pictures: int = 0
    is_least: bool = False
    """A part of the request is not known yet."""
    is_pending: bool = False
    """A file or a server was too slow for this answer, and asking again will tell more."""
    context: int | None = None
    fault: str | None = None
    """Why the item would fail before its call."""


def prompt_size(workspace: Workspace, node: PlanNode, lookup: Lookup) -> PromptSize | None:
    """None while there is no prompt."""
    written = {name: text for name in TEXTS if isinstance(text := node.config.get(name), str)}
    if not written.get("prompt", "").strip():
        return None
    known = [known_text(text, lookup) for text in written.values()]
    texts = [text for text, _ in known]
    schema = _schema(node, lookup)
    size = PromptSize(
        _tokens_in([*texts, written_examples(node.config), json.dumps(schema, ensure_ascii=False) if schema else ""])
    )
    size.is_least = not all(is_whole for _, is_whole in known)
    try:
        files = files_in(_setting(node, "attachments", lookup))
        check_none_is_only_named(texts, files)
        if files:
            tokens, size.pictures = _attached(workspace.pk, json.dumps(files), _period()).result(PATIENCE)
            size.tokens += tokens
    except (NotKnown, FillError):
        size.is_least = True
    except TimeoutError:
        size.is_least = size.is_pending = True
    except StepError as error:
        size.fault = str(error)
    try:
        if size.tokens > SURELY_FITS:
            names = (str(_setting(node, name, lookup) or "") for name in ("connection", "model"))
            size.context = _context(*models_for(workspace).choose(*names))
    except (NotKnown, FillError, Unavailable):
        pass
    except TimeoutError:
        size.is_pending = True
    return size


def _setting(node: PlanNode, name: str, lookup: Lookup) -> Any:
    if name in node.templates:
        return node.templates[name].fill(lookup)
    if isinstance(written := node.config.get(name), str) and "{{" in written:
        raise NotKnown("it is being typed")
    return written


def _schema(node: PlanNode, lookup: Lookup) -> Any:
    try:
        return _setting(node, "schema", lookup)
    except (NotKnown, FillError):
        return node.config.get("schema")


def _tokens_in(texts: list[str]) -> int:
    return estimate(sum(len(text.encode(errors="replace")) for text in texts))


def _period() -> int:
    """Ages the caches."""
    return int(time.monotonic() // KEPT_SECONDS)


@lru_cache(maxsize=64)
def _attached(workspace: int, files: str, period: int) -> Future[tuple[int, int]]:
    """The tokens of those files, and their number of pictures."""

    def measure() -> tuple[int, int]:
        attachments = Attachments(asyncio.run(parts_of(Files(WorkspaceStorage(workspace)), json.loads(files))))
        return _tokens_in(attachments.texts) + attachments.picture_tokens, len(attachments.pictures)

    return _threads.submit(measure)


def _context(connection: Connection, model: str) -> int | None:
    """A server of one's own may give a model less than its maker allows."""
    listed = listed_context(connection.base_url, model)
    if connection.is_local or listed is None:
        with suppress(Unavailable):
            return _contexts_at(connection, _period()).result(PATIENCE).get(model, listed)
    return listed


@lru_cache(maxsize=16)
def _contexts_at(connection: Connection, period: int) -> Future[dict[str, int]]:
    return _threads.submit(lambda: asyncio.run(list_models(connection)).contexts)
