"""How far a share of right answers can be trusted, and whether two of them really differ."""

import math
from collections import Counter
from dataclasses import dataclass
from typing import Any

from studio.execution.starting.extrapolation import CONFIDENCE, Z


@dataclass(frozen=True)
class Agreement:
    agreed: int
    compared: int
    weighted: tuple[float, float] | None = None
    """If the rows do not count alike: the share, and the number of equal rows that would tell as much (Kish's)."""

    @classmethod
    def of(cls, rows: Counter[tuple[float, bool]]) -> "Agreement":
        """From the number of rows with each weight that are right, and that are wrong."""
        agreed = sum(count for (_, is_right), count in rows.items() if is_right)
        if len({weight for weight, _ in rows}) < 2:
            return cls(agreed, rows.total())
        whole = sum(weight * count for (weight, _), count in rows.items())
        right = sum(weight * count for (weight, is_right), count in rows.items() if is_right)
        squares = sum(weight**2 * count for (weight, _), count in rows.items())
        return cls(agreed, rows.total(), (right / whole, whole**2 / squares))

    @property
    def share(self) -> float | None:
        if self.weighted:
            return self.weighted[0]
        return self.agreed / self.compared if self.compared else None

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's. Unlike the usual one it holds for few rows, and does not shrink to nothing at 100%."""
        if (share := self.share) is None:
            return 0.0, 1.0
        count = self.weighted[1] if self.weighted else self.compared
        centre = (share * count + Z**2 / 2) / (count + Z**2)
        half = Z * math.sqrt(count * share * (1 - share) + Z**2 / 4) / (count + Z**2)
        return centre - half if share else 0.0, centre + half if share < 1 else 1.0

    @property
    def margin(self) -> float | None:
        """The interval is lopsided near 0 and 1. This is its longer side, so that the share ± this covers it."""
        if (share := self.share) is None:
            return None
        low, high = self.interval
        return max(share - low, high - share)

    def shown(self) -> dict[str, Any]:
        low, high = self.interval
        counts = {"agreed": self.agreed, "compared": self.compared, "is_weighted": bool(self.weighted)}
        return counts | {"share": self.share, "low": low, "high": high, "margin": self.margin}


@dataclass(frozen=True)
class PairedDifference:
    """Of rows that were scored twice, those that only the second try got right, and those that only the first did."""

    better: int
    worse: int

    @property
    def p_value(self) -> float:
        """McNemar's exact test: how often fair coins would split these rows at least as unevenly, either way."""
        count, fewer = self.better + self.worse, min(self.better, self.worse)
        if count - 2 * fewer <= 1:
            return 1.0
        # In logarithms, since the binomial coefficients of a long list have a great many digits.
        ways = math.lgamma(count + 1) - math.lgamma(fewer + 1) - math.lgamma(count - fewer + 1)
        term, tail = math.exp(ways - count * math.log(2)), 0.0
        for heads in range(fewer, -1, -1):
            if tail + term == tail:
                break
            tail += term
            term *= heads / (count - heads + 1)
        return min(1.0, 2 * tail)

    @property
    def may_be_chance(self) -> bool:
        return self.p_value >= 1 - CONFIDENCE

    def shown(self) -> dict[str, Any]:
        return {
            "better": self.better,
            "worse": self.worse,
            "p_value": self.p_value,
            "may_be_chance": self.may_be_chance,
        }
