from typing import Any

from graph.kinds import KindInfo
from graph.plan import PlanNode
from graph.values import quote
from runtime.calls.pending import Gathering
from runtime.errors import StepError, Waiting
from runtime.step import Attempt, Step


class Checkpoint(Step):
    info = KindInfo(
        name="checkpoint",
        title="Checkpoint",
        description="Gathers the answers and outputs that the steps before it did not wait for.",
        group="Decide",
        icon="flag",
        color="orange",
    )

    def output_schema(self) -> Any:
        return {"type": "array"}

    async def run(self, attempt: Attempt) -> list[Any]:
        engine, frame = attempt.engine, attempt.frame
        upstream: list[PlanNode] = [inner for node in frame.level.among(attempt.node.upstream) for inner in node.walk()]
        order = {node.id: place for place, node in enumerate(upstream) if node in engine.senders}
        if not order or engine.pending_calls is None:
            return []
        checkpoints = [node.id for node in upstream if node.is_a(Checkpoint)]
        await engine.pending_calls.join(order, frame.path)
        results = await engine.pending_calls.gather(Gathering(order, frame.path, attempt.node.id, checkpoints))
        if results is None:
            engine.control.check()
            raise Waiting
        results.sort(key=lambda result: (order[result.node], result.path))
        if failed := [result for result in results if result.status == "failed"]:
            first = failed[0]
            place = f" at index {', '.join(map(str, first.path))}" if first.path else ""
            message = f"{len(failed)} of {len(results)} failed. The first was {quote(first.node)}{place}. {first.error}"
            raise StepError(message, cause="a child run failed", retry=False)
        attempt.partial = any(result.status == "partial" for result in results)
        return [result.output for result in results]
