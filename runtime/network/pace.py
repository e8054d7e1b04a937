"""When a connection's next request may go. Arithmetic on the times that it is told: no clock and no waiting."""

import math
from collections import deque
from dataclasses import dataclass, field
from itertools import count

# A request reaches the server a moment after we count it, so the server's minute ends later than ours.
MINUTE = 60.5
# Without a hint, a hold is a tenth of the time refused so far, within these bounds. The first keeps a small
# bucket from spilling, and the second lets a new minute be noticed soon.
FIRST_HOLD, LONGEST_GUESSED_HOLD = 0.5, 2.0
PATIENCE = 600.0
"""How long nothing but 429s is borne before a run pauses, and so the longest hold."""
# After a hold, one more request may go per round trip for every so many that went. So when the server is full
# again, about one in this many has been sent in vain.
RAMP = 10
LONGEST_GAP = 1.0
# The event loop cannot sleep for less.
SHORTEST_GAP = 0.001


@dataclass(frozen=True)
class Limits:
    requests: int | None = None
    tokens: int | None = None


@dataclass(slots=True)
class Sent:
    """One request, as the pace counts it."""

    at: float
    tokens: int
    requests: int = 1
    in_minute: bool = False
    model: str = ""
    number: int = field(default_factory=count().__next__)


@dataclass(frozen=True)
class Hold:
    """After a 429: nothing goes for this long, and the first requests then go `gap` apart."""

    seconds: float
    gap: float


class Minute:
    """The requests of the last minute. Keeping to it, no minute at all holds more than the limits."""

    def __init__(self) -> None:
        self._log: deque[Sent] = deque()
        self._requests = self._tokens = 0

    def opens_at(self, limits: Limits, tokens: int, now: float) -> float:
        """Now if there is room, or else when to ask again."""
        while self._log and self._log[0].at + MINUTE <= now:
            oldest = self._log.popleft()
            self.correct(oldest, 0, 0)
            oldest.in_minute = False
        full = limits.requests is not None and self._requests >= limits.requests
        # A request larger than the whole limit goes alone, rather than never.
        heavy = limits.tokens is not None and self._tokens > 0 and self._tokens + tokens > limits.tokens
        return self._log[0].at + MINUTE if full or heavy else now

    def add(self, sent: Sent) -> None:
        sent.in_minute = True
        self._log.append(sent)
        self._requests += sent.requests
        self._tokens += sent.tokens

    def correct(self, sent: Sent, requests: int, tokens: int) -> None:
        if sent.in_minute:
            self._requests += requests - sent.requests
            self._tokens += tokens - sent.tokens
            sent.requests, sent.tokens = requests, tokens


class Pace:
    """A 429 holds every request to its model. They then go singly, so that one finds out for all, and ever faster.

    What the server admitted between the last two holds is the best guess at its rate.
    """

    def __init__(self, minute: Minute | None = None) -> None:
        """The models of a connection share its `minute`."""
        self.refused_since: float | None = None
        """When the present run of nothing but 429s began."""
        self._minute = minute or Minute()
        self._opens_at = self._held_at = -math.inf
        self._first_gap = 0.0
        """Long enough for a 429 to come back, unless the server has shown that it takes requests faster."""
        self._sent = 0
        """Since the last hold began."""
        self._burst = 0
        """How many go at once when the hold ends."""

    def delay(self, limits: Limits, tokens: int, now: float) -> float:
        return max(self._opens_at, self._minute.opens_at(limits, tokens, now)) - now

    def held_for(self, now: float) -> float:
        return self._opens_at - now

    def send(self, tokens: int, now: float) -> Sent:
        sent = Sent(now, tokens)
        self._minute.add(sent)
        self._sent += 1
        if self._sent >= self._burst:
            gap = self._first_gap / (1 + (self._sent - self._burst) / RAMP)
            self._opens_at = now + gap if gap >= SHORTEST_GAP else now
        return sent

    def answered(self, sent: Sent, tokens: int | None) -> None:
        self.refused_since = None
        if tokens is not None:
            self._minute.correct(sent, 1, tokens)

    def refused(self, sent: Sent, retry_after: float | None, now: float) -> Hold:
        self._minute.correct(sent, 0, 0)
        if self.refused_since is None:
            self.refused_since = now
        hold = min(retry_after or 0, PATIENCE)
        # The requests that were already out when the hold began bring the same news, and must not lengthen it.
        if sent.at > self._held_at:
            admitted, span = self._sent - 1, now - self._held_at
            interval = span / admitted if admitted else math.inf
            self._first_gap = min(max(2 * (now - sent.at), 2 * SHORTEST_GAP), interval, LONGEST_GAP)
            # A server that names a time has been filling up until then, and what is not used at once spills.
            self._burst = min(admitted, round(hold / interval))
            self._held_at, self._sent = now, 0
            hold = hold or min(max((now - self.refused_since) / 10, FIRST_HOLD), LONGEST_GUESSED_HOLD)
        else:
            self._burst = max(0, self._burst - 1)
        self._opens_at = max(self._opens_at, now + hold)
        return Hold(hold, self._first_gap)

    def put_off(self, sent: Sent, until: float) -> None:
        """The request did not go after all."""
        self._minute.correct(sent, 0, 0)
        self._sent = max(0, self._sent - 1)
        self._opens_at = max(self._opens_at, until)

    def join_hold(self, hold: Hold, now: float) -> None:
        """Another process was refused."""
        self._held_at, self._first_gap, self._sent, self._burst = now, hold.gap, 0, 0
