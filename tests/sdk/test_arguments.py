import pytest

from studio import sdk
from studio.sdk import Agent, AgentFlow, AgentTeam, StepResult, Task, loop

AGENT, TASK = Agent(), Task("Go")
SOUND = {
    Agent: {},
    Task: {"description": "Go"},
    loop: {"step": "Go", "over": "rows"},
    AgentFlow: {},
    AgentTeam: {"agents": [AGENT]},
    StepResult: {},
}


def nested(depth):
    return loop(nested(depth - 1), count=1) if depth else "Go"


@pytest.mark.parametrize(
    ("kind", "error", "wrong"),
    [
        (Agent, TypeError, {"instructions": 1}),
        (Agent, TypeError, {"tools": [print]}),
        (Agent, ValueError, {"model": "a", "llm": "b"}),
        (Task, ValueError, {"description": None}),
        (Task, ValueError, {"action": "Stay"}),
        (Task, ValueError, {"handler": print, "agent": AGENT}),
        (Task, TypeError, {"agent": "Grocer"}),
        (Task, TypeError, {"handler": lambda: 1}),
        (Task, TypeError, {"guardrails": "Be kind"}),
        (Task, TypeError, {"on_task_complete": lambda output: 1}),
        (Task, ValueError, {"max_retries": -1}),
        (Task, ValueError, {"output_variable": "two words"}),
        (Task, ValueError, {"output_file": "a/../../b"}),
        (Task, ValueError, {"loop_var": "loop_index"}),
        (Task, ValueError, {"task_type": "loop"}),
        (Task, TypeError, {"input_file": 3}),
        (loop, ValueError, {"step": None}),
        (loop, ValueError, {"step": []}),
        (loop, ValueError, {"steps": ["Go"]}),
        (loop, TypeError, {"step": 3}),
        (loop, ValueError, {"step": nested(8)}),
        (loop, ValueError, {"over": None}),
        (loop, TypeError, {"over": [1, 2]}),
        (loop, ValueError, {"count": 2}),
        (loop, TypeError, {"var_name": None}),
        (loop, TypeError, {"limit": True}),
        (loop, TypeError, {"parallel": 4}),
        (loop, ValueError, {"max_workers": 0}),
        (loop, ValueError, {"max_iterations": 10**6 + 1}),
        (loop, TypeError, {"on_error": "continue"}),
        (AgentFlow, TypeError, {"steps": "Go"}),
        (AgentFlow, TypeError, {"steps": [Agent]}),
        (AgentFlow, TypeError, {"variables": {1: 2}}),
        (AgentFlow, TypeError, {"agents": ["Grocer"]}),
        (AgentTeam, ValueError, {"agents": []}),
        (AgentTeam, TypeError, {"tasks": "Go"}),
        (AgentTeam, TypeError, {"tasks": TASK}),
        (AgentTeam, TypeError, {"tasks": {"a": TASK}}),
        (AgentTeam, TypeError, {"tasks": [TASK, "Go"]}),
        (AgentTeam, ValueError, {"process": "hierarchical"}),
        (StepResult, TypeError, {"variables": ["a"]}),
    ],
)
def test_a_wrong_argument_raises_at_construction_and_is_named(kind, error, wrong):
    with pytest.raises(error, match=next(iter(wrong))):
        kind(**SOUND[kind] | wrong)


def test_arguments_are_readable_under_both_their_names():
    each = sdk.Loop([AGENT, TASK], over="rows")
    assert (each.step, each.steps, each.parallel, each.max_workers) == (None, [AGENT, TASK], False, None)
    assert (Agent(llm="small").model, Task(action="Go").description) == ("small", "Go")
    assert (sdk.Loop, sdk.Workflow, sdk.PraisonAIAgents) == (loop, AgentFlow, AgentTeam)
    assert all(getattr(sdk, name) for name in sdk.__all__)


@pytest.mark.parametrize("name", ["guardrails", "web", "reflection", "caching", "learn", "knowledge", "autonomy"])
def test_a_teams_settings_without_effect_are_kept_and_warn(name):
    with pytest.warns(UserWarning, match=f"{name}, but it does nothing") as warned:
        assert getattr(AgentTeam([AGENT], **{name: True}), name) is True
    assert [warning.filename for warning in warned] == [__file__]
