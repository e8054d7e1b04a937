import asyncio
import datetime
import json
import threading
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from studio.sdk import Agent, AgentFlow, RunError, StepResult, Task, WorkflowContext, loop
from tests.model_server import Reply

both_ways = pytest.mark.parametrize("parallel", [False, True])
FRUIT = ["fig", "plum", "lime"]


def item(ctx):
    return ctx.variables["item"]


def peel(ctx):
    if item(ctx) != "fig":
        raise OSError(f"{item(ctx)} is too hard")
    return "peeled"


def run(*steps, **variables):
    return AgentFlow(list(steps), variables).start("go")


def test_a_flow_gives_the_run_object_with_a_list_for_a_loop():
    result = run(loop(lambda ctx: item(ctx).upper(), over="fruit", output_variable="loud"), fruit=FRUIT)
    loud = ["FIG", "PLUM", "LIME"]
    assert json.loads(json.dumps(result)) == {
        "id": result["id"],
        "status": "succeeded",
        "output": loud,
        "variables": {"fruit": FRUIT, "loud": loud, "loop_outputs": loud, "loop_errors": []},
        "error": None,
        "reason": None,
        "files": [],
        "usage": {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0},
        "cost": 0,
        "tokens_estimated": False,
        "asks": [],
        "warnings": [],
    }


@pytest.mark.parametrize(
    ("over", "variables"),
    [
        ("rows", {"rows": (0, 1)}),
        ("rows", {"rows": range(2)}),
        ("rows", {"rows": "Here:\n```json\n[0, 1]\n```"}),
        ("found.pages.1.items", {"found": {"pages": [None, {"items": [0, 1]}]}}),
        ("all rows", {"all rows": [0, 1]}),
    ],
)
def test_over_names_any_sequence_by_name_or_path(over, variables):
    assert loop(item, over=over).run(variables).results == [0, 1]


@pytest.mark.parametrize(
    ("over", "hint"),
    [
        ("frut", 'no variable "frut" to loop over. Did you mean "fruit"?'),
        ("shop", '"shop" must give a list, but gave an object. Lists are under its keys "stock"'),
        ("shop.stok", 'Did you mean "stock"?'),
        ("bag", "is a Python set. Make it one with list()"),
    ],
)
def test_a_source_that_is_no_list_fails_the_run_and_says_what_it_is(over, hint):
    result = run(loop(item, over=over), fruit=FRUIT, shop={"stock": FRUIT}, bag={1})
    assert (result["status"], hint in result["error"]) == ("failed", True), result["error"]


def test_a_range_too_long_for_any_loop_is_refused_or_limited_without_being_listed():
    assert loop(item, over="all", limit=2).run({"all": range(10**12)}).results == [0, 1]
    assert "1,000,000,000,000 items" in run(loop(item, over="all"), all=range(10**12))["error"]


def test_a_container_that_refuses_to_be_copied_is_shared():
    class Frozen(dict):
        __setitem__ = None

    rows = [Frozen(tags=[])]
    assert loop(item, over="rows", parallel=True).run({"rows": rows}).results[0] is rows[0]


def test_a_prompt_after_a_function_is_told_its_result_only_if_there_is_one(model):
    run(lambda ctx: None, "First", lambda ctx: 0, "Second")
    assert model.prompts == ["First", "Second\n\nThe result of the step before:\n0"]


@pytest.mark.parametrize("source", ["from_csv", "from_file"])
def test_a_missing_file_fails_and_an_empty_one_has_no_items(source):
    each = loop("Describe {{item}}", **{source: "list.csv"})
    assert "list.csv cannot be read. No such file" in run(each)["error"]
    Path("list.csv").touch()
    assert (run(each)["status"], run(each)["output"]) == ("succeeded", [])


