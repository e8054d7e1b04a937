"""The estimate follows a step's cost settings, and each saving that is listed beside it comes true."""

import pytest
from django.core.management import call_command

from studio.execution.starting import forecasts
from tests.classifier import Classifier, answering
from tests.flows import each, llm, loop
from tests.model_server import Reply

RULES = "Name the topic of a bank customer's message. " * 40
PROMPT, LONG = RULES + "\n\n{{ item }}", RULES * 6
# 120 rows, of which each third repeats another.
ROWS = [f"Message {number % 80:03} about my card, which has not come" for number in range(120)]
SHARE, PACK, FLEX, BATCH = {"share_identical": True}, {"rows_per_call": 20}, {"tier": "flex"}, {"tier": "batch"}


@pytest.fixture
def model():
    with Classifier() as server:
        yield server


class Edited:
    """A flow with the Model step "ask", as the editor has it."""

    def __init__(self, editor, commands, document, rows):
        self.editor, self.commands, self.document, self.inputs = editor, commands, document, {"rows": rows}
        self.url, self.revision = f"/api/flows/{editor.post('/api/flows/', {'document': document}).json()['id']}/", 1

    def edit(self, **settings):
        config = next(node for node in self.document["nodes"] if node["id"] == "ask")["config"]
        config |= settings
        self.revision = self.editor.put(self.url, {"document": self.document, "revision": self.revision}).json()[
            "revision"
        ]

    def post(self, route, **body):
        answer = self.editor.post(self.url + route, {"inputs": self.inputs, **body})
        assert answer.status_code < 300, answer.json()
        return answer.json()

    def run(self, route="run-all/", **body):
        return self.commands.json("resume", self.post(route, **body)["id"])

    def dry(self, **body):
        return self.post("run-all/", dry_run=True, **body)

    def projection(self):
        return self.editor.get(f"{self.url}trials/").json()["projection"]

    def savings(self):
        return by_kind(self.editor.get(f"{self.url}savings/").json())


def by_kind(savings):
    return {saving["kind"]: saving for saving in savings}


@pytest.fixture
def draft(editor, commands, monkeypatch):
    monkeypatch.setenv("LOOPSTUDIO_MODEL", "gpt-6-sol")

    def make(prompt=PROMPT, rows=ROWS, *, concurrency=4, document=None, **settings):
        document = document or each(llm("ask", prompt, **settings), concurrency=concurrency)
        return Edited(editor, commands, document, rows)

    return make


def assert_came_true(figures, run, within=0.1):
    assert run["status"] == "succeeded"
    assert figures["tokens"] == pytest.approx(run["usage"]["total_tokens"], rel=within)
    assert figures["cost"] == pytest.approx(run["cost"], rel=within)


@pytest.mark.parametrize(
    ("prompt", "tried", "chosen", "calls"),
    [
        (PROMPT, {}, SHARE, 80),
        (PROMPT, {}, PACK, 6),
        (PROMPT, PACK, PACK, 6),
        (PROMPT, PACK, {"rows_per_call": None}, 120),
        (PROMPT, FLEX, SHARE | PACK, 4),
        (LONG + "{{ item }}", {}, FLEX, 120),
        ("{{ item }}\n" + LONG, {}, SHARE | PACK | FLEX, 4),
    ],
    ids=["identical", "packed", "few in the trial's call", "unpacked", "all", "cached", "cached once packed"],
)
def test_a_trial_of_three_rows_foretells_the_run_under_other_settings(draft, model, prompt, tried, chosen, calls):
    edited = draft(prompt, **tried)
    edited.run("trials/")
    # The second reuses the first, and must still know how those results were made.
    edited.run("trials/")
    edited.edit(**chosen)
    projection, dry, before = edited.projection(), edited.dry(afresh=True), len(model.requests)
    run = edited.run(afresh=True)
    assert dry["calls"] == {"ask": calls} == {"ask": len(model.requests) - before}
    assert not projection["is_stale"] and projection["has_flex"] == ("tier" in tried | chosen)
    assert_came_true(dry["estimate"], run)
    assert_came_true(projection, run)


def test_a_run_at_half_price_does_not_halve_the_estimate_of_an_ordinary_one_or_of_a_trial(draft):
    edited = draft(rows=ROWS[:10], **FLEX)
    half = edited.run()["cost"]
    assert edited.dry(afresh=True)["estimate"]["cost"] == pytest.approx(half)
    edited.inputs = {"rows": ROWS[10:20]}
    assert edited.post("trials/", dry_run=True)["estimate"]["cost"] == pytest.approx(half * 2 * 3 / 10)
    edited.edit(tier=None)
    assert_came_true(edited.dry()["estimate"], edited.run(), within=0.001)


@pytest.mark.parametrize("more", [{}, SHARE | PACK], ids=["alone", "combined"])
def test_a_providers_batch_costs_its_estimate_and_goes_whole_under_a_cap_somewhat_above_it(
    draft, commands, model, more
):
    edited = draft()
    edited.run("trials/")
    edited.edit(**BATCH, **more)
    dry = edited.dry()
    run = edited.run(max_cost=dry["estimate"]["cost"] * 1.5)
    assert (run["status"], dry["estimate"]["batch_hours"], len(model.submitted)) == ("waiting", 24, dry["calls"]["ask"])
    model.finish()
    assert_came_true(dry["estimate"], commands.json("resume", run["id"]))
    edited.edit(tier=None, rows_per_call=None)
    assert_came_true(edited.dry(afresh=True)["estimate"], edited.run(afresh=True, lift_caps=True))


