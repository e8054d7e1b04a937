"""The columns that a form's file needs, and matching others to them."""

import io
import tracemalloc
from datetime import date

import pytest
import xlsxwriter
from python_calamine import CalamineWorkbook

from studio.forms.python_reads import python_reads
from studio.runs.models import Run
from tests.flows import assign, branch, each, flow, llm, loop, output, step, subflow, text
from tests.studio.forms.conftest import upload

LISTS = {"rows": "list", "prices": "list"}
LINES = {
    "type": "object",
    "properties": {"lines": {"type": "array", "items": {"type": "object", "properties": {"sku": {}}}}},
}


def over(*steps, **inputs):
    return flow(*steps, inputs={"rows": "list"} | inputs)


def python(source, **inputs):
    return step("code", "work", source=source, inputs=inputs)


def priced(reads):
    joined = step(
        "lookup", "joined", items="{{ rows }}", by="{{ item.sku }}", table="{{ prices }}", table_by="{{ item.sku }}"
    )
    return flow(joined, loop("each", "{{ joined }}", text("say", reads)), inputs=LISTS)


def needed(form):
    """A question mark follows a column that is optional."""
    return {each["name"] + "?" * (not each["required"]) for each in form.page()["fields"][0]["columns"]}


READS = {
    "defaults and tests": (
        each(
            text(
                "say",
                '{{ item.a }} {{ item.b | default("") }} {{ item.c if item.c is defined else "" }} {{ item["D d"] }}',
            )
        ),
        {"a", "b?", "c?", "D d"},
    ),
    "one plain read is enough": (each(text("say", '{{ item.a | default("") }} {{ item.A }}')), {"a"}),
    "behind a branch": (
        each(
            branch("has", "{{ item.c is defined }}"),
            text("say", "{{ item.c }} {{ item.d }}"),
            edges=["each:body -> has", "has:true -> say", "has:false -> each", "say -> each"],
        ),
        {"c?", "d"},
    ),
    "keys, guardrails and file names": (
        each(text("say", "hi", guardrail="{{ output != item.b }}", output_file="{{ item.c }}.txt"), key="{{ item.a }}"),
        {"a", "b", "c"},
    ),
    "batches": (each(text("say", '{{ item | map(attribute="a") | join }} {{ item[0].b }}'), batch_size=5), {"a", "b"}),
    "list steps": (
        over(
            step("filter", "kept", items="{{ rows }}", **{"if": "{{ item.a }}"}),
            step("sort", "sorted", items="{{ kept }}", by="{{ item.b }}"),
            step("split", "parts", items="{{ sorted }}", field="c", size=10),
            step("group", "groups", items="{{ parts }}", by="{{ item.d }}"),
            loop(
                "each",
                "{{ groups }}",
                text("say", "{{ item.key }} {{ item.count }} {{ item.items[0].e }} {{ item.items[0].chunk }}"),
            ),
        ),
        {"a", "b", "c", "d", "e"},
    ),
    "columns that a loop makes": (
        over(
            loop("first", "{{ rows }}", llm("read", "{{ item.a }}", schema=LINES), collect="row"),
            step("flatten", "flat", items="{{ first }}", field="read.lines"),
            loop("second", "{{ flat }}", text("say", "{{ item.sku }} {{ item.b }}")),
        ),
        {"a", "b"},
    ),
    "a column with the name of a step": (
        over(
            loop("first", "{{ rows }}", text("note", "hi"), collect="row"),
            loop("second", "{{ first }}", text("say", "{{ item.note }} {{ item.note_2 }}")),
        ),
        {"note"},
    ),
    "variables": (each(assign("keep", row="{{ item }}"), text("say", "{{ row.a }} {{ keep.row.b }}")), {"a", "b"}),
    "Python": (each(python('def main(row):\n    return [row["a"], row.get("b")]', row="{{ item }}")), {"a", "b?"}),
    "Python over the list": (
        over(python('def main(rows):\n    return [r["a"] for r in rows]', rows="{{ rows }}")),
        {"a"},
    ),
    "a flow that runs itself": (
        each(subflow("call", "Itself", rows=["{{ item }}"], n="{{ item.a }}")) | {"name": "Itself"},
        {"a"},
    ),
    "a child flow": (each(subflow("call", "Child", person="{{ item }}", n="{{ item.a }}")), {"a", "email", "phone?"}),
}


