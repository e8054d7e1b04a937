"""Writes docs/kinds.md from the schemas that validate each kind's settings: python -m scripts.kinds_page"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from graph.kinds import Policies, Settings
from runtime.catalogue import catalogue
from runtime.step import Step

PAGE = Path(__file__).parents[1] / "docs" / "kinds.md"
OPENING = """# Kinds

The settings of each kind. Those marked `{{ }}` may hold [expressions](expressions.md), and
[Flows](flows.md#kinds) gives each kind's output. `python -m scripts.kinds_page` writes this page from their schemas.
"""
TYPES = {"string": "text", "integer": "whole number", "array": "list"}
BOUNDS = {"minimum": "from {:,}", "exclusiveMinimum": "over {:,}", "maximum": "to {:,}", "maxLength": "of up to {:,}"}


def page() -> str:
    kinds = [line for kind in catalogue().values() for line in _section(kind)]
    return "\n".join([OPENING, *kinds, "## Beside `config`, on any step\n", *_table(Policies)])


def _section(kind: type[Step]) -> Iterator[str]:
    info = kind.info
    exits = [f"`{port}`" for port in info.ports] + ([f"each of `{info.ports_from}`"] if info.ports_from else [])
    facts = (
        info.description,
        exits and f"Its ports are {' and '.join(exits)}.",
        info.top_level_only and "It cannot be in a loop.",
        kind.recorded and "Its result is [recorded](runs.md#crashes).",
    )
    yield f"## {info.title}: `{info.name}`\n\n{' '.join(fact for fact in facts if isinstance(fact, str))}\n"
    yield from _table(kind)


def _table(settings: type[Settings]) -> Iterator[str]:
    schema = settings.model_json_schema()
    if schema["properties"]:
        yield "| Setting | In the editor | Takes | Default | |\n| --- | --- | --- | --- | --- |"
        for name, field in schema["properties"].items():
            default = "" if field.get("default") is None else f"`{json.dumps(field['default'])}`"
            default = "required" if name in schema.get("required", ()) else default
            yield f"| `{name}` | {field['title']} | {_takes(field)} | {default} | {_remarks(field)} |"
        yield ""


def _takes(field: dict[str, Any]) -> str:
    rules = field.get("anyOf", [field])[0]
    kind = rules.get("type", "condition" if field.get("x-fill") == "condition" else "any value")
    words = [", ".join(f"`{choice}`" for choice in rules.get("enum", ())) or TYPES.get(kind, kind)]
    words += (wording.format(rules[bound]) for bound, wording in BOUNDS.items() if bound in rules)
    return " ".join(words) + (", `{{ }}`" if "x-fill" in field else "")


def _remarks(field: dict[str, Any]) -> str:
    conditions = [f"Only if `{name}` is `{value}`." for name, value in field.get("x-when", {}).items()]
    return " ".join([*conditions, field.get("description", "")]).strip()


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
