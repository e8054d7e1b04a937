"""A flow's sample, the recorded trials that go through it, and what they say of the whole list."""

import csv
import io
import json
import random

import pytest
from asgiref.sync import async_to_sync

from runtime.samples import Sampling
from studio.execution.starting import forecasts
from studio.execution.starting.extrapolation import stratified_mean
from studio.flows.models import Flow
from studio.runs.models import PassRow
from tests.flows import ask, each, flow, llm, loop, step, text
from tests.model_server import Reply

KINDS = ["common"] * 1400 + ["rare"] * 60 + ["odd"] * 40
ROWS = [{"text": f"t{n}", "kind": kind} for n, kind in enumerate(KINDS)]
SHORT = ROWS[::50]
SAY = llm("say", "{{ item.text }}")


class Trying:
    def __init__(self, editor, commands, document, rows):
        self.editor, self.commands, self.document = editor, commands, document
        self.url = f"/api/flows/{editor.post('/api/flows/', {'document': document}).json()['id']}/"
        self.use(rows)

    def use(self, rows):
        self.document["nodes"][0]["config"]["inputs"]["rows"] = {"type": "list", "default": rows}
        self.save()

    def save(self):
        revision = self.editor.get(self.url).json()["revision"]
        assert self.editor.put(self.url, {"document": self.document, "revision": revision}).status_code == 200

    def choose(self, kind, **terms):
        return self.editor.put(f"{self.url}sample/", {"kind": kind, **terms}).json()

    def get(self, route):
        return self.editor.get(self.url + route).json()

    def run(self, route="trials/", **body):
        started = self.editor.post(self.url + route, body)
        assert started.status_code == 202, started.json()
        return self.commands.json("resume", started.json()["id"])

    def indexes(self, run, **query):
        rows = self.editor.get(f"/api/runs/{run['id']}/rows/", query).json()["results"]
        return [row["iteration"][0] for row in rows]

    def exported(self, run):
        answer = self.editor.get(f"/api/runs/{run['id']}/export/", {"format": "csv"})

        async def whole():
            return b"".join([piece async for piece in answer.streaming_content])

        return list(csv.DictReader(io.StringIO(async_to_sync(whole)().decode("utf-8-sig"))))


@pytest.fixture
def trying(editor, commands, model):
    model.answer = lambda prompt: prompt.upper()
    return lambda document, rows: Trying(editor, commands, json.loads(json.dumps(document)), rows)


def test_a_sampled_trial_shows_the_sheets_own_rows_everywhere(trying, editor, model):
    later = loop(
        "later", "{{ each }}", text("both", "{{ item.text }}={{ item.say }}"), collect="row", max_iterations=2000
    )
    draft = trying(each(SAY, collect="row", max_iterations=2000, concurrency=4, then=[later]), ROWS)
    assert draft.get("sample/") == {
        **{"kind": "first", "size": 3, "column": None, "items": 3, "total": 1500, "values": None},
        **{"missing": 0, "problem": None, "columns": ["kind", "text"]},
    }
    revision = draft.get("")["revision"]
    chosen = draft.choose("per_value", size=4, column="kind")
    assert (chosen["items"], chosen["values"], draft.get("")["revision"]) == (12, 3, revision)
    assert editor.post(f"{draft.url}trials/", {"dry_run": True}).json()["calls"] == {"say": 12}

    run = draft.run()
    indexes, address = draft.indexes(run), f"/api/runs/{run['id']}/"
    assert [KINDS[index] for index in indexes] == ["common"] * 4 + ["rare"] * 4 + ["odd"] * 4
    assert run["output"] == [ROWS[n] | {"say": f"T{n}", "both": f"t{n}=T{n}"} for n in indexes]
    assert run["sample"] == {"kind": "per_value", "column": "kind"}
    assert draft.indexes(run, offset=5, limit=2) == indexes[5:7] and draft.indexes(run, sort="-index") == indexes[::-1]
    assert draft.indexes(run, search=f"t{indexes[-1]}") == indexes[-1:]
    assert [editor.get(f"{address}map/").json()[name] for name in ("cells", "indexes")] == ["s" * 12, indexes]
    assert editor.get(f"{address}item/", {"iteration": indexes[6]}).json()["item"] == ROWS[indexes[6]]
    left_out = next(index for index in range(1400, 1460) if index not in indexes)
    assert editor.get(f"{address}item/", {"iteration": left_out}).status_code == 404
    assert [(row["text"], row["say"]) for row in draft.exported(run)] == [(f"t{n}", f"T{n}") for n in indexes]

    preview = editor.post(f"{draft.url}preview/", {"document": draft.document, "node": "say"}).json()
    assert (preview["sampled"], preview["result"]["step"]["output"]) == (indexes, f"T{indexes[0]}")
    assert preview["loops"][0]["index"] == indexes[0]
    # The later loop's tenth item is the sample's tenth row, and needs no other call.
    assert draft.run(node="both", item=[9])["output"] == run["output"][9:10]
    forecast = editor.post(f"{draft.url}run-all/", {"dry_run": True}).json()
    assert (forecast["reused"], forecast["calls"], len(model.prompts)) == (12, {"say": 1488}, 12)


