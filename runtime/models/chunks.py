"""Puts a streamed answer together into the body that the server would have sent whole."""

import json
from collections.abc import AsyncIterable, Callable
from typing import Any

from runtime.models.replies import Reply, text_of

END = "[DONE]"


class BrokenOff(Exception):
    """The stream closed before its answer had ended."""


async def assemble(events: AsyncIterable[str], hear: Callable[[str], None]) -> bytes:
    parts: dict[str, list[str]] = {"content": [], "refusal": []}
    finish = usage = None
    async for event in events:
        if event.strip() == END:
            break
        chunk = Reply(200, {}, event.encode())
        usage = chunk.at("usage") or usage
        if error := chunk.at("error"):
            return json.dumps({"error": error, "usage": usage}).encode()
        finish = chunk.at("choices", 0, "finish_reason") or finish
        for name, pieces in parts.items():
            if (piece := text_of(chunk.at("choices", 0, "delta", name))) is not None:
                pieces.append(piece)
                hear(piece)
    else:
        if not finish:
            raise BrokenOff("it closed the connection in the middle of its answer")
    message: dict[str, Any] = {name: "".join(pieces) for name, pieces in parts.items() if pieces}
    return json.dumps({"choices": [{"message": message, "finish_reason": finish}], "usage": usage}).encode()
