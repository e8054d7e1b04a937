"""Tells the sandbox's errors in the user's terms."""

from pydantic_monty import MontyRuntimeError, MontySyntaxError

from graph.text import shortened
from runtime.errors import StepError
from runtime.sandbox.abilities import MAX_MEMORY, MODULES
from runtime.sandbox.program import Program

LONGEST_MESSAGE = 1_000
TIME_LIMITS = ("feed time limit exceeded", "sleep limit exceeded")
NOT_JSON = "Return only text, finite numbers, True, False, None, lists and dicts."
SEALED = "Python steps have no files, network or environment."
# The name under which the sandbox knows the program. Code given to `eval` has another, and lines of its own.
PROGRAM = "<python-input-0>"


def wording(message: str) -> str:
    """The sandbox's message as a sentence of bounded length."""
    text = shortened(message, LONGEST_MESSAGE)
    text = text.replace("The monty syntax parser does not yet support", "Python steps do not support")
    text = text.replace("Monty does not support", "Python steps do not support")
    return text if text.endswith((".", "?", "!", "…")) else f"{text}."


def out_of_time(timeout: float) -> StepError:
    cause = f"no result within {timeout:g} s"
    return StepError(f"There was {cause}. Look for an endless loop, or raise the step's timeout.", cause=cause)


def crashed() -> StepError:
    message = "The sandbox stopped while it ran the code, which may have used too much memory or nested too deeply."
    return StepError(message, cause="the sandbox stopped")


def failure(error: MontyRuntimeError | MontySyntaxError, program: Program, timeout: float) -> StepError:
    name, _, message = error.display("type-msg").partition(": ")
    if name == "TimeoutError" and message.startswith(TIME_LIMITS):
        return out_of_time(timeout)
    lines = [frame.line for frame in error.traceback() if frame.filename == PROGRAM]
    own = [line for line in lines if line <= program.own_lines]
    cause = f"{name} on line {own[-1]}" if own else name
    if name == "MemoryError":
        return StepError(f"{cause}: the code needs more than {MAX_MEMORY // 2**20} MB of memory.", cause=cause)
    if lines and lines[0] > program.call_line:
        return not_json(f"{wording(message)} {NOT_JSON}")
    if lines and not own:
        advice = "The step's inputs must match the parameters of main."
        return StepError(f"main could not be called: {wording(message)} {advice}", cause="main could not be called")
    told = f"{cause}: {wording(message)}" if message else f"{cause}."
    if name == "ModuleNotFoundError":
        return StepError(f"{told} The modules are {', '.join(MODULES)}.", cause=cause, retry=False)
    if name == "PermissionError" or message.endswith("is not supported in this environment"):
        return StepError(f"{told} {SEALED}", cause=cause, retry=False)
    return StepError(told, cause=cause)


def not_json(reason: str) -> StepError:
    return StepError(f"What main returned is not JSON. {reason}", cause="the result is not JSON")
