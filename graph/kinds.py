"""How a kind describes itself. Its one model gives its validation, its palette entry and its form."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, dataclass, field
from typing import Annotated, Any, ClassVar, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from graph.choices import compile_choices
from graph.templates import (
    Template,
    compile_condition,
    compile_inputs,
    compile_number,
    compile_passed,
    compile_recipients,
    compile_text,
    compile_url,
    compile_value,
    compile_variables,
)

Widget = Literal[
    "text",
    "line",
    "value",
    "condition",
    "source",
    "schema",
    "inputs",
    "values",
    "pairs",
    "connection",
    "code",
    "flow",
    "files",
    "key",
    "column",
    "paging",
    "examples",
    "exits",
]
Filling = Literal[
    "text",
    "suggestion",
    "value",
    "passed",
    "variables",
    "condition",
    "number",
    "checked",
    "inputs",
    "url",
    "choices",
    "recipients",
]

COMPILERS: Mapping[Filling, Callable[[Any], Template]] = {
    "text": compile_text,
    "suggestion": lambda value: compile_text(value) if isinstance(value, str) else compile_value(value),
    "value": compile_value,
    "passed": compile_passed,
    "variables": compile_variables,
    "condition": compile_condition,
    "number": compile_number,
    "url": compile_url,
    "checked": compile_value,
    "inputs": compile_inputs,
    "choices": compile_choices,
    "recipients": compile_recipients,
}
# Expressions read these words as literals or operators, so nothing could refer to a thing so named.
KEYWORDS = frozenset({"true", "false", "none", "null", "True", "False", "None", "not"})
MAX_IDENTIFIER = 100
SECRETS = "secrets"


def check_name(name: str) -> str:
    if not name.isidentifier() or name in KEYWORDS or len(name) > MAX_IDENTIFIER:
        raise ValueError(
            f"a name is made of up to {MAX_IDENTIFIER} letters, digits and _, does not start with a digit, "
            "and is not true, false, none, null or not."
        )
    return name


def check_condition(condition: Any) -> Any:
    if not isinstance(condition, str | bool):
        raise ValueError("a condition is an expression such as {{ item.total > 10 }}.")
    return condition


Name = Annotated[str, AfterValidator(check_name)]
Condition = Annotated[Any, AfterValidator(check_condition)]


@dataclass(frozen=True)
class Local:
    """A name that only one setting can read, and in which it hides any other. The step fills that setting in itself."""

    name: str
    of: str | None = None
    """The setting that holds a list, if the name stands for each of its entries."""


def setting(
    title: str,
    default: Any = ...,
    *,
    fill: Filling | None = None,
    widget: Widget | None = None,
    advanced: bool = False,
    when: dict[str, Any] | None = None,
    labels: dict[str, str] | None = None,
    local: Local | None = None,
    **constraints: Any,
) -> Any:
    """A field of a kind. Without `fill` it is no template; "number" lets a numeric setting be one.

    "checked" is for a list or an object that may also be given whole by one expression. "inputs" is the same,
    for an object whose entries may be datasets. "choices" is for a JSON Schema, of which only `enum` is filled in.
    "suggestion" is for a text, or an object with templates in it.
    """
    hints = {"x-fill": fill, "x-widget": widget, "x-advanced": advanced, "x-when": when, "x-labels": labels}
    extra: dict[str, Any] = {key: hint for key, hint in hints.items() if hint}
    if local:
        extra["x-local"] = {key: name for key, name in asdict(local).items() if name}
    return Field(default, title=title, json_schema_extra=extra, **constraints)


def answer_fields_setting(description: str) -> Any:
    """The `schema` of a step that gives fields, which the editor copies from one such step to another."""
    return setting("Answer fields", None, alias="schema", fill="choices", widget="schema", description=description)


@dataclass(frozen=True)
class KindInfo:
    name: str
    title: str
    description: str
    group: Literal["Repeat", "Do", "Decide", "Data", "Lists", ""]
    icon: str
    color: str
    initial: dict[str, Any] = field(default_factory=dict)
    """The config of a new node."""
    summary: str | None = None
    """The setting that the node's card shows."""
    ports: tuple[str, ...] = ()
    ports_from: str | None = None
    """A setting whose entries are ports too."""
    top_level_only: bool = False
    words: str = ""
    """Further words by which the palette's search finds it."""


class Settings(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    @classmethod
    def fillings(cls) -> dict[str, Filling]:
        """The settings that are templates, by their names in the document."""
        return cls._hints("x-fill")

    @classmethod
    def locals(cls) -> dict[str, Local]:
        """The settings that have a name of their own."""
        return {key: Local(**hint) for key, hint in cls._hints("x-local").items()}

    @classmethod
    def _hints(cls, sort: str) -> dict[str, Any]:
        hints: dict[str, Any] = {info.alias or name: info.json_schema_extra for name, info in cls.model_fields.items()}
        return {key: hint[sort] for key, hint in hints.items() if hint and sort in hint}


class Kind(Settings):
    """An instance is one node's `config`: as written while it is validated, filled in while it runs."""

    info: ClassVar[KindInfo]
    recorded: ClassVar[bool] = False
    """Whether it makes a call, such as to a model."""
    is_result: ClassVar[bool] = False
    """Whether its output is that of the whole flow."""
    reads_secrets: ClassVar[bool] = False
    """Whether `secrets` is a name in its settings. It never is in its policies."""

    def faults(self) -> Iterator[str]:
        """What the fields' types cannot check. Called at validation only, so it may be slow."""
        return iter(())

    def warnings(self) -> Iterator[str]:
        """Like `faults`, for what is probably a mistake and yet can run."""
        return iter(())

    @classmethod
    def variables(cls, config: Mapping[str, Any]) -> list[str]:
        """The variables that a node writes. `config` may be a faulty draft."""
        return []

    def output_schema(self) -> Any:
        """What is known of the output before a run, as a JSON Schema."""
        return {}


class Policies(Settings):
    """What any step may carry beside its `config`."""

    max_retries: int | None = setting(
        "Retries",
        None,
        ge=0,
        le=100,
        description="Further attempts after a failure. Default 2 for a model, 3 for a mail, else 0.",
    )
    guardrail: Condition | None = setting(
        "Guardrail",
        None,
        fill="condition",
        widget="condition",
        description="A condition on the step's output. If it is false, the attempt fails.",
    )
    timeout: float | None = setting(
        "Timeout",
        None,
        gt=0,
        le=10**7,
        description="Seconds for one attempt. Default 300 for a model, 60 for a request, 120 for a mail.",
    )
    fallback: Any = setting(
        "Fallback",
        None,
        fill="value",
        widget="value",
        description="The step's output if it fails, so that its item goes on. A retry tries the step again.",
    )
    output_variable: Name | None = setting("Also store in variable", None)
    output_file: str | None = setting(
        "Save as file", None, fill="text", widget="line", description="A file name, such as note-{{ loop_index }}.txt"
    )


Catalogue = Mapping[str, type[Kind]]
