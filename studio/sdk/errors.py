"""How the Python API tells its caller that something is wrong."""

import inspect
import logging
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

logger = logging.getLogger("studio.sdk")
# Python shows a warning by itself. The log is for programs that keep one.
logger.addHandler(logging.NullHandler())

_HERE = str(Path(__file__).parent)


class RunError(RuntimeError):
    """A run was refused, paused, or failed for a reason that is no exception of the caller's own code."""

    def __init__(self, message: str, run: dict[str, Any] | None = None) -> None:
        super().__init__(message)
        self.run = run
        """The run as far as it came, or the refusal."""


def warner() -> Callable[[str], None]:
    """Warns about the caller's present line: once for each message, from any thread, and at any later time."""
    frame = inspect.currentframe()
    # A dataclass's __init__ has no file.
    while frame and frame.f_back and frame.f_code.co_filename.startswith((_HERE, "<string>")):
        frame = frame.f_back
    place = (frame.f_code.co_filename, frame.f_lineno) if frame else (__file__, 0)
    said: set[str] = set()

    def warn(message: str) -> None:
        if message not in said:
            said.add(message)
            logger.warning("%s", message)
            warnings.warn_explicit(message, UserWarning, *place)

    return warn
