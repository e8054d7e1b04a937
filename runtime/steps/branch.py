from typing import Any

from graph.kinds import Condition, KindInfo, setting
from runtime.context import Attempt
from runtime.errors import StepError
from runtime.step import Step


class Branch(Step):
    info = KindInfo(
        name="branch",
        title="Branch",
        description="Goes one of two ways, by a condition.",
        group="Decide",
        icon="git-branch",
        color="orange",
        summary="if",
        ports=("true", "false"),
    )

    condition: Condition = setting("Condition", alias="if", fill="condition", widget="condition")

    def output_schema(self) -> Any:
        return {"type": "boolean"}

    async def run(self, attempt: Attempt) -> bool:
        return self.condition is True

    def fall_back(self, output: Any) -> dict[str, Any]:
        if not isinstance(output, bool):
            raise StepError("It must be true or false.")
        return {}

    def port(self, output: bool) -> str:
        return "true" if output else "false"
