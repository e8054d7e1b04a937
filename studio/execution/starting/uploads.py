"""Files that are given to a run as its inputs."""

from collections.abc import Mapping
from dataclasses import replace

from graph.cells import Notation
from graph.problems import Refusal
from graph.values import quote
from runtime.tables import Reading, TableError, read_files
from studio.execution.starting.run_requests import RunRequest
from studio.flows.attachments.attaching import InputFile, save_cell_types
from studio.flows.attachments.uploads import Upload, store_files


def with_files(
    request: RunRequest, files: Mapping[str, Upload], reading: Reading, workspace_id: int
) -> tuple[RunRequest, list[str]]:
    """The request with each of those inputs read from its files, not from an attached one, and notes on the reading.

    A notation among the reading options holds for the whole run, also if it has no file.
    """
    inputs, sources = dict(request.inputs), dict(request.sources)
    notes: list[str] = []
    for input_name, given in files.items():
        if input_name in inputs and input_name not in sources:
            raise Refusal(f"Input {quote(input_name)} is given both a value and a file. Give it one.")
        name = given.name
        try:
            with given.unpacked() as found:
                table = read_files(found, reading)
                store_files(workspace_id, [document.file for document in table.documents])
        except TableError as error:
            if name not in str(error) and len(given.files) == 1:
                error.args = (f"{name}: {error}",)
            raise
        inputs[input_name] = table.rows
        sources[input_name] = InputFile(
            name=name, cell_types=save_cell_types(workspace_id, table), notation=table.notation.as_json()
        )
        notes += table.notes if table.documents else (f"{name}: {note}" for note in table.notes)
    chosen = Notation(reading.decimal, reading.dates).or_else(request.chosen_notation)
    return replace(request, inputs=inputs, sources=sources, chosen_notation=chosen), notes
