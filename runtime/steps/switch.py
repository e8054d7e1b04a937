import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from graph.cells import CellError, equal, read_boolean
from graph.kinds import KindInfo, setting
from graph.values import as_text
from graph.wording import listed
from runtime.context import Attempt
from runtime.errors import StepError
from runtime.filling import unblocked
from runtime.step import Step

DEFAULT = "default"
PLAIN_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,30})(\.[0-9]{1,2})?")
# 007 is not case 7.
CODE = re.compile(r"\s*0[0-9]")


class Switch(Step):
    info = KindInfo(
        name="switch",
        title="Switch",
        description="Goes one of several ways, by a value.",
        group="Decide",
        icon="split",
        color="orange",
        initial={"value": "", "cases": []},
        summary="value",
        ports=(DEFAULT,),
        ports_from="cases",
    )

    value: Any = setting("Value", fill="value", widget="line", description="It leaves by the case that it equals.")
    cases: list[str] = setting("Cases", description="Each is an exit. Any other value leaves by default.")

    def faults(self) -> Iterator[str]:
        if repeated := [case for case, times in Counter([*self.cases, DEFAULT]).items() if times > 1]:
            yield f'"cases" gives a second exit named {listed(repeated)}. Remove that case.'

    def output_schema(self) -> Any:
        return {"type": "string"}

    async def run(self, attempt: Attempt) -> str:
        text = as_text(self.value)
        if text in self.cases:
            return text
        try:
            # Reading a number may take a look at the run's files, for their decimal sign.
            return await unblocked(lambda: next((case for case in self.cases if _matches(self.value, case)), DEFAULT))
        except CellError as error:
            raise StepError(str(error), retry=False) from None

    def fall_back(self, output: Any) -> dict[str, Any]:
        if output not in (exits := [*self.cases, DEFAULT]):
            raise StepError(f"It must be one of the exits: {listed(exits)}.")
        return {}

    def port(self, output: str) -> str:
        return output


def _matches(value: Any, case: str) -> bool:
    """As `==`. Cases can only be typed as text, so one that spells a number or a boolean stands for that too."""
    if equal(value, case):
        return True
    if (boolean := read_boolean(case)) is not None:
        return equal(value, boolean)
    is_code = isinstance(value, str) and CODE.match(value)
    return bool(PLAIN_NUMBER.fullmatch(case)) and not is_code and equal(value, json.loads(case))
