"""A run has one notation, wherever its cells are read."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from studio.runs.models import Run
from tests.flows import ask, assign, each, flow, llm, loop, output, subflow, switch, text

READ = assign("read", amount="{{ item.amount * 1 }}", day="{{ item.day | date }}")
READING = each(READ, on_error="continue")
GERMAN = b"amount;day\n1.250;05/06/2025\n12,50;21/06/2025\n"
IN_DOUBT = b"amount;day\n1.250;05/06/2025\n"
FIRST_ROW = {"amount": 1250, "day": "2025-06-05"}


def on_sheet(commands, document, sheet, *options):
    return commands.json("run", commands.file(document), "--file", f"rows={commands.file(sheet, '.csv')}", *options)


@pytest.mark.parametrize(
    "sheet",
    [
        "Amount,Due date\n1250,2025-06-05\n999.5,2025-06-21\n1000.25,2025-05-06\n",
        'AMOUNT,DUE DATE\n"$1,250",6/5/2025\n$999.50,6/21/2025\n"$1,000.25",5/6/2025\n',
        "amount;due_date\n1.250 €;05.06.2025\n999,50 €;21.06.2025\n1.000,25 €;06.05.2025\n",
        "Amount\tDueDate\n1 250\t5 juin 2025\n999,5\t21 juin 2025\n1 000,25\t6 mai 2025\n",
        "Amount;Due Date\nCHF 1'250.00;05-Jun-25\nCHF 999.50;21-Jun-25\nCHF 1'000.25;06-May-25\n",
    ],
)
def test_a_sheet_gives_the_same_rows_however_it_was_saved(commands, sheet):
    step = text("say", "{{ item.amount > 1000 }} {{ item.due_date >= '2025-06-01' }} {{ item.amount * 1.19 }}")
    run = on_sheet(commands, each(step), sheet.encode())
    assert run["output"] == ["true true 1487.5", "false true 1189.405", "true false 1190.2975"]


def test_a_retry_with_the_setting_fixes_what_could_not_be_told_and_later_retries_keep_it(commands):
    run = on_sheet(commands, READING, IN_DOUBT)
    assert (run["output"], run["notation"]) == ([None], {"decimal": "unsure", "dates": None})
    assert "--decimal" in run["variables"]["loop_errors"][0]["error"]
    fixed = commands.retry(run, None, None, "--decimal", "comma", "--dates", "day-first")
    assert fixed["output"] == commands.retry(fixed)["output"] == [FIRST_ROW]

    american = commands.file(b"amount,day\n1.250,05/06/2025\n2.5,12/31/2025\n", ".csv")
    assert commands.retry(fixed, None, None, "--file", f"rows={american}")["output"][0] == {
        "amount": 1.25,
        "day": "2025-05-06",
    }


def test_a_run_that_goes_on_after_a_question_keeps_its_notation(commands):
    run = on_sheet(commands, each(ask("gate", "Go on?"), READ, collect="last", limit=1), GERMAN)
    assert commands.answer(run, "yes")["output"] == [FIRST_ROW]


def test_a_dry_run_reads_cells_as_the_run_did(commands):
    run = on_sheet(commands, each(llm("ask", "{{ item.amount * 1 }}")), GERMAN)
    assert commands.retry(run, None, None, "--dry-run") == {"reused": 2, "calls": {}}


def test_a_child_run_reads_cells_as_its_parent_and_is_not_reused_across_notations(commands):
    commands.publish("Child", flow(output("{{ [amount, day | date] }}"), inputs={"amount": "number", "day": "text"}))
    run = on_sheet(commands, each(subflow("call", "Child", amount="{{ item.amount }}", day="{{ item.day }}")), GERMAN)
    assert run["output"][0] == [1250, "2025-06-05"]
    assert commands.retry(run, None, None, "--decimal", "point")["output"][0] == [1.25, "2025-06-05"]


@pytest.mark.parametrize("takes", ["text", "number"])
def test_a_services_number_is_not_read_with_the_files_comma_in_a_child_or_its_child(commands, model, takes):
    model.answer = lambda prompt: "1.085"
    commands.publish("Inner", flow(output("{{ amount * rate }}"), inputs={"amount": takes, "rate": takes}))
    handing_on = subflow("call", "Inner", amount="{{ amount }}", rate="{{ rate }}")
    commands.publish("Outer", flow(handing_on, inputs={"amount": "text", "rate": "text"}))
    steps = llm("rate", "Rate?"), subflow("call", "Outer", amount="{{ item.amount }}", rate="{{ rate }}")
    run = on_sheet(commands, each(*steps, collect="last", limit=1), GERMAN)
    assert run["status"] == "failed" and '"1.085"' in run["error"]
    assert commands.retry(run, None, None, "--decimal", "comma")["output"] == [1250 * 1085]


def test_a_child_reads_each_number_by_its_origin_also_when_it_is_retried_by_itself(commands, model):
    model.answer = lambda prompt: "1.085"
    inputs = dict.fromkeys(["cell", "swapped", "rate"], "text")
    reading = "{{ [cell * 1, swapped * 1, rate | float(decimal='point')] }}"
    commands.publish("Child", flow(output(reading), inputs=inputs))
    given = {"cell": "{{ item.a }}", "swapped": "{{ item.b | replace(',', '.') }}", "rate": "{{ rate }}"}
    document = each(llm("rate", "Rate?"), subflow("call", "Child", **given), collect="last")
    assert on_sheet(commands, document, b"a;b;c\n1.250;2,375;12,50\n")["output"] == [[1250, 2.375, 1.085]]

    child = {"id": str(Run.objects.exclude(parent=None).get().pk)}
    assert commands.retry(child)["output"] == [1250, 2.375, 1.085]
    assert '"1.085"' in commands.retry(child, flow(output("{{ rate * 1 }}"), inputs=inputs))["error"]
    model.answer = lambda prompt: "3.125"
    asking = flow(llm("own", "Your rate?"), output("{{ own * 1 }}"), inputs=inputs)
    assert '"3.125"' in commands.retry(child, asking)["error"]


def test_a_batch_reads_its_number_inputs_from_columns_in_any_case(commands):
    document = flow(output("{{ unit_price }}"), inputs={"unit_price": {"type": "number", "default": 0}})
    sheet = commands.file(b"Unit Price;n\n1.250;a\n2,50;b\n ;c\n", ".csv")
    assert commands.json("batch", commands.file(document), sheet)["outputs"] == [1250, 2.5, 0]


def test_a_typed_number_does_not_change_its_meaning_with_the_file(commands):
    document = flow(output("{{ rate }}"), inputs={"rows": "list", "rate": "number"})
    assert '"1.075"' in on_sheet(commands, document, GERMAN, "--set", "rate=1.075")["error"]
    assert on_sheet(commands, document, GERMAN, "--set", "rate=1.075", "--decimal", "comma")["output"] == 1075
    assert on_sheet(commands, document, b"a,b\n1,2\n", "--set", "rate=1.075")["output"] == 1.075


def test_a_switch_reads_a_cell_as_its_cases_spell_it(commands):
    cases = ["refund", "2.5", "7", "true", "2025-06-21"]
    edges = ["each:body -> route", *(f"route:{port} -> each" for port in (*cases, "default"))]
    document = flow(
        loop("each", "{{ rows }}", switch("route", "{{ item }}", *cases), edges=edges), inputs={"rows": "list"}
    )
    rows = ["refund ", "2,50", 7.0, "TRUE", "21 June 2025", "007", "other"]
    assert commands.run(document, {"rows": rows})["output"] == [*cases, "default", "default"]


def test_the_table_and_insight_read_cells_in_the_runs_notation(commands, editor):
    sheet = "amount;day\n1.250;05/06/2025\n;soon\n999,50 €;21/05/2025\nn/a;\n(30);1 Jan 2026\n".encode()
    run = on_sheet(commands, each(text("iso", "{{ item.day | date(default='') }}")), sheet)
    address = f"/api/runs/{run['id']}/"

    def sorted_by(column, **more):
        rows = editor.get(f"{address}iterations/", {"sort": f"item.{column}", **more}).json()["results"]
        return [row["item"][column] for row in rows]

    assert sorted_by("amount") == ["(30)", "999,50 €", "1.250", "n/a", ""]
    assert sorted_by("day") == ["21/05/2025", "05/06/2025", "1 Jan 2026", "soon", ""]
    agreement = editor.get(f"{address}insight/", {"column": "step.iso", "expected": "item.day"}).json()["agreement"]
    assert (agreement["compared"], agreement["agreed"]) == (4, 3)


def test_an_attached_file_gives_its_notation_to_previews_and_runs(editor):
    document = each(text("it", "{{ item.amount * 1 }}"))
    address = f"/api/flows/{editor.post('/api/flows/', {'document': document}).json()['id']}/"
    form = {"file": SimpleUploadedFile("a.csv", IN_DOUBT), "decimal": "comma"}
    assert editor.put(f"{address}attachments/rows/", form, format="multipart").status_code == 200
    shown = editor.post(f"{address}preview/", {"document": document, "node": "it"}).json()
    assert shown["settings"][0]["parts"][0]["text"] == "1250"
    assert editor.post(f"{address}trials/", {}).json()["notation"] == {"decimal": "comma", "dates": None}
    run = editor.post(f"{address}runs/", {"dates": "month_first"}).json()
    assert run["notation"] == {"decimal": "comma", "dates": "month_first"}


def test_a_file_that_was_attached_before_notations_were_kept_gets_its_own(product):
    with product.serving() as server:
        address = f"/api/flows/{server.post('/api/flows/', json={'document': READING}).json()['id']}/"
        server.put(f"{address}attachments/rows/", files={"file": ("a.csv", GERMAN)}).raise_for_status()
    product.command("migrate", "flows", "0001")
    with product.serving() as server:
        assert server.settled(server.post(f"{address}runs/", json={}).json()["id"])["output"][0] == FIRST_ROW


def test_a_number_from_outside_the_files_follows_their_decimal_comma_only_if_an_option_says_so(commands, model):
    model.answer = lambda prompt: "1.085"
    document = each(llm("rate", "?"), text("sum", "{{ item.amount * rate }}"), collect="last")
    run = on_sheet(commands, document, GERMAN)
    assert '"1.085"' in run["error"]
    assert commands.retry(run, None, None, "--decimal", "comma")["output"] == ["1356250", "13562.5"]
