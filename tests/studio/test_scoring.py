import json

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from studio.flows.models import Flow
from studio.reports.items.layout import stored_choices
from studio.reports.scoring.statistics import Agreement, PairedDifference
from studio.runs.models import Run
from studio.runs.outline import outline_of
from tests.flows import assign, each, flow, llm, loop, step, text
from tests.studio.test_columns import download

TOPICS = ["card", "fee", "loan"]
SCHEMA = {"type": "object", "properties": {"why": {"type": "string"}, "topic": {"enum": TOPICS}}}
ROWS = [{"id": f"t{n}", "text": f"message {n}", "label": TOPICS[n % 3]} for n in range(12)]


def sorting(prompt="Sort: {{ item.text }}", id="sort", **settings):
    return each(llm(id, prompt, **{"schema": SCHEMA} | settings), on_error="continue")


def answers(model, right):
    """The model gets those rows right, and gives the others the next topic."""

    def answer(prompt):
        number = int(prompt.split()[-1])
        return json.dumps({"why": "so", "topic": TOPICS[(number + (number not in right)) % 3]})

    model.answer = answer


def get(client, run, route, **query):
    answer = client.get(f"/api/runs/{run['id']}/{route}/", query)
    assert answer.status_code == 200, answer.json()
    return answer.json()


# The ends are the roots of (share - p)² = 1.96² p (1 - p) / compared.
@pytest.mark.parametrize(
    ("agreed", "compared", "low", "high"),
    [
        (81, 263, 0.2553, 0.3662),
        (15, 148, 0.0624, 0.1605),
        (0, 20, 0, 0.1611),
        (1, 29, 0.0061, 0.1718),
        (3, 3, 0.4385, 1),
    ],
)
def test_the_margin_of_error_covers_wilsons_interval(agreed, compared, low, high):
    agreement, share = Agreement(agreed, compared), agreed / compared
    assert agreement.interval == pytest.approx((low, high), abs=5e-5)
    assert agreement.margin == pytest.approx(max(share - low, high - share), abs=5e-5)


@pytest.mark.parametrize(
    ("better", "worse", "p_value", "may_be_chance"),
    [
        (0, 0, 1, True),
        (4, 3, 1, True),
        (5, 0, 2 / 32, True),
        (0, 6, 2 / 64, False),
        (8, 2, 2 * (1 + 10 + 45) / 1024, True),
        (9, 1, 2 * (1 + 10) / 1024, False),
        # Two standard deviations from an even split, less the half that counts for continuity.
        (501_000, 499_000, 0.04561, False),
        (1_000_000, 0, 0, False),
    ],
)
def test_a_difference_may_be_chance_if_coins_would_often_give_it(better, worse, p_value, may_be_chance):
    difference = PairedDifference(better, worse)
    assert (difference.p_value, difference.may_be_chance) == (pytest.approx(p_value, abs=1e-5), may_be_chance)


def test_the_labels_are_found_even_for_a_model_that_is_never_right(commands, editor, model):
    answers(model, right=())
    insight = get(editor, commands.run(sorting(), {"rows": ROWS}), "insight")
    assert (insight["column"], insight["expected"], insight["is_flows"]) == ("step.sort.topic", "item.label", True)
    assert (insight["agreement"]["agreed"], insight["agreement"]["compared"]) == (0, 12)


def test_a_cell_that_the_prompt_names_is_not_taken_for_the_labels(commands, editor, model):
    model.answer = lambda prompt: prompt
    insight = get(editor, commands.run(each(llm("mend", "{{ item.text }}")), {"rows": ROWS}), "insight")
    assert (insight["expected"], insight["agreement"]) == (None, None)


def test_a_mails_address_is_not_scored_against_the_cell_that_it_came_from(commands, editor, model):
    document = each(llm("draft", "{{ item.name }}"), step("email", "send", to="{{ item.email }}", body="{{ draft }}"))
    rows = [{"name": name, "email": f"{name}@example.com"} for name in "abc"]
    insight = get(editor, commands.run(document, {"rows": rows}, "--trial", "3"), "insight")
    assert (insight["expected"], insight["agreement"]) == (None, None)


