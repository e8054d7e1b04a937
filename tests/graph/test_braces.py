"""Braces and hyphens that do not mean what their writer meant."""

import pytest

from graph.shapes import Shape
from graph.validator import validate
from runtime.catalogue import catalogue
from tests.flows import each, flow, llm, loop, text
from tests.runtime.running import run

SHEET = {"rows": Shape.of_value([{"First Name": "Ada"}])}


def problems(document, attached=None):
    return [(problem.code, problem.message) for problem in validate(document, catalogue(), attached)]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("first_name", 'item["First Name"]'),
        ("First Name", 'item["First Name"]'),
        ("item.x", "item.x"),
        ("rows", "rows"),
    ],
)
def test_a_column_or_a_name_in_single_braces_is_flagged(written, meant):
    [(code, message)] = problems(each(llm("ask", "Greet {" + written + "}")), SHEET)
    assert code == "likely_mistake" and "Write {{ " + meant + " }}" in message


def test_other_braces_are_left_alone():
    prompt = """{"first_name": 1} {other} { first_name } {{ '{first_name}' }} {user {first_name}}"""
    assert problems(each(llm("ask", prompt)), SHEET) == []


def test_without_a_file_only_a_call_is_flagged_on_suspicion():
    [(_, message)] = problems(each(llm("ask", "{name}"), text("say", "{name}")))
    assert message.startswith('In "ask", if "name" is a column')


async def test_a_prompt_with_a_column_in_single_braces_is_never_sent(model):
    document = each(llm("ask", "Greet {name}"), on_error="continue")
    outcome = await run(document, {"rows": [{"Name": "Ada"}, {"other": 1}]}, server=model)
    assert model.prompts == ["Greet {name}"]
    assert "Write {{ item.Name }}" in outcome.variables["loop_errors"][0]["error"]


@pytest.mark.parametrize("expression", ["item.e-mail", "item.e-mail | default('')", "item.e-mail-address"])
def test_a_key_with_a_hyphen_is_advised_to_be_in_brackets(expression):
    (code, message), *_ = problems(each(text("say", "{{ " + expression + " }}")))
    assert code == "unknown_reference" and 'is written item["e-mail' in message


def test_subtracting_a_known_name_needs_no_spaces():
    body = text("say", "{{ item.price-discount }}")
    assert problems(flow(loop("each", "{{ rows }}", body), inputs={"rows": "list", "discount": "number"})) == []


@pytest.mark.parametrize(
    ("field", "codes"),
    [
        ({"enum": ["{{ item.label }}", "other"]}, ["bad_config"]),
        ({"type": "string", "description": "Like {{first_name}}, in {{ rows[0] }}"}, ["bad_config"]),
        ({"properties": {"{{loop_index}}": {}}}, ["bad_config"]),
        ({"type": "string", "description": "A mail with {{first_name}} in it"}, ["likely_mistake"]),
        ({"pattern": r"^\{\{a{2}\}\}$", "description": "Like {a: {b: 1}}"}, []),
    ],
)
def test_an_expression_in_a_schema_is_flagged_since_it_is_never_filled_in(field, codes):
    problems = validate(each(llm("a", "x", schema={"properties": {"a": field}})), catalogue())
    assert [each.code for each in problems if "not filled in" in each.message] == codes
