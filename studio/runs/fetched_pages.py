"""The requests of a loop that only fetch material for a later step."""

from graph.plan import PlanNode
from runtime.calls.results import Sort
from runtime.steps.http import Http
from runtime.steps.llm import Llm
from runtime.steps.set import SetVariables


def pages_in(loop: PlanNode) -> list[PlanNode]:
    """The requests that only fetch, and from whose body a later step makes a result."""
    assert loop.body
    body = loop.body

    def is_used(page: PlanNode, reader: PlanNode) -> bool:
        names = {page.id, *page.variables}
        if not (reader.upstream >> page.position & 1 and uses(loop, reader, names, "body")):
            return False
        # Beyond a branch, a step may be there for the exceptions alone, and leave other items with only their page.
        between = body.among(reader.upstream & ~page.upstream)
        return reader.is_a(Llm) or not any(node.ports and not node.is_loop for node in between)

    fetching = (
        node for node in body.nodes if isinstance(node.settings, Http) and node.settings.sort_at(node) == Sort.READ
    )
    return [page for page in fetching if any(is_used(page, reader) for reader in body.nodes)]


def uses(loop: PlanNode, reader: PlanNode, names: set[str], field: str) -> bool:
    """Whether it makes a result from that field. Deciding is none, nor is noting where a loop of pages goes on."""
    if not reader.kind or reader.kind.info.group == "Decide" or (loop.until and reader.is_a(SetVariables)):
        return False
    reads = (read for read in reader.references() if read.name in names)
    return any(key in (None, field) for read in reads for key, _ in read.keys)
