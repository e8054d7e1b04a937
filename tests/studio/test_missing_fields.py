"""A column or a field that does not exist is found before any call, however the run is started."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from studio.runs.models import Run
from studio.sdk import RunError, run_flow
from tests.flows import each, flow, llm, text

ANSWER = {"type": "object", "properties": {"topic": {"type": "string"}}}
GREETING = each(llm("ask", "Greet {{ item.first_name }}"), text("say", "{{ ask }} {{ item.city }}"))
MISREAD = flow(llm("ask", "?", schema=ANSWER), text("say", "{{ ask.subject }}"))


def test_the_editor_is_told_of_a_column_that_the_attached_file_lacks_and_nothing_starts(editor):
    address = f"/api/flows/{editor.post('/api/flows/', {'document': GREETING}).json()['id']}/"

    def problems_with(table):
        editor.put(f"{address}attachments/rows/", {"file": SimpleUploadedFile("leads.csv", table)}, format="multipart")
        return [(problem["code"], problem["node"]) for problem in editor.get(address).json()["problems"]]

    assert problems_with(b"First Name,City\nAda,Oslo\n") == []
    assert problems_with(b"First Name,Town\nAda,Oslo\n") == [("missing_field", "say")]
    for options in {}, {"trial": 3}:
        assert 'leads.csv has no column "city"' in editor.post(f"{address}runs/", options).json()["error"]
    assert not Run.objects.exists()


def test_the_commands_refuse_before_any_call(commands, model, tmp_path):
    (table := tmp_path / "leads.csv").write_text("First Name,Town\nAda,Oslo\n")
    assert 'no column "city"' in commands.json("run", commands.file(GREETING), "--file", f"rows={table}")["error"]
    for command, *more in ["run"], ["batch", table]:
        assert 'no field "subject"' in commands.json(command, commands.file(MISREAD), *more)["error"]
    with pytest.raises(RunError, match='no field "subject"'):
        run_flow(MISREAD)
    assert model.requests == []


def test_a_batchs_input_is_not_judged_by_what_a_later_step_stores_in_it(commands):
    document = flow(text("say", "{{ lead.name }}", output_variable="lead"), inputs={"lead": "object"})
    rows = commands.file([{"lead": {"name": "Ada"}}])
    assert commands.json("batch", commands.file(document), rows)["outputs"] == ["Ada"]
