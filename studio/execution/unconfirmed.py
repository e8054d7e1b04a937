"""Mails that may have been sent, and a person's word on whether they were: see `runtime/calls/handovers.py`."""

import json
from collections.abc import Iterator

from django.db import transaction
from django.db.models import Q

from graph.problems import Refusal
from graph.values import quote
from runtime.calls.handovers import Handover, is_handover
from studio.results.models import Result
from studio.results.packing import pack_output, unpack_output
from studio.runs.models import MOVING, Call, Run


def mails_of(run: Run) -> list[dict[str, str]]:
    """Those of the run and its children."""
    return [handover["output"] for _, handover in _in_doubt(run)]


@transaction.atomic
def confirm(run: Run, message_id: str, *, arrived: bool) -> None:
    """From then on it counts as sent, or is sent when its row is next run."""
    wanted = message_id.strip().strip("<>")
    found = [each for each in _in_doubt(run) if each[1]["output"]["message_id"].strip("<>") == wanted]
    if not found:
        raise Refusal(f"This run has no mail in doubt with the Message-ID {quote(message_id)}.")
    for result, handover in found:
        handover["handover"] = "done" if arrived else "not done"
        Result.objects.filter(pk=result).update(output=json.loads(pack_output(handover)))


def _in_doubt(run: Run) -> Iterator[tuple[str, Handover]]:
    # While a run moves, its unfinished mail is only on its way.
    has_stopped = Q(status="failed") | (Q(status="unfinished") & ~Q(run__status__in=MOVING))
    calls = Call.objects.filter(has_stopped, run__in=run.family().values("pk"), idempotency_key__gt="")
    for result, stored in (
        Result.objects.filter(pk__in=calls.values("result")).order_by("pk").values_list("pk", "output")
    ):
        if is_handover(output := unpack_output(stored)) and output["handover"] == "unknown":
            yield result, output
