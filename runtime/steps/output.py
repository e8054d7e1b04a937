from typing import Any

from graph.kinds import KindInfo, setting
from runtime.frames import Frame
from runtime.records import StepRecord
from runtime.step import Attempt, Step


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

    value: Any = setting("Value", fill="passed", widget="value")

    async def run(self, attempt: Attempt) -> Any:
        return self.value


def result_step(frame: Frame) -> StepRecord:
    """The step whose output is that of a whole flow: the last output node that ran, or else the last node that did."""
    ran = [(position, step) for position, step in sorted(frame.records.items()) if step.status == "succeeded"]
    outputs = [(position, step) for position, step in ran if frame.level.nodes[position].is_a(Output)]
    return (outputs or ran)[-1][1]
