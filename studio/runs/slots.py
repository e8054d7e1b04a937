"""A slot says where a value of a run is, so that a large one is stored once and read only when it is needed.

{"value": …}                       the value itself
{"blob": name, "size": bytes}      its JSON, in the storage
{"loop": id, "collect": how}       the output of that top-level loop, in its iteration rows
{"file": open file}                its JSON, while it is being streamed; this one is never stored
{}                                 null
"""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from django.core.files import File

from runtime.loops.views import LoopOutput
from studio.fields import dump_json
from studio.runs.models import Run
from studio.runs.reading import LoopReader
from studio.storage.blobs import blob_pieces, read_blob, save_blob

Slot = dict[str, Any]
Change = Callable[[Any], Any]

LARGEST_INLINE = 8_000


def store(workspace_id: int, value: Any) -> Slot:
    if isinstance(value, LoopOutput):
        return {"loop": value.loop, "collect": value.collect}
    data = dump_json(value).encode()
    return (
        {"value": value} if len(data) <= LARGEST_INLINE else {"blob": save_blob(workspace_id, data), "size": len(data)}
    )


def stored_inputs(run: Run) -> dict[str, Any]:
    return {
        name: json.loads(read_blob(slot["blob"])) if "blob" in slot else slot["value"]
        for name, slot in run.inputs.items()
    }


def stream(run: Run, slot: Slot, change: Change | None = None) -> Iterator[bytes]:
    """The value's JSON, in pieces. `change` is given the value, or some of a loop's entries at a time."""
    if change and "loop" not in slot:
        yield dump_json(change(json.loads(b"".join(stream(run, slot))))).encode()
    elif "blob" in slot:
        yield from blob_pieces(slot["blob"])
    elif "file" in slot:
        yield from File(slot["file"]).chunks()
    elif "loop" in slot:
        yield b"["
        for position, entries in enumerate(LoopReader(run.pk, slot["loop"]).entries(slot["collect"])):
            yield (b"," if position else b"") + dump_json(change(entries) if change else entries)[1:-1].encode()
        yield b"]"
    else:
        yield dump_json(slot.get("value")).encode()


def stream_object(run: Run, slots: Mapping[str, Slot], change: Change | None = None) -> Iterator[bytes]:
    yield b"{"
    for position, (name, slot) in enumerate(slots.items()):
        yield (b"," if position else b"") + dump_json(name).encode() + b":"
        yield from stream(run, slot, change)
    yield b"}"


def read_within(pieces: Iterable[bytes], most_bytes: int) -> tuple[bool, Any]:
    """Whether the streamed value fits, and the value if it does."""
    data = bytearray()
    for piece in pieces:
        data += piece
        if len(data) > most_bytes:
            return False, None
    return True, json.loads(data)
