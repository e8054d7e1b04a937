"""Whom a question is for."""

import uuid

from django.contrib.auth.models import User

from graph.plan import Plan
from graph.problems import Refusal
from graph.values import quote
from runtime.errors import StepError
from runtime.steps.ask import Ask as AskStep
from studio.asks.models import Ask
from studio.workspaces.access import may
from studio.workspaces.people import person_named


def check_assignees(plan: Plan, workspace_id: int) -> None:
    """Those that are written out, so that no drafts are paid for which nobody could be asked about."""
    for node in plan.nodes.values():
        runs = all(member.reachable for member in (node, *plan.loops_around(node)))
        name = (node.settings.assignee or "").strip() if runs and isinstance(node.settings, AskStep) else ""
        if name and "{{" not in name and (fault := _fault(name, person_named(name), workspace_id)):
            raise Refusal(f"Step {quote(node.id)} cannot run. {fault}")


def assignee_in_run(name: str, run_id: uuid.UUID, workspace_id: int) -> User:
    """Throughout a run a name means one person, even if it has since passed to another."""
    earlier = Ask.objects.filter(run=run_id, assignee=name).exclude(assigned_to=None).order_by()
    person = User.objects.filter(pk__in=earlier.values("assigned_to")[:1]).first() or person_named(name)
    if fault := _fault(name, person, workspace_id):
        raise StepError(fault, cause="the assignee cannot answer", retry=False)
    assert person
    return person


def _fault(name: str, person: User | None, workspace_id: int) -> str | None:
    if person and may(person, "answer", workspace_id):
        return None
    return (
        f"The assignee {quote(name)} is not an active reviewer or editor of this workspace. "
        "Write the username of one, or give this person that role under Share."
    )
