"""Pieces of the sentences that tell users what is wrong."""

from collections.abc import Iterable
from difflib import get_close_matches

from pydantic import BaseModel, ValidationError

from graph.values import describe

MOST_LISTED = 20
LONGEST_QUOTED = 80


def quoted(name: str) -> str:
    return f'"{name}"' if len(name) <= LONGEST_QUOTED else f'"{name[:LONGEST_QUOTED]}…"'


def listed(names: Iterable[str]) -> str:
    everything = list(names)
    shown = ", ".join(map(quoted, everything[:MOST_LISTED]))
    return shown if len(everything) <= MOST_LISTED else f"{shown} and {len(everything) - MOST_LISTED:,} more"


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A sentence with a leading space, or nothing if no known name is near."""
    nearest = get_close_matches(name[:LONGEST_QUOTED], list(known), n=1)
    return f" Did you mean {quoted(nearest[0])}?" if nearest else ""


def explain(error: ValidationError, model: type[BaseModel]) -> list[str]:
    """One clause for each thing that pydantic found wrong with `model`."""
    known = [field.alias or name for name, field in model.model_fields.items()]
    clauses = []
    for fault in error.errors():
        place = quoted(".".join(str(part) for part in fault["loc"] if part != "[key]"))
        match fault["type"]:
            case "missing":
                clauses.append(f"{place} is missing. Add it.")
            case "extra_forbidden":
                clauses.append(f"{place} is not a setting.{did_you_mean(str(fault['loc'][-1]), known) or ' Remove it.'}")
            case "value_error":
                clauses.append(f"{place} is wrong: {fault['ctx']['error']}")
            case "model_type" | "dict_type":
                clauses.append(f"{place} should be an object, but is {describe(fault['input'])}.")
            case _:
                wanted = fault["msg"].removeprefix("Input ").replace("a valid integer", "a whole number")
                wanted = wanted.replace("a valid string", "text").replace("a valid ", "a ")
                clauses.append(f"{place} {wanted[0].lower()}{wanted[1:]}, but is {describe(fault['input'])}.")
    return clauses
