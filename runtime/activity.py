"""What a run is in the middle of. Nothing depends on it but what viewers see."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Protocol

from graph.plan import PlanNode
from runtime.frames import Frame
from runtime.records import ItemPath


class OnToken(Protocol):
    def __call__(self, piece: str, *, anew: bool = False) -> None:
        """`anew` takes back the pieces so far."""


def leads_to(path: ItemPath, followed: Sequence[ItemPath]) -> bool:
    """Whether it is one of those items, an item around one, or the top level."""
    return any(item[: len(path)] == path for item in followed)


class Activity:
    def __init__(self) -> None:
        self.top: Frame | None = None
        self.items: set[Frame] = set()
        """Those that are running."""
        self.followed: Sequence[ItemPath] | None = None
        """The items that viewers have open, or None while nobody has the run on screen."""
        self.texts: dict[tuple[str, ItemPath], list[str]] = {}
        """The pieces so far of each answer that is being streamed."""
        self.changed: Callable[[], None] = lambda: None

    def watch(self, followed: Sequence[ItemPath] | None) -> None:
        self.followed = followed
        self.changed()

    def turn(self, node: PlanNode, frame: Frame) -> None:
        """The node begins its work, or ends it."""
        frame.running ^= 1 << node.position
        self.changed()

    def is_followed(self, path: ItemPath) -> bool:
        return leads_to(path, self.followed or ())

    @contextmanager
    def streaming(self, node: str, path: ItemPath) -> Iterator[OnToken]:
        """Keeps a step's text while it comes, for whoever opens its item meanwhile."""
        pieces = self.texts[node, path] = []

        def on_token(piece: str, *, anew: bool = False) -> None:
            if anew:
                pieces.clear()
            pieces.append(piece)
            if self.is_followed(path):
                self.changed()

        try:
            yield on_token
        finally:
            del self.texts[node, path]
            self.changed()
