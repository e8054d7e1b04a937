"""How much of a Model step's prompt is the same for every row, going by the prompts that a run has recorded."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from graph.packing import TEXTS
from graph.plan import Plan, PlanNode
from runtime.models.caching import BRIEFING, Layout, pieces_of
from runtime.models.packing import Packable, packed_request
from runtime.models.request import Request, Wording
from runtime.models.tokens import BYTES_PER_TOKEN
from studio.execution.starting.efforts import Effort
from studio.runs.models import Run
from studio.runs.reading import LoopReader

MEASURED_ROWS = 20
# Digits and Chinese come to about this. What a server counts beyond it is not in the texts, and so is no row's own.
MOST_TOKENS_PER_BYTE = 0.4


@dataclass(frozen=True)
class PromptParts:
    """In the tokens that the server counts."""

    shared: float
    """Of a call for one row."""
    behind_values: float
    """The part of `shared` that no cache can hold, since a row's value comes before it."""
    call_envelope: float
    """What a call for several rows says beside `shared`."""
    row_envelope: float
    """The JSON around each row's values in such a call."""

    def overhead(self, rows_in_call: float) -> float:
        """What a row pays for beside its own values. 0 rows stands for an ordinary call."""
        return (self.shared + self.call_envelope) / rows_in_call + self.row_envelope if rows_in_call else self.shared


def parts_of(
    run: Run, then: tuple[Plan, PlanNode], now: tuple[Plan, PlanNode], efforts: list[Effort]
) -> PromptParts | None:
    """The step as it was in that run, and as it is. None if it has files, which are not told apart from its words."""
    (plan, node), efforts = (
        then,
        [each for each in efforts if len(each.rows_in_calls) == 1][:MEASURED_ROWS] or efforts[:1],
    )
    if not node.parent or node.config.get("attachments") or not node.settings:
        return None
    varies, by_path = Layout(plan, node).varies, {each.path: each for each in efforts}
    pieces = {key: pieces_of(node.config.get(key) or "", varies) for key in TEXTS}
    rows = [
        (by_path[path], {text: value for key in TEXTS for text, value in _filled(pieces[key], settings.get(key))})
        for path, settings in _recorded_settings(run, node, list(by_path))
    ]
    if not rows:
        return None
    sizes = {text: fmean(_size(values.get(text, "")) for _, values in rows) for text in rows[0][1]}

    def size(text: str) -> float:
        return sizes.get(text, 0) if text.startswith("{{") else _size(text)

    everything = [piece for each in pieces.values() for piece in each]
    own_texts = {text for text, is_own in everything if is_own}
    own = sum(map(size, own_texts))
    shared = sum(size(text) for text, is_own in everything if not is_own)
    shared += sum(_size(str(node.config.get(key) or "")) for key in ("schema", "examples"))
    call, row = _envelopes(len(own_texts))

    # How much of a call's shared words a row has paid for, and how much of the envelopes.
    counts = [(effort.rows_in_calls[0], effort.usage.prompt_tokens / len(effort.rows_in_calls)) for effort, _ in rows]
    share = fmean(1 / (count or 1) for count, _ in counts)
    around = fmean(call / count + row if count else 0 for count, _ in counts)
    tokens = fmean(tokens for _, tokens in counts)
    rate = tokens / max(1, shared * share + own + around)
    # Choices that a schema takes from a list are not recorded, and would pass for a dense text.
    rate = min(rate, 1 / BYTES_PER_TOKEN if "schema" in node.templates else MOST_TOKENS_PER_BYTE)
    return PromptParts(
        (tokens - rate * (own + around)) / share, rate * _behind_values(*now, size), rate * call, rate * row
    )


def _recorded_settings(run: Run, node: PlanNode, paths: list[str]) -> Iterator[tuple[str, Mapping[str, Any]]]:
    assert node.parent
    for (path,), steps in LoopReader(run.pk, node.parent).steps(paths):
        if step := next((each for each in steps.packed if each["node"] == node.id), None):
            yield path, steps.whole(step).get("settings") or {}


def _filled(pieces: Sequence[tuple[str, bool]], filled: Any) -> Iterator[tuple[str, str]]:
    """What each expression gave, found between the words around it. Of two that touch, the row's own gets both."""
    at, waiting = 0, list[tuple[str, bool]]()
    for text, is_own in (*pieces, ("", False)) if isinstance(filled, str) else ():
        if text.startswith("{{"):
            waiting.append((text, is_own))
            continue
        # The last words are sought from the end, since a value may hold them too.
        end = filled.rfind(text, at) if not text or text is pieces[-1][0] else filled.find(text, at)
        if end < 0:
            return
        if waiting:
            yield max(waiting, key=lambda piece: piece[1])[0], filled[at:end]
        at, waiting = end + len(text), []


def _behind_values(plan: Plan, node: PlanNode, size: Callable[[str], float]) -> float:
    layout, behind, has_varied = Layout(plan, node), 0.0, False
    for key in (*sorted(BRIEFING, key=layout.varying.__contains__), "prompt"):
        for text, is_own in pieces_of(node.config.get(key) or "", layout.varies):
            has_varied |= is_own
            behind += size(text) * (has_varied and not is_own)
    return behind


def _envelopes(values: int) -> tuple[int, int]:
    """The bytes that a shared call adds once, and for each row that has so many values."""
    empty = Packable.of(Request("", "", []), None, {f"name{number}": "" for number in range(values)})
    wording = Wording(None, None, schema_in_words=True)
    two, three = (_size(packed_request(empty.shared, [empty.own] * rows).text(wording)) for rows in (2, 3))
    return 3 * two - 2 * three, three - two


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))
