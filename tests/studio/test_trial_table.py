"""The trial table, and the variants of a Model step that it shows side by side."""

import json

import pytest

from tests.drafts import Draft
from tests.flows import ask, each, flow, llm, loop, text
from tests.gate import Gate
from tests.model_server import Reply
from tests.product import eventually

ROWS = [{"id": f"t{n}", "note": "", "label": "ab"[n % 2], "text": f"row {n}"} for n in range(12)]


def knows(prompt):
    """Asked "below 5: row 3", it is right for the rows below 5."""
    _, bound, _, number = prompt.replace(":", "").split()[-4:]
    return "ab"[(int(number) + (int(number) >= int(bound))) % 2]


def below(bound):
    return f"below {bound}: {{{{ item.text }}}}"


class Sorting(Draft):
    def __init__(self, server, *body, rows=ROWS, sample=8, document=None):
        super().__init__(server, document or each(*body, on_error="continue", concurrency=2), {"rows": rows})
        self.sample(sample)

    def sample(self, size):
        self.server.put(f"{self.url}sample/", json={"kind": "first", "size": size}).raise_for_status()

    def table(self, **query):
        return self.server.get(f"{self.url}trial-table/", params=query).raise_for_status().json()["table"]

    def numbers(self, **query):
        return [row["path"][0] for row in self.table(**query)["rows"]]

    def add(self, node="sort", **settings):
        return self.server.post(f"{self.url}variants/", json={"node": node, **settings})

    def start_variants(self, **options):
        started = self.post("variants/trials/", node="sort", **options)
        assert started.status_code == 202, started.text
        return {variant["letter"]: variant["run"] for variant in started.json()}

    def try_variants(self, **options):
        return {letter: run and self.server.settled(run) for letter, run in self.start_variants(**options).items()}

    def rename(self, old, new):
        self.document = json.loads(json.dumps(self.document).replace(f'"{old}"', f'"{new}"'))
        self.edit(new)


def scores(table):
    return [side["score"] and (side["score"]["agreed"], side["score"]["compared"]) for side in table["sides"]]


def test_the_table_says_which_rows_the_last_edit_made_right_or_wrong_wherever_they_now_are(server, model):
    model.answer = lambda prompt: Reply(400) if prompt == "below 6: row 7" else knows(prompt)
    draft = Sorting(server, llm("sort", below(3)))
    assert draft.table() is None
    draft.try_items()
    table = draft.table()
    assert [column["name"] for column in table["inputs"]] == ["text", "id"]
    assert (table["expected"], scores(table), table["sides"][0]["difference"]) == ("item.label", [(3, 8)], None)

    draft.edit("sort", prompt=below(6))
    assert draft.table()["is_stale"]
    draft.inputs = {"rows": ROWS[7::-1]}
    for _ in range(2):
        draft.try_items()
    table = draft.table()
    (side,) = table["sides"]
    assert (scores(table), side["base"]["number"], side["difference"]["may_be_chance"]) == ([(6, 7)], 1, True)
    assert table["counts"] == {"all": 8, "wrong": 1, "now_right": 3, "now_wrong": 0, "changed": 3, "failed": 1}
    assert "scripted failure" in table["rows"][0]["answers"][0]["error"]
    (row,) = draft.table(only="now_right", offset=2)["rows"]
    (answer,) = row["answers"]
    assert (row["path"], row["inputs"], row["expected"]) == ([4], ["row 3", "t3"], "b")
    assert (answer["cells"], answer["before"], answer["verdict"]) == (["b"], "a", "right")

    cell = {"loop": "each", "index": 1, "node": "sort", "field": None, "confirm": True, "seen": None}
    server.post(f"/api/runs/{side['run']['id']}/corrections/", json=cell).raise_for_status()
    assert (draft.numbers(only="wrong"), draft.numbers(only="wrong", keep="1")) == ([], [1])
    assert draft.table()["rows"][1]["answers"][0]["corrections"][0]["confirms"]

    draft.rename("sort", "tag")
    draft.edit("tag", prompt=below(5))
    draft.try_items()
    assert draft.numbers(only="now_wrong") == [2]


def test_the_inputs_are_shown_though_no_row_has_succeeded(server, model):
    model.answer = lambda prompt: Reply(400)
    draft = Sorting(server, llm("sort", below(3)), sample=1)
    draft.try_items()
    assert [row["inputs"] for row in draft.table(only="failed")["rows"]] == [["row 0", "t0"]]


def test_without_labels_or_calls_the_table_still_shows_what_changed(server):
    draft = Sorting(server, text("say", "{{ item }}!"), rows=["a", "B", "c"])
    draft.try_items()
    draft.edit("say", text="{{ item | replace('c', 'd') }}!")
    draft.try_items()
    table = draft.table(only="changed")
    assert (table["expected"], scores(table), table["outputs"][0]["correctable"]) == (None, [(0, 0)], False)
    assert [(row["inputs"], row["answers"][0]["before"], row["answers"][0]["own"]) for row in table["rows"]] == [
        (["c"], "c!", "d!")
    ]


