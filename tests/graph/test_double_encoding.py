"""A value that an earlier step has encoded is never sent encoded twice by mistake."""

import pytest

from graph.problems import Refusal
from graph.validator import check_fields, compile_plan, validate
from runtime.catalogue import catalogue
from tests.flows import assign, each, flow, loop, step, text

ENCODED = "{{ item | urlencode }}"
ADDRESS = "https://b.test/find?q=" + ENCODED


def get(url, **settings):
    return step("http", "get", url=url, **settings)


def errors(document):
    return [problem.message for problem in validate(document, catalogue()) if problem.severity == "error"]


MISTAKES = {
    "text": each(text("q", ENCODED), get("https://a.test/?q={{ q }}")),
    "path": each(text("q", ENCODED), get("https://a.test/people/{{ q | lower }}")),
    "query": each(text("q", ENCODED), get("https://a.test/", query={"q": ["a", "{{ q }}"]})),
    "variable": each(assign("q", term=ENCODED), get("https://a.test/?q={{ term }}")),
    "field": each(assign("q", term=ENCODED), get("https://a.test/?q={{ q.term }}")),
    "output variable": each(step("template", "q", text=ENCODED, output_variable="t"), get("https://a.test/?q={{ t }}")),
    "passed on": each(text("q", ENCODED), assign("keep", t="{{ q ~ 'x' }}"), get("https://a.test/?q={{ t }}")),
    "whole query": each(text("q", "a=1&b=" + ENCODED), get("https://a.test/?{{ q }}")),
    "earlier loop": each(text("q", ENCODED), then=[loop("all", "{{ each }}", get("https://a.test/?q={{ item }}"))]),
    "list": flow(
        loop("q", "{{ rows | map('urlencode') | list }}", get("https://a.test/?q={{ item }}")), inputs={"rows": "list"}
    ),
}


@pytest.mark.parametrize("document", MISTAKES.values(), ids=MISTAKES)
def test_a_new_run_is_refused_and_a_stored_one_still_opens(document):
    [error] = errors(document)
    assert 'would be encoded twice, since "q" has passed it through urlencode' in error
    plan = compile_plan(document, catalogue())
    with pytest.raises(Refusal, match="encoded twice"):
        check_fields(plan, {})


@pytest.mark.parametrize(
    "written, request_",
    [
        ("{{ item }}", get("https://a.test/?q={{ q }}&r=" + ENCODED)),
        (ADDRESS, get("{{ q }}")),
        ("/find?q=" + ENCODED, get("https://a.test{{ q }}")),
        (ADDRESS, get("https://a.test/?redirect={{ q }}")),
        (ADDRESS, get("https://a.test/", query={"redirect": "{{ q }}"})),
        (ENCODED, get("https://a.test/?q={{ q | urlencode }}")),
        (ENCODED, get("https://a.test/?n={{ q | length }}", text="{{ q }}")),
        ("{{ item | urlencode | length }}", get("https://a.test/?n={{ q }}")),
    ],
)
def test_what_is_encoded_once_or_twice_on_purpose_is_no_mistake(written, request_):
    assert errors(each(text("q", written), request_)) == []
