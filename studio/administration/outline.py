"""A flow as nested lists, for reading without the canvas."""

import json
from collections import defaultdict
from typing import Any

from django.template.loader import render_to_string

from graph.document import Node, parse_document
from graph.structural import MAX_LOOP_DEPTH
from studio.fields import storable


def outline(raw: Any) -> str:
    """Also of a draft with errors: a node whose loop cannot be found stands at the top level."""
    document = parse_document(raw)
    members: dict[str | None, list[Node]] = defaultdict(list)
    exits: dict[str, list[tuple[str | None, str]]] = defaultdict(list)
    for node in document.nodes:
        members[node.parent].append(node)
    for edge in document.edges:
        exits[edge.source].append((edge.port, edge.target))

    def level(parent: str | None, depth: int) -> list[dict[str, Any]]:
        return [describe(node, depth) for node in members.pop(parent, [])]

    def describe(node: Node, depth: int) -> dict[str, Any]:
        edges = [f"{port or ''} → {'next item' if to == node.parent else to}" for port, to in exits[node.id]]
        settings = {**node.config, **(node.model_extra or {})}
        return {
            **{name: storable(text) for name, text in (("id", node.id), ("kind", node.kind))},
            "title": storable(node.title or ""),
            "edges": [storable(edge.strip()) for edge in edges],
            "settings": [(storable(name), _written(value)) for name, value in settings.items()],
            "body": level(node.id, depth + 1) if depth < MAX_LOOP_DEPTH else [],
        }

    nodes = level(None, 0)
    while members:
        nodes += level(next(iter(members)), 0)
    return render_to_string("admin/outline.html", {"nodes": nodes})


def _written(value: Any) -> str:
    return storable(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
