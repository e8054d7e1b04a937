from studio.runs.models.parts import (
    Call,
    ItemEdit,
    Iteration,
    PassRow,
    PendingCallRow,
    RunFile,
    RunPart,
    Signal,
    StatusChunk,
    ValueDelta,
)
from studio.runs.models.run import ENDED, ERASED, MOVING, Run, Status

__all__ = [
    "ENDED",
    "ERASED",
    "MOVING",
    "Call",
    "ItemEdit",
    "Iteration",
    "PassRow",
    "PendingCallRow",
    "Run",
    "RunFile",
    "RunPart",
    "Signal",
    "Status",
    "StatusChunk",
    "ValueDelta",
]
