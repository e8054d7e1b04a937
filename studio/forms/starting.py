"""Checking what a person has entered in a form, and starting or retrying its run.

The flow's own refusals name its steps, connections and secrets. They go to the Triggers tab, and never to the person.
"""

import hashlib
import json
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from rest_framework.exceptions import PermissionDenied, Throttled

from graph.cells import Notation
from graph.cells.columns import bare_name
from graph.fields import FieldCheck, GivenFile
from graph.files import without_files
from graph.lengths import LoopLength
from graph.plan import Plan
from graph.problems import Conflict, Refusal
from graph.structural import LoopSettings
from graph.values import check_json, quote
from graph.wording import some_of
from runtime.datasets.indexed import indexed
from runtime.usage import Caps
from studio.execution.starting import checks, estimates
from studio.execution.starting.duplicates import KeyReused
from studio.execution.starting.extrapolation import BATCH_HOURS
from studio.execution.starting.run_requests import RunRequest, TriggerEvent, plan_of_run, record
from studio.execution.starting.sending import changes
from studio.forms.access import Job, contact_for, job_like, why_closed
from studio.forms.fields import Field, fields_of
from studio.forms.files import KeptFile, Match, kept_file, matched_rows, matches_for
from studio.forms.notation import Clash, in_one_notation
from studio.runs.models import MOVING, Run, Status
from studio.triggers.events import check_fixed_inputs, note_fault, request_of
from studio.triggers.models import Trigger

MOST_GOING = 3
CHANGED = "The form has changed since you opened it. Look it over, and start again."
SENT_MEANWHILE = "Nothing was started, since you have run the same from another page meanwhile."
WANTED = {
    "text": "text",
    "number": "a number, written like 1250 or 1.25",
    "boolean": "yes or no",
    "object": "a JSON object",
}


class NotSetUp(Refusal):
    def __init__(self, form: Trigger) -> None:
        super().__init__(f"This form cannot run just now, because of how it is set up. Tell {contact_for(form)}.")


@contextmanager
def told_to_editors(form: Trigger) -> Iterator[None]:
    try:
        yield
    except Conflict:
        raise
    except Refusal as refusal:
        note_fault(form, str(refusal))
        raise NotSetUp(form) from None


def opened(form: Trigger) -> tuple[RunRequest, Plan, list[Field]]:
    """The request with what the trigger fixes, and the fields for the rest."""
    with told_to_editors(form):
        request, plan = request_of(form, {})
        check_fixed_inputs(form, request, plan)
        return request, plan, fields_of(form, plan)


@dataclass(frozen=True)
class Problem:
    field: str | None
    message: str


@dataclass
class Entries:
    """A filled-in form. Its request holds the person's inputs only if there are no problems."""

    request: RunRequest
    plan: Plan
    problems: list[Problem] = field(default_factory=list)
    matches: dict[str, list[Match]] = field(default_factory=dict)
    digest: str = ""
    """Of the rows and the values as the flow gets them, whatever the files are called."""
    sends: bool = False


class _Unfinished(Exception):
    def __init__(self, job: Job) -> None:
        self.job = job


