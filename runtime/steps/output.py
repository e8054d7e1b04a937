from typing import Any

from graph.kinds import KindInfo, setting
from runtime.context import Attempt
from runtime.step import Step


class Output(Step):
    info = KindInfo(
        name="output",
        title="Output",
        description="Sets the run's result.",
        group="Data",
        icon="square-check",
        color="gray",
        initial={"value": ""},
        summary="value",
        top_level_only=True,
    )

    is_result = True

    value: Any = setting("Value", fill="passed", widget="value")

    async def run(self, attempt: Attempt) -> Any:
        return self.value
