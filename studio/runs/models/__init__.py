from studio.runs.models.parts import (
    Call,
    ErrandRow,
    ItemEdit,
    Iteration,
    RunFile,
    RunPart,
    SourcePage,
    Splice,
    Strip,
    Wake,
)
from studio.runs.models.run import ENDED, ERASED, MOVING, Run, Status

__all__ = [
    "ENDED",
    "ERASED",
    "MOVING",
    "Call",
    "ErrandRow",
    "ItemEdit",
    "Iteration",
    "Run",
    "RunFile",
    "RunPart",
    "SourcePage",
    "Splice",
    "Status",
    "Strip",
    "Wake",
]
