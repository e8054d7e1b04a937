"""Asks a model."""

from collections.abc import Iterator
from contextlib import nullcontext, suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal, get_args

from graph.choices import with_any_choices
from graph.kinds import KindInfo, answer_fields_setting, setting
from graph.packing import MOST_ROWS_PER_CALL, RowWording, rows_per_call
from graph.templates import Template
from graph.values import as_text, describe, quote
from runtime.calls.results import Sort
from runtime.connections.choice import Unavailable
from runtime.connections.connection import Connection
from runtime.context import Attempt
from runtime.errors import Halt, StepError
from runtime.filling import fill
from runtime.models.asking import ask, check_shared_failure
from runtime.models.attachments import NO_ATTACHMENTS, attached, check_none_is_only_named, files_in, key_of
from runtime.models.batched import Asking
from runtime.models.caching import fills_more_than_a_call, fixed_first, paragraphs_of
from runtime.models.examples import MOST_EXAMPLES, Example, example_faults, examples_text
from runtime.models.flex import FLEX_TIMEOUT, lacks_flex
from runtime.models.loading import load_prices, load_schema
from runtime.models.missing_parts import check_no_part_is_missed
from runtime.models.packing import Packable
from runtime.models.prices import has_price
from runtime.models.request import Effort, Request
from runtime.models.shared_calls import ask_together
from runtime.models.tiers import tier_obstacle
from runtime.services import Services
from runtime.step import Step
from runtime.usage import Caps

if TYPE_CHECKING:
    from runtime.models.schemas import AnswerSchema


