"""What the items that were tried say of the whole list: the mean of a figure, and how far off that may be."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from statistics import NormalDist, fmean

from runtime.samples import SampleKind
from studio.execution.starting.efforts import Effort
from studio.runs.models import PassRow, Run
from studio.runs.paths import path_key

CONFIDENCE = 0.95
Z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)
# Student's t for 95%, at the degrees of freedom where the series in `_t` is too low.
_T = {1: 12.706, 2: 4.303, 3: 3.182, 4: 2.776}
# How far off a figure may be that was carried over from single calls to shared ones, or back.
TOKENS_DOUBT, SECONDS_DOUBT = 0.15, 0.6
BATCH_HOURS = 24


@dataclass(frozen=True)
class Figure:
    value: float = 0.0
    margin: float | None = 0.0
    """Half of its 95% confidence interval. None if it goes by a single item."""

    def __add__(self, other: "Figure") -> "Figure":
        """The margins add up too, since the same long rows make both figures high."""
        is_known = self.margin is not None and other.margin is not None
        return Figure(self.value + other.value, (self.margin or 0) + (other.margin or 0) if is_known else None)

    def __mul__(self, factor: float) -> "Figure":
        return Figure(self.value * factor, self.margin and self.margin * factor)

    @property
    def range(self) -> tuple[float, float] | None:
        return None if self.margin is None else (max(0.0, self.value - self.margin), self.value + self.margin)

    def at_least(self, floor: float) -> "Figure":
        if floor <= self.value:
            return self
        return Figure(floor, self.margin and max(0.0, self.value + self.margin - floor))


@dataclass(frozen=True)
class Basis:
    """What an estimate goes by."""

    kind: SampleKind
    items: int
    is_representative: bool
    """The items were drawn at random, or are the whole list. Any others may differ from it by more than the range."""


@dataclass(frozen=True)
class Estimate:
    cost: float | None
    tokens: int
    seconds: float
    cost_range: tuple[float, float] | None
    tokens_range: tuple[float, float] | None
    seconds_range: tuple[float, float] | None
    basis: Basis | None
    batch_hours: int
    """How long its providers' batches may take, on top of `seconds`."""
    has_flex: bool


class Totals:
    """Adds up the figures of several loops or steps."""

    def __init__(self) -> None:
        self.cost = self.tokens = self.seconds = Figure()
        self.tiers: list[str | None] = []
        """Of each step that calls."""
        self._has_prices = True

    def add_usage(self, tried: "Tried", efforts: list[Effort], items: float) -> None:
        """For that many items like the tried ones."""
        self._has_prices &= all(effort.usage.cost is not None for effort in efforts)
        self.cost += tried.mean_of(efforts, lambda effort: effort.usage.cost or 0, TOKENS_DOUBT) * items
        self.tokens += tried.mean_of(efforts, lambda effort: effort.usage.total_tokens, TOKENS_DOUBT) * items

    def estimate(self, basis: Basis | None) -> Estimate:
        cost, cost_range = (self.cost.value, self.cost.range) if self._has_prices else (None, None)
        tokens, seconds = self.tokens, self.seconds
        # A row goes through its batches one after another.
        waits = BATCH_HOURS * self.tiers.count("batch"), "flex" in self.tiers
        return Estimate(
            cost, round(tokens.value), seconds.value, cost_range, tokens.range, seconds.range, basis, *waits
        )


class Tried:
    """Some items of an outermost loop in one run, by their stored paths.

    A sample for each value of a column has as many rows of a rare value as of a common one, so each value's rows are
    weighted by its share of the list. One of whose rows none is here is taken to be like the others.
    """

    def __init__(self, run: Run, loop: str, keys: Collection[str]) -> None:
        row = PassRow.objects.filter(run=run, loop=loop, path="").only("choice", "whole").first()
        choice, whole = (row.choice, row.whole) if row else ({}, 0)
        drawn = zip(choice.get("indexes", ()), choice.get("strata", ()), strict=False)
        strata, sizes = {path_key((index,)): stratum for index, stratum in drawn}, choice.get("sizes") or [whole]
        groups: dict[int, list[str]] = defaultdict(list)
        for key in keys:
            groups[strata.get(key, 0)].append(key)
        self._groups = [(max(sizes[stratum], len(own)), own) for stratum, own in groups.items()]
        self.basis = Basis(run.sample.get("kind", "first"), len(keys), bool(strata) or len(keys) >= whole)

    def mean_of(self, efforts: Iterable[Effort], measure: Callable[[Effort], float], doubt: float = 0) -> Figure:
        """For one item, with all its calls. `doubt` is the share by which a guessed effort may be off."""
        sums: dict[str, float] = defaultdict(float)
        guessed: dict[str, float] = defaultdict(float)
        for effort in efforts:
            sums[effort.outer_item] += (value := measure(effort) * effort.weight)
            guessed[effort.outer_item] += value * effort.is_guess
        return self.mean(sums) + Figure(0, doubt and doubt * self.mean(guessed).value)

    def mean(self, values: Mapping[str, float]) -> Figure:
        """An item without a value counts as 0."""
        return stratified_mean([(size, [values.get(key, 0) for key in keys]) for size, keys in self._groups])


def stratified_mean(groups: list[tuple[int, list[float]]]) -> Figure:
    """From each group's size in the list, and the values of the items that were drawn from it."""
    whole, everything = sum(size for size, _ in groups), [value for _, values in groups for value in values]
    mean = sum(size / whole * fmean(values) for size, values in groups)
    if len(everything) == whole:
        return Figure(mean)
    if len(everything) < 2:
        return Figure(mean, None)
    # A lone item shows nothing of its group's spread, for which that of all the items stands in.
    lone = sum((size / whole) ** 2 * (1 - 1 / size) for size, values in groups if len(values) == 1)
    parts = [(lone * _variance(everything), len(everything) - 1)]
    for size, values in groups:
        if (count := len(values)) > 1:
            parts.append(((size / whole) ** 2 * (1 - count / size) * _variance(values) / count, count - 1))
    variance = sum(part for part, _ in parts)
    if not variance:
        return Figure(mean)
    # Satterthwaite's: where one common value decides the total, its few rows decide how well that is known.
    freedom = 1 / sum((part / variance) ** 2 / own for part, own in parts)
    return Figure(mean, _t(max(1, round(freedom))) * math.sqrt(variance))


def _variance(values: list[float]) -> float:
    mean = fmean(values)
    return sum((value - mean) ** 2 for value in values) / (len(values) - 1)


def _t(freedom: int) -> float:
    series = Z + (Z**3 + Z) / (4 * freedom) + (5 * Z**5 + 16 * Z**3 + 3 * Z) / (96 * freedom**2)
    return _T.get(freedom, series)
