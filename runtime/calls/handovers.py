"""The stored result of an effect that must not happen twice, and that no `Idempotency-Key` protects, such as a mail.

It is stored just before the point of no return, as "unknown", and again when the other side has answered. So a crash
between the two leaves a result, which every later attempt and run finds in place of sending.
"""

from typing import Any, Literal, TypedDict, TypeGuard

State = Literal["unknown", "done", "not done"]


class Handover(TypedDict):
    handover: State
    request: str
    """A digest of all that was handed over."""
    by_reusing_run: bool
    row: list[str]
    """Digests of the row's cells, in the run that last made or took this."""
    run: list[int]
    """That run's chain and stamp."""
    output: Any


def is_handover(output: Any) -> TypeGuard[Handover]:
    return isinstance(output, dict) and output.keys() == Handover.__required_keys__
