"""One request to a model: wait for a turn, send it in words that the server takes, and count what it used."""

import asyncio
import logging
from dataclasses import replace
from typing import TYPE_CHECKING

from runtime.connections.connection import Connection
from runtime.context import Attempt
from runtime.errors import ConnectionFault, Halt, StepError, TimedOut
from runtime.models.clients import client_for
from runtime.models.flex import FLEX_PATIENCE, flex_refusal, no_capacity
from runtime.models.loading import load_prices
from runtime.models.prices import cost_of, savings_of, tier_served
from runtime.models.reasoning import AnswerFilter, begins_with_tag, split_reasoning
from runtime.models.refusals import (
    effort_refusal,
    has_no_vision,
    is_failed_answer,
    is_too_long,
    said,
    takes_fewer_pictures,
)
from runtime.models.replies import Reply, reasoning_of, text_of
from runtime.models.request import Body, Request, Wording
from runtime.models.streaming import may_refuse_streams
from runtime.models.tokens import Tokens, billed_cost, count, tokens_in
from runtime.network.pace import Limits
from runtime.network.pacer import Wait, pacer_for
from runtime.usage import Usage

if TYPE_CHECKING:
    from runtime.models.transport import Client

logger = logging.getLogger(__name__)

PATH = "/chat/completions"


async def call(
    attempt: Attempt, connection: Connection, request: Request, *, may_stream: bool = True, may_stop: bool = True
) -> "Call":
    """Gives the call once it has a reply, whatever its status. Raises ConnectionFault, TimedOut or Halt.

    Without `may_stop` it goes in spite of a pause or a cap, because an answer that is paid for depends on it.
    """
    client = await client_for(connection)
    await load_prices(connection)
    made = Call(attempt, connection, client, request, may_stream, may_stop)
    async with made.dialect.first_alone(request), made.dialect.one_writes(request):
        await made.send_until_taken()
    return made


