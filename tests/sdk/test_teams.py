import asyncio
import json
from pathlib import Path

import pytest

from studio.sdk import Agent, AgentFlow, AgentTeam, RunError, StepResult, Task, loop
from tests.model_server import Reply

ROWS = [{"fruit": "fig"}, {"fruit": "plum"}, {"fruit": "lime"}]
FRUIT = {"fruit": ["fig", "plum"]}


def team(description="Describe {{fruit}}", variables=None, **settings):
    grocer = Agent("Grocer", instructions="Be brief")
    return AgentTeam([grocer], [Task(description, agent=grocer, **settings)], variables)


def test_without_tasks_each_agent_has_one_and_is_told_the_content_and_the_output_before(model):
    crew = AgentTeam([Agent(instructions="Draft"), Agent(instructions="Polish", model="fine")])
    assert asyncio.run(crew.astart("On figs")) == f"re: {model.prompts[1]}"
    assert model.prompts == [
        "Draft\n\nOn figs",
        "Polish\n\nOn figs\n\nThe result of the step before:\nre: Draft\n\nOn figs",
    ]
    assert [request["model"] for request in model.requests] == ["test", "fine"]


def test_an_agents_reasoning_effort_is_sent_with_its_calls_only(model):
    AgentTeam([Agent(instructions="Think", reasoning_effort="low"), Agent(instructions="Write")]).start()
    assert [request.get("reasoning_effort") for request in model.requests] == ["low", None]
    with pytest.raises(ValueError, match="reasoning_effort must be 'none' or"):
        Agent(reasoning_effort="lots")


def test_a_task_without_an_agent_gets_the_one_at_its_place(model):
    AgentTeam([Agent(model="first"), Agent(model="last")], [Task("a"), Task("b"), Task("c")]).start()
    assert [request["model"] for request in model.requests] == ["first", "last", "last"]


def test_a_placeholder_that_nothing_fills_stays_as_written_with_one_warning(model, caplog):
    text = '{{item}} {{ colour }} {{item.size}} {{the user\'s}} {{"a": 1}} {{ open'
    with pytest.warns(UserWarning) as warned:
        team(text, FRUIT, loop_over="fruit").start()
    assert model.prompts == [text.replace("{{item}}", name) for name in FRUIT["fruit"]]
    assert (len(warned), warned[0].filename) == (4, __file__)
    assert str(warned[0].message) == caplog.messages[0] == "Nothing fills {{ colour }}, so it stays as written."


def test_an_expression_that_cannot_be_worked_out_is_no_unfilled_placeholder():
    with pytest.raises(RunError, match="fig"):
        team("{{ fruit | int }}", {"fruit": "fig"}).start()


def test_a_guardrail_turns_an_answer_down_and_the_next_attempt_is_told_why(model):
    answers = iter(["far too long", "short"])
    model.answer = lambda prompt: next(answers)
    crew = team("Name it", guardrails=lambda result: (len(result.output) < 6, "Use five letters."))
    assert crew.start() == "short"
    assert model.prompts == ["Name it"] * 2
    assert "Use five letters." in model.requests[1]["messages"][0]["content"]


def test_a_guardrail_that_is_never_met_fails_after_the_retries_and_counts_their_tokens():
    async def never(result):
        return False, "Not good enough."

    batch = team(guardrails=never, max_retries=1).start_for_each(ROWS[:1])
    assert "Not good enough." in batch["items"][0]["error"]
    assert batch["token_usage_total"]["total_tokens"] == 30


def test_a_guardrail_checks_a_function_too_whose_rejected_writes_are_dropped():
    numbers = iter(range(9))

    def draw(ctx):
        number = next(numbers)
        return StepResult(number, {f"drew_{number}": True})

    result = AgentFlow([Task(handler=draw, guardrails=lambda result: (result.output == 2, ""), max_retries=2)]).start()
    assert (result["output"], result["variables"]) == (2, {"drew_2": True})


def test_a_faulty_guardrail_is_reported_as_such(model):
    with pytest.raises(json.JSONDecodeError):
        team("Name it", guardrails=lambda result: (json.loads(result.output), ""), max_retries=0).start()
    with pytest.raises(RunError, match=r"guardrails must return \(ok, reason\), but returned None"):
        team("Name it", guardrails=lambda result: None).start()
    assert len(model.prompts) == 2


def test_output_file_is_saved_under_the_working_directory_and_the_last_item_has_the_name(workplace):
    last_saved = asyncio.Event()

    async def note(ctx):
        if ctx.variables["item"] == "fig":
            await last_saved.wait()
        return {"of": (ctx.variables["item"],)}

    async def saved(output, metadata):
        last_saved.set()

    body = [
        Task("On {{item}}", output_file="./notes/{{item}}.txt"),
        Task(handler=note, output_file=workplace / "last.json", on_task_complete=saved),
    ]

    result = AgentFlow([loop(body, over="fruit", parallel=True)], FRUIT).start()
    assert {name: Path(name).read_text() for name in result["files"]} == {
        "notes/fig.txt": "re: On fig",
        "notes/plum.txt": "re: On plum",
        "last.json": '{"of": ["plum"]}',
        "last (note item 1).json": '{"of": ["fig"]}',
    }


