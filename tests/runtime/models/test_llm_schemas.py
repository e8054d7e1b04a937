"""A schema is asked for in a form that OpenAI takes, and the output has the shape that the user wrote."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from graph.validator import validate
from runtime.catalogue import catalogue
from runtime.models.schemas import AnswerSchema
from tests.flows import flow, llm
from tests.runtime.model_runs import ask, models_at, setup_lock

TEXT, NUMBER = {"type": "string"}, {"type": "number"}
TEXTS = {"type": "array", "items": TEXT}
STRICT_KEYWORDS = {"type", "description", "enum", "anyOf", "$ref", "$defs", "properties", "required", "items", "format"}
STRICT_KEYWORDS |= {"additionalProperties", "minimum", "maximum", "minItems", "maxItems"}


def fields(required=None, **properties):
    return {"type": "object", "properties": properties, "required": list(properties if required is None else required)}


TICKET = fields(["topic"], topic={"enum": ["bug", "idea"]}, score=NUMBER, note={"type": ["string", "null"]})
TREE = fields(["name"], name=TEXT, children={"type": "array", "items": {"$ref": "#"}})


def assert_strict(schema, root=True):
    """OpenAI's rules for strict schemas, written down apart from the code that follows them."""
    assert schema.keys() <= STRICT_KEYWORDS
    assert not root or (schema["type"] == "object" and "anyOf" not in schema)
    assert "type" in schema or "anyOf" in schema or schema.keys() == {"$ref"}
    if schema.get("type") == "object":
        assert schema["additionalProperties"] is False and schema["required"] == list(schema["properties"])
    parts = [*schema.get("properties", {}).values(), *schema.get("anyOf", ()), *schema.get("$defs", {}).values()]
    for part in [*parts, schema["items"]] if schema.get("type") == "array" else parts:
        assert_strict(part, root=False)


@st.composite
def cases(draw, depth=3):
    """A schema, a value that fits it, and that value as a model in strict mode has to write it."""
    leaves = [(TEXT, "a"), (NUMBER, 1.5), ({"type": "boolean"}, False), ({"enum": ["x", 2]}, 2), ({"const": "k"}, "k")]
    shape = draw(st.sampled_from(["leaf", "list", "object", "choice"] if depth else ["leaf"]))
    if shape == "leaf":
        schema, value = draw(st.sampled_from(leaves))
        return schema | draw(st.sampled_from([{}, {"title": "T", "default": value}, {"minLength": 1}])), value, value
    if shape in ("list", "choice"):
        schema, value, written = draw(cases(depth - 1))
        if shape == "choice":
            return {"anyOf": [fields(unlike=TEXT), schema]}, value, written
        return {"type": "array", "items": schema, "uniqueItems": True}, [value], [written]
    members = draw(st.dictionaries(st.sampled_from(["a", "First name", "value"]), cases(depth - 1), min_size=1))
    fates = {name: draw(st.sampled_from(["required", "given", "omitted"])) for name in members}
    return (
        fields([name for name in members if fates[name] == "required"], **{k: case[0] for k, case in members.items()}),
        {name: case[1] for name, case in members.items() if fates[name] != "omitted"},
        {name: None if fates[name] == "omitted" else case[2] for name, case in members.items()},
    )


@given(cases())
@settings(deadline=None, derandomize=True, max_examples=200)
def test_any_schema_of_fields_goes_out_strict_and_its_answer_comes_back_as_the_user_wrote_it(case):
    schema, value, written = case
    compiled = AnswerSchema(schema)
    asked = compiled.response_format["json_schema"]
    assert asked["strict"]
    assert_strict(asked["schema"])
    answer = written if schema.get("type") == "object" else {"value": written}
    Draft202012Validator(asked["schema"]).validate(answer)
    assert compiled.read(json.dumps(answer)) == value


