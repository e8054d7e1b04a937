"""The worker processes, and one call of `main` in a session of its own."""

import asyncio
import json
import math
import sys
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from typing import Any
from weakref import WeakValueDictionary

from pydantic_monty import AsyncMonty, MontyCrashedError, MontyRuntimeError, MontySyntaxError, ResourceLimits

from graph.large_values import once
from graph.templates.bounds import text_size
from graph.values import parse_json
from runtime.errors import Halt, StepError
from runtime.sandbox.abilities import MAX_MEMORY, MAX_RESULT, WORKERS, WORKERS_PER_RUN
from runtime.sandbox.failures import NOT_JSON, crashed, failure, not_json, out_of_time
from runtime.sandbox.printout import Printout
from runtime.sandbox.program import ARGUMENTS, Program
from runtime.sandbox.tables import FETCH, fetched

# The processor's clock needs a finite bound on the wall's too. This is the longest timeout that a step may have.
LONGEST_REQUEST = 10**7
# That clock stands still while a worker waits for this process, as when it prints without end.
WALL_FACTOR, WALL_GRACE = 4, 2
MAX_SLEEPS = 10**6


class Pool:
    def __init__(self, monty: AsyncMonty) -> None:
        self._monty = monty
        self._workers = asyncio.Semaphore(WORKERS)
        self._shares: WeakValueDictionary[str, asyncio.Semaphore] = WeakValueDictionary()

    @classmethod
    async def open(cls) -> "Pool":
        try:
            # By the processor's clock, an item does not time out because others kept the cores busy.
            monty = AsyncMonty(
                max_processes=WORKERS,
                execution_clock="cpu" if sys.platform == "linux" else "wall",
                request_timeout=LONGEST_REQUEST,
            )
            return cls(await monty.__aenter__())
        except (OSError, RuntimeError, MontyCrashedError) as error:
            raise Halt(f"The Python sandbox could not start: {error}") from error

    async def close(self) -> None:
        await self._monty.__aexit__(None, None, None)

    @asynccontextmanager
    async def turn(self, run_id: str) -> AsyncIterator[None]:
        """Waits until a worker is free, and the run holds less than its share of them."""
        async with self._shares.setdefault(run_id, asyncio.Semaphore(WORKERS_PER_RUN)), self._workers:
            yield

    async def call(self, source: str, arguments: Mapping[str, Any], seconds: float, printout: Printout) -> Any:
        """What `main` returns. Cancelling this kills the worker."""
        program = Program.around(source, arguments)
        limits = ResourceLimits(
            max_memory=MAX_MEMORY,
            max_feed_duration_secs=seconds,
            max_total_sleep_secs=seconds,
            max_suspensions=MAX_SLEEPS,
        )
        texts = {name: once(_written, value) for name, value in arguments.items()}
        handed = (f"{_written(name)}:{text}" for name, text in texts.items() if name not in program.tables)
        inputs = {ARGUMENTS: f"{{{','.join(handed)}}}"}

        def fetch(name: str, key: str | int | None) -> str:
            return texts[name] if key is None else fetched(arguments, name, key)

        try:
            # Without a mount or an `os` handler, the sandbox refuses all files and the environment.
            async with (
                self._monty.checkout(limits=limits, os_policy={"sleep_system_max": math.inf}) as session,
                asyncio.timeout(seconds * WALL_FACTOR + WALL_GRACE),
            ):
                written = await session.feed_run(
                    program.text,
                    inputs=inputs,
                    external_lookup={FETCH: fetch} if program.tables else None,
                    print_callback=printout.write,
                )
        except TimeoutError:
            raise out_of_time(seconds) from None
        except (MontyRuntimeError, MontySyntaxError) as error:
            raise failure(error, program, seconds) from None
        except MontyCrashedError as error:
            raise (out_of_time(seconds) if error.timed_out else crashed()) from None
        return _read(written)


def _written(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    try:
        text.encode()
    except UnicodeEncodeError:
        message = "An input holds half of a Unicode character, which Python steps cannot read."
        raise StepError(message, retry=False) from None
    return text


def _read(written: Any) -> Any:
    if not isinstance(written, str):
        raise not_json(NOT_JSON)
    if text_size(written) > MAX_RESULT:
        message = f"What main returned is larger than {MAX_RESULT // 2**20} MB as JSON. Return less."
        raise StepError(message, cause="the result is too large")
    try:
        return parse_json(written)
    except ValueError as error:
        raise not_json(str(error)) from None
