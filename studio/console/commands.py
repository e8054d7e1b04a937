"""What `run`, `resume` and `retry` share."""

import asyncio
import json
import sys
import uuid
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser
from django.db import DatabaseError
from rest_framework.exceptions import ValidationError

from graph.plan import Plan
from graph.problems import Refusal
from graph.values import as_text, describe, parse_json, quote
from graph.wording import listed
from runtime.errors import JournalError
from runtime.samples import Sampling
from runtime.usage import Caps
from studio.asks.models import open_asks
from studio.command import StudioCommand, printable, read_json
from studio.console.file_options import add_reading_options, files_at, reading_in
from studio.console.terminal import advance_here
from studio.execution import lifecycle
from studio.execution.leases import Lease, LeaseLost
from studio.execution.recording.files import lay_out
from studio.execution.scripts import script_only
from studio.execution.starting import checks
from studio.execution.starting.estimates import changes_sent
from studio.execution.starting.run_requests import RunRequest
from studio.execution.starting.sending import changes
from studio.execution.starting.uploads import with_files
from studio.flows.models import Flow
from studio.reports.items.batches import stream_batch
from studio.reports.presenting import LARGEST_SHOWN, handed_on, stream_run, why_output_is_partly_done
from studio.routes.runs.forms import SAMPLES, NewRunSerializer, trial_in
from studio.runs import slots
from studio.runs.counts import cost_text, fallback_summaries, list_summary, saving_summaries, summary, warnings_of
from studio.runs.models import Run, RunFile, Status
from studio.runs.packing import unpack_step
from studio.runs.provider_waits import provider_progress
from studio.storage.folders import run_folder
from studio.workers.notices import send_for
from studio.workers.provider_batches import collect_for
from studio.workspaces.models import Workspace

EXIT_STATUS: dict[str, int] = {Status.SUCCEEDED: 0, Status.FAILED: 1, Status.CANCELLED: 1, Status.PARTIAL: 4}
UNFINISHED = 3
ENTRIES_ON_A_TERMINAL = 20


def find_run(text: str) -> Run:
    try:
        run = Run.objects.get(pk=uuid.UUID(text), workspace=Workspace.default(), flow__deleted_at=None)
    except (ValueError, Run.DoesNotExist):
        raise Refusal(f"There is no run {quote(text)} in {settings.HOME}.") from None
    if script_only(run.version.document):
        # No command can take it up, so whichever looks first says that it has ended.
        lifecycle.pause_if_abandoned(run.pk)
        run.refresh_from_db()
    return run


