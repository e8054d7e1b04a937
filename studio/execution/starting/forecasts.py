"""A run's calls for its whole lists, going by a dry run of their first items."""

from collections import Counter

from graph.lengths import LoopLength
from graph.plan import Plan, PlanNode
from graph.structural import MAX_ITERATIONS, LoopSettings
from runtime.engine.dry_run import Forecast
from runtime.samples import Sampling
from studio.execution.starting import checks
from studio.execution.starting.retrying import is_call
from studio.execution.starting.run_requests import RunRequest
from studio.execution.starting.step_costs import Workload
from studio.flows.models import Flow

# The first items stand for the whole list, so that a long one is not gone through twice.
SAMPLED_ITEMS = 2000
# Equal prompts do not grow in proportion to a list, so one that has any is counted whole up to this length.
COUNTED_ITEMS = 5000


def from_first_items(request: RunRequest, plan: Plan, flow: Flow) -> tuple[Forecast, bool]:
    """And whether it was scaled up from them."""
    first = checks.forecast(request, plan, flow, Sampling("first", SAMPLED_ITEMS))
    whole = _for_whole_lists(first, plan)
    if whole.lengths == first.lengths or not (first.shared or first.shareable):
        return whole, whole.lengths != first.lengths
    if all(min(length, most_items(plan.nodes[loop])) <= COUNTED_ITEMS for loop, (_, length) in first.lengths.items()):
        return checks.forecast(request, plan, flow, Sampling("first", COUNTED_ITEMS)), False
    _add_later_repeats(whole, first, checks.forecast(request, plan, flow, Sampling("first", SAMPLED_ITEMS // 2)), plan)
    return whole, True


def _for_whole_lists(sampled: Forecast, plan: Plan) -> Forecast:
    """As if no later item repeated a request."""
    calls, possible, uncounted = Counter(sampled.calls), Counter(sampled.possible), set(sampled.uncounted)
    lengths, is_cut = dict(sampled.lengths), False
    for loop in (node for node in plan.top.nodes if node.id in lengths):
        taken, whole = lengths[loop.id]
        total = min(whole, most_items(loop))
        inside = [node.id for node in loop.walk() if is_call(node)]
        if taken == SAMPLED_ITEMS < total:
            is_cut, lengths[loop.id] = True, (total, whole)
            for name in inside:
                rows = calls[name] + sampled.reused[name] + sampled.shared[name]
                if not (rows or possible[name]):
                    # Later items may take the branch that none of these did.
                    uncounted.add(name)
                # What trials have left to reuse among the first items is no measure of the others.
                calls[name] += round(rows * (total - taken) / taken)
                possible[name] = round(possible[name] * total / taken)
        elif is_cut:
            # Its list may be made from the results of the loop that was cut short.
            uncounted.update(inside)
            del lengths[loop.id]
    shared, shareable = Counter(sampled.shared), Counter(sampled.shareable)
    return Forecast(sampled.reused, +calls, +possible, uncounted, lengths, shared, shareable, sampled.rows_in_call)


def _add_later_repeats(whole: Forecast, first: Forecast, half: Forecast, plan: Plan) -> None:
    """The rest of a list repeats requests as often as the later half of its first items did.

    That holds for a sorted list and for a few prompts in turn. In a shuffled list the rest repeats more often.
    """
    for name in first.shared | first.shareable:
        *_, outermost = plan.nodes[name], *plan.loops_around(plan.nodes[name])
        if outermost.id in whole.lengths:
            times = (whole.lengths[outermost.id][0] - first.lengths[outermost.id][0]) / (SAMPLED_ITEMS // 2)
            whole.shareable[name] += round((first.shareable[name] - half.shareable[name]) * times)
            shared = round((first.shared[name] - half.shared[name]) * times)
            whole.shared[name] += shared
            whole.calls[name] -= shared


def workload_of(forecast: Forecast, node: PlanNode) -> Workload:
    """With the rows that may have to be answered, and without those that are reused."""
    shared = forecast.shared[node.id]
    rows = forecast.calls[node.id] + forecast.possible[node.id] + shared
    return Workload(rows, shared + forecast.shareable[node.id], forecast.rows_in_call.get(node.id))


def most_items(loop: PlanNode) -> int:
    """By the settings that are written as numbers."""
    settings = {"max_iterations": LoopSettings.model_fields["max_iterations"].default, **loop.config}
    given = {name: value for name, value in settings.items() if type(value) is int}
    bounds = [given.get("max_iterations", MAX_ITERATIONS)]
    is_count = settings.get("mode") == "count"
    if is_count and "count" in given:
        bounds.append(given["count"])
    if "limit" in given:
        bounds.append(LoopLength(given["limit"], batch_size=None if is_count else given.get("batch_size")).iterations)
    return min(bounds)
