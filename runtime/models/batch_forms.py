"""What goes into a provider's batch and comes out of it. Servers differ, so no field is taken for granted."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from runtime.connections.connection import Connection
from runtime.models.replies import Reply

ENDPOINT = "/v1/chat/completions"
ENDED = frozenset({"completed", "failed", "expired", "cancelled"})
TOGETHER_HOSTS = ("api.together.xyz", "api.together.ai")
GROQ_HOST = "api.groq.com"
# The smaller of its two meanings, as providers do not say which they have in mind.
MB = 10**6
MOST_ERRORS = 3
QUEUE_FULL = re.compile(r"token_limit_exceeded|enqueued tokens?", re.IGNORECASE)
BATCH_FAILED, MISSING = "batch_failed", "missing"
_LAST_SECOND = datetime(9000, 1, 1, tzinfo=UTC).timestamp()


@dataclass(frozen=True)
class BatchLimits:
    lines: int = 50_000
    size: int = 200 * MB
    line_size: int = 200 * MB


def limits_of(connection: Connection) -> BatchLimits:
    if connection.host in TOGETHER_HOSTS:
        return BatchLimits(size=100 * MB, line_size=10 * MB)
    if connection.host == GROQ_HOST:
        return BatchLimits(size=100 * MB, line_size=100 * MB)
    return BatchLimits()


def line(custom_id: str, body: bytes) -> bytes:
    """`body` is a chat request as JSON, in which a line break can only be white space."""
    start = json.dumps({"custom_id": custom_id, "method": "POST", "url": ENDPOINT}, separators=(",", ":"))
    return b'%b,"body":%b}\n' % (start[:-1].encode(), body.replace(b"\n", b" "))


@dataclass(frozen=True)
class Batch:
    id: str
    state: str
    """In lower case. One that is not known here counts as still going."""
    input_file: str | None = None
    output_file: str | None = None
    error_file: str | None = None
    total: int = 0
    completed: int = 0
    failed: int = 0
    created_at: float | None = None
    expires_at: float | None = None
    complaint: str = ""
    """Why the provider rejected it as a whole, in its own words."""
    is_queue_full: bool = False
    """It was rejected only because too many tokens are queued for the model."""

    @property
    def has_ended(self) -> bool:
        return self.state in ENDED

    @property
    def files(self) -> list[str]:
        return [file for file in (self.input_file, self.output_file, self.error_file) if file]


@dataclass(frozen=True)
class Outcome:
    """What became of one line: the reply to it, whatever its status, or else why there is none."""

    custom_id: str
    reply: Reply | None
    code: str = ""
    message: str = ""


def read_batch(entry: Any, connection: Connection) -> Batch | None:
    # Together wraps a new one.
    fields = fields_of(fields_of(entry).get("job") or entry)
    batch_id, state = _text(fields.get("id")), _text(fields.get("status"))
    if not (batch_id and state):
        return None
    counts = fields_of(fields.get("request_counts"))
    listed = fields_of(fields.get("errors")).get("data") or fields.get("errors") or fields.get("error")
    errors = [_error(error) for error in (listed if isinstance(listed, list) else [listed]) if error]
    reasons = list(dict.fromkeys(message or code for code, message in errors if message or code))
    return Batch(
        batch_id,
        state.lower().replace("canceled", "cancelled").replace("canceling", "cancelling"),
        input_file=_text(fields.get("input_file_id")),
        output_file=_text(fields.get("output_file_id")),
        error_file=_text(fields.get("error_file_id")),
        total=_count(counts.get("total")),
        completed=_count(counts.get("completed")),
        failed=_count(counts.get("failed")),
        created_at=_time(fields.get("created_at")),
        expires_at=_time(fields.get("expires_at") or fields.get("job_deadline")),
        complaint=connection.excerpt(" ".join(reasons[:MOST_ERRORS])),
        is_queue_full=bool(errors) and all(QUEUE_FULL.search(" ".join(error)) for error in errors),
    )


def read_outcome(text: bytes, connection: Connection) -> Outcome | None:
    """None for a line that is broken, or does not say whose it is."""
    fields = fields_of(Reply(200, {}, text).json)
    if not (custom_id := _text(fields.get("custom_id"))):
        return None
    response = fields_of(fields.get("response"))
    status, body = _count(response.get("status_code")), response.get("body")
    if body or (status and not fields.get("error")):
        content = body if isinstance(body, str) else json.dumps(body or {})
        return Outcome(custom_id, Reply(status or 200, {}, content.encode(errors="replace")))
    code, message = _error(fields.get("error"))
    words = f' It said: "{connection.excerpt(message)}"' if message else ""
    return Outcome(custom_id, None, connection.excerpt(code) or MISSING, f"The provider did not answer it.{words}")


def unanswered(custom_id: str, batch: Batch) -> Outcome:
    """For a line that is in neither of the batch's files."""
    if batch.state == "failed":
        words = f' It said: "{batch.complaint}"' if batch.complaint else ""
        return Outcome(custom_id, None, BATCH_FAILED, f"The provider rejected the batch.{words}")
    if batch.state == "expired":
        return Outcome(custom_id, None, "batch_expired", "The provider did not answer it before the batch expired.")
    if batch.state == "cancelled":
        return Outcome(custom_id, None, "batch_cancelled", "The batch was cancelled before the provider answered it.")
    return Outcome(custom_id, None, MISSING, "The provider's results have no line for it.")


def fields_of(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _error(error: Any) -> tuple[str, str]:
    """Its code and its message."""
    fields = fields_of(error)
    return _text(fields.get("code")) or "", _text(fields.get("message")) or _text(error) or ""


def _text(value: Any) -> str | None:
    """Without what a database would refuse: a NUL, or half of a surrogate pair."""
    return value.replace("\0", "").encode(errors="replace").decode() or None if isinstance(value, str) else None


def _count(value: Any) -> int:
    return value if type(value) is int and 0 < value < 2**31 else 0


def _time(value: Any) -> float | None:
    if isinstance(value, str):
        with suppress(ValueError):
            time = datetime.fromisoformat(value)
            value = time.replace(tzinfo=time.tzinfo or UTC).timestamp()
    return float(value) if type(value) in (int, float) and 0 < value < _LAST_SECOND else None
