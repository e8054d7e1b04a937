"""A slot says where a value of a run is, so that a large one is stored once and read only when it is needed.

{"value": …}                       the value itself
{"blob": name, "size": bytes}      its JSON, in the storage. A list has a "length" too: see `storage/values.py`
{"loop": id, "collect": how}       the output of that top-level loop, in its iteration rows. `how` may be a RowLayout
{"file": open file}                its JSON, while it is being streamed; this one is never stored
{}                                 null
"""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from django.core.files import File

from graph.datasets import Dataset
from graph.large_values import facts_about, plain
from runtime.datasets.indexed import LARGEST_INLINE, indexed
from runtime.edits import ListEdits
from studio.fields import dump_json
from studio.runs.models import Run
from studio.runs.reading import LoopReader
from studio.storage.blobs import blob_pieces
from studio.storage.values import open_value, save_value

Slot = dict[str, Any]
Change = Callable[[Any], Any]


def store(workspace_id: int, value: Any) -> Slot:
    if isinstance(value, Dataset) and "loop" in (reference := value.reference or {}):
        return reference
    return store_content(workspace_id, value)


def store_content(workspace_id: int, value: Any) -> Slot:
    """A slot that holds good in any run of the workspace. Equal values get equal slots, wherever they came from."""
    if not isinstance(value, list | Dataset):
        value = plain(value)
        return {"value": value} if len(dump_json(value)) <= LARGEST_INLINE else save_value(workspace_id, value)
    # A loop may hand one list to a child run for each of its items.
    facts, key = facts_about(value), ("slot", workspace_id)
    if key not in facts:
        dataset = indexed(value)
        facts[key] = {"value": list(value)} if dataset.size <= LARGEST_INLINE else save_value(workspace_id, dataset)
    return dict(facts[key])


def stored_content(slot: Slot) -> Any:
    """The value that `store_content` was given. A large list is a dataset, and is not read."""
    return open_value(slot) if "blob" in slot else slot.get("value")


def stored_inputs(run: Run) -> dict[str, Any]:
    return {name: stored_content(slot) for name, slot in run.inputs.items()}


def stored_edits(run: Run) -> list[ListEdits]:
    """Those that the run began with."""
    return json.loads(b"".join(stream(run, run.edits))) or []


def stream(run: Run, slot: Slot, change: Change | None = None) -> Iterator[bytes]:
    """The value's JSON, in pieces. `change` is given the value, or some of a long list's entries at a time."""
    if "loop" in slot:
        yield from _stream_list(LoopReader(run.pk, slot["loop"]).entries(slot["collect"]), change)
    elif change and "length" in slot:
        yield from _stream_list(open_value(slot).pages(), change)
    elif change:
        yield dump_json(change(json.loads(b"".join(stream(run, slot))))).encode()
    elif "blob" in slot:
        yield from blob_pieces(slot["blob"])
    elif "file" in slot:
        yield from File(slot["file"]).chunks()
    else:
        yield dump_json(slot.get("value")).encode()


def _stream_list(pages: Iterable[list[Any]], change: Change | None) -> Iterator[bytes]:
    yield b"["
    for position, entries in enumerate(pages):
        yield (b"," if position else b"") + dump_json(change(entries) if change else entries)[1:-1].encode()
    yield b"]"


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
