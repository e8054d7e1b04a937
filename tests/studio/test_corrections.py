"""Correcting a result: what is saved, which rows and runs have it, and what it makes stale."""

import json
import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from studio.flows.models import Flow
from studio.operations.retention.pruning import Pruning
from studio.results.models import Correction
from studio.runs.models import Run
from tests.flows import ask, assign, branch, each, flow, llm, loop, output, step, subflow, text
from tests.model_server import Reply
from tests.studio.correcting import BUG, IDEA, MONDAY, ROWS, TUESDAY, Page, labels, tagging


@pytest.fixture(autouse=True)
def always_bug(model):
    model.answer = lambda prompt: Reply(400, "No.") if prompt == "bad" else '{"label": "bug"}'


@pytest.fixture
def page(editor):
    return lambda run: Page(editor, run)


@pytest.fixture
def corrected(commands, page):
    """A run in which the second row has been corrected to "idea"."""

    def corrected(document=None, rows=ROWS):
        run = commands.run(document or tagging(), {"rows": rows})
        page(run).correct(1, "idea")
        return run

    return corrected


def test_a_correction_shows_at_once_and_the_steps_after_it_are_stale_until_a_retry(commands, model, page):
    run = commands.run(tagging(), {"rows": ROWS})
    first = page(run)
    views = [{"only": "corrected"}, {"only": "stale"}, {"search": "idea"}, {"where": '{"step.tag.label": "idea"}'}]
    assert [first.indexes(**view) for view in views] == [[]] * 4
    assert first.indexes(sort="-step.tag.label") == [0, 1, 2]

    saved = first.correct(1, "IDEA ")
    assert (saved["value"], saved["original"], saved["author"], saved["confirms"]) == ("idea", "bug", "user0", False)
    assert [first.indexes(**view) for view in views] == [[1]] * 4
    assert first.indexes(sort="-step.tag.label") == [1, 0, 2]
    assert first.sheet("tag.label", "say", "status", "corrected") == [
        ("bug", BUG, "succeeded", ""),
        ("idea", BUG, "stale", "tag.label"),
        ("bug", BUG, "succeeded", ""),
    ]
    row = first.get("rows")["results"][1]
    assert (row["stale"], row["corrections"]) == (["say"], [saved | {"flagged": False}])
    assert first.get("item", iteration="1")["steps"][0]["output"] == {"label": "idea"}
    assert first.sheet("status", route="value/export") == [("succeeded",), ("stale",), ("succeeded",)]

    retry = commands.json("retry", run["id"])
    assert (retry["output"], len(model.prompts)) == ([BUG, IDEA, BUG], 3)
    assert page(retry).sheet("tag.label", "status", "corrected")[1] == ("idea", "succeeded", "tag.label")
    assert page(retry).counts("corrected", "confirmed", "stale", "flagged") == (1, 0, 0, 0)

    assert page(retry).take_back(saved) == 204
    assert [first.indexes(**view) for view in views] == [[]] * 4
    assert page(retry).sheet("tag.label", "say", "status")[1] == ("bug", IDEA, "stale")
    assert commands.json("retry", retry["id"])["output"] == [BUG] * 3


def test_a_confirmation_makes_nothing_stale_and_holds_against_a_new_prompt(commands, model, page):
    first = page(commands.run(tagging(), {"rows": ROWS}))
    assert first.correct(0)["confirms"]
    assert first.counts("corrected", "confirmed", "stale") == (0, 1, 0)

    model.answer = lambda prompt: '{"label": "other"}'
    second = commands.run(tagging("Sort {{ item.text }}"), {"rows": ROWS}, "--reuse")
    assert second["output"] == [BUG, "It is other", "It is other"]
    [correction] = page(second).get("rows")["results"][0]["corrections"]
    assert (correction["value"], correction["original"], correction["confirms"]) == ("bug", "other", False)


@pytest.mark.parametrize(
    ("rows", "has_it"),
    [
        (ROWS[::-1], [1]),
        ([row | {"new": "x"} for row in ROWS], [1]),
        ([row | {"day": TUESDAY} for row in ROWS[::-1]], [1]),
        ([row | {"id": str(row["id"]), "day": TUESDAY} for row in ROWS], [1]),
        ([*ROWS, ROWS[1] | {"id": 4}, ROWS[1]], [1]),
        ([ROWS[1] | {"text": "c"}], []),
        ([ROWS[1] | {"id": 8}], []),
        ([ROWS[0], ROWS[1] | {"id": 8}, ROWS[2]], []),
        ([ROWS[0], ROWS[1] | {"day": TUESDAY}, ROWS[2]], []),
        ([row | {"day": "Bo's"} for row in ROWS], []),
        ([{"text": "b", "customer": "Bo"}], []),
    ],
)
def test_a_correction_follows_its_row_into_a_new_export_and_goes_to_no_other(commands, corrected, page, rows, has_it):
    corrected()
    run = commands.run(tagging("New: {{ item.text }}"), {"rows": rows}, "--reuse")
    assert [index for index, said in enumerate(run["output"]) if said == IDEA] == has_it
    assert page(run).indexes(only="corrected") == has_it
    assert page(run).counts("flagged", "stale", "elsewhere") == (0, 0, int(not has_it))


