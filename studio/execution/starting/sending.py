"""The requests of a flow that may change something elsewhere, so that people are warned before they are sent."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from rest_framework import serializers

from graph.names import viewpoints
from graph.plan import Plan, PlanNode
from graph.problems import Refusal
from graph.values import quote
from runtime.calls.results import Sort
from runtime.services import Services
from runtime.step import Step
from runtime.steps.email import Email
from runtime.steps.http import Http
from runtime.steps.subflow import Subflow
from studio.execution.starting.run_requests import plan_of_version
from studio.runs.models import Run
from studio.runs.outline import outline_of

BEFORE_MAIL = "before_mail"
"""In a child run's `within`: its parent may mail after it."""


@dataclass(frozen=True)
class Mailing:
    sender: str | None
    per_minute: int | None
    count: int | None = None
    is_exact: bool = False

    def __str__(self) -> str:
        mails = "mail" if self.count is None else f"{self.count:,} mail{'s' * (self.count != 1)}"
        return f"{'sends' if self.is_exact else 'may send'} {mails}{f' from {self.sender}' if self.sender else ''}"


@dataclass(frozen=True)
class Change:
    node: str
    """The step of this flow that sends the request, or that runs the flow that does."""
    title: str
    method: str | None
    url: str | None
    flow: str | None = None
    kind: str | None = None
    mail: Mailing | None = None

    @property
    def warning(self) -> str:
        if self.mail:
            return f"Warning: step {quote(self.node)} {self.mail}."
        if self.kind:
            return f"Warning: step {quote(self.node)} may change something elsewhere."
        sent = f"{self.method or 'any request'} to {self.url}" if self.url else "any request, through the flow it picks"
        return f"Warning: step {quote(self.node)} may send {sent}."


class MailingSerializer(serializers.Serializer[Any]):
    sender = serializers.CharField(allow_null=True, help_text="null if the workspace has no mail connection")
    per_minute = serializers.IntegerField(allow_null=True)
    count = serializers.IntegerField(allow_null=True, help_text="The most that it sends, if a dry run can tell")
    is_exact = serializers.BooleanField(help_text="None of them depends on an answer that is still to come")


class ChangeSerializer(serializers.Serializer[Any]):
    node = serializers.CharField()
    title = serializers.CharField()
    method = serializers.CharField(allow_null=True, help_text="null if it is only known as the step runs")
    url = serializers.CharField(allow_null=True, help_text="As written; null if the step picks a flow as it runs")
    flow = serializers.CharField(allow_null=True, help_text="The child flow that sends it")
    kind = serializers.CharField(allow_null=True, help_text="The title of an installed kind that has an effect")
    mail = MailingSerializer(allow_null=True, help_text="Set if the step sends mail")


def changes(plan: Plan, services: Services) -> list[Change]:
    """Every effect but a question that running the plan may have, judged on the settings as written."""
    return [change for node in _running(plan) for change in _sent_by(node, services, set())]


def _running(plan: Plan) -> Iterator[PlanNode]:
    return (inner for node in plan.top.nodes if node.reachable for inner in node.walk() if inner.reachable)


def _sent_by(node: PlanNode, services: Services, seen: set[int]) -> Iterator[Change]:
    step = node.settings
    if not (isinstance(step, Step) and step.recorded and Sort.EFFECT in step.sort_at(node)):
        return
    if isinstance(step, Http):
        method = step.method_at(node)
        yield Change(node.id, node.title, None if "{{" in method else method.upper(), step.url)
    elif isinstance(step, Email):
        if not services.trial:
            sender, pace = (services.mail.sender, services.mail.messages_per_minute) if services.mail else (None, None)
            yield Change(node.id, node.title, None, None, mail=Mailing(sender, pace))
    elif not step.defers:
        yield Change(node.id, node.title, None, None, kind=step.info.title)
    elif isinstance(step, Subflow) and "{{" in step.flow:
        yield Change(node.id, node.title, None, None)
    elif isinstance(step, Subflow) and (version := services.flows.get(step.flow)) and version not in seen:
        seen.add(version)
        child = plan_of_version(version)
        for inner in _running(child):
            for change in _sent_by(inner, services, seen):
                yield replace(change, node=node.id, title=node.title, flow=change.flow or child.name)


def steps_before_mail(run: Run, plan: Plan, services: Services) -> frozenset[str]:
    """The questions and the child flows after which a mail may be sent."""
    # The plan of a trial of one step has lost the wires after that step.
    plan = outline_of(run) if run.target else plan
    deferring = [node for node in plan.nodes.values() if getattr(node.settings, "defers", False)]
    if run.within.get(BEFORE_MAIL) or not deferring:
        return frozenset(node.id for node in deferring)
    before = {each for node in plan.running() if _may_mail(node, services, set()) for each in _upstream(plan, node)}
    return frozenset(node.id for node in deferring if node in before)


def _upstream(plan: Plan, node: PlanNode) -> Iterator[PlanNode]:
    for view in viewpoints(plan, node):
        yield from (inner for each in view.level.among(view.upstream) for inner in each.walk())


def _may_mail(node: PlanNode, services: Services, seen: set[int]) -> bool:
    step = node.settings
    if not isinstance(step, Subflow):
        return node.is_a(Email)
    if "{{" in step.flow:
        return services.mail is not None
    if (version := services.flows.get(step.flow)) is None or version in seen:
        return False
    seen.add(version)
    try:
        return any(_may_mail(inner, services, seen) for inner in plan_of_version(version).running())
    except Refusal:
        return False
