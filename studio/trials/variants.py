"""Other models or wordings of a Model step, which are kept beside the draft and tried on the sample side by side.

Each is an ordinary trial of the draft with the step's settings replaced, and all go at once. If calls come before the
step, one more trial makes those first. The others take its results as a retry would, and never make such a call.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from django.db import transaction

from graph.plan import Plan, PlanNode
from graph.problems import Conflict, Refusal
from graph.validator import draft_plan
from graph.values import quote
from runtime.catalogue import catalogue
from runtime.services import Trial
from runtime.steps.llm import Llm
from runtime.steps.subflow import Subflow
from runtime.target import Target, leading_to
from runtime.usage import Caps
from studio.execution import lifecycle
from studio.execution.services import services_for
from studio.execution.starting import checks, estimates
from studio.execution.starting.retrying import is_call
from studio.execution.starting.run_requests import RunRequest, record
from studio.execution.starting.savings import FEW_CALLS, FEW_DOLLARS
from studio.execution.starting.sending import Change, changes
from studio.flows.models import Flow
from studio.runs.models import Run
from studio.runs.models.run import BEFORE_VARIANTS
from studio.trials.launching import trial_request

LETTERS = "ABCD"
AS_IT_STANDS = LETTERS[0]
SETTINGS = ("connection", "model", "prompt", "instructions", "temperature", "reasoning_effort", "rows_per_call")

Settings = Mapping[str, Any]
"""Some of `SETTINGS`. None takes the step's own away."""


@dataclass(frozen=True)
class Variant:
    letter: str
    changes: Settings
    """Only what differs from the step, so that it follows the step's other edits."""
    run: str | None = None
    """The id of its latest trial."""
    refusal: str | None = None
    """Why it had no trial when the others last did."""


def variants_of(flow: Flow, node: str) -> list[Variant]:
    kept = {AS_IT_STANDS: {"changes": {}}} | flow.variants.get(node, {})
    return [Variant(letter, **kept[letter]) for letter in sorted(kept)]


def can_vary(node: PlanNode) -> bool:
    return node.is_a(Llm) and node.parent is not None


def settings_in(document: Any, node: str) -> dict[str, Any]:
    config = next(each.get("config") or {} for each in document["nodes"] if each["id"] == node)
    return {name: None if config.get(name) == "" else config.get(name) for name in SETTINGS}


def with_settings(document: Any, node: str, settings: Settings) -> Any:
    def changed(step: Any) -> Any:
        config = {**(step.get("config") or {}), **settings}
        return step | {"config": {name: value for name, value in config.items() if settings.get(name, "") is not None}}

    return document | {"nodes": [changed(each) if each["id"] == node else each for each in document["nodes"]]}


def settings_to_use(variant: Variant, tried: Settings, step: Settings, variants: list[Variant]) -> Settings:
    """Its own changes, and what it was tried with where the step has taken another variant's. Other edits stay."""
    taken = {name for other in variants for name, value in other.changes.items() if step[name] == value}
    return {name: tried[name] for name in taken} | dict(variant.changes)


def varied_step(plan: Plan, node: str) -> PlanNode:
    if node not in plan.nodes or not can_vary(plan.nodes[node]):
        raise Refusal(f"The flow has no Model step {quote(node)} inside a loop. Only such a step can have variants.")
    return plan.nodes[node]


@transaction.atomic
def save_variant(flow: Flow, node: str, letter: str | None, given: Settings) -> Variant:
    """Without a letter it is a new one."""
    _hold(flow)
    plan, known = draft_plan(flow.draft, catalogue())
    varied_step(plan, node)
    own, kept = settings_in(flow.draft, node), {each.letter: each for each in variants_of(flow, node)}
    differing = {name: new for name, value in given.items() if (new := None if value == "" else value) != own[name]}
    if not differing:
        raise Refusal("This is the same as the step. Choose another model, or change the wording.")
    if twin := next((each for each in kept.values() if each.changes == differing and each.letter != letter), None):
        raise Refusal(f"This is the same as variant {twin.letter}.")
    problems = draft_plan(with_settings(flow.draft, node, differing), catalogue())[1]
    if added := [each for each in problems if each.severity == "error" and each not in known]:
        raise Refusal.because_of(added)
    if letter is None:
        letter = next((each for each in LETTERS if each not in kept), None)
        if letter is None:
            raise Refusal(f"A step can have {len(LETTERS)} variants, itself included. Remove one first.")
    elif _existing(flow, node, letter).changes == differing:
        return kept[letter]
    else:
        _stop(flow, kept[letter])
    kept[letter] = Variant(letter, differing)
    _keep(flow, node, list(kept.values()))
    return kept[letter]


