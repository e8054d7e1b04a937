"""`tier: batch` as a row meets it: what it stores, how that becomes a line, and what it makes of the outcome."""

import json
from collections.abc import Sequence
from dataclasses import asdict, astuple, dataclass, field
from typing import TYPE_CHECKING, Any

from graph.large_values import ordered_digest
from graph.packing import rows_per_call
from graph.values import quote
from runtime.calls.provider_batches import BatchedCall, Stored, Unsent
from runtime.connections.connection import Connection
from runtime.context import Attempt
from runtime.errors import Halt, ServerError, StepError
from runtime.models.asking import answer_in
from runtime.models.batch_forms import MB, limits_of
from runtime.models.clients import client_for
from runtime.models.dialect import CACHE_KEY, EXPLICIT_CACHE, Dialect
from runtime.models.loading import load_prices
from runtime.models.packing import Packable, answers_in, needs_splitting, packed_request, shares_of
from runtime.models.prices import cost_of, savings_of, usage_of
from runtime.models.refusals import check_completion, check_status, effort_refusal, is_failed_answer, said
from runtime.models.replies import Reply
from runtime.models.request import GUESSED_ANSWER_TOKENS, Request, Wording
from runtime.models.tokens import Tokens, billed_cost, count, estimate, tokens_in
from runtime.records import Made
from runtime.saved import Way
from runtime.tally import Tally
from runtime.usage import NO_USAGE, Usage

if TYPE_CHECKING:
    from runtime.models.schemas import AnswerSchema

TOO_MANY = 429
# Room for a line's id and route.
AROUND_BODY = 200
# In tokens: the id and the JSON that an answer has in a shared line.
AROUND_ANSWER = 6
ASK_AGAIN = "Resume the run to submit its requests again."


@dataclass
class Terms:
    """What a row remembers from one request to the next, since each may be read by another process."""

    wording: dict[str, Any] = field(default_factory=dict)
    left_out: list[str] = field(default_factory=list)
    """The fields that the server has refused."""
    is_packed: bool = False
    most_rows: int | None = None
    """Set once a line of more rows has failed as a whole."""
    was_refused: bool = False
    """A run has paused because this request's last batch was refused line by line."""
    spent: Sequence[Any] = astuple(NO_USAGE)
    """The usage of this attempt's earlier lines."""


