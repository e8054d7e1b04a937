from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from graph.datasets import LISTS, Appended, Variables
from graph.kinds import KindInfo, Name, setting
from graph.large_values import once, plain
from graph.templates import FillError, compile_value
from graph.templates.bounds import check_size, weigh
from graph.values import check_json
from graph.wording import listed
from runtime.context import Attempt
from runtime.errors import StepError
from runtime.overlap import shared_ends
from runtime.step import Step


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

    values: dict[Name, Any] = setting("Variables", fill="variables", widget="values")

    @classmethod
    def variables(cls, config: Mapping[str, Any]) -> list[str]:
        values = config.get("values")
        return list(values) if isinstance(values, dict) else []

    def output_schema(self) -> Any:
        return {"type": "object", "properties": {name: {} for name in self.values}}

    async def run(self, attempt: Attempt) -> dict[str, Any]:
        try:
            # With each item, a loop can wrap a variable in one more list, or in a list that holds it twice.
            check_size(sum(_checked_size(attempt, name, value) for name, value in self.values.items()))
        except (ValueError, FillError) as error:
            raise StepError(str(error), retry=False) from None
        attempt.writes.update(self.values)
        if not any(isinstance(value, Appended) for value in self.values.values()):
            return self.values
        # A step outside any loop may give the run's output, which has to be plain.
        variables = Variables(self.values)
        return variables if attempt.path else dict(plain(variables))

    def fall_back(self, output: Any) -> dict[str, Any]:
        if not isinstance(output, dict) or output.keys() != self.values.keys():
            raise StepError(f"It must be an object with a value for each variable: {listed(self.values)}.")
        return dict(output)


def _checked_size(attempt: Attempt, name: str, value: Any) -> int:
    """How much the step has built. Of a list that it built before, only what has changed is walked."""
    is_built = not _is_passed_on(attempt.node.config["values"][name])
    if not isinstance(value, LISTS):
        once(_check_variable, value)
        return once(weigh, value) if is_built else 0
    before, size = attempt.cache.get(name, ([], 0))
    if value is before:
        return int(size)
    head, tail = shared_ends(before, value)
    gone, added = (each[head : len(each) - tail] for each in (before, value))
    _check_variable(added)
    size = size + _weight(added) - _weight(gone) if is_built else 0
    check_size(size)
    attempt.cache[name] = value, size
    return size


def _check_variable(value: Any) -> None:
    """The step's output holds it one level deeper."""
    check_json([value])


def _weight(entries: list[Any]) -> int:
    return weigh(entries) if entries else 0


def _is_passed_on(written: Any) -> bool:
    return isinstance(written, str) and _is_plain_reference(written)


@lru_cache(maxsize=1000)
def _is_plain_reference(template: str) -> bool:
    return compile_value(template).path is not None
