"""What makes two calls the same. Recorded runs depend on these digests staying as they are."""

from dataclasses import dataclass
from typing import Any

from graph.row_keys import value_digest


def call_key(node: str, fingerprint: Any, identities: tuple[str, ...]) -> str:
    return value_digest([node, identities[-1:], fingerprint])


@dataclass(frozen=True)
class Fresh:
    """Nodes of which nothing is reused in the items that failed."""

    nodes: frozenset[str] = frozenset()
    failed_items: frozenset[str] = frozenset()
    holding_failures: frozenset[str] = frozenset()
    """Items in which an inner item failed. The inner items that succeeded are still reused."""

    def covers(self, node: str, identities: tuple[str, ...]) -> bool:
        if node not in self.nodes:
            return False
        return not identities or identities[-1] in self.holding_failures or not self.failed_items.isdisjoint(identities)
