"""What it took to get a run's results."""

from typing import Any

from graph.plan import Plan
from runtime.usage import NO_USAGE
from studio.execution.starting.differences import differences
from studio.execution.starting.run_requests import outline_of
from studio.runs.models import Run


def spending(run: Run, plan: Plan) -> dict[str, Any]:
    """With the trials and runs of the same settings that it goes on from, since a retry alone looks nearly free."""
    lineage = list(Run.summaries().filter(pk__in=[run.pk, *run.earlier_runs()]))
    versions = {each.version_id: each for each in lineage}
    alike = {version for version, each in versions.items() if not differences(outline_of(each), plan)}
    runs = [each for each in lineage if each.version_id in alike]
    usage = sum((each.usage for each in runs), NO_USAGE)
    times = [
        (each.finished_at - each.started_at).total_seconds() for each in runs if each.started_at and each.finished_at
    ]
    return {
        "runs": len(runs),
        "tokens": usage.total_tokens,
        "cost": usage.cost,
        "tokens_estimated": usage.estimated,
        "seconds": sum(times) if run.has_ended else None,
    }
