"""Puts a streamed answer together into the body that the server would have sent whole."""

import json
from collections.abc import AsyncIterable, Callable
from typing import Any

from runtime.models.replies import Reply, reasoning_of, text_of

END = "[DONE]"
ENDING = ("finish_reason", "native_finish_reason", "error")
SERVED = ("model", "service_tier")


class BrokenOff(Exception):
    """The stream closed before its answer had ended."""


async def assemble(events: AsyncIterable[str], on_token: Callable[[str], None]) -> bytes:
    """`on_token` gets the pieces of the text, and none of the reasoning that is sent apart from it."""
    parts: dict[str, list[str]] = {"content": [], "refusal": [], "reasoning": []}
    ending: dict[str, Any] = {}
    usage = None
    served: dict[str, Any] = {}
    async for event in events:
        if event.strip() == END:
            break
        chunk = Reply(200, {}, event.encode())
        usage = chunk.at("usage") or chunk.at("x_groq", "usage") or usage
        served |= {name: value for name in SERVED if (value := chunk.at(name))}
        if error := chunk.at("error"):
            return json.dumps({"error": error, "usage": usage}).encode()
        ending |= {name: value for name in ENDING if (value := chunk.at("choices", 0, name))}
        if thought := reasoning_of(chunk.at("choices", 0, "delta")):
            parts["reasoning"].append(thought)
        for name in "content", "refusal":
            if (piece := text_of(chunk.at("choices", 0, "delta", name))) is not None:
                parts[name].append(piece)
                on_token(piece)
    else:
        if "finish_reason" not in ending:
            raise BrokenOff("it closed the connection in the middle of its answer")
    message = {name: "".join(pieces) for name, pieces in parts.items() if pieces}
    return json.dumps({"choices": [{"message": message, **ending}], "usage": usage, **served}).encode()
