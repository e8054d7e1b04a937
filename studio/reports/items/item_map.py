"""The states of a loop's items, in as many squares as there is room for."""

from typing import Any

from studio.runs.status_chunks import ABSENT, BY_URGENCY, LETTERS, STATUSES, Stretch


def show_map(strips: list[Stretch], most_squares: int | None) -> dict[str, Any]:
    letters = "".join([strip.letters for strip in strips]).replace(ABSENT, "")
    counts = {"total": len(letters)} | {status: letters.count(letter) for status, letter in LETTERS.items()}
    size = max(1, -(-len(letters) // most_squares)) if most_squares else 1
    if size == 1:
        return {"cells": letters, "size": 1, "positions": None, "tallies": None, "counts": counts}
    starts = range(0, len(letters), size)
    present = [letter for letter in BY_URGENCY if counts[STATUSES[letter]]]
    positions = [_most_urgent(letters, present, start, start + size) for start in starts]
    return {
        "cells": "".join([letters[position] for position in positions]),
        "size": size,
        "positions": positions,
        "tallies": {STATUSES[each]: [letters.count(each, start, start + size) for start in starts] for each in present},
        "counts": counts,
    }


def _most_urgent(letters: str, by_urgency: list[str], start: int, stop: int) -> int:
    for letter in by_urgency:
        if (position := letters.find(letter, start, stop)) >= 0:
            break
    return position
