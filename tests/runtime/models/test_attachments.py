import base64
import io
import json
import os
import threading

import pytest
from PIL import Image

from graph.validator import draft_plan
from runtime.catalogue import catalogue
from runtime.control import Control
from runtime.documents import reading
from runtime.files import Files
from runtime.models import attachments
from runtime.network.pacer import Pacer
from runtime.services import Services
from runtime.steps.llm import Llm
from runtime.usage import Caps
from tests.flows import each, flow, llm
from tests.model_server import Reply
from tests.runtime.model_runs import models_at, run_with, setup_lock
from tests.sample_files import drawn_pdf, mail, pdf, rewritten, word

save = Files(Services(None).storage).save


def photo(width=560, height=280, *, is_noisy=False, orientation=1):
    pixels = os.urandom(width * height) if is_noisy else bytes(width * height)
    exif, output = Image.Exif(), io.BytesIO()
    exif[0x0112] = orientation
    Image.frombytes("L", (width, height), pixels).save(output, "JPEG", exif=exif)
    return output.getvalue()


def sizes_in(request):
    urls = [part["image_url"]["url"] for part in request["messages"][-1]["content"] if part["type"] == "image_url"]
    return [Image.open(io.BytesIO(base64.b64decode(url.removeprefix("data:image/jpeg;base64,")))).size for url in urls]


def counting(tokens, text="a guess"):
    return Reply(text=text, usage={"prompt_tokens": tokens, "completion_tokens": 1})


async def show(model, value, prompt="The total?", **settings):
    """The record of one step that attaches the value."""
    document = flow(llm("ask", prompt, **{"attachments": "{{ rows }}"} | settings), inputs={"rows": "any"})
    return (await run_with(models_at(model), document, value)).steps[-1]


async def show_each(model, files, *, concurrency=1, **options):
    document = each(llm("ask", "The total?", attachments="{{ item }}"), on_error="continue", concurrency=concurrency)
    return await run_with(models_at(model), document, files, **options)


@pytest.fixture
def drawn(monkeypatch):
    """The name of the file of each picture that is drawn."""
    names = []
    monkeypatch.setattr(
        attachments, "picture_of", lambda *page: names.append(page[0].name) or reading.picture_of(*page)
    )
    return names


async def test_the_model_is_told_that_the_parts_of_a_long_picture_overlap(model):
    await show(model, [await save("roll.jpg", photo(900, 3600)), await save("next.jpg", photo())])
    content = model.requests[0]["messages"][-1]["content"]
    assert [part.get("text") for part in content] == [None, attachments.OVERLAP, None, None, "The total?"]


async def test_the_model_is_shown_each_page_in_order_and_then_the_prompt(model):
    letter = mail("Please pay.", {"bill.jpg": photo(400, 300)})
    report = await save("report.pdf", pdf("one", "two"))
    sideways = await save("photo.jpg", photo(3200, 1600, is_noisy=True, orientation=6))
    step = await show(model, [sideways, [report, report | {"page": 2}], await save("mail.eml", letter)])

    [request] = model.requests
    assert sizes_in(request) == [(800, 1600), *[(1600, 1600)] * 3, (400, 300)]
    *_, letter, _, prompt = request["messages"][-1]["content"]
    assert letter["text"].startswith('<document name="mail.eml">\n') and "Please pay." in letter["text"]
    assert prompt == {"type": "text", "text": "The total?"}
    assert "transfer-encoding" not in model.headers[0]
    assert step.status == "succeeded" and len(json.dumps(step.settings)) < 1000


async def test_documents_without_pictures_go_as_one_text_which_any_server_takes(model):
    await show(model, await save("order.txt", b"Two hinges"))
    assert model.requests[0]["messages"] == [
        {"role": "user", "content": "<document>\nTwo hinges\n</document>\n\nThe total?"}
    ]


@pytest.mark.parametrize("nothing", ["{{ none }}", "{{ [] }}", ""])
async def test_with_nothing_attached_the_prompt_is_all_that_is_sent(model, nothing):
    await show(model, [], attachments=nothing)
    assert model.requests == [{"model": "small", "messages": [{"role": "user", "content": "The total?"}]}]


async def test_a_call_is_known_by_all_that_the_model_is_shown_and_by_nothing_else(model):
    def key(attached):
        return Llm(prompt="hello", attachments=attached).fingerprint(Services(models_at(model)))

    scan, note = await save("a.pdf", pdf("one", "two")), await save("a.txt", b"one")
    assert key(None) == key([]) == {"prompt": "hello", "model": "small"}
    assert key(scan) == key([scan | {"name": "b.pdf"}])
    assert key(note) == key(note | {"name": "b.txt"})
    different = [
        scan,
        scan | {"page": 1},
        scan | {"page": 2},
        note,
        note | {"name": "a.html"},
        [scan, note | {"name": "b.txt"}],
        [scan, note],
        [note, scan],
    ]
    assert len({json.dumps(key(attached)) for attached in different}) == len(different)


