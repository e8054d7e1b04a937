"""The latest reply to an HTTP step, as its paging settings would read it."""

from typing import Any

from django.db.models.functions import Length

from graph.plan import PlanNode
from graph.replies import is_reply
from runtime.web.paging import call_name
from studio.results.models import Result
from studio.results.packing import unpack_output
from studio.runs.models import Call
from studio.runs.paths import path_key
from studio.trials.sample import Sample

LARGEST_REPLY = 5 * 2**20


def first_page(sample: Sample, node: PlanNode) -> dict[str, Any]:
    """`page`, for pickers. A paged step's output lacks the reply's fields, which its first call has."""
    runs, names = [run.pk for run in sample.history.runs], [node.id, f"{node.id}/{call_name(1)}"]
    calls = Call.objects.filter(run__in=runs, node__in=names, path=path_key(sample.path_of(node)), status="succeeded")
    # A page comes before its step, whose result is the whole list. A run that reused that result has no pages.
    latest = calls.order_by("-stamp", "-node").values_list("node", "record", "result")
    found = next((result for name, record, result in latest if name != node.id or not record.get("reused")), None)
    small = Result.objects.filter(pk=found).alias(size=Length("output")).filter(size__lte=LARGEST_REPLY)
    reply = unpack_output(small.values_list("output", flat=True).first())
    parts = {key: reply[key] for key in ("body", "headers", "status")} if is_reply(reply) else {}
    return parts | {"url": "", "number": 1, "seen": 0}