@dataclass
class Asking:
    attempt: Attempt
    calls: BatchedCall
    connection: Connection
    request: Request
    packable: Packable | None
    schema: "AnswerSchema | None"

    async def answer(self, *, submits_to: str | None) -> str | None:
        """None if the row should call at once. Raises Waiting, or else as `ask` does.

        `submits_to` is the connection as the step names it. Without it, only what is at the provider already is taken.
        """
        while stored := await self.calls.next_outcome(can_wait=submits_to is not None):
            if (answer := await self._read(stored)) is not None:
                return answer
        if submits_to is not None and self.calls.takes_requests:
            self.calls.send(await self._unsent(submits_to))
        return None

    async def _unsent(self, connection: str) -> Unsent:
        attempt, terms, packable = self.attempt, Terms(**self.calls.terms), self.packable
        # What has gone wrong before may have been its neighbours' doing.
        is_last = attempt.number and attempt.number >= attempt.retries
        most_rows = 1 if is_last or not packable else terms.most_rows or rows_per_call(attempt.node)
        terms.is_packed, terms.spent = most_rows > 1, astuple(attempt.usage)
        request = self._as_sent(terms, 1)
        wording = (await self._dialect()).wording(request, terms.left_out)
        terms.wording = asdict(wording)
        content: dict[str, Any]
        if packable and terms.is_packed:
            group = [packable.key, terms.wording, most_rows]
            content = {"shared": packable.shared, "own": packable.own, "wording": terms.wording}
        else:
            body, most = request.encode(wording).around_pictures[0], limits_of(self.connection).line_size
            if len(body) + AROUND_BODY > most:
                message = f"The prompt is too long for the provider's batches, whose lines hold {most // MB} MB."
                raise StepError(message, cause="prompt too long", retry=False)
            group, content = [], {"body": body.decode(), "max_tokens": request.max_tokens}
        return Unsent(connection, request.model, ordered_digest(group), most_rows, asdict(terms), content)

    def _as_sent(self, terms: Terms, rows: int) -> Request:
        """Of a line of several rows, it lacks the others' values."""
        if not (self.packable and terms.is_packed):
            return self.request
        return packed_request(self.packable.shared, [self.packable.own, *[{}] * (rows - 1)])

    async def _dialect(self) -> Dialect:
        return (await client_for(self.connection)).dialects[self.request.model]

    async def _read(self, stored: Stored) -> str | None:
        """None if the row is to ask again, which uses up no attempt."""
        attempt, terms = self.attempt, Terms(**stored.terms)
        share = shares_of(stored.usage, stored.rows)[stored.slot]
        attempt.usage += Usage(*terms.spent) + (share if stored.pays else NO_USAGE)
        attempt.call_time, attempt.was_batched = attempt.call_time or 0, True
        request = self._as_sent(terms, stored.rows)
        try:
            if stored.state == "unanswered":
                raise StepError(stored.text, cause="no answer from the provider's batch")
            if stored.state == "void":
                return None
            answer = await self._answer_in(stored, terms, request)
        except StepError as error:
            is_doomed = needs_splitting(error) or (attempt.number >= attempt.retries and stored.state == "replied")
            if not (terms.is_packed and is_doomed):
                raise
            # No row fails for good by a line that it shared. At 1 it goes in its own words.
            terms.most_rows = (stored.rows + 1) // 2
            return None
        finally:
            self.calls.terms = asdict(terms)
        if answer is not None and terms.is_packed:
            attempt.rows_in_call = stored.rows
            own = answers_in(answer, stored.rows, self.schema)[stored.slot]
            if stored.pays:
                await self._note_packing(stored, request, share, is_answered=isinstance(own, str))
            if isinstance(own, StepError):
                raise own
            answer = own
        if answer is not None and not stored.pays:
            attempt.inner_calls = Tally.of_result(Made(share), reused=True)
            if stored.is_taken_over:
                attempt.note_saving("reuse", share, calls=1)
        return answer

    async def _note_packing(self, stored: Stored, request: Request, share: Usage, *, is_answered: bool) -> None:
        """What the row would have used alone, less its share. Its neighbours are taken to be as long as it is."""
        assert self.packable
        words, alone = Wording(None, None, schema_in_words=True), Tokens(0, 0)
        if is_answered:
            whole = len(request.text(words)) + (stored.rows - 1) * len(json.dumps(self.packable.own))
            prompt = stored.usage.prompt_tokens * len(self.request.text(words)) // whole
            alone = Tokens(prompt, max(0, share.completion_tokens - AROUND_ANSWER))
        await load_prices(self.connection)
        spent = Tokens(share.prompt_tokens, share.completion_tokens)
        would, did = (cost_of(self.connection, request.model, tokens) for tokens in (alone, spent))
        cost = None if would is None or did is None else would - did
        spared = Usage(alone.prompt - spent.prompt, alone.completion - spent.completion, cost, estimated=True)
        self.attempt.note_saving("rows_per_call", spared, int(is_answered) - (stored.slot == 0))

    async def _answer_in(self, stored: Stored, terms: Terms, request: Request) -> str | None:
        connection, is_rejected = self.connection, stored.state == "rejected"
        reply = _as_refusal(stored.text) if is_rejected else Reply(stored.status, {}, stored.text.encode())
        if not reply.is_completion:
            if await self._leaves_out_a_field(terms, request, reply, may_guess=not is_rejected):
                return None
            if reason := stored.text if is_rejected else self._fault_of_all(stored, terms, reply):
                await self.calls.pause_once(stored, f"{reason} {ASK_AGAIN}")
                terms.was_refused = stored.all_refused
                return None
            if reply.outcome == TOO_MANY and reply.asks_to_wait:
                message = f"The provider was too busy for it ({TOO_MANY}).{said(reply, connection)}"
                raise StepError(message, cause=f"model server error {TOO_MANY}")
        check_completion(reply, connection, request.message)
        tokens = tokens_in(reply, stored.usage.prompt_tokens)
        await load_prices(connection)
        for saved in discounts_of(connection, request.model, reply, stored.usage).values():
            self.attempt.note_saving("batch", shares_of(saved, stored.rows)[stored.slot])
        return await answer_in(self.attempt, connection, request, reply, tokens)

    async def _leaves_out_a_field(self, terms: Terms, request: Request, reply: Reply, *, may_guess: bool) -> bool:
        """Whether the server has refused the wording, and there is another to try."""
        dialect, used = await self._dialect(), Wording(**terms.wording)
        fields: set[str | None]
        if dialect.learn_from_refusal(request, used, reply):
            kept = dialect.wording(request, terms.left_out)
            fields = _fields_in(used) - _fields_in(kept)
        else:
            fields = {dialect.suspect(request, used, reply) if may_guess else None}
        new = [each for each in fields if each and each not in terms.left_out]
        terms.left_out = [*terms.left_out, *new]
        return bool(new)

    def _fault_of_all(self, stored: Stored, terms: Terms, reply: Reply) -> str | None:
        """Set if the account or the model is the cause. Refused once more after a pause, the rows fail."""
        effort = self.request.reasoning_effort
        if effort and (reason := effort_refusal(reply, self.connection, self.request.model, effort)):
            return reason
        try:
            check_status(reply, self.connection)
        except Halt as halt:
            return str(halt)
        except StepError as error:
            # A later round holds only the rows that have gone wrong, so it says nothing of the model.
            is_first = not (self.attempt.number or terms.most_rows or terms.was_refused)
            if stored.all_refused and is_first and isinstance(error, ServerError) and not error.retry:
                return f"The provider refused every request of a batch for model {quote(self.request.model)}. {error}"
        return None


