"""When a connection's next request may go. Arithmetic on the times that it is told: no clock and no waiting."""

from collections import deque
from dataclasses import dataclass

# A request reaches the server a moment after we count it, so the server's minute ends later than ours.
MINUTE = 60.5
# Without a hint: short enough that a small bucket does not overflow, then so that a new minute is noticed soon.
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
    first_after_hold: bool = False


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
    """A 429 holds every request. They then go singly, so that one finds out for all, and ever closer together."""

    def __init__(self) -> None:
        self.refused_since: float | None = None
        """When the present run of nothing but 429s began."""
        self._minute = Minute()
        self._opens_at = self._held_at = float("-inf")
        self._guessed_hold = FIRST_HOLD
        self._first_gap = 0.0
        self._sent_since_hold = 0

    def delay(self, limits: Limits, tokens: int, now: float) -> float:
        return max(self._opens_at, self._minute.opens_at(limits, tokens, now)) - now

    def send(self, tokens: int, now: float) -> Sent:
        sent = Sent(now, tokens, first_after_hold=self._first_gap > 0 and self._sent_since_hold == 0)
        self._minute.add(sent)
        gap = self._first_gap / (1 + self._sent_since_hold / RAMP)
        self._opens_at = now + gap if gap >= SHORTEST_GAP else now
        self._sent_since_hold += 1
        return sent

    def answered(self, sent: Sent, tokens: int | None) -> None:
        self.refused_since = None
        if tokens is not None:
            self._minute.correct(sent, 1, tokens)

    def refused(self, sent: Sent, retry_after: float | None, now: float) -> None:
        self._minute.correct(sent, 0, 0)
        if self.refused_since is None:
            self.refused_since = now
        hold = min(retry_after or 0, PATIENCE)
        # The requests that were already out when the hold began bring the same news, and must not lengthen it.
        if sent.at > self._held_at:
            doubled = min(2 * self._guessed_hold, LONGEST_GUESSED_HOLD)
            self._guessed_hold = doubled if sent.first_after_hold else FIRST_HOLD
            hold = hold or self._guessed_hold
            self._held_at, self._sent_since_hold = now, 0
            self._first_gap = min(max(2 * (now - sent.at), 2 * SHORTEST_GAP), LONGEST_GAP)
        self._opens_at = max(self._opens_at, now + hold)
