from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from graph.kinds import KindInfo, Name, setting
from graph.templates import FillError, compile_value
from graph.templates.bounds import check_size, weigh
from graph.values import check_json
from runtime.errors import StepError
from runtime.step import Attempt, Step


class SetVariables(Step):
    info = KindInfo(
        name="set",
        title="Set variable",
        description="Stores values for later steps, or for the next item.",
        group="Data",
        icon="variable",
        color="gray",
        initial={"values": {}},
        summary="values",
    )

    values: dict[Name, Any] = setting("Variables", fill="value", widget="values")

    @classmethod
    def variables(cls, config: Mapping[str, Any]) -> list[str]:
        values = config.get("values")
        return list(values) if isinstance(values, dict) else []

    def output_schema(self) -> Any:
        return {"type": "object", "properties": {name: {} for name in self.values}}

    async def run(self, attempt: Attempt) -> dict[str, Any]:
        written = attempt.node.config["values"]
        try:
            # With each item, a loop can wrap a variable in one more list, or in a list that holds it twice.
            check_json(self.values)
            check_size(sum(weigh(self.values[name]) for name in written if not _is_passed_on(written[name])))
        except (ValueError, FillError) as error:
            raise StepError(str(error), retry=False) from None
        attempt.writes.update(self.values)
        return self.values


def _is_passed_on(written: Any) -> bool:
    return isinstance(written, str) and _is_plain_reference(written)


@lru_cache(maxsize=1000)
def _is_plain_reference(template: str) -> bool:
    return compile_value(template).path is not None
