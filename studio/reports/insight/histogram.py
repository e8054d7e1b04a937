"""Sorts numbers into bins with round edges."""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

MOST_BINS = 24
LARGEST = 1e300
# Edges closer than this share of their size would be one and the same float.
FINEST = 1e-12


def histogram(numbers: Sequence[float]) -> dict[str, Any]:
    """Each bin runs from `low` up to but without `high`, as a filter on the column does."""
    lowest, highest = min(numbers), max(numbers)
    whole = all(number.is_integer() for number in numbers)
    narrowest = max(
        (highest - lowest) / MOST_BINS, abs(lowest) * FINEST, abs(highest) * FINEST, float(whole), 1 / LARGEST
    )
    width = _round_up(narrowest if highest > lowest or whole else abs(lowest) / 10)
    first, last = (math.floor(Decimal(repr(number)) / width) for number in (lowest, highest))
    edges = [float(width * step) for step in range(first, last + 2)]
    counts = Counter(bisect_right(edges, number) - 1 for number in numbers)
    return {
        "count": len(numbers),
        "lowest": lowest,
        "highest": highest,
        "mean": math.fsum(number / len(numbers) for number in numbers),
        "whole": whole,
        "bins": [{"low": edges[at], "high": edges[at + 1], "count": counts[at]} for at in range(len(edges) - 1)],
    }


def _round_up(width: float) -> Decimal:
    """To 1, 2 or 5 times a power of ten."""
    wanted = Decimal(repr(max(width, 1 / LARGEST)))
    return next(each for digit in (1, 2, 5, 10) if (each := Decimal(digit).scaleb(wanted.adjusted())) >= wanted)
