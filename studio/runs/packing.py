"""The stored form of the engine's records. What is empty is left out."""

from dataclasses import asdict
from typing import Any

from runtime.errors import Rejection
from runtime.loops.unmet import UNTIL_UNMET
from runtime.records import (
    AttemptRecord,
    CallRecord,
    Corrected,
    FailedLoop,
    IterationRecord,
    Made,
    RowAccount,
    StepRecord,
)
from runtime.usage import Usage
from studio.fields import dump_json, storable
from studio.runs.counts import FELL_BACK
from studio.runs.deltas import DELTAS, DeltaReader, DeltaWriter
from studio.runs.paths import path_key, path_of
from studio.runs.searching import results_text
from studio.storage.repeats import SMALLEST_SHARED, RepeatWriter

ITERATION_COLUMNS = (
    "loop",
    "path",
    "status",
    "identity",
    "error",
    "cause",
    "duration",
    "prompt_tokens",
    "completion_tokens",
    "cost",
    "effects",
    "record",
)
ITERATION_WRITTEN = (*ITERATION_COLUMNS[:-2], "search", "corrected", "fingerprint", *ITERATION_COLUMNS[-2:])
CALL_COLUMNS = (
    "node",
    "path",
    "key",
    "item",
    "plain_item",
    "peers",
    "claim",
    "result_id",
    "idempotency_key",
    "status",
    "record",
)
PASS_COLUMNS = (
    "loop",
    "path",
    "first",
    "count",
    "whole",
    "stop",
    "batch_size",
    "progress",
    "identities",
    "errors",
    "choice",
    "rows",
)
CHUNK_COLUMNS = ("loop", "path", "codes")
DELTA_COLUMNS = ("place", "number", "head", "tail", "part")
# The rest of an item's row as it begins. A quick item's is replaced before it is ever written.
JUST_BEGUN = ("", "", None, 0, 0, 0.0, "", None, None, "{}", dump_json({"steps": [], "last": None}))

LACKS = "lacks"
SET_ASIDE = "set_aside"
"""The key of a packed list step's `listed` rows. At the top level it holds a slot, as "output" does."""
CORRECTED = "corrected"

StoredRow = tuple[Any, ...]
"""The values of those columns. The first two identify the row in its run, and the last ones are its bulk."""


def pack_step(step: StepRecord) -> dict[str, Any]:
    packed = {"node": step.node, "output": step.output}
    if step.status != "succeeded":
        packed |= {"status": step.status, "error": step.error, "cause": step.cause}
    elif step.fell_back:
        packed |= {FELL_BACK: True, "error": step.error, "cause": step.cause}
    if step.lacks:
        packed[LACKS] = [each[:3] for each in step.lacks]
    if step.partial:
        packed["partial"] = True
    if step.settings:
        packed["settings"] = step.settings
    if step.attempts:
        packed["attempts"] = [_pack_attempt(attempt) for attempt in step.attempts]
    if step.reused:
        packed["reused"] = True
    if step.shared:
        packed["shared"] = True
    if step.saved:
        packed["saved"] = step.saved
    if step.made:
        packed["made"] = pack_made(step.made)
    if step.corrected:
        packed[CORRECTED] = step.corrected
    if rows := step.rows:
        packed |= {"rows": [rows.read, rows.given, rows.set_aside, rows.reason], SET_ASIDE: rows.listed}
        if rows.joined:
            packed["joined"] = rows.joined
    if step.child or step.answered_by:
        packed |= {"child": step.child, "answered_by": step.answered_by}
    return packed


def unpack_step(packed: dict[str, Any]) -> StepRecord:
    """What is stored as a delta is null, unless the record has been filled."""
    fields = {"status": "succeeded", **packed}
    fields.pop(DELTAS, None)
    listed, joined = fields.pop(SET_ASIDE, None), fields.pop("joined", ())
    step = StepRecord(**fields)
    step.rows = RowAccount(*[*packed["rows"], listed, joined]) if "rows" in packed else None
    step.attempts = [_unpack_attempt(attempt) for attempt in packed.get("attempts", ())]
    step.corrected = Corrected(*packed[CORRECTED]) if CORRECTED in packed else None
    step.made = unpack_made(packed["made"]) if "made" in packed else None
    step.lacks = unpack_lacks(packed)
    return step


def unpack_lacks(packed: dict[str, Any]) -> list[FailedLoop]:
    return [FailedLoop(title, tuple(steps), are_lost) for title, steps, are_lost in packed.get(LACKS, ())]