def checked_entries(form: Trigger, user: Any, given: Mapping[str, Any]) -> Entries:
    """`given` is a checked `FormEntriesSerializer`."""
    _refuse_if_closed(form)
    assert form.flow.published
    if given.get("version", form.flow.published.number) != form.flow.published.number:
        raise Conflict(CHANGED)
    request, plan, fields = opened(form)
    entries, values, sent = Entries(request, plan), without_files(given.get("inputs", {})), given.get("files", {})
    lists = {each.name: each for each in fields if each.type == "list"}
    others = {each.name: each for each in fields if each.type != "list"}
    for name in (values.keys() - others.keys()) | (sent.keys() - lists.keys()):
        known = lists.get(name) or others.get(name)
        takes = f"{known.label} takes {'a file' if name in lists else 'a value, and no file'}." if known else ""
        entries.problems.append(Problem(name if known else None, takes or f"This form has no field {quote(name)}."))
    files: dict[str, KeptFile] = {}
    for name, each in lists.items():
        with _noting(entries, name):
            if name in sent:
                files[name] = kept_file(form, user, sent[name]["key"])
                _check_file(entries, each, files[name], sent[name].get("columns", {}))
            elif each.required:
                raise Refusal(f"{each.label} needs a file.")
    if not entries.problems:
        entries.problems += _lacking_in_all(entries.matches, files)
    own_sources = {name: file.source for name, file in files.items()}
    sources, typed_in = {**request.sources, **own_sources}, checks.typed_notation(replace(request, sources=own_sources))
    # A fixed "1.085" is the author's number, whatever the person's file is like.
    inputs = {name: plan.inputs[name].convert(value) for name, value in request.inputs.items()}
    for name, each in others.items():
        with _noting(entries, name):
            if name in values:
                inputs[name] = _converted(plan, each, values[name], typed_in)
            elif each.required:
                raise Refusal(f"{each.label} needs a value.")
    if not entries.problems:
        for name, file in files.items():
            inputs[name], sources[name] = matched_rows(form.workspace_id, lists[name], file, entries.matches[name])
        entries.request = replace(
            request, inputs=inputs, sources=sources, entered=[*lists, *others], runner=f"{form.pk} {user.pk}"
        )
        own = [inputs.get(name, plan.inputs[name].default) for name in others]
        entries.digest = _digest([own, {name: indexed(inputs[name]).digest for name in files}])
        _check_together(form, entries, [*files, *values], files)
    return entries


def _check_together(form: Trigger, entries: Entries, given: list[str], files: Mapping[str, KeptFile]) -> None:
    request, plan = entries.request, entries.plan
    try:
        entries.request = replace(request, sources=in_one_notation(form, request, plan, given))
    except Clash as clash:
        entries.problems.append(Problem(clash.field, str(clash)))
        return
    with _noting(entries, None), told_to_editors(form):
        try:
            checks.check(entries.request, plan, form.workspace)
            entries.sends = bool(changes(plan, checks.services_of(request, form.workspace)))
        except Refusal:
            entries.problems += _lacking_inside(plan, request.inputs, files)
            if not entries.problems:
                raise


def _lacking_in_all(matches: Mapping[str, list[Match]], files: Mapping[str, KeptFile]) -> Iterator[Problem]:
    """The columns that one of several joined lists must have, and that none has."""
    found = {(name, bare_name(each.needed.name)) for name, own in matches.items() for each in own if each.column}
    lacking: dict[tuple[str, ...], list[str]] = {}
    for needed in (each.needed for own in matches.values() for each in own):
        if needed.one_of and found.isdisjoint((name, bare_name(needed.name)) for name in needed.one_of):
            lacking.setdefault(tuple(name for name in needed.one_of if name in files), []).append(needed.name)
    for lists, columns in lacking.items():
        names, them = (
            " or ".join(files[name].source["name"] for name in lists),
            "them" if len(set(columns)) > 1 else "it",
        )
        message = f"No column in {names} is called {' or '.join(map(quote, dict.fromkeys(columns)))}."
        yield from (Problem(name, f"{message} Match {them} in the file that has {them}.") for name in lists)


def _lacking_inside(plan: Plan, inputs: Mapping[str, Any], files: Mapping[str, KeptFile]) -> Iterator[Problem]:
    """The keys that the flow reads of what a column holds, such as of an order's lines, and that a file lacks."""
    check = FieldCheck(plan, {name: GivenFile(name, inputs[name]) for name in files})
    check.problems()
    for name, file in files.items():
        own = (each for each in check.missing if each.holder.file == name and each.reading.is_certain)
        if keys := list(dict.fromkeys(quote(str(each.key)) for each in own)):
            lack = f"{file.source['name']} lacks {some_of(keys, len(keys))} in the entries inside its columns."
            yield Problem(name, f"{lack} Add {'them' if len(keys) > 1 else 'it'}, or use another file.")


