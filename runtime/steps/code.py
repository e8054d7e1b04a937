"""Runs the user's Python in the sandbox."""

import asyncio
from collections.abc import Iterator
from importlib import import_module
from typing import TYPE_CHECKING, Any

from graph.kinds import KindInfo, setting
from runtime.calls.results import Sort
from runtime.context import Attempt
from runtime.network.clients import shared_client
from runtime.sandbox.abilities import LACKING, MAX_SOURCE, MODULES
from runtime.sandbox.printout import Printout
from runtime.services import Services
from runtime.step import Step

if TYPE_CHECKING:
    from runtime.sandbox.pool import Pool

TIMEOUT = 30


class Code(Step):
    info = KindInfo(
        name="code",
        title="Python",
        description="Runs a Python function in a sandbox, without files or network.",
        group="Do",
        icon="code",
        color="teal",
        initial={"source": "def main(value):\n    return value\n", "inputs": {"value": ""}},
        summary="source",
    )
    recorded = True
    sort = Sort.ANSWER
    local = True
    default_timeout = TIMEOUT

    source: str = setting(
        "Code",
        widget="code",
        max_length=MAX_SOURCE,
        description="What main returns is the step's output. What it prints is kept with the step.",
    )
    inputs: dict[str, Any] = setting(
        "Inputs", {}, fill="checked", widget="values", description="Each is passed to main under its name."
    )

    @classmethod
    def model_json_schema(cls, *arguments: Any, **options: Any) -> dict[str, Any]:
        schema = super().model_json_schema(*arguments, **options)
        schema["properties"]["source"] |= {"x-modules": list(MODULES), "x-lacking": list(LACKING)}
        return schema

    def faults(self) -> Iterator[str]:
        from runtime.sandbox.syntax import source_fault

        if fault := source_fault(self.source):
            yield f'"source" (Code) {fault}'

    def fingerprint(self, services: Services) -> Any:
        """The usual one would copy a table for every item, and each copy would have to be digested."""
        return {"source": self.source, "inputs": self.inputs}

    async def run(self, attempt: Attempt) -> Any:
        pool = await shared_client(Code, _open_pool)
        printout = Printout()
        async with pool.turn(attempt.run_id):
            attempt.control.check()
            try:
                return await pool.call(self.source, self.inputs, attempt.timeout or TIMEOUT, printout)
            finally:
                attempt.printed = str(printout)


async def _open_pool() -> "Pool":
    await asyncio.to_thread(import_module, "runtime.sandbox.pool")
    from runtime.sandbox.pool import Pool

    return await Pool.open()
