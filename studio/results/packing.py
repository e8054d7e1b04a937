"""The stored form of a result."""

from collections.abc import Sequence
from typing import Any

from runtime.calls.results import Result
from runtime.records import Made
from runtime.usage import Usage
from studio.fields import dump_json, storable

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


def pack_result(result: Result) -> tuple[Any, ...]:
    made = result.made or Made()
    usage = made.usage
    return (
        *(result.id, result.key, result.made is None),
        *(usage.prompt_tokens, usage.completion_tokens, usage.cost, usage.estimated, made.seconds),
        *(storable(made.model), storable(made.connection), result.child or "", storable(result.answered_by or "")),
        dump_json(result.output),
    )


def unpack_result(row: Sequence[Any]) -> Result:
    result_id, key, is_pending, prompt, completion, cost, estimated, seconds, model, connection, child, by, output = row
    made = None if is_pending else Made(Usage(prompt, completion, cost, bool(estimated)), seconds, model, connection)
    return Result(result_id, key, output, made, child or None, by or None)
