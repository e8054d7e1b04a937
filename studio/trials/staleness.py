"""Which results no longer stand for the steps as they are now."""

from graph.differences import StepChange, step_changes
from graph.plan import Plan, PlanNode
from graph.shapes import output_shape
from graph.structural import StartSettings
from graph.validator import draft_plan
from runtime.catalogue import catalogue
from studio.runs.models import Run
from studio.trials.history import History


class Edits:
    """The edits that can change a step's result, from each version that was run to this plan."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._plans: dict[int, Plan] = {}
        self._by_version: dict[int, dict[str, StepChange]] = {}

    def since(self, run: Run, node: PlanNode) -> bool:
        """A node that the run did not have has no result in it to be stale."""
        step = self._changes(run).get(node.id)
        return step is not None and step.change == "changed"

    def outdate(self, run: Run, node: PlanNode) -> bool:
        """As `since`, but without the edits after which only a trial would call again, and a full run would not."""
        return self.since(run, node) and not self._changes(run)[node.id].keeps_results

    def changed_columns(self, run: Run, node: PlanNode) -> bool:
        """Whether the node is a loop whose results would now have other keys than they had in that run."""
        earlier = self._plan_of(run).nodes.get(node.id) if node.body else None
        return earlier is not None and output_shape(earlier) != output_shape(node)

    def any_since(self, run: Run) -> bool:
        return bool(self._changes(run))

    def _plan_of(self, run: Run) -> Plan:
        if run.version_id not in self._plans:
            self._plans[run.version_id] = draft_plan(run.version.document, catalogue())[0]
        return self._plans[run.version_id]

    def _changes(self, run: Run) -> dict[str, StepChange]:
        if run.version_id not in self._by_version:
            changes = step_changes(self._plan_of(run), self._plan)
            # Start only declares the inputs. Whether their values have changed is checked apart from this.
            self._by_version[run.version_id] = {
                each.node.id: each for each in changes if each.affects_results and not each.node.is_a(StartSettings)
            }
        return self._by_version[run.version_id]


def stale_nodes(history: History, edits: Edits) -> list[str]:
    """Those that were edited since they were last run."""
    latest = (
        (node, next((run for run in history.runs if history.covers(run, node)), None))
        for node in history.plan.nodes.values()
    )
    return [node.id for node, run in latest if run and edits.outdate(run, node)]
