"""Which forms a person may open, which of their runs are that person's, and whom they should ask."""

from dataclasses import dataclass
from typing import Any

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from studio.runs.models import ENDED, Call, Run
from studio.triggers.models import Trigger
from studio.workspaces.access import may, permitted

MOST_JOBS_BACK = 20


def forms_for(user: Any) -> QuerySet[Trigger]:
    """Also those that are closed, where people still find their earlier runs."""
    return Trigger.live().filter(kind=Trigger.Kind.FORM, workspace__in=permitted(user, "run"))


def listed_for(user: Any) -> list[Trigger]:
    has_runs = Exists(Run.objects.filter(trigger=OuterRef("pk"), started_by=user))
    forms = forms_for(user).filter(Q(enabled=True, flow__published__isnull=False) | has_runs)
    return sorted(forms.select_related("created_by"), key=lambda form: title_of(form).casefold())


def title_of(form: Trigger) -> str:
    return str(form.title or form.flow.name)


def contact_for(form: Trigger) -> str:
    maker = form.created_by
    if maker and may(maker, "edit", form.workspace_id):
        return maker.get_full_name() or maker.username
    return f"an editor of {form.workspace.name}"


def why_closed(form: Trigger) -> str | None:
    if form.enabled and form.flow.published_id:
        return None
    return f"This form {'is not ready' if form.enabled else 'is switched off'}. Ask {contact_for(form)} about it."


@dataclass(frozen=True)
class Job:
    """A run that a person started from a form, with its retries, whoever started those."""

    form: Trigger
    first: Run
    latest: Run

    @classmethod
    def of(cls, form: Trigger, first: Run) -> "Job":
        runs = _runs_with(first).filter(trial=None)
        return cls(form, first, runs.select_related("flow", "version").defer("flow__draft").latest("number"))

    @property
    def own_files(self) -> list[str]:
        """The inputs for which the person gave a file."""
        return [name for name in self.first.entered if name in self.latest.sources]

    @property
    def cost(self) -> float | None:
        costs = list(_runs_with(self.first).values_list("cost", flat=True))
        return None if None in costs else sum(filter(None, costs))

    @property
    def has_sent(self) -> bool:
        """Mail, or a request that changes something, has or may have gone out for it. Only those have such a key."""
        family = Run.objects.filter(chain=self.first.chain, runner=self.first.runner, workspace=self.first.workspace_id)
        since = family.filter(created_at__gte=self.first.created_at)
        return Call.objects.filter(run__in=since, idempotency_key__gt="").exists()


def _runs_with(first: Run) -> QuerySet[Run]:
    return Run.objects.filter(flow=first.flow_id, chain=first.chain, trigger=first.trigger_id)


def first_runs(form: Trigger, user: Any) -> QuerySet[Run]:
    """Of that person's jobs, newest first."""
    return Run.summaries().filter(trigger=form, started_by=user, stamp=F("chain")).order_by("-number")


def job_like(form: Trigger, user: Any, digest: str, *, sends: bool) -> Job | None:
    """The person's job with the same entries that is unfinished, or else, if the flow `sends`, the last that did."""
    firsts = first_runs(form, user).filter(trigger_event__endswith=digest)
    unfinished = form.runs.filter(trial=None).exclude(status__in=ENDED).values("chain")
    if first := firsts.filter(chain__in=unfinished).first():
        return Job.of(form, first)
    ended = (Job.of(form, first) for first in (firsts[:MOST_JOBS_BACK] if sends else ()))
    return next((job for job in ended if job.has_sent), None)


def job_with(form: Trigger, user: Any, run_id: Any) -> Job | None:
    """The person's job that has this run, as its first or as a retry."""
    chain = form.runs.filter(pk=run_id).values_list("chain", flat=True).first()
    first = None if chain is None else first_runs(form, user).filter(flow=form.flow_id, chain=chain).first()
    return Job.of(form, first) if first else None
