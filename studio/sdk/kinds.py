"""The kinds that a script's document is compiled with."""

from graph.kinds import Catalogue
from runtime.services import Services
from runtime.steps.function import Function
from runtime.steps.llm import Llm
from runtime.steps.loop import Loop
from runtime.steps.start import Start
from runtime.usage import Caps


class ScriptFunction(Function):
    """`ScriptEngine` holds the function, and calls it."""

    def obstacle(self, services: Services, caps: Caps) -> None:
        return None


KINDS: Catalogue = {"start": Start, "loop": Loop, "llm": Llm, "function": ScriptFunction}
