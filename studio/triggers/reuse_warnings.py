"""What would surprise someone who chooses between only new rows and every row, for one flow's trigger."""

from contextlib import suppress

from graph.plan import Plan, PlanNode
from graph.problems import Refusal
from runtime.connections import Models
from runtime.services import Services
from runtime.step import Step
from runtime.steps.email import Email
from studio.execution.starting.sending import changes
from studio.flows.callers import published_flows
from studio.runs.new_rows import loops_of_rows
from studio.workspaces.models import Workspace


def reuse_warnings(plan: Plan, workspace: Workspace) -> dict[str, list[str]]:
    """For a trigger with `reuse`, for one without, and for one with it beside other schedules or webhooks."""
    running = set(plan.running())
    loops = [loop for loop in loops_of_rows(plan) if loop in running]
    only_new, every_row, shared = [], [], []
    if not loops and any(isinstance(node.settings, Step) and node.settings.recorded for node in running):
        only_new.append(
            "This flow has no loop over a list, so it has no rows to compare. A model that is asked the same thing "
            "gives its first answer every time. For a fresh one, choose “Every row, each time”."
        )
    if batched := next((loop for loop in loops if loop.config.get("batch_size")), None):
        only_new.append(
            f"“{batched.title}” takes rows in batches. A batch that gains or loses a row is new with all its "
            "rows, and is paid for again."
        )
    if inner := next((loop for loop in loops if loop.parent and plan.nodes[loop.parent] not in loops), None):
        only_new.append(
            f"“{inner.title}” is inside a loop that counts. A row that moves to another of its passes, such as to the "
            "next page of a list, is new again."
        )
    in_loops = [(step, around) for step in _senders(plan, workspace) if (around := _linked_around(plan, step, loops))]
    unkeyed = {step.is_a(Email): (step, loop) for step, loop in reversed(in_loops) if not loop.key}
    for step, loop in unkeyed.values():
        if step.is_a(Email):
            only_new.append(
                f"“{step.title}” mails each row once. A row in which a cell changes is mailed again if its mail is "
                f"made from that cell, and otherwise fails until someone says whether it is new. To have rows known "
                f"through such changes, set “Identify rows by” in “{loop.title}”."
            )
        else:
            only_new.append(
                f"“{step.title}” sends once for each row, and again if any cell of the row changes, even the date of "
                f"an export. To avoid that, set “Identify rows by” in “{loop.title}”."
            )
    if in_loops and plan.inputs:
        shared.append(
            f"This flow's schedules and webhooks share what “{in_loops[0][0].title}” has sent, whatever inputs they "
            "give. A row that one has sent may count as sent for the others, so give separate jobs a flow each."
        )
    if in_loops:
        every_row.append(f"“{in_loops[0][0].title}” sends again for every row, each time.")
    return {"only_new": only_new, "every_row": every_row, "shared": shared}


def _senders(plan: Plan, workspace: Workspace) -> list[PlanNode]:
    # A child flow that no longer compiles is reported when the trigger is saved.
    with suppress(Refusal):
        return [plan.nodes[each.node] for each in changes(plan, Services(Models(), flows=published_flows(workspace)))]
    return []


def _linked_around(plan: Plan, step: PlanNode, loops: list[PlanNode]) -> PlanNode | None:
    return next((loop for loop in plan.loops_around(step) if loop in loops), None)
