"""How far a share of right answers can be trusted, and whether two of them really differ."""

import math
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

CONFIDENCE = 0.95
Z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)


@dataclass(frozen=True)
class Agreement:
    agreed: int
    compared: int

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's. Unlike the usual one it holds for few rows, and does not shrink to nothing at 100%."""
        if not self.compared:
            return 0.0, 1.0
        right, count = self.agreed, self.compared
        centre = (right + Z**2 / 2) / (count + Z**2)
        half = Z * math.sqrt(right * (count - right) / count + Z**2 / 4) / (count + Z**2)
        return centre - half if right else 0.0, centre + half if right < count else 1.0

    @property
    def margin(self) -> float | None:
        """The interval is lopsided near 0 and 1. This is its longer side, so that the share ± this covers it."""
        if not self.compared:
            return None
        share, (low, high) = self.agreed / self.compared, self.interval
        return max(share - low, high - share)

    def shown(self) -> dict[str, Any]:
        low, high = self.interval
        return {"agreed": self.agreed, "compared": self.compared, "low": low, "high": high, "margin": self.margin}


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
