"""One column's values, and how they agree with the expected ones. Only items that succeeded have a value."""

from array import array
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from graph.cells import Notation, is_blank, number_in, write_number
from graph.text import shortened
from graph.values import as_text
from studio.reports.insight.frequencies import Frequencies
from studio.reports.insight.histogram import LARGEST, histogram
from studio.reports.items.columns import Column
from studio.reports.items.likeness import comparable
from studio.reports.items.rows import LoopRows
from studio.reports.items.selection import Selection
from studio.runs.models import Run

MOST_BARS, MOST_CONFUSIONS = 100, 50
LONGEST_SHOWN = 200
# A few answers such as "unknown" do not stop a column from being one of numbers.
NUMERIC_SHARE = 0.8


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


class Agreement:
    def __init__(self, notation: Notation) -> None:
        self.notation = notation
        self.compared = self.agreed = 0
        self.confusions: Frequencies[tuple[str, str]] = Frequencies()

    def add(self, values: list[Any], expected_values: Iterable[Any]) -> None:
        pairs = Counter(zip(map(self._text, values), map(self._text, expected_values), strict=True))
        for (text, expected), times in pairs.items():
            if not (wanted := comparable(expected, self.notation)):
                continue
            self.compared += times
            if (given := comparable(text, self.notation)) == wanted:
                self.agreed += times
            else:
                example = shortened(expected, LONGEST_SHOWN), shortened(text, LONGEST_SHOWN)
                self.confusions.add((wanted, given), example, times)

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
    values, agreement = Values(run.notation), Agreement(run.notation)
    for given, *wanted in done.columns(column, *filter(None, [expected])):
        texts = list(map(as_text, given))
        values.add(given, texts)
        if wanted:
            agreement.add(given, *wanted)
    if expected is None:
        return {**counts, **values.shown(), "agreement": None}
    unanswered = sum(not is_blank(wanted) for (some,) in failed.columns(expected) for wanted in some)
    return {**counts, **values.shown(), "agreement": {**agreement.shown(), "failed": unanswered}}
