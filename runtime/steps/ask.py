from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import BeforeValidator

from graph.kinds import KindInfo, setting
from graph.values import as_text
from runtime.calls.pending import Question
from runtime.calls.results import Sort
from runtime.context import Attempt
from runtime.questions import drafts, innermost_item, upstream_digests
from runtime.step import Step


class Ask(Step):
    info = KindInfo(
        name="ask",
        title="Ask a person",
        description="Puts a question in the inbox, and waits for the answer.",
        group="Decide",
        icon="user-check",
        color="pink",
        initial={"question": "", "options": ["yes", "no"]},
        summary="question",
    )
    recorded = True
    defers = True

    question: str = setting("Question", fill="text", widget="text")
    options: list[Annotated[str, BeforeValidator(as_text)]] | None = setting(
        "Options", None, fill="checked", description="The answers to choose from. Without any, the person writes one."
    )
    suggestion: str | None = setting(
        "Suggested answer", None, fill="text", widget="text", description="What the person starts from."
    )
    assignee: str | None = setting(
        "Assignee",
        None,
        fill="text",
        widget="line",
        advanced=True,
        description="A username. Other reviewers do not see the question; editors always do.",
    )
    wait: bool = setting("Wait for the answer", True, description="Otherwise a checkpoint gathers the answers later.")

    def faults(self) -> Iterator[str]:
        if not self.question.strip():
            yield '"question" is empty. Write what the person should decide.'

    def output_schema(self) -> Any:
        return {"type": "string"}

    async def request(self, attempt: Attempt) -> tuple[Sort, Any]:
        """What lies upstream counts too, so that nobody approves a draft that they did not see."""
        return self.sort, [self.fingerprint(attempt.services), await upstream_digests(attempt)]

    async def run(self, attempt: Attempt) -> Any:
        return await attempt.defer(lambda: self._question(attempt), waits=self.wait)

    def _question(self, attempt: Attempt) -> Question:
        return Question(
            self.question,
            list(dict.fromkeys(self.options or ())),
            self.suggestion,
            (self.assignee or "").strip() or None,
            attempt.node.title,
            innermost_item(attempt),
            drafts(attempt),
        )
