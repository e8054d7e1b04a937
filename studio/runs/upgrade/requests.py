"""Works out a stored call's request again, proves it by the old key, and asks today's code for the new one."""

import json
import os
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial
from typing import Any

from graph.batches import Batch, batch_plan
from graph.plan import Plan, PlanNode
from graph.validator import draft_plan
from graph.values import MISSING
from runtime.calls.results import Sort
from runtime.calls.reuse import request_key
from runtime.catalogue import catalogue
from runtime.connections import Connection, Models, environment_connection
from runtime.errors import StepError
from runtime.models.reasoning import split_reasoning
from runtime.secrets import Secret, Secrets, environment_secrets
from runtime.services import Services
from runtime.step import Step
from runtime.steps.llm import Llm
from runtime.steps.subflow import Subflow
from studio.runs.upgrade import old_keys
from studio.runs.upgrade.scopes import RunValues, Scope, finished, kind_of
from studio.runs.upgrade.tables import Tables

PLANS_KEPT = 32
# A step whose model is in no list must not cost a search of the whole price table for each of its items.
MOST_MISSES = 3


@dataclass(frozen=True)
class Request:
    step: Step
    key: str
    sort: Sort
    model: str = ""
    connection: str = ""
    is_as_today: bool = True
    """A run that began now would pick the same model, or the same version of the child flow."""


class Studio:
    """What the runs of all workspaces need from outside their own records."""

    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        self.plan = lru_cache(PLANS_KEPT)(self._plan)
        self.services = cache(self._services)
        models = tables.rows("connections.StoredConnection").values_list("default_model", flat=True)
        self.likely_models = list(filter(None, {os.environ.get("LOOPSTUDIO_MODEL", "").strip(), *models}))

    def plan_of_run(self, version: int, batch: dict[str, Any]) -> Plan:
        return batch_plan(self.plan(version), Batch(**batch), catalogue()) if batch else self.plan(version)

    def _plan(self, version: int) -> Plan:
        """Also of a flow that today's checks refuse, since its calls are wanted once it has been fixed."""
        document = self._tables.rows("flows.FlowVersion", pk=version).values_list("document", flat=True).get()
        return draft_plan(document, catalogue())[0]

    def _services(self, workspace: int) -> Services:
        """As a run would get them, but without any key or secret's value."""

        def rows(model: str) -> Any:
            return self._tables.rows(model, workspace=workspace)

        async def plan_of(version: int) -> Plan:
            return self.plan(version)

        stored = rows("connections.StoredConnection").order_by("created_at", "id")
        named = {
            name: Connection(name, address, model=model or None)
            for name, address, model in stored.values_list("name", "base_url", "default_model")
        }
        environment = environment_connection()
        default = environment if environment and not environment.defect else next(iter(named.values()), environment)
        secrets = [*environment_secrets(), *rows("secrets.StoredSecret").values_list("name", flat=True)]
        published = rows("flows.Flow").filter(deleted_at=None).exclude(published=None).order_by("-created_at")
        flows = published.values_list("pk", "name", "published")
        return Services(
            Models(default, named),
            Secrets({name: Secret(name, "") for name in secrets}),
            {reference: version for pk, name, version in flows for reference in (name, str(pk))},
            plan_of=plan_of,
        )


class Requests:
    """Those of one run."""

    def __init__(self, studio: Studio, run: RunValues, flow: str) -> None:
        self._studio, self._run, self._flow = studio, run, flow
        self._upstream: defaultdict[str, dict[str, str]] = defaultdict(dict)
        self._misses: defaultdict[str, int] = defaultdict(int)

    def proved(self, node: PlanNode, scope: Scope, old_key: str, child_version: int | None = None) -> Request | None:
        step, services = scope.settled(node), self._run.services
        if isinstance(step, Llm):
            return self._of_model(node, scope, step, old_key)
        if isinstance(step, Subflow) and child_version:
            fingerprint, is_as_today = (
                [[child_version, step.inputs], None],
                services.flows.get(step.flow) == child_version,
            )
            services = replace(services, flows={**services.flows, step.flow: child_version})
        else:
            fingerprint, is_as_today = self._old_fingerprint(node, scope, step), True
        if old_keys.call_key(node.id, scope.identities, fingerprint) != old_key:
            return None
        return replace(self._request(node, scope, step, services), is_as_today=is_as_today)

    def in_flight(self, node: PlanNode, scope: Scope) -> Request:
        """Of a call that left no key to prove it by."""
        return self._request(node, scope, scope.settled(node), self._run.services)

    def _request(self, node: PlanNode, scope: Scope, step: Step, services: Services) -> Request:
        sort, request = finished(step.request(self._run.attempt(node, scope, services)))
        return Request(step, request_key(self._flow, step.info.name, request), sort)

    def _old_fingerprint(self, node: PlanNode, scope: Scope, step: Step) -> Any:
        if kind_of(node) not in old_keys.SETTINGS:
            return step.fingerprint(self._run.services)
        if kind_of(node) != "ask":
            return _old_settings(step)
        known = self._upstream[node.id]
        upstream = old_keys.upstream_digests(self._run.plan, node, scope.lookup(node), scope.inputs(), known)
        return [_old_settings(step), upstream]

    def _of_model(self, node: PlanNode, scope: Scope, step: Llm, old_key: str) -> Request | None:
        model = self._model_behind(old_key, node, scope, step)
        if model is None:
            return None
        services = self._run.services
        today = services.models.named.get(step.connection) if step.connection else services.models.default
        is_as_today = bool(step.model or (today and today.model == model))
        # Where the default has changed, the default connection may have been another too.
        name = step.connection or (today.name if today and is_as_today else "")
        then = Connection(name, "https://models.invalid", model=model)
        request = self._request(node, scope, step, replace(services, models=Models(then, {name: then})))
        return replace(request, model=model, connection=name, is_as_today=is_as_today)

    def _model_behind(self, old_key: str, node: PlanNode, scope: Scope, step: Llm) -> str | None:
        """The default model of that day was not stored, so candidates are tried against the key."""
        among = partial(old_keys.model_behind, old_key, node.id, scope.identities, _old_settings(step))
        if step.model:
            return among([step.model])
        model = among(self._studio.likely_models)
        if model is None and self._misses[node.id] < MOST_MISSES:
            if model := among(_priced_models()):
                self._studio.likely_models.append(model)
            else:
                self._misses[node.id] += 1
        return model


def _old_settings(step: Step) -> dict[str, Any]:
    settings = step.model_dump(by_alias=True, exclude_none=True)
    return {name: settings[name] for name in old_keys.SETTINGS[step.info.name] if name in settings}


@cache
def _priced_models() -> list[str]:
    from genai_prices.data import providers

    models = [model for provider in providers for model in provider.models]
    clauses = [clause for model in models for clause in getattr(model.match, "or_", [model.match])]
    return sorted({model.id for model in models} | {clause.equals for clause in clauses if hasattr(clause, "equals")})


def without_reasoning(step: Step, output: Any) -> Any:
    """Release 0.1.0 left a model's reasoning in its answer. Gives MISSING if no usable answer is left."""
    if not (isinstance(step, Llm) and isinstance(output, str)):
        return output
    answer = split_reasoning(output, step.prompt)[1]
    if step.answer_schema is None:
        return answer.rstrip() or MISSING
    if answer == output.lstrip():
        return output
    from runtime.models.schemas import compile_schema

    try:
        return compile_schema(json.dumps(step.answer_schema)).read(answer) if answer else MISSING
    except StepError:
        return MISSING
