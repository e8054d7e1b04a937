"""Keeps a new run from paying for calls that another run has made, or is making."""

from graph.problems import Conflict
from studio.execution.lifecycle import pause_if_abandoned
from studio.runs.models import MOVING, Run


def later_runs(run: Run) -> list[Run]:
    """The retries and full runs that reuse this run, directly or through others, oldest first."""
    later = Run.objects.filter(flow=run.flow_id, number__gt=run.number).only(
        "flow", "number", "status", "trial", "batch", "retry_of", "reuses_from", "parent", "ancestry"
    )
    by_number = list(later.exclude(reuses_from=None))
    found: set[Run] = set()
    newest = {run}
    while newest:
        retries = later.filter(retry_of__in=[each.pk for each in newest])
        newest = {*retries, *(each for each in by_number if any(_reuses(each, other) for other in newest))} - found
        found |= newest
        by_number = [each for each in by_number if each not in found]
    return sorted((each for each in found if each.retry_of_id or not each.trial), key=lambda each: each.number)


def latest_retry(run: Run) -> Run | None:
    """The last full run that went on from this one, or from this trial."""
    later = [each for each in later_runs(run) if not each.trial]
    return Run.objects.get(pk=later[-1].pk) if later else None


def _reuses(run: Run, earlier: Run) -> bool:
    """As `Run.reused_runs` has it, for a run with `reuses_from`."""
    assert run.reuses_from is not None
    is_trial = bool(earlier.trial) and not earlier.batch
    return earlier.number == run.reuses_from or (is_trial and run.reuses_from < earlier.number < run.number)


def full_run_before(run: Run) -> Run | None:
    """For a trial, the nearest run of the whole list that it reuses."""
    if not run.trial:
        return None
    return Run.summaries().filter(pk__in=run.lineage(), trial=None).order_by("-number").first()


def refuse_if_going(run: Run) -> None:
    """Reads the status anew, since the run may have been resumed, or its command killed."""
    if Run.objects.filter(pk=run.pk, status__in=MOVING).exists():
        pause_if_abandoned(run.pk)
    run.refresh_from_db(fields=["status"])
    if run.status in MOVING:
        advice = "Wait for it, or pause or cancel it."
        raise Conflict(
            f"Run {run.number} is still going, and this would pay for its calls again. {advice}", run=str(run.pk)
        )


def just_started(run: Run) -> Conflict:
    return Conflict(f"Run {run.number} has just been started to do this, so no other was.", run=str(run.pk))
