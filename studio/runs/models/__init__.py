from studio.runs.models.parts import (
    Call,
    ItemEdit,
    Iteration,
    PendingCallRow,
    RunFile,
    RunPart,
    Signal,
    SourcePage,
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
    "PendingCallRow",
    "Run",
    "RunFile",
    "RunPart",
    "Signal",
    "SourcePage",
    "Status",
    "StatusChunk",
    "ValueDelta",
]