@contextmanager
def _noting(entries: Entries, field: str | None) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        entries.problems.append(Problem(field, str(refusal)))


def _converted(plan: Plan, field: Field, value: Any, notation: Notation) -> Any:
    try:
        converted = plan.inputs[field.name].convert(value, notation)
        check_json(converted)
    except ValueError:
        raise Refusal(f"{field.label} should be {WANTED.get(field.type, 'plain JSON')}.") from None
    return converted


def _check_file(entries: Entries, field: Field, file: KeptFile, chosen: Mapping[str, str]) -> None:
    name = file.source["name"]
    if not (field.takes_sheets or file.has_documents):
        raise Refusal(f"{field.label} takes documents, such as PDFs or pictures, and {name} is a list.")
    matches = entries.matches[field.name] = matches_for(field, file.columns, chosen)
    if not file.length:
        raise Refusal(f"{name} has no rows.")
    if missing := [quote(each.needed.name) for each in matches if each.needed.required and not each.column]:
        one = len(missing) == 1
        advice = f"Match {'another column to it' if one else 'other columns to them'}, or use another file."
        raise Refusal(f"{name} lacks the column{'s' * (not one)} {some_of(missing, len(missing))}. {advice}")
    if (most := _most_rows(entries.plan, field.name, file.length)) is not None:
        raise Refusal(f"{name} has {file.length:,} rows, and this form takes {most:,} at most. Split the file.")


def _most_rows(plan: Plan, input: str, length: int) -> int | None:
    """The guard of a loop that goes through the file as it is, if the file is too long for it."""
    for node in plan.top.nodes:
        items, loop = node.templates.get("items"), node.settings
        if isinstance(loop, LoopSettings) and node.reachable and items and items.path == (input,):
            sizes = [node.config.get(key, getattr(loop, key)) for key in ("limit", "batch_size", "max_iterations")]
            limit, batch, most = sizes
            if not any(isinstance(size, str) for size in sizes) and LoopLength(length, limit, batch).iterations > most:
                return int(most * (batch or 1))
    return None


def estimate_for(form: Trigger, entries: Entries) -> dict[str, Any]:
    """The editors' estimate, without the steps and the addresses that it names."""
    request = entries.request
    with told_to_editors(form):
        whole = estimates.of_request(request, entries.plan, form.flow)
    figures, steps = whole["estimate"] or {}, whole["steps"]
    lists = [request.inputs[name] for name in entries.matches]
    return {
        "rows": sum(map(len, lists)) if lists else None,
        "calls": sum(step["calls"] + (step["possible"] or 0) for step in steps),
        "reused": sum(step["reused"] for step in steps),
        "is_least": figures.get("is_least") or any(step["possible"] is None for step in steps),
        **{name: figures.get(name) for name in ("cost", "tokens", "seconds")},
        "batch_hours": BATCH_HOURS
        * sum(step["tier"] == "batch" for step in steps if step["calls"] or step["possible"] != 0),
        "sends": list(_warnings(whole["changes"])),
        "cap_warning": _cap_warning(form, figures),
        "is_large": whole["is_large"],
    }


def _warnings(sent: list[dict[str, Any]]) -> Iterator[str]:
    if mails := [each["mail"] for each in sent if each.get("mail")]:
        counts = [each["count"] for each in mails]
        count = 0 if None in counts else sum(counts)
        about = "" if all(each["is_exact"] for each in mails) else "up to "
        what = f"{about}{count:,} mail{'s' * (count != 1)}" if count else "mail"
        yield f"This sends {what}, which cannot be taken back."
    if len(mails) < len(sent):
        yield "This sends your data to another service, and may change things there."


def _cap_warning(form: Trigger, figures: Mapping[str, Any]) -> str | None:
    pairs = (form.max_cost, figures.get("cost")), (form.max_tokens, figures.get("tokens"))
    if not any(cap is not None and likely is not None and likely > cap for cap, likely in pairs):
        return None
    advice = f"Use a shorter file, or ask {contact_for(form)} for a higher limit."
    return f"This will probably reach the form's spending limit, and pause before it is done. {advice}"


