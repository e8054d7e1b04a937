"""Takes the whole, final answer out of a completion, or says why there is none."""

from runtime.connections.connection import Connection
from runtime.errors import StepError
from runtime.models.reasoning import split_reasoning
from runtime.models.refusals import CUT_OFF
from runtime.models.replies import Reply, reasoning_of, text_of
from runtime.models.request import Request
from runtime.models.tokens import Tokens, count, fewest_tokens, was_cut_short

# Servers keep adding reasons for stopping short, so it is those for a whole answer that are listed.
WHOLE = frozenset({"", "stop", "stop_sequence", "eos", "eos_token", "end", "end_turn", "complete", "completed",
                   "finished", "done", "normal", "success", "null", "none"})  # fmt: skip
AT_LIMIT = frozenset({"length", "max_tokens", "max_output_tokens"})
OUT_OF_CONTEXT = frozenset({"model_length", "model_context_window_exceeded"})
FILTERED = ("content_filter", "safety", "recitation", "prohibited_content", "blocklist", "refusal", "sensitive")


def texts_in(reply: Reply, request: Request) -> tuple[str, str]:
    """The reasoning and the answer, each of which may be empty."""
    content = text_of(reply.at("choices", 0, "message", "content")) or ""
    reasoning, answer = split_reasoning(content, request.message)
    apart = reasoning_of(reply.at("choices", 0, "message")).strip()
    return "\n\n".join(filter(None, (apart, reasoning))), answer.rstrip()


def check_prompt_was_read(tokens: Tokens, request: Request) -> None:
    sent = "\n".join([*request.briefing, request.message])
    if not tokens.estimated and was_cut_short(tokens.prompt, sent):
        raise StepError(
            f"The prompt is too long, and the server cut it short: it read {tokens.prompt:,} tokens of at least "
            f"{fewest_tokens(sent):,}. Shorten the prompt, split the item, or give the model a larger context "
            "(in Ollama, OLLAMA_CONTEXT_LENGTH).",
            cause="prompt too long",
            retry=False,
        )


def check_answer(reply: Reply, connection: Connection, request: Request, reasoning: str, answer: str) -> None:
    if refusal := reply.at("choices", 0, "message", "refusal"):
        words = connection.excerpt(str(refusal))
        raise StepError(f'The model refused to answer: "{words}"', cause="answer refused", retry=False)
    # OpenRouter also gives the provider's own reason, and calls some that it does not know "stop".
    finish, native = (str(reply.at("choices", 0, name) or "") for name in ("finish_reason", "native_finish_reason"))
    reasons = {finish.lower(), native.lower()}
    used_up = not finish and request.max_tokens == count(reply, "completion_tokens")
    if used_up or reasons & AT_LIMIT:
        raise StepError(CUT_OFF, cause="answer cut off", retry=False)
    if reasons & OUT_OF_CONTEXT:
        message = "The answer was cut off, since the model's context was full. Shorten the prompt, or ask for less."
        raise StepError(message, cause="answer cut off", retry=False)
    if any(reason.startswith(FILTERED) for reason in reasons):
        message = f'The server\'s content filter refused the answer ("{connection.excerpt(native or finish)}").'
        raise StepError(message, cause="answer refused", retry=False)
    broken_off = finish.lower() not in WHOLE or reply.at("choices", 0, "error") or reply.at("error")
    if broken_off and (answer or finish != "tool_calls"):
        message = f'The model server broke off its answer ("{connection.excerpt(finish or "error")}").'
        raise StepError(message, cause="answer broken off")
    if not answer:
        message = "The model's answer is empty: it holds no text"
        raise StepError(f"{message}, only reasoning." if reasoning else f"{message}.", cause="empty answer")
