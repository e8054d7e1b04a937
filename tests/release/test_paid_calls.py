"""What a release has paid for is not paid for again. If one of these fails, migrate; never change the stored home."""

import json
import re
from copy import deepcopy

import pytest

from tests.forking import ForkedProduct
from tests.model_server import USAGE, ModelServer
from tests.release.paid_calls import FLOWS, LETTERS, SHEET, install_kinds, keys_sent, run_script
from tests.release.releases import RELEASES
from tests.release.scenes import environment_for
from tests.web_service import WebService

TOKENS = USAGE["total_tokens"]
GOING_ON = pytest.mark.parametrize("command", [pytest.param("resume", marks=pytest.mark.one_machine), "retry"])


class Home(ForkedProduct):
    def go_on(self, command, name, *arguments):
        """A run that was paused by its cap gets a higher one."""
        caps = ("--max-tokens", 10_000) if command != "answer" else ()
        return self.json(command, self.things["runs"][name], *arguments, *caps)

    def questions(self, run):
        return sorted(unnumbered(ask["question"] for ask in run["asks"]))


@pytest.fixture(scope="module", params=RELEASES, ids=str)
def restored(request, migrated, prepared, tmp_path_factory):
    """The backup is restored, and so migrated, only once. Nothing is called for that."""
    with ModelServer() as model, WebService() as service:
        home = Home(tmp_path_factory.mktemp("restored"), model.url)
        home.copy(migrated)
        home.redis = prepared.redis
        home.env |= environment_for(service)
        install_kinds(home)
        home.restoring = home.command("restore", request.param.paid_calls)
        assert (home.restoring.returncode, model.requests, service.requests) == (0, [], []), home.restoring.stderr
    assert not (home.folder / "sent").exists()
    home.things = json.loads(request.param.paid_calls.with_suffix(".json").read_text())
    home.token = home.things["token"]
    return home


@pytest.fixture
def service():
    with WebService() as service:
        yield service


@pytest.fixture
def home(restored, service, model, tmp_path):
    """A copy of that home. A new answer begins with "new", and an old one ends with its number."""
    model.answer = lambda prompt: '{"why": "new", "topic": "any"}' if prompt.startswith("fields") else f"new {prompt}"
    home = Home(tmp_path, model.url)
    home.copy(restored)
    home.things = restored.things
    home.env |= environment_for(service)
    return home


def unnumbered(prompts):
    return [re.sub(r" #\d+", "", prompt) for prompt in prompts]


def paths(service):
    return [request.path for request in service.requests]


@pytest.mark.parametrize("name", ["sheet", pytest.param("first sheet", marks=pytest.mark.one_machine)])
def test_a_retry_of_any_run_of_a_chain_calls_only_for_what_never_succeeded(home, model, name):
    before, run = home.go_on("resume", "sheet"), home.go_on("retry", name)
    assert model.prompts == ["bad", "fields of new bad"]
    assert [run["output"][at] for at in (0, 1, 2, 4)] == [before["output"][at] for at in (0, 1, 2, 4)]
    assert home.json("retry", run["id"], "--dry-run")["calls"] == {}


def test_reuse_takes_old_answers_for_a_renamed_step_and_changed_rows(home, model):
    before = home.go_on("resume", "sheet")["output"]
    renamed = json.loads(json.dumps(FLOWS["sheet"]).replace("label", "named"))
    rows = [row | {"unread": 1} for row in (SHEET[4], *SHEET[:3], SHEET[0])]
    run = home.run(renamed, {"rows": rows}, "--reuse")
    assert model.prompts == ["same", "fields of new same"]
    assert run["output"][:4] == [before[4], *before[:3]]


def test_old_runs_say_what_their_results_took_to_make_and_which_rows_were_reused(home):
    with home.serving() as server:
        sheet, parent = (server.run(home.things["runs"][name]) for name in ("sheet", "parent"))
        rows = server.get(f"/api/runs/{sheet['id']}/iterations/?status=reused").json()["results"]
    assert [(run["reused_rows"], run["usage"]["total_tokens"]) for run in (sheet, parent)] == [
        ({"each": 3}, 2 * TOKENS),
        ({"each": 1}, TOKENS),
    ]
    assert [run["made"]["tokens"] for run in (sheet, parent)] == [8 * TOKENS, 4 * TOKENS]
    assert [row["iteration"] for row in rows] == [[0], [1], [4]]
    assert set(home.sql("SELECT model FROM results_result WHERE model > ''")) == {("test-model",), ("gpt-4o-mini",)}


@pytest.mark.one_machine
def test_another_order_of_answer_fields_is_a_new_request(home, model):
    reordered = deepcopy(FLOWS["sheet"])
    schema = next(node for node in reordered["nodes"] if node["id"] == "fields")["config"]["schema"]
    schema["properties"] = dict(reversed(schema["properties"].items()))
    home.run(reordered, {"rows": SHEET[:1]}, "--reuse")
    assert unnumbered(model.prompts) == ["fields of same"]


@pytest.mark.one_machine
def test_equal_requests_keep_their_own_answers(home, model):
    before, run = home.go_on("resume", "votes"), home.go_on("retry", "votes")
    assert (run["output"][:2], model.prompts) == (before["output"][:2], ["bad", "bad"])


@GOING_ON
def test_a_paused_run_repeats_no_answer_read_or_effect(home, model, service, command):
    assert home.go_on(command, "capped")["status"] == "succeeded"
    assert (model.prompts, paths(service)) == (["c"], ["/c", "/post"])