def start(form: Trigger, user: Any, given: Mapping[str, Any], key: str) -> Run:
    """A request that repeats a key gets the first one's run, also if the form has changed since.

    So does one with the entries of the person's unfinished run, as from a second tab.
    """
    entered = _digest([given.get("inputs", {}), given.get("files", {})])
    own_key = _digest([str(form.pk), user.pk, key or uuid.uuid4().hex])
    event = f"{form.kind} {own_key} {entered}"
    if first := Run.objects.filter(flow=form.flow_id, idempotency_key=own_key).first():
        if not first.trigger_event.startswith(event):
            raise KeyReused("This Idempotency-Key was used with other inputs. Send a new key.")
        return first
    entries = checked_entries(form, user, given)
    if entries.problems:
        raise Refusal(" ".join(each.message for each in entries.problems))
    version = form.flow.published
    assert version

    def claim() -> None:
        if _reloaded(form).flow.published_id != version.pk:
            raise Conflict(CHANGED)
        if earlier := job_like(form, user, entries.digest, sends=entries.sends):
            if not earlier.latest.has_ended:
                raise _Unfinished(earlier)
            if given.get("earlier", earlier.first.pk) != earlier.first.pk:
                raise Conflict(SENT_MEANWHILE, run=str(earlier.first.pk))
        _refuse_if_busy(form, user)

    request = replace(entries.request, idempotency_key=own_key)
    occasion = TriggerEvent(form.pk, f"{event} {entries.digest}", version, claim)
    try:
        run = record(request, form.flow, user=user, trigger_event=occasion)
    except _Unfinished as unfinished:
        return unfinished.job.first
    note_fault(form, "")
    return run


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def caps_left(run: Run) -> Caps | None:
    """What a person's retry may spend, so that retrying never raises a cap. None if that is nothing."""
    if run.caps.reached_by(run.usage):
        return None
    tokens = None if run.max_tokens is None else run.max_tokens - run.usage.total_tokens
    return Caps(tokens, None if run.max_cost is None else round(run.max_cost - (run.cost or 0), 10), lift_caps=True)


def can_retry(job: Job) -> bool:
    run = job.latest
    return run.has_ended and run.status != Status.SUCCEEDED and not why_closed(job.form) and bool(caps_left(run))


def retry(job: Job, user: Any) -> None:
    """With the version and the inputs of the job's latest run, so that what has succeeded stays as it is."""
    form, run = job.form, job.latest
    _refuse_if_closed(form)
    if not run.has_ended:
        raise Conflict("This run has not ended yet.")
    if run.status == Status.SUCCEEDED:
        raise Refusal("Nothing failed in this run.")
    if not (caps := caps_left(run)):
        raise Refusal(f"This run has reached the form's spending limit. Ask {contact_for(form)} to retry it.")

    def claim() -> None:
        _reloaded(form)
        _refuse_if_busy(form, user)

    event = TriggerEvent(form.pk, f"{form.kind} retry {uuid.uuid4().hex}", run.version, claim)
    try:
        with told_to_editors(form):
            plan = plan_of_run(run)
            request = checks.as_retry(RunRequest(run.version.document, {}, caps=caps), run, plan)
            checks.check(request, plan, form.workspace)
        record(request, form.flow, user=user, trigger_event=event)
    except Conflict:
        raise Conflict("This run is being retried already.") from None


def _reloaded(form: Trigger) -> Trigger:
    """Under the flow's lock, which publishing takes too."""
    _refuse_if_closed(now := Trigger.live().get(pk=form.pk))
    return now


def _refuse_if_closed(form: Trigger) -> None:
    if reason := why_closed(form):
        raise PermissionDenied(reason)


def _refuse_if_busy(form: Trigger, user: Any) -> None:
    if form.runs.filter(started_by=user, status__in=MOVING).count() >= MOST_GOING:
        raise Throttled(detail=f"You have {MOST_GOING} runs of this form going. Wait for one to end, or cancel one.")
