"""How long a server asks us to wait. Model servers and web services say it in the same headers."""

import math
import time
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC
from email.utils import parsedate_to_datetime


def retry_after(headers: Mapping[str, str]) -> float | None:
    """In seconds."""
    for header, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            if 0 < (seconds := float(headers[header]) * unit) < math.inf:
                return seconds
    # Measured on the server's clock where it tells its time, since ours may differ.
    until, now = _time(headers.get("retry-after", "")), _time(headers.get("date", "")) or time.time()
    return until - now if until and until > now else None


def _time(written: str) -> float | None:
    try:
        moment = parsedate_to_datetime(written)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    except (ValueError, OverflowError):
        return None