@GOING_ON
def test_answers_hold_also_one_that_was_given_during_a_pause(home, model, command):
    run = home.go_on(command, "approve")
    assert home.questions(run) == ["Send c?"]
    run = home.json("answer", run["id"], "no")
    assert ([entry["1"] for entry in run["output"]], model.prompts) == (["yes", "while paused", "no"], [])


@pytest.mark.one_machine
def test_an_approval_does_not_hold_for_another_input(home):
    assert home.questions(home.go_on("retry", "approve", "--set", "sender=Bo")) == ["Send a?", "Send b?", "Send c?"]


@pytest.mark.one_machine
def test_a_question_after_a_loop_or_in_a_batch_is_not_asked_again(home, model):
    assert (home.go_on("retry", "summary")["status"], model.prompts) == ("succeeded", ["bad yes"])
    assert (home.questions(home.go_on("retry", "batch")), model.prompts) == (["b?"], ["bad yes"])


@GOING_ON
def test_a_killed_run_repeats_only_the_call_that_was_in_flight(home, model, command):
    run = home.go_on(command, "killed")
    assert unnumbered(model.prompts) == ["A B b2", "A B C", "new A B C c1", "new A B C c2"]
    assert home.questions(run) == ["A B?", "A?", "new A B C?"]


def test_a_loop_that_carries_a_list_or_has_tried_twice_is_retried_for_nothing(home, model):
    # Each longer copy of the list would take room of its own, and the Python step costs nothing to repeat.
    assert not home.sql("SELECT 1 FROM results_result WHERE output LIKE '[%3939%'")
    assert home.go_on("retry", "carried")["output"] == "new bad 40"
    assert home.go_on("retry", "again")["status"] == "succeeded"
    assert model.prompts == ["bad 40", "bad"]


def test_a_post_keeps_its_idempotency_key_unless_the_service_refused_it(home, service):
    for name in "posts", "in flight", "just sent":
        assert home.go_on("retry", name)["status"] == "succeeded"
    assert paths(service) == ["/bad", "/hold", "/second", "/fourth"]
    assert [key == home.things["keys"][path] for path, key in keys_sent(service).items()] == [False, True, True, True]


def test_a_post_that_succeeded_keeps_its_idempotency_key_if_a_new_guardrail_turns_it_down(home, service):
    document = deepcopy(FLOWS["posts"])
    next(node for node in document["nodes"] if node["id"] == "post")["guardrail"] = "{{ output.status == 201 }}"
    home.go_on("retry", "posts", "--flow", home.file(document))
    assert keys_sent(service)["/fine"] == home.things["keys"]["/fine"]


@pytest.mark.parametrize("name", ["parent", pytest.param("first parent", marks=pytest.mark.one_machine)])
def test_children_and_their_own_retries_are_reused(home, model, name):
    before, run = home.go_on("resume", "parent"), home.go_on("retry", name)
    assert model.prompts == ["bad"]
    assert run["output"] == [*before["output"][:2], "new bad", home.go_on("resume", "child")["output"]]


def test_children_that_wait_go_on_and_are_retried_without_a_call(home, model):
    run = home.go_on("answer", "fan-out", "no")
    assert (run["output"], home.json("retry", run["id"])["output"], model.prompts) == (["yes", "no"], ["yes", "no"], [])


@pytest.mark.one_machine
def test_the_retry_of_waiting_children_asks_only_what_is_open(home, model):
    assert (home.questions(home.go_on("retry", "fan-out")), model.prompts) == (["b?"], [])


def test_run_all_goes_on_with_what_its_trials_paid_for(home, model):
    run = home.go_on("resume", "editor")
    assert (run["status"], model.prompts) == ("succeeded", ["e"])
    assert (run["reused_rows"], run["made"]["tokens"]) == ({"each": 4}, 6 * TOKENS)
    assert (home.run(FLOWS["editor"], LETTERS, "--reuse")["status"], model.prompts) == ("succeeded", ["e"])


@pytest.mark.one_machine
def test_installed_kinds_still_run_and_their_calls_are_reused(home):
    install_kinds(home)
    (home.folder / "fixed").touch()
    run = home.go_on("retry", "installed")
    assert run["output"] == [{"0": 2, "1": "sent 2 to one two"}, {"0": 1, "1": "sent 1 to bad"}]
    assert home.run(FLOWS["installed"], {"rows": ["bad", "one two"]}, "--reuse")["output"] == run["output"][::-1]
    assert (home.folder / "sent").read_text() == "bad\n"


@pytest.mark.one_machine
def test_a_scripts_retry_reuses_its_model_calls(home, model):
    assert run_script(home, home.things["runs"]["script"])
    assert model.prompts == ["bad or BAD"]


@pytest.mark.one_machine
def test_a_models_reasoning_is_not_reused_as_its_answer(home, model):
    run = home.go_on("retry", "thinking")
    assert (unnumbered(run["output"]), model.prompts) == (["think", "new only think"], ["only think"])


@pytest.mark.one_machine
def test_an_earlier_default_model_is_found_in_the_price_table_and_not_taken_for_todays(home, model):
    home.run(FLOWS["other model"], {"rows": ["a"]}, "--reuse")
    home.env["LOOPSTUDIO_MODEL"] = "gpt-4o-mini"
    home.go_on("retry", "other model")
    assert [(each["model"], each["messages"][-1]["content"]) for each in model.requests] == [
        ("test-model", "a"),
        ("gpt-4o-mini", "b"),
    ]


@pytest.mark.one_machine
def test_a_call_whose_model_is_unknown_is_reported_and_stays_with_its_run(restored, home, model):
    assert "requests: 1." in restored.restoring.stderr
    assert unnumbered(home.go_on("resume", "lost model")["output"][0].values()) == ["a", "new more a"]
    assert model.prompts == ["more a", "b", "more b"]
