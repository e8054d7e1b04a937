"""The names that a step can read, with what is known of their values for one item."""

from graph.datasets import Dataset
from graph.plan import PlanNode
from graph.shapes import NameInScope, Shape, Shapes
from graph.values import MISSING
from studio.flows.attachments.attaching import attached_shapes
from studio.secrets.models import secret_names
from studio.trials.known import NotKnown
from studio.trials.sample import Sample


def names_in_scope(sample: Sample, node: PlanNode, *, inside: bool) -> list[NameInScope]:
    flow, lookup = sample.history.flow, sample.scope(node, inside=inside)

    def seen(name: str) -> Shape:
        try:
            value = lookup(name)
        except NotKnown:
            return Shape()
        if isinstance(value, Dataset):
            return Shape("list", length=len(value))
        return Shape() if value is MISSING else Shape.of_value(value)

    shapes = Shapes(sample.plan, attached_shapes(flow), seen)
    return shapes.names(node, inside=inside, secrets=secret_names(flow.workspace))
