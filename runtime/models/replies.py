"""What a server's reply holds. Compatible servers differ, so nothing about its shape is taken for granted."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from runtime.network.retry_after import retry_after

OVERLOADED = frozenset({503, 529})
# Groq's. OpenAI sends a 429.
NO_FLEX_CAPACITY = 498
# JSON may write a slash as \/. Beginning just after a backslash would break another escape.
_BASE64 = re.compile(rb"(?<=base64,)(?:[\w+/=.]++|\\/)++|(?<!\\)[\w+/=]{64}(?:[\w+/=]++|\\/)*+")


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
    def is_completion(self) -> bool:
        """The model was at work, whatever came of it."""
        return self.outcome < 300 and isinstance(self.at("choices", 0), dict)

    @cached_property
    def complaint(self) -> str:
        """The server's own words for what went wrong."""
        # OpenRouter says only "Provider returned error", and passes the provider's reply on beside that.
        passed_on = self.at("error", "metadata", "raw")
        if passed_on and isinstance(passed_on, str):
            return Reply(self.status, {}, passed_on.encode(errors="replace")).complaint
        places = [("error", "message"), ("error",), ("message",), ("detail",), (0, "error", "message")]
        said = [*(self.at(*place) for place in places), *map(_field_faults, (self.json, self.at("message")))]
        return next((text for text in said if text and isinstance(text, str)), self.body.decode(errors="replace"))

    @property
    def code(self) -> str:
        code = self.at("error", "code")
        return code if isinstance(code, str) else ""

    @property
    def is_out_of_quota(self) -> bool:
        """OpenAI says so with a 429 and a code, OpenRouter with a 402 that names no time to come back."""
        named = "insufficient_quota" in (self.code, self.at("error", "type"))
        return named or (self.outcome == 402 and not self.retry_after)

    @property
    def asks_to_wait(self) -> bool:
        """OpenAI also sends a 429 for a request larger than a whole minute's tokens, which no waiting would fix."""
        if self.outcome in OVERLOADED:
            return bool(self.retry_after)
        if self.outcome not in (402, 429, NO_FLEX_CAPACITY) or self.is_out_of_quota:
            return False
        return not self.complaint.startswith("Request too large")

    @property
    def retry_after(self) -> float | None:
        return retry_after(self.headers)

    def without_pictures(self) -> "Reply":
        """An error may quote the request. It is slow for a large one."""
        return replace(self, body=_BASE64.sub(b"[picture]", self.body))


def _field_faults(body: Any) -> str:
    """FastAPI's list of them, as Mistral sends it. Its `input` is left out, since that quotes the request."""
    faults = body.get("detail") if isinstance(body, dict) else None
    return "; ".join(
        f"{'.'.join(map(str, fault['loc']))}: {fault.get('msg')}"
        for fault in (faults if isinstance(faults, list) else ())
        if isinstance(fault, dict) and isinstance(fault.get("loc"), list)
    )


def is_stream(headers: Mapping[str, str]) -> bool:
    return headers.get("content-type", "").partition(";")[0].strip().lower() == "text/event-stream"


def text_of(content: Any) -> str | None:
    """Some servers send a list of parts."""
    if isinstance(content, list):
        texts = (part.get("text") for part in content if isinstance(part, dict) and not _is_reasoning(part))
        parts = [text for text in texts if isinstance(text, str)]
        return "".join(parts) if parts else None
    return content if isinstance(content, str) else None


def reasoning_of(message: Any) -> str:
    """What a message, or a piece of a streamed one, holds of reasoning apart from its text."""
    if not isinstance(message, dict):
        return ""
    content = message.get("content")
    parts = [part for part in content if _is_reasoning(part)] if isinstance(content, list) else []
    apart = text_of(message.get("reasoning_content")) or text_of(message.get("reasoning"))
    return apart or "".join(text_of(part.get(part["type"]) or part.get("text")) or "" for part in parts)


def _is_reasoning(part: Any) -> bool:
    return isinstance(part, dict) and part.get("type") in ("thinking", "reasoning")