def test_equal_rows_keep_their_own_corrections_in_a_new_export(commands, corrected, page):
    page(corrected(rows=[{"text": "a", "day": MONDAY}] * 4)).correct(2, "other")
    run = commands.run(tagging(), {"rows": [{"Text": "a", "day": TUESDAY, "n": 1}] * 4}, "--reuse")
    assert (run["output"], page(run).counts("flagged")) == ([BUG, IDEA, "It is other", BUG], (0,))


def test_a_column_that_a_step_reads_tells_rows_apart_also_if_it_has_one_value(commands, corrected):
    document = each(llm("tag", "{{ item.text }}", schema=labels("bug", "idea")), text("say", "{{ item.day }}"))
    corrected(document)
    run = commands.run(document, {"rows": [row | {"day": TUESDAY} for row in ROWS]}, "--reuse")
    assert [entry["0"]["label"] for entry in run["output"]] == ["bug"] * 3


def test_a_run_of_another_export_has_a_correction_that_is_made_later(commands, member, page):
    monday = commands.run(tagging(), {"rows": ROWS})
    tuesday = commands.run(tagging(), {"rows": [row | {"day": TUESDAY} for row in ROWS[::-1]]}, "--reuse")
    assert page(tuesday).indexes(search="idea") == []
    page(monday).correct(0, "idea")
    assert page(tuesday).indexes(search="idea") == page(tuesday).indexes(only="stale") == [2]
    assert Page(member("editor"), tuesday).post(2, "other").status_code == 409


def test_a_key_that_is_added_later_finds_the_row_and_a_column_that_is_read_later_flags_it(commands, corrected, page):
    corrected()
    document = tagging("{{ item.text }} on {{ item.day }}", key="{{ item.id }}")
    run = commands.run(document, {"rows": [ROWS[1] | {"text": "c", "day": TUESDAY}]}, "--reuse")
    assert page(run).get("rows")["results"][0]["corrections"][0]["changed"] == ["text", "day"]


def test_a_correction_that_has_followed_its_row_is_still_one(commands, corrected, page):
    first = corrected()
    second = commands.run(tagging(), {"rows": [row | {"day": TUESDAY} for row in ROWS]}, "--reuse")
    saved = page(second).correct(1, "other")
    assert [page(run).sheet("tag.label")[1] for run in (first, second)] == [("other",)] * 2
    assert page(second).take_back(saved) == 204
    assert [page(run).sheet("tag.label")[1] for run in (first, second)] == [("bug",)] * 2


def test_a_keyed_row_whose_input_has_changed_is_flagged_until_it_is_saved_again(commands, corrected, page):
    document = tagging(key="{{ item.id }}")
    corrected(document)
    same = page(commands.run(document, {"rows": [ROWS[1] | {"day": TUESDAY}, ROWS[2]]}, "--reuse"))
    assert same.sheet("say", "status") == [(IDEA, "succeeded"), (BUG, "succeeded")]
    assert commands.run(document, {"rows": [ROWS[2]]}, "--reuse")["output"] == [BUG]

    changed = page(commands.run(document, {"rows": [ROWS[0], ROWS[1] | {"text": "c"}]}, "--reuse"))
    assert changed.indexes(only="flagged") == [1]
    said, status, error = changed.sheet("say", "status", "error")[1]
    assert (said, status) == (IDEA, "flagged") and error.startswith('"text" changed after "tag.label" was corrected')
    changed.correct(1, "idea")
    assert changed.counts("flagged", "corrected") == (0, 1)