def test_an_output_file_that_leads_elsewhere_fails_its_row(workplace):
    Path("link").symlink_to(workplace.parent)
    Path("folder").mkdir()
    names = ["../out", str(workplace.parent / "out"), "link/out", "folder", "", "a\0b"]
    batch = team(output_file="{{fruit}}").start_for_each([{"fruit": name} for name in names])
    assert batch["failed"] == len(names)
    assert all("is not under the working directory" in item["error"] for item in batch["items"][:3])
    assert not (workplace.parent / "out").exists()


def test_a_looping_task_gives_a_list_and_reports_each_item():
    done = []
    task = Task("On {{name}}", name="each", loop_over="fruit", loop_var="name", output_variable="all")
    task.on_task_complete = lambda *arguments: done.append(arguments)
    count = Task(name="count", handler=lambda ctx: len(ctx.variables["all"]), on_task_complete=task.on_task_complete)
    assert AgentTeam([], [task, count], FRUIT).start() == 2
    assert done == [
        ("re: On fig", {"task_name": "each", "loop_state": {"name": "fig", "index": 0, "total": 2}}),
        ("re: On plum", {"task_name": "each", "loop_state": {"name": "plum", "index": 1, "total": 2}}),
        (2, {"task_name": "count", "loop_state": None}),
    ]


def test_an_exception_in_on_task_complete_is_raised():
    with pytest.raises(ZeroDivisionError):
        team("Go", on_task_complete=lambda output, metadata: 1 / 0).start()


def test_the_rows_of_an_input_file_follow_the_description_as_text(model):
    Path("quiz.csv").write_text('\ufeffAlone\n"{{a}}, b?",yes\nColours?,red,green\nEmpty?,\nSign?,","\n')
    team("Mark", input_file="quiz.csv", task_type="loop").start()
    assert model.prompts == [
        "Mark\n\nQuestion: Alone\nAnswer: ",
        "Mark\n\nQuestion: {{a}}, b?\nAnswer: yes",
        "Mark\n\nQuestion: Colours?\nAnswer: red,green",
        "Mark\n\nQuestion: Empty?\nAnswer: ",
        "Mark\n\nQuestion: Sign?\nAnswer: ,",
    ]
    with pytest.raises(RunError, match=r"lost\.csv cannot be read"):
        team("Mark", input_file="lost.csv").start()


@pytest.mark.parametrize("reply", [Reply(400, "Not allowed"), Reply(text=None, refusal="Not allowed")])
def test_a_refused_call_is_a_failed_row(model, reply):
    model.answer = lambda prompt: reply if "plum" in prompt else "fine"
    batch = team().start_for_each(ROWS)
    assert (batch["outputs"], batch["succeeded"], batch["failed"]) == (["fine", None, "fine"], 2, 1)
    assert "Not allowed" in batch["items"][1]["error"]


def test_an_unfilled_placeholder_fails_its_row_without_a_call(model):
    batch = team("{{Fruit name}} {{size}}", {"size": 1}).start_for_each(iter([{"Fruit name": "fig"}, None]))
    assert (batch["outputs"], model.prompts) == (["re: fig 1", None], ["fig 1"])
    assert "{{Fruit name}}" in batch["items"][1]["error"]


def test_nothing_of_a_row_reaches_the_next_by_message_write_or_change_in_place(model):
    def look(ctx):
        ctx.variables["log"].append(ctx.variables["fruit"])
        return StepResult(dict(ctx.variables), {"written": True})

    crew = AgentTeam([], [Task(handler=look), Task("Sum up")], {"log": []})
    crew.start_for_each(ROWS)
    assert [request["messages"] for request in model.requests] == [
        [{"role": "user", "content": f"Sum up\n\nThe result of the step before:\n{json.dumps(seen)}"}]
        for seen in ({"log": [row["fruit"]], **row} for row in ROWS)
    ]
    assert crew.variables == {"log": []}


def test_fail_fast_raises_the_original_exception_and_starts_no_more_rows():
    seen, error = [], KeyError("plum")

    def check(ctx):
        seen.append(ctx.variables["item"])
        if seen[-1] == "plum":
            raise error

    crew = AgentTeam([], [Task(handler=check, loop_over="fruit")])
    with pytest.raises(KeyError) as caught:
        crew.start_for_each([{"fruit": ["fig"]}, {"fruit": ["plum"]}, {"fruit": ["lime"]}], "fail_fast")
    assert (caught.value, caught.traceback[-1].name, seen) == (error, "check", ["fig", "plum"])


def test_a_batch_has_no_guard_on_its_rows_and_prints_a_line_for_each(capsys):
    batch = AgentTeam([], [Task(handler=lambda ctx: 1)]).start_for_each([None] * 1001, output="verbose")
    lines = capsys.readouterr().out.splitlines()
    assert (batch["succeeded"], len(lines), lines[0], lines[-1]) == (
        1001,
        1002,
        "Each row: 1,001 items",
        "  1,001/1,001 1",
    )


def test_a_team_and_its_batch_raise_where_a_run_would_pause(model):
    model.key = "another"
    for start in team("Go").start, lambda: team().start_for_each(ROWS):
        with pytest.raises(RunError, match="401") as caught:
            start()
        assert caught.value.run["status"] == "paused"


def test_other_keywords_of_a_batch_are_those_of_start(model):
    with pytest.raises(TypeError, match="colour"):
        team().start_for_each(ROWS, colour="red")
    team().start_for_each(ROWS[:1], content="In Dutch")
    assert model.prompts == ["Describe fig\n\nIn Dutch"]
