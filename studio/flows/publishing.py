"""Publishing a draft, which first asks if that would break whatever runs the published version."""

from collections.abc import Collection, Iterator, Mapping
from itertools import chain
from typing import Any

from django.db import transaction

from graph.fields import GivenFile
from graph.inputs import WANTED, Input
from graph.problems import Conflict
from graph.validator import check_fields, compile_plan, draft_plan
from graph.values import quote
from runtime.catalogue import catalogue
from studio.flows import callers
from studio.flows.models import Flow, FlowVersion

MOST_BREAKS = 20

Inputs = Mapping[str, Input]


@transaction.atomic
def publish(
    flow: Flow, files: Mapping[str, GivenFile], *, revision: int | None = None, force: bool = False
) -> FlowVersion:
    """Raises Conflict, whose `breaks` has a sentence for each thing that would stop working as it does."""
    flow.lock()
    flow.check_revision(revision)
    plan = compile_plan(flow.draft, catalogue())
    check_fields(plan, files)
    rival = _losing_its_name(flow)
    if not force and (breaks := [*dict.fromkeys(_breaks(flow, plan.inputs, rival))][:MOST_BREAKS]):
        raise Conflict(" ".join([*breaks, 'To publish anyway, give --force (in the API, "force").']), breaks=breaks)
    if rival:
        callers.take_name(flow, rival)
    return flow.publish()


def _losing_its_name(flow: Flow) -> Flow | None:
    """A name goes to the oldest flow that is still called so."""
    holder = callers.holder_of(flow.workspace, flow.name)
    keeps_it = holder is None or (holder.name == flow.name and holder.created_at <= flow.created_at)
    return None if keeps_it else holder


def _breaks(flow: Flow, after: Inputs, rival: Flow | None) -> Iterator[str]:
    for caller, _ in callers.steps_naming(flow.workspace, [flow.name]) if rival else ():
        other = f"the one that is now called {quote(rival.name)}" if rival and rival.name != flow.name else "the other"
        yield f"A step of {quote(caller.name)} runs {quote(flow.name)}, and would run this flow in place of {other}."
    before = draft_plan(flow.published.document, catalogue())[0].inputs if flow.published else after
    if before == after:
        return
    attached: dict[str, Any] = {name: [] for name in flow.attachments.values_list("input", flat=True) if name in after}
    for trigger in flow.triggers.filter(enabled=True):
        if trigger.kind == trigger.Kind.SCHEDULE:
            subject, faults = f"The schedule {quote(trigger.cron)}", _faults(before, after, attached | trigger.inputs)
        elif trigger.kind == trigger.Kind.FORM:
            given = {name: rows for name, rows in attached.items() if name in trigger.from_flow} | trigger.inputs
            fixed = {name: wanted for name, wanted in after.items() if name in given or name in trigger.from_flow}
            gone = {name: None for name in trigger.from_flow if name not in after}
            new = (quote(name) for name in trigger.undecided(after) if name not in before)
            closing = (f"would be closed until you choose whether it asks for the new input {name}" for name in new)
            subject, faults = "A form", chain(_faults(before, fixed, given | gone), closing)
        else:
            subject, faults = "A webhook", _faults(before, after, trigger.inputs, unseen=before)
        yield from (f"{subject} {fault}." for fault in faults)
    for caller, step in callers.steps_running(flow):
        given = step.get("inputs", {})
        faults = _faults(before, after, given) if isinstance(given, dict) else _faults(before, after, {}, before)
        yield from (f"A step of {quote(caller.name)} {fault}." for fault in faults)


def _faults(before: Inputs, after: Inputs, given: Mapping[str, Any], unseen: Collection[str] = ()) -> Iterator[str]:
    """What is newly wrong with the inputs that something gives. It may also give the `unseen` ones, as they were."""
    for name in [name for name in before if name in given or name in unseen]:
        gives = "gives" if name in given else "may give"
        if name not in after:
            yield f"{gives} the input {quote(name)}, which the flow would no longer take"
        elif after[name].type not in ("any", before[name].type) and not _fits(given, name, after[name]):
            yield f"{gives} the input {quote(name)}, which would now have to be {WANTED[after[name].type]}"
    for name, wanted in after.items():
        was_needed = name in before and not before[name].has_default
        if name not in given and not wanted.has_default and not was_needed:
            yield f"{'may' if unseen else 'does'} not give the input {quote(name)}, which would now be needed"


def _fits(given: Mapping[str, Any], name: str, wanted: Input) -> bool:
    """What an expression gives is not known here."""
    if name not in given or "{{" in str(given[name]):
        return False
    try:
        wanted.convert(given[name])
    except ValueError:
        return False
    return True