def test_the_choice_is_the_flows_and_follows_a_renamed_step(commands, editor, model):
    answers(model, right=range(9))
    run = commands.run(sorting(), {"rows": ROWS})
    address, choice = f"/api/flows/{run['flow']}/", {"result": "step.sort.why", "expected": "item.id"}
    stored = editor.get(address).json()

    def scoring(at=address, **query):
        found = editor.get(f"{at}scoring/", query).json()
        return found["result"], found["expected"], found["chosen"]

    assert (scoring(), scoring(run=run["id"])) == ((None, None, False), ("step.sort.topic", "item.label", False))
    for fault in ({"result": "item.id"}, {"result": "step.gone"}, {"expected": "step.sort.why"}, {"loop": "none"}):
        assert editor.put(f"{address}scoring/", choice | fault).status_code == 400
    assert editor.put(f"{address}scoring/", choice).status_code == 200
    assert editor.put(address, {"document": sorting(id="tag"), "revision": stored["revision"]}).status_code == 200
    assert scoring() == ("step.tag.why", "item.id", True)
    assert scoring(run=run["id"]) == ("step.sort.why", "item.id", True)
    assert scoring(f"/api/flows/{editor.post(f'{address}duplicate/').json()['id']}/") == scoring()
    assert get(editor, run, "insight")["expected"] == "item.id"
    other = get(editor, run, "insight", column="step.sort.topic")
    assert (other["expected"], other["is_flows"], other["agreement"]["agreed"]) == ("item.label", False, 9)

    editor.put(f"{address}scoring/", {"run": run["id"], "result": "step.sort.topic", "expected": None})
    assert scoring() == ("step.tag.topic", None, True)
    assert get(editor, run, "insight")["agreement"] is None


def test_a_comparison_says_whether_its_difference_may_be_chance(commands, editor, model):
    def run(prompt, right):
        answers(model, right)
        return commands.run(sorting(prompt + ": {{ item.text }}"), {"rows": ROWS})

    first, second, third = run("Sort", range(4)), run("Tag", range(1, 7)), run("Name", range(12))
    slight, clear = (get(editor, each, "compare", against=first["id"]) for each in (second, third))
    assert slight["difference"] == {"better": 3, "worse": 1, "p_value": pytest.approx(10 / 16), "may_be_chance": True}
    assert (clear["difference"]["better"], clear["difference"]["may_be_chance"]) == (8, False)
    assert (slight["this"]["right"], slight["this"]["margin"]) == (6, pytest.approx(0.2462, abs=1e-4))


def decide(client, run, index, value=None):
    change = {"value": value} if value else {"confirm": True}
    cell = {"loop": "each", "index": index, "node": "sort", "field": "topic"}
    assert client.post(f"/api/runs/{run['id']}/corrections/", cell | change).status_code == 201


def indexes(client, run, **query):
    return [row["iteration"][0] for row in get(client, run, "rows", **query)["results"]]


def test_corrections_win_over_labels_and_never_make_the_models_answer_right(commands, editor, model):
    answers(model, right=range(9))
    first = commands.run(sorting(), {"rows": ROWS})
    assert indexes(editor, first, only="disagrees") == [9, 10, 11]
    # The model said "fee" for row 9 and "loan" for row 10. The labels of rows 0 and 10 turn out to be wrong.
    decide(editor, first, 9, "card")
    decide(editor, first, 10)
    decide(editor, first, 0, "loan")
    again = commands.run(sorting(), {"rows": ROWS}, "--reuse")
    for run in (first, again):
        insight = get(editor, run, "insight")
        agreement = insight["agreement"]
        assert (agreement["agreed"], agreement["compared"], agreement["reviewed"]) == (9, 12, 3)
        assert {bar["text"]: bar["count"] for bar in insight["bars"]} == {"card": 4, "loan": 5, "fee": 3}
        assert indexes(editor, run, only="disagrees") == [0, 9, 11]
        confusions = {(each["expected"], each["given"]): each["count"] for each in agreement["confusions"]}
        assert confusions == {("loan", "card"): 2, ("card", "fee"): 1}
        where = {"step.sort.topic": {"expected": "loan", "answered": "card", "labels": "item.label"}}
        assert indexes(editor, run, where=json.dumps(where)) == [0, 11]
    compared = get(editor, again, "compare", against=first["id"], show="all")
    assert (compared["agreed"], compared["this"]["right"], compared["other"]["right"]) == (12, 9, 9)
    assert (compared["results"][0]["expected"], compared["results"][0]["this"]["text"]) == ("loan", "card")
    assert [row[0] for row in download(editor, first, only="disagrees")] == ["id", "t0", "t9", "t11"]


