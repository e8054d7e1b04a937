from collections import Counter
from collections.abc import Iterator
from typing import Any

from graph.kinds import KindInfo, setting
from graph.values import as_text
from graph.wording import listed
from runtime.step import Attempt, Step

DEFAULT = "default"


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

    value: Any = setting("Value", fill="value", widget="line", description="Written as text, and matched exactly.")
    cases: list[str] = setting("Cases", description="Each is an exit. Any other value leaves by default.")

    def faults(self) -> Iterator[str]:
        if repeated := [case for case, times in Counter([*self.cases, DEFAULT]).items() if times > 1]:
            yield f'"cases" gives a second exit named {listed(repeated)}. Remove that case.'

    def output_schema(self) -> Any:
        return {"type": "string"}

    async def run(self, attempt: Attempt) -> str:
        text = as_text(self.value)
        return text if text in self.cases else DEFAULT

    def port(self, output: str) -> str:
        return output