def test_variants_go_at_once_and_run_all_reuses_the_one_that_is_used(server, model):
    model.screen = lambda path, headers, body: Reply(404, "No such model") if body.get("model") == "gone" else None
    model.answer = lambda prompt: knows(prompt) if "below" in prompt else "done"
    draft = Sorting(server, llm("sort", f"hold {below(1)}"), llm("later", "after {{ sort }}"), sample=1)
    trial, gate = draft.try_items()["id"], Gate(model)
    draft.sample(8)
    model.prompts.clear()
    for settings in ({"prompt": below(12)}, {"model": "gone"}, {"connection": "Nowhere"}):
        draft.add(**settings).raise_for_status()
    runs = draft.start_variants()
    assert (server.settled(runs["B"])["status"], runs["D"]) == ("succeeded", None)
    server.settled(runs["C"])
    assert server.run(runs["A"])["status"] == "running"
    gate.open()
    server.settled(runs["A"])

    table = draft.table(variants=True)
    _, b, c, d = table["sides"]
    assert scores(table) == [(1, 8), (8, 8), (0, 0), None]
    assert (b["difference"]["better"], b["difference"]["may_be_chance"]) == (7, False)
    assert (b["variant"]["projection"]["items"], b["variant"]["projection"]["tokens"]) == (12, 12 * 15)
    assert "No such model" in str(c["run"]) + str(table["rows"][0]["answers"][2])
    assert "Nowhere" in d["variant"]["refusal"]

    state = draft.state()
    assert (state["latest"]["id"], state["stale"]) == (trial, [])
    assert [run["id"] for run in server.get("/api/runs/").json()["results"]] == [trial]
    assert server.get(f"{draft.url}versions/?trials=true").json()["count"] == 1

    assert not any("after" in prompt for prompt in model.prompts)
    model.prompts.clear()
    draft.try_variants()
    assert model.prompts == []
    draft.edit("sort", **{name: value for name, value in b["variant"]["tried"].items() if value})
    table = draft.table(variants=True)
    assert ([side["variant"]["in_use"] for side in table["sides"]], table["is_stale"]) == (
        [False, True, False, False],
        False,
    )
    assert draft.run_all()["status"] == "succeeded"
    assert sorted(each for each in model.prompts if "below" in each) == sorted(
        f"below 12: row {n}" for n in range(8, 12)
    )
    draft.sample(4)
    assert draft.table(variants=True)["is_stale"]
    assert "same as A" in draft.post("variants/trials/", node="sort").json()[1]["refusal"]


def test_a_variant_tries_another_effort_and_only_the_full_run_asks_for_flex(server, model):
    draft = Sorting(server, llm("sort", below(3), tier="flex"), rows=ROWS[:2], sample=1)
    assert draft.add(reasoning_effort="lots").status_code == 400
    draft.add(reasoning_effort="low").raise_for_status()
    draft.try_variants()
    draft.edit("sort", reasoning_effort="low")
    assert draft.run_all()["status"] == "succeeded"
    sent = [(each.get("reasoning_effort", ""), each.get("service_tier", "")) for each in model.requests]
    assert sorted(sent) == [("", ""), ("low", ""), ("low", "flex")]


def test_a_call_before_the_step_is_made_once_for_all_variants_even_if_it_fails(server, model):
    model.answer = lambda prompt: Reply(400) if prompt == "clean row 1" else prompt
    body = llm("clean", "clean {{ item.text }}"), llm("sort", "A {{ clean }}"), llm("later", "later")
    document = flow(
        llm("brief", "brief"), loop("each", "{{ rows }}", *body, on_error="continue"), inputs={"rows": "any"}
    )
    draft = Sorting(server, document=document, sample=3)
    for letter in "BC":
        draft.add(prompt=f"{letter} {{{{ clean }}}}").raise_for_status()
    steps = draft.post("variants/trials/", node="sort", dry_run=True).json()["steps"]
    assert {step["node"]: step["calls"] + step["possible"] for step in steps} == {"brief": 1, "clean": 3, "sort": 9}
    draft.try_variants()
    sorts = [f"{letter} clean row {n}" for letter in "ABC" for n in (0, 2)]
    assert sorted(model.prompts) == [*sorts, "brief", *(f"clean row {n}" for n in range(3))]
    table = draft.table(variants=True)
    assert (table["before"]["status"], table["counts"]["failed"]) == ("partial", 1)
    assert [column["name"] for column in table["inputs"]] == ["text", "clean"]


def test_a_question_before_the_loop_is_asked_once_for_all_variants(server, model):
    document = flow(
        ask("tone", "Which?"), loop("each", "{{ rows }}", llm("sort", "A {{ tone }}")), inputs={"rows": "any"}
    )
    draft = Sorting(server, document=document, sample=1)
    draft.add(prompt="B {{ tone }}").raise_for_status()
    runs = draft.start_variants()
    (question,) = eventually(lambda: server.get("/api/asks/").json()["results"])
    server.post(f"/api/asks/{question['id']}/answer/", json={"answer": "warm"}).raise_for_status()
    assert [server.settled(run)["status"] for run in runs.values()] == ["succeeded"] * 2
    assert sorted(model.prompts) == ["A warm", "B warm"]


