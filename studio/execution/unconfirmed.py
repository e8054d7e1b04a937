"""Mails that may have been sent or may be repeats, and a person's word on them: see `runtime/calls/handovers.py`."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from django.db import transaction
from django.db.models import Q

from graph.problems import Refusal
from graph.values import quote
from runtime.calls.handovers import Handover, is_handover, is_in_doubt, settled
from runtime.steps.email import reason
from studio.results.models import Result
from studio.results.packing import pack_output, unpack_output
from studio.runs.models import MOVING, Call, Run

ALL = "all"


def mails_of(run: Run) -> list[dict[str, Any]]:
    """Those of the run and its children."""
    return [
        {name: each["output"][name] for name in ("message_id", "to", "subject")}
        | {"is_held": each["handover"] == "held", "reason": reason(each["doubt"], each["differing"])}
        | {"earlier_subject": each["earlier"] and each["earlier"]["output"]["subject"]}
        for _, each in _in_doubt(run)
    ]


@transaction.atomic
def confirm(run: Run, outcomes: Mapping[str, bool]) -> None:
    """By Message-ID, whether it counts as sent from then on. Otherwise it is sent when its row is next run.

    ALL stands for those that are not named.
    """
    found = [(result, _bare(each["output"]["message_id"]), each) for result, each in _in_doubt(run)]
    wanted = {_bare(message_id): arrived for message_id, arrived in outcomes.items()}
    if unknown := sorted(wanted.keys() - {ALL, *(message_id for _, message_id, _ in found)}):
        raise Refusal(f"This run has no mail in doubt with the Message-ID {quote(unknown[0])}.")
    for result, message_id, handover in found:
        if (arrived := wanted.get(message_id, wanted.get(ALL))) is not None:
            output = pack_output(settled(handover, counts_as_sent=arrived))
            Result.objects.filter(pk=result).update(output=json.loads(output))


def _bare(message_id: str) -> str:
    return message_id.strip().strip("<>")


def _in_doubt(run: Run) -> Iterator[tuple[str, Handover]]:
    # While a run moves, its unfinished mail is only on its way.
    has_stopped = Q(status="failed") | (Q(status="unfinished") & ~Q(run__status__in=MOVING))
    calls = Call.objects.filter(has_stopped, run__in=run.family().values("pk"), idempotency_key__gt="")
    for result, stored in (
        Result.objects.filter(pk__in=calls.values("result")).order_by("pk").values_list("pk", "output")
    ):
        if is_handover(output := unpack_output(stored)) and is_in_doubt(output):
            yield result, output
