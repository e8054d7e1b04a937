from typing import Any

from graph.kinds import KindInfo
from graph.structural import AFTER, BODY, LoopSettings
from runtime.loops.driver import Driver
from runtime.loops.requeue import run_loop
from runtime.step import Attempt, Step


class Loop(LoopSettings, Step):
    info = KindInfo(
        name="loop",
        title="Loop",
        description="Runs the steps inside it for each item of a list, or a number of times.",
        group="Repeat",
        icon="repeat",
        color="indigo",
        initial={"mode": "linked", "concurrency": 8, "on_error": "continue", "collect": "name"},
        summary="items",
        ports=(BODY, AFTER),
    )

    async def run(self, attempt: Attempt) -> Any:
        return await run_loop(Driver(self, attempt))

    def port(self, output: Any) -> str:
        return AFTER
