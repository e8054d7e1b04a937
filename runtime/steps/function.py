from graph.kinds import KindInfo, setting
from runtime.services import Services
from runtime.step import Step
from runtime.usage import Caps


class Function(Step):
    """What a recorded run shows for a function of the script that started it. The Python API supplies the rest."""

    info = KindInfo(
        name="function",
        title="Python function",
        description="A function of the Python script that ran this flow. Only that script can run it.",
        group="",
        icon="code",
        color="teal",
        initial={"function": ""},
        summary="function",
    )

    function: str = setting("Function", widget="line", description="Its name in the script.")

    def obstacle(self, services: Services, caps: Caps) -> str | None:
        return "it is a function of a Python script. Run that script, or put a Python step in its place."
