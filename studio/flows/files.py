"""Flow documents given as files to a command."""

from typing import Any

from graph.document import not_a_flow
from graph.problems import Refusal
from studio.command import read_json


def read_flow(path: str) -> Any:
    try:
        return read_json(path)
    except Refusal as refusal:
        raise not_a_flow(str(refusal)) from None
