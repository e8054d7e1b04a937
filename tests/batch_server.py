"""The test server with OpenAI's Files and Batch routes. A plain `ModelServer` is one that lacks them."""

import json
import threading
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from itertools import count
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from tests.model_server import ModelServer, Reply, prompt_of

ENDED = ("completed", "failed", "expired", "cancelled")
DAY = 24 * 3600


@dataclass
class HeldBatch:
    id: str
    asked: dict[str, Any]
    """The request that created it."""
    lines: list[dict[str, Any]]
    hidden_for: int
    """How many more listings lack it."""
    status: str = "in_progress"
    created_at: int = field(default_factory=lambda: int(time.time()))
    replies: dict[str, Reply] = field(default_factory=dict)
    """By custom id, of the lines that have been worked on."""
    at_end: dict[str, Any] = field(default_factory=dict)

    @property
    def prompts(self) -> list[str]:
        return [prompt_of(line["body"]) for line in self.lines]


class BatchServer(ModelServer):
    """It holds each batch until `finish`. Lines are answered by `answer`, but are not among `prompts` or `requests`."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.files: dict[str, str] = {}
        """Those that have not been deleted."""
        self.batches: list[HeldBatch] = []
        self.billed: list[str] = []
        """The prompt of each line that got an answer."""
        self.auto_finish = False
        """Finishes a batch when it is first asked about."""
        self.slow_cancel = False
        """A cancelled batch stays `cancelling` until `finish`."""
        self.list_lag, self.page_size = 0, 100
        self.cut_downloads = 0
        """So many of the next downloads break off in the middle."""
        self.like_together = False
        """Upper-case states, times as text, no metadata or counts, and a bare list without pages."""
        self.before_create: Callable[[], Reply | None] = lambda: None
        """May reply in place of creating a batch."""
        self.after_create: Callable[[HeldBatch], Reply | None] = lambda batch: None
        """May reply in place of the batch that now exists."""
        self._names: dict[str, str] = {}
        self._ids = count(1)
        self._changing = threading.RLock()

    @property
    def open(self) -> list[HeldBatch]:
        return [batch for batch in self.batches if batch.status not in ENDED]

    @property
    def submitted(self) -> list[str]:
        return [prompt for batch in self.batches for prompt in batch.prompts]

    def advance(self, lines: int) -> None:
        """Works on that many more lines of each open batch."""
        with self._changing:
            for batch in self.open:
                self._work(batch, [line for line in batch.lines if line["custom_id"] not in batch.replies][:lines])

    def finish(self, *, expire: Collection[str] = (), omit: Collection[str] = ()) -> None:
        """Ends the open batches. Prompts in `expire` get no answer, and those in `omit` not even a line."""
        with self._changing:
            for batch in self.open:
                self._finish(batch, expire, omit)

    def expire(self) -> None:
        """Ends the open batches with what `advance` has done."""
        with self._changing:
            for batch in self.open:
                self._end(batch, "expired")

    def reject(self, message: str, code: str = "invalid_request", **details: Any) -> None:
        """Fails the open batches, as validation does."""
        with self._changing:
            for batch in self.open:
                batch.at_end = {"errors": {"object": "list", "data": [{"code": code, "message": message, **details}]}}
                batch.status = "failed"

    def other_route(self, path: str, request: dict[str, Any]) -> Reply:
        address = urlsplit(path)
        route = address.path.split("/")[2:]
        if route == ["batches"] and request:
            # Outside the lock, so that a hook may wait for the test.
            return self.before_create() or self._create(request)
        with self._changing:
            batches = {batch.id: batch for batch in self.batches}
            match route:
                case ["files"] if request:
                    return self._upload(request)
                case ["files"]:
                    return self._page([self._file(name) for name in reversed(self.files)], address.query)
                case ["files", name] if name in self.files and request.get("method") == "DELETE":
                    del self.files[name]
                    return Reply(body={"id": name, "object": "file", "deleted": True})
                case ["files", name] if name in self.files:
                    return Reply(body=self._file(name))
                case ["files", name, "content"] if name in self.files:
                    is_cut, self.cut_downloads = self.cut_downloads > 0, max(0, self.cut_downloads - 1)
                    return Reply(body=self.files[name], cut_at=len(self.files[name]) // 2 if is_cut else None)
                case ["batches"]:
                    return self._list(address.query)
                case ["batches", name] if name in batches:
                    if self.auto_finish and batches[name].status not in ENDED:
                        self._finish(batches[name], (), ())
                    return Reply(body=self._shown(batches[name]))
                case ["batches", name, "cancel"] if name in batches:
                    return self._cancel(batches[name])
        return Reply(404, "No such object")

    def _upload(self, form: dict[str, Any]) -> Reply:
        if form.get("purpose") != "batch" or not form.get("filename", "").endswith(".jsonl"):
            return Reply(400, "Invalid file format for Batch API. Must be .jsonl")
        return Reply(body=self._file(self._store(form["file"], form["filename"])))

    def _store(self, content: str, filename: str) -> str:
        name = f"file-{next(self._ids)}"
        self.files[name], self._names[name] = content, filename
        return name

    def _file(self, name: str) -> dict[str, Any]:
        return {"id": name, "object": "file", "filename": self._names[name], "bytes": len(self.files[name].encode())}

    def _create(self, request: dict[str, Any]) -> Reply:
        with self._changing:
            if request["input_file_id"] not in self.files or request["completion_window"] != "24h":
                return Reply(400, "Invalid input_file_id or completion_window")
            lines = [json.loads(line) for line in self.files[request["input_file_id"]].split("\n") if line]
            batch = HeldBatch(f"batch_{next(self._ids)}", request, lines, self.list_lag)
            if code := _fault_of(lines, request["endpoint"]):
                batch.status, batch.at_end = "failed", {"errors": {"data": [{"code": code, "message": code}]}}
            self.batches.append(batch)
            shown = self._shown(batch)
        return self.after_create(batch) or Reply(body={"job": shown} if self.like_together else shown)

    def _cancel(self, batch: HeldBatch) -> Reply:
        if batch.status in ENDED:
            return Reply(409, f"Cannot cancel a batch with status '{batch.status}'.")
        batch.status = "cancelling"
        shown = self._shown(batch)
        if not self.slow_cancel:
            self._end(batch, "cancelled")
        return Reply(body=shown)

    def _list(self, query: str) -> Reply:
        entries = [self._shown(batch) for batch in reversed(self.batches) if batch.hidden_for <= 0]
        for batch in self.batches if "after=" not in query else ():
            batch.hidden_for -= 1
        return Reply(body=entries) if self.like_together else self._page(entries, query)

    def _page(self, entries: list[dict[str, Any]], query: str) -> Reply:
        asked = dict(parse_qsl(query))
        start = [entry["id"] for entry in entries].index(asked["after"]) + 1 if "after" in asked else 0
        end = start + min(self.page_size, int(asked.get("limit", 20)))
        return Reply(body={"object": "list", "data": entries[start:end], "has_more": end < len(entries)})

    def _shown(self, batch: HeldBatch) -> dict[str, Any]:
        completed = sum(reply.status == 200 for reply in batch.replies.values())
        shown = {
            **batch.asked,
            "id": batch.id,
            "object": "batch",
            "status": batch.status,
            "created_at": batch.created_at,
            "expires_at": batch.created_at + DAY,
            "request_counts": {
                "total": len(batch.lines),
                "completed": completed,
                "failed": len(batch.replies) - completed,
            },
            **batch.at_end,
        }
        if self.like_together:
            for ours, theirs in ("created_at", "created_at"), ("expires_at", "job_deadline"):
                shown[theirs] = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(shown.pop(ours)))
            shown |= {"status": batch.status.upper(), "metadata": None, "request_counts": None}
        return shown

    def _work(self, batch: HeldBatch, lines: list[dict[str, Any]]) -> None:
        for line in lines:
            if line["custom_id"] not in batch.replies:
                answer = self.answer(prompt := prompt_of(line["body"]))
                reply = batch.replies[line["custom_id"]] = answer if isinstance(answer, Reply) else Reply(text=answer)
                self.billed += [prompt] * (reply.status == 200)

    def _finish(self, batch: HeldBatch, expire: Collection[str], omit: Collection[str]) -> None:
        if batch.status == "cancelling":
            return self._end(batch, "cancelled")
        self._work(batch, [line for line in batch.lines if prompt_of(line["body"]) not in (*expire, *omit)])
        self._end(batch, "expired" if set(expire) & set(batch.prompts) else "completed", omit)

    def _end(self, batch: HeldBatch, status: str, omit: Collection[str] = ()) -> None:
        files: dict[str, list[str]] = {"output_file_id": [], "error_file_id": []}
        # Backwards, as results come in no promised order.
        for line in reversed(batch.lines):
            result = {"id": "batch_req", "custom_id": line["custom_id"], "response": None, "error": None}
            if reply := batch.replies.get(line["custom_id"]):
                body = json.loads(reply.encode(line["body"]["model"]))
                result["response"] = {"status_code": reply.status, "body": body}
            else:
                result["error"] = {"code": f"batch_{status}", "message": f"The batch was {status} before this request."}
            if prompt_of(line["body"]) not in omit:
                is_answered = reply and reply.status == 200
                files["output_file_id" if is_answered else "error_file_id"].append(json.dumps(result) + "\n")
        batch.at_end = {name: self._store("".join(lines), "results.jsonl") for name, lines in files.items() if lines}
        counts = {"completed": len(files["output_file_id"]), "failed": len(files["error_file_id"])}
        batch.at_end["request_counts"] = {"total": len(batch.lines), **counts}
        batch.status = status


def _fault_of(lines: list[dict[str, Any]], endpoint: str) -> str | None:
    """The code with which OpenAI's validation would reject the file."""
    faults = {
        "empty_file": not lines,
        "duplicate_custom_id": len({line["custom_id"] for line in lines}) < len(lines),
        "mismatched_model": len({line["body"]["model"] for line in lines}) > 1,
        "mismatched_endpoint": any((line["method"], line["url"]) != ("POST", endpoint) for line in lines),
        "streaming_unsupported": any(line["body"].get("stream") for line in lines),
    }
    return next((code for code, is_so in faults.items() if is_so), None)
