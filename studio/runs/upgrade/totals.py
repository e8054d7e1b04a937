"""What results took to make, and a run's totals of that, as records hold them when the calls are migrated."""

from collections import Counter
from operator import add
from typing import Any

from studio.fields import dump_json
from studio.runs.upgrade.tables import Packed, StoredRun

Made = list[Any]
"""Prompt tokens, completion tokens, cost, whether the tokens are estimated, seconds, model and connection."""
Tally = tuple[int, ...]
"""New calls, reused calls, the two counts of tokens, picodollars, unpriced results, estimated results and ticks."""

FREE: Made = [0, 0, 0.0, False, 0.0, "", ""]
UNKNOWN: Made = [0, 0, None, False, 0.0, "", ""]
NO_CALLS: Tally = (0,) * 8
FAILED_CALL: Tally = (1, *NO_CALLS[1:])
PICODOLLARS, TICKS = 10**12, 10_000
CHUNK_DIGITS = 3


def made_in(attempts: list[Packed], model: str = "", connection: str = "") -> Made:
    usages = [attempt["usage"] for attempt in attempts]
    cost = None if any(usage[2] is None for usage in usages) else sum(usage[2] for usage in usages)
    seconds = sum(attempt["call_time" if "call_time" in attempt else "duration"] for attempt in attempts)
    tokens = (sum(usage[at] for usage in usages) for at in (0, 1))
    is_estimated = any(usage[3:] for usage in usages)
    return [*tokens, cost, is_estimated, round(seconds, 4), model, connection]


def plus(one: Tally, other: Tally) -> Tally:
    return tuple(map(add, one, other))


def tally_of(step: Packed) -> Tally:
    if "made" not in step:
        if "reused" in step:
            return (0, 1, *NO_CALLS[2:])
        return FAILED_CALL if step.get("status") == "failed" and "attempts" in step else NO_CALLS
    prompt, completion, cost, is_estimated, seconds, *_ = step["made"]
    counts, doubts = (0, 1) if "reused" in step else (1, 0), (int(cost is None), int(is_estimated))
    return (*counts, prompt, completion, round((cost or 0) * PICODOLLARS), *doubts, round(seconds * TICKS))


def made_of(tally: Tally) -> Made:
    _, _, prompt, completion, picodollars, unpriced, estimated, ticks = tally
    return [prompt, completion, None if unpriced else picodollars / PICODOLLARS, bool(estimated), ticks / TICKS, "", ""]


def sum_up(step: Packed, tally: Tally) -> None:
    """For a loop or a child run, which counts as one call, and as reused if all of its own calls were."""
    new, reused = tally[:2]
    if new or reused:
        step["made"] = made_of(tally)
    if reused and not new:
        step["reused"] = True


class RunTotals:
    def __init__(self, run: StoredRun) -> None:
        self._run = run
        self.tally = NO_CALLS
        self._reused = Counter[str]()
        self._chunks: dict[str, tuple[str, list[int]]] = {}
        """By loop, the path of the status chunk that is being gone through, and the reused items in it."""

    def note_row(self, loop: str, path: str, steps: list[Packed]) -> None:
        """One that succeeded. They must come in item order."""
        if {"reused" in step for step in steps if "made" in step or "reused" in step} != {True}:
            return
        self._reused[loop] += 1
        chunk = path[:-CHUNK_DIGITS] + "0" * CHUNK_DIGITS
        if loop in self._chunks and self._chunks[loop][0] != chunk:
            self._mark(loop)
        self._chunks.setdefault(loop, (chunk, []))[1].append(int(path[-CHUNK_DIGITS:]))

    def columns(self) -> dict[str, str]:
        """The run's, once all of its rows have been noted."""
        for loop in list(self._chunks):
            self._mark(loop)
        return {"tally": dump_json(self.tally), "reused_rows": dump_json(self._reused)}

    def _mark(self, loop: str) -> None:
        path, places = self._chunks.pop(loop)
        for pk, stored in self._run.rows("StatusChunk", loop=loop, path=path).values_list("pk", "codes"):
            codes = list(stored)
            for place in places:
                codes[place] = "u"
            self._run.tables.update("runs_statuschunk", pk, {"codes": "".join(codes)})
