"""Forms and jobs as a runner sees them. Every sentence is from here or `runs/causes.py`, and none is the run's."""

from typing import Any

from graph.plan import Plan
from graph.wiring import element_name
from studio.asks.models import open_asks, waiting_for
from studio.execution.lifecycle import PAUSED_BY_HAND
from studio.execution.provider_batches.submitting import AT_CAP
from studio.forms.access import Job, contact_for, title_of, why_closed
from studio.forms.failures import failures_of, rows_in, set_aside_in
from studio.forms.results import Results
from studio.forms.starting import NotSetUp, can_retry, opened
from studio.reports.fetching_loops import fetching_loops
from studio.reports.items.rows import failed_rows
from studio.runs.causes import UNKNOWN, in_plain_words
from studio.runs.models import PassRow, Run, Status
from studio.runs.new_rows import new_rows
from studio.runs.outline import outline_of
from studio.triggers.models import Trigger


def show_summary(form: Trigger) -> dict[str, Any]:
    shown = {"id": form.pk, "title": title_of(form), "description": form.description}
    return shown | {"workspace": form.workspace.name, "closed": why_closed(form)}


def show_form(form: Trigger) -> dict[str, Any]:
    shown = show_summary(form) | {"reuse": form.reuse, "caps": form.caps, "contact": contact_for(form)}
    shown |= {"version": form.flow.published and form.flow.published.number, "fields": []}
    try:
        return shown if shown["closed"] else shown | {"fields": opened(form)[2]}
    except NotSetUp as refusal:
        return shown | {"closed": str(refusal)}


def show_job(job: Job, *, whole: bool) -> dict[str, Any]:
    """Only the `whole` has what takes a look at the run's rows."""
    first, run = job.first, job.latest
    progress, results = _progress(run, outline_of(run)), Results(job) if whole else None
    return {
        "id": first.pk,
        "number": first.number,
        "created_at": first.created_at,
        "finished_at": run.finished_at,
        "files": [run.sources[name]["name"] for name in job.own_files],
        "status": run.status,
        "waiting_for": waiting_for(run),
        "message": _message(job, progress),
        "progress": progress,
        "new_rows": new_rows(run),
        "cost": job.cost,
        "can_cancel": not run.has_ended,
        "can_retry": can_retry(job),
        "failures": failures_of(results) if results else [],
        "set_aside": list(set_aside_in(results)) if results else [],
        "answer": results.answer() if results else None,
        "downloads": results.downloads() if results else [],
    }


def _progress(run: Run, plan: Plan) -> dict[str, int] | None:
    """In rows, of the longest loop that has begun, and of equal ones the last."""
    # The count of a loop that repeats until something holds is only a bound.
    aside = {*fetching_loops(plan), *(node.id for node in plan.top.nodes if node.until and not element_name(node))}
    begun = [node.id for node in plan.top.nodes if node.id in run.loops and node.id not in aside]
    passes = PassRow.objects.filter(run=run, loop__in=begun).values_list("loop", "batch_size", "stop")
    batches = {loop: (size, stop) for loop, size, stop in passes if size}
    found = []
    for loop in reversed(begun):
        counts = run.loops[loop]
        size, total = batches.get(loop, (1, counts["total"]))
        failed = rows_in(failed_rows(run, loop, ()), counts["failed"], size, total)
        done = min(counts["succeeded"] * size, total - failed)
        found.append(
            {"total": total, "done": done, "failed": failed, "is_cut": counts["source_total"] > counts["total"]}
        )
    return max(found, key=lambda each: each["total"], default=None)


def _message(job: Job, progress: dict[str, int] | None) -> str:
    run, contact = job.latest, contact_for(job.form)
    cut = f" This form takes only the first {progress['total']:,} rows." if progress and progress["is_cut"] else ""
    left = progress["total"] - progress["done"] - progress["failed"] if progress else 0
    match run.status:
        case Status.QUEUED:
            return "Waiting for its turn."
        case Status.RUNNING:
            return "Stopping." if run.request else "Running. You can close this page and come back."
        case Status.WAITING if waiting_for(run) == "provider":
            return "Waiting for the model's answers, which can take up to a day. You can close this page and come back."
        case Status.WAITING:
            count = open_asks(run).count()
            questions = f"{count:,} question{'s' * (count != 1)}" if count else "a question"
            return (
                f"Waiting for a reviewer to answer {questions}. It then goes on by itself. To hurry it, ask {contact}."
            )
        case Status.PAUSED:
            return f"{_why_paused(run)} What is done is kept. Ask {contact} to resume it."
        case Status.SUCCEEDED if left:
            return f"Done. The flow had what it needed before the end, so it left {left:,} row{'s' * (left != 1)} out."
        case Status.SUCCEEDED:
            return f"Done.{cut}"
        case Status.PARTIAL if run.all_failed:
            return f"Every row failed. If the reasons do not help, ask {contact}."
        case Status.PARTIAL:
            return f"Done, but not everything succeeded. The results say which rows are affected.{cut}"
        case Status.CANCELLED:
            return "Cancelled. What was done by then is kept."
    causes = (step.get("cause") for step in run.steps if step.get("status") == "failed")
    why = in_plain_words(next(causes, None) or "")
    return f"The run stopped at an error. {'' if why == UNKNOWN else why + ' '}If it fails again, ask {contact}."


def _why_paused(run: Run) -> str:
    if run.reason == PAUSED_BY_HAND:
        return "An editor has paused this run."
    if run.caps.reached_by(run.usage) or run.reason == AT_CAP:
        return "Paused: the run has reached the form's spending limit."
    return "Paused: something that the flow needs is not working, and your file is not the cause."
