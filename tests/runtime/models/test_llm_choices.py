"""A "one of" field takes its choices from a list, which the run fills in."""

import json

import pytest

from graph.fields import GivenFile, field_problems
from graph.validator import compile_plan, validate
from runtime.catalogue import catalogue
from runtime.memory import MemoryJournal
from tests.flows import flow, llm, loop
from tests.graph.stored_lists import StoredList
from tests.runtime.running import run

INPUTS = {"rows": "list", "topics": "any"}


def sorting(enum="{{ topics }}", **field):
    line = {"type": "object", "properties": {"topic": {"enum": enum, **field}}, "required": ["topic"]}
    schema = {"type": "object", "properties": {"lines": {"type": "array", "items": line}}, "required": ["lines"]}
    step = llm("ask", "{{ item }}", schema=schema, max_retries=0)
    return flow(loop("each", "{{ rows }}", step, on_error="continue", concurrency=4), inputs=INPUTS)


def answering(model):
    model.answer = lambda prompt: json.dumps({"lines": [{"topic": json.loads(prompt)}]})


def asked(model):
    line = model.requests[0]["response_format"]["json_schema"]["schema"]["properties"]["lines"]["items"]
    field = line["properties"]["topic"]
    return [choice for arm in field.get("anyOf", [field]) for choice in arm.get("enum", [None])]


@pytest.mark.parametrize(
    ("enum", "field", "topics", "choices"),
    [
        ("{{ topics }}", {}, [" bug", "", None, "idea", "bug ", 1, True], ["bug", "idea", 1, True]),
        ("{{ topics }}", {"type": "string"}, [{"Code": 100}, {"Code": "100"}, {}, {"Code": 7}], ["100", "7"]),
        (" {{ topics }}\n", {"type": "integer"}, '["1", 2]', [1, 2]),
        ('{{ topics | map(attribute="b") }}', {"type": ["string", "null"]}, [{"a": 1, "b": "x"}], ["x", None]),
    ],
)
async def test_the_choices_are_the_lists_different_values(model, enum, field, topics, choices):
    answering(model)
    rows = [json.dumps(choices[0]), '"spam"']
    outcome = await run(sorting(enum, **field), {"rows": rows, "topics": topics}, server=model)
    assert asked(model) == choices
    assert outcome.output == [{"lines": [{"topic": choices[0]}]}, None]


@pytest.mark.parametrize(
    ("topics", "fault"),
    [
        ([], "which is empty"),
        (["", " "], "which holds only blanks"),
        (list(range(5001)), "more than 5,000 different values"),
        ([letter * 50_000 for letter in "abc"], "more than 120,000 characters"),
        ([{"id": 1, "name": "bug"}], 'write {{ topics | map(attribute="id") }}'),
        ([["bug"]], "which holds a list of 1"),
        ("bug, idea", 'no list. Part it with | split(",")'),
    ],
)
async def test_a_list_that_gives_no_choices_fails_the_step_before_anything_is_paid(model, topics, fault):
    journal = MemoryJournal()
    await run(sorting(), {"rows": ["1"], "topics": topics}, server=model, journal=journal)
    error = (await journal.iteration("each", (0,))).error
    assert 'The choices of "lines.topic" come from {{ topics }}' in error and fault in error
    assert model.requests == []


async def test_a_stored_list_is_read_once_and_stays_out_of_the_records(model):
    answering(model)
    topics, journal = StoredList([{"name": f"t{n % 77}"} for n in range(1000)]), MemoryJournal()
    await run(sorting(), {"rows": [f'"t{n}"' for n in range(12)], "topics": topics}, server=model, journal=journal)
    # `run` reads it once more, to give the variables as plain values.
    assert (len(asked(model)), topics.entries_read) == (77, 2 * 1000)
    [step] = (await journal.iteration("each", (11,))).steps
    assert step.settings["schema"]["lines.topic"].startswith("one of t0, t1, t2 and 74 more")


async def test_a_call_is_the_same_only_if_its_choices_are(model):
    async def key(document, topics):
        journal = MemoryJournal()
        await run(document, {"rows": ['"bug"'], "topics": topics}, server=model, journal=journal)
        return (await journal.call("ask", (0,))).key

    answering(model)
    pasted = await key(sorting(["bug", "idea"]), [])
    assert await key(sorting(), ["bug", "idea", "bug"]) == pasted != await key(sorting(), ["bug", "spam"])


@pytest.mark.parametrize(
    ("document", "code", "words"),
    [
        (sorting("{{ topic }}"), "unknown_reference", 'Did you mean "topics"?'),
        (sorting("bug, idea"), "bad_template", "List them, or give one expression"),
        (sorting("{{ topics"), "bad_template", '"schema" (Answer fields)'),
        (sorting(type="word"), "bad_config", "no valid JSON Schema"),
        (sorting(description="Like {{ first_name }}"), "likely_mistake", "not filled in"),
    ],
)
def test_the_validator_checks_the_expression_and_the_rest_of_the_schema(document, code, words):
    [problem] = validate(document, catalogue())
    assert problem.code == code and words in problem.message


def test_a_column_that_the_file_lacks_is_found_before_the_run():
    plan = compile_plan(sorting('{{ topics | map(attribute="nam") }}'), catalogue())
    [problem] = field_problems(plan, {"topics": GivenFile("topics.csv", [{"id": 1, "name": "bug"}])})
    assert 'topics.csv has no column "nam"' in problem.message
