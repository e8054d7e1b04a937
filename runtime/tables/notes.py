"""Wording for the notes on how a file was read."""

from collections.abc import Iterable
from itertools import islice

_SHOWN = 3


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def some(examples: Iterable[str]) -> str:
    first = list(islice(examples, _SHOWN + 1))
    return ", ".join(first[:_SHOWN]) + (" and more" if len(first) > _SHOWN else "")
