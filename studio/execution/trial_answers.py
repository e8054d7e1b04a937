"""An answer that was given in a trial sends no real mail: a full run asks that question again.

The run that would take the answer decides this, since the mail step is often added after the question has been tried.
"""

from django.db.models import Q

from runtime.calls.results import Result
from studio.runs.models import PendingCallRow, Run

_RUN_COLUMNS = ("trial", "within", "mail_to", "stamp")


def rests_on_trial(result: Result) -> bool:
    """Whether it is a trial's answer, or the output of a child run that has had one."""
    if not result.child:
        return bool(result.answered_by) and _is_from_trial(result.id)
    child = Run.objects.only("ancestry").filter(pk=result.child).first()
    if child is None:
        return _is_from_trial(result.id)
    rows = PendingCallRow.objects.filter(Q(ask__isnull=False) | Q(reused=True), run__in=child.family())
    return any(
        rests_on_trial(Result(stored, "", child=inner)) if inner else _is_from_trial(stored)
        for stored, inner in rows.values_list("result", "result__child").iterator()
    )


def _is_from_trial(result_id: str) -> bool:
    """Where the run that made it has been erased, the first that is left of those that took it stands for that one."""
    rows = PendingCallRow.objects.filter(result=result_id).order_by("reused", "pk")
    first = Run.objects.filter(pk__in=list(rows.values_list("run", flat=True)[:1])).only(*_RUN_COLUMNS).first()
    return bool(first and first.as_trial)