def test_a_file_is_read_when_its_loop_begins_and_what_was_skipped_is_said():
    def write(ctx):
        Path("stock.txt").write_text("Stock\nname;kilos\nfig;007\n")

    with pytest.warns(UserWarning, match="stock.txt: Skipped 1 row above the header"):
        assert run(write, loop(item, from_csv=Path("stock.txt")))["output"] == [{"name": "fig", "kilos": "007"}]


@both_ways
def test_a_function_sees_the_context_and_a_bodys_first_step_the_value_before_the_loop(parallel):
    def look(ctx):
        assert isinstance(ctx, WorkflowContext)
        return ctx.input, ctx.previous_result, ctx.current_step, dict(ctx.variables)

    each = loop(loop(look, count=1), over="rows", parallel=parallel)
    seen = run(lambda ctx: ctx.previous_result or "before", each, rows=[{"a": 1}, {"a": 2}])["output"][1][0]
    variables = {"rows": [{"a": 1}, {"a": 2}], "item": {"a": 2}, "item.a": 2, "loop_index": 0, "loop_total": 1}
    assert seen == ("go", "before", "look", variables)


@both_ways
def test_values_may_be_any_object(parallel):
    class Basket:
        pass

    baskets, lock = [Basket(), Basket()], threading.Lock()
    each = loop(lambda ctx: (item(ctx), ctx.variables["tools"]["lock"]), over="baskets", parallel=parallel)
    assert run(each, baskets=baskets, tools={"lock": lock})["output"] == [(basket, lock) for basket in baskets]


@pytest.mark.parametrize("workers", [1, 3])
def test_changes_in_place_stay_in_their_parallel_iteration(workers, model):
    @dataclass
    class Tally:
        seen: list = field(default_factory=list)

    def change(ctx):
        name = item(ctx).pop("name")
        for seen in ctx.variables["groups"]["all"], ctx.variables["tally"].seen, ctx.previous_result:
            seen.append(name)
        ctx.variables["assigned"] = name

    def nested(ctx):
        return ctx.variables["groups"]["all"] + ctx.variables["tally"].seen

    given = {"rows": [{"name": name} for name in FRUIT], "tally": Tally()}
    given["groups"] = defaultdict(list, lock=threading.Lock())
    body = [change, loop(nested, count=1), "{{groups.all}} {{previous_output}}"]
    first = Task(handler=lambda ctx: [], output_variable="before")
    result = run(first, loop(body, over="rows", parallel=True, max_workers=workers), **given)
    assert result["output"] == [f're: ["{name}"] [["{name}", "{name}"]]' for name in FRUIT]
    after = result["variables"]
    assert (after["rows"], after["tally"], after["before"]) == ([{"name": name} for name in FRUIT], Tally(), [])
    assert list(after["groups"]) == ["lock"] and "assigned" not in after


def test_changes_in_place_in_a_sequential_loop_last_for_that_run_only():
    def change(ctx):
        ctx.variables["log"].append(item(ctx).pop())

    flow = AgentFlow([loop(change, over="rows")], {"rows": [[1], [2]], "log": [], "untouched": [0]})
    first, second = (flow.start()["variables"] for _ in range(2))
    assert first["log"] == second["log"] == [1, 2]
    assert flow.variables == {"rows": [[1], [2]], "log": [], "untouched": [0]}
    assert first["untouched"] is flow.variables["untouched"]


@both_ways
def test_writes_to_the_loops_own_names_and_those_of_a_failed_item_are_dropped(parallel):
    def write(ctx):
        return StepResult(variables={"last": item(ctx), "item": 0, "item.a": 0, "loop_index": 9})

    result = run(loop([write, peel], over="fruit", parallel=parallel, continue_on_error=True), fruit=FRUIT)
    assert (result["status"], result["output"]) == ("partial", ["peeled", None, None])
    assert result["variables"].keys() == {"fruit", "last", "loop_outputs", "loop_errors"}
    assert result["variables"]["last"] == "fig"


