"""How many rows of the list each row of a run stands for."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from graph.plan import PlanNode
from runtime.samples import MOST_SAMPLED, feeding_loops
from studio.runs.models import Iteration, PassRow, Run
from studio.runs.outline import outline_of
from studio.runs.paths import WIDTH, path_key


@dataclass(frozen=True)
class Weights:
    by_item: Mapping[str, float] = field(default_factory=dict)
    """By the stored paths of the outermost loop's items. Empty if all count alike."""
    is_representative: bool = True
    """The rows are the whole list, or were drawn from it at random."""

    def of(self, key: str) -> float:
        return self.by_item.get(key[:WIDTH], 1)


def weights_in(run: Run, loop: PlanNode) -> Weights:
    """A sample for each value has as many rows of a rare value as of a common one."""
    kind = run.sample.get("kind")
    if not run.trial or kind == "random":
        return Weights()
    if kind != "per_value":
        return Weights({}, all(each["total"] >= (each.get("source_total") or 0) for each in run.loops.values()))
    plan = outline_of(run)
    *_, outermost = plan.nodes[loop.id], *plan.loops_around(plan.nodes[loop.id])
    for maker in feeding_loops(plan, outermost):
        if len(set((made := _drawn(run, maker)).values())) > 1:
            found = origins(run, maker, outermost)
            return Weights({key: made[origin] for key, origin in found.items()}) if found else Weights({}, False)
    own = _drawn(run, outermost)
    return Weights(own, bool(own) or any(_drawn(run, each) for each in feeding_loops(plan, outermost)))


def _drawn(run: Run, loop: PlanNode) -> dict[str, float]:
    choice = PassRow.objects.filter(run=run, loop=loop.id, path="").values_list("choice", flat=True).first() or {}
    strata = choice.get("strata", ())
    counts, drawn = Counter(strata), zip(choice.get("indexes", ()), strata, strict=False)
    return {path_key((index,)): choice["sizes"][stratum] / counts[stratum] for index, stratum in drawn}


def origins(trial: Run, maker: PlanNode, loop: PlanNode) -> dict[str, str] | None:
    """For each item of a later loop, the sampled item that it was, if it is still the same row."""
    made, own = (Iteration.objects.filter(run=trial, loop=each.id)[:MOST_SAMPLED] for each in (maker, loop))
    by_identity = dict(made.values_list("identity", "path"))
    found = {key: by_identity.get(identity, "") for key, identity in own.values_list("path", "identity")}
    return found if "" not in by_identity and all(found.values()) else None
