"""What one model of a connection has shown of the fields that it takes, and of how it answers."""

import asyncio
import re
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager, suppress

from runtime.connections.connection import Connection
from runtime.models.refusals import is_failed_answer, is_too_long
from runtime.models.replies import Reply
from runtime.models.request import Format, LimitField, Request, Wording
from runtime.models.tokens import count, fewest_tokens

# A server refuses a field before the model begins, so a request that has been out this long was taken.
REFUSAL_SECONDS = 2
REFUSALS = frozenset({400, 404, 415, 422, 500, 501})
FORMATS: tuple[Format, ...] = ("json_schema", "json_object")

NAMES_FORMAT = re.compile(
    r"response[_ ]?(?:format|schema|mime)|json[_ ](?:schema|object|mode)|structured[_ ]output|invalid schema"
    r"|guided[_ ](?:json|decoding)|(?:parse|compiled?) grammar",
    re.IGNORECASE,
)
BLAMES_SCHEMA = re.compile(r"invalid (?:json )?schema|schema (?:is|has)\b|grammar|\.strict|\.schema\b", re.IGNORECASE)
BLAMES_VALUE = re.compile(r"too (?:large|small|high|low)|(?:less|greater) than|at (?:most|least)|range|exceed|minimum")
NAMES_NOTHING = re.compile(
    r"^\W*$|^bad request|(?:invalid|unsupported|unknown|requested) (?:request|argument|param|field)", re.IGNORECASE
)


class Dialect:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._limit_fields: list[LimitField] = ["max_completion_tokens", "max_tokens"]
        """The best first. Reasoning models refuse the older name."""
        if connection.ignores_newer_limit:
            self._limit_fields.reverse()
        self._refused: set[str] = set()
        """Formats and limit fields, and single schemas by their words."""
        self._taken: set[str] = set()
        self._first_calls: dict[str, asyncio.Event] = {}
        self.opens_with_reasoning = False
        """Its text begins in the middle of its reasoning, with no tag to say so."""
        self.billed_per_token: float | None = None

    def wording(self, request: Request, without: Collection[str] = ()) -> Wording:
        refused, schema = self._refused.union(without), request.schema
        if schema and schema.in_words in refused:
            refused.add("json_schema")
        format = next((each for each in FORMATS if each not in refused), None)
        if not (schema and schema.response_format):
            format = None
        limit_field = next((each for each in self._limit_fields if each not in refused), self._limit_fields[0])
        # Other servers hold the model to the format without ever showing it the fields.
        in_words = not (self._connection.is_openai and format == "json_schema")
        return Wording(format, limit_field if request.max_tokens else None, in_words)

    @asynccontextmanager
    async def first_alone(self, request: Request) -> AsyncIterator[None]:
        """Gives the first request with a schema, or with a limit, a head start, so that it finds out for all."""
        used = {"format": request.schema and request.schema.response_format, "limit": request.max_tokens}
        fields = [] if self._connection.is_openai else [field for field, value in used.items() if value]
        earlier = [self._first_calls[field] for field in fields if field in self._first_calls]
        own = [
            self._first_calls.setdefault(field, asyncio.Event()) for field in fields if field not in self._first_calls
        ]
        try:
            for ended in earlier:
                if not ended.is_set():
                    with suppress(TimeoutError):
                        await asyncio.wait_for(ended.wait(), REFUSAL_SECONDS)
                    ended.set()
            yield
        finally:
            for ended in own:
                ended.set()

    def learn_from_refusal(self, request: Request, wording: Wording, reply: Reply) -> bool:
        """Whether the reply names a field that the server does not take, which is then not sent again."""
        if not _may_refuse_fields(reply):
            return False
        words = f"{reply.complaint} {reply.at('error', 'param') or ''}"
        if (field := wording.limit_field) and re.search(rf"\b{field}\b", words) and not BLAMES_VALUE.search(words):
            self._refused.add(field)
            return not self._refused.issuperset(self._limit_fields)
        if wording.format and request.schema and NAMES_FORMAT.search(words) and not self._has_taken(request, wording):
            # A server that has taken one schema refuses only this one, and not the format.
            only_this = wording.format == "json_schema" and (
                BLAMES_SCHEMA.search(words) or wording.format in self._taken
            )
            self._refused.add(request.schema.in_words if only_this else wording.format)
            return True
        return False

    def suspect(self, request: Request, wording: Wording, reply: Reply) -> str | None:
        """A field to try without, if the server finds fault with the request and does not say where."""
        if not (_may_refuse_fields(reply) and reply.outcome < 500 and NAMES_NOTHING.search(reply.complaint)):
            return None
        if self._connection.is_openai or reply.at("error", "param"):
            return None
        if wording.format and not self._has_taken(request, wording):
            return wording.format
        field = wording.limit_field
        return field if field == "max_completion_tokens" and field not in self._taken else None

    def give_up(self, fields: list[str]) -> None:
        """The request was taken once these had been left out in turn, so the last is at fault."""
        self._refused.update(set(fields) & {*FORMATS} if fields[-1] in FORMATS else fields[-1:])

    def learn_from_answer(self, request: Request, wording: Wording, reply: Reply, written: str) -> None:
        self._taken.update(filter(None, (wording.format, wording.limit_field)))
        if request.schema and wording.format == "json_schema":
            self._taken.add(request.schema.in_words)
        if request.max_tokens and wording.limit_field == "max_completion_tokens":
            length = count(reply, "completion_tokens") or fewest_tokens(written)
            if length > request.max_tokens:
                self._limit_fields = ["max_tokens", "max_completion_tokens"]

    def _has_taken(self, request: Request, wording: Wording) -> bool:
        if request.schema and wording.format == "json_schema":
            return request.schema.in_words in self._taken
        return wording.format in self._taken


def _may_refuse_fields(reply: Reply) -> bool:
    return reply.outcome in REFUSALS and not is_too_long(reply) and not is_failed_answer(reply)
