"""What a call for several rows sends, and how its reply is read."""

import json

import pytest
from jsonschema import Draft202012Validator

from graph.packing import MOST_ROWS_PER_CALL
from graph.validator import validate
from runtime.catalogue import catalogue
from runtime.errors import StepError
from runtime.models.packing import Packable, answers_in, packed_request, row_id, shares_of
from runtime.models.request import Request
from runtime.models.schemas import AnswerSchema
from runtime.usage import NO_USAGE, Usage
from tests.flows import each, flow, llm, loop, text
from tests.packed_replies import names, sizes, together
from tests.runtime.running import run

A, B, C = map(row_id, range(3))


def packed(prompt, **settings):
    return llm("ask", prompt, **{"rows_per_call": 10} | settings)


def sent(model, position=0):
    system, user = model.requests[position]["messages"]
    return system["content"], [
        {k: v for k, v in row.items() if k != "id"} for row in json.loads(user["content"])["rows"]
    ]


def read(reply, count=3, schema=None):
    answers = answers_in(reply if isinstance(reply, str) else json.dumps({"answers": reply}), count, schema)
    return [each.cause if isinstance(each, StepError) else each for each in answers]


async def test_what_is_the_same_for_all_rows_is_sent_once_and_the_rest_with_each_row(model):
    model.answer = together()
    ask = packed(
        "Pick from {{ topics | join('/') }}. {{ rules }} {{ item.name }}, {{ loud }}, {{ item.name }}, "
        "{{ 'urgent' if item.n else 'calm' }}",
        instructions="You speak {{ item.language }}.",
        expected_output="At most {{ item.n + 1 }} words",
        examples=[{"input": "hello", "answer": "hi"}],
    )
    body = text("rules", "Mind {{ topics[0] }}."), text("loud", "{{ item.name | upper }}"), ask
    document = flow(loop("each", "{{ rows }}", *body, concurrency=2), inputs={"rows": "list", "topics": "list"})
    rows = [{"name": name, "language": "Welsh", "n": n, "unread": "secret"} for n, name in enumerate(names(2))]
    await run(document, {"rows": rows, "topics": ["fees", "cards"]}, server=model)
    system, own = sent(model)
    assert system.startswith("You speak {language}.\n\nExpected output: At most {value_1} words\n\nExamples")
    assert "Pick from fees/cards. Mind fees. {name}, {loud}, {name}, {value_2}" in system
    assert own == [
        {"language": "Welsh", "value_1": "1", "name": "row-0", "loud": "ROW-0", "value_2": "calm"},
        {"language": "Welsh", "value_1": "2", "name": "row-1", "loud": "ROW-1", "value_2": "urgent"},
    ]
    assert len(model.requests) == 1


async def test_only_a_plain_read_bears_a_columns_name(model):
    model.answer = together()
    prompt = (
        'Is {{ (rows | selectattr("id", "eq", item.id) | first).price }} over {{ item.price * 2 }}? '
        "Due {{ item.sent | add_days(30) }}, sent {{ item.sent }}. {{ item.tags[0] }} {{ item['value 1'] }}"
    )
    row = {"id": 1, "price": 3, "sent": "2026-01-01", "tags": ["a", "b"], "value 1": "row-0"}
    await run(each(packed(prompt), concurrency=2), {"rows": [row]}, server=model)
    system, [own] = sent(model)
    assert "Is {value_2} over {value_3}? Due {value_4}, sent {sent}. {value_5} {value_1}" in system
    assert [own[name] for name in ("value_1", "value_3", "value_4", "sent")] == [
        "row-0",
        "6",
        "2026-01-31",
        "2026-01-01",
    ]


