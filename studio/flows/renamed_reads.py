"""Rewrites what settings that are kept outside the draft read, as the editor does for those inside it."""

import json
import re
from collections.abc import Mapping
from typing import Any

from graph.templates.errors import TemplateError
from graph.templates.syntax import Expression, split
from studio.flows.renaming import Renames, fields_renamed_in, nodes_of

_TEXT = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_KEY = re.compile(rf"\.\s*(\w+)|\[\s*({_TEXT})\s*\]")
# Texts, keys, filters, tests and the names of arguments only look like reads.
_READ = re.compile(
    rf"{_TEXT}|(?:[.|]|\bis\b(?:\s+not\b)?)\s*\w+|\w++\s*=(?!=)|(?P<name>\w+)(?P<keys>(?:{_KEY.pattern})*)"
)


def with_reads_renamed(settings: Mapping[str, Any], node: str, before: Any, after: Any, ids: Renames) -> dict[str, Any]:
    """Some settings of that step of the document `before`, for the document `after`."""
    steps, fields = nodes_of(before), fields_renamed_in(before, after, ids)
    if node not in steps or not (fields or any(old != new for old, new in ids.items())):
        return dict(settings)
    stored_as = {step["output_variable"]: id for id, step in steps.items() if step.get("output_variable")}
    collecting = {id for id, step in steps.items() if (step.get("config") or {}).get("collect") == "row"}
    # An earlier loop has put these steps' outputs into its rows, under their ids.
    in_rows = {id for id, step in steps.items() if step.get("parent") in collecting - {steps[node].get("parent")}}
    new_ids = {old: new for old, new in ids.items() if new.isidentifier()}

    def renamed(read: re.Match[str]) -> str:
        if not (name := read["name"]):
            return read[0]
        owner, parts = stored_as.get(name, name), [new_ids.get(name, name)]
        for key in _KEY.finditer(read["keys"]):
            old = key[1] or key[2][1:-1]
            is_step = owner not in steps and old in in_rows
            new = (new_ids if is_step else fields.get(owner, {})).get(old, old)
            parts.append(key[0] if new == old else f".{new}" if new.isidentifier() else f"[{json.dumps(new)}]")
            owner = old if is_step else ""
        return "".join(parts)

    def rewritten(text: str) -> str:
        try:
            parts = list(split(text))
        except TemplateError:
            return text
        return "".join(
            "{{" + _READ.sub(renamed, each.code) + "}}" if isinstance(each, Expression) else each for each in parts
        )

    return {name: rewritten(value) if isinstance(value, str) else value for name, value in settings.items()}
