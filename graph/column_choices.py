"""Which columns of a table are shown, under what names and in what order. No run depends on it."""

import re
from collections.abc import Callable, Mapping
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from graph.values import quote

COLUMNS = "columns"
"""The document's key."""
KEY = re.compile(r"(?:item|step\.(?P<node>[^.]+))(?:\.(?P<field>.*))?", re.DOTALL)
# Only downloads have these. OUTER stands for all the columns of the items around an inner loop's.
STATUS, ERROR, OUTER = "status", "error", "outer"
LONGEST_HEADING = 200

Written = dict[str, Any]
"""One table's choices as JSON."""
FieldRenames = Mapping[str, Mapping[str, str]]
"""By a step's old id, the new names of its answer fields."""


def _check_key(key: str) -> str:
    if key not in (STATUS, ERROR, OUTER) and not KEY.fullmatch(key):
        raise ValueError(
            f"{quote(key)} names no column. Write item, item.FIELD, step.ID, step.ID.FIELD, status, error or outer."
        )
    return key


def _check_heading(heading: str) -> str:
    if not heading.strip() or len(heading) > LONGEST_HEADING:
        raise ValueError(f"a column's name has 1 to {LONGEST_HEADING} characters, and not only spaces.")
    return heading.strip()


Key = Annotated[str, AfterValidator(_check_key)]


class ColumnChoices(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", frozen=True)

    order: list[Key] = Field(default_factory=list)
    """These come first. The others follow in their usual order."""
    names: dict[Key, Annotated[str, AfterValidator(_check_heading)]] = Field(default_factory=dict)
    shown: dict[Key, bool] = Field(default_factory=dict)
    hide_others: bool = False
    """Otherwise a column that `shown` lacks is hidden only if it is intermediate."""


def step_of(key: str) -> str | None:
    match = KEY.fullmatch(key)
    return match["node"] if match else None


def with_steps_renamed(
    choices: Written, rename: Callable[[str], str | None], fields: FieldRenames | None = None
) -> Written:
    """Without the choices of a step for which `rename` gives None."""

    def renamed(key: str) -> str | None:
        if (step := step_of(key)) is None:
            return key
        new, rest = rename(step), key.removeprefix(f"step.{step}")
        if field := (fields or {}).get(step, {}).get(rest[1:]):
            rest = f".{field}"
        return new and f"step.{new}{rest}"

    def changed(part: Any) -> Any:
        if isinstance(part, str):
            return renamed(part)
        if isinstance(part, list):
            return [new for key in part if (new := renamed(key))]
        if isinstance(part, Mapping):
            return {new: value for key, value in part.items() if (new := renamed(key))}
        return part

    return {name: changed(part) for name, part in choices.items()}
