import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from django.core.management.base import CommandParser

from graph.problems import Refusal
from studio.command import read_flow
from studio.console.commands import RunCommand, find_run
from studio.execution.starting import checks
from studio.execution.starting.estimates import changes_sent, of_request
from studio.execution.starting.run_requests import plan_of, record
from studio.execution.starting.sending import changes
from studio.execution.unconfirmed import confirm
from studio.runs.counts import cost_text


class Command(RunCommand):
    help = "Starts a new run that reuses the finished calls of this one, and of those that it retried."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("run", metavar="RUN")
        parser.add_argument("--flow", metavar="FLOW.json", help="an edited flow")
        parser.add_argument(
            "--fresh", action="append", default=[], metavar="NODE", help="reuse nothing of it in the items that failed"
        )
        for option, about in ("--arrived", "do not send it"), ("--send-again", "send it"):
            about = f"for a mail in doubt, or 'all' for those not named: {about}"
            parser.add_argument(option, action="append", default=[], metavar="MESSAGE-ID", help=about)
        parser.add_argument("--dry-run", action="store_true", help="only count what would be reused and called")
        self.add_request(parser)
        self.add_lifting(parser)

    def perform(self, **options: Any) -> int:
        earlier = find_run(options["run"])
        flow = earlier.flow
        document = read_flow(options["flow"]) if options["flow"] else earlier.version.document
        plan = plan_of(document, earlier.as_batch)
        request, notes = self.request(document, plan, options, earlier)
        request = checks.as_retry(replace(request, batch=earlier.as_batch), earlier, plan)
        services, settled = checks.services_of(request, earlier.workspace), options["arrived"] + options["send_again"]
        if settled and options["dry_run"]:
            raise Refusal("--arrived and --send-again change what is stored, so they cannot go with --dry-run.")
        if options["dry_run"]:
            forecast = checks.forecast(request, plan, flow)
            whole = of_request(request, plan, flow, forecast)
            calls = ", ".join(f"{count:,} by {node}" for node, count in whole["calls"].items()) or "none"
            lines = [f"Results to reuse: {whole['reused']:,}. Calls known to be needed: {calls}.", *_figures(whole)]
            lines += (change.warning for change in changes_sent(plan, forecast, services))
            self.result({name: whole[name] for name in ("reused", "calls")}, "\n".join(lines))
            return 0
        checks.check(request, plan, earlier.workspace)
        if both := set(options["arrived"]) & set(options["send_again"]):
            raise Refusal(f"{min(both)} is given to both --arrived and --send-again.")
        if settled:
            confirm(earlier, {message_id: message_id in options["arrived"] for message_id in settled})
        if changes(plan, services):
            notes += (change.warning for change in changes_sent(plan, checks.forecast(request, plan, flow), services))
        return self.advance(record(request, flow, here=True).pk, notes)


def _figures(dry_run: dict[str, Any]) -> Iterator[str]:
    if (estimate := dry_run["estimate"]) and estimate["tokens"]:
        about = "at least" if estimate["is_least"] else "about"
        within = f", within {hours} hours" if (hours := estimate["batch_hours"]) else ""
        spent = f"{estimate['tokens']:,} tokens, cost {cost_text(estimate['cost'])}"
        yield f"Going by earlier calls: {about} {spent}{within}."
    for saving in (each for each in dry_run["savings"] if not each["is_on"]):
        how = ", ".join(f'"{name}": {json.dumps(value)}' for name, value in (saving["settings"] or {}).items())
        counted = (f"{saving[name]:,} {name}" for name in ("tokens", "calls") if saving[name])
        figure = cost_text(saving["cost"]) if saving["cost"] else next(counted, "half the price")
        yield f"To save {figure} in {saving['node']}: {how or saving['title'].lower()} ({saving['catch']})."
