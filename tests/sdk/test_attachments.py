from pathlib import Path

import pytest

from studio.sdk import AgentFlow, Task, loop
from tests.sample_files import pdf


def pictures_in(request):
    return sum(part["type"] == "image_url" for part in request["messages"][-1]["content"])


def test_a_task_shows_the_model_the_files_at_its_paths(model):
    Path("it's.txt").write_text("Our terms")
    Path("a.pdf").write_bytes(pdf("one", "two"))
    read = Task("The total?", attachments=[Path("it's.txt"), "{{ item }}"])
    paths = [Path("a.pdf"), ["a.pdf", "a.pdf"], "gone.pdf"]
    run = AgentFlow([loop(read, over="paths", continue_on_error=True)], {"paths": paths}).start()
    assert list(map(pictures_in, model.requests)) == [2, 4]
    assert model.prompts[0] == '<document name="it\'s.txt">\nOur terms\n</document>\n\nThe total?'
    assert '"gone.pdf" cannot be read: No such file' in run["variables"]["loop_errors"][0]["error"]


def test_a_recorded_run_pays_again_only_for_the_files_that_have_changed(model, commands, editor):
    for name in "ab":
        Path(f"{name}.pdf").write_bytes(pdf(name))
    flow = AgentFlow([loop(Task("The total?", attachments="{{ item }}.pdf"), over="names")], {"names": ["a", "b"]})
    first = flow.start(record=True)
    Path("b.pdf").write_bytes(pdf("b", "and more"))
    assert flow.start(retry_of=first["id"])["status"] == "succeeded"
    assert list(map(pictures_in, model.requests)) == [1, 1, 2]
    assert editor.get(f"/api/runs/{first['id']}/iterations/").json()["count"] == 2
    with pytest.raises(ValueError, match="attaches files by their paths"):
        flow.to_document()


def test_attachments_are_paths_for_a_model():
    with pytest.raises(TypeError, match="attachments must be a file's path"):
        Task("The total?", attachments=b"%PDF")
    with pytest.raises(ValueError, match="takes no attachments"):
        Task(handler=print, attachments="a.pdf")
