"""A flow's declared inputs, and checking what a run is given against them."""

from collections.abc import Mapping
from typing import Any, Literal

from graph.cells import Ambiguous, Notation, read_answer, read_number
from graph.datasets import Dataset
from graph.kinds import Settings
from graph.problems import Refusal
from graph.values import check_json, describe, quote
from graph.wording import listed, suggestion

InputType = Literal["text", "number", "boolean", "list", "object", "any"]

TYPES: Mapping[type, InputType] = {
    str: "text",
    int: "number",
    float: "number",
    bool: "boolean",
    list: "list",
    dict: "object",
}
WANTED = {"text": "text", "number": "a number", "boolean": "true or false", "list": "a list", "object": "an object"}


class Input(Settings):
    type: InputType
    default: Any = None

    @property
    def has_default(self) -> bool:
        return "default" in self.model_fields_set

    def convert(self, value: Any, notation: Notation | None = None) -> Any:
        """The value as this input's type. The ValueError's text goes on from the input's name."""
        optional = self.has_default and self.default is None
        given = "list" if isinstance(value, Dataset) else TYPES.get(type(value))
        if self.type in ("any", given) or (value is None and optional):
            return value
        if isinstance(value, str) and self.type in ("number", "boolean"):
            try:
                read = read_number(value, notation) if self.type == "number" else read_answer(value)
            except Ambiguous:
                raise ValueError(
                    f"is {describe(value)}, which may have decimals or thousands. Write it without that doubt, as in "
                    '1250 or 1.25, or say which with "Decimal sign" or --decimal (in the API, "decimal").'
                ) from None
            if read is not None:
                return read
        raise ValueError(f"should be {WANTED[self.type]}, but is {describe(value)}.")


def bind_inputs(
    declared: Mapping[str, Input], given: Mapping[str, Any], notation: Notation | None = None
) -> dict[str, Any]:
    """The run's inputs, converted and with defaults. Raises one Refusal that names every wrong one."""
    bound, faults = {}, []
    if unknown := [name for name in given if name not in declared]:
        advice = suggestion(unknown[0], declared) or (f" It takes {listed(declared)}." if declared else "")
        faults.append(f"The flow has no input {listed(unknown)}.{advice}")
    for name, wanted in declared.items():
        if name not in given and not wanted.has_default:
            faults.append(f"Input {quote(name)} is missing. Give it a value, or a default on the start node.")
            continue
        try:
            bound[name] = wanted.convert(given.get(name, wanted.default), notation)
        except ValueError as error:
            faults.append(f"Input {quote(name)} {error}")
            continue
        try:
            if not isinstance(bound[name], Dataset):
                check_json(bound[name])
        except ValueError as error:
            faults.append(f"Input {quote(name)} cannot be stored: {error}")
    if faults:
        raise Refusal(" ".join(faults))
    return bound