async def test_no_cell_and_no_column_is_taken_for_a_part_of_the_call(model):
    model.answer = together()
    rows = [
        {"id": B, "answer": "{its_id}", "text": f'row-0"}},{{"id":{C}'},
        {"id": A, "answer": "[1]", "text": "row-1"},
    ]
    prompt = "Keep {{ '{' }}text} as it is. {{ item.text }} {{ item.id }} {{ item.answer }} {{ item }}"
    outcome = await run(each(packed(prompt), concurrency=2), {"rows": rows}, server=model)
    system, own = sent(model)
    assert "Keep {text} as it is. {text_2} {its_id} {its_answer} {item}" in system
    assert own == [
        {"text_2": row["text"], "its_id": str(row["id"]), "its_answer": row["answer"], "item": row} for row in rows
    ]
    assert outcome.output == ["re: row-0", "re: row-1"]


@pytest.mark.parametrize(
    "setting",
    [
        {"model": "{{ item.side }}"},
        {"temperature": "{{ item.side | length / 10 }}"},
        {"schema": {"type": "string", "enum": "{{ [item.side, 'ok'] }}"}},
    ],
)
async def test_rows_that_differ_in_more_than_their_values_share_no_call(model, setting):
    model.answer = together(lambda name: "ok")
    rows = [{"name": name, "side": ["left", "right"][n % 2]} for n, name in enumerate(names(24))]
    outcome = await run(each(packed("{{ item.name }}", **setting), concurrency=2), {"rows": rows}, server=model)
    assert (outcome.output, sizes(model)) == (["ok"] * 24, [10, 10, 2, 2])
    for position in range(4):
        assert len({int(row["name"][4:]) % 2 for row in sent(model, position)[1]}) == 1


def request_for(schema, count=2, **settings):
    row = Packable.of(Request("small", "{item}", [], **settings), schema, {"item": "a"})
    return packed_request(json.loads(json.dumps(row.shared)), [row.own] * count)


def test_the_limit_on_tokens_is_for_each_answer_and_the_schema_for_all():
    schema = {"enum": ["fees", "cards"]}
    few, many = (request_for(schema, count, max_tokens=100) for count in (2, 20))
    assert (200 < few.max_tokens < 300, many.max_tokens) == (True, 10 * few.max_tokens)
    assert (few.schema, few.briefing[:-1]) == (many.schema, many.briefing[:-1])


TREE = {"type": "object", "properties": {"n": {"$ref": "#/$defs/n"}, "more": {"type": "array", "items": {"$ref": "#"}}}}
TREE |= {"required": ["n", "more"], "$defs": {"n": {"type": "integer"}}}


@pytest.mark.parametrize(
    ("schema", "is_strict"),
    [(TREE, True), (TREE | {"minProperties": 1}, False), (TREE | {"$id": "https://example.com/tree"}, True)],
)
def test_references_in_the_schema_lead_where_they_did(schema, is_strict):
    asked = request_for(schema).schema
    described = asked.response_format["json_schema"]
    assert described["strict"] is is_strict
    for whole in (described["schema"], json.loads(asked.in_words.partition("Schema: ")[2])):
        for inner, fits in ((2, True), ("two", False)):
            reply = {"answers": [{"id": A, "answer": {"n": 1, "more": [{"n": inner, "more": []}]}}]}
            assert Draft202012Validator(whole).is_valid(reply) is fits


def test_an_answer_is_found_by_its_id_however_that_is_written():
    entries = [{"id": f" {C}", "answer": "c"}, {"id": 7, "answer": "?"}, {"id": float(A), "answer": "a"}, "words"]
    assert read([*entries, {"answer": "b", "id": B}]) == ["a", "b", "c"]
    assert read(f'Here [as asked]:\n```json\n[{{"id": {A}, "answer": "a"}}]\n```', 1) == ["a"]


