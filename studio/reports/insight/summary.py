"""One column's values, and how they agree with the expected ones. Only items that succeeded have a value."""

import math
from array import array
from bisect import bisect_right
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any, Generic, TypeVar

from graph.cells import Notation, number_in, write_number
from graph.text import shortened
from graph.values import as_text
from studio.reports.items.rows import LoopRows
from studio.reports.items.selection import Selection, comparable
from studio.reports.scoring.verdicts import Score, ScoredRow, Scorer
from studio.runs.models import Run

MOST_BARS, MOST_CONFUSIONS = 100, 50
LONGEST_SHOWN = 200
# A few answers such as "unknown" do not stop a column from being one of numbers.
NUMERIC_SHARE = 0.8
MOST_KEPT = 40_000
MOST_BINS = 24
LARGEST = 1e300
# Edges closer than this share of their size would be one and the same float.
FINEST = 1e-12

T = TypeVar("T")


class Frequencies(Generic[T]):
    """Counts values in bounded memory. When it is full it forgets the rarer half, and its counts may then be low."""

    def __init__(self) -> None:
        self.exact = True
        self._counts: Counter[int] = Counter()
        self._examples: dict[int, T] = {}

    def add(self, value: Hashable, example: T, times: int = 1) -> None:
        """The first example of each value is kept, in place of the value."""
        key = hash(value)
        if key not in self._examples:
            if len(self._examples) == MOST_KEPT:
                self._forget()
            self._examples[key], self._counts[key] = example, times
        else:
            self._counts[key] += times

    @property
    def distinct(self) -> int:
        """At least this many, if the counts are not exact."""
        return len(self._counts) if self.exact else MOST_KEPT

    def commonest(self, number: int) -> list[tuple[T, int]]:
        return [(self._examples[key], count) for key, count in self._counts.most_common(number)]

    def _forget(self) -> None:
        self.exact, self._counts = False, Counter(dict(self._counts.most_common(MOST_KEPT // 2)))
        self._examples = {key: self._examples[key] for key in self._counts}


def histogram(numbers: Sequence[float]) -> dict[str, Any]:
    """Bins with round edges. Each runs from `low` up to but without `high`, as a filter on the column does."""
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


class Values:
    def __init__(self, notation: Notation) -> None:
        self.notation = notation
        self.frequencies: Frequencies[str] = Frequencies()
        self.numbers = array("d")
        self.filled = 0

    def add(self, values: list[Any], texts: list[str]) -> None:
        for text, times in Counter(texts).items():
            self.frequencies.add(text, shortened(text, LONGEST_SHOWN), times)
        self.filled += len(texts) - texts.count("")
        numbers = (number_in(value, self.notation) for value in values)
        self.numbers.extend([each for each in numbers if each is not None and abs(each) < LARGEST])

    def shown(self) -> dict[str, Any]:
        numeric = self.numbers and len(self.numbers) >= self.filled * NUMERIC_SHARE
        bars = self.frequencies.commonest(MOST_BARS)
        return {
            "bars": [{"text": text, "cut": len(text) > LONGEST_SHOWN, "count": count} for text, count in bars],
            "distinct": self.frequencies.distinct,
            "exact": self.frequencies.exact,
            "histogram": histogram(self.numbers) if numeric else None,
        }


class Confusions:
    def __init__(self, notation: Notation) -> None:
        self.notation = notation
        self.frequencies: Frequencies[tuple[str, str]] = Frequencies()

    def add(self, row: ScoredRow) -> None:
        expected, given = self._text(row.expected), self._text(row.answer)
        example = shortened(expected, LONGEST_SHOWN), shortened(given, LONGEST_SHOWN)
        self.frequencies.add((comparable(expected, self.notation), comparable(given, self.notation)), example)

    def _text(self, value: Any) -> str:
        return write_number(value, self.notation) if isinstance(value, float) else as_text(value)

    def shown(self) -> dict[str, Any]:
        confusions = [
            {
                "expected": expected,
                "given": given,
                "cut": max(len(expected), len(given)) > LONGEST_SHOWN,
                "count": count,
            }
            for (expected, given), count in self.frequencies.commonest(MOST_CONFUSIONS)
        ]
        return {"confusions": confusions, "exact": self.frequencies.exact}


def summarise(run: Run, items: Selection, scorer: Scorer) -> dict[str, Any]:
    """The values are as corrected, whereas the agreement is that of the step's own answers."""
    done, failed = (LoopRows(run, replace(items, status=status)) for status in ("succeeded", "failed"))
    counts = {"succeeded": 0, "failed": failed.count(), "total": LoopRows(run, items).count()}
    values, confusions, score = Values(run.notation), Confusions(run.notation), Score(scorer.weights)
    result, labels = scorer.scoring.result, scorer.scoring.expected

    def scored_values(keys: list[str]) -> Iterator[Any]:
        for row in scorer.rows(keys):
            score.add(row)
            if row.verdict == "wrong":
                confusions.add(row)
            is_corrected = row.steps and result.node in row.steps.corrected
            yield result.part_of(row.output(result.node)) if is_corrected else row.answer

    can_score = labels or done.stored.corrections
    for matches in done.matches():
        keys = [key for key, _ in matches]
        given = list(scored_values(keys)) if can_score else result.read(done.stored, keys, lambda cell: cell)
        counts["succeeded"] += len(given)
        values.add(given, list(map(as_text, given)))
    unlabelled = score.verdicts["no_expected"]
    for row in scorer.selected(run, failed.selection) if can_score else ():
        score.add(row)
    agreement = score.shown() | confusions.shown() | {"unlabelled": unlabelled}
    return {**counts, **values.shown(), "agreement": agreement if labels or score.has_expected else None}