def pack_made(made: Made) -> list[Any]:
    usage = made.usage
    counts = usage.prompt_tokens, usage.completion_tokens, usage.cost, usage.estimated
    return [*counts, round(made.seconds, 4), made.model, made.connection]


def unpack_made(packed: list[Any]) -> Made:
    return Made(Usage(*packed[:4]), *packed[4:])


def _pack_attempt(attempt: AttemptRecord) -> dict[str, Any]:
    usage = attempt.usage
    packed: dict[str, Any] = {
        "duration": round(attempt.duration, 4),
        "usage": [usage.prompt_tokens, usage.completion_tokens, usage.cost],
    }
    if usage.estimated:
        packed["usage"].append(True)
    if attempt.error:
        packed["error"] = attempt.error
    if attempt.printed:
        packed["printed"] = attempt.printed
    if attempt.reasoning:
        packed["reasoning"] = attempt.reasoning
    if attempt.call_time is not None:
        packed["call_time"] = round(attempt.call_time, 4)
    if attempt.rows_in_call:
        packed["rows_in_call"] = attempt.rows_in_call
    if attempt.was_paused:
        packed["was_paused"] = True
    if attempt.rejection:
        packed["rejection"] = asdict(attempt.rejection)
    return packed


def _unpack_attempt(packed: dict[str, Any]) -> AttemptRecord:
    rejection = Rejection(**packed["rejection"]) if "rejection" in packed else None
    return AttemptRecord(
        packed["duration"],
        Usage(*packed["usage"]),
        packed.get("error"),
        rejection,
        packed.get("printed", ""),
        packed.get("call_time"),
        packed.get("reasoning", ""),
        packed.get("rows_in_call", 0),
        packed.get("was_paused", False),
    )


def pack_iteration(
    record: IterationRecord,
    delta_writer: DeltaWriter,
    repeats: RepeatWriter | None,
    until_unmet: bool,
    fingerprint: str | None,
) -> StoredRow:
    if record.status == "running":
        return record.loop, path_key(record.path), record.status, record.identity, *JUST_BEGUN
    steps = [pack_step(step) for step in record.steps]
    effects = {name: value for name in ("writes", "partial", "met_until") if (value := getattr(record, name))}
    searched, usage = delta_writer.extract(record.path, steps, effects), record.usage
    search = results_text(record, searched)
    if until_unmet:
        effects[UNTIL_UNMET], search = True, f"{search}\n{UNTIL_UNMET}"
    if record.partial and any(step.fell_back for step in record.steps):
        search = f"{search}\n{FELL_BACK}"
    if usage.estimated:
        effects["estimated"] = True
    stored = {"steps": steps, "last": record.last}
    bulk = "" if repeats and record.loop in repeats.loops else dump_json(stored)
    if repeats and not 0 < len(bulk) < SMALLEST_SHARED:
        repeats.loops.add(record.loop)
        for packed in steps:
            repeats.extract(packed["node"], record.path, packed)
        repeats.extract(record.loop, record.path, effects)
        bulk = dump_json(stored)
    return (
        record.loop,
        path_key(record.path),
        record.status,
        record.identity,
        storable(record.error) if record.error else "",
        storable(record.cause) if record.cause else "",
        record.duration,
        usage.prompt_tokens,
        usage.completion_tokens,
        usage.cost,
        search,
        any(step.corrected for step in record.steps) or None,
        fingerprint,
        dump_json(effects) if effects else "{}",
        bulk,
    )


def unpack_iteration(row: StoredRow, deltas: DeltaReader) -> IterationRecord:
    """The last column may be left out."""
    loop, key, status, identity, error, cause, duration, prompt_tokens, completion_tokens, cost, effects, *bulk = row
    deltas.fill(effects)
    effects.pop(UNTIL_UNMET, None)
    usage = Usage(prompt_tokens, completion_tokens, cost, effects.pop("estimated", False))
    record = IterationRecord(loop, path_of(key), status, identity, error=error or None, cause=cause or None, **effects)
    record.duration, record.usage = duration, usage
    for packed in bulk:
        record.steps, record.last = [unpack_step(step) for step in deltas.fill_steps(packed)], packed["last"]
    return record


def pack_call(call: CallRecord, packed: dict[str, Any]) -> StoredRow:
    """`packed` is its step."""
    claim, step = call.claim, call.step
    found_by = (
        call.key,
        claim.item,
        claim.plain_item,
        claim.peers if claim.peers and call.result else None,
        dump_json([claim.step, *claim.items]),
        call.result,
        call.idempotency_key,
    )
    return step.node, path_key(call.path), *found_by, step.status, dump_json(packed)
