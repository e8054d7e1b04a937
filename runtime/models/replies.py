"""What a server's reply means. Compatible servers differ, so nothing about its shape is taken for granted."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from runtime.errors import Halt, StepError
from runtime.models.connection import Connection
from runtime.network.retry_after import retry_after

RETRIED = frozenset({408, 409})
# Far above any context window, and small enough that a run's sum fits a database integer.
MOST_TOKENS = 10**9


@dataclass(frozen=True)
class Tokens:
    prompt: int
    completion: int
    cached: int = 0
    """The part of `prompt` that the server had cached, which costs less."""


@dataclass(frozen=True)
class Reply:
    status: int
    headers: Mapping[str, str]
    body: bytes

    @cached_property
    def json(self) -> Any:
        try:
            return json.loads(self.body.decode("utf-8-sig", errors="replace"))
        except (ValueError, RecursionError):
            return None

    def at(self, *path: str | int) -> Any:
        """What the body holds at that path, or None."""
        value = self.json
        for key in path:
            if not isinstance(value, dict | list):
                return None
            try:
                value = value[key]  # type: ignore[index]
            except (LookupError, TypeError):
                return None
        return value

    @cached_property
    def outcome(self) -> int:
        """The status, or the one named in an error that a gateway sent with 200 as it had begun to answer."""
        code = self.at("error", "code") if self.status == 200 else None
        return code if isinstance(code, int) and 400 <= code < 600 else self.status

    @property
    def complaint(self) -> str:
        """The server's own words for what went wrong."""
        places = [("error", "message"), ("error",), ("message",), ("detail",), (0, "error", "message")]
        said = (self.at(*place) for place in places)
        return next((text for text in said if text and isinstance(text, str)), self.body.decode(errors="replace"))

    @property
    def is_out_of_quota(self) -> bool:
        """OpenAI says so with a 429 and a code, OpenRouter with a 402 that names no time to come back."""
        named = "insufficient_quota" in (self.at("error", "code"), self.at("error", "type"))
        return named or (self.outcome == 402 and not self.retry_after)

    @property
    def is_rate_limit(self) -> bool:
        """A 429 that waiting will mend. OpenAI also sends one for a request larger than a whole minute's tokens."""
        if self.outcome not in (402, 429) or self.is_out_of_quota:
            return False
        return not self.complaint.startswith("Request too large")

    @property
    def retry_after(self) -> float | None:
        return retry_after(self.headers)

    @property
    def tokens(self) -> Tokens | None:
        prompt, completion = self._count("prompt_tokens"), self._count("completion_tokens")
        if prompt is None or completion is None:
            return None
        return Tokens(prompt, completion, min(prompt, self._count("prompt_tokens_details", "cached_tokens") or 0))

    def _count(self, *path: str) -> int | None:
        count = self.at("usage", *path)
        return int(count) if type(count) in (int, float) and 0 <= count <= MOST_TOKENS else None


def is_stream(headers: Mapping[str, str]) -> bool:
    return headers.get("content-type", "").partition(";")[0].strip().lower() == "text/event-stream"


def check_status(reply: Reply, connection: Connection) -> None:
    """Raises Halt where the connection is at fault, and StepError where the request or the moment is."""
    status = reply.outcome
    if reply.is_out_of_quota:
        raise Halt(f"The quota of {connection.label} is used up. Add credit to it.{_said(reply, connection)}")
    if status == 401:
        remedy = "Check OPENAI_API_KEY" if connection.from_environment else "Enter a valid one on the Connections page"
        raise Halt(f"The server refused the key of {connection.label} (401). {remedy}.{_said(reply, connection)}")
    if status >= 500 or status in RETRIED:
        message = f"The model server failed ({status}).{_said(reply, connection)}"
        raise StepError(message, cause=f"model server error {status}")
    if status >= 400:
        advice = " Check the model's name, and that the address ends as it should, mostly in /v1." * (status == 404)
        message = f"The model server refused the request ({status}).{advice}{_said(reply, connection)}"
        raise StepError(message, cause=f"request refused with {status}", retry=False)
    if status >= 300:
        target = connection.excerpt(reply.headers.get("location", "another address"))
        message = f"The model server redirects to {target} ({status}). Correct the address of {connection.label}."
        raise StepError(message, cause="model server redirects", retry=False)


def answer_in(reply: Reply, connection: Connection) -> str:
    """The text of a complete answer, from a reply whose status is good."""
    message, finish = reply.at("choices", 0, "message"), reply.at("choices", 0, "finish_reason")
    if finish == "length":
        raise StepError(
            'The answer was cut off at the token limit. Raise "max_tokens", or ask for less.',
            cause="answer cut off",
            retry=False,
        )
    if finish == "content_filter":
        raise StepError("The server's content filter refused the answer.", cause="answer refused", retry=False)
    if not isinstance(message, dict):
        raise StepError(_no_completion(reply, connection), cause="reply is no chat completion")
    if refusal := message.get("refusal"):
        words = connection.excerpt(str(refusal))
        raise StepError(f'The model refused to answer: "{words}"', cause="answer refused", retry=False)
    if finish in ("error", "abort"):
        raise StepError("The model server broke off its answer.", cause="answer broken off")
    text = text_of(message.get("content"))
    if text is None:
        raise StepError("The model's answer holds no text.", cause="answer without text")
    return text


def text_of(content: Any) -> str | None:
    """Some servers send a list of parts."""
    if isinstance(content, list):
        parts = [part["text"] for part in content if isinstance(part, dict) and isinstance(part.get("text"), str)]
        return "".join(parts) if parts else None
    return content if isinstance(content, str) else None


def _no_completion(reply: Reply, connection: Connection) -> str:
    if reply.at("error"):
        return f"The model server sent an error in place of an answer.{_said(reply, connection)}"
    return f"The reply is no chat completion. Check the address of {connection.label}.{_said(reply, connection)}"


def _said(reply: Reply, connection: Connection) -> str:
    if reply.body.lstrip().startswith(b"<"):
        return " It sent a web page (HTML)."
    words = connection.excerpt(reply.complaint)
    return f' It said: "{words}"' if words else ""