def with_workbook(xml):
    return xml.replace(b"<w:t>X</w:t>", b"<w:object><OLEObject/></w:object>")


async def test_what_is_no_readable_file_fails_without_a_call_and_says_what_to_do(model, drawn):
    scan = await save("scan.jpg", photo())
    item = {"name": "scan.jpg", "file": scan}
    for value, advice in [
        (item, "a whole item. Add .file to the expression"),
        ([item], 'map(attribute="file")'),
        ("https://example.com/a.png", "Fetch it with an HTTP step"),
        (await save("a.docx", rewritten(word("Lines", "X"), with_workbook, "word/document.xml")), "embedded in it"),
        ("", "The attachment is empty"),
        (await save("roll.pdf", drawn_pdf("0 0 9 9 re f", size=(200, 3000))), "too long for its width"),
        ([scan, None], "its list holds null"),
        (scan | {"$file": "0" * 64}, "is not in this workspace"),
        (await save("torn.pdf", b"%PDF-1.4 torn"), '"torn.pdf" cannot be read. It is damaged'),
        (
            await save("m.eml", mail("Hello", {"bill.pdf": b"%PDF-1.4 torn"})),
            'Its attachment "bill.pdf" cannot be read',
        ),
        (await save("spaces.txt", b" \n"), '"spaces.txt" is blank'),
        (await save("white.pdf", pdf("", "")), '"white.pdf" is blank'),
        (await save("long.pdf", pdf(*"x" * 51)), "has 51 pages, and one call takes at most 50 as pictures. Read a PDF"),
        ([scan] * 60, "have at least 51 pages"),
    ]:
        step = await show(model, value)
        assert advice in step.error and len(step.attempts) == 1
    assert model.requests == drawn == []


def test_a_path_or_an_address_in_place_of_an_expression_is_a_problem():
    _, [problem] = draft_plan(flow(llm("ask", "The total?", attachments="scans/a.pdf")), catalogue())
    assert "such as {{ item.file }}" in problem.message


async def test_a_request_past_the_limit_on_its_size_is_not_sent(model, monkeypatch, drawn):
    monkeypatch.setattr(attachments, "LARGEST_MB", 1)
    step = await show(model, [await save("noise.jpg", photo(900, 900, is_noisy=True))] * 5)
    assert "more than 1 MB" in step.error and len(drawn) == 2 and not model.requests


async def test_a_file_that_is_only_written_into_the_prompt_gets_no_made_up_answer(model):
    file = await save("scan.jpg", photo())
    scan, letter = {"name": "a", "file": file}, {"name": "a", "text": 'Dear "Ann"', "file": file}
    for item, prompt in (scan, "{{ rows }}"), (letter, "{{ rows.file }}"), ([letter, scan], "{{ rows | tojson }}"):
        assert "under Attachments" in (await show(model, item, prompt, attachments=None)).error
    assert not model.requests
    assert (await show(model, letter, "{{ rows }}", attachments=None)).status == "succeeded"
    assert (await show(model, scan, "{{ rows }}", attachments="{{ rows.file }}")).status == "succeeded"


async def test_pacing_and_caps_count_a_picture_by_its_pixels(model, monkeypatch):
    paced, turn = [], Pacer.turn
    monkeypatch.setattr(Pacer, "turn", lambda *given: paced.append(given[3]) or turn(*given))
    model.answer = lambda prompt: Reply(text="12", usage=None)
    noise = await save("noise.jpg", photo(560, 280, is_noisy=True))
    outcome = await show_each(model, [noise] * 5, control=(control := Control(Caps(max_tokens=600))))
    assert outcome.status == "paused" and len(model.requests) == 3
    assert 20 * 10 < control.usage.prompt_tokens / 3 == paced[0] - 256 < 300


async def test_only_a_few_items_draw_ahead_of_the_pacer_and_yet_any_number_are_in_flight(model, monkeypatch, drawn):
    ahead, turn, all_sent = [], Pacer.turn, threading.Barrier(20)

    async def slow_turn(*given):
        while len(drawn) < min(20, len(ahead) + attachments.PREPARED_AT_ONCE):
            await given[4](0.01)
        ahead.append(len(drawn) - len(ahead))
        return await turn(*given)

    monkeypatch.setattr(Pacer, "turn", slow_turn)
    model.answer = lambda prompt: str(all_sent.wait(30))
    outcome = await show_each(model, [await save("scan.jpg", photo())] * 20, concurrency=20)
    assert outcome.status == "succeeded" and max(ahead) == attachments.PREPARED_AT_ONCE