def test_another_value_of_an_input_flags_it_but_a_longer_list_of_choices_does_not(commands, page):
    schema = labels() | {"properties": {"label": {"enum": "{{ topics }}"}}}
    body = llm("tag", "{{ tone }} {{ item }}", schema=schema)
    document = flow(loop("each", "{{ rows }}", body), inputs={"rows": "list", "topics": "list", "tone": "text"})
    inputs = {"rows": ["a"], "topics": ["bug", "idea"], "tone": "kind"}
    first = page(commands.run(document, inputs))
    assert first.get("corrections/cell", index=0, node="tag", field="label")["schema"] == {"enum": ["bug", "idea"]}
    assert first.post(0, "other").status_code == 400
    first.correct(0, "idea")

    def later(**changes):
        row = page(commands.run(document, inputs | changes, "--reuse")).get("rows")["results"][0]
        return row["cells"]["step.tag.label"], row["corrections"][0]["applies"], row["corrections"][0]["changed"]

    assert later(topics=["bug", "idea", "other"]) == ("idea", True, [])
    assert later(tone="curt") == ("idea", True, ["tone"])
    assert later(topics=["bug", "other"]) == ("bug", False, [])
    assert page({"id": Run.objects.first().pk}).sheet("status") == [("flagged",)]


def test_a_run_that_reuses_nothing_has_only_the_corrections_made_since_it_began(commands, corrected, page):
    corrected()
    run = commands.run(tagging(), {"rows": ROWS})
    assert run["output"] == [BUG] * 3
    assert [each["applies"] for each in page(run).get("rows")["results"][1]["corrections"]] == [False]
    page(run).correct(0, "other")
    assert page(run).sheet("tag.label") == [("other",), ("bug",), ("bug",)]
    assert commands.json("retry", run["id"])["output"] == ["It is other", IDEA, BUG]


def test_corrections_follow_a_renamed_step(commands, corrected, editor, page):
    first = corrected()
    assert commands.run(tagging(id="sort"), {"rows": ROWS}, "--reuse")["output"] == [BUG, IDEA, BUG]

    stored = Flow.objects.get()
    for document in (tagging(id="kind"), tagging("Other {{ item.text }}", id="kind")):
        assert stored.save_draft(document, stored.revision)
    last = commands.run(document, {"rows": ROWS}, "--reuse")
    assert last["output"] == [BUG, IDEA, BUG]
    page(last).correct(0, "other", node="kind")
    assert page(first).sheet("tag.label") == [("other",), ("idea",), ("bug",)]


def test_corrections_follow_a_renamed_answer_field_and_a_renamed_column(commands, corrected, model, page):
    first = corrected()
    model.answer = lambda prompt: '{"kind": "bug"}'
    schema = {"type": "object", "properties": {"kind": labels("bug", "idea", "other")["properties"]["label"]}}
    rows = [{"message" if name == "text" else name: cell for name, cell in row.items()} for row in ROWS]
    run = commands.run(each(llm("tag", "{{ item.message }}", schema=schema)), {"rows": rows}, "--reuse")
    assert [each["kind"] for each in run["output"]] == ["bug", "idea", "bug"]
    assert page(run).counts("corrected", "flagged") == (1, 0)
    page(run).correct(1, "other", field="kind")
    assert page(first).sheet("tag.label") == [("bug",), ("other",), ("bug",)]


def test_the_editor_shows_the_steps_own_answer_and_gives_later_steps_the_corrected_one(corrected, editor):
    address = f"/api/flows/{corrected()['flow']}/preview/"
    tag, say = (editor.post(address, {"document": tagging(), "node": id, "item": [1]}).json() for id in ("tag", "say"))
    assert (tag["result"]["step"]["output"], tag["result"]["corrections"][0]["value"]) == ({"label": "bug"}, "idea")
    assert "idea" in json.dumps(say["settings"])


def test_the_second_of_two_people_is_told_and_a_viewer_cannot_correct(commands, member, page):
    run = commands.run(tagging(), {"rows": ROWS})
    first, second = page(run), Page(member("editor"), run)
    saved = first.correct(1, "idea", seen=None)
    for late in (second.post(1, "other"), second.post(1, "other", seen=None), first.post(1, "other", seen=None)):
        assert (late.status_code, late.json()["correction"]) == (409, saved)
        assert 'user0 has already corrected this cell, to "idea"' in late.json()["error"]
    replaced = second.correct(1, "other", seen=saved["revision"])
    assert (replaced["author"], replaced["original"]) == ("user1", "bug")
    assert first.take_back(saved, seen=saved["revision"]) == 409
    assert second.correct(1, "idea")["id"] == saved["id"]

    viewer = Page(member("viewer"), run)
    assert (viewer.post(0, "idea").status_code, viewer.take_back(saved)) == (403, 403)
    assert viewer.indexes(only="corrected") == [1]


