"""Checking an answer takes time that fits its size, whatever the schema."""

import json

import pytest

from runtime.errors import StepError
from runtime.models.schemas import AnswerSchema, schema_fault

SLOW, TEXT = "^(x+)+y", "x" * 100
DRAFT_7 = "http://json-schema.org/draft-07/schema#"


def verdict(schema, value):
    assert schema_fault(schema) is None
    try:
        AnswerSchema(schema).read(json.dumps(value))
    except StepError as error:
        return error.cause
    return "fits"


def doubling(**root):
    levels = {f"d{n}": {"allOf": [{"$ref": f"#/$defs/d{n + 1}"}] * 2} for n in range(40)}
    return {"$defs": {**levels, "d40": {}}, **root}


@pytest.mark.parametrize(
    ("schema", "value"),
    [
        ({"pattern": SLOW}, TEXT),
        ({"propertyNames": {"pattern": SLOW}}, {TEXT: 1}),
        ({"patternProperties": {SLOW: {}}, "additionalProperties": False}, {TEXT: 1}),
        ({"$schema": DRAFT_7, "pattern": SLOW, "items": {"$ref": "#"}}, [TEXT]),
        ({"items": {"$ref": "#/elsewhere"}, "elsewhere": {"$schema": DRAFT_7, "pattern": SLOW}}, [TEXT]),
    ],
)
def test_a_pattern_never_backtracks_wherever_it_stands(schema, value):
    assert verdict(schema, value) == "answer does not fit the schema"
    assert verdict(schema, json.loads(json.dumps(value).replace(TEXT, "xy"))) == "fits"


@pytest.mark.parametrize(
    ("pattern", "fitting", "unfitting"),
    [
        (r"^\d+$", "12", "١٢"),
        (r"^[\w.-]{1,255}$", "a-b", "a\n"),
        (r"\p{L}", "1é\ud800", "1"),
        (r"^\\d\/", "\\d/", "1/"),
    ],
)
def test_a_pattern_means_what_json_schema_says(pattern, fitting, unfitting):
    assert verdict({"pattern": pattern}, fitting) == "fits" != verdict({"pattern": pattern}, unfitting)


def test_references_that_multiply_fail_the_step():
    assert verdict(doubling(items={"$ref": "#/$defs/d0"}), [1]) == "schema without end"


def test_a_long_answer_gets_the_effort_that_it_needs():
    schema = {"items": {"$ref": "#/$defs/a"}, "$defs": {"a": {"type": "integer", "minimum": 0}}}
    assert verdict(schema, [1] * 10_000) == "fits"


@pytest.mark.parametrize(
    ("schema", "words"),
    [
        ({"pattern": "^(?!a)"}, "look-around"),
        ({"pattern": "((a{999}){999}){999}"}, "size limit"),
        ({"patternProperties": {"a": {}}, "allOf": [{"unevaluatedProperties": False}]}, "has both"),
        ({"items": {"$ref": "#/default"}, "default": {"type": "text"}}, "no valid JSON Schema"),
        (doubling(allOf=[{"$ref": "#/$defs/d0"}]), "without end"),
    ],
)
def test_what_cannot_be_checked_in_time_or_at_all_is_a_problem_before_any_run(schema, words):
    assert words in schema_fault(schema)
