"""What lies upstream of a question: shown to the person, and compared before their answer is reused."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache, reduce
from itertools import islice
from typing import Any

from graph.approvals import has_exits
from graph.cells import CellError, find_column
from graph.datasets import LISTS, Appended, Dataset
from graph.files import by_content, content_of, files_in
from graph.large_values import once, plain
from graph.made_rows import is_acted_on_later, made_rows
from graph.names import viewpoints
from graph.plan import Level, Plan, PlanNode
from graph.replies import without_headers
from graph.row_keys import cell_as_text, value_digest
from graph.structural import BATCH_ROW, LOOP_OUTPUTS, LOOP_RESULTS, ListSettings, StartSettings
from graph.text import shortened_with_length
from graph.values import as_text, describe
from graph.wiring import element_name
from runtime.context import Attempt
from runtime.filling import unblocked
from runtime.frames import Lookup
from runtime.step import Step

MOST_DRAFTS = 3
LONGEST_SHOWN = 20_000
# Of a value that is longer than that, and holds files.
MOST_FILES, LONGEST_BESIDE_FILE = 100, 5_000

Keys = tuple[str | int, ...]


def _upstream(plan: Plan, node: PlanNode) -> Iterator[PlanNode]:
    """Nearest first."""
    for view in viewpoints(plan, node):
        yield from (each for each in reversed(view.level.among(view.upstream)) if not each.is_a(StartSettings))


async def upstream_digests(attempt: Attempt) -> list[str]:
    """Of the inputs and the outputs upstream, without the lists being looped over, which may gain and lose rows.

    They go by position, so that renaming a step changes nothing.
    """
    plan, node = attempt.plan, attempt.node
    lookup = attempt.lookup
    nodes = list(_upstream(plan, node))
    aside = _looped_over(plan, node, lookup)
    inputs = _flow_inputs(attempt)
    # These are the same for every item, and may be large.
    fixed = set() if plan.batch else {*inputs, *(each.id for each in nodes if each.parent is None)}
    known = attempt.cache
    digests = {}
    for name, variable in [
        *((name, None) for name in sorted(inputs)),
        *((n.id, n.policies.output_variable) for n in nodes),
    ]:
        places = [*aside.get(name, ()), *aside.get(variable or "", ())]
        if () in places:
            continue
        if name not in known:
            value = inputs[name] if name in inputs else lookup(name)
            digests[name] = await unblocked(_digest_without, value, places, attempt.run_id)
            if name in fixed:
                known[name] = digests[name]
        else:
            digests[name] = known[name]
    loops = list(plan.loops_around(node))
    cells = [_cells_read(plan, loop, lookup) for loop in loops if loop.key or made_rows(plan, loop)]
    # The person sees a row's document even if no step reads it, and a signature is in no text.
    files = [file for loop in loops for file in files_in(lookup(element_name(loop) or ""))]
    return [*digests.values(), *cells, *(value_digest(content_of(file)) for file in files)]


def _digest_without(value: Any, places: list[Keys], run_id: str) -> str:
    if places or not isinstance(value, Dataset):
        value = reduce(_without, places, plain(value))
    elif value.reference:
        digest = _stored_digest(run_id, as_text(value.reference))
        digest[:] = digest or [once(_digest, value)]
        return digest[0]
    return once(_digest, value)


def _digest(value: Any) -> str:
    """Nobody is shown a reply's headers, and its date is another each time."""
    return value_digest(value, without_headers)


@lru_cache(maxsize=1024)
def _stored_digest(run_id: str, reference: str) -> list[str]:
    """Holds that list's digest once it is known. It outlives the engine, which each answer starts anew."""
    return []


def _cells_read(plan: Plan, loop: PlanNode, lookup: Lookup) -> str:
    """A row with a key stays the same row when its amount changes, but an approval of the old amount does not hold."""
    name = element_name(loop)
    row, reads = by_content(lookup(name or "")), (read for inner in loop.walk() for read in inner.references())
    keys = {key for read in reads if read.name == name for key, _ in read.keys}
    if None in keys or not isinstance(row, dict):
        return _digest(row)
    if not loop.key or is_acted_on_later(plan, loop):
        # Outputs go by position, so that renaming an earlier step changes nothing.
        outputs = made.outputs if (made := made_rows(plan, loop)) else frozenset()
        own = {column: cell for column, cell in row.items() if column not in outputs}
        return _digest([own, [cell for column, cell in row.items() if column in outputs]])
    columns = set()
    for key in filter(None, keys):
        with suppress(CellError):
            columns.add(find_column(key, row))
    return value_digest({column: cell_as_text(cell) for column, cell in row.items() if column in columns})


