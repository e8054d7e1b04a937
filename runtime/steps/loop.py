from typing import Any

from graph.kinds import KindInfo
from graph.structural import AFTER, BODY, LOOP_ERRORS, LOOP_OUTPUTS, LoopSettings
from runtime.step import Step


class Loop(LoopSettings, Step):
    """It has no `run`: the engine drives every node that has a body."""

    info = KindInfo(
        name="loop",
        title="Loop",
        description="Runs the steps inside it for each item of a list, or a number of times.",
        group="Repeat",
        icon="repeat",
        color="indigo",
        initial={"mode": "linked", "concurrency": 8, "on_error": "continue", "collect": "row"},
        summary="items",
        ports=(BODY, AFTER),
    )

    def fall_back(self, output: Any) -> dict[str, Any]:
        return {LOOP_OUTPUTS: output, LOOP_ERRORS: []}

    def port(self, output: Any) -> str:
        return AFTER
