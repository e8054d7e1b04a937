"""The keys that release 0.1.0 gave its calls. What these functions give must never change."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from graph.plan import Plan, PlanNode
from runtime.spill import SpillMap

Keys = tuple[str | int, ...]

# A kind may gain settings, whose defaults were not in the keys.
SETTINGS = {
    "llm": ("prompt", "schema", "connection", "model", "instructions", "expected_output", "temperature", "max_tokens"),
    "http": ("method", "url", "query", "headers", "json", "text"),
    "code": ("source", "inputs"),
    "ask": ("question", "options", "suggestion", "assignee", "wait"),
}
# No setting can hold this, since it is not JSON.
_PLACE_OF_MODEL = float("nan")

_canonical = json.JSONEncoder(sort_keys=True, separators=(",", ":")).encode


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=16).hexdigest()


def value_digest(value: Any) -> str:
    return _digest(_canonical(value))


def call_key(node: str, identities: tuple[str, ...], fingerprint: Any) -> str:
    return value_digest([node, identities[-1:], fingerprint])


def item_identities(items: Iterable[Any], enclosing: tuple[str, ...], *, is_linked: bool) -> Iterator[str]:
    """An item is its value and the number of equal ones before it. A pass of a Count loop is its index."""
    seen, outer = SpillMap[int](), "".join(enclosing[-1:])
    for item in items:
        value = value_digest(item) if is_linked else ""
        before = seen.get(value) or 0
        seen.put(value, before + 1)
        yield _digest(f"{outer}/{value}/{before}")


def model_behind(key: str, node: str, identities: tuple[str, ...], settings: Any, models: Iterable[str]) -> str | None:
    """The model with which a model step's settings give that key."""
    given = {name: value for name, value in settings.items() if value != ""}
    text = _canonical([node, identities[-1:], given | {"model": _PLACE_OF_MODEL}])
    before, _, after = text.partition('"model":NaN')
    return next((model for model in models if _digest(f'{before}"model":{json.dumps(model)}{after}') == key), None)


def upstream_digests(
    plan: Plan, node: PlanNode, lookup: Callable[[str], Any], inputs: Mapping[str, Any], known: dict[str, str]
) -> dict[str, str]:
    """What a question's key held beside its settings. `known` keeps the digests that are the same for every item."""
    upstream = [
        earlier
        for member in (node, *plan.loops_around(node))
        for earlier in reversed(plan.level_of(member).among(member.upstream))
        if not (earlier.kind and earlier.kind.info.name == "start")
    ]
    lists = _looped_over(plan, node, upstream, lookup)
    fixed = set() if plan.batch else {*inputs, *(each.id for each in upstream if each.parent is None)}
    digests = {}
    for name, variable in [*((name, "") for name in inputs), *((n.id, n.policies.output_variable) for n in upstream)]:
        places = [*lists.get(name, ()), *lists.get(variable or "", ())]
        if () in places:
            continue
        if name in known:
            digests[name] = known[name]
            continue
        value = inputs[name] if name in inputs else lookup(name)
        for keys in places:
            value = _without(value, keys)
        digests[name] = value_digest(value)
        if name in fixed:
            known[name] = digests[name]
    return digests


def _looped_over(
    plan: Plan, node: PlanNode, upstream: list[PlanNode], lookup: Callable[[str], Any]
) -> dict[str, list[Keys]]:
    """By name, where the lists are that the enclosing loops go through, or that made the lists they go through."""
    places: dict[str, list[Keys]] = {}
    loops = [loop for loop in plan.loops_around(node) if not loop.is_batch]
    for loop in loops:
        if (source := loop.templates.get("items")) is None:
            continue
        kinds = (list, str) if len(source.references) == 1 else (list,)
        for read in source.references:
            if source.path or isinstance(lookup(read.name), kinds):
                places.setdefault(read.name, []).append(source.path[1:] if source.path else ())
                makers = (
                    n for n in upstream if n.body and read.name in (n.id, n.policies.output_variable, "loop_outputs")
                )
                if (maker := next(makers, None)) and maker not in loops:
                    places.setdefault(maker.id, []).append(())
                    loops.append(maker)
    return places


def _without(value: Any, keys: Keys) -> Any:
    if not keys:
        return None
    if isinstance(value, dict):
        return {key: _without(entry, keys[1:]) if key == keys[0] else entry for key, entry in value.items()}
    if isinstance(value, list):
        return [_without(entry, keys[1:]) if index == keys[0] else entry for index, entry in enumerate(value)]
    return value