def test_the_columns_that_a_flow_reads_are_known_from_its_plan(form_of, commands):
    child = flow(output('{{ person.email }} {{ person.phone | default("") }}'), inputs={"person": "object", "n": "any"})
    commands.publish("Child", child)
    assert {name: needed(form_of(document)) for name, (document, _) in READS.items()} == {
        name: columns for name, (_, columns) in READS.items()
    }


def test_a_whole_row_in_a_prompt_needs_no_column_and_the_form_says_that_all_are_read(form_of):
    prompts = "Sum up {{ item }}", "{{ item | tojson }}", "{{ item.a }} of {{ rows | length }}"
    fields = [form_of(each(llm("say", prompt))).page()["fields"][0] for prompt in prompts]
    assert [(len(field["columns"]), field["reads_whole_rows"]) for field in fields] == [
        (0, True),
        (0, True),
        (1, False),
    ]


@pytest.mark.parametrize(
    ("body", "reads"),
    [
        ('if "a" in row: return row["a"]', {"a?"}),
        ('row["a"] = 1; return row["a"]', set()),
        ('row["a"] = row["a"].strip()', {"a"}),
        ('row = {}; return row["a"]', set()),
        ('try: return row["a"]\n    except KeyError: pass', {"a?"}),
        ('return [lambda row: row["a"]]', set()),
    ],
)
def test_python_needs_a_column_only_where_it_surely_fails_without(body, reads):
    found = python_reads(f"def main(row):\n    {body}")
    assert {way[-1] + "?" * is_optional for way, is_optional in found} == reads


def test_a_file_without_the_columns_starts_nothing_until_others_are_matched(form_of, model):
    form = form_of(each(llm("say", "{{ item.first_name }} {{ item.email }} {{ item.city }}")))
    mine = "First Name,E-mail,Town\nAda,a@example.com,Bath\n"
    entries = form.entries(mine)
    checked = form.check(entries)
    assert [(each["name"], each["column"], each["suggestion"]) for each in checked["lists"][0]["columns"]] == [
        ("first_name", "First Name", None),
        ("email", None, "E-mail"),
        ("city", None, None),
    ]
    refused = form.start(entries)
    assert refused.status_code == 400 and 'mine.csv lacks the columns "email" and "city".' in refused.json()["error"]
    for columns, said in ({"city": "Village"}, 'no column "Village"'), ({"zip": "Town"}, 'reads no column "zip"'):
        assert said in form.start(form.entries(mine, columns=columns)).json()["error"]
    assert (
        'lacks the column "email"' in form.start(form.entries("firstname,Email,EMAIL,city\n1,2,3,4\n")).json()["error"]
    )
    assert not checked["ready"] and not Run.objects.exists() and model.requests == []

    run = form.run(form.entries(mine, columns={"email": "E-mail", "city": "Town"}))
    header, row = form.sheet(run)
    assert (header[:4], row[3]) == (["First Name", "E-mail", "Town", "say"], "re: Ada a@example.com Bath")


@pytest.mark.parametrize(
    ("columns", "said"),
    [
        ({"a": "B", "b": "a"}, "2 1 none"),
        ({"a": "c"}, "3 2 none"),
        ({"a": "B"}, "2 2 none"),
        ({"a": "c", "b": "c"}, "3 3 none"),
        ({"a": "B", "b": "c", "a_2": "a"}, "2 3 1"),
    ],
)
def test_swapped_and_colliding_names_give_the_right_values_under_the_persons_headings(form_of, columns, said):
    say = text("say", '{{ item.a }} {{ item.b }} {{ item.a_2 | default("none") }}')
    sorting = step("sort", "sorted", items="{{ each }}", by="{{ item.say }}")
    form = form_of(each(say, collect="row", then=[sorting]))
    run = form.run(form.entries("a,B,c\n1,2,3\n", columns=columns))
    assert [each["key"] for each in run["downloads"]] == ["result", "rows"]
    for key in "result", "rows":
        assert [row[:4] for row in form.sheet(run, key=key)] == [["a", "B", "c", "say"], ["1", "2", "3", said]]


