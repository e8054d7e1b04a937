import pytest

from graph.fields import GivenFile
from graph.validator import validate
from runtime.catalogue import catalogue
from tests.flows import assign, branch, each, flow, llm, loop, step, text

ROWS = [
    {"First Name": "Ada", "customer.name": "A", "kind": "sale", "address": None, "lines": []},
    {"First Name": "Bo", "kind": "sale", "late": 1, "address": {"city": "Oslo"}, "lines": [{"sku": "A1"}]},
]
ANSWER = {"type": "object", "properties": {"topic": {"type": "string"}, "more": {"type": "object"}}}


def problems(document, rows=ROWS):
    return validate(document, catalogue(), files={"rows": GivenFile("leads.json", rows)})


def codes(document, rows=ROWS):
    return [problem.code for problem in problems(document, rows)]


def saying(expression, *before, **settings):
    return each(*before, text("say", "{{ " + expression + " }}"), **settings)


def test_a_missing_column_is_named_with_its_file_and_the_columns_that_exist():
    (problem,) = problems(saying("item.knid"))
    assert (problem.code, problem.severity, problem.node) == ("missing_field", "error", "say")
    assert 'reads item.knid, but leads.json has no column "knid"' in problem.message
    assert '"late"' in problem.message
    assert 'Did you mean "kind"?' in problem.message


@pytest.mark.parametrize(
    "expression",
    [
        "item.first_name",
        "item.customer.name",
        "item.late",
        "item.address.city",
        "item.lines[0].sku",
        "item.kind[0]",
        "item[item.kind]",
        "item.gone | default('')",
        "item.gone.deeper | first | default('')",
        "item.gone is defined",
        "item.gone if item.gone is defined else 1",
        "'gone' in item and item.gone",
        "rows | map(attribute='gone', default='')",
        "rows | selectattr('gone', 'defined') | map(attribute='gone')",
        "(item.kind | from_json).gone",
    ],
)
def test_what_some_row_has_or_the_expression_allows_for_is_no_problem(expression):
    assert codes(saying(expression)) == []


@pytest.mark.parametrize(
    "expression",
    [
        "item['e-mail']",
        "item.address.town",
        "item.lines[0].price",
        "item.kind.name",
        "item.gone | upper | default('')",
        "item.gone ~ (item.gone | default(''))",
        "1 if item.gone else 2",
        "item.kind | replace('a', item.gone)",
        "(rows | last).gone",
        "rows[:2] | sum(attribute='gone')",
        "rows | selectattr('gone', 'eq', 1)",
        "rows.kind",
    ],
)
def test_what_no_row_has_is_an_error(expression):
    assert codes(saying(expression)) == ["missing_field"]


def test_every_setting_and_policy_is_checked():
    gone = "{{ item.gone }}"
    body = [
        step("http", "call", url="https://example.com/", json={"a": [gone]}),
        text("guarded", "", guardrail=gone),
        text("saved", "", output_file=gone),
    ]
    assert [problem.node for problem in problems(each(*body, until=gone))] == ["call", "guarded", "saved", "each"]


def test_elements_are_followed_through_inner_loops_batches_and_their_own_names():
    inner = loop(
        "lines", "{{ item.lines }}", text("say", "{{ line.sku }} {{ item.kind }} {{ line.kind }}"), loop_var="line"
    )
    assert ["line.kind" in problem.message for problem in problems(each(inner))] == [True]
    assert codes(saying("item[0].kind", batch_size=2)) == []
    assert codes(saying("item[0].gone", batch_size=2)) == ["missing_field"]


def test_a_list_that_is_rewritten_empty_or_not_from_a_file_is_not_judged():
    rewritten = flow(
        assign("swap", rows=[{"gone": 1}]),
        loop("each", "{{ rows }}", text("say", "{{ item.gone }}")),
        inputs={"rows": "list"},
    )
    assert codes(rewritten) == codes(saying("item.gone"), []) == validate(saying("item.gone"), catalogue()) == []


def behind(condition, *, reader):
    edges = ["each:body -> test", "test:true -> arm", "arm -> join", "test:false -> join", "join -> each"]
    steps = (text(name, "{{ item.refund }}" if name == reader else "") for name in ("arm", "join"))
    return each(branch("test", condition), *steps, edges=edges)


def test_a_column_that_this_files_rows_may_never_be_asked_for_is_only_a_warning():
    assert codes(behind("{{ item.kind == 'refund' }}", reader="arm")) == ["likely_mistake"]
    assert codes(behind("{{ item.refund is defined }}", reader="arm")) == []
    assert codes(behind("{{ item.refund is defined }}", reader="join")) == ["missing_field"]
    refunds = loop("each", "{{ rows | selectattr('kind', 'eq', 'refund') }}", text("say", "{{ item.refund }}"))
    assert codes(flow(refunds, inputs={"rows": "list"})) == ["likely_mistake"]


@pytest.mark.parametrize(
    ("schema", "expression", "is_missing"),
    [
        (ANSWER, "ask.Topic ~ ask.more.any ~ kept.topic", False),
        (ANSWER, "ask.subject", True),
        (ANSWER, "kept.subject", True),
        (ANSWER, "ask.subject if item.late else ''", True),
        (ANSWER, "ask.subject | default('')", False),
        (ANSWER | {"additionalProperties": True}, "ask.subject", False),
        (ANSWER | {"required": ["subject"]}, "ask.subject", False),
        (ANSWER | {"anyOf": [{"required": ["subject"]}]}, "ask.subject", False),
        ({"type": "array", "items": ANSWER}, "ask[0].subject", True),
        (None, "ask.subject", True),
        (None, "(ask | from_json).subject", False),
    ],
)
def test_a_field_is_checked_against_the_schema(schema, expression, is_missing):
    document = saying(expression, llm("ask", "?", schema=schema, output_variable="kept"))
    assert codes(document) == ["missing_field"] * is_missing


@pytest.mark.parametrize(("collect", "path"), [("name", ".ask.topic"), ("position", "[1].topic"), ("last", ".topic")])
def test_a_later_loop_is_checked_against_what_the_first_collects(collect, path):
    def reading(keys):
        later = loop("later", "{{ each }}", text("say", "{{ item" + keys + " }}"))
        return codes(each(text("first", ""), llm("ask", "?", schema=ANSWER), collect=collect, then=[later]))

    assert (reading(path), reading(path + "s"), reading(".gone")) == ([], ["missing_field"], ["missing_field"])


def test_lists_that_are_empty_in_every_row_say_nothing_of_their_entries():
    assert codes(saying("item.lines[0].sku if item.lines else ''"), ROWS[:1]) == []


@pytest.mark.parametrize(
    ("expression", "found"),
    [
        ("ask.mood == 'good'", ["likely_mistake"]),
        ("ask.mood | lower != 'good'", ["likely_mistake"]),
        ("ask.mood | lower == 'positive'", []),
        ("item.kind == 'good'", []),
    ],
)
def test_a_test_for_a_choice_that_the_answer_lacks_is_pointed_out(expression, found):
    ask = llm("ask", "x", schema={"properties": {"mood": {"type": "string", "enum": ["Positive", "Negative"]}}})
    assert codes(saying(expression, ask)) == found


def test_a_case_that_the_answer_lacks_is_pointed_out():
    steps = llm("ask", "x", schema={"enum": ["a", "b"]}), step("switch", "route", value="{{ ask }}", cases=["a", "c"])
    (problem,) = problems(flow(*steps, edges=["start -> ask", "ask -> route"]))
    assert problem.message == '"route" looks for "c", but the answer is one of "a", "b".'
