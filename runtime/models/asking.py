"""One attempt at an answer. When the server fails, it finds out whether the item or the connection is the cause."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from time import monotonic

from graph.text import shortened_with_length
from graph.values import quote
from runtime.backoff import backoff
from runtime.connections.connection import Connection
from runtime.context import Attempt
from runtime.errors import ConnectionFault, Halt, HangUp, ServerError, StepError, TimedOut
from runtime.models.answers import check_answer, check_prompt_was_read, texts_in
from runtime.models.call import Call, call
from runtime.models.refusals import check_completion, reached_limit
from runtime.models.replies import Reply
from runtime.models.request import Request
from runtime.models.tokens import Tokens
from runtime.models.vision import Vision
from runtime.streaks import FailedCall

# It is stored with the call and again with the item, and sent with each of their pages.
LONGEST_REASONING = 50_000
PROBE_PROMPT, PROBE_TOKENS = "Reply with OK.", 16
SHORTEST_PROBE_TIMEOUT = 10


async def ask(attempt: Attempt, connection: Connection, request: Request, *, is_shared: bool = False) -> str:
    """Gives the text of a whole answer, or raises StepError or Halt.

    A call that `is_shared` by several rows is shown to no row's viewers, and its failure is no row's last.
    """
    streak = attempt.control.streaks[connection.account, request.model]
    vision = Vision.of(attempt, connection, request.model) if request.attachments.pictures else None
    if vision:
        vision.check()
        await request.attachments.draw(attempt.before_paid_call)
    try:
        made = await _call_until_reached(attempt, connection, request, may_stream=not is_shared)
        if vision:
            vision.check_refusal(made)
        check_completion(made.reply, connection, request.message)
    except (ServerError, TimedOut, HangUp) as error:
        if not is_shared and (not error.retry or attempt.number >= attempt.retries):
            failure = FailedCall(error.cause or "", monotonic(), attempt.places)
            await _check_connection(attempt, connection, request, failure, is_hang_up=isinstance(error, HangUp))
        raise
    streak.worked(made.sent_at)
    check_pictures = partial(vision.check_answer, made) if vision else None
    return await answer_in(attempt, connection, request, made.reply, made.tokens, check_pictures)


async def answer_in(
    attempt: Attempt,
    connection: Connection,
    request: Request,
    reply: Reply,
    tokens: Tokens,
    check_pictures: Callable[[], Awaitable[None]] | None = None,
) -> str:
    """The text of a whole answer, from a completion that has come just now or in a provider's batch."""
    reasoning, answer = texts_in(reply, request)
    attempt.reasoning = shortened_with_length(reasoning, LONGEST_REASONING)
    check_prompt_was_read(tokens, request)
    if check_pictures:
        await check_pictures()
    check_answer(reply, connection, request, reasoning, answer)
    return answer


async def _call_until_reached(attempt: Attempt, connection: Connection, request: Request, *, may_stream: bool) -> Call:
    """These tries are counted apart and kept off the record, so that an outage uses up none of the step's own."""
    unanswered = 0
    while True:
        try:
            return await call(attempt, connection, request, may_stream=may_stream)
        except ConnectionFault as fault:
            if unanswered >= attempt.retries:
                if not isinstance(fault, HangUp):
                    raise Halt(str(fault)) from None
                message = "The model server hung up on this request, though it answers others. Look at the item."
                raise HangUp(message, cause="model server hung up", retry=False) from None
        await attempt.wait(backoff(unanswered))
        unanswered += 1


async def check_shared_failure(
    attempt: Attempt, connection: Connection, request: Request, cause: str, at: float
) -> None:
    """It counts for each item that shares it, or a list of few distinct prompts would never show an outage."""
    await _check_connection(attempt, connection, request, FailedCall(cause, at, attempt.places))


async def _check_connection(
    attempt: Attempt, connection: Connection, request: Request, failure: FailedCall, *, is_hang_up: bool = False
) -> None:
    """The step is about to fail. Raises Halt instead if the model fails for everyone."""
    control = attempt.control
    streak = control.streaks[connection.account, request.model]
    async with streak.probing:
        if control.outage:
            raise Halt(control.outage)
        if streak.is_explained(failure):
            return
        if not (is_hang_up or streak.is_completed_by(failure)):
            return streak.failures.append(failure)
        try:
            await _probe(attempt, connection, request)
        except Halt as halt:
            if control.reason:
                raise
            reason = str(halt)
        except StepError as fault:
            words = "It does not answer in time." if isinstance(fault, TimedOut) else str(fault)
            settings = ["the flex tier"] * request.flex + ["its reasoning effort"] * bool(request.reasoning_effort)
            asked = f"model {quote(request.model)} of {connection.label}"
            asked += f", with {' and '.join(settings)}," * bool(settings)
            reason = f"Even a tiny test request to {asked} fails. {words}"
        else:
            return streak.worked(monotonic())
        control.halt_for_outage(reason)
        raise Halt(reason)


async def _probe(attempt: Attempt, connection: Connection, failed: Request) -> None:
    """Raises unless the model gets to work on a request that holds nothing of any item."""
    own = replace(attempt, timeout=attempt.timeout and max(attempt.timeout, SHORTEST_PROBE_TIMEOUT))
    tiny = Request(failed.model, PROBE_PROMPT, [], max_tokens=PROBE_TOKENS)
    tiny = replace(tiny, reasoning_effort=failed.reasoning_effort, flex=failed.flex)
    try:
        made = await call(own, connection, tiny, may_stream=False)
    finally:
        attempt.usage, attempt.saved = own.usage, own.saved
    if not reached_limit(made.reply):
        check_completion(made.reply, connection, "")
