"""A step that succeeds holds the model's whole, final answer, and nothing else."""

import pytest

from runtime.models.reasoning import AnswerFilter
from tests.model_server import Reply
from tests.runtime.model_runs import ask, models_at, setup_lock

CHOICE = {"enum": ["positive", "negative"]}
LABEL = {"type": "object", "properties": {"label": CHOICE}, "required": ["label"]}
RIGHT, DRAFT = '{"label": "positive"}', '```json\n{"label": "negative"}\n```'
WITH_REASONING = [
    "<think>Hm.</think>no",
    "\n<THINKING>\nHm.\n</THINKING>\n\nno\n",
    "<think></think><thought>Hm.</thought> no",
    "<reasoning>Hm.</reasoning>no",
    "[THINK]Hm.[/THINK]no",
    "<|channel|>analysis<|message|>Hm.<|channel|>final<|message|>no",
    "Hm.\n</think>\nno",
    "Hm.</think>no",
    "Hm.\n</thinking>\nno",
    "Hm.assistantfinalno",
    "<|channel>thought\nHm.<channel|>no",
    "<|START_THINKING|>Hm.<|END_THINKING|><|START_RESPONSE|>no<|END_RESPONSE|>",
    "<|begin_of_thought|>Hm.<|end_of_thought|>\n<|begin_of_solution|>\nno\n<|end_of_solution|>",
    "no\n<think>Hm.</think>",
]


def message(finish_reason="stop", **fields):
    return Reply(body={"choices": [{"message": fields, "finish_reason": finish_reason}]})


async def answered(model, reply, prompt="hello", **settings):
    model.answer = setup_lock(reply)
    return await ask(models_at(model), prompt, **settings)


@pytest.mark.parametrize(
    "reply",
    [
        *WITH_REASONING,
        message(content="no", reasoning_content="Hm."),
        message(content=" no", reasoning="Hm."),
        message(content=[{"type": "thinking", "thinking": [{"text": "Hm."}]}, {"text": "n"}, {"text": "o"}]),
        message(content=[{"type": "reasoning", "text": "Hm."}, {"type": "text", "text": "no"}]),
    ],
)
async def test_reasoning_is_kept_with_the_step_and_out_of_its_output(model, reply):
    step = await answered(model, reply)
    assert (step.output, [attempt.reasoning for attempt in step.attempts]) == ("no", ["Hm."])


@pytest.mark.parametrize(
    "reply",
    [
        'Okay.\n<think>maybe {"label": "negative"}</think>\nIt is positive.',
        '{"label": "negative"}\nCorrection:\n{\n // fixed\n "label": "positive"}',
    ],
)
async def test_a_draft_is_never_taken_for_the_answer(model, reply):
    assert (await answered(model, reply, schema=LABEL, max_retries=0)).status == "failed"


async def test_quotes_on_both_sides_of_the_closing_tag_do_not_hide_it(model):
    assert (await answered(model, '<think>I say "no"</think>"no"')).output == '"no"'


@pytest.mark.parametrize("text", [*WITH_REASONING[:6], "<think>I write `</think>` last.</think>no"])
def test_a_stream_shows_no_reasoning_wherever_its_pieces_end(text):
    shown = []

    def hear(piece, anew=False):
        shown.append(piece if anew else shown[-1] + piece)

    answer_only = AnswerFilter(hear, "", expects_reasoning=False)
    for character in text:
        answer_only(character)
    assert shown[-1].strip() == "no" and not any("Hm" in each or "<" in each for each in shown)


@pytest.mark.parametrize(
    ("prompt", "text"),
    [
        ("hello", "Models end with </think> and then answer."),
        ("hello", "Strip `</think>` first."),
        ("What is <think>?", "For example:\n<think>a</think>\nb"),
        ("hello", "For example:\n```\n<think>a</think>\n```"),
        ("hello", '{"tag":"a</think>b"}'),
        ("Translate: ja</think>nein", "yes</think>no"),
        ("hello", "<b>Bold</b>"),
    ],
)
async def test_an_answer_that_only_mentions_a_tag_stays_whole(model, prompt, text):
    assert (await answered(model, text, prompt)).output == text


