"""The loops' lengths for the canvas, also behind list steps."""

from graph.cells import using_notation
from graph.plan import Plan, PlanNode
from graph.structural import ListSettings
from studio.flows.models import Flow
from studio.trials.history import History
from studio.trials.sample import Sample


class ListLengths:
    """Of what list steps give, where the attached files and the inputs' defaults alone decide it.

    What a step gave in some run does not count: the canvas refuses to run a loop that is longer than its guard allows.
    """

    def __init__(self, flow: Flow, plan: Plan) -> None:
        history = History(flow, plan)
        history.runs = []
        self._sample = Sample(history, (), {})

    def __call__(self, node: PlanNode) -> int | None:
        if not isinstance(node.settings, ListSettings) or node.parent:
            return None
        with using_notation(self._sample.history.notation):
            given = self._sample.effect(node).given
        return None if given is None else given.total
