import asyncio
from contextlib import suppress
from typing import Any

from graph.cells.notation import comma_is_only_for_files, current_notation, notation_for_child
from graph.datasets import Dataset
from graph.kinds import KindInfo, setting
from graph.large_values import ordered_digest
from graph.problems import Refusal
from graph.values import describe, quote
from graph.wording import suggestion
from runtime.calls.pending import ChildRun
from runtime.calls.results import Sort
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
    inputs: dict[str, Any] = setting("Inputs", {}, fill="inputs", widget="values")
    wait: bool = setting("Wait for its output", True, description="Otherwise a checkpoint gathers the outputs later.")

    @classmethod
    def for_record(cls, filled: dict[str, Any]) -> dict[str, Any]:
        """The child run has a long list by reference, so the step's record only says how long it is."""
        if not isinstance(inputs := filled.get("inputs"), dict):
            return filled
        shown = {name: describe(value) if isinstance(value, Dataset) else value for name, value in inputs.items()}
        return filled | {"inputs": shown}

    def fingerprint(self, services: Services) -> Any:
        """The child reads cells in this run's notation, so another notation can give another output."""
        notation = current_notation()
        unusual = [choice for choice in (notation.decimal, notation.dates) if choice not in (None, "point")]
        return [services.flows.get(self.flow), self.inputs, *unusual, *(["files"] if comma_is_only_for_files() else [])]

    async def request(self, attempt: Attempt) -> tuple[Sort, Any]:
        """A child also gives another output if a flow that it runs has been published, or a default model changed."""
        services = attempt.services
        version = services.flows.get(self.flow)
        if version not in attempt.cache:
            attempt.cache[version] = await _calls_in(version, services)
        sort, digest = attempt.cache[version]
        return sort, [self.fingerprint(services), digest]

    def obstacle(self, services: Services, caps: Caps) -> str | None:
        return None if "{{" in self.flow or self.flow in services.flows else self._unknown(services)

    async def run(self, attempt: Attempt) -> Any:
        version = attempt.services.flows.get(self.flow)
        if version is None:
            raise StepError(self._unknown(attempt.services), cause="no such flow", retry=False)
        is_slow = comma_is_only_for_files()
        notation = await asyncio.to_thread(notation_for_child, self.inputs) if is_slow else current_notation()
        return await attempt.defer(lambda: ChildRun(version, self.inputs, notation), waits=self.wait)

    def _unknown(self, services: Services) -> str:
        advice = suggestion(self.flow, services.flows) or " Publish it first."
        return f"This workspace has no published flow {quote(self.flow)}.{advice}"


async def _calls_in(version: int | None, services: Services) -> tuple[Sort, str]:
    """The sorts of the calls in that flow and in those that it runs, and a digest of what they resolve to."""
    sort, fingerprints, versions = Sort.ANSWER, list[Any](), [version]
    for each in versions:
        plan = None
        with suppress(Refusal):
            plan = await services.plan_of(each) if each and services.plan_of else None
        if plan is None:
            # It is picked by an expression, or cannot be read, and so may do anything.
            sort |= Sort.READ | Sort.EFFECT
            fingerprints += [services.trial.fingerprint] if services.trial else []
            continue
        for node in plan.running():
            if isinstance(step := node.settings, Step) and step.recorded:
                fingerprints.append(step.fingerprint(services))
                if not isinstance(step, Subflow):
                    sort |= step.sort_at(node)
                elif (inner := services.flows.get(step.flow)) not in versions:
                    versions.append(inner)
    return sort, ordered_digest(fingerprints)