def test_run_all_counts_the_samples_answers_beyond_the_items_that_it_looks_at(trying, editor, monkeypatch):
    monkeypatch.setattr(forecasts, "SAMPLED_ITEMS", 10)
    draft = trying(each(SAY), SHORT)
    draft.choose("random", size=12)
    draft.run()
    for afresh, reused in ((False, 12), (True, 0)):
        forecast = editor.post(f"{draft.url}run-all/", {"dry_run": True, "afresh": afresh}).json()
        assert (forecast["reused"], forecast["calls"]) == (reused, {"say": 30 - reused})


def test_a_correction_in_a_sampled_trial_reaches_its_own_row_in_the_output_and_in_the_full_run(trying, editor, model):
    later = loop("later", "{{ each }}", text("copy", "{{ item.say }}"))
    draft = trying(each(SAY, collect="row", then=[later]), SHORT)
    draft.choose("random", size=4)
    run = draft.run()
    index = draft.indexes(run)[2]
    cell = {"loop": "each", "index": index, "node": "say", "field": None, "value": "fixed", "seen": None}
    assert editor.post(f"/api/runs/{run['id']}/corrections/", cell).status_code == 201
    assert [row["say"] == "fixed" for row in draft.exported(run)] == [False, False, True, False]
    assert draft.run()["output"].index("fixed") == 2
    assert draft.run("run-all/")["output"].index("fixed") == index and len(model.prompts) == 30


def test_a_failed_row_of_a_sample_is_marked_in_the_output_and_in_later_loops(trying, editor, model):
    later = loop("later", "{{ each }}", text("copy", "{{ item.text }}"), collect="row")
    draft = trying(each(SAY, collect="row", on_error="continue", then=[later]), SHORT)
    full = draft.run("runs/")
    draft.choose("picked", run=full["id"], loop="each", indexes=[2, 9, 20])
    draft.document["nodes"][2]["config"]["prompt"] = "new {{ item.text }}"
    draft.save()
    model.answer = lambda prompt: Reply(400) if prompt == "new t450" else "fine"
    run = draft.run()
    rows = editor.get(f"/api/runs/{run['id']}/rows/", {"loop": "later"}).json()["results"]
    assert [row["is_partial"] for row in rows] == [False, True, False]
    assert [row["say"] for row in run["output"]] == ["fine", None, "fine"]


def test_a_sampled_trial_that_waits_goes_on_with_the_same_rows_without_choosing_again(commands, monkeypatch):
    document, rows = (
        each(ask("ok", "{{ item }}?"), text("say", "{{ item }} {{ ok }}"), collect="last"),
        list(range(300)),
    )
    run = commands.run(document, {"rows": rows}, "--trial", "3", "--sample", "random")
    monkeypatch.delattr(Sampling, "choose")
    asked = []
    while run["status"] == "waiting":
        asked.append(run["asks"][0]["question"].rstrip("?"))
        if len(asked) == 2:
            # As after a crash.
            PassRow.objects.update(progress={}, identities={})
        run = commands.answer(run, "yes")
    assert run["output"] == [f"{row} yes" for row in asked] and len(asked) == 3 and asked != ["0", "1", "2"]


def test_the_wrong_rows_are_tried_again_after_they_move_and_their_loop_is_renamed(trying, editor, model):
    model.answer = lambda prompt: "odd" if prompt in ("t100", "t700", "t1450") else KINDS[int(prompt[1:])]
    draft = trying(each(SAY), SHORT)
    full = draft.run("run-all/")
    assert draft.choose("wrong", run=full["id"], size=2, dry_run=True)["items"] == 2
    assert draft.get("sample/")["kind"] == "first"
    assert draft.choose("wrong", run=full["id"])["items"] == 3

    draft.document = json.loads(json.dumps(draft.document).replace('"each"', '"every"'))
    draft.use([row for row in SHORT[::-1] if row["text"] != "t700"])
    assert Flow.objects.get().sample["loop"] == "every"
    assert [draft.get("sample/")[name] for name in ("size", "items", "missing")] == [3, 2, 1]
    run = draft.run()
    assert [row["text"] for row in draft.exported(run)] == ["t1450", "t100"]
    assert run["warnings"] == ['1 of the sample\'s 3 rows is no longer in the list of "every".']
    copy = editor.post(f"{draft.url}duplicate/", {}).json()["id"]
    assert editor.get(f"/api/flows/{copy}/sample/").json()["items"] == 2

    draft.use(SHORT[:2])
    assert "None of the sample's 3 rows" in draft.get("sample/")["problem"]
    assert "None of the sample's 3 rows" in draft.run()["error"]


