"""Starting a trigger's run, once."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from django.db import IntegrityError

from graph.inputs import bind_inputs
from graph.plan import Plan
from graph.problems import Refusal
from graph.validator import draft_plan
from graph.values import quote
from graph.wording import listed, suggestion
from runtime.catalogue import catalogue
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
    if undecided := trigger.undecided(plan.inputs):
        noun = "inputs" if len(undecided) > 1 else "input"
        raise Refusal(f"Choose whether the form asks for the new {noun} {listed(undecided)}.")
    for name in trigger.from_flow:
        if name not in plan.inputs:
            raise Refusal(f"The flow has no input {quote(name)}.{suggestion(name, plan.inputs)}")
        if name not in request.inputs and not plan.inputs[name].has_default:
            raise Refusal(f"Input {quote(name)} has no attached file and no default. Let the form ask for it.")
        # A file follows its input's new name at once, and the default must not stand in for it until that is published.
        if name not in request.inputs and isinstance(plan.inputs[name].default, list) and not _in_draft(trigger, name):
            raise Refusal(f"Input {quote(name)} has been renamed or removed in the draft. Publish that, or undo it.")
    bind_inputs({name: declared for name, declared in plan.inputs.items() if name in request.inputs}, request.inputs)


def _in_draft(trigger: Trigger, input: str) -> bool:
    return input in draft_plan(trigger.flow.draft, catalogue())[0].inputs


def why_not_set_up(form: Trigger) -> str | None:
    """For its editors: what a form fixes and asks for no longer fits the published version."""
    try:
        check_fixed_inputs(form, *request_of(form, {}))
    except Refusal as refusal:
        return str(refusal)
    return None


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
