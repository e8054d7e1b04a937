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
from studio.runs.models.provider_batches import BatchLine, BatchRequest, ProviderBatch
from studio.runs.models.run import ENDED, ERASED, MOVING, Run, Status

__all__ = [
    "ENDED",
    "ERASED",
    "MOVING",
    "BatchLine",
    "BatchRequest",
    "Call",
    "ItemEdit",
    "Iteration",
    "PassRow",
    "PendingCallRow",
    "ProviderBatch",
    "Run",
    "RunFile",
    "RunPart",
    "Signal",
    "Status",
    "StatusChunk",
    "ValueDelta",
]
