"""One column's values, and how they agree with the expected ones. Only items that succeeded have a value."""

from array import array
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from graph.text import shortened
from graph.values import as_text
from studio.runs.insight.frequencies import Frequencies
from studio.runs.insight.histogram import LARGEST, histogram
from studio.runs.items.columns import Column, number_in
from studio.runs.items.likeness import comparable
from studio.runs.items.rows import LoopRows
from studio.runs.items.selection import Selection
from studio.runs.models import Run

MOST_BARS, MOST_CONFUSIONS = 100, 50
LONGEST_SHOWN = 200
# A few answers such as "unknown" do not stop a column from being one of numbers.
NUMERIC_SHARE = 0.8


class Values:
    def __init__(self) -> None:
        self.frequencies: Frequencies[str] = Frequencies()
        self.numbers = array("d")
        self.filled = 0

    def add(self, values: list[Any], texts: list[str]) -> None:
        for text, times in Counter(texts).items():
            self.frequencies.add(text, shortened(text, LONGEST_SHOWN), times)
        self.filled += len(texts) - texts.count("")
        self.numbers.extend([each for each in map(number_in, values) if each is not None and abs(each) < LARGEST])

    def shown(self) -> dict[str, Any]:
        numeric = self.numbers and len(self.numbers) >= self.filled * NUMERIC_SHARE
        bars = self.frequencies.commonest(MOST_BARS)
        return {
            "bars": [{"text": text, "cut": len(text) > LONGEST_SHOWN, "count": count} for text, count in bars],
            "distinct": self.frequencies.distinct,
            "exact": self.frequencies.exact,
            "histogram": histogram(self.numbers) if numeric else None,
        }


class Agreement:
    def __init__(self) -> None:
        self.compared = self.agreed = 0
        self.confusions: Frequencies[tuple[str, str]] = Frequencies()

    def add(self, texts: list[str], expected_texts: Iterable[str]) -> None:
        for (text, expected), times in Counter(zip(texts, expected_texts, strict=True)).items():
            if not (wanted := comparable(expected)):
                continue
            self.compared += times
            if (given := comparable(text)) == wanted:
                self.agreed += times
            else:
                example = shortened(expected, LONGEST_SHOWN), shortened(text, LONGEST_SHOWN)
                self.confusions.add((wanted, given), example, times)

    def shown(self) -> dict[str, Any]:
        confusions = [
            {
                "expected": expected,
                "given": given,
                "cut": max(len(expected), len(given)) > LONGEST_SHOWN,
                "count": count,
            }
            for (expected, given), count in self.confusions.commonest(MOST_CONFUSIONS)
        ]
        return {
            "compared": self.compared,
            "agreed": self.agreed,
            "confusions": confusions,
            "exact": self.confusions.exact,
        }


def summarise(run: Run, items: Selection, column: Column, expected: Column | None) -> dict[str, Any]:
    done, failed = (LoopRows(run, replace(items, status=status)) for status in ("succeeded", "failed"))
    counts = {"succeeded": done.count, "failed": failed.count, "total": LoopRows(run, items).count}
    values, agreement = Values(), Agreement()
    for given, *wanted in done.columns(column, *filter(None, [expected])):
        texts = list(map(as_text, given))
        values.add(given, texts)
        if wanted:
            agreement.add(texts, map(as_text, *wanted))
    if expected is None:
        return {**counts, **values.shown(), "agreement": None}
    unanswered = sum(bool(comparable(wanted)) for (some,) in failed.columns(expected) for wanted in some)
    return {**counts, **values.shown(), "agreement": {**agreement.shown(), "failed": unanswered}}
