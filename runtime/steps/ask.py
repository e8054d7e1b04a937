from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import BeforeValidator

from graph.approvals import APPROVE, APPROVED, DECISION, EXITS, REJECT, REJECTED, WRITTEN, decision_in
from graph.choices import open_fields, with_any_choices
from graph.kinds import KindInfo, answer_fields_setting, setting
from graph.problems import Refusal
from graph.values import as_text, quote
from runtime.calls.pending import Question
from runtime.calls.results import Sort
from runtime.context import Attempt
from runtime.errors import StepError
from runtime.questions import drafts, innermost_item, upstream_digests
from runtime.review_forms import ReviewForm, suggested_fields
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
        ports_from="exits",
        words="review form approve reject",
    )
    recorded = True
    defers = True

    question: str = setting("Question", fill="text", widget="text")
    options: list[Annotated[str, BeforeValidator(as_text)]] | None = setting(
        "Options", None, fill="checked", description="The answers to choose from. Without any, the person writes one."
    )
    answer_schema: dict[str, Any] | None = answer_fields_setting(
        "The JSON Schema of a form's fields, as in a Model step. Without one, the answer is text."
    )
    suggestion: Any = setting(
        "Suggested answer", None, fill="suggestion", widget="text", description="What the person starts from."
    )
    exits: list[str] | None = setting(
        "Approve or reject",
        None,
        widget="exits",
        description='With ["approve", "reject"] the person also decides, and the step leaves by that exit.',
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
        if self.options and (self.answer_schema is not None or self.exits):
            yield f'"options" cannot be used beside {quote("exits" if self.exits else "schema")}. Remove one of them.'
        if self.answer_schema is not None:
            yield from self._schema_faults(self.answer_schema)
        if not isinstance(self.suggestion, str | dict | None):
            yield '"suggestion" must be text, or for answer fields an object.'
        elif isinstance(self.suggestion, dict) and self.answer_schema is None:
            yield '"suggestion" is an object, which needs answer fields ("schema"). Add them, or suggest a text.'
        if self.exits and sorted(self.exits) != list(EXITS):
            yield '"exits" must be ["approve", "reject"], or be left out.'
        if self.exits and not self.wait:
            yield '"exits" need the answer, so the step must wait for it. Remove them, or set "wait" to true.'

    def _schema_faults(self, schema: dict[str, Any]) -> Iterator[str]:
        from runtime.models.schemas import schema_fault

        if fault := schema_fault(with_any_choices(schema)):
            yield f'"schema" {fault}'
        elif schema.get("type", "object") != "object" or not schema.get("properties"):
            yield '"schema" must describe an object with "properties", which are the fields of the form.'
        elif self.exits and DECISION in schema["properties"]:
            yield f"the field {quote(DECISION)} is where the exits put their own. Rename it."

    def output_schema(self) -> Any:
        if not self.exits:
            return self.answer_schema or {"type": "string"}
        fields = (self.answer_schema or {}).get("properties")
        own = fields if isinstance(fields, dict) else {WRITTEN: {"type": "string"}}
        decision = {"type": "string", "enum": [APPROVED, REJECTED]}
        return {"type": "object", "properties": {DECISION: decision, **own}, "required": [DECISION]}

    @classmethod
    def for_record(cls, filled: dict[str, Any]) -> dict[str, Any]:
        return filled | ({"schema": filled["schema"].summary} if "schema" in filled else {})

    def port(self, output: Any) -> str | None:
        if not self.exits:
            return None
        return APPROVE if decision_in(output) == APPROVED else REJECT

    def is_guarded(self, output: Any) -> bool:
        return self.port(output) != REJECT

    def fall_back(self, output: Any) -> dict[str, Any]:
        """With exits it decides in the person's place, and is held to what they could have given."""
        if not self.exits or output == {DECISION: REJECTED}:
            return {}
        if decision_in(output) != APPROVED:
            raise StepError('It must be {"decision": "rejected"}, or have "decision": "approved" beside the fields.')
        fields = {name: value for name, value in output.items() if name != DECISION}
        schema = self.answer_schema
        if any(open_fields(schema)):
            raise StepError("It cannot approve, since the form's choices are not known.")
        try:
            ReviewForm([], schema, None, has_exits=True).output(fields if schema else fields.get(WRITTEN))
        except Refusal as refusal:
            raise StepError(str(refusal)) from None
        return {}

    async def request(self, attempt: Attempt) -> tuple[Sort, Any]:
        """What lies upstream counts too, so that nobody approves a draft that they did not see."""
        return self.sort, [self.fingerprint(attempt.services), await upstream_digests(attempt)]

    async def run(self, attempt: Attempt) -> Any:
        return await attempt.defer(lambda: self._question(attempt), waits=self.wait)

    def _question(self, attempt: Attempt) -> Question:
        schema = self.answer_schema
        if self.options and (schema or self.exits):
            raise StepError('"options" cannot be used beside "schema" or "exits". Remove one of them.', retry=False)
        suggestion = suggested_fields(schema, self.suggestion) if schema else self.suggestion
        return Question(
            self.question,
            list(dict.fromkeys(self.options or ())),
            schema,
            suggestion,
            bool(self.exits),
            (self.assignee or "").strip() or None,
            attempt.node.title,
            innermost_item(attempt),
            drafts(attempt),
        )