def test_rows_are_picked_from_a_trial_of_a_flow_without_calls_and_from_a_later_loop(trying, model):
    draft = trying(each(text("say", "{{ item }}{{ loop_index }}")), list("abababababab"))
    draft.choose("random", size=4)
    run = draft.run()
    draft.choose("picked", run=run["id"], indexes=draft.indexes(run)[2:])
    assert draft.run()["output"] == run["output"][2:]

    later = loop("later", "{{ each }}", llm("more", "{{ item.say }}!"))
    draft = trying(each(SAY, collect="row", then=[later]), SHORT)
    draft.choose("random", size=5)
    run = draft.run()
    draft.choose("picked", run=run["id"], loop="later", indexes=[1, 4])
    assert draft.run()["output"] == [run["output"][1], run["output"][4]] and len(model.prompts) == 10


def test_one_step_is_tried_on_the_whole_sample_without_the_steps_after_it(trying, model):
    draft = trying(each(SAY, llm("later", "")), SHORT)
    draft.choose("random", size=4)
    run = draft.run(node="say", on_sample=True)
    assert sorted(model.prompts) == sorted(SHORT[index]["text"] for index in draft.indexes(run))
    assert (len(model.prompts), run["focus"]) == (4, {"node": "say", "item": [], "on_sample": True})


def test_a_sample_that_cannot_be_taken_is_refused_with_its_reason(trying, editor):
    draft = trying(each(loop("inner", 2, text("say", "x"))), SHORT)
    run = draft.run()["id"]
    for terms, reason in (
        ({"kind": "per_value"}, 'needs "column"'),
        ({"kind": "per_value", "column": "text"}, "30 different values in 30 rows"),
        ({"kind": "random", "size": 10_001}, "10000"),
        ({"kind": "picked", "run": run, "indexes": [3]}, "Run 1 has no item 4"),
        ({"kind": "picked", "run": run, "loop": "inner", "indexes": [0]}, "inner loop"),
        ({"kind": "picked", "run": str(Flow.objects.get().pk), "indexes": [0]}, "no such run"),
        ({"kind": "wrong", "run": run}, "No row of run 1 is known to be wrong"),
    ):
        assert reason in draft.choose(**terms)["error"]
    assert draft.get("sample/")["kind"] == "first"
    for terms, reason in (
        ({"sample": "random"}, '"sample" needs "trial"'),
        ({"trial": 2, "sample": "first", "sample_by": "kind"}, "cannot be first"),
        ({"trial": 10_001, "sample": "random"}, "10,000 items at most"),
    ):
        assert reason in editor.post(f"{draft.url}runs/", terms).json()["error"]


def test_a_flow_that_pairs_results_with_rows_by_position_is_not_sampled(trying, editor):
    later = loop("later", "{{ each }}", text("pair", "{{ rows[loop_index].text }} {{ item }}"))
    draft = trying(each(SAY, then=[later]), SHORT)
    assert draft.run()["status"] == "succeeded"
    draft.choose("random")
    assert "looks rows up by loop_index" in editor.post(f"{draft.url}trials/", {}).json()["error"]


def test_a_batch_is_sampled_by_value_and_its_retry_runs_the_rest(commands, editor, model):
    document = flow(llm("say", "{{ text }}"), inputs={"text": "text"})
    url = f"/api/flows/{editor.post('/api/flows/', {'document': document}).json()['id']}/"
    started = editor.post(f"{url}batches/", {"rows": SHORT, "trial": 1, "sample_by": "kind"}).json()
    run = commands.json("resume", started["id"])
    assert [SHORT[item["index"]] for item in run["items"]] == [item["input"] for item in run["items"]]
    assert (run["total"], [item["input"]["kind"] for item in run["items"]]) == (2, ["common", "rare"])
    assert commands.retry(run)["succeeded"] == len(model.prompts) == 30


