"""How the scripted model server cuts a reply into server-sent events."""

import json
import re


def events(reply, request):
    """Word by word, as OpenAI sends them. Each `reply.between` call comes before a further word."""
    yield _chunk({"role": "assistant", "content": None if reply.text is None else ""})
    for word in re.findall(r"\s*\S+", reply.reasoning or ""):
        yield _chunk({"reasoning_content": word})
    for number, word in enumerate(re.findall(r"\s*\S+|\s+", reply.text or "")):
        if number:
            reply.between()
        yield _chunk({"content": word})
    if reply.refusal:
        yield _chunk({"refusal": reply.refusal})
    if reply.stream_ends is not None:
        yield from (f"data: {json.dumps(event)}\n\n" for event in reply.stream_ends)
        return
    yield _chunk({}, reply.finish_reason)
    if request.get("stream_options", {}).get("include_usage") and reply.usage:
        yield f"data: {json.dumps({'choices': [], 'usage': reply.usage})}\n\n"
    yield "data: [DONE]\n\n"


def _chunk(delta, finish_reason=None):
    choices = [{"index": 0, "delta": delta, "finish_reason": finish_reason}]
    return f"data: {json.dumps({'object': 'chat.completion.chunk', 'choices': choices, 'usage': None})}\n\n"
