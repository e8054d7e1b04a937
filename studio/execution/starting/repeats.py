"""Keeps a new run from paying for calls that another run has made, or is making."""

from graph.problems import Conflict
from studio.execution.lifecycle import pause_if_abandoned
from studio.runs.models import MOVING, Run

_COLUMNS = ("flow", "number", "status", "trial", "parent", "ancestry")


def later_runs(run: Run) -> list[Run]:
    """The retries and full runs that have gone on from this run, directly or through others, oldest first."""
    if not run.within:
        later = run.chain_runs().filter(number__gt=run.number).exclude(retry_of=None, trial__isnull=False)
        return list(later.only(*_COLUMNS).order_by("number"))
    found, newest = list[Run](), [run]
    while newest := list(Run.objects.filter(retry_of__in=newest).only(*_COLUMNS)):
        found += newest
    return sorted(found, key=lambda each: each.number)


def latest_retry(run: Run) -> Run | None:
    """The last full run that went on from this one, or from this trial."""
    later = [each for each in later_runs(run) if not each.trial]
    return Run.objects.get(pk=later[-1].pk) if later else None


def full_run_before(run: Run) -> Run | None:
    """For a trial, the nearest run of the whole list that it reuses."""
    if not run.trial:
        return None
    return Run.summaries().filter(pk__in=run.earlier_runs(), trial=None).order_by("-number").first()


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


def refuse_out_of_turn(run: Run) -> None:
    """For a command, which cannot wait in the queue."""
    for ahead in run.runs_ahead().filter(trial=None):
        refuse_if_going(ahead)


def just_started(run: Run) -> Conflict:
    return Conflict(f"Run {run.number} has just been started to do this, so no other was.", run=str(run.pk))
