"""Files that are given to a run as its inputs."""

from collections.abc import Mapping
from dataclasses import replace

from graph.cells import Notation
from graph.problems import Refusal
from graph.values import quote
from graph.wording import some_of
from runtime.tables import Reading, TableError, like_earlier, read_files
from studio.execution.starting.run_requests import RunRequest
from studio.flows.attachments.attaching import input_file, save_cell_types
from studio.flows.attachments.uploads import Upload, store_files
from studio.runs.models import Run


def with_files(
    request: RunRequest, files: Mapping[str, Upload], reading: Reading, workspace_id: int, retried: Run | None = None
) -> tuple[RunRequest, list[str]]:
    """The request with each of those inputs read from its files, not from an attached one, and notes on the reading.

    A notation among the reading options holds for the whole run, also if it has no file.
    """
    inputs, sources = dict(request.inputs), dict(request.sources)
    notes: list[str] = []
    for input_name, given in files.items():
        if input_name in inputs and input_name not in sources:
            raise Refusal(f"Input {quote(input_name)} is given both a value and a file. Give it one.")
        name, earlier = given.name, retried and retried.sources.get(input_name, {}).get("reading")
        try:
            with given.unpacked() as found:
                how = like_earlier(found, reading, Reading(**earlier)) if earlier else reading
                table = read_files(found, how)
                store_files(workspace_id, [document.file for document in table.documents])
        except TableError as error:
            if name not in str(error) and len(given.files) == 1:
                error.args = (f"{name}: {error}",)
            raise
        inputs[input_name] = table.rows
        cell_types = save_cell_types(workspace_id, table)
        sources[input_name] = input_file(name, cell_types, table.notation.as_json(), how, found[0].top)
        if earlier:
            # A file that is missing this time may be back the next.
            kept = sources[input_name].setdefault("reading", {"leave_out": []})
            kept["leave_out"] = sorted({*kept["leave_out"], *earlier["leave_out"]})
        if still_out := [quote(path) for path in how.leave_out or () if path not in (reading.leave_out or ())]:
            notes.append(f"Left out, as in the run before: {some_of(still_out)}.")
        notes += table.notes if table.documents else (f"{name}: {note}" for note in table.notes)
    chosen = Notation(reading.decimal, reading.dates).or_else(request.chosen_notation)
    return replace(request, inputs=inputs, sources=sources, chosen_notation=chosen), notes
