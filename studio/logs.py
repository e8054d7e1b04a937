"""What goes to standard error, and how it looks."""

import logging
from typing import Any

from graph.problems import Refusal

# While a database or a disk is away, every attempt meets the same fault, many times a second.
REPEAT_SECONDS = 30


def logging_at(level: str) -> dict[str, Any]:
    """Django's LOGGING."""
    if level not in logging.getLevelNamesMapping():
        raise Refusal("LOOPSTUDIO_LOG must be DEBUG, INFO, WARNING, ERROR or CRITICAL.")
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"plain": {"()": OneLine, "fmt": "%(asctime)s %(levelname)s [%(process)d] %(message)s"}},
        "filters": {"once": {"()": NoRepeats}},
        "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain", "filters": ["once"]}},
        # Libraries stay at this level, since their debug lines hold whole requests, with tokens and cookies.
        "root": {"handlers": ["stderr"], "level": "WARNING"},
        "loggers": {
            **{package: {"level": level} for package in ("graph", "runtime", "studio")},
            "django": {"handlers": [], "level": "ERROR"},
            # Scanners send other hosts all day, and each would leave a traceback.
            "django.security.DisallowedHost": {"level": "CRITICAL"},
            # These libraries reconnect by themselves, and their tracebacks would only repeat our one line about it.
            **{library: {"level": "ERROR"} for library in ("axes", "celery", "kombu")},
            "channels_redis": {"level": "CRITICAL"},
        },
    }


class OneLine(logging.Formatter):
    """So that no text in a message can pass for another line of the log. A traceback keeps its lines."""

    def formatMessage(self, record: logging.LogRecord) -> str:
        return " ".join(super().formatMessage(record).split())


class NoRepeats(logging.Filter):
    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()
        self._since = 0.0

    def filter(self, record: logging.LogRecord) -> bool:
        if record.levelno < logging.WARNING or record.exc_info:
            return True
        if record.created > self._since + REPEAT_SECONDS:
            self._said, self._since = set(), record.created
        is_new = (message := record.getMessage()) not in self._said
        self._said.add(message)
        return is_new
