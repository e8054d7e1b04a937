from typing import Any

from graph.kinds import KindInfo
from graph.values import quote
from runtime.context import Attempt
from runtime.errors import StepError
from runtime.step import Step


class Checkpoint(Step):
    info = KindInfo(
        name="checkpoint",
        title="Checkpoint",
        description="Gathers the answers and outputs that the steps before it did not wait for.",
        group="Decide",
        icon="flag",
        color="orange",
    )

    gathers = True

    def output_schema(self) -> Any:
        return {"type": "array"}

    async def run(self, attempt: Attempt) -> list[Any]:
        results = await attempt.gather()
        if failed := [result for result in results if result.status == "failed"]:
            first = failed[0]
            place = f" at index {', '.join(map(str, first.path))}" if first.path else ""
            message = f"{len(failed)} of {len(results)} failed. The first was {quote(first.node)}{place}. {first.error}"
            raise StepError(message, cause="a child run failed", retry=False)
        attempt.partial = any(result.status == "partial" for result in results)
        return [result.output for result in results]