def test_the_cap_and_the_question_before_a_large_trial_are_of_all_variants_together(server, model):
    draft = Sorting(server, document=each(llm("sort", "A {{ item }}")), rows=list(range(60)), sample=60)
    assert not draft.post("trials/", dry_run=True).json()["is_large"]
    draft.add(prompt="B {{ item }}").raise_for_status()
    dry_run = draft.post("variants/trials/", node="sort", dry_run=True).json()
    assert (dry_run["calls"], dry_run["is_large"]) == ({"sort": 120}, True)

    draft.sample(3)
    draft.try_items()
    draft.add(prompt="C {{ item }}").raise_for_status()
    runs = draft.try_variants(max_tokens=4 * 15)
    spent = {letter: (run["status"], run["usage"]["total_tokens"]) for letter, run in runs.items()}
    assert spent == {"A": ("succeeded", 0), "B": ("paused", 30), "C": ("paused", 30)}
    assert draft.post("run-all/", dry_run=True).json()["caps"]["max_tokens"] == 60
    assert {run["status"] for run in draft.try_variants().values()} == {"succeeded"}
    assert len(model.prompts) == 9


@pytest.mark.django_db
def test_variants_are_checked_and_follow_their_step(editor):
    document = each(llm("sort", "A {{ item }}", instructions="Be brief"), text("say", "x"))
    made = editor.post("/api/flows/", {"document": document}).json()
    address = f"/api/flows/{made['id']}/"

    def add(node="sort", **settings):
        return editor.post(f"{address}variants/", {"node": node, **settings})

    def kept(node, at=address):
        return {each["letter"]: each["changes"] for each in editor.get(f"{at}variants/", {"node": node}).json()}

    assert add(prompt="A {{ item }}", model="", instructions="").json()["changes"] == {"instructions": None}
    faults = {
        "same as the step": {"prompt": "A {{ item }}"},
        "same as variant B": {"instructions": None},
        "nothing": {"prompt": "{{ nothing }}"},
        "is empty": {"prompt": " "},
        "no Model step": {"node": "say", "prompt": "B"},
        "temperature": {"temperature": 3},
        "no such field": {"schema": {}},
    }
    for words, settings in faults.items():
        assert words in add(**settings).json()["error"]
    assert [add(model=name).status_code for name in "xyz"] == [201, 201, 400]
    removals = [editor.delete(f"{address}variants/?node=sort&letter={letter}").status_code for letter in "CCA"]
    assert removals == [204, 400, 400]
    assert editor.put(f"{address}variants/", {"node": "sort", "letter": "D", "temperature": 0}).status_code == 200
    assert editor.get(address).json()["revision"] == made["revision"]

    def save(*body):
        revision = editor.get(address).json()["revision"]
        assert editor.put(address, {"document": each(*body), "revision": revision}).status_code == 200

    save(llm("tag", "A {{ item }}", instructions="Be brief"), text("say", "x"))
    assert kept("tag") == {"A": {}, "B": {"instructions": None}, "D": {"temperature": 0}}
    assert kept("tag", f"/api/flows/{editor.post(f'{address}duplicate/').json()['id']}/") == kept("tag")
    save(text("say", "x"))
    save(llm("tag", "Something else"), text("say", "x"))
    assert kept("tag") == {"A": {}}


def test_using_a_variant_and_going_back_both_keep_a_newer_prompt(server, model):
    draft = Sorting(server, llm("sort", below(3), model="small"), sample=1)
    draft.add(model="large").raise_for_status()
    draft.try_variants()
    draft.edit("sort", prompt=below(6))

    def offered():
        table = draft.table(variants=True)
        assert table["is_stale"]
        return [(side["variant"]["to_use"], side["variant"]["in_use"]) for side in table["sides"]]

    assert offered() == [({}, True), ({"model": "large"}, False)]
    draft.edit("sort", model="large")
    assert offered() == [({"model": "small"}, False), ({"model": "large"}, True)]


def test_a_variants_prompt_follows_a_renamed_step_and_answer_field(server, model):
    def document(step, field):
        first = llm(step, "clean {{ item.text }}", schema={"type": "object", "properties": {field: {"type": "string"}}})
        return each(first, llm("sort", f"A {{{{ {step}.{field} }}}}"))

    model.answer = lambda prompt: json.dumps({"gist": "x"})
    draft = Sorting(server, document=document("text", "gist"), sample=1)
    draft.add(prompt="text.gist {{ text.gist ~ 'text' ~ item.text }} {{ text['gist'] | upper }}").raise_for_status()
    draft.try_variants()
    for step, field in (("tidy", "gist"), ("tidy", "core")):
        draft.document = document(step, field)
        draft.edit("sort")
    a, b = (side["variant"] for side in draft.table(variants=True)["sides"])
    assert b["changes"] == {"prompt": "text.gist {{ tidy.core ~ 'text' ~ item.text }} {{ tidy.core | upper }}"}
    assert a["tried"]["prompt"] == "A {{ tidy.core }}"