async def test_a_request_that_is_sent_again_has_its_pictures_again(model, drawn):
    replies = iter([Reply(400, "response_format json_schema is unavailable"), Reply(429), '{"total": 5}'])
    model.answer = lambda prompt: next(replies)
    schema = {"type": "object", "properties": {"total": {"type": "number"}}}
    step = await show(model, await save("scan.jpg", photo()), schema=schema)
    assert step.output == {"total": 5} and len(drawn) == 1
    assert list(map(sizes_in, model.requests)) == [[(560, 280)]] * 3


@pytest.mark.parametrize(
    ("status", "words"),
    [
        (400, "Invalid content type. image_url is only supported by certain models."),
        (400, "Failed to deserialize the JSON body: messages[0]: unknown variant `image_url`, expected `text`"),
        (400, "Multimodal data provided, but model does not support multimodal requests."),
        (400, "small is not a multimodal model"),
        (404, "No endpoints found that support image input"),
        (500, "image input is not supported - hint: if this is unexpected, you may need to provide the mmproj"),
        (500, "this model is missing data required for image input"),
    ],
)
async def test_a_model_without_vision_is_asked_once_and_still_reads_the_other_documents(model, drawn, status, words):
    model.answer = lambda prompt: "read" if "<document" in prompt else Reply(status, words)
    scan, note = await save("scan.jpg", photo()), await save("note.txt", b"Total 5")
    outcome = await show_each(model, [*[scan] * 6, note])
    assert outcome.output == [*[None] * 6, "read"] and len(model.requests) == 2 and len(drawn) == 1
    error = (await show(model, scan)).error
    assert "does not take pictures. Choose a model with vision" in error and words in error


@pytest.mark.parametrize("refusal", [Reply(400, "At most 1 image(s) may be provided in one request."), Reply(413)])
async def test_a_server_that_takes_fewer_pictures_fails_only_the_longer_documents(model, refusal):
    model.answer = lambda prompt: refusal if len(sizes_in(model.requests[-1])) > 1 else "read"
    scan = await save("scan.jpg", photo())
    assert (await show_each(model, [[scan, scan], scan])).output == [None, "read"]
    assert "one item for each page" in (await show(model, [scan, scan])).error


async def test_an_error_that_quotes_the_request_is_kept_without_the_picture(model):
    model.answer = lambda prompt: Reply(422, f"Cannot take {model.requests[-1]['messages']}")
    step = await show(model, await save("noise.jpg", photo(is_noisy=True)))
    assert "base64,[picture]" in step.error and "The total?" in step.error and "/9j/" not in repr(step)


@pytest.mark.parametrize(
    ("for_items", "for_test", "outputs", "requests"),
    [
        (counting(14), counting(19, "I see no picture, but perhaps 7."), [None] * 3, 2),
        (counting(14), counting(19, "It is 4827."), ["a guess"] * 3, 4),
        (counting(14), counting(275, "A tiny model's nonsense"), ["a guess"] * 3, 4),
        (counting(14), counting(14), ["a guess"] * 3, 5),
        (counting(99), None, ["a guess"] * 3, 3),
    ],
    ids=["drops them", "does not count them", "counts a larger one", "counts nothing", "counts them"],
)
async def test_an_answer_stands_only_if_the_model_saw_the_pictures(model, for_items, for_test, outputs, requests):
    model.answer = lambda prompt: for_items if prompt == "The total?" else for_test
    outcome = await show_each(model, [await save("scan.jpg", photo())] * 3)
    assert outcome.output == outputs and len(model.requests) == requests


async def test_neither_a_cap_nor_an_error_in_the_test_loses_the_answer_that_is_paid_for(model):
    model.answer = setup_lock(counting(14, "12"), Reply(500), counting(19, "4827"))
    outcome = await show_each(model, [await save("scan.jpg", photo())], control=Control(Caps(max_tokens=1)))
    assert outcome.output == ["12"] and model.prompts.count("The total?") == 1


@pytest.mark.parametrize(("counted", "fits"), [(4096, False), (2050, False), (2100, True)])
async def test_pages_that_ollama_has_cut_off_fail_the_item(model, monkeypatch, counted, fits):
    monkeypatch.setattr("runtime.connections.connection.OLLAMA_PORT", model.port)
    model.answer = lambda prompt: counting(counted)
    step = await show(model, await save("report.pdf", pdf("one", "two")))
    assert step.status == "succeeded" if fits else "Raise OLLAMA_CONTEXT_LENGTH" in step.error


async def test_an_attached_text_that_the_server_cut_short_fails_the_item(model):
    model.answer = lambda prompt: counting(2000)
    assert (await show(model, await save("long.txt", b"word " * 10_000))).cause == "prompt too long"
