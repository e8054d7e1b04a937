"""The states of a loop's items, in as many squares as there is room for."""

from typing import Any

from studio.runs.status_chunks import ABSENT, BY_URGENCY, STATUS_CODES, STATUSES, Chunk


def show_map(chunks: list[Chunk], most_squares: int | None) -> dict[str, Any]:
    codes = "".join([chunk.codes for chunk in chunks]).replace(ABSENT, "")
    counts = {"total": len(codes)} | {status: codes.count(code) for status, code in STATUS_CODES.items()}
    size = max(1, -(-len(codes) // most_squares)) if most_squares else 1
    if size == 1:
        return {"cells": codes, "size": 1, "positions": None, "tallies": None, "counts": counts}
    starts = range(0, len(codes), size)
    present = [code for code in BY_URGENCY if counts[STATUSES[code]]]
    positions = [_most_urgent(codes, present, start, start + size) for start in starts]
    return {
        "cells": "".join([codes[position] for position in positions]),
        "size": size,
        "positions": positions,
        "tallies": {STATUSES[each]: [codes.count(each, start, start + size) for start in starts] for each in present},
        "counts": counts,
    }


def _most_urgent(codes: str, by_urgency: list[str], start: int, stop: int) -> int:
    for code in by_urgency:
        if (position := codes.find(code, start, stop)) >= 0:
            break
    return position
