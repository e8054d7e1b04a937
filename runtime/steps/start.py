from graph.kinds import KindInfo
from graph.structural import StartSettings
from runtime.context import Attempt
from runtime.step import Step


class Start(StartSettings, Step):
    info = KindInfo(
        name="start",
        title="Start",
        description="Where a run begins, and what it is given.",
        group="",
        icon="play",
        color="gray",
        initial={"inputs": {}},
        summary="inputs",
        top_level_only=True,
    )

    async def run(self, attempt: Attempt) -> None:
        """The inputs are variables from the start, so there is nothing to do."""
