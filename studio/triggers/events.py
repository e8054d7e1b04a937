"""Starting a trigger's run, once."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from django.db import IntegrityError

from graph.inputs import bind_inputs
from graph.plan import Plan
from graph.problems import Refusal
from graph.values import quote
from studio.execution.starting import checks
from studio.execution.starting.run_requests import RunRequest, TriggerEvent, record, request_for
from studio.flows.attachments.attaching import attached_inputs
from studio.runs.models import Run
from studio.triggers.models import Trigger


def request_of(trigger: Trigger, given: dict[str, Any]) -> tuple[RunRequest, Plan]:
    """Only a schedule takes all the flow's files: whoever forgets a list must be told, and not given the author's."""
    flow = trigger.flow
    if flow.published is None:
        raise Refusal("The flow has no published version. Publish it first.")
    attached_to = flow if trigger.kind == Trigger.Kind.SCHEDULE else None
    inputs = {**trigger.inputs, **given}
    request, plan = request_for(flow.published.document, inputs, attached_to, caps=trigger.caps, reuse=trigger.reuse)
    attached, sources = attached_inputs(flow, plan.inputs.keys() & trigger.from_flow)
    return replace(request, inputs={**attached, **request.inputs}, sources={**sources, **request.sources}), plan


def checked_request(trigger: Trigger, given: dict[str, Any]) -> RunRequest:
    """Raises Refusal."""
    request, plan = request_of(trigger, given)
    checks.check(request, plan, trigger.flow.workspace)
    return request


def check_fixed_inputs(trigger: Trigger, request: RunRequest, plan: Plan) -> None:
    """Those of a webhook or a form, whose caller gives the rest. Raises Refusal."""
    for name in (plan.inputs.keys() & trigger.from_flow) - request.inputs.keys():
        if not plan.inputs[name].has_default:
            raise Refusal(f"Input {quote(name)} has no attached file and no default. Let the form ask for it.")
    bind_inputs({name: declared for name, declared in plan.inputs.items() if name in request.inputs}, request.inputs)


def fire(
    trigger: Trigger, key: str, given: dict[str, Any], claim: Callable[[], None] = lambda: None
) -> tuple[Run, bool]:
    """The run for that key, and whether this call started it. The database lets only one process succeed."""
    name = f"{trigger.kind} {key}"
    earlier = Run.objects.filter(trigger=trigger, trigger_event=name)
    if run := earlier.first():
        return run, False
    try:
        request = checked_request(trigger, given)
    except Refusal as refusal:
        note_fault(trigger, str(refusal))
        raise
    assert trigger.flow.published
    try:
        run = record(request, trigger.flow, trigger_event=TriggerEvent(trigger.pk, name, trigger.flow.published, claim))
    except IntegrityError:
        if first := earlier.first():
            return first, False
        raise Refusal("The trigger has been deleted.") from None
    note_fault(trigger, "")
    return run, True


def note_fault(trigger: Trigger, fault: str) -> None:
    if fault != trigger.fault:
        Trigger.objects.filter(pk=trigger.pk).update(fault=fault)