def test_a_steps_name_hides_no_variable_and_gives_praisonais_name_for_its_output():
    def topics(ctx):
        return StepResult("found", {"topics": FRUIT})

    result = run(topics, loop("{{item}} {{topics_output}}", over="topics", limit=1), Agent("Chef"), summary)
    assert result["output"] == 're: ["re: fig found"]'


def summary(ctx):
    return ctx.variables["Chef_output"]


def test_the_first_failure_by_index_is_raised_as_it_was_with_its_traceback():
    lime_failed = threading.Event()

    def slowly(ctx):
        assert item(ctx) != "plum" or lime_failed.wait(30)

    inner = loop([slowly, peel], over="fruit", parallel=True, on_error=lambda error, item: lime_failed.set())
    with pytest.raises(OSError, match="plum is too hard") as caught:
        loop(inner, count=2).run({"fruit": FRUIT})
    assert caught.traceback[-1].name == "peel"
    assert 'at index 1 (item 2), step "peel" failed' in caught.value.__notes__[0]


@pytest.mark.parametrize("error", [StopIteration("odd"), TimeoutError("odd"), asyncio.CancelledError()])
def test_an_exception_that_means_something_to_asyncio_only_fails_its_item(error):
    def throw(ctx):
        raise error

    assert len(loop(throw, count=2, parallel=True, continue_on_error=True).run().errors) == 2


def test_a_result_of_none_is_a_success():
    assert loop(item, over="rows").run({"rows": [None, 0]}).results == [None, 0]


def test_callbacks_may_be_async_and_on_error_gets_the_exception_or_else_a_run_error(model):
    model.answer = lambda prompt: Reply(400, "no figs")
    seen = []

    async def note(*arguments):
        seen.append(arguments)

    loop([peel, "Eat"], over="fruit", limit=2, continue_on_error=True, on_iteration=note, on_error=note).run(
        {"fruit": FRUIT}
    )
    assert seen[::2] == [("fig", 0, 2), ("plum", 1, 2)]
    assert [(type(error), name) for error, name in seen[1::2]] == [(RunError, "fig"), (OSError, "plum")]


def test_an_exception_in_on_iteration_fails_the_item_and_one_in_on_error_the_loop():
    def give_up(error, item):
        raise LookupError(item) from error

    each = loop(item, over="rows", continue_on_error=True, on_iteration=lambda item, index, total: 1 / item)
    outcome = each.run({"rows": [0, 1]})
    assert outcome.results == [1] and "on_iteration failed: ZeroDivisionError" in outcome.errors[0]["error"]
    with pytest.raises(LookupError, match="plum"):
        loop(peel, over="fruit", continue_on_error=True, on_error=give_up).run({"fruit": FRUIT})


def test_verbose_prints_the_count_and_then_one_line_for_each_item(capsys):
    flow = AgentFlow([loop(peel, over="fruit", limit=2, continue_on_error=True)], {"fruit": ["fig", "a\n\x1bb", "c"]})
    flow.start()
    assert capsys.readouterr() == ("", "")
    flow.start(verbose=True)
    assert capsys.readouterr().out.splitlines() == [
        "Loop over fruit: 2 items (the first of 3)",
        "  1/2 'peeled'",
        '  2/2 failed. Step "peel" failed: OSError: a  b is too hard',
    ]


def test_an_agent_gets_its_item_as_json_unless_it_is_text_and_nothing_of_other_items(model):
    rows = ["{{ rows }}", {"née": (1, None)}, None, datetime.date(2020, 1, 2)]
    agent = Agent(role="Grocer", goal="Sell", instructions="Item {{loop_index}}", llm="small")
    run(lambda ctx: rows, loop(agent, over="previous_output"))
    assert [request["messages"] for request in model.requests] == [
        [
            {"role": "system", "content": f"Item {index}\nYour role: Grocer\nYour goal: Sell"},
            {"role": "user", "content": sent},
        ]
        for index, sent in enumerate(["{{ rows }}", '{"née": [1, null]}', "null", "2020-01-02"])
    ]


