"""One column's values, and how they agree with the expected ones. Only items that succeeded have a value."""

from array import array
from dataclasses import replace
from typing import Any

from graph.values import as_text
from studio.runs.insight.histogram import LARGEST, histogram
from studio.runs.insight.tally import LONGEST_SHOWN, Tally, shortened
from studio.runs.items.columns import Column, number_in
from studio.runs.items.likeness import comparable
from studio.runs.items.rows import LoopRows
from studio.runs.items.selection import Selection
from studio.runs.models import Run

MOST_BARS, MOST_CONFUSIONS = 100, 50
# A few answers such as "unknown" do not stop a column from being one of numbers.
NUMERIC_SHARE = 0.8


class Values:
    def __init__(self) -> None:
        self.tally: Tally[str] = Tally()
        self.numbers = array("d")
        self.filled = 0

    def add(self, value: Any) -> None:
        text = as_text(value)
        self.tally.add(text, shortened(text))
        self.filled += bool(text)
        if (number := number_in(value)) is not None and abs(number) < LARGEST:
            self.numbers.append(number)

    def shown(self) -> dict[str, Any]:
        numeric = self.numbers and len(self.numbers) >= self.filled * NUMERIC_SHARE
        bars = self.tally.commonest(MOST_BARS)
        return {
            "bars": [{"text": text, "cut": len(text) > LONGEST_SHOWN, "count": count} for text, count in bars],
            "distinct": self.tally.distinct,
            "exact": self.tally.exact,
            "histogram": histogram(self.numbers) if numeric else None,
        }


class Agreement:
    def __init__(self) -> None:
        self.compared = self.agreed = 0
        self.confusions: Tally[tuple[str, str]] = Tally()

    def add(self, value: Any, expected: Any) -> None:
        if not (wanted := comparable(expected)):
            return
        self.compared += 1
        if (given := comparable(value)) == wanted:
            self.agreed += 1
        else:
            self.confusions.add((wanted, given), (shortened(as_text(expected)), shortened(as_text(value))))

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
    for _, (value, *wanted) in done.values([column, expected] if expected else [column]):
        values.add(value)
        if wanted:
            agreement.add(value, wanted[0])
    if expected is None:
        return {**counts, **values.shown(), "agreement": None}
    unanswered = sum(bool(comparable(wanted)) for _, (wanted,) in failed.values([expected]))
    return {**counts, **values.shown(), "agreement": {**agreement.shown(), "failed": unanswered}}