def test_without_a_cap_a_batch_reserves_about_its_estimate_too(draft, editor):
    edited = draft()
    edited.run("trials/")
    edited.edit(**BATCH, **PACK)
    estimate, run = edited.dry()["estimate"], edited.run()
    reserved = editor.get(f"/api/runs/{run['id']}/").json()["provider"]["reserved"]
    assert reserved == pytest.approx(estimate["cost"], rel=0.4)


def test_each_saving_takes_its_figure_off_the_estimate_and_the_others_follow(draft):
    edited = draft()
    assert edited.savings() == {}
    edited.run("trials/")
    assert (
        list(edited.savings())
        == list(by_kind(edited.dry()["savings"]))
        == ["identical", "rows_per_call", "batch", "flex"]
    )
    for kind in "rows_per_call", "identical", "batch":
        before, saving = edited.projection()["cost"], edited.savings()[kind]
        edited.edit(**saving["settings"])
        assert saving["cost"] > 0 and edited.projection()["cost"] == pytest.approx(before - saving["cost"])
        assert edited.savings()[kind] == saving | {"is_on": True}
    projection = edited.projection()
    assert (projection["batch_hours"], projection["seconds"], projection["is_regrouped"]) == (24, 0, False)
    assert "flex" not in edited.savings()


def test_only_what_would_work_and_gain_is_offered(draft, model, monkeypatch):
    def offered(*arguments, **options):
        edited = draft(*arguments, **options)
        edited.run("trials/")
        return edited.savings()

    assert offered(rows=ROWS[:20] * 2) == {}
    assert list(offered(concurrency=1)) == ["identical", "flex"]
    assert list(offered("Topic of {{ item }}", [f"{number} {row * 9}" for number, row in enumerate(ROWS)])) == [
        "batch",
        "flex",
    ]
    assert offered(LONG[:4000] + "{{ item }}", [row * 50 for row in ROWS])["rows_per_call"]["settings"] == {
        "rows_per_call": 10
    }
    monkeypatch.setenv("LOOPSTUDIO_MODEL", "unlisted")
    monkeypatch.setenv("OPENAI_API_KEY", "another account")
    model.other_route = lambda *request: Reply(404)
    savings = offered()
    assert [(kind, each["cost"], each["calls"]) for kind, each in savings.items()] == [
        ("identical", None, 40),
        ("rows_per_call", None, 114),
    ]


def test_moving_the_rows_values_last_is_advice_whose_figure_comes_true(draft):
    edited = draft("{{ item }}\n" + LONG)
    edited.run("trials/")
    advice, before = edited.savings()["values_last"], edited.projection()["cost"]
    edited.edit(prompt=LONG + "\n{{ item }}")
    assert advice["settings"] is None and "values_last" not in edited.savings()
    assert edited.run()["cost"] == pytest.approx(before - advice["cost"], rel=0.05)


def test_before_any_call_the_savings_are_given_in_calls_and_no_server_is_asked(draft, model):
    savings = by_kind(draft().dry()["savings"])
    assert {kind: (each["calls"], each["tokens"]) for kind, each in savings.items()} == {
        "identical": (40, None),
        "rows_per_call": (114, None),
        "flex": (0, None),
    }
    assert not model.headers


def test_each_pass_of_an_inner_loop_ends_with_a_call_of_its_own(draft, model):
    inner = loop("inner", "{{ item }}", llm("ask", RULES + "{{ line }}", **PACK), concurrency=4, loop_var="line")
    edited = draft(rows=[ROWS[:1], ROWS[1:40], ROWS[40:45]], document=each(inner))
    assert edited.dry()["calls"] == {"ask": 4}
    run = edited.run("trials/")
    assert len(model.requests) == 4
    assert_came_true(edited.projection(), run, within=0.02)


@pytest.mark.parametrize(
    ("prompt_of", "calls"),
    [(lambda number: number % 7, 7), (lambda number: number // 10, 40), (lambda number: number, 400)],
    ids=["in turn", "sorted", "none"],
)
def test_identical_prompts_of_a_long_list_are_judged_by_its_first_items(draft, monkeypatch, prompt_of, calls):
    monkeypatch.setattr(forecasts, "SAMPLED_ITEMS", 100)
    monkeypatch.setattr(forecasts, "COUNTED_ITEMS", 200)
    edited = draft(rows=[str(prompt_of(number)) for number in range(400)], **SHARE)
    [step] = edited.dry()["steps"]
    assert (step["calls"], step["shared"]) == (calls, 400 - calls)
    edited.edit(share_identical=False)
    assert by_kind(edited.dry()["savings"]).get("identical", {"calls": 0})["calls"] == 400 - calls


def test_a_variant_with_rows_per_call_shows_its_agreement_without_labels(draft, commands, editor, model):
    model.answer = answering(lambda text: "loan" if text.startswith("Message 001") else "card")
    edited = draft()
    assert editor.post(f"{edited.url}variants/", {"node": "ask", **PACK}).status_code == 201
    for variant in edited.post("variants/trials/", node="ask"):
        commands.json("resume", variant["run"])
    single, packed = editor.get(f"{edited.url}trial-table/?variants=true").json()["table"]["sides"]
    assert (packed["difference"]["compared"], packed["difference"]["changed"], len(model.requests)) == (3, 1, 4)
    assert packed["variant"]["projection"]["tokens"] < single["variant"]["projection"]["tokens"] / 5


def test_the_command_line_gives_the_estimate_and_the_savings(draft, capfd):
    trial = draft(**PACK).run("trials/")
    call_command("retry", trial["id"], "--dry-run")
    said = capfd.readouterr().out
    assert "Calls known to be needed: 6 by ask." in said and "Going by earlier calls: about " in said
    assert 'in ask: "share_identical": true (equal rows get the same answer).' in said
