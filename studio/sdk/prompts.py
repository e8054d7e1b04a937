"""What an agent or a task says to the model."""

from dataclasses import dataclass
from typing import Any

from graph.structural import LOOP_INDEX
from runtime.connections import environment_connection
from studio.sdk.attachments import as_setting
from studio.sdk.placeholders import names_in, translated
from studio.sdk.tasks import Agent, Task

NOTHING_TO_GO_ON = "Follow your instructions."


@dataclass(frozen=True)
class Setting:
    """Where a step stands, as the names by which its texts can read what is around it."""

    input: str
    elements: tuple[str, ...] = ()
    """Of the loops around it that have items, innermost last."""
    previous: str | None = None
    """The step before it, or before its loop."""
    handed_on: frozenset[str] = frozenset()
    """Every name for the output of the step before it at its own level. Empty for a level's first step."""
    after_function: bool = False
    """The step before may have returned nothing."""
    gets_item: bool = False
    """The item follows its description, whatever that says."""
    gets_input: bool = False
    owns_previous: bool = False
    """The script has a variable of its own called `previous_output`."""

    def translate(self, text: str) -> str:
        return translated(text, self.elements, None if self.owns_previous else self.previous or "''")


def texts_of(task: Task) -> list[str | None]:
    return [
        task.description,
        task.expected_output,
        _instructions(task.agent),
        str(task.output_file or ""),
        *task.attached,
    ]


def model_config(task: Task, setting: Setting, model: str | None) -> dict[str, Any]:
    written = task.description, _instructions(task.agent), task.expected_output
    description, instructions, expected = (setting.translate(text or "") for text in written)
    attached = [setting.translate(as_setting(path)) for path in task.attached]
    if description:
        prompt = [description, *_unsaid(setting, names_in(description, instructions, expected, *attached))]
    else:
        prompt = _message(setting)
    config = {
        "prompt": "\n\n".join(prompt) + _context(setting, bool(description), names_in(description, instructions)),
        "attachments": attached,
        "instructions": instructions,
        "expected_output": expected,
        "share_identical": bool(task.share_identical),
        "rows_per_call": task.rows_per_call,
        "tier": task.tier,
        "model": _model((task.agent and task.agent.model) or model or ""),
        "reasoning_effort": task.agent and task.agent.reasoning_effort,
    }
    return {key: value for key, value in config.items() if value}


def _model(name: str) -> str:
    """PraisonAI names the provider too. OpenAI refuses that, whereas a router such as OpenRouter needs it."""
    connection = environment_connection()
    return name.removeprefix("openai/") if connection and connection.is_openai else name


def _instructions(agent: Agent | None) -> str:
    if agent is None:
        return ""
    lines = agent.role and f"Your role: {agent.role}", agent.goal and f"Your goal: {agent.goal}", agent.backstory
    return "\n".join(line for line in (agent.instructions, *lines) if line)


def _item(setting: Setting) -> str:
    element = setting.elements[-1]
    return f"{{{{ 'null' if {element} is sameas none else {element} }}}}"


def _message(setting: Setting) -> list[str]:
    """An agent without a task is given the item, or else whatever came before it."""
    if setting.elements:
        return [_item(setting)]
    start = f"{setting.input} | default('{NOTHING_TO_GO_ON}')"
    return [f"{{{{ {setting.previous} | default({start}) }}}}" if setting.previous else f"{{{{ {start} }}}}"]


def _unsaid(setting: Setting, read: set[str]) -> list[str]:
    """What a description leaves out, although the model cannot do without it."""
    begins_item = bool(setting.elements) and not setting.handed_on and read.isdisjoint((*setting.elements, LOOP_INDEX))
    item = [_item(setting)] if setting.gets_item or begins_item else []
    return item + ([f"{{{{ {setting.input} }}}}"] if setting.gets_input and setting.input not in read else [])


def _context(setting: Setting, described: bool, read: set[str]) -> str:
    """Never for a body's first step: the value before the loop may well hold the other items."""
    if not setting.handed_on or not read.isdisjoint(setting.handed_on) or not (described or setting.elements):
        return ""
    heading, name = "\n\nThe result of the step before:\n", setting.previous
    if not setting.after_function:
        return f"{heading}{{{{ {name} }}}}"
    return f"{{{{ {heading!r} ~ {name} if {name} not in [none, ''] else '' }}}}"
