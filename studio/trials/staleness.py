"""Which results no longer stand for the steps as they are now."""

from collections.abc import Iterator
from typing import Any

from graph.names import viewpoints
from graph.plan import Plan, PlanNode
from studio.runs.models import Run
from studio.trials.history import History

# A loop's settings that change how it goes, and not what any item gives.
MANNER = ("concurrency", "max_iterations", "on_error", "max_failures")


def _meanings(document: Any) -> dict[str, Any]:
    """All that decides each step's result, without its title and its place on the canvas."""
    return {node["id"]: _meaning(node) for node in document["nodes"] if node["kind"] != "start"}


def _meaning(node: dict[str, Any]) -> Any:
    aside = MANNER if node["kind"] == "loop" else ()
    settings = (node.get("config") or {}).items()
    given = {key: value for key, value in settings if key not in aside and value not in (None, "")}
    return node["kind"], node.get("guardrail"), given


class Edits:
    """The differences between a document and the versions that were run."""

    def __init__(self, document: Any) -> None:
        self._now = _meanings(document)
        self._then: dict[int, dict[str, Any]] = {}

    def since(self, run: Run, node: PlanNode) -> bool:
        """A node that the run did not have has no result in it to be stale."""
        then = self._as_run(run).get(node.id)
        return then is not None and then != self._now.get(node.id)

    def any_since(self, run: Run) -> bool:
        return self._as_run(run) != self._now

    def _as_run(self, run: Run) -> dict[str, Any]:
        if run.version_id not in self._then:
            self._then[run.version_id] = _meanings(run.version.document)
        return self._then[run.version_id]


def stale_nodes(history: History, edits: Edits) -> list[str]:
    """Those that were edited since they were last run."""
    latest = (
        (node, next((run for run in history.runs if history.covers(run, node)), None))
        for node in history.plan.nodes.values()
    )
    return [node.id for node, run in latest if run and edits.since(run, node)]


def providers(plan: Plan, node: PlanNode) -> Iterator[PlanNode]:
    """The steps whose outputs the node reads, those that these read or hold, and so on."""
    seen, unread = {node}, [node]
    while unread:
        reader = unread.pop()
        names = {read.name for template in reader.templates.values() for read in template.references}
        upstream = (each for view in viewpoints(plan, reader) for each in view.level.among(view.upstream))
        read = [each for each in upstream if each.id in names or each.variables & names]
        for provider in (*read, *(reader.body.nodes if reader.body and reader is not node else ())):
            if provider not in seen:
                seen.add(provider)
                unread.append(provider)
                yield provider