@pytest.mark.parametrize(
    "reply", ["", " \n", "<think>I was about to", "<think>Done.</think>\n", message(content=None, reasoning="Hm.")]
)
async def test_an_empty_answer_is_a_failed_attempt(model, reply):
    step = await answered(model, reply, max_retries=1)
    assert (step.cause, len(step.attempts)) == ("empty answer", 2)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (message("model_length", content="Half"), "answer cut off"),
        (message("MAX_TOKENS", content="Half"), "answer cut off"),
        (Reply(text="Half", finish_reason=None), "answer cut off"),
        (
            Reply(body={"choices": [{"message": {"content": "Half"}, "native_finish_reason": "length"}]}),
            "answer cut off",
        ),
        (Reply(400, "Could not finish the message because the model output limit was reached."), "answer cut off"),
        (message("content_filter: RECITATION", content="Half"), "answer refused"),
        (message("insufficient_system_resource", content="Half"), "answer broken off"),
        (message("aborted", content="Half"), "answer broken off"),
        (message("a_reason_of_next_year", content="Half"), "answer broken off"),
    ],
)
async def test_every_kind_of_half_answer_fails(model, reply, cause):
    assert (await answered(model, reply, max_tokens=5)).cause == cause


@pytest.mark.parametrize("reason", [None, "eos", "STOP", "end_turn"])
async def test_servers_have_their_own_words_for_a_whole_answer(model, reason):
    assert (await answered(model, Reply(text="Whole", finish_reason=reason))).output == "Whole"


@pytest.mark.parametrize(
    ("prompt", "counted", "cause"),
    [
        ("The tenant pays the rent. " * 3000, 4096, "prompt too long"),
        ("租户每月支付租金。" * 3000, 4096, "prompt too long"),
        ("Арендатор платит за квартиру. " * 3000, 4096, "prompt too long"),
        ("The tenant pays the rent. " * 3000, 18_000, None),
        ("The tenant pays the rent. " * 3000, 10, None),
        (("Total" + " " * 200 + "-" * 64 + "\n") * 400, 2000, None),
    ],
    ids=["English", "Chinese", "Russian", "all read", "a placeholder count", "padding"],
)
async def test_a_prompt_that_the_server_plainly_cut_short_fails(model, prompt, counted, cause):
    step = await answered(model, Reply(text="ok", usage={"prompt_tokens": counted, "completion_tokens": 1}), prompt)
    assert (step.cause, len(step.attempts), step.usage.prompt_tokens) == (cause, 1, counted)


@pytest.mark.parametrize(
    ("schema", "text", "output"),
    [
        (LABEL, f"<think>First:\n{DRAFT}\nNo.</think>\n{RIGHT}", {"label": "positive"}),
        (LABEL, f"Sure! {RIGHT} Anything else?", {"label": "positive"}),
        (LABEL, '{"label": " POSITIVE"}', {"label": "positive"}),
        (CHOICE, "Negative", "negative"),
        ({"oneOf": [{"const": "Straße"}, {"const": "Weg"}]}, "STRASSE", "Straße"),
        (
            {"type": "array", "items": {"anyOf": [LABEL, {"type": "null"}]}},
            '[{"label": "Negative"}]',
            [{"label": "negative"}],
        ),
        ({"enum": ["us", "US"]}, "US", "US"),
        ({"enum": ["1", "2"]}, "2", "2"),
        ({"type": "string"}, 'Write {"a": 1} or {"a": 2}', 'Write {"a": 1} or {"a": 2}'),
    ],
)
async def test_the_value_is_found_in_one_call(model, schema, text, output):
    assert ((await answered(model, text, schema=schema)).output, len(model.prompts)) == (output, 1)


@pytest.mark.parametrize(
    ("schema", "text", "cause"),
    [
        (LABEL, f"The format is:\n{DRAFT}\nMy answer: {RIGHT}", "more than one answer"),
        (LABEL, f'{DRAFT}\nRather: {{"label": "neutral"}}', "more than one answer"),
        ({"type": "string"}, 'First {"value": "a"}, then {"value": "b"}', "more than one answer"),
        ({"type": "string"}, '{"value": "half', "answer is not JSON"),
        ({"enum": ["us", "US"]}, "Us", "answer does not fit the schema"),
        ({"anyOf": [{"const": "us"}, {"const": "US"}]}, "Us", "answer does not fit the schema"),
    ],
)
async def test_a_doubtful_value_is_a_failed_attempt_that_the_next_is_told_of(model, schema, text, cause):
    assert (await answered(model, text, schema=schema, max_retries=1)).cause == cause
    assert "was rejected" in model.requests[1]["messages"][0]["content"]