class RunCommand(StudioCommand):
    def add_caps(self, parser: CommandParser) -> None:
        parser.add_argument("--max-tokens", metavar="N", help="pause once the run has used this many tokens")
        parser.add_argument("--max-cost", metavar="USD", help="pause once the run has cost this much")

    def add_name(self, parser: CommandParser) -> None:
        parser.add_argument("--name", default="", metavar="TEXT", help="a name for the run, which lists of runs show")

    def named(self, request: RunRequest, options: dict[str, Any]) -> RunRequest:
        try:
            return replace(request, name=NewRunSerializer().fields["name"].run_validation(options["name"]))
        except ValidationError as error:
            raise Refusal(f"--name: {error.detail[0]}") from None  # type: ignore[index]

    def add_reuse(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--reuse", action="store_true", help="take the flow's stored results, and call only for the rest"
        )

    def add_trial(self, parser: CommandParser, items: str) -> None:
        parser.add_argument("--trial", metavar="N", help=f"only N {items}")
        parser.add_argument(
            "--sample", choices=SAMPLES, help="which N: the first, as by default, or the same random ones each time"
        )
        parser.add_argument("--sample-by", metavar="COLUMN", help="N at random for each value of this column")

    def add_lifting(self, parser: CommandParser) -> None:
        parser.add_argument("--lift-caps", action="store_true", help="drop the run's caps that are not given anew")

    def add_request(self, parser: CommandParser) -> None:
        parser.add_argument("--inputs", metavar="FILE.json", help="a JSON object of inputs")
        parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE", help="one input")
        parser.add_argument(
            "--file",
            action="append",
            default=[],
            metavar="NAME=PATH",
            help="a list input, from a file, a zip or a folder; repeat it with one name for several documents",
        )
        self.add_name(parser)
        add_reading_options(parser)
        self.add_trial(parser, "items of each outermost loop")
        self.add_caps(parser)

    def limits(self, options: dict[str, Any]) -> tuple[Caps, Sampling | None]:
        """The caps and the trial, checked as the API checks them."""
        fields, checked = NewRunSerializer().fields, {}
        for name in ("max_tokens", "max_cost", "trial", "sample", "sample_by"):
            try:
                checked[name] = fields[name].run_validation(options.get(name))
            except ValidationError as error:
                raise Refusal(f"{_option(name)}: {error.detail[0]}") from None  # type: ignore[index]
        caps = Caps(checked["max_tokens"], checked["max_cost"], options.get("lift_caps", False))
        return caps, trial_in(checked, _option)

    def request(
        self, document: Any, plan: Plan, options: dict[str, Any], retried: Run | None = None
    ) -> tuple[RunRequest, list[str]]:
        """What the options ask for, and notes on how the files were read."""
        caps, trial = self.limits(options)
        inputs = read_json(options["inputs"]) if options["inputs"] else {}
        if not isinstance(inputs, dict):
            raise Refusal(f"{options['inputs']} must hold an object of inputs by name, but holds {describe(inputs)}.")
        for name, text in pairs(options["set"], "--set NAME=VALUE"):
            inputs[name] = _typed(plan, name, text)
        files = files_at(pairs(options["file"], "--file NAME=PATH"))
        # As with --set, a file takes the place of what --inputs gives.
        values = {name: value for name, value in inputs.items() if name not in files}
        reuse, fresh = options.get("reuse", False), options.get("fresh", ())
        request = RunRequest(document, values, trial=trial, caps=caps, reuse=reuse, fresh=fresh)
        return with_files(self.named(request, options), files, reading_in(options), Workspace.default().pk, retried)

    def warnings(self, request: RunRequest, plan: Plan, flow: Flow) -> list[str]:
        """Of what a new run may send. Only mails are counted, since that takes a dry run."""
        sent = changes(plan, services := checks.services_of(request, flow.workspace))
        if any(change.mail for change in sent):
            sent = changes_sent(plan, checks.forecast(request, plan, flow), services)
        return [change.warning for change in sent]

    def advance(self, run_id: uuid.UUID, notes: list[str]) -> int:
        return self.advance_with(lifecycle.claim_here(run_id, Caps()), run_id, notes)

    def advance_with(self, lease: Lease | None, run_id: uuid.UUID, notes: list[str]) -> int:
        """Takes the leased run as far as it goes, and reports on this one, which may be a child of it."""
        self.note("\n".join([f"run {run_id}", *notes]))
        unsaved = None
        try:
            if lease:
                asyncio.run(advance_here(lease, self.note))
        except LeaseLost as error:
            self.note(str(error))
        except JournalError as error:
            unsaved = error
        collect_for(run_id)
        run = Run.objects.get(pk=run_id)
        if unsaved:
            # Nothing more can be written, so this is said here only. The next to look finds the run abandoned.
            run.status, run.reason = Status.PAUSED, str(unsaved)
        try:
            lay_out(run)
        except (OSError, DatabaseError) as error:
            self.note(f"The saved files are kept, but not all could be put in the run's folder: {error}")
        if self.as_json:
            sys.stdout.buffer.writelines(self.result_of(run))
            sys.stdout.buffer.write(b"\n")
        else:
            self._report(run)
        sys.stdout.flush()
        send_for(run.root_id)
        return EXIT_STATUS.get(run.status, UNFINISHED)

    def result_of(self, run: Run) -> Iterator[bytes]:
        """The run, and with it the result of a batch that has ended."""
        return stream_batch(run, stream_run(run)) if run.batch and run.has_ended else stream_run(run)

    def _report(self, run: Run) -> None:
        if run.status in (Status.SUCCEEDED, Status.PARTIAL):
            fits, output = slots.read_within(slots.stream(run, run.output, handed_on(run)), LARGEST_SHOWN)
            print(
                printable(_readable(output) if fits else "The output is over 1 MB. Use --json to get it."), flush=True
            )
        lines = [f"The run {'is' if not run.has_ended else 'ended as'} {run.status}. {run.error or run.reason}".strip()]
        if run.all_failed:
            lines = ["The run has ended, and all of its items failed."]
        lines += (f"  {list_summary(step.node, step.rows)}" for step in map(unpack_step, run.steps) if step.rows)
        lines += (
            f"  {summary(loop, counts, run.reused_rows, run.unchanged_rows)}" for loop, counts in run.loops.items()
        )
        lines += (f"  {warning}" for warning in [*fallback_summaries(run.node_counts), *warnings_of(run.loops)])
        if lack := why_output_is_partly_done(run):
            lines.append(f"  The output is only partly done. {lack}")
        if run.usage.total_tokens:
            estimated = " (estimated, since not every call was counted by its server)" * run.tokens_estimated
            lines.append(f"  {run.usage.total_tokens:,} tokens, cost {cost_text(run.cost)}{estimated}")
        if run.has_reused and (made := run.made.usage).total_tokens:
            lines.append(f"  Its results took {made.total_tokens:,} tokens to make, and cost {cost_text(made.cost)}")
        lines += (f"  {line}" for line in saving_summaries(run.all_saved))
        if files := RunFile.objects.filter(run=run).count():
            lines.append(f"  {files:,} saved in {settings.MEDIA_ROOT / run_folder(run.pk)}")
        program = "python manage.py" if sys.argv[0].endswith("manage.py") else "loopstudio"
        lines += _at_provider(run, program)
        if run.status == Status.WAITING and (ask := open_asks(run).first()):
            lines.append(f"Questions open: {open_asks(run).count():,}. The first: {ask.question}")
            choices = f" (one of {listed(ask.options)})" if ask.options else ""
            value = f"JSON (an object of {listed(ask.schema['properties'])})" if ask.schema else f"VALUE{choices}"
            if ask.suggestion and (ask.schema or ask.has_exits):
                lines.append(f"Suggested: {as_text(ask.suggestion)}")
            lines.append(f"Answer with: {program} answer {run.pk} {value}{', --approve or --reject' * ask.has_exits}")
        elif run.status == Status.PAUSED:
            lines.append(f"Go on with: {program} resume {run.pk}")
        elif run.has_ended and (run.status != Status.SUCCEEDED or run.trial):
            lines.append(f"Do only what is left: {program} retry {run.pk}")
        if run.loops:
            lines.append(f"Get every row: {program} export {run.pk}")
        self.note("\n".join(lines))