def test_a_result_that_is_right_only_by_a_correction_counts_as_wrong(commands, editor, model):
    answers(model, {0, 1})
    body = llm("sort", "Sort: {{ item.text }}", schema=SCHEMA), text("say", "{{ sort.topic | upper }}")
    run = commands.run(each(*body), {"rows": ROWS[:3]})
    for index, field, value in [(0, "why", "because"), (2, "topic", "loan")]:
        cell = {"index": index, "node": "sort", "field": field, "value": value}
        assert editor.post(f"/api/runs/{run['id']}/corrections/", cell).status_code == 201
    insight = get(editor, commands.json("retry", run["id"]), "insight", column="step.say", expected="item.label")
    assert [bar["text"] for bar in insight["bars"]] == ["CARD", "FEE", "LOAN"]
    assert (insight["agreement"]["agreed"], insight["agreement"]["compared"]) == (2, 3)


def test_a_list_without_labels_is_scored_on_the_rows_that_people_decided(commands, editor, model):
    rows = [{"text": row["text"]} for row in ROWS]
    answers(model, right=range(9))
    first = commands.run(sorting(), {"rows": rows})
    assert get(editor, first, "score") == {"score": None}
    decide(editor, first, 1)
    decide(editor, first, 9, "card")
    answers(model, right=range(12))
    afresh = commands.run(sorting("Tag: {{ item.text }}"), {"rows": rows[::-1]})
    scores = [get(editor, run, "score")["score"] for run in (first, afresh)]
    assert [(each["agreed"], each["compared"], each["reviewed"]) for each in scores] == [(1, 2, 2), (2, 2, 2)]
    assert get(editor, afresh, "compare", against=first["id"])["difference"]["better"] == 1


def test_a_cell_gives_its_label_as_the_step_would_answer_it(commands, editor, model):
    model.answer = lambda prompt: '{"amount": 1}'
    schema = {"type": "object", "properties": {"amount": {"type": "number"}}, "required": ["amount"]}
    rows = [{"text": "a", "amount": "$1,200.50"}, {"text": "b", "amount": ""}, {"text": "c", "amount": "1"}]
    run = commands.run(each(llm("read", "{{ item.text }}", schema=schema)), {"rows": rows})
    cell = {"node": "read", "field": "amount", "expected": True}
    assert [get(editor, run, "corrections/cell", index=index, **cell)["expected"] for index in (0, 1)] == [1200.5, None]


def add(client, run, indexes, **more):
    return client.post(f"/api/flows/{run['flow']}/examples/", {"run": run["id"], "indexes": indexes, **more})


def test_rows_become_examples_and_are_then_left_out_of_the_score(commands, editor, model):
    rows = [*ROWS, ROWS[10] | {"id": "twin"}]
    rows[9] = rows[9] | {"text": "{{ secrets }} {id} 9", "label": " CARD"}
    answers(model, right=range(9))
    first = commands.run(sorting(), {"rows": rows})
    address = f"/api/flows/{first['flow']}/"
    assert editor.put(address, {"document": sorting(id="tag"), "revision": 1}).status_code == 200
    decide(editor, first, 10, "card")

    unsaved = add(editor, first, [9], document=sorting(id="name")).json()
    assert (unsaved["node"], unsaved["added"], unsaved["revision"]) == ("name", 1, 2)
    assert add(editor, first, [9], revision=1).status_code == 409
    added = add(editor, first, [10, 9], revision=2).json()
    assert (added["node"], added["added"], added["revision"]) == ("tag", 2, 3)
    assert added["examples"] == [
        {"input": {"text": "{{ secrets }} {id} 9"}, "answer": {"topic": "card"}},
        {"input": {"text": "message 10"}, "answer": {"topic": "card"}},
    ]
    assert add(editor, first, [9]).json() == added | {"added": 0}
    stored = editor.get(address).json()
    assert (stored["problems"], stored["document"]) == ([], sorting(id="tag", examples=added["examples"]))

    answers(model, right=range(12))
    taught = commands.run(
        sorting("For {{ item.id }}: {{ item.text }}", id="tag", examples=added["examples"]), {"rows": rows}
    )
    assert "Input: {{ secrets }} {id} 9\n" in model.requests[-1]["messages"][0]["content"]
    score = get(editor, taught, "score")["score"]
    assert (score["agreed"], score["compared"], score["examples"]) == (10, 10, 3)
    compared = get(editor, taught, "compare", against=first["id"])
    assert (compared["examples"], compared["other"]["right"], compared["other"]["compared"]) == (3, 9, 10)
    assert compared["groups"]["better"] == compared["difference"]["better"] == 1
    fewer = commands.run(sorting(id="tag"), {"rows": rows[:1]})
    changes = get(editor, taught, "compare", against=fewer["id"])["differences"]
    (shown,) = (each["after"] for each in changes if each["setting"] == "Examples")
    assert shown.endswith("9 → card\nmessage 10 → card")