def test_a_model_step_is_told_what_its_text_leaves_out_and_nothing_twice(model):
    body = ["Describe it", Task("Shorten", output_variable="short"), "Check {{short}}", Agent("Editor")]
    AgentFlow([Agent("Greeter"), loop(body, over="fruit"), "Sum up {{loop_outputs | length}}"], {"fruit": ["fig"]}).run(
        "Hello"
    )
    before = "\n\nThe result of the step before:\nre: "
    first, second = "Describe it\n\nfig", f"Shorten{before}Describe it\n\nfig"
    assert model.prompts == [
        "Hello",
        first,
        second,
        f"Check re: {second}",
        f"fig{before}Check re: {second}",
        "Sum up 1",
    ]


def test_keys_and_variables_in_words_are_read_as_praisonai_writes_them(model):
    rows = [{"First name": "Ada", "e-mail": "a@b", "n": 3}]
    run(
        loop("{{item.First name}} {{item.e-mail}} {{item.n-1}}", over="rows"),
        "{{the end}}",
        rows=rows,
        **{"the end": 1},
    )
    assert [prompt.split("\n")[0] for prompt in model.prompts] == ["Ada a@b 2", "1"]


def test_a_name_that_nothing_can_provide_refuses_the_flow_before_any_call(model):
    steps = [loop("Describe {{item}}", over="fruit"), "Sum up {{loop_output}}"]
    with pytest.raises(RunError, match='Did you mean "loop_outputs"') as caught:
        run(*steps, lambda ctx: None, fruit=FRUIT)
    assert (caught.value.run["status"], model.prompts) == ("refused", [])
    assert run(lambda ctx: StepResult(variables={"loop_output": 1}), *steps, fruit=[])["status"] == "succeeded"


def test_model_settings_are_read_when_a_run_starts(model, monkeypatch):
    flow = AgentFlow(agents=[Agent(), Agent(model="own")])
    monkeypatch.setenv("LOOPSTUDIO_MODEL", "later")
    flow.start()
    AgentFlow(flow.steps, llm="of the flow").start()
    assert [request["model"] for request in model.requests] == ["later", "own", "of the flow", "own"]
    monkeypatch.delenv("LOOPSTUDIO_MODEL")
    with pytest.raises(RunError, match="set LOOPSTUDIO_MODEL"):
        flow.start()


def test_a_refused_key_pauses_a_flow_and_is_raised_by_a_loop_alone(model):
    model.key = "another"
    each = loop("Describe {{item}}", over="fruit", continue_on_error=True)
    result = run(each, fruit=FRUIT)
    assert (result["status"], result["error"], "401" in result["reason"]) == ("paused", None, True)
    with pytest.raises(RunError, match="paused"):
        each.run({"fruit": FRUIT})


def test_a_name_in_words_that_a_function_writes_is_checked_only_when_it_is_read():
    def write(ctx):
        return StepResult(variables={"my list": [1], "First name": "Ada"})

    run = AgentFlow([write, loop("{{First name}} {{item}}", over="my list")]).start()
    assert run["output"] == ["re: Ada 1"]


def test_a_loops_output_cannot_take_the_place_of_its_errors():
    with pytest.raises(ValueError, match="output_variable cannot be"):
        loop(print, count=1, output_variable="loop_errors")


def test_a_functions_guardrail_sees_the_variables_that_it_returned():
    def doubled(ctx):
        return StepResult("done", {"n": ctx.variables["item"] * 2})

    task = Task(handler=doubled, guardrails=lambda result: (result.variables["n"] < 3, "Too many."))
    [error] = loop(task, over="rows", continue_on_error=True).run({"rows": [1, 2]}).errors
    assert error["index"] == 1 and "Too many." in error["error"]
