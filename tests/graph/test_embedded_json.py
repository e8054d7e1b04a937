import pytest

from graph.embedded_json import find_json

RIGHT, DRAFT = '{"label": "positive"}', '{"label": "negative"}'


@pytest.mark.parametrize(
    "form",
    [
        "%s",
        "```json\n%s\n```",
        "```\n%s```",
        "```json%s```",
        "Here:\r\n```JSON\r\n%s\r\n```\r\nEnjoy",
        "````js\n%s\n````",
        "Sure! %s",
        "%s\nAnything else?",
        "I filled in {name} [see below], as row[0] has it: %s.",
    ],
)
@pytest.mark.parametrize(
    ("written", "value"),
    [('["a", "```b```"]', ["a", "```b```"]), ("[1, 2]", [1, 2]), ("[]", []), ('{"a": {"b": "}"}}', {"a": {"b": "}"}})],
)
def test_json_is_read_as_models_write_it(form, written, value):
    assert find_json(form % written) == value


@pytest.mark.parametrize(("written", "value"), [("3", 3), ("true", True), ("null", None), ('"a {b}"', "a {b}")])
@pytest.mark.parametrize("form", ["```json\n%s\n```", "So:\n```%s```"])
def test_a_single_value_is_read_from_a_fence(form, written, value):
    assert find_json(form % written) == value


@pytest.mark.parametrize("text", [f"As [1] says, {RIGHT} [2, 3]", f'{RIGHT}\n```json\n{{"label":"positive"}}\n```'])
def test_footnotes_and_repeats_are_no_second_value(text):
    assert find_json(text) == {"label": "positive"}


@pytest.mark.parametrize(
    "text",
    [
        f"```json\n{DRAFT}\n```\nMy answer: {RIGHT}",
        f"{DRAFT}\n{RIGHT}",
        "```\n[1]\n```\nor\n```\n[2]\n```",
        "Draft:\n[1, 2]\nNo, it is [1, 3] after all.",
        "```\n1\n```\nor\n```\ntrue\n```",
    ],
)
def test_of_two_different_values_neither_is_taken(text):
    with pytest.raises(ValueError, match="different JSON values"):
        find_json(text)


@pytest.mark.parametrize(
    "text",
    [
        "The list is [1]",
        "[1] Smith, 2020",
        "It has 3 parts",
        "````",
        f'{{"all": [{RIGHT}, ',
        f"[{RIGHT}, {RIGHT}",
        f"{{all: {RIGHT}}}",
        f"```json\n{DRAFT}\n```\nRather: {{'label': 'positive'}}",
        'So: {"a": NaN}',
    ],
)
def test_prose_and_the_parts_of_broken_json_are_not_taken(text):
    with pytest.raises(ValueError, match="not valid JSON"):
        find_json(text)


@pytest.mark.parametrize("piece", ["[ ", "{", "`", "[1] ", '```"x"y', "{a", " "])
def test_a_long_text_without_json_is_gone_through_once(piece):
    with pytest.raises(ValueError, match=r"JSON|nested"):
        find_json("x " + piece * 20_000 + "x")
