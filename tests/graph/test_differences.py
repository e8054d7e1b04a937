import pytest

from graph.differences import step_changes
from graph.validator import draft_plan
from runtime.catalogue import catalogue
from studio.execution.starting.differences import differences
from tests.flows import each, llm, text

FIELDS = {"topic": {"type": "string"}, "urgent": {"type": "boolean"}}


def plan(loop=(), node=(), fields=FIELDS, **settings):
    ask = llm("ask", **{"prompt": "Hello", "temperature": 1, "schema": {"properties": fields}} | settings)
    return draft_plan(each(ask | dict(node), **dict(loop)), catalogue())[0]


def changes(after):
    return [(each.after.title, each.after.affects) for step in step_changes(plan(), after) for each in step.settings]


@pytest.mark.parametrize(
    "edit",
    [{"node": {"position": {"x": 5, "y": 5}}}, {"loop": {"concurrency": 1}}, {"model": ""}, {"temperature": 1.0}],
)
def test_layout_and_other_spellings_of_a_value_are_no_difference(edit):
    assert step_changes(plan(), plan(**edit)) == []


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        ({"prompt": "Goodbye"}, ("Prompt", "result")),
        ({"fields": dict(reversed(FIELDS.items()))}, ("Answer fields", "result")),
        ({"guardrail": "{{ output }}"}, ("Guardrail", "result")),
        ({"loop": {"limit": 5}}, ("Only the first", "result")),
        ({"loop": {"concurrency": 4}}, ("Items at once", "run")),
        ({"max_retries": 500}, ("Retries", "run")),
        ({"node": {"title": "Sort"}}, ("Title", "label")),
    ],
)
def test_each_change_says_what_it_affects_even_if_its_value_is_refused(edit, expected):
    assert changes(plan(**edit)) == [expected]


def test_between_runs_a_title_is_left_out_and_wires_are_told_by_the_step_that_they_leave():
    after = each(
        llm("ask", "Hello", temperature=1, schema={"properties": FIELDS}) | {"title": "Sort"}, text("say", "a")
    )
    found = differences(plan(), draft_plan(after, catalogue())[0])
    assert [(each.node, each.change, each.setting, each.before, each.after) for each in found] == [
        ("ask", "changed", "Leads to", "next item", "say"),
        ("say", "added", None, "", ""),
    ]


def test_a_renamed_step_is_one_difference_unless_it_was_also_edited():
    def between(*steps):
        before = draft_plan(each(llm("one", "Hello"), llm("two", "Hello")), catalogue())[0]
        found = differences(before, draft_plan(each(*steps), catalogue())[0])
        return [(each.node, each.change, each.before, each.after) for each in found]

    assert between(llm("first", "Hello"), llm("second", "Hello")) == [
        ("first", "changed", "one", "first"),
        ("second", "changed", "two", "second"),
    ]
    assert between(llm("one", "Hello"), llm("second", "Goodbye")) == [
        ("one", "changed", "two", "second"),
        ("second", "added", "", ""),
        ("two", "removed", "", ""),
    ]