def _flow_inputs(attempt: Attempt) -> Mapping[str, Any]:
    """The run's, or in a batch the row's."""
    batch = attempt.plan.batch
    if batch and batch.body and batch.body.inputs_of:
        return batch.body.inputs_of(attempt.lookup(BATCH_ROW))
    return attempt.inputs


def _looped_over(plan: Plan, node: PlanNode, lookup: Lookup) -> dict[str, list[Keys]]:
    """By name, where the lists are that the enclosing loops go through, or that made the lists they go through."""
    places: dict[str, list[Keys]] = {}
    loops = [loop for loop in plan.loops_around(node) if not loop.is_batch]
    makers = [each for each in _upstream(plan, node) if each.body or each.is_a(ListSettings)]
    for loop in loops:
        source = loop.templates.get("items")
        for read in source.references if source else ():
            assert source
            # Any other value that the list is worked out from may hold a draft too.
            kinds = (*LISTS, str) if len(source.references) == 1 else LISTS
            if source.path or isinstance(lookup(read.name), kinds):
                places.setdefault(read.name, []).append(source.path[1:] if source.path else ())
                names = ((each, (each.id, each.policies.output_variable, LOOP_OUTPUTS)) for each in makers)
                if (
                    maker := next((each for each, known_as in names if read.name in known_as), None)
                ) and maker not in loops:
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


def drafts(attempt: Attempt) -> list[dict[str, Any]]:
    """The nearest outputs that say something, which a branch's does not.

    Only those of the question's own iteration: a step outside it may hold every other item.
    """
    plan, asking = attempt.plan, attempt.node
    lookup = attempt.lookup
    has_items = bool(asking.parent and element_name(plan.nodes[asking.parent]))
    hidden = _holding_earlier_items(plan.level_of(asking), lookup) if has_items else set()
    found: list[dict[str, Any]] = []
    for node in _upstream(plan, asking):
        if node.parent != asking.parent or len(found) == MOST_DRAFTS:
            break
        step, output = node.settings, lookup(node.id)
        says_something = output is not None and (node.body or not node.ports or has_exits(node))
        if isinstance(step, Step) and says_something and node.id not in hidden:
            shown = _shown(step.for_reviewers(output))
            found.append({"node": node.id, "title": node.title, "kind": step.info.name, "output": shown})
    return found


def _holding_earlier_items(body: Level, lookup: Lookup) -> set[str]:
    """The steps that pass on what earlier items left in a variable. A counter tells nothing of them.

    A model that only reads such a variable writes this item's draft, which the person has to see.
    """
    written = {name for node in body.nodes for name in node.variables}.difference(LOOP_RESULTS)
    carried = {name for name in written if not isinstance(lookup(name), int | float)}
    holding, steps = set(carried), set()
    for node in body.nodes:
        reads = {each.name for inner in node.walk() for each in inner.references()}
        is_draft = node.kind and node.kind.info.name == "llm" and node.variables.isdisjoint(reads)
        if is_draft or holding.isdisjoint(reads):
            holding -= node.variables
        else:
            steps.add(node.id)
            holding |= {node.id, *node.variables}
    return steps


def innermost_item(attempt: Attempt) -> Any:
    names = (element_name(loop) for loop in attempt.plan.loops_around(attempt.node))
    name = next(filter(None, names), None)
    return _shown(attempt.lookup(name)) if name else None


def _shown(value: Any) -> Any:
    if isinstance(value, Dataset) and not isinstance(value, Appended):
        return describe(value).capitalize()
    value = without_headers(plain(value))
    text = as_text(value)
    if len(text) <= LONGEST_SHOWN:
        return value
    start, files = shortened_with_length(text, LONGEST_SHOWN), list(islice(files_in(value), MOST_FILES))
    if not files:
        return start
    # A file must stay a value, or the person could not open it.
    brief = _with_short_texts(value)
    return brief if len(as_text(brief)) <= LONGEST_SHOWN else {"start": start, "files": files}


def _with_short_texts(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _with_short_texts(entry) for key, entry in value.items()}
    if isinstance(value, list):
        return list(map(_with_short_texts, value))
    return shortened_with_length(value, LONGEST_BESIDE_FILE) if isinstance(value, str) else value