def test_the_estimates_weigh_each_value_by_its_share_of_the_list_also_in_a_later_loop(trying, editor, model):
    model.answer = lambda prompt: Reply(
        text="x", usage={"prompt_tokens": 9 if "common" in prompt else 999, "completion_tokens": 1}
    )
    rare = step("filter", "rare", items="{{ each }}", **{"if": "{{ item.kind == 'rare' }}"})
    later = loop("later", "{{ rare }}", llm("more", "again {{ item.kind }}"))
    say = llm("say", "{{ item.text }} {{ item.kind }}")
    draft = trying(each(say, collect="row", max_iterations=2000), ROWS)
    draft.run()
    first = draft.get("trials/")["projection"]
    assert (first["tokens"], first["basis"]) == (15_000, {"kind": "first", "items": 3, "is_representative": False})

    draft.choose("per_value", size=2, column="kind")
    draft.run()
    projection = draft.get("trials/")["projection"]
    assert (projection["tokens"], projection["basis"]) == (
        114_000,
        {"kind": "per_value", "items": 6, "is_representative": True},
    )
    draft.run(node="say", item=[1499])
    estimate = editor.post(f"{draft.url}run-all/", {"dry_run": True}).json()["estimate"]
    assert estimate["basis"] == projection["basis"] and estimate["tokens"] == pytest.approx(114_000, rel=0.01)

    draft = trying(each(say, collect="row", max_iterations=2000, then=[rare, later]), ROWS)
    draft.choose("per_value", size=2, column="kind")
    draft.run()
    assert draft.get("trials/")["projection"]["tokens"] == 114_000 + 60_000


@pytest.mark.parametrize(("sizes", "drawn"), [([3000], 20), ([40] * 77, 2), ([2500, 400, 100], 4), ([40] * 77, 1)])
def test_the_range_holds_the_true_mean_about_nineteen_times_in_twenty(sizes, drawn):
    chance = random.Random(1)
    groups = [[chance.gauss(100 + at % 3 * 5, 20) for _ in range(size)] for at, size in enumerate(sizes)]
    truth = sum(map(sum, groups)) / sum(sizes)
    ranges = [stratified_mean([(len(own), chance.sample(own, drawn)) for own in groups]).range for _ in range(400)]
    assert 0.92 < sum(low <= truth <= high for low, high in ranges) / 400 < 0.99
    assert stratified_mean([(9, [5])]).range is None and stratified_mean([(2, [1, 3])]).range == (2, 2)


def test_agreement_weighs_each_value_by_its_share_of_the_list(trying, editor, model):
    model.answer = lambda prompt: "bug"
    rows = [{"text": f"t{n}", "label": "bug" if n < 38 else "idea"} for n in range(40)]
    later = loop("later", "{{ each }}", llm("again", "{{ item.say }} {{ item.text }}"))
    draft = trying(each(SAY, collect="row", then=[later]), rows)

    def get(run, route, **query):
        return editor.get(f"/api/runs/{run['id']}/{route}/", query).json()

    first = get(draft.run(), "insight")["agreement"]
    assert (first["share"], first["is_weighted"], first["is_representative"]) == (1, False, False)
    draft.choose("per_value", size=2, column="label")
    trial = draft.run()
    scores = [get(trial, "insight", loop=name)["agreement"] for name in ("each", "later")]
    for score in (*scores, draft.get("trial-table/")["table"]["sides"][0]["score"]):
        assert (score["agreed"], score["compared"], score["share"], score["is_weighted"]) == (2, 4, 0.95, True)
        assert score["is_representative"] and score["low"] == pytest.approx(0.33, abs=0.01)
    full = draft.run("run-all/")
    whole = get(full, "insight")["agreement"]
    assert (whole["share"], whole["is_weighted"], whole["is_representative"]) == (0.95, False, True)
    compared = get(full, "compare", against=trial["id"])
    assert [compared[side]["share"] for side in ("this", "other")] == [0.95, 0.95]


@pytest.mark.parametrize(
    ("kind", "label", "prompt", "calls"),
    [
        ("group", {"enum": ["a", "b", "c"]}, "{{ item.key }}", (2, 3, 3)),
        ("group", {"type": "string"}, "{{ item.key }}", (2, 9, 80)),
        ("group", {"enum": ["a", "b", "c"]}, "{{ item['items'] | length }} {{ item.key }}", (2, 80, 80)),
        ("dedupe", {"enum": ["a", "b", "c"]}, "{{ item.say.label }}", (2, 3, 3)),
    ],
)
def test_a_loop_over_groups_is_not_scaled_by_the_number_of_rows(trying, model, kind, label, prompt, calls):
    model.answer = lambda prompt: Reply(
        text=json.dumps({"label": "ab"[prompt == "t0"]}), usage={"prompt_tokens": 99, "completion_tokens": 1}
    )
    say = llm("say", "{{ item.text }}", schema={"type": "object", "properties": {"label": label}})
    merged = step(kind, "merged", items="{{ each }}", by="{{ item.say.label }}")
    draft = trying(
        each(say, collect="row", then=[merged, loop("later", "{{ merged }}", llm("sum", prompt))]), ROWS[:200]
    )
    draft.choose("first", size=5)
    draft.run()
    projection = draft.get("trials/")["projection"]
    low, high = projection["tokens_range"]
    assert [low, projection["tokens"], high] == pytest.approx([20_000 + 100 * each for each in calls])
