"""The rules for changing a trigger."""

from copy import copy
from typing import Any

from django.http import HttpRequest
from django.utils import timezone
from rest_framework.exceptions import ValidationError

from graph.problems import Refusal
from graph.values import quote
from studio.execution.starting.checks import check_family_ready, services_of
from studio.execution.starting.run_requests import plan_of_version
from studio.triggers.events import check_fixed_inputs, checked_request, request_of
from studio.triggers.models import Trigger
from studio.triggers.schedules import next_time
from studio.workspaces.keys import link_to

MOST_PER_FLOW = 20
TIMING = ("enabled", "cron", "time_zone")
FOR_FORMS = ("title", "description", "from_flow", "asked")


def check(trigger: Trigger, form: dict[str, Any]) -> None:
    """Whatever is wrong with a trigger, it can be switched off. This may read a large file."""
    changed = copy(trigger)
    _set(changed, _with_asked(trigger, form))
    is_schedule = changed.kind == Trigger.Kind.SCHEDULE
    if is_schedule != bool(changed.cron):
        raise ValidationError(
            {"cron": "A schedule needs one." if is_schedule else f"A {changed.kind} has no schedule."}
        )
    for name in FOR_FORMS if changed.kind != Trigger.Kind.FORM else ():
        if getattr(changed, name):
            raise ValidationError({name: "Only a form has this."})
    if changed.enabled:
        _check_runnable(changed)


def change(trigger: Trigger, form: dict[str, Any]) -> list[str]:
    """Applies a form that passed `check`, and gives the fields to save. The others may be changing as it fires."""
    is_new, timing = trigger._state.adding, [getattr(trigger, name) for name in TIMING]
    if is_new and trigger.flow.triggers.count() >= MOST_PER_FLOW:
        raise Refusal(f"A flow has at most {MOST_PER_FLOW} triggers. Delete one first.")
    _set(trigger, form := _with_asked(trigger, form))
    following: dict[str, Any] = {"fault": ""} if trigger.enabled else {}
    if is_new or timing != [getattr(trigger, name) for name in TIMING]:
        following["next_at"] = next_time(trigger, timezone.now())
    _set(trigger, following)
    return [*form, *following]


def new_address(request: HttpRequest, trigger: Trigger) -> str:
    """Saves the webhook under a new key."""
    if trigger.kind != Trigger.Kind.WEBHOOK:
        raise Refusal("Only a webhook has an address.")
    return link_to(request, f"/api/hooks/{trigger.issue_key()}/")


def _with_asked(trigger: Trigger, form: dict[str, Any]) -> dict[str, Any]:
    """Unless `asked` is given, a new form asks for all that it does not fix, and any form for what it stops fixing."""
    version = trigger.flow.published_id
    is_about_inputs = trigger._state.adding or not form.keys().isdisjoint({"inputs", "from_flow", "asked"})
    if not (form.get("kind", trigger.kind) == Trigger.Kind.FORM and version and is_about_inputs):
        return form
    inputs = plan_of_version(version).inputs
    before = [*trigger.asked, *trigger.inputs, *trigger.from_flow]
    chosen = form.get("asked", inputs if trigger._state.adding else before)
    fixed: set[str] = set().union(*(form.get(name, getattr(trigger, name)) for name in ("inputs", "from_flow")))
    return form | {"asked": [name for name in inputs if name in chosen and name not in fixed]}


def _set(trigger: Trigger, values: dict[str, Any]) -> None:
    for name, value in values.items():
        setattr(trigger, name, value)


def _check_runnable(trigger: Trigger) -> None:
    if trigger.kind == Trigger.Kind.SCHEDULE:
        checked_request(trigger, {})
        return
    request, plan = request_of(trigger, {})
    for name in trigger.from_flow:
        if name in trigger.inputs:
            raise Refusal(f"Input {quote(name)} is given both a value and the flow's own. Give it one.")
    check_fixed_inputs(trigger, request, plan)
    if trigger.kind == Trigger.Kind.FORM:
        # Or a colleague would be the first to find that a connection is missing, and could not be told which.
        check_family_ready(plan, services_of(request, trigger.flow.workspace), request.caps)
