"""Follows steps from one draft to the next, so that the choices of columns and the corrections stay with them."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from graph.column_choices import FieldRenames, Written, with_steps_renamed
from studio.fields import dump_json

Renames = Mapping[str, str]
"""The new id by the old one."""
DELETED = "(deleted)"


def nodes_of(document: Any) -> dict[str, Any]:
    return {node["id"]: node for node in document["nodes"]}


def settings_of(node: Any) -> str:
    return dump_json([node["kind"], node.get("config", {})])


def _place_of(node: Any) -> str | None:
    return dump_json([node["kind"], node["position"]]) if node.get("position") else None


def renamed_steps(before: Any, after: Any) -> dict[str, str]:
    """A step was renamed if it has gone, and one of its kind has come with its settings or in its place."""
    old, new = nodes_of(before), nodes_of(after)
    gone = {id: node for id, node in old.items() if id not in new}
    come = {id: node for id, node in new.items() if id not in old}
    found = {}
    for mark in (settings_of, _place_of):
        marked: dict[str | None, list[str]] = {}
        for id, node in reversed(gone.items()):
            marked.setdefault(mark(node), []).append(id)
        marked.pop(None, None)
        for id, node in list(come.items()):
            if alike := marked.get(mark(node)):
                found[was := alike.pop()] = id
                del gone[was], come[id]
    return found


def renamed_fields(before: Any, after: Any) -> dict[str, str]:
    """Of one step's settings. An answer field was renamed if it has gone, and one like it has come in its place."""
    old, new = (fields_of(config) for config in (before, after))
    gone, come = ([name for name in own if name not in other] for own, other in ((old, new), (new, old)))
    pairs = zip(gone, come, strict=True) if len(gone) == len(come) else zip(old, new, strict=False)
    return {was: now for was, now in pairs if was in gone and now in come and _is_alike(old[was], new[now])}


def _is_alike(one: Any, other: Any) -> bool:
    """Two lists of allowed values may have been edited too, if they still share one."""
    choices = [each.get("enum") if isinstance(each, dict) else None for each in (one, other)]
    if isinstance(choices[0], list) and isinstance(choices[1], list):
        return any(choice in choices[1] for choice in choices[0])
    return bool(one == other)


def fields_of(config: Any) -> dict[str, Any]:
    schema = config.get("schema")
    fields = schema.get("properties") if isinstance(schema, dict) else None
    return fields if isinstance(fields, dict) else {}


def fields_renamed_in(before: Any, after: Any, ids: Renames) -> FieldRenames:
    """Of two documents. A step that `ids` lacks has the same id in both."""
    new = nodes_of(after)
    pairs = ((id, node, new.get(ids.get(id, id))) for id, node in nodes_of(before).items())
    return {
        id: found
        for id, was, now in pairs
        if now and (found := renamed_fields(was.get("config") or {}, now.get("config") or {}))
    }


def deleted_fields(before: Any, after: Any) -> Renames:
    """For a flow's history, by "step.field". Between two versions, a deleted field and a new one look like a rename."""
    new, renamed = nodes_of(after), fields_renamed_in(before, after, {})
    return {
        f"{id}.{name}": DELETED
        for id, node in nodes_of(before).items()
        for name in (fields_of(node.get("config") or {}) if id in new else ())
        if name not in fields_of(new[id].get("config") or {}) and name not in renamed.get(id, {})
    }


def carried(
    columns: Mapping[str, Written], renames: Renames, fields: FieldRenames, new: Collection[str]
) -> dict[str, Written]:
    """Each loop's choices under the new ids. A step that is renamed, or `new`, takes none from a deleted namesake."""
    taken = {*renames.values(), *new}

    def rename(id: str) -> str | None:
        return renames.get(id) or (None if id in taken else id)

    return {
        loop: with_steps_renamed(choices, rename, fields) for id, choices in columns.items() if (loop := rename(id))
    }


def followed(ids: Iterable[str], history: Iterable[Renames]) -> dict[str, str]:
    """What each of those ids has become. A deleted step whose id another took gets one that no step can have."""
    now = {id: id for id in ids}
    for renames in history:
        taken = set(renames.values())
        now = {id: renames.get(last) or (f"{last} {DELETED}" if last in taken else last) for id, last in now.items()}
    return now
