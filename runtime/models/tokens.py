"""The tokens of a call: as its server counted them, or estimated where it did not."""

import math
import re
from dataclasses import dataclass
from typing import Any

from runtime.documents.pages import PicturePage
from runtime.models.replies import Reply, reasoning_of, text_of

BYTES_PER_TOKEN = 4
# Far above any context window, and small enough that a run's sum fits a database integer.
MOST_TOKENS = 10**9
# Below this a count may be a placeholder, and no model's context is so small.
SMALLEST_CONTEXT = 1000
# In pixels. Claude and Qwen take a token for each such square. Most other models take fewer.
PATCH = 28
# For a whole page. OpenAI's lowest detail takes 85.
FEWEST_FOR_A_PICTURE = 60
# A chat template alone takes about so many, so a count that is no higher stands for nothing.
EMPTY_PROMPT = 10
# Hardly any tokenizer has a token for more than one of these.
_PIECE = re.compile(r"[a-zA-Z]{1,20}|\d{1,3}|[\u0080-\u2e7f]{1,12}|[\u2e80-\U0010ffff]{1,2}|[!-/:-@\[-`{-~]{1,80}")


@dataclass(frozen=True)
class Tokens:
    prompt: int
    completion: int
    """Reasoning included."""
    cached: int = 0
    """The part of `prompt` that the server had cached, which costs less."""
    cache_writes: int = 0
    """The part of `prompt` that it put into its cache, which may cost more."""
    estimated: bool = False

    @property
    def total(self) -> int:
        return self.prompt + self.completion


def estimate(size: int) -> int:
    """From a length in bytes."""
    return math.ceil(size / BYTES_PER_TOKEN)


def picture_tokens(page: PicturePage) -> int:
    return math.ceil(page.width / PATCH) * math.ceil(page.height / PATCH)


def tokens_in(reply: Reply, estimated_prompt: int) -> Tokens:
    """Servers that count nothing leave the counts out, or send zeros."""
    prompt, completion, total = (count(reply, f"{part}_tokens") for part in ("prompt", "completion", "total"))
    cached = count(reply, "prompt_tokens_details", "cached_tokens") or count(reply, "prompt_cache_hit_tokens")
    cached = cached or count(reply, "cache_read_input_tokens")
    writes = count(reply, "prompt_tokens_details", "cache_write_tokens") or count(reply, "cache_creation_input_tokens")
    # Gemini and xAI count reasoning in the total only, and gateways to Anthropic may count the cache apart.
    if cached + writes > prompt:
        prompt += cached + writes
    elif completion and not prompt:
        prompt = max(0, total - completion)
    if prompt:
        completion = max(completion, total - prompt)
    if (thinking := count(reply, "completion_tokens_details", "reasoning_tokens")) > completion:
        completion += thinking
    written = 0 if completion else estimate(len(_written(reply).encode(errors="replace")))
    if prompt:
        return Tokens(prompt, completion or written, cached, writes, estimated=bool(written))
    if total > completion:
        written = min(written, total)
        return Tokens(total - written, written, estimated=True)
    return Tokens(estimated_prompt, completion or written, estimated=True)


def count(reply: Reply, *path: str) -> int:
    """One of the server's own counts, or 0."""
    return int(_number(reply.at("usage", *path)) or 0)


def billed_cost(reply: Reply) -> float | None:
    """In US dollars. With the user's own key at a provider, OpenRouter's `cost` is only its fee."""
    cost = _number(reply.at("usage", "cost"))
    if cost is not None and reply.at("usage", "is_byok") is True:
        cost += _number(reply.at("usage", "cost_details", "upstream_inference_cost")) or 0
    return cost


def fewest_tokens(text: str) -> int:
    """A low estimate for any language, which long runs of spaces or dashes do not raise."""
    return min(_PIECE.subn("", text)[1], estimate(len(text.encode(errors="replace"))))


def was_cut_short(counted: int, sent: str) -> bool:
    """Whether a server that counted so many tokens has plainly read only a part of that text."""
    return SMALLEST_CONTEXT < counted < len(sent) and 2 * counted < fewest_tokens(sent)


def fills_a_context(counted: int) -> bool:
    """Contexts are powers of two. Ollama cuts a prompt to its context, or in later versions to half of that and 2."""
    return counted > 2 * SMALLEST_CONTEXT and any(size.bit_count() == 1 for size in (counted, counted - 2))


def may_leave_out_pictures(counted: int, text: str, pictures: int) -> bool:
    """Whether the text alone could have so many tokens. Digits, and some scripts, take one for each byte or two."""
    most = len(text.encode(errors="replace")) // 2 + FEWEST_FOR_A_PICTURE * pictures
    return EMPTY_PROMPT < counted < most and 2 * counted > fewest_tokens(text)


def _written(reply: Reply) -> str:
    message = reply.at("choices", 0, "message")
    text = text_of(reply.at("choices", 0, "message", "content") or reply.at("error", "failed_generation"))
    return reasoning_of(message) + (text or "")


def _number(value: Any) -> float | None:
    return float(value) if type(value) in (int, float) and 0 <= value <= MOST_TOKENS else None
