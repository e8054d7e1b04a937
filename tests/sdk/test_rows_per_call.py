import datetime
import json

import pytest

from studio.sdk import AgentFlow, RunError, StepResult, Task, loop
from tests.packed_replies import names, sizes, together


def test_a_tasks_rows_share_calls_with_python_values_and_what_a_function_wrote(model):
    model.answer = together()
    rows = [{"Full name": name, "day": datetime.date(2026, 1, 2)} for name in names(7)]

    def mark(ctx):
        return StepResult(None, {"mood": f"mood {ctx.variables['loop_index']}"})

    greet = Task("In {{language}}: {{item.Full name}} on {{item.day}}, {{mood}}", rows_per_call=5)
    run = AgentFlow([loop([mark, greet], over="rows", parallel=True)], {"rows": rows, "language": "Welsh"}).start()
    assert (run["variables"]["loop_outputs"], sizes(model)) == ([f"re: {name}" for name in names(7)], [5, 2])
    assert "In Welsh: {Full_name} on {day}, {mood}" in model.requests[0]["messages"][0]["content"]
    sent = [row for prompt in model.prompts for row in json.loads(prompt)["rows"] if row["Full_name"] == "row-3"]
    assert [(row["day"], row["mood"]) for row in sent] == [("2026-01-02", "mood 3")]


@pytest.mark.parametrize("options", [{}, {"parallel": True, "max_workers": 1}])
def test_a_loop_with_one_worker_is_refused(model, options):
    with pytest.raises((RunError, ValueError), match="sequential"):
        AgentFlow([loop(Task("{{item}}", rows_per_call=5), over="rows", **options)], {"rows": names(2)}).start()


def test_it_is_a_number_of_rows_for_a_model():
    with pytest.raises(ValueError, match="from 1 to 1,000"):
        Task("{{item}}", rows_per_call=0)
    with pytest.raises(ValueError, match="takes no rows_per_call"):
        Task(handler=print, rows_per_call=5)