class Call:
    reply: Reply
    sent_at: float
    wording: Wording
    body: Body
    streamed: bool

    def __init__(
        self,
        attempt: Attempt,
        connection: Connection,
        client: "Client",
        request: Request,
        may_stream: bool,
        may_stop: bool,
    ) -> None:
        self.attempt, self.connection, self.client, self.request = attempt, connection, client, request
        self.may_stream, self.dialect = may_stream, client.dialects[request.model]
        self.pacer = pacer_for(connection, attempt.services.new_ledger)
        self.tokens = Tokens(0, 0)
        self._check_may_go = attempt.before_paid_call if may_stop else lambda: None
        self._wait: Wait = attempt.wait if may_stop else asyncio.sleep
        self._left_out: list[str] = []
        """Fields that are tried without, since the server did not say which one it refused."""

    async def send_until_taken(self) -> None:
        """A request that is refused for its wording is not paid for, and is no attempt of the step's."""
        dialect, request, stream_refused = self.dialect, self.request, False
        while True:
            await self._send_until_admitted()
            reply, wording = self.reply, self.wording
            if reply.is_completion:
                break
            if request.attachments.pictures and (has_no_vision(reply) or takes_fewer_pictures(reply)):
                return
            if dialect.learn_from_refusal(request, wording, reply) and wording != self._next_wording():
                stream_refused = False
            elif self.streamed and may_refuse_streams(reply) and not (is_too_long(reply) or is_failed_answer(reply)):
                self.may_stream, stream_refused = False, True
            elif reason := self._refused_setting():
                # Where the item names the model, the next item may fare better.
                if any("{{" in (self.attempt.node.config.get(key) or "") for key in ("model", "connection")):
                    raise StepError(reason, cause="the model refuses a setting", retry=False)
                raise Halt(reason)
            elif (field := dialect.suspect(request, wording, reply)) and field not in self._left_out:
                self._left_out.append(field)
            else:
                return
        if self._left_out:
            dialect.give_up(self._left_out)
        elif stream_refused:
            self.client.streaming.give_up(request.model)
        content = text_of(reply.at("choices", 0, "message", "content")) or ""
        dialect.learn_from_answer(request, wording, reply, reasoning_of(reply.at("choices", 0, "message")) + content)
        if not begins_with_tag(content):
            dialect.opens_with_reasoning = bool(split_reasoning(content, request.message)[0])

    def _refused_setting(self) -> str | None:
        """What a person has asked for is never left out to get a request through."""
        request, refused = self.request, (self.reply, self.connection, self.request.model)
        if request.flex and (reason := flex_refusal(*refused)):
            return reason
        return effort_refusal(*refused, request.reasoning_effort) if request.reasoning_effort else None

    def _next_wording(self) -> Wording:
        return self.dialect.wording(self.request, self._left_out)

    async def _send_until_admitted(self) -> None:
        attempt, connection, pacer, request = self.attempt, self.connection, self.pacer, self.request
        limits, began = Limits(connection.requests_per_minute, connection.tokens_per_minute), pacer.clock()
        # While flex has no capacity, ordinary calls to the same model go on.
        queue, asked = (f"{request.model} (flex)", "flex") if request.flex else (request.model, None)
        self.wording = self._next_wording()
        self.body = request.encode(self.wording)
        while True:
            # Also checked before queueing, so that a run at its cap pauses now and not after a minute's wait.
            self._check_may_go()
            guess = request.guess_tokens(self.body)
            sent = await pacer.turn(attempt.run_id, limits, guess.total, self._wait, queue)
            request.attachments.on_sent()
            if (wording := self._next_wording()) != self.wording:
                self.wording, self.body = wording, request.encode(wording)
            try:
                reply = await self._send(self.body)
            except TimedOut:
                # The server may well finish the answer, and charge for it.
                self._spend(guess, None, asked)
                raise
            if request.attachments.pictures and not reply.is_completion:
                reply = await asyncio.to_thread(reply.without_pictures)
            self.reply, self.sent_at = reply, sent.at
            if not reply.asks_to_wait:
                if reply.is_completion or is_failed_answer(reply) or count(reply, "prompt_tokens"):
                    self._spend(tokens_in(reply, guess.prompt), billed_cost(reply), tier_served(reply, asked))
                    self._note_savings(asked)
                return pacer.answered(sent, self.tokens.total or None)
            pacer.refused(sent, reply.retry_after)
            if request.flex:
                if pacer.is_hopeless(began, queue, FLEX_PATIENCE):
                    raise Halt(no_capacity(reply, connection, request.model))
            elif pacer.is_hopeless(began, queue):
                advice = "too many requests. Check its limits" if reply.outcome < 500 else "overloaded"
                raise Halt(
                    f"For ten minutes {connection.label} has answered nothing but {reply.outcome}, {advice}."
                    + said(reply, connection)
                )

    async def _send(self, body: Body) -> Reply:
        attempt, client, request = self.attempt, self.client, self.request
        async with attempt.timed():
            self._check_may_go()
            self.streamed = self.may_stream and client.streaming.is_wanted(attempt, request.model)
            if not self.streamed:
                return await client.send(PATH, body)
            try:
                with attempt.streaming() as on_token:
                    answer_only = AnswerFilter(
                        on_token, request.message, expects_reasoning=self.dialect.opens_with_reasoning
                    )
                    reply = await client.send(PATH, body.as_stream(), answer_only)
            except ConnectionFault:
                client.streaming.broke_off(request.model)
                raise
            client.streaming.answered(request.model, reply)
            return reply

    def _note_savings(self, asked: str | None) -> None:
        reply, model = self.reply, self.request.model
        tier = tier_served(reply, asked)
        if asked and tier != asked and not self.dialect.has_passed_over_flex:
            self.dialect.has_passed_over_flex = True
            logger.warning("Model %r of %s was asked for flex, and billed another tier.", model, self.connection.label)
        # A server that bills by itself does not say what it would have billed otherwise.
        if billed_cost(reply) is None:
            for way, saved in savings_of(self.connection, model, self.tokens, tier).items():
                is_presumed = way == "tier" and not reply.at("service_tier")
                self.attempt.note_saving(way, replace(saved, estimated=saved.estimated or is_presumed))

    def _spend(self, tokens: Tokens, billed: float | None, tier: str | None) -> None:
        self.tokens, dialect = tokens, self.dialect
        cost: float | None
        if billed is not None:
            cost, dialect.billed_per_token = billed, billed / max(1, tokens.total)
        elif (listed := cost_of(self.connection, self.request.model, tokens, tier)) is not None:
            cost = listed
        else:
            # Or one timeout would make the cost of a run unknown whose other calls were all billed.
            rate = dialect.billed_per_token if tokens.estimated else None
            cost = None if rate is None else rate * tokens.total
        self.attempt.spend(Usage(tokens.prompt, tokens.completion, cost, tokens.estimated))
