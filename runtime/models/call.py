"""One attempt's call to a model: wait for a turn, send, count, read."""

from typing import TYPE_CHECKING

from runtime.errors import ConnectionFault, Halt
from runtime.models.clients import client_for
from runtime.models.connection import Connection
from runtime.models.loading import load_prices
from runtime.models.pace import Limits
from runtime.models.pacer import pacer_for
from runtime.models.prices import cost_of
from runtime.models.replies import Reply, answer_in, check_status
from runtime.models.request import Request
from runtime.models.streaming import estimated_tokens, may_refuse_streams
from runtime.step import Attempt
from runtime.usage import Usage

if TYPE_CHECKING:
    from runtime.models.transport import Client

PATH = "/chat/completions"


async def complete(attempt: Attempt, connection: Connection, request: Request) -> str:
    """Gives the text of a whole answer, or raises StepError or Halt."""
    reply = await _send_until_admitted(attempt, connection, request)
    counted = reply.tokens
    if tokens := counted or estimated_tokens(reply, request.encode(connection)):
        cost = cost_of(connection, request.model, tokens)
        attempt.spend(Usage(tokens.prompt, tokens.completion, cost, estimated=counted is None))
    elif reply.at("choices", 0):
        attempt.spend(Usage(cost=None))
    check_status(reply, connection)
    return answer_in(reply, connection)


async def _send_until_admitted(attempt: Attempt, connection: Connection, request: Request) -> Reply:
    client, pacer = await client_for(connection), pacer_for(connection, attempt.services.new_ledger)
    await load_prices(connection)
    limits = Limits(connection.requests_per_minute, connection.tokens_per_minute)
    body, began = request.encode(connection), pacer.clock()
    stream_refused = False
    while True:
        # Also checked before queueing, so that a run at its cap pauses now and not after a minute's wait.
        attempt.before_paid_call()
        sent = await pacer.turn(id(attempt.engine), limits, request.guess_tokens(body), attempt.wait)
        async with attempt.timed():
            attempt.before_paid_call()
            streams = not stream_refused and client.streaming.is_wanted(attempt, request.model)
            reply = await (_stream(attempt, client, request, body) if streams else client.send(PATH, body))
        if not reply.is_rate_limit:
            tokens = reply.tokens
            pacer.answered(sent, tokens.prompt + tokens.completion if tokens else None)
            if streams and may_refuse_streams(reply):
                # Nothing was paid for, and it is no attempt of the step's.
                stream_refused = True
                continue
            if stream_refused and reply.outcome == 200:
                client.streaming.give_up(request.model)
            return reply
        pacer.refused(sent, reply.retry_after)
        if pacer.is_hopeless(began):
            raise Halt(
                f"For ten minutes {connection.label} has answered nothing but 429, too many requests. "
                f'Check its limits. It said: "{connection.excerpt(reply.complaint)}"'
            )


async def _stream(attempt: Attempt, client: "Client", request: Request, body: bytes) -> Reply:
    try:
        with attempt.engine.activity.hearing(attempt.node.id, attempt.frame.path) as hear:
            reply = await client.send(PATH, request.as_stream(body), hear)
    except ConnectionFault:
        client.streaming.broke_off(request.model)
        raise
    client.streaming.answered(request.model, reply)
    return reply
