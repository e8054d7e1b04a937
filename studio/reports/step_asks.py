"""Gives each waiting step its own question, which is stored apart from it."""

from collections.abc import Iterable
from typing import Any

from studio.asks.models import open_asks
from studio.runs.models import Run
from studio.runs.paths import path_key


def add_asks(run: Run, steps: Iterable[dict[str, Any]]) -> None:
    """`steps` are as `show_step` gives them."""
    waiting = {(step["node"], path_key(step["iteration"])): step for step in steps if step["status"] == "waiting"}
    if not waiting:
        return
    asks, (nodes, keys) = open_asks(run), map(set, zip(*waiting, strict=True))
    near = asks.filter(run=run, node__in=nodes, path__in=keys).only("node", "path", "question", "created_at")
    own = [ask for ask in near if (ask.node, ask.path) in waiting]
    if not own:
        return
    # The older questions may be a great many, so they are counted and not read.
    first, last = own[0].created_at, own[-1].created_at
    between = asks.filter(created_at__range=(first, last)).values_list("pk", flat=True)
    positions = {pk: position for position, pk in enumerate(between, asks.filter(created_at__lt=first).count())}
    for ask in own:
        if ask.pk in positions:
            waiting[ask.node, ask.path]["ask"] = {"id": ask.pk, "question": ask.question, "position": positions[ask.pk]}
