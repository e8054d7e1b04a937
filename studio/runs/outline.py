"""The plan of a run's flow, for reading its records."""

from graph.batches import batch_plan
from graph.plan import Plan
from graph.validator import draft_plan
from runtime.catalogue import catalogue
from studio.runs.models import Run


def outline_of(run: Run) -> Plan:
    """The run's flow, also if one of its kinds is no longer installed."""
    plan, batch = draft_plan(run.version.document, catalogue())[0], run.as_batch
    return batch_plan(plan, batch, catalogue()) if batch else plan
