"""What a notice says.

It leaves the studio, so it holds nothing of any row. An error, a reason or a cause can quote a cell, a file's name or a
server's reply. None of them is copied: each only chooses one of our own sentences.
"""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from graph.text import excerpt
from graph.wording import some_of
from runtime.steps.email import MAY_HAVE_GONE
from runtime.tables.notes import counted
from studio.asks.models import open_asks
from studio.flows.models import Flow
from studio.notifications.models import TEST
from studio.runs.causes import UNKNOWN, with_status
from studio.runs.counts import cost_text, with_queued
from studio.runs.models import Iteration, Run, Status
from studio.runs.new_rows import new_rows

# With these, a notice stays within Discord's 2,000 characters even if every character of a name is escaped.
LONGEST_NAME, LONGEST_STEP, MOST_STEPS = 100, 60, 3
# The usual cause is judged by this many failed rows, since the run's last write waits for it.
FAILURES_READ = 200

WHAT_BECAME: dict[str, str] = {
    Status.SUCCEEDED: "succeeded",
    Status.PARTIAL: "is partly done",
    Status.FAILED: "failed",
    Status.PAUSED: "is paused",
    Status.WAITING: "is waiting",
}
PAUSES = {
    r"Someone paused it": "Someone paused it.",
    r"It was interrupted": "It was interrupted.",
    r"The run has (?:used all the tokens|spent all|reserved all)": "It has reached its cap.",
    r"The cost of a call is unknown": "Its cost cap cannot be kept, since a price is unknown.",
    r"The quota of ": "A model connection's quota is used up.",
    r"The server refused the key": "A model server refused its key.",
    r"Even a tiny test request|For ten minutes ": "A model is not answering.",
    r"The provider|Someone has cancelled the run's batch|The results of the run's batch|It is not known whether the "
    r"provider": "Its batch at the model's provider needs a look.",
    r"The mail (?:server|account)": "The mail server takes no mail from it.",
    r"The process that ran it has stopped": "The command that ran it has stopped.",
    r"The processes that run it keep dying": "The processes that run it keep dying.",
    r"It has stopped before ": "A correction must be looked at first.",
    r"The run could not be saved": "It could not be saved.",
}
REFUSALS = {
    r"The flow has no published version": "The flow has no published version.",
    r"Input \S+ is missing": "An input has no value, or its file is no longer attached.",
    r"Input |The flow has no input": "Its inputs do not fit the published version.",
    r"Step \S+ cannot run: There is no secret": "A secret that it needs is missing.",
    r"Step \S+ cannot run": "A step lacks something that it needs, such as a connection.",
    r"One of the flow's files is missing": "One of the flow's files is missing from the storage.",
}


@dataclass(frozen=True)
class Content:
    headline: str
    details: list[str]
    path: str
    """Of the page that it links to."""
    facts: dict[str, Any] = field(default_factory=dict)
    """For programs."""


def of_run(run: Run) -> Content:
    counts = _row_counts(run)
    cost = f"Cost: {cost_text(run.cost)}." if run.cost else ""
    details = [_rows_in_words(counts) if run.loops else "", *_why(run), cost]
    facts = _facts(run.flow, run.status) | {
        "run": str(run.pk),
        "number": run.number,
        "trigger": run.triggered_by,
        "counts": counts,
        "cost": run.cost,
        "tokens": run.usage.total_tokens,
    }
    became = "has ended, and all of its rows failed" if run.all_failed else WHAT_BECAME[run.status]
    headline = f"Run {run.number} of {named(run.flow.name)} {became}"
    return Content(headline, list(filter(None, details)), f"/runs/{run.pk}", facts)


def of_refused_schedule(flow: Flow, fault: str) -> Content:
    why = _sentence_for(fault, REFUSALS) or "The Triggers tab says why."
    return _of_schedule(flow, why, f"/flows/{flow.pk}/triggers")