def _fields_in(wording: Wording) -> set[str | None]:
    return {wording.format, wording.limit_field, EXPLICIT_CACHE * wording.explicit_cache, CACHE_KEY * wording.cache_key}


def _as_refusal(complaint: str) -> Reply:
    return Reply(400, {}, json.dumps({"error": {"message": complaint}}).encode())


def body_of(contents: Sequence[Any], answer_tokens: int | None = None) -> tuple[bytes, Tokens, bool]:
    """The request of one line, an estimate of its tokens, and whether nothing tells the size of its answer.

    `answer_tokens` is what a row's answer has taken so far.
    """
    first = contents[0]
    if "body" in first:
        body, most = first["body"].encode(), first["max_tokens"]
    else:
        request = packed_request(first["shared"], [each["own"] for each in contents])
        body, most = request.encode(Wording(**first["wording"])).around_pictures[0], request.max_tokens
    answers = answer_tokens * len(contents) if answer_tokens else most or GUESSED_ANSWER_TOKENS * len(contents)
    return body, Tokens(estimate(len(body)), answers, estimated=True), not (answer_tokens or most)


def discounts_of(connection: Connection, model: str, reply: Reply, billed: Usage) -> dict[Way, Usage]:
    """By how much a line cost less than an ordinary call. That is unknown where the server names the cost."""
    if not billed.total_tokens or billed_cost(reply) is not None:
        return {}
    return savings_of(connection, model, tokens_in(reply, billed.prompt_tokens), "batch")


def billed_for(connection: Connection, model: str, reply: Reply, guessed_prompt: int) -> Usage:
    if not (reply.is_completion or is_failed_answer(reply) or count(reply, "prompt_tokens")):
        return NO_USAGE
    return usage_of(connection, model, tokens_in(reply, guessed_prompt), billed_cost(reply), "batch")
