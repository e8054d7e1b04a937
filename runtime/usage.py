"""Tokens and money."""

from dataclasses import dataclass, field

PICODOLLARS = 10**12
"""In a dollar."""


@dataclass(frozen=True, slots=True)
class Usage:
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cost: float | None = 0.0
    """In US dollars. None is unknown, and makes every sum that holds it unknown."""
    estimated: bool = False
    """Some of the tokens were not counted by a server, but guessed from a text's length."""

    @property
    def total_tokens(self) -> int:
        return self.prompt_tokens + self.completion_tokens

    def __add__(self, other: "Usage") -> "Usage":
        if other is NO_USAGE:
            return self
        return Usage(
            self.prompt_tokens + other.prompt_tokens,
            self.completion_tokens + other.completion_tokens,
            None if self.cost is None or other.cost is None else self.cost + other.cost,
            self.estimated or other.estimated,
        )


NO_USAGE = Usage()


@dataclass(frozen=True)
class Caps:
    """Limits on a run's total."""

    max_tokens: int | None = None
    max_cost: float | None = None
    lift_caps: bool = field(default=False, compare=False)
    """They take the place of all earlier caps, also of one that is not given here."""

    def over(self, earlier: "Caps") -> "Caps":
        """An earlier cap stays unless it is given anew, or lifted."""
        kept = Caps() if self.lift_caps else earlier
        return Caps(
            kept.max_tokens if self.max_tokens is None else self.max_tokens,
            kept.max_cost if self.max_cost is None else self.max_cost,
        )

    def reached_by(self, usage: Usage) -> str | None:
        """The reason to pause before another model call, if there is one.

        It leaves out what was spent, since the calls in flight still add to that.
        """
        going_by = ", going by an estimated count" * usage.estimated
        advice = "Resume it with a higher cap."
        if self.max_tokens is not None and usage.total_tokens >= self.max_tokens:
            return f"The run has used all the tokens that it may{going_by}: its cap is {self.max_tokens:,}. {advice}"
        if self.max_cost is None:
            return None
        if usage.cost is None:
            return "The cost of a call is unknown, so the cost cap cannot be kept. Lift it, and cap the tokens instead."
        if usage.cost >= self.max_cost:
            dollars = f"{self.max_cost:,.2f}" if round(self.max_cost, 2) == self.max_cost else f"{self.max_cost:g}"
            return f"The run has spent all that it may{going_by}: its cap is ${dollars}. {advice}"
        return None