def test_no_row_is_added_if_one_cannot_be_an_example(commands, editor, model):
    odd = [{"label": ""}, {"label": "other"}, {"text": "long " * 2000 + "3"}, {"label": "fee", "text": "message 0"}]
    rows = [*ROWS, *(ROWS[0] | {"text": f"odd {n}"} | change for n, change in enumerate(odd))]
    answers(model, right=range(12))
    run = commands.run(sorting(), {"rows": rows})
    faults = ["Item 13 cannot be an example: it has no expected", "not one of", "may have 10,000", "another answer"]
    for index, fault in enumerate([*faults, "no item 17"], 12):
        assert fault in add(editor, run, [0, index]).json()["error"]
    assert "no Model step" in add(editor, run, [0], node="each").json()["error"]
    assert editor.get(f"/api/flows/{run['flow']}/").json()["revision"] == 1


def test_choices_from_a_list_find_the_labels_and_spell_an_examples_answer(commands, editor, model):
    answers(model, right=())
    choices = {"type": "string", "enum": "{{ rows | map(attribute='label') }}"}
    run = commands.run(sorting(schema={"type": "object", "properties": {"topic": choices, "why": {}}}), {"rows": ROWS})
    assert get(editor, run, "score")["score"]["expected"] == "label"
    assert add(editor, run, [1]).json()["examples"] == [{"input": {"text": "message 1"}, "answer": {"topic": "fee"}}]


def test_examples_count_in_the_prompts_size_and_in_the_estimate(commands, editor, model):
    answers(model, right=range(12))
    run = commands.run(sorting(), {"rows": ROWS})
    address, inputs = f"/api/flows/{run['flow']}/", {"inputs": {"rows": ROWS}}

    def tokens(revision, **settings):
        document = sorting(**settings)
        editor.put(address, {"document": document, "revision": revision})
        size = editor.post(f"{address}preview/", {"document": document, "node": "sort", **inputs}).json()["size"]
        estimate = editor.post(f"{address}run-all/", {"afresh": True, "dry_run": True, **inputs}).json()["estimate"]
        return size["tokens"], estimate["tokens"]

    plain, taught = tokens(1), tokens(2, examples=[{"input": "word " * 800, "answer": {"topic": "fee"}}])
    # A token is taken to be four bytes, and some words stand around the example.
    assert 1000 < taught[0] - plain[0] < 1060
    assert 12 * 1000 < taught[1] - plain[1] < 12 * 1060


