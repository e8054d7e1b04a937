"""Runs that only the Python script which started them can take further, since they need its functions or values."""

from typing import Any

from graph.problems import Refusal

SCRIPT_ONLY = "script_only"
"""In the document of such a run's version, a sentence that says what it needs of the script."""

ABANDONED = "The Python script that ran it has stopped."


def script_only(document: Any) -> str | None:
    reason = document.get(SCRIPT_ONLY) if isinstance(document, dict) else None
    return reason if isinstance(reason, str) else None


def how_to_retry(run_id: object = "<the run's id>") -> str:
    return f'Run the script again with retry_of="{run_id}", which reuses the model calls that have finished.'


def refuse_if_script_only(document: Any) -> None:
    if reason := script_only(document):
        raise Refusal(f"A run of a Python script cannot be resumed or retried from here. {reason} {how_to_retry()}")
