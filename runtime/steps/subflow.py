import asyncio
from typing import Any

from graph.cells.notation import comma_is_only_for_files, current_notation, notation_for_child
from graph.kinds import KindInfo, setting
from graph.values import quote
from graph.wording import suggestion
from runtime.calls.pending import ChildRun
from runtime.context import Attempt
from runtime.errors import StepError
from runtime.services import Services
from runtime.step import Step
from runtime.usage import Caps


class Subflow(Step):
    info = KindInfo(
        name="subflow",
        title="Run a flow",
        description="Runs another flow's published version, as a child run.",
        group="Do",
        icon="workflow",
        color="indigo",
        initial={"inputs": {}},
        summary="flow",
    )
    recorded = True
    defers = True

    flow: str = setting("Flow", fill="text", widget="flow", description="Its published version is run.")
    inputs: dict[str, Any] = setting("Inputs", {}, fill="checked", widget="values")
    wait: bool = setting("Wait for its output", True, description="Otherwise a checkpoint gathers the outputs later.")

    def fingerprint(self, services: Services) -> Any:
        """The child reads cells in this run's notation, so another notation can give another output."""
        notation = current_notation()
        unusual = [choice for choice in (notation.decimal, notation.dates) if choice not in (None, "point")]
        return [services.flows.get(self.flow), self.inputs, *unusual, *(["files"] if comma_is_only_for_files() else [])]

    def obstacle(self, services: Services, caps: Caps) -> str | None:
        return None if "{{" in self.flow or self.flow in services.flows else self._unknown(services)

    async def run(self, attempt: Attempt) -> Any:
        version = attempt.services.flows.get(self.flow)
        if version is None:
            raise StepError(self._unknown(attempt.services), cause="no such flow", retry=False)
        is_slow = comma_is_only_for_files()
        notation = await asyncio.to_thread(notation_for_child, self.inputs) if is_slow else current_notation()
        return await attempt.defer(lambda earlier: ChildRun(version, self.inputs, notation, earlier), waits=self.wait)

    def _unknown(self, services: Services) -> str:
        advice = suggestion(self.flow, services.flows) or " Publish it first."
        return f"This workspace has no published flow {quote(self.flow)}.{advice}"