def test_what_cannot_be_corrected_is_refused_with_the_reason(commands, page):
    schema = labels("bug", "idea", score={"type": "integer", "maximum": 5})
    run = page(commands.run(tagging(schema=schema, on_error="continue"), {"rows": [{"text": "a"}, {"text": "bad"}]}))
    for index, value, more, reason in [
        (0, "spam", {}, "'spam' is not one of"),
        (0, None, {}, "'label' is a required property"),
        (0, 6, {"field": "score"}, "greater than the maximum"),
        (0, "idea", {"field": "lable"}, 'None is called "lable"'),
        (0, {"label": "idea"}, {"field": None}, 'Name one in "field"'),
        (0, "x" * 100_001, {}, "at most 100,000 characters"),
        (0, "idea", {"node": "say"}, "cannot be corrected"),
        (0, "idea", {"node": "gone"}, 'has no step "gone"'),
        (0, "idea", {"parent": [0]}, "parent"),
        (0, "idea", {"confirm": True}, "either"),
        (1, "idea", {}, "has no result in this row"),
        (2, "idea", {}, "no result for item 3"),
    ]:
        response = run.post(index, value, **more)
        assert response.status_code == 400 and reason in response.json()["error"], response.json()
    assert not Correction.objects.exists()
    run.correct(0, 5, field="score")
    assert run.sheet("tag.label", "tag.score")[0] == ("bug", "5")


def test_a_text_is_corrected_whole_and_stays_text(commands, page):
    run = commands.run(each(llm("tag", "{{ item }}")), {"rows": ["a"]})
    page(run).correct(0, "=1+{{ 1 }}\0", field=None)
    assert page(run).sheet("tag", "status")[0][0].startswith("'=1+{{ 1 }}")
    assert commands.json("retry", run["id"])["output"] == ["=1+{{ 1 }}\0"]


def test_a_corrected_row_takes_the_other_branch(commands, page):
    body = llm("tag", "{{ item }}", schema=labels("bug", "idea")), branch("is", "{{ tag.label == 'bug' }}")
    edges = ["each:body -> tag", "tag -> is", "is:true -> fix", "is:false -> plan", "fix -> each", "plan -> each"]
    document = each(*body, text("fix", "fix"), text("plan", "plan"), edges=edges, collect="last")
    run = commands.run(document, {"rows": ["a", "b"]})
    page(run).correct(1, "idea")
    assert page(run).get("rows")["results"][1]["stale"] == ["is", "fix", "plan"]
    assert commands.json("retry", run["id"])["output"] == ["fix", "plan"]


def test_what_follows_the_loop_is_stale_unless_it_only_hands_its_output_on(commands, page):
    tag = llm("tag", "{{ item.text }}", schema=labels("bug", "idea"))
    plain = commands.run(each(tag, then=[output("{{ each }}")]), {"rows": ROWS})
    page(plain).correct(1, "idea")
    assert page(plain).counts("stale", "stale_steps") == (0, [])
    assert [each["label"] for each in json.loads(page(plain).get("output"))] == ["bug", "idea", "bug"]

    bugs = step("filter", "bugs", items="{{ each }}", **{"if": "{{ item.tag.label == 'bug' }}"})
    then = [bugs, loop("next", "{{ bugs }}", text("say", "{{ item.id }}"))]
    run = commands.run(each(tag, collect="row", then=then) | {"name": "Two"}, {"rows": ROWS})
    page(run).correct(1, "idea")
    assert page(run).counts("stale", "stale_loops", "stale_steps") == (3, ["next"], ["bugs", "next"])
    assert page(run).sheet("status", loop="next") == [("stale",)] * 3
    assert page(run).sheet("status", route="value/export", step="bugs") == [("stale",)] * 3
    assert page(run).indexes(loop="next", only="stale") == [0, 1, 2]
    assert commands.json("retry", run["id"])["output"] == ["1", "3"]


def test_later_items_are_stale_only_if_they_read_what_a_corrected_one_left(commands, page):
    tag = llm("tag", "{{ item }}", schema=labels("bug", "idea"))
    body = tag, assign("keep", seen="{{ seen | default('') }}{{ tag.label }}")
    carried = page(commands.run(each(*body, concurrency=1), {"rows": ["a", "b"]}))
    carried.correct(0, "idea")
    assert carried.indexes(only="stale") == [0, 1]

    body = tag, assign("keep", last="{{ tag.label }}"), text("say", "{{ last }}")
    apart = page(commands.run(each(*body, concurrency=1) | {"name": "Apart"}, {"rows": ["a", "b"]}))
    apart.correct(0, "idea")
    assert apart.indexes(only="stale") == [0]


