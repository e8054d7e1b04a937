"""Pieces of the sentences that tell users what is wrong."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from pydantic import BaseModel, ValidationError

from graph.values import describe, quote

MOST_LISTED = 20


def nearest(name: str, known: Iterable[str]) -> str | None:
    # Matching takes quadratic time, and the names may be data.
    return next(iter(get_close_matches(name[:100], [other for other in known if len(other) <= 100], n=1)), None)


def offer(name: str | None) -> str:
    return "" if name is None else f" Did you mean {quote(name)}?"


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or nothing."""
    return offer(nearest(name, known))


def listed(names: Iterable[str]) -> str:
    everything = list(names)
    shown = ", ".join(map(quote, everything[:MOST_LISTED]))
    return shown if len(everything) <= MOST_LISTED else f"{shown} and {len(everything) - MOST_LISTED:,} more"


def some_of(phrases: Sequence[str], most: int = 5) -> str:
    """As in "a, b and 3 more"."""
    *first, last = phrases if len(phrases) <= most else [*phrases[:most], f"{len(phrases) - most:,} more"]
    return f"{', '.join(first)} and {last}" if first else last


def setting_name(model: type[BaseModel], key: str) -> str:
    """As a document spells it and, where that differs, as the editor labels it. The editor shows only the label."""
    label = next((field.title for name, field in model.model_fields.items() if (field.alias or name) == key), None)
    return f"{quote(key)} ({label})" if label and label.lower() != key else quote(key)


def explain(error: ValidationError, model: type[BaseModel]) -> list[str]:
    """One clause for each thing that pydantic found wrong with `model`."""
    known = [field.alias or name for name, field in model.model_fields.items()]
    clauses = []
    for fault in error.errors():
        place = setting_name(model, ".".join(str(part) for part in fault["loc"] if part != "[key]"))
        match fault["type"]:
            case "missing":
                clauses.append(f"{place} is missing. Fill it in.")
            case "extra_forbidden":
                clauses.append(f"{place} is not a setting.{suggestion(str(fault['loc'][-1]), known) or ' Remove it.'}")
            case "value_error":
                clauses.append(f"{place} is wrong: {fault['ctx']['error']}")
            case "model_type" | "dict_type":
                clauses.append(f"{place} should be an object, but is {describe(fault['input'])}.")
            case _:
                wanted = fault["msg"].removeprefix("Input ").replace("a valid integer", "a whole number")
                wanted = wanted.replace("a valid string", "text").replace("a valid ", "a ")
                clauses.append(f"{place} {wanted[0].lower()}{wanted[1:]}, but is {describe(fault['input'])}.")
    return clauses
