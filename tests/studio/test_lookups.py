"""A table that every item searches is indexed, wherever it came from."""

import json

import pytest

from graph.cells import comparing
from tests.flows import flow, loop, output, step, text
from tests.web_service import Answer, WebService

COUNT = 300
TABLE = [{"id": f"k{number}", "name": f"the name of number {number}"} for number in range(COUNT)]


@pytest.mark.one_machine
@pytest.mark.parametrize("table", ["sheet", "given", "written | from_json", "fetch.body.rows", "copies"])
def test_each_item_compares_its_key_with_only_a_few_rows(commands, monkeypatch, tmp_path, table):
    compared, text_equals = [], comparing._text_equals
    monkeypatch.setattr(comparing, "_text_equals", lambda *cells: compared.append(cells) or text_equals(*cells))
    monkeypatch.setenv("LOOPSTUDIO_HTTP_ALLOW", "127.0.0.1")
    (sheet := tmp_path / "sheet.csv").write_text("id,name\n" + "".join(f"{r['id']},{r['name']}\n" for r in TABLE))
    search = text("found", f"{{{{ ({table} | selectattr('id', 'eq', item.id) | first).name }}}}")
    copy = step("set", "copy", values={"id": "{{ item.id }}", "name": "{{ item.name }}"})
    with WebService() as service:
        service.script(Answer({"rows": TABLE}))
        document = flow(
            step("http", "fetch", url=service.url),
            loop("copies", "{{ given }}", copy),
            loop("each", "{{ sheet | reverse }}", search, concurrency=4),
            output("{{ each }}"),
            inputs={"sheet": "list", "given": "list", "written": "text"},
        )
        run = commands.run(document, {"given": TABLE, "written": json.dumps(TABLE)}, "--file", f"sheet={sheet}")
    assert run["output"] == [row["name"] for row in reversed(TABLE)]
    assert COUNT <= len(compared) < 20 * COUNT
