"""Which result a flow is scored by, and against which column: as someone chose, or else the likeliest pair."""

from django.db import transaction

from graph.column_choices import with_steps_renamed
from graph.plan import PlanNode
from studio.flows.models import Flow
from studio.flows.renaming import fields_renamed_in
from studio.reports.items.columns import Column
from studio.reports.scoring.first_look import FirstLook
from studio.reports.scoring.verdicts import Scorer, Scoring
from studio.runs.models import Run
from studio.runs.outline import outline_of


def scorer_for(run: Run, loop: PlanNode) -> Scorer:
    """By the flow's choice."""
    return Scorer.of(run, loop, scoring_of(FirstLook(run, loop)))


def scoring_of(look: FirstLook, result: Column | None = None) -> Scoring:
    """The flow's choice for that run and loop. The likeliest column stands in for one that the run does not have.

    With `result`, what that column is scored against.
    """
    chosen = chosen_for(look.run, look.loop)
    own = (
        chosen.result
        if chosen and chosen.result in look.columns
        else look.likeliest_result(chosen.result.node if chosen else None)
    )
    result = result or own
    # Until an item is done, nothing is known of the list's columns.
    if chosen and result == own and (chosen.expected in (None, *look.columns) or not look.rows):
        return Scoring(result, chosen.expected)
    # A step that only copies a cell would agree with that cell.
    return Scoring(result, look.likeliest_expected(result) if look.comes_from_a_call(result) else None)


def chosen_for(run: Run, loop: PlanNode) -> Scoring | None:
    """By the run's ids. None if nobody has chosen, or if the run lacks the step that was."""
    if not run.flow.scoring:
        return None
    now = run.flow.ids_now(run.version, outline_of(run).nodes)
    then = {new: old for old, new in now.items()}
    fields = fields_renamed_in(run.flow.draft, run.version.document, then)
    return read_scoring(with_steps_renamed(run.flow.scoring.get(now[loop.id], {}), then.get, fields))


def read_scoring(written: dict[str, str | None]) -> Scoring | None:
    result, expected = (Column.from_key(written.get(part) or "") for part in ("result", "expected"))
    return Scoring(result, expected) if result else None


def write_scoring(scoring: Scoring) -> dict[str, str | None]:
    return {"result": scoring.result.key, "expected": scoring.expected.key if scoring.expected else None}


@transaction.atomic
def choose(flow: Flow, loop: str, scoring: Scoring, run: Run | None = None) -> None:
    """The ids are those of `run`, or without one the draft's."""
    flow.lock()
    flow.refresh_from_db(fields=["draft", "scoring", "renames"])
    now = flow.ids_now(run.version, outline_of(run).nodes) if run else {}
    fields = fields_renamed_in(run.version.document, flow.draft, now) if run else {}
    written = with_steps_renamed(write_scoring(scoring), lambda id: now.get(id, id), fields)
    flow.choose_scoring(now.get(loop, loop), written)