@pytest.mark.parametrize(
    ("schema", "answer", "output"),
    [
        (TICKET, '{"topic": "bug", "score": null, "note": null}', {"topic": "bug", "note": None}),
        (TICKET, 'Here:\n```json\n{"topic": "idea"}\n```', {"topic": "idea"}),
        (TEXTS, '{"value": ["a"]}', ["a"]),
        (TEXTS, '["a"]', ["a"]),
        ({"enum": ["yes", "no"]}, "yes\n", "yes"),
        (NUMBER, "3", 3),
        (
            TREE,
            '{"name": "a", "children": [{"name": "b", "children": null}]}',
            {"name": "a", "children": [{"name": "b"}]},
        ),
        ({"items": {"$ref": "#/definitions/n"}, "definitions": {"n": NUMBER}}, '{"value": [1]}', [1]),
    ],
)
async def test_an_answer_may_be_strict_bare_or_fenced(model, schema, answer, output):
    model.answer = setup_lock(answer)
    assert (await ask(models_at(model), schema=schema)).output == output
    assert_strict(model.requests[0]["response_format"]["json_schema"]["schema"])


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        ('{"topic": "spam"}', "at topic, 'spam' is not one of ['bug', 'idea']"),
        ('{"topic": null}', "'topic' is a required property"),
        ('{"topic": "bug", "score": NaN}', "NaN is not a number"),
        ("It is a bug.", "not valid JSON"),
    ],
)
async def test_an_answer_that_breaks_its_schema_is_retried_with_the_reason(model, answer, reason):
    model.answer = setup_lock(answer, '{"topic": "bug"}')
    step = await ask(models_at(model), schema=TICKET)
    assert (step.output, step.usage.total_tokens, model.prompts) == ({"topic": "bug"}, 30, ["hello", "hello"])
    assert reason in model.requests[1]["messages"][0]["content"]


@pytest.mark.parametrize("wrong", ["2025-02-31", "05/06/2025", "20250605", "2025-06-05T00:00", ""])
async def test_a_date_is_asked_for_again_until_it_is_a_day_of_the_calendar(model, wrong):
    day = {"type": ["string", "null"], "format": "date"}
    lines = [{"due": "2024-02-29"}, {"due": None}]
    model.answer = setup_lock(json.dumps({"lines": [{"due": wrong}]}), json.dumps({"lines": lines}))
    step = await ask(models_at(model), schema=fields(lines={"type": "array", "items": fields(due=day)}))
    assert (step.output, len(model.requests)) == ({"lines": lines}, 2)
    assert f"at lines[0].due, {wrong!r} is not a day" in model.requests[1]["messages"][0]["content"]
    asked = model.requests[0]["response_format"]["json_schema"]
    assert_strict(asked["schema"])
    assert asked["strict"] and '"format": "date"' in json.dumps(asked)


async def test_a_rule_that_strict_mode_lacks_is_told_in_words_and_still_checked(model):
    model.answer = setup_lock('{"code": "abcd"}')
    step = await ask(models_at(model), schema=fields(code={"type": "string", "maxLength": 3}), max_retries=0)
    assert "too long" in step.error
    asked = model.requests[0]["response_format"]["json_schema"]["schema"]
    assert asked["properties"]["code"] == {"type": "string", "description": 'Must fit {"maxLength": 3}'}


async def test_a_local_server_is_shown_the_fields_since_it_only_enforces_them(model):
    await ask(models_at(model), schema=TICKET, max_retries=0)
    assert json.dumps(TICKET) in model.requests[0]["messages"][0]["content"]


@pytest.mark.parametrize(
    "schema",
    [
        {"type": "object"},
        fields(tally={"type": "object", "additionalProperties": NUMBER}),
        fields(anything={}),
        fields(size={"enum": ['12" pizza']}),
        fields(code={"enum": list(range(1001))}),
        fields(both={"allOf": [TEXT]}),
    ],
)
def test_what_strict_mode_cannot_say_is_sent_as_written_and_not_strict(schema):
    assert AnswerSchema(schema).response_format["json_schema"] == {"name": "answer", "strict": False, "schema": schema}


def test_a_loose_schema_that_is_no_object_is_asked_for_in_words_alone():
    compiled = AnswerSchema({"type": "array"})
    assert (compiled.response_format, compiled.read("[1]")) == (None, [1])


@pytest.mark.parametrize(
    ("schema", "words"),
    [
        ({"type": "text"}, "no valid JSON Schema: at type"),
        (fields(code={"type": "string", "pattern": "("}), 'cannot be used, "(": unclosed group'),
        (fields(a={"$ref": "#/$defs/gone"}), 'leads nowhere: "#/$defs/gone"'),
        ({"$ref": "#/required", "required": []}, "leads nowhere"),
        ({"$ref": "#"}, "without end"),
        (fields(topic={"type": "string", "enum": []}), "without any values"),
        ({"$schema": []}, "no valid JSON Schema"),
    ],
)
def test_a_broken_schema_is_a_problem_before_any_run(schema, words):
    [problem] = validate(flow(llm("ask", "hello", schema=schema)), catalogue())
    assert problem.code == "bad_config" and words in problem.message


def test_a_reference_to_an_address_is_never_fetched(model):
    [problem] = validate(flow(llm("ask", "hello", schema={"$ref": f"{model.url}/models"})), catalogue())
    assert "leads nowhere" in problem.message and model.headers == []


def test_a_schema_is_no_template():
    problems = validate(flow(llm("ask", "hello", schema=TEXT | {"description": "{{ nothing"})), catalogue())
    assert [problem.severity for problem in problems] == ["warning"]
