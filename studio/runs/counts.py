"""Each loop's counts, and each node's. They are stored in the transaction that stores the rows they count."""

from collections import Counter
from collections.abc import Iterator
from decimal import Decimal

from graph.values import quote
from runtime.loops.unmet import UNTIL_UNMET, unmet_warnings
from runtime.records import RowAccount
from runtime.saved import Saved, Way, savings_in

Counts = dict[str, int]
Losses = list[tuple[str, str, int]]
"""A loop, one of its counts, and how much that loses."""
STARTED = ("succeeded", "failed", "running", "waiting")
STEP_STATUSES = (*STARTED, "skipped")
FELL_BACK = "fell_back"
"""Marks a packed step, takes the place of its status in the stored counts, and finds its item in a search."""
PARTLY_DONE = "partly_done"
"""Takes the place of a partly done step's status in the stored counts."""
SAMPLED = "sampled"
"""1 among the counts of a loop whose items a sample has chosen."""
NOT_FOUND = "not_found"
"""How many rows of that sample were no longer in its list."""

_SET_ASIDE = {
    "dropped": "dropped",
    "duplicate": "dropped as duplicates",
    "unmatched": "without a match",
    "blank": "with a blank key",
    "empty": "dropped as empty",
}


def no_counts() -> Counts:
    return dict.fromkeys(("total", *STARTED, "source_total"), 0)


def with_queued(loops: dict[str, Counts]) -> dict[str, Counts]:
    return {
        loop: {**counts, "queued": counts["total"] - sum(counts[status] for status in STARTED)}
        for loop, counts in loops.items()
    }


def warnings_of(loops: dict[str, Counts]) -> list[str]:
    lost = [
        f"{gone:,} of the sample's {gone + counts['total']:,} rows {'is' if gone == 1 else 'are'} no longer in the "
        f"list of {quote(loop)}."
        for loop, counts in loops.items()
        if (gone := counts.get(NOT_FOUND))
    ]
    return lost + unmet_warnings({loop: counts.get(UNTIL_UNMET, 0) for loop, counts in loops.items()})


def all_failed(loops: dict[str, Counts]) -> bool:
    """Judged by the loops with the most items, since a smaller one before or around them only supplies those."""
    most = max((counts["total"] for counts in loops.values()), default=0)
    return most > 0 and all(counts["failed"] == most for counts in loops.values() if counts["total"] == most)


def node_totals(stored: dict[str, Counts], in_flight: dict[str, Counts], *, ended: bool) -> dict[str, Counts]:
    """The stored steps with those of the running items. Nothing waits once the run has ended."""
    totals = {}
    for node in stored | in_flight:
        counts = Counter(stored.get(node)) + Counter(in_flight.get(node))
        totals[node] = {status: 0 if ended and status == "waiting" else counts[status] for status in STEP_STATUSES}
        short = {kind: counts[kind] for kind in (FELL_BACK, PARTLY_DONE) if counts[kind]}
        totals[node] |= {"succeeded": counts["succeeded"] + sum(short.values()), **short}
    return totals


def list_summary(node: str, rows: RowAccount) -> str:
    aside = f", {rows.set_aside:,} {_SET_ASIDE[rows.reason]}" if rows.set_aside else ""
    return f"{node}: {rows.read:,} rows in, {rows.given:,} out{aside}"


def fallback_summaries(node_counts: dict[str, Counts]) -> list[str]:
    return [
        f"{node}: {counts[FELL_BACK]:,} failed, and used the fallback"
        for node, counts in node_counts.items()
        if FELL_BACK in counts
    ]


def summary(loop: str, counts: Counts, reused_rows: Counts, unchanged_rows: Counts) -> str:
    """Where the unchanged rows are the reused ones, as they mostly are, it says so only once."""
    reused, unchanged = reused_rows.get(loop, 0), unchanged_rows.get(loop, 0)
    parts = [f"{counts['succeeded'] - unchanged:,} new, {unchanged:,} unchanged"] if unchanged else []
    parts += [f"{reused:,} reused"] if reused not in (0, unchanged) else []
    kinds = f" ({'; '.join(parts)})" if parts else ""
    failed = f", {counts['failed']:,} failed" if counts["failed"] else ""
    which = "a sample" if SAMPLED in counts else "the first"
    limited = f" ({which} of {counts['source_total']:,})" if counts["source_total"] > counts["total"] else ""
    return f"{loop}: {counts['succeeded']:,} of {counts['total']:,} done{limited}{kinds}{failed}"


SAVED_BY: dict[Way, str] = {
    "reuse": "Reuse",
    "identical": "Asking identical prompts once",
    "rows_per_call": "Several rows to a call",
    "tier": "The price tier",
    "cache": "The provider's cache",
}


def saving_summaries(saved: Saved) -> Iterator[str]:
    for way, each in savings_in(saved).items():
        about, cost = "about " * bool(each.estimated), each.cost or 0
        parts = [f"{each.calls:,} call{'s' * (each.calls != 1)}"] * (each.calls > 0)
        parts += [f"{about}{each.tokens:,} tokens"] * (each.tokens > 0)
        parts += [f"{about}{cost_text(cost)}"] * (cost > 0)
        said = [f"saved {', '.join(parts)}"] * bool(parts) + [f"cost {about}{cost_text(-cost)} more"] * (cost < 0)
        if said:
            yield f"{SAVED_BY[way]} {', but '.join(said)}"


def cost_text(cost: float | None) -> str:
    """As the pages write it: in cents, and below one cent with two significant digits."""
    if cost is None:
        return "unknown"
    return f"${Decimal(f'{cost:.2g}'):f}" if 0 < cost < 0.01 else f"${cost:,.2f}"