def test_python_gets_a_column_as_it_spells_it_and_a_workbook_keeps_its_dates(form_of):
    with xlsxwriter.Workbook(content := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["Price", "When"])
        sheet.write(1, 0, 2.5)
        sheet.write_datetime(1, 1, date(2025, 3, 4), book.add_format({"num_format": "yyyy-mm-dd"}))
    form = form_of(each(python('def main(row):\n    return row["price"] + " " + row["day"]', row="{{ item }}")))
    run = form.run(form.entries(content.getvalue(), "mine.xlsx", columns={"day": "When"}))
    rows = CalamineWorkbook.from_filelike(io.BytesIO(form.download(run))).get_sheet_by_index(0).to_python()
    assert [row[:3] for row in rows] == [["Price", "When", "work"], [2.5, date(2025, 3, 4), "2.5 2025-03-04"]]


def test_a_column_of_the_file_never_stands_in_for_one_that_a_lookup_brings(form_of):
    attached = {"rows": "sku,name\nx,order\n", "prices": "sku,name,price\nx,product,9\n"}
    form = form_of(priced("{{ item.name }} {{ item.price }}"), attached=attached, from_flow=["prices"])
    assert needed(form) == {"sku", "name"}
    header, row = form.sheet(form.run(form.entries("sku,name,Price\nx,mine,0\n")))
    cells = dict(zip(header, row, strict=True))
    assert (cells["say"], cells["Price"], cells["price"]) == ("mine 9", "0", "9")

    unsampled = form_of(
        priced("{{ item.name_2 }} {{ item.price }}"), inputs={"prices": [{"sku": "x", "name": "product", "price": 9}]}
    )
    assert needed(unsampled) == {"sku", "name"}
    header, row = unsampled.sheet(unsampled.run(unsampled.entries("sku,name,name_2,price\nx,mine,too,0\n")))
    assert row[header.index("say")] == "product 9"

    both = form_of(priced("{{ item.price }}"))
    assert needed(both) == {"sku", "price?"}


def test_a_column_that_none_of_the_joined_files_has_is_missing(form_of):
    form = form_of(priced("{{ item.qty * item.price }}"))
    entries = form.entries("sku,Menge\nA,2\n")
    entries["files"]["prices"] = {"key": form.send("sku,Preis\nA,3\n", "prices.csv").json()["key"]}
    said = 'No column in mine.csv or prices.csv is called "qty" or "price". Match them in the file that has them.'
    assert form.check(entries)["problems"] == [{"field": name, "message": said} for name in LISTS]
    entries["files"]["rows"]["columns"], entries["files"]["prices"]["columns"] = {"qty": "Menge"}, {"price": "Preis"}
    header, row = form.sheet(form.run(entries))
    assert row[header.index("say")] == "6"


def test_a_flow_that_was_built_on_documents_asks_for_them_and_takes_a_sheet_of_texts_too(form_of):
    form = form_of(each(llm("say", "{{ item.text }}")))
    assert not form.page()["fields"][0]["takes_documents"]
    sample = {"file": [upload("a.txt", "one"), upload("b.txt", "two")]}
    assert form.editor.put(f"{form.flow}attachments/rows/", sample, format="multipart").status_code < 300
    assert form.page()["fields"][0]["takes_documents"]
    assert form.check(form.entries("id,text\n1,one\n"))["ready"]
    assert form.check(form.entries("One line.\n\nAnother.\n", "notes.txt"))["estimate"]["rows"] == 1


def test_a_flow_that_attaches_documents_takes_no_sheet(form_of):
    form = form_of(each(llm("say", "Read it", attachments="{{ item.file }}")))
    assert form.page()["fields"][0]["takes_documents"]
    assert "takes documents" in form.start(form.entries("file\na.pdf\n")).json()["error"]


@pytest.mark.heavy
def test_matching_takes_little_memory_however_long_the_file(form_of):
    form = form_of(each(text("say", "{{ item.a }}"), max_iterations=10**6))
    entries = form.entries("b,c\n" + "".join(f"{n},{'x' * 1000}\n" for n in range(30_000)), columns={"a": "b"})
    tracemalloc.start()
    try:
        assert form.start(entries).status_code == 202
        assert tracemalloc.get_traced_memory()[1] < 20 * 2**20
    finally:
        tracemalloc.stop()
