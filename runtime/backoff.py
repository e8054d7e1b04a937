"""How long to wait before trying again."""

import random

FIRST_BACKOFF, LONGEST_BACKOFF = 0.5, 20.0


def backoff(failures: int) -> float:
    """The jitter keeps items that failed together from coming back together."""
    return min(FIRST_BACKOFF * 2.0**failures, LONGEST_BACKOFF) * random.uniform(0.75, 1)