@transaction.atomic
def remove_variant(flow: Flow, node: str, letter: str) -> None:
    _hold(flow)
    _stop(flow, _existing(flow, node, letter))
    _keep(flow, node, [each for each in variants_of(flow, node) if each.letter != letter])


def _hold(flow: Flow) -> None:
    flow.lock()
    flow.refresh_from_db(fields=["draft", "variants"])


def _existing(flow: Flow, node: str, letter: str) -> Variant:
    if found := next((each for each in variants_of(flow, node)[1:] if each.letter == letter), None):
        return found
    raise Refusal(f"The step has no variant {letter}. Someone may have removed it.")


def _stop(flow: Flow, variant: Variant) -> None:
    """Nobody would see the rest of its answers."""
    for run in flow.runs.filter(pk=variant.run).values_list("pk", flat=True) if variant.run else ():
        lifecycle.cancel_if_unfinished(run)


def _keep(flow: Flow, node: str, variants: list[Variant]) -> None:
    kept = {each.letter: {"changes": each.changes, "run": each.run, "refusal": each.refusal} for each in variants}
    flow.keep_variants(node, kept)


class VariantTrials:
    """The trials that one press of Try variants starts. Raises Refusal if none of them could run."""

    def __init__(self, flow: Flow, node: str, inputs: dict[str, Any], caps: Caps) -> None:
        self._flow, self._node, self._variants = flow, node, variants_of(flow, node)
        self._services = replace(services_for(flow.workspace), trial=Trial())
        self._trials: dict[str, tuple[RunRequest, Plan]] = {}
        self._refusals: dict[str, Refusal] = {}
        plan = draft_plan(flow.draft, catalogue())[0]
        step = varied_step(plan, node)
        _refuse_if_other_calls_depend_on(step, plan)
        if any(is_call(plan.nodes[each]) for each in leading_to(plan, step) - {node}):
            target = Target(node, on_sample=True, before=True)
            self._trials[BEFORE_VARIANTS] = trial_request(flow, inputs, caps, target)
        asked: list[tuple[Any, str]] = []
        for variant in self._variants:
            try:
                document = with_settings(flow.draft, node, variant.changes)
                request, plan = trial_request(flow, inputs, caps, Target(node, on_sample=True), document=document)
                checks.check(replace(request, caps=Caps()), plan, flow.workspace)
                settings = plan.nodes[node].settings
                assert isinstance(settings, Llm)
                fingerprint = settings.fingerprint(self._services)
                # Side by side, two trials that send the same requests would both pay for them.
                if twin := next((letter for other, letter in asked if other == fingerprint), None):
                    raise Refusal(f"It now asks the same as {twin}, so it was left out.")
                asked.append((fingerprint, variant.letter))
                self._trials[variant.letter] = request, plan
            except Conflict:
                raise
            except Refusal as refusal:
                self._refusals[variant.letter] = refusal
        self._refuse_if_none_is_left()

    def _refuse_if_none_is_left(self) -> None:
        if len(self._refusals) == len(self._variants):
            raise self._refusals[AS_IT_STANDS]

    @property
    def _first(self) -> tuple[RunRequest, Plan]:
        return next(iter(self._trials.values()))

    def changes(self) -> list[Change]:
        return changes(self._first[1], self._services)

    def dry_run(self) -> dict[str, Any]:
        """Of them all together. Each variant's own includes the calls before the step, which are made only once."""
        each = {letter: estimates.of_request(*trial, self._flow) for letter, trial in self._trials.items()}
        before = each.pop(BEFORE_VARIANTS, None)
        first = next(iter(each.values()))
        own = [step for dry_run in each.values() for step in dry_run["steps"] if step["node"] == self._node]
        sums = {name: _sum([step[name] for step in own]) for name in ("reused", "shared", "calls", "possible")}
        steps = [step | sums if step["node"] == self._node else step for step in first["steps"]]
        shared = before["estimate"] if before else None
        unmeasured = any(not dry_run["estimate"] and _calls(dry_run, self._node) for dry_run in each.values())
        estimate = _together([dry_run["estimate"] for dry_run in each.values()], shared, is_least=unmeasured)
        is_large = (
            any(dry_run["is_large"] for dry_run in each.values())
            or sum(step["calls"] + (step["possible"] or 0) for step in steps) > FEW_CALLS
            or (estimate is not None and (estimate["cost"] or 0) > FEW_DOLLARS)
        )
        return first | {
            "reused": sum(step["reused"] for step in steps),
            "calls": {step["node"]: step["calls"] for step in steps if step["calls"]},
            "steps": steps,
            "estimate": estimate,
            "is_large": is_large,
        }

    def start(self, user: Any, revision: int | None) -> list[Variant]:
        for letter, (request, plan) in list(self._trials.items()):
            try:
                checks.check_family_ready(plan, self._services, request.caps)
            except Refusal as refusal:
                if letter == BEFORE_VARIANTS:
                    raise
                self._refusals[letter] = refusal
                del self._trials[letter]
        self._refuse_if_none_is_left()
        requests, flow, runs = dict(self._with_shares_of_the_caps()), self._flow, dict[str, Run]()
        with transaction.atomic():
            _hold(flow)
            flow.check_revision(revision)
            if [each.changes for each in variants_of(flow, self._node)] != [each.changes for each in self._variants]:
                raise Refusal("The variants have just been changed elsewhere, so none was tried. Try again.")
            for letter, request in requests.items():
                before, first = letter == BEFORE_VARIANTS, next(iter(runs.values()), None)
                target = Target(self._node, on_sample=True, before=before, alone=not before)
                name = f"Before the variants of {self._node}" if before else f"Variant {letter} of {self._node}"
                labelled = replace(request, target=target, name=name, variant=letter, first_of_set=first)
                runs[letter] = record(labelled, flow, user=user)
            refusals = {letter: str(each) for letter, each in self._refusals.items()}
            ids = {letter: str(run.pk) for letter, run in runs.items()}
            tried = [replace(v, run=ids.get(v.letter), refusal=refusals.get(v.letter)) for v in self._variants]
            _keep(flow, self._node, tried)
        return tried

    def _with_shares_of_the_caps(self) -> Iterator[tuple[str, RunRequest]]:
        """A run keeps only its own cap, so the trials that have something to pay for divide the set's between them."""
        caps = self._first[0].caps
        paying = [letter for letter in self._trials if caps != Caps() and self._may_spend(letter)] or list(self._trials)
        for letter, (request, _) in self._trials.items():
            tokens, cost = 0, 0.0
            if letter in paying:
                # The shares of the tokens add up to the cap exactly.
                tokens = ((caps.max_tokens or 0) + paying.index(letter)) // len(paying)
                cost = (caps.max_cost or 0) / len(paying)
            yield letter, replace(request, caps=Caps(caps.max_tokens and tokens, caps.max_cost and cost))

    def _may_spend(self, letter: str) -> bool:
        request, plan = self._trials[letter]
        forecast = checks.forecast(request, plan, self._flow)
        called = {*+forecast.calls, *+forecast.possible, *forecast.uncounted}
        if letter != BEFORE_VARIANTS:
            return self._node in called
        return any(plan.nodes[each].is_a(Llm) or plan.nodes[each].is_a(Subflow) for each in called)