class Llm(Step):
    info = KindInfo(
        name="llm",
        title="Model",
        description="Ask a language model, for text or for fields that you name.",
        group="Do",
        icon="sparkles",
        color="grape",
        initial={"prompt": "", "share_identical": True},
        summary="prompt",
    )
    recorded = True
    sort = Sort.ANSWER
    may_share = True
    default_retries = 2
    default_timeout = 300

    prompt: str = setting("Prompt", fill="text", widget="text", description="What the model is asked.")
    attachments: Any = setting(
        "Attachments",
        None,
        fill="value",
        widget="files",
        advanced=True,
        description="A file for the model to read, or a list of files. Images and PDFs need a model with vision.",
    )
    answer_schema: dict[str, Any] | None = answer_fields_setting(
        "A JSON Schema that the answer must fit. Without one, the output is text."
    )
    examples: list[Example] | None = setting(
        "Examples",
        None,
        widget="examples",
        description=f"Up to {MOST_EXAMPLES} inputs with their right answers, shown to the model with every item.",
    )
    connection: str | None = setting(
        "Model", None, fill="text", widget="connection", description="Leave empty for the default connection."
    )
    model: str | None = setting(
        "Model name",
        None,
        fill="text",
        widget="line",
        advanced=True,
        description="Leave empty for the connection's default model.",
    )
    instructions: str | None = setting(
        "Instructions",
        None,
        fill="text",
        widget="text",
        advanced=True,
        description="The system message: the model's role, and rules that hold for every item.",
    )
    expected_output: str | None = setting(
        "Expected output",
        None,
        fill="text",
        widget="text",
        advanced=True,
        description="What a good answer looks like, in words.",
    )
    temperature: float | None = setting(
        "Temperature",
        None,
        fill="number",
        ge=0,
        le=2,
        advanced=True,
        description="Lower is more repeatable. Leave empty for reasoning models, which may refuse it.",
    )
    max_tokens: int | None = setting(
        "Most tokens in the answer",
        None,
        fill="number",
        ge=1,
        le=10**9,
        advanced=True,
        description="An answer that is cut off here fails.",
    )
    reasoning_effort: Effort | None = setting(
        "Reasoning effort",
        None,
        advanced=True,
        labels={level: level.capitalize() for level in get_args(Effort)} | {"xhigh": "Extra high"},
        description="How long a reasoning model thinks. Less is cheaper. Each model takes only some levels.",
    )
    share_identical: bool = setting(
        "Ask identical prompts once",
        False,
        advanced=True,
        description="Rows of a Linked loop whose requests are equal share one call, and so get the same answer.",
    )
    rows_per_call: int | None = setting(
        "Rows per call",
        None,
        ge=1,
        le=MOST_ROWS_PER_CALL,
        advanced=True,
        description="Sends the wording that rows share once for this many rows. They can sway each other's answers.",
    )
    tier: Literal["batch", "flex"] | None = setting(
        "Price tier",
        None,
        advanced=True,
        labels={"batch": "Batch: half price, within a day", "flex": "Flex: half price, up to 15 minutes a call"},
        description="Leave empty for ordinary calls. The provider must offer the tier.",
    )

    def faults(self) -> Iterator[str]:
        if not self.prompt.strip():
            yield '"prompt" is empty. Write what the model should do.'
        if "{{" not in as_text(self.attachments):
            try:
                files_in(self.attachments)
            except StepError as error:
                yield str(error)
        if fault := self.schema_fault():
            yield f'"schema" {fault}'
        else:
            yield from example_faults(self.examples or (), self.answer_schema)

    def schema_fault(self) -> str | None:
        if self.answer_schema is None:
            return None
        from runtime.models.schemas import schema_fault

        return schema_fault(with_any_choices(self.answer_schema))

    @classmethod
    def for_record(cls, filled: dict[str, Any]) -> dict[str, Any]:
        """A list of choices is told in a few words, since every item's record would repeat it."""
        shown = {"schema": filled["schema"].summary} if "schema" in filled else {}
        try:
            files_in(filled.get("attachments"))
        except StepError:
            # It may be a whole list of documents, with their texts.
            shown["attachments"] = describe(filled["attachments"])
        return filled | shown

    def output_schema(self) -> Any:
        return {"type": "string"} if self.answer_schema is None else self.answer_schema

    def fingerprint(self, services: Services) -> Any:
        config = {key: value for key, value in super().fingerprint(services).items() if value != ""}
        # They decide when an answer comes and at what price, and not what it is.
        config.pop("tier", None)
        config.pop("share_identical", None)
        if self.rows_per_call == 1:
            del config["rows_per_call"]
        # Without `exclude_none`, which would drop an answer of null.
        config.pop("examples", None)
        if self.examples:
            config["examples"] = [each.model_dump() for each in self.examples]
        # Before it is filled in, the setting stands for itself.
        with suppress(StepError):
            if files := files_in(self.attachments):
                config["attachments"] = key_of(files)
            else:
                config.pop("attachments", None)
        try:
            return {**config, "model": services.models.choose(self.connection, self.model)[1]}
        except Unavailable:
            return config

    async def request(self, attempt: Attempt) -> tuple[Sort, Any]:
        """The check is made here, so that no stored answer to a part of a document is taken either."""
        try:
            files = files_in(self.attachments)
        except StepError:
            files = []
        check_no_part_is_missed(attempt, [self.prompt, self.instructions or "", self.expected_output or ""], files)
        sort, request = await super().request(attempt)
        # The engine puts it after the digest, so that one request can be found at every size.
        request.pop("rows_per_call", None)
        return sort, request

    def obstacle(self, services: Services, caps: Caps) -> str | None:
        if _is_template(self.connection):
            return None
        try:
            connection, model = services.models.choose(self.connection, self.model)
        except Unavailable as error:
            return str(error)
        if caps.max_cost is not None and not _is_template(self.model):
            return _unknown_price(connection, model)
        return None

    def server_obstacle(self, services: Services) -> str | None:
        if self.tier is None or _is_template(self.connection):
            return None
        connection = services.models.connection(self.connection)
        return tier_obstacle(connection, self.tier, is_trial=services.trial is not None)

    async def run(self, attempt: Attempt) -> Any:
        connection, model = self._choose(attempt)
        attempt.model, attempt.connection = model, connection.name
        if not self.prompt.strip():
            raise StepError("The prompt is empty once it is filled in.", cause="empty prompt", retry=False)
        if attempt.caps.max_cost is not None:
            await load_prices(connection)
            if reason := _unknown_price(connection, model):
                raise Halt(reason)
        schema = None if self.answer_schema is None else await load_schema(self.answer_schema)
        texts = {"prompt": self.prompt, "instructions": self.instructions, "expected_output": self.expected_output}
        if self.attachments == "" and _is_template(attempt.node.config.get("attachments")):
            message = "The attachment is empty, as a download of no bytes is. To attach nothing, give null."
            raise StepError(message, cause="the attachment is empty", retry=False)
        files = files_in(self.attachments)
        check_none_is_only_named([text for text in texts.values() if text], files)
        examples = examples_text(self.examples or (), self.answer_schema, schema.as_asked if schema else None)
        flex = self._asks_flex(attempt)
        paragraphs, fixed = await fixed_first(attempt, texts, examples, self.attachments)
        if flex and (reason := lacks_flex(connection)):
            raise Halt(reason)
        if flex and attempt.node.policies.timeout is None:
            attempt.timeout = FLEX_TIMEOUT
        async with attached(attempt, files) if files else nullcontext(NO_ATTACHMENTS) as shown:
            request = Request(
                model,
                self.prompt,
                paragraphs,
                schema,
                attempt.rejection,
                self.temperature,
                self.max_tokens,
                shown,
                self.reasoning_effort,
                flex,
                fixed,
            )
            answer = await self._ask(attempt, connection, request, schema)
        return schema.read(answer) if schema else answer

    async def _ask(
        self, attempt: Attempt, connection: Connection, request: Request, schema: "AnswerSchema | None"
    ) -> str:
        packable = await self.packable(attempt, request) if rows_per_call(attempt.node) > 1 else None
        if calls := attempt.batched:
            asking = Asking(attempt, calls, connection, request, packable, schema)
            submits_to = self.connection or "" if self.tier == "batch" else None
            if (answer := await asking.answer(submits_to=submits_to)) is not None:
                return answer
        if packable:
            return await ask_together(attempt, connection, request, packable)
        return await ask(attempt, connection, request)

    async def packable(self, attempt: Attempt, request: Request) -> Packable:
        """`request` is the one for this row alone."""
        if "row wording" not in attempt.cache:
            attempt.cache["row wording"] = RowWording(attempt.plan, attempt.node)
        texts, values = await fill(Template(attempt.cache["row wording"].fill), attempt.lookup)
        briefing = list(paragraphs_of(texts, examples_text(self.examples or (), self.answer_schema)).values())
        worded = replace(request, prompt=texts["prompt"], briefing=briefing)
        return Packable.of(worded, self.answer_schema, values, is_read_again=fills_more_than_a_call(attempt))

    async def check_outage(self, attempt: Attempt, cause: str, at: float) -> None:
        connection, model = self._choose(attempt)
        request = Request(model, self.prompt, [], reasoning_effort=self.reasoning_effort, flex=self._asks_flex(attempt))
        await check_shared_failure(attempt, connection, request, cause, at)

    def _asks_flex(self, attempt: Attempt) -> bool:
        return self.tier == "flex" and not attempt.services.trial

    def _choose(self, attempt: Attempt) -> tuple[Connection, str]:
        models = attempt.services.models
        try:
            return models.choose(self.connection, self.model)
        except Unavailable as error:
            # A name that came from the item's data is that item's fault. Anything else would fail every item.
            from_data = _is_template(attempt.node.config.get("connection"))
            if from_data and self.connection not in models.named:
                raise StepError(str(error), cause="unknown connection", retry=False) from None
            raise Halt(str(error)) from None


def _is_template(written: Any) -> bool:
    return isinstance(written, str) and "{{" in written


def _unknown_price(connection: Connection, model: str) -> str | None:
    if has_price(connection, model):
        return None
    remedy = (
        "Use a stored connection that has a price" if connection.from_environment else "Give the connection a price"
    )
    return f"The price of model {quote(model)} is unknown, so a cost cap cannot be kept. {remedy}, or cap the tokens."
