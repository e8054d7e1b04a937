from typing import Any

from graph.kinds import KindInfo, setting
from runtime.context import Attempt
from runtime.step import Step


class Text(Step):
    info = KindInfo(
        name="template",
        title="Text",
        description="Writes a text, with values filled in.",
        group="Data",
        icon="type",
        color="gray",
        initial={"text": ""},
        summary="text",
    )

    text: str = setting("Text", fill="text", widget="text")

    def output_schema(self) -> Any:
        return {"type": "string"}

    async def run(self, attempt: Attempt) -> str:
        return self.text
