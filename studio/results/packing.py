"""The stored form of a result."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from functools import reduce
from operator import getitem
from typing import Any

from graph.datasets import Dataset
from runtime.calls.results import Result
from runtime.records import Made
from runtime.usage import Usage
from studio.fields import dump_json, storable
from studio.storage.repeats import POINTERS, SMALLEST_SHARED, RepeatReader
from studio.storage.values import open_value

RESULT_COLUMNS = (
    "id",
    "key",
    "is_pending",
    "prompt_tokens",
    "completion_tokens",
    "cost",
    "tokens_estimated",
    "seconds",
    "model",
    "connection",
    "child",
    "answered_by",
    "output",
)


def pack_result(result: Result, output: str | None = None) -> tuple[Any, ...]:
    """`output` is from `pack_output`."""
    made = result.made or Made()
    usage = made.usage
    return (
        *(result.id, result.key, result.made is None),
        *(usage.prompt_tokens, usage.completion_tokens, usage.cost, usage.estimated, made.seconds),
        *(storable(made.model), storable(made.connection), result.child or "", storable(result.answered_by or "")),
        output or pack_output(result.output),
    )


def pack_output(output: Any, extract: Callable[[dict[str, Any]], None] | None = None) -> str:
    """Its JSON, or else a wrapper that has the key POINTERS.

    A dataset is wrapped, as is an output that `extract` takes parts out of, and one that has that key itself.
    """
    if isinstance(output, Dataset):
        return dump_json({"dataset": output.reference, POINTERS: []})
    text, packed = dump_json(output), {"output": output, POINTERS: []}
    if extract and len(text) >= SMALLEST_SHARED:
        extract(packed)
    return dump_json(packed) if packed[POINTERS] or _is_wrapped(output) else text


def unpack_output(stored: Any) -> Any:
    """It may read a blob."""
    if not _is_wrapped(stored):
        return stored
    if "dataset" in stored:
        return open_value(stored["dataset"])
    packed, blobs = deepcopy(stored), RepeatReader()
    for (*way, key), reference, pieces in packed[POINTERS]:
        reduce(getitem, way, packed)[key] = blobs.value(reference, pieces)
    return packed["output"]


def _is_wrapped(stored: Any) -> bool:
    return isinstance(stored, dict) and POINTERS in stored


def unpack_result(row: Sequence[Any]) -> Result:
    result_id, key, is_pending, prompt, completion, cost, estimated, seconds, model, connection, child, by, output = row
    made = None if is_pending else Made(Usage(prompt, completion, cost, bool(estimated)), seconds, model, connection)
    return Result(result_id, key, unpack_output(output), made, child or None, by or None)