def _at_provider(run: Run, program: str) -> Iterator[str]:
    if not (batches := provider_progress(run)):
        return
    failed = f", {batches.failed:,} failed" * bool(batches.failed)
    unsent = f" {batches.unsent:,} more are held back for now." * bool(batches.unsent)
    state = "is cancelling its batch" if batches.cancelling else "has its batch, and may take a day"
    yield f"The provider {state}: {batches.finished:,} of {batches.requests:,} requests finished{failed}.{unsent}"
    if batches.fault:
        yield batches.fault
    if run.status != Status.PAUSED:
        yield f"A running studio collects the results. Without one: {program} resume {run.pk}"
    if run.status == Status.WAITING and not batches.finishing:
        yield f"Finish now at full price: {program} resume {run.pk} --now"


def _option(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def pairs(arguments: list[str], form: str) -> Iterator[tuple[str, str]]:
    for argument in arguments:
        name, equals, value = argument.partition("=")
        if not equals:
            raise Refusal(f"Write {form}, not {quote(argument)}.")
        yield name, value


def _typed(plan: Plan, name: str, text: str) -> Any:
    """A list or an object is written as JSON. Anything else is text, for the input's own type to convert."""
    if name not in plan.inputs or plan.inputs[name].type not in ("list", "object"):
        return text
    try:
        return parse_json(text)
    except ValueError as error:
        raise Refusal(f"Input {quote(name)} must be written as JSON. {error}") from None


def _readable(output: Any) -> str:
    if not isinstance(output, list) or not output:
        return output if isinstance(output, str) else json.dumps(output, indent=2, ensure_ascii=False)
    shown = output[:ENTRIES_ON_A_TERMINAL] if sys.stdout.isatty() else output
    lines = ["null" if entry is None else as_text(entry) for entry in shown]
    return "\n".join(lines + [f"… and {len(output) - len(shown):,} more"] * (len(shown) < len(output)))
