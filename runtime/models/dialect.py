"""What one model of a connection has shown of the fields that it takes, and of how it answers."""

import asyncio
import re
import time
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

EXPLICIT_CACHE, CACHE_KEY, ANY_CACHE_FIELD = "prompt_cache_options", "prompt_cache_key", "prompt_cache"
NAMES_EXPLICIT_CACHE = re.compile(r"prompt_cache_(?:options|breakpoint)|content.? must be a string")
# A gateway may put the maker first. Azure writes GPT-3.5 as gpt-35.
GPT_VERSION = re.compile(r"(?:^|[/:.])gpt-(\d)(?:\.(\d+))?(?!\d)", re.IGNORECASE)
# By then a server that is not queueing has read the first call's prompt, and cached it.
WRITING_SECONDS = 5
CACHE_SECONDS, MOST_PREFIXES = 30 * 60, 1000


def charges_for_writes(model: str) -> bool:
    """GPT-5.6 and later do, and only they take breakpoints."""
    version = GPT_VERSION.search(model)
    return version is not None and (int(version[1]), int(version[2] or 0)) >= (5, 6)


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
        self._has_charged_for_writes = False
        """A deployment at Azure, or a gateway's alias, need not be named after its model."""
        self._writes: dict[str, tuple[asyncio.Event, float]] = {}
        """By cache key, the end of the call that writes it and when it was last used. The latest is last."""
        self.opens_with_reasoning = False
        """Its text begins in the middle of its reasoning, with no tag to say so."""
        self.has_passed_over_flex = False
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
        charges = self._has_charged_for_writes or charges_for_writes(request.model)
        explicit = charges and refused.isdisjoint((EXPLICIT_CACHE, ANY_CACHE_FIELD))
        # Without a key, OpenRouter scatters rows over hosts that each have a cache of their own.
        wants_key = charges or self._connection.host == "openrouter.ai"
        keyed = wants_key and refused.isdisjoint((CACHE_KEY, ANY_CACHE_FIELD))
        return Wording(format, limit_field if request.max_tokens else None, in_words, explicit, keyed)

    @asynccontextmanager
    async def one_writes(self, request: Request) -> AsyncIterator[None]:
        """Gives the first request with a breakpoint a head start. Those beside it would each pay for writing too."""
        wording, now = self.wording(request), time.monotonic()
        if not (key := wording.explicit_cache and request.cache_key(wording)):
            yield
            return
        written, used = self._writes.pop(key, (None, now))
        if is_first := written is None or now - used > CACHE_SECONDS:
            written = asyncio.Event()
        assert written
        self._writes[key] = written, now
        if len(self._writes) > MOST_PREFIXES:
            del self._writes[next(iter(self._writes))]
        if not is_first:
            await _wait_for(written, WRITING_SECONDS)
        try:
            yield
        finally:
            written.set()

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
                await _wait_for(ended, REFUSAL_SECONDS)
            yield
        finally:
            for ended in own:
                ended.set()

    def learn_from_refusal(self, request: Request, wording: Wording, reply: Reply) -> bool:
        """Whether the reply names a field that the server does not take, which is then not sent again."""
        if not _may_refuse_fields(reply):
            return False
        words = f"{reply.complaint} {reply.at('error', 'param') or ''}"
        named = {EXPLICIT_CACHE} if wording.explicit_cache and NAMES_EXPLICIT_CACHE.search(words) else set()
        if named := named | ({CACHE_KEY} if wording.cache_key and CACHE_KEY in words else set()):
            self._refused |= named
            return True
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
        if not _may_refuse_fields(reply) or reply.outcome >= 500 or self._connection.is_openai:
            return None
        # Nobody asked for these fields, so they must not be why a row fails, in whatever words they are refused.
        if (shape := _cache_shape(request, wording)) and shape not in self._taken:
            return ANY_CACHE_FIELD
        if not NAMES_NOTHING.search(reply.complaint) or reply.at("error", "param"):
            return None
        if wording.format and not self._has_taken(request, wording):
            return wording.format
        field = wording.limit_field
        return field if field == "max_completion_tokens" and field not in self._taken else None

    def give_up(self, fields: list[str]) -> None:
        """The request was taken once these had been left out in turn, so the last is at fault."""
        self._refused.update(set(fields) & {*FORMATS} if fields[-1] in FORMATS else fields[-1:])

    def learn_from_answer(self, request: Request, wording: Wording, reply: Reply, written: str) -> None:
        self._taken.update(filter(None, (wording.format, wording.limit_field, _cache_shape(request, wording))))
        if request.schema and wording.format == "json_schema":
            self._taken.add(request.schema.in_words)
        if count(reply, "prompt_tokens_details", "cache_write_tokens"):
            self._has_charged_for_writes |= charges_for_writes(str(reply.at("model")))
        if request.max_tokens and wording.limit_field == "max_completion_tokens":
            length = count(reply, "completion_tokens") or fewest_tokens(written)
            if length > request.max_tokens:
                self._limit_fields = ["max_tokens", "max_completion_tokens"]

    def _has_taken(self, request: Request, wording: Wording) -> bool:
        if request.schema and wording.format == "json_schema":
            return request.schema.in_words in self._taken
        return wording.format in self._taken


async def _wait_for(ended: asyncio.Event, seconds: float) -> None:
    """Once one call has waited in vain, none waits again."""
    if not ended.is_set():
        with suppress(TimeoutError):
            await asyncio.wait_for(ended.wait(), seconds)
        ended.set()


def _cache_shape(request: Request, wording: Wording) -> str | None:
    """A server that takes the mode alone may still refuse a request that is marked for the cache."""
    return CACHE_KEY if request.cache_key(wording) else EXPLICIT_CACHE if wording.explicit_cache else None


def _may_refuse_fields(reply: Reply) -> bool:
    return reply.outcome in REFUSALS and not is_too_long(reply) and not is_failed_answer(reply)
