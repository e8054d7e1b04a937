"""What a step's requests have in common, so that it goes first and a provider can cache it.

It is read off the flow and not off the rows, so a row's request never depends on which rows came before.
"""

from collections.abc import Callable, Mapping, Sequence
from os.path import commonprefix
from typing import Any

from jinja2 import nodes

from graph.packing import rows_per_call
from graph.plan import Plan, PlanNode
from graph.structural import LOOP_INDEX, LOOP_RESULTS, LOOP_TOTAL
from graph.templates import Template, compile_text, compile_value
from graph.templates.syntax import Expression, split, trees_in
from graph.wiring import element_name
from runtime.connections.connection import Connection
from runtime.context import Attempt
from runtime.filling import fill
from runtime.models.attachments import files_in
from runtime.models.dialect import charges_for_writes
from runtime.models.prices import cost_of
from runtime.models.request import SHORTEST_CACHED, Fixed
from runtime.models.tokens import Tokens

EXPECTED = "Expected output: "
BRIEFING = ("instructions", "expected_output")
# OpenAI's older models cache so many tokens at a time.
CACHE_STEP = 128

Varies = Callable[[str], bool]
"""Whether a name may have another value in the next call."""


class Layout:
    """Which of a Model step's settings are the same for every item of its loop."""

    def __init__(self, plan: Plan, node: PlanNode, *, is_childs: bool = False) -> None:
        """`is_childs`: the flow is itself run for each item of another, with inputs that may all differ."""
        loops = list(plan.loops_around(node))
        self.node, self.varies = node, _varying_in(loops[:1], is_childs and not loops)
        self.varying = {key for key, template in node.templates.items() if _reads(template, self.varies)}
        self.first_varying = next((key for key in (*BRIEFING, "attachments", "prompt") if key in self.varying), None)
        self.start: Template | None = None
        """What comes before the first value that varies, in that setting."""
        self.entries = 0
        """So many of a list of attachments come before the first that varies, if that is the first value to."""
        if self.first_varying == "attachments":
            self.entries = _fixed_entries(node.config["attachments"], self.varies)
        elif self.first_varying:
            pieces = pieces_of(node.config[self.first_varying], self.varies)
            first = next(place for place, (_, varies) in enumerate(pieces) if varies)
            self.start = compile_text("".join(text for text, _ in pieces[:first]))
        # The schema goes to the model before all else, and the other three choose the cache.
        self.has_prefix = (bool(loops) or is_childs) and self.varying.isdisjoint(("schema", "model", "connection"))
        outside = _varying_in(loops[1:], is_childs)
        fixed = [self.start, *(each for key, each in node.templates.items() if key not in self.varying)]
        is_same = not any(_reads(each, outside) for each in fixed if each)
        is_same &= not self.entries or self.entries <= _fixed_entries(node.config["attachments"], outside)
        self.outlasts_pass = (len(loops) > 1 or is_childs) and is_same
        """The loop is gone through again with the same fixed part."""


def paragraphs_of(texts: Mapping[str, str | None], examples: str) -> dict[str, str]:
    """Those of the system message, by setting."""
    paragraphs = {key: _label(key) + text for key in BRIEFING if (text := texts.get(key))}
    return paragraphs | {"examples": examples} if examples else paragraphs


def fills_more_than_a_call(attempt: Attempt) -> bool:
    """Of the loop's items. One that goes on until a condition holds has no total."""
    total = attempt.lookup(LOOP_TOTAL)
    return not isinstance(total, int) or total > rows_per_call(attempt.node)


async def fixed_first(
    attempt: Attempt, texts: Mapping[str, str | None], examples: str, attachments: Any
) -> tuple[list[str], Fixed | None]:
    """The paragraphs of the system message, and what the step's other calls share. `texts` are the filled settings."""
    if not (layout := attempt.cache.get("layout")):
        is_childs = any(place.path for place in attempt.places[:-1])
        layout = attempt.cache["layout"] = Layout(attempt.plan, attempt.node, is_childs=is_childs)
    paragraphs = paragraphs_of(texts, examples)
    if not layout.has_prefix:
        return list(paragraphs.values()), None
    same = [text for key, text in paragraphs.items() if key not in layout.varying]
    own = [text for key, text in paragraphs.items() if key in layout.varying]
    key, characters = layout.first_varying, len(texts["prompt"] or "")
    # Where rows share calls, this is the wording of the odd row that is asked alone.
    is_read_again = rows_per_call(attempt.node) == 1 and (layout.outlasts_pass or fills_more_than_a_call(attempt))
    if key:
        start = await fill(layout.start, attempt.lookup) if layout.start else ""
        # How a value is written can depend on the words after it, so the start alone may come out differently.
        if not (text := texts.get(key) or "").startswith(start):
            start = commonprefix([start, text])  # noqa: RUF071
        characters = len(start and _label(key) + start)
    files = len(files_in(attachments[: layout.entries])) if layout.entries else 0
    return same + own, Fixed(len(same), characters, key in (None, "prompt"), is_read_again, files)


def saved_by_cache(connection: Connection, model: str, tokens: int, calls: int, tier: str | None) -> float:
    """In dollars, if the first call writes so many tokens and all others read them. 0 without a price."""
    if tokens < SHORTEST_CACHED or calls < 2:
        return 0
    written = tokens if charges_for_writes(model) else 0
    read = written or tokens // CACHE_STEP * CACHE_STEP
    plain, first, later = (
        cost_of(connection, model, Tokens(tokens, 0, *cache), tier) or 0 for cache in ((0, 0), (0, written), (read, 0))
    )
    return calls * plain - first - (calls - 1) * later


def _label(key: str) -> str:
    return EXPECTED if key == "expected_output" else ""


def _varying_in(loops: Sequence[PlanNode], everything: bool) -> Varies:
    names: set[str | None] = set()
    for loop in loops:
        assert loop.body
        names |= {element_name(loop), LOOP_INDEX, *LOOP_RESULTS, *loop.body.input_columns}
        names |= {name for inner in loop.body.walk() for name in (inner.id, *inner.variables)}
    return lambda name: everything or name in names


def _reads(template: Template, varies: Varies) -> bool:
    return any(varies(reference.name) for reference in template.references)


def _fixed_entries(setting: Any, varies: Varies) -> int:
    """Of a list that is written out, as the setting or inside its one expression."""
    if isinstance(setting, list):
        varying = [_reads(compile_value(entry), varies) for entry in setting]
    else:
        tree = next(trees_in(setting), None)
        entries = tree.items if isinstance(tree, nodes.List) else []
        varying = [any(varies(name.name) for name in nodes.List([each]).find_all(nodes.Name)) for each in entries]
    return [*varying, True].index(True)


def pieces_of(setting: str, varies: Varies) -> list[tuple[str, bool]]:
    """Its words and its expressions as they are written, each with whether it varies."""
    written = (f"{{{{{p.code}}}}}" if isinstance(p, Expression) else p for p in split(setting))
    return [(text, _reads(compile_text(text), varies)) for text in written]
