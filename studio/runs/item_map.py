"""The states of a loop's items, in as many squares as there is room for."""

from typing import Any

from studio.runs.strips import ABSENT, BY_URGENCY, LETTERS, Stretch


def show_map(strips: list[Stretch], most_squares: int | None) -> dict[str, Any]:
    letters = "".join([strip.letters for strip in strips]).replace(ABSENT, "")
    counts = {"total": len(letters)} | {status: letters.count(letter) for status, letter in LETTERS.items()}
    size = max(1, -(-len(letters) // most_squares)) if most_squares else 1
    if size == 1:
        return {"cells": letters, "size": 1, "positions": None, "counts": counts}
    present = [letter for letter in BY_URGENCY if letter in letters]
    positions = [_most_urgent(letters, present, start, start + size) for start in range(0, len(letters), size)]
    cells = "".join([letters[position] for position in positions])
    return {"cells": cells, "size": size, "positions": positions, "counts": counts}


def _most_urgent(letters: str, by_urgency: list[str], start: int, stop: int) -> int:
    for letter in by_urgency:
        if (position := letters.find(letter, start, stop)) >= 0:
            break
    return position