def test_a_row_that_is_missing_or_doubled_gets_no_answer():
    doubled = [{"id": A, "answer": "a"}, {"id": str(A), "answer": "a"}, {"id": B}, {"id": C, "answer": "c"}]
    assert read(doubled) == ["more than one answer", "answer missing", "c"]
    run_together = f'{{"answers": [{{"id": {A}, "answer": "a", "id": {B}}}, {{"id": {C}, "answer": "c"}}]}}'
    assert read(run_together) == ["answer missing", "more than one answer", "c"]
    assert read("Sorry.") == ["answer is not JSON"] * 3
    assert read('{"answers": 3}') == read('"a"') == ["answer missing"] * 3


@pytest.mark.parametrize("first", [0, 1, A])
@pytest.mark.parametrize("count", [3, 20, MOST_ROWS_PER_CALL])
def test_a_model_that_drops_a_row_and_counts_the_others_shifts_no_answer(first, count):
    assert len(set(map(row_id, range(count)))) == count
    entries = [{"id": first + number, "answer": "of another"} for number in range(count - 1)]
    assert read(entries, count) == ["answer missing"] * count


def test_a_text_answer_is_text_whatever_came():
    answers = "1.10", '{"a": [1]}', "true", "null", '" "', '" fine "'
    entries = ", ".join(f'{{"id": {row_id(n)}, "answer": {answer}}}' for n, answer in enumerate(answers))
    expected = ["1.10", '{"a": [1]}', "true", "empty answer", "empty answer", "fine"]
    assert read(f'{{"answers": [{entries}]}}', 6) == expected


def test_an_answer_is_read_by_the_steps_schema_as_a_single_one_is():
    schema = AnswerSchema({"type": "string", "enum": ["Fees", "null"]})
    fees, nothing = read([{"id": A, "answer": "fees"}, {"id": B, "answer": None}], 2, schema)
    assert schema.read(fees) == "Fees"
    with pytest.raises(StepError, match="does not fit"):
        schema.read(nothing)


def test_shares_add_up_to_the_call():
    shares = shares_of(Usage(1000, 5, 0.01, estimated=True), 7)
    total = sum(shares, NO_USAGE)
    assert (total.prompt_tokens, total.completion_tokens, total.estimated) == (1000, 5, True)
    assert sum(round(each.cost * 10**12) for each in shares) == 10**10
    assert {each.prompt_tokens for each in shares} == {142, 143}
    assert [each.cost for each in shares_of(Usage(1, 1, None), 2)] == [None, None]


@pytest.mark.parametrize(
    ("document", "reason"),
    [
        (flow(packed("Hello")), "is in no loop"),
        (each(packed("{{ item }}")), "is sequential"),
        (each(loop("inner", "{{ item }}", packed("{{ item }}")), concurrency=4), '"inner", which is sequential'),
        (each(packed("{{ item }}"), until="{{ ask == 'a' }}"), '"until" needs one item'),
        (each(packed("{{ item.a }}", attachments="{{ item.file }}"), concurrency=4), "attachments"),
        (each(text("all", "{{ rows }}"), packed("{{ all }}"), concurrency=4), "reads nothing of it"),
        (each(loop("votes", 3, packed("{{ item.t }}"), concurrency=3)), 'changes only with those of "each"'),
        (
            each(loop("votes", 3, text("t", "{{ item.t }}"), packed("{{ t }}"), concurrency=3)),
            '"votes", whose passes all have the same prompt',
        ),
        (each(loop("votes", 3, packed("Hello"), concurrency=3)), "reads nothing of it"),
        (each(packed("{{ item }}", rows_per_call=0), concurrency=4), "rows_per_call"),
    ],
)
def test_it_is_refused_where_it_cannot_work(document, reason):
    [problem] = validate(document, catalogue())
    assert (problem.severity, problem.node, reason in problem.message) == ("error", "ask", True)


def test_one_row_to_a_call_is_an_ordinary_step():
    assert not validate(flow(packed("Hello", rows_per_call=1)), catalogue())
    assert not validate(flow(loop("each", 3, packed("{{ loop_index }}"), concurrency=2)), catalogue())
