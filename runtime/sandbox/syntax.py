"""Finds what is wrong with a source without running any of it."""

from functools import lru_cache

from pydantic_monty import Monty, MontyError, MontyRuntimeError, MontySyntaxError

from runtime.sandbox.abilities import MAX_MEMORY
from runtime.sandbox.failures import wording
from runtime.sandbox.program import MAIN

PATIENCE = 30


def source_fault(source: str) -> str | None:
    try:
        fault = _syntax_fault(source)
    except (MontyError, OSError, RuntimeError):
        # The sandbox's trouble is not the flow's. A run will report it.
        fault = None
    if fault is None and not MAIN.search(source):
        return 'defines no function "main". Add one, such as: def main(): return 1'
    return fault


@lru_cache(maxsize=256)
def _syntax_fault(source: str) -> str | None:
    """Asks the sandbox, whose Python has newer syntax than this process's may, and lacks some of the old."""
    with Monty(request_timeout=PATIENCE) as pool, pool.checkout(limits={"max_memory": MAX_MEMORY}) as session:
        try:
            # The whole text is compiled before its first line runs, and that line ends it.
            session.feed_run(f"raise StopIteration\n{source}")
        except (MontySyntaxError, MontyRuntimeError) as error:
            if not isinstance(error.exception(), StopIteration):
                place = "".join(f" on line {max(frame.line - 1, 1)}" for frame in error.traceback()[-1:])
                return f"has an error{place}: {wording(error.display('msg'))}"
    return None