def _refuse_if_other_calls_depend_on(step: PlanNode, plan: Plan) -> None:
    for loop in (each for each in plan.loops_around(step) if each.until):
        if other := next((each for each in loop.walk() if is_call(each) and each is not step), None):
            raise Refusal(
                f"{quote(loop.title)} repeats until a condition holds, so each variant would also run "
                f"{quote(other.title)}. Edit the step and try the flow instead."
            )


def _calls(dry_run: dict[str, Any], node: str) -> bool:
    return any(step["node"] == node and (step["calls"] or step["possible"] != 0) for step in dry_run["steps"])


def _sum(numbers: list[Any]) -> Any:
    return None if None in numbers else sum(numbers)


def _together(each: list[Any], shared: Any, *, is_least: bool) -> dict[str, Any] | None:
    """Of the variants' estimates, each of which holds the `shared` one. A range would need their covariance."""
    if not (known := [estimate for estimate in each if estimate]):
        return None

    def total(name: str) -> Any:
        summed = _sum([estimate[name] for estimate in known])
        return summed and max(0, summed - (len(known) - 1) * ((shared and shared[name]) or 0))

    return dict.fromkeys(known[0]) | {
        "cost": total("cost"),
        "tokens": total("tokens"),
        "seconds": max(estimate["seconds"] for estimate in known),
        "batch_hours": 0,
        "has_flex": False,
        "is_least": is_least or any(estimate["is_least"] for estimate in known),
    }