def test_a_line_keeps_its_correction_when_its_order_gains_a_line(commands, page):
    lines = loop("lines", "{{ item.lines }}", llm("tag", "{{ item }}", schema=labels("bug", "idea")))
    document = each(lines, text("all", "{{ lines | map(attribute='label') | join(' ') }}"), collect="last")
    run = commands.run(document, {"rows": [{"id": 1, "lines": ["y", "x"]}, {"id": 2, "lines": ["x", "y"]}]})
    page(run).correct(1, "idea", loop="lines", parent=[1])
    assert [row["stale"] for row in page(run).get("rows", loop="each")["results"]] == [[], ["lines", "all"]]
    assert [page(run).indexes(loop="lines", parent=at, only="corrected") for at in (0, 1)] == [[], [1]]

    rows = [{"id": 1, "lines": ["y", "x"]}, {"id": 2, "lines": ["y", "z", "x"]}]
    assert commands.run(document, {"rows": rows}, "--reuse")["output"] == ["bug bug", "idea bug bug"]


def test_a_batch_and_a_childs_result_are_corrected_in_their_rows(commands, editor, page):
    child = flow(llm("tag", "{{ text }}", schema=labels("bug", "idea")), inputs={"text": "text"})
    commands.publish("child", child)
    run = commands.run(each(subflow("tag", "child", text="{{ item }}")), {"rows": ["a", "b"]})
    page(run).correct(1, "idea")
    assert commands.json("retry", run["id"])["output"] == [{"label": "bug"}, {"label": "idea"}]

    rows = commands.file(ROWS)
    batch = commands.json("batch", document := commands.file(child | {"name": "Batch"}), rows)
    page(batch).correct(0, "idea")
    later = commands.json("batch", document, commands.file([row | {"day": TUESDAY} for row in ROWS]), "--reuse")
    assert page(later).sheet("tag.label", "status") == [("idea", "succeeded"), *[("bug", "succeeded")] * 2]


def test_the_correction_of_a_deleted_field_rests_until_the_field_is_back(commands, page):
    with_note = tagging(schema=labels("bug", note={"type": "string"}))
    page(commands.run(with_note, {"rows": ROWS})).correct(0, "Urgent", field="note")
    without = page(commands.run(tagging(), {"rows": ROWS}, "--reuse"))
    assert without.counts("corrected", "flagged", "elsewhere") == (0, 0, 0)
    assert page(commands.run(with_note, {"rows": ROWS}, "--reuse")).sheet("tag.note")[0] == ("Urgent",)


def test_a_new_field_does_not_get_the_correction_of_one_that_was_deleted(commands, page):
    note, neither, reply = (
        tagging(schema=labels("bug", **{name: {} for name in names})) for names in (["note"], [], ["reply"])
    )
    page(commands.run(note, {"rows": ROWS})).correct(0, "Private", field="note")
    stored = Flow.objects.get()
    for document in (neither, reply):
        assert stored.save_draft(document, stored.revision)
    assert page(commands.run(reply, {"rows": ROWS}, "--reuse")).sheet("tag.reply")[0] == ("",)


def test_a_resumed_row_goes_on_with_what_its_reviewer_saw(commands, page):
    tag = llm("tag", "{{ item }}", schema=labels("bug", "idea", "other"))
    first = commands.run(each(tag), {"rows": ["a"]})
    page(first).correct(0, "idea")
    document = each(tag, ask("ok", "Is it {{ tag.label }}?"), text("say", "{{ tag.label }}"), collect="last")
    run = commands.run(document, {"rows": ["a"]}, "--reuse")
    assert "This row is waiting" in page(run).post(0, "bug").json()["error"]
    page(first).correct(0, "other")
    assert commands.answer(run, "yes", "Is it idea?")["output"] == ["idea"]
    assert page(run).sheet("tag.label", "status") == [("other", "stale")]


def test_retention_erases_runs_and_results_but_no_correction(commands, corrected, model):
    corrected()
    Pruning(0).perform()
    assert not Run.objects.exists()
    assert commands.run(tagging(), {"rows": ROWS}, "--reuse")["output"] == [BUG, IDEA, BUG]
    assert len(model.prompts) == 6


@pytest.mark.one_machine
def test_saving_and_listing_corrections_read_no_other_rows(commands, page):
    run = page(commands.run(tagging(), {"rows": ROWS}))
    with CaptureQueriesContext(connection) as queries:
        run.correct(1, "idea")
        assert run.indexes(only="corrected") == [1]
    of_rows = [each["sql"] for each in queries if 'FROM "runs_iteration"' in each["sql"]]
    with connection.cursor() as cursor:
        plans = [cursor.execute(f"EXPLAIN QUERY PLAN {sql}").fetchall()[0][-1] for sql in of_rows]
    assert len(plans) > 3
    assert [plan for plan in plans if not re.search("path[=>]|identity=|corrected_items", plan)] == []
