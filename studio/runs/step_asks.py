"""Gives each waiting step its own question, which is stored apart from it."""

from collections.abc import Iterable
from typing import Any

from studio.asks.answering import open_asks
from studio.asks.models import Ask
from studio.runs.models import Run
from studio.runs.paths import path_key


def add_asks(run: Run, steps: Iterable[dict[str, Any]]) -> None:
    """`steps` are as `show_step` gives them."""
    waiting = {(step["node"], path_key(step["iteration"])): step for step in steps if step["status"] == "waiting"}
    if not waiting:
        return
    places = {
        ask_id: (position, waiting[node, key])
        for position, (ask_id, run_id, node, key) in enumerate(open_asks(run).values_list("pk", "run", "node", "path"))
        if run_id == run.pk and (node, key) in waiting
    }
    for ask_id, question in Ask.objects.filter(pk__in=places).values_list("pk", "question"):
        position, step = places[ask_id]
        step["ask"] = {"id": ask_id, "question": question, "position": position}