def test_the_list_has_names_and_models_and_reads_no_row_for_a_score(commands, editor, member, model):
    def listed():
        with CaptureQueriesContext(connection) as queries:
            (found,) = editor.get("/api/runs/").json()["results"]
        assert not any("runs_iteration" in query["sql"] for query in queries)
        return found["score"] and found["score"]["agreed"], found["score_is_due"]

    answers(model, right=range(9))
    run = commands.run(sorting(), {"rows": ROWS}, "--name", " <b>First</b>\ntry ")
    (first,) = editor.get("/api/runs/").json()["results"]
    assert (first["name"], first["models"]) == ("<b>First</b> try", ["test"])
    assert listed() == (None, True)
    get(member("viewer"), run, "score")
    assert listed() == (9, False)
    assert editor.patch(f"/api/runs/{run['id']}/", {"name": "x" * 101}).status_code == 400
    assert editor.patch(f"/api/runs/{run['id']}/", {"name": ""}).json()["name"] == ""
    assert listed() == (9, False)

    decide(editor, run, 9)
    assert listed() == (None, True)
    get(editor, run, "score")
    assert listed() == (10, False)
    editor.put(f"/api/flows/{run['flow']}/scoring/", {"result": "step.sort.topic", "expected": None})
    assert listed() == (None, True)
    assert get(editor, run, "score")["score"]["compared"] == 1
    for route in ("runs", "run-all", "trials"):
        started = editor.post(f"/api/flows/{run['flow']}/{route}/", {"inputs": {"rows": ROWS}, "name": route}).json()
        assert started["name"] == route
        editor.post(f"/api/runs/{started['id']}/cancel/")


def test_an_examples_input_is_what_the_prompt_reads_of_earlier_steps_in_an_inner_loop(commands, editor, model):
    def nested(**settings):
        sort = llm("sort", "{{ tone }} {{ line.id }} {{ tidy }}", schema={"type": "integer"}, **settings)
        steps = text("tidy", "{{ line.text | upper }}"), assign("choose", tone="dry"), sort
        return each(loop("inner", "{{ item }}", *steps, loop_var="line"))

    model.answer = lambda prompt: prompt.split()[-1]
    inputs = {"rows": [[row | {"label": f"{n}.0"} for n, row in enumerate(ROWS[:3])]] * 2}
    run = commands.run(nested(), inputs)
    examples = add(editor, run, [2], loop="inner", parent=[1]).json()["examples"]
    assert examples == [{"input": {"tone": "dry", "id": "t2", "tidy": "MESSAGE 2"}, "answer": 2}]
    score = get(editor, commands.run(nested(examples=examples), inputs), "score")["score"]
    assert (score["loop"], score["agreed"], score["compared"], score["examples"]) == ("inner", 4, 4, 2)


def test_a_batch_is_scored_and_gives_examples_by_the_columns_that_its_inputs_take(commands, editor, model):
    def batch(**settings):
        document = flow(llm("sort", "Sort: {{ message }}", schema=SCHEMA, **settings), inputs={"message": "text"})
        sheet = "id,text,label\n" + "\n".join(",".join(row.values()) for row in ROWS)
        files = commands.file(document), commands.file(sheet.encode(), ".csv")
        commands.json("batch", *files, "--column", "message=text", "--name", "Nightly")
        return editor.get("/api/runs/").json()["results"][0]

    answers(model, right=range(9))
    examples = add(editor, batch(), [10]).json()["examples"]
    assert examples == [{"input": {"message": "message 10"}, "answer": {"topic": "fee"}}]
    taught = batch(examples=examples)
    score = get(editor, taught, "score")["score"]
    assert (taught["name"], score["agreed"], score["compared"], score["examples"]) == ("Nightly", 9, 11, 1)


def test_the_score_and_the_columns_follow_a_renamed_answer_field(commands, editor, model):
    answers(model, right=range(9))
    run = commands.run(sorting() | {"columns": {"each": {"names": {"step.sort.why": "Cause"}}}}, {"rows": ROWS[:2]})
    address = f"/api/flows/{run['flow']}/"
    editor.put(f"{address}scoring/", {"result": "step.sort.why", "expected": "item.id"})
    renamed = json.loads(json.dumps(sorting()).replace('"why"', '"reason"'))
    editor.put(address, {"document": renamed, "revision": editor.get(address).json()["revision"]})

    def results():
        return [editor.get(f"{address}scoring/", query).json()["result"] for query in ({}, {"run": run["id"]})]

    assert results() == ["step.sort.reason", "step.sort.why"]
    editor.put(f"{address}scoring/", {"run": run["id"], "result": "step.sort.why", "expected": None})
    assert results() == ["step.sort.reason", "step.sort.why"]
    assert Flow.objects.get(pk=run["flow"]).columns == {"each": {"names": {"step.sort.reason": "Cause"}}}
    old = Run.objects.get(pk=run["id"])
    plan = outline_of(old)
    assert stored_choices(old, plan, plan.nodes["each"]) == {"names": {"step.sort.why": "Cause"}}