def of_held_schedule(flow: Flow, ahead: Run) -> Content:
    why = f"Run {ahead.number} {WHAT_BECAME[ahead.status]}. The schedule goes on once that has ended or is cancelled."
    return _of_schedule(flow, why, f"/runs/{ahead.pk}")


def of_test(flow: Flow) -> Content:
    details = ["Notices of its runs will arrive like this one."]
    return Content(f"A test from {named(flow.name)}", details, f"/flows/{flow.pk}/triggers", _facts(flow, TEST))


def named(name: str, longest: int = LONGEST_NAME) -> str:
    """On one line, whatever it holds."""
    return f"“{excerpt(name, longest)}”"


def _of_schedule(flow: Flow, why: str, path: str) -> Content:
    facts = _facts(flow, Status.FAILED) | {"trigger": "schedule"}
    return Content(f"The schedule of {named(flow.name)} could not start a run", [why], path, facts)


def _facts(flow: Flow, status: str) -> dict[str, Any]:
    """Every notice has the same keys."""
    about = {"status": str(status), "flow": str(flow.pk), "flow_name": flow.name, "trigger": None}
    return {"run": None, "number": None, **about, "counts": _counts({}), "cost": 0.0, "tokens": 0}


def _counts(of_loop: Mapping[str, int]) -> dict[str, int | None]:
    counts = {name: of_loop.get(name, 0) for name in ("total", "succeeded", "failed", "waiting", "queued")}
    return {**counts, "new": None, "unchanged": None}


def _row_counts(run: Run) -> dict[str, Any]:
    """Of its longest loop."""
    loops = with_queued(run.loops)
    if rows := new_rows(run):
        return _counts(loops[rows.loop]) | {"new": rows.new, "unchanged": rows.unchanged}
    return _counts(max(loops.values(), key=lambda counts: (counts["total"], counts["failed"]), default={}))


def _rows_in_words(counts: Mapping[str, Any]) -> str:
    if not counts["total"]:
        return "Its list has no rows."
    failed = f", {counts['failed']:,} failed" if counts["failed"] else ""
    new = "" if counts["new"] is None else f" ({counts['new']:,} new, {counts['unchanged']:,} unchanged)"
    return f"{counts['succeeded']:,} of {counted(counts['total'], 'row')} done{new}{failed}."


def _why(run: Run) -> list[str]:
    if run.status == Status.PAUSED:
        return [_sentence_for(run.reason, PAUSES) or "Its page says why."]
    if run.status == Status.WAITING:
        return [f"It has {counted(open_asks(run).count(), 'open question')}."]
    return [] if run.status == Status.SUCCEEDED else [_failed_steps(run), _usual_cause(run), _mails_in_doubt(run)]


def _failed_steps(run: Run) -> str:
    failed = [node for node, counts in run.node_counts.items() if counts.get("failed")]
    steps = [named(node, LONGEST_STEP) for node in [node for node in failed if node not in run.loops] or failed]
    return f"Step{'s' * (len(steps) > 1)} {some_of(steps, MOST_STEPS)} failed." if steps else ""


def _usual_cause(run: Run) -> str:
    """What ended the run, or else what most of its rows failed of."""
    causes = [step.get("cause") or "" for step in run.steps if step.get("status") == "failed"]
    if not causes:
        causes = list(
            Iteration.objects.filter(run=run, status="failed").values_list("cause", flat=True)[:FAILURES_READ]
        )
    usual = max(sorts := Counter(map(with_status, causes)), key=sorts.__getitem__, default=UNKNOWN)
    return "" if usual == UNKNOWN else usual


def _mails_in_doubt(run: Run) -> str:
    """However rare among its failures, since only a person can settle them."""
    if not (count := Iteration.objects.filter(run=run, status="failed", cause__endswith=MAY_HAVE_GONE).count()):
        return ""
    return f"{counted(count, 'mail')} may have been sent. Look, and say under Retry what you found."


def _sentence_for(text: str, sentences: Mapping[str, str]) -> str:
    return next((sentence for pattern, sentence in sentences.items() if re.match(pattern, text)), "")
