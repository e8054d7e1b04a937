"""Decides which calls are streamed. A stream is only for viewers, so it must not change what a run gives."""

import re

from runtime.connections.connection import Connection
from runtime.context import Attempt
from runtime.models.replies import Reply
from runtime.models.tokens import count
from runtime.usage import Caps

# A call cannot begin to stream halfway. So while a run is on screen, this many stream in case their item is opened.
MOST_UNFOLLOWED = 32
REFUSALS = frozenset({400, 403, 404, 405, 406, 415, 422, 501})
NAMES_STREAMS = re.compile(r"\bstream", re.IGNORECASE)


class Streaming:
    """What one connection has shown of how it streams."""

    def __init__(self, connection: Connection) -> None:
        self._is_trusted = connection.is_openai
        self._works: dict[str, bool] = {}

    def is_wanted(self, attempt: Attempt, model: str) -> bool:
        works = self._works.get(model, self._is_trusted or None)
        if works is False or not attempt.is_watched(MOST_UNFOLLOWED if works else 1):
            return False
        # An untried server may leave the usage out of a stream. Few calls take that risk, and none under a cap.
        return bool(works) or attempt.caps == Caps()

    def answered(self, model: str, reply: Reply) -> None:
        if reply.at("choices", 0):
            self._works[model] = self._works.get(model, True) and count(reply, "prompt_tokens") > 0

    def broke_off(self, model: str) -> None:
        """A server that has streamed well is forgiven, like any dropped connection."""
        if not self._is_trusted:
            self._works.setdefault(model, False)

    def give_up(self, model: str) -> None:
        self._works[model] = False


def may_refuse_streams(reply: Reply) -> bool:
    """Whether the same request is worth sending again without a stream."""
    return reply.outcome in REFUSALS or (reply.outcome >= 500 and bool(NAMES_STREAMS.search(reply.complaint)))
