"""How long the fuzzers search, and what one case may use.

In the suite each takes the same few cases every time. FUZZ_EFFORT=50 takes fifty times as many, and new ones.
"""

import os
import resource
import signal
import sys
from contextlib import contextmanager

from hypothesis import HealthCheck, settings

EFFORT = int(os.environ.get("FUZZ_EFFORT", 1))
# Of the processor's time, so that a busy machine does not look like a hang.
MOST_SECONDS = 20
MOST_GROWTH_MB = 500


def cases(count):
    return settings(max_examples=count * EFFORT, derandomize=EFFORT == 1, suppress_health_check=list(HealthCheck))


@contextmanager
def bounded():
    """Fails the case if it hangs or swells."""
    hangs = []

    def interrupt(*signalled):
        hangs.append(True)
        raise TimeoutError

    peak, handler = _peak_mb(), signal.signal(signal.SIGPROF, interrupt)
    signal.setitimer(signal.ITIMER_PROF, MOST_SECONDS, 1)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, handler)
    assert not hangs, "it hung, and the interruption was swallowed"
    assert _peak_mb() - peak < MOST_GROWTH_MB


def _peak_mb():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
