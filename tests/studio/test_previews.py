"""Settings as filled in for one item, before anything has run."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from studio.storage import values
from tests.flows import assign, branch, each, flow, llm, loop, step, text
from tests.model_server import Reply


@pytest.fixture
def preview(editor):
    """Previews the node "it" of a new flow, with a sheet of that many rows attached."""

    def preview(document, item=(), length=3, client=editor):
        url = f"/api/flows/{editor.post('/api/flows/', {'document': document}).json()['id']}/"
        lines = ['Full "Name",total', *(f"Person {index} & co,{index}" for index in range(length))]
        file = SimpleUploadedFile("people.csv", "\n".join(lines).encode())
        assert editor.put(f"{url}attachments/rows/", {"file": file}, format="multipart").status_code == 200
        return client.post(f"{url}preview/", {"document": document, "node": "it", "item": list(item)})

    return preview


def parts(response):
    return [(part["kind"], part["text"]) for setting in response.json()["settings"] for part in setting["parts"]]


def test_what_is_known_is_filled_in_beside_what_is_untried_or_wrong(preview):
    prompt = 'Hi {{ item["Full \\"Name\\""] }}{{ first }}{{ item.totl }}'
    *shown, (kind, message) = parts(preview(each(llm("first", "x"), llm("it", prompt)), [2]))
    assert shown == [("written", "Hi "), ("filled", "Person 2 & co"), ("unknown", "first")]
    assert kind == "error" and '"total"' in message


def test_a_late_row_is_previewed_without_reading_the_others(preview, monkeypatch):
    sizes, read = [], values.read_blob
    monkeypatch.setattr(values, "read_blob", lambda name, start, size: sizes.append(size) or read(name, start, size))
    document = each(text("it", "{{ item.total }}{{ rows | length }}{{ rows }}"))
    shown = preview(document, [999_999], length=30_000)
    assert parts(shown) == [("filled", "29999"), ("filled", "30000"), ("unknown", "rows")]
    assert shown.json()["loops"][0]["index"] == 29_999 and 0 < sum(sizes) < 200


def test_the_item_follows_the_loops_limit_and_batches(preview):
    document = each(text("it", "{{ item | map(attribute='total') | join }}/{{ loop_total }}"), limit=5, batch_size=2)
    assert parts(preview(document, [2], length=9)) == [("filled", "4"), ("written", "/"), ("filled", "3")]


def test_a_condition_shows_its_verdict_and_a_url_its_encoding(preview):
    assert parts(preview(each(branch("it", "{{ item.total | float > 1 }}")), [2])) == [("filled", "true")]
    assert "must give true or false" in parts(preview(each(branch("it", "{{ item.total }}"))))[0][1]
    request = step("http", "it", url='https://example.com/{{ item["Full \\"Name\\""] }}')
    assert parts(preview(each(request))) == [("filled", "https://example.com/Person%200%20%26%20co")]


def test_a_secret_shows_as_its_name_whatever_reads_it(preview, editor):
    assert editor.post("/api/secrets/", {"name": "KEY", "value": "hunter2-hunter2", "hosts": ["*"]}).status_code == 201
    shown = preview(
        each(step("http", "it", url="https://example.com", headers={"A": "{{ secrets }} {{ secrets.KEY }}"}))
    )
    assert ("filled", "~secret.KEY~") in parts(shown) and b"hunter2" not in shown.content
    assert parts(preview(each(text("it", "{{ secrets.KEY }}"))))[0][0] == "error"


def test_a_preview_is_bounded_and_survives_half_typed_text(preview):
    (_, long), (kind, refusal) = parts(preview(each(text("it", "{{ 'x' * 1000000 }}{{ 'x' * 10**9 }}"))))
    assert len(long) < 2100 and kind == "error" and "16 MB" in refusal
    for typed in "{{ item.", "{{ item. }}":
        assert parts(preview(each(text("it", typed)))) == [("written", typed)]


def test_a_variable_that_earlier_items_write_is_not_guessed(preview):
    body = text("it", "{{ sum }}"), assign("add", sum="{{ sum + 1 }}")
    document = flow(loop("each", 3, *body), inputs={"sum": {"type": "number", "default": 0}})
    assert [parts(preview(document, [index])) for index in (0, 1)] == [[("filled", "0")], [("unknown", "sum")]]


def test_a_viewer_may_preview_but_not_try(preview, member):
    document, viewer = each(text("it", "{{ item.total }}")), member("viewer")
    shown = preview(document, client=viewer)
    assert parts(shown) == [("filled", "0")] and preview(document, client=member("reviewer")).status_code == 404
    url = shown.request["PATH_INFO"].removesuffix("preview/")
    assert [viewer.post(url + route, {}).status_code for route in ("trials/", "run-all/")] == [403, 403]


def test_a_prompts_size_counts_all_that_is_sent_and_says_what_is_not_known(preview):
    schema = {"type": "object", "description": "s" * 363}
    ask = llm("it", "p" * 399 + "{{ item.total }}", instructions="i" * 400, schema=schema)
    size = {"tokens": 300, "pictures": 0, "is_least": False, "is_pending": False, "context": None, "fault": None}
    assert preview(each(ask)).json()["size"] == size
    later = each(llm("first", "x"), llm("it", "{{ first }}" + "p" * 399 + "{{ item.total }}"))
    assert preview(later).json()["size"] == size | {"tokens": 100, "is_least": True}
    assert preview(each(llm("it", ""))).json()["size"] is preview(each(text("it", "Hi"))).json()["size"] is None


def test_a_long_prompt_comes_with_the_context_that_its_server_or_maker_gives(preview, editor, model, monkeypatch):
    monkeypatch.setattr("studio.trials.prompt_size.PATIENCE", 60)
    monkeypatch.setattr("studio.trials.prompt_size.KEPT_SECONDS", 10**12)
    model.models = Reply(body={"data": [{"id": "own", "max_model_len": 4096}, {"id": "gpt-4o-mini"}]})
    assert editor.post("/api/connections/", {"name": "Own", "base_url": model.url}).status_code == 201
    asking = (each(llm("it", "word " * 5000, connection="Own", model=name)) for name in ("own", "gpt-4o-mini", "new"))
    assert [preview(document).json()["size"]["context"] for document in asking] == [4096, 128_000, None]
    assert len(model.headers) == 1


def test_a_preview_names_the_files_of_its_own_item_and_those_that_the_step_reads(editor):
    first, second, logo = ({"$file": digit * 64} for digit in "123")
    inner = loop("lines", 2, text("it", "{{ logo }} {{ rows | length }}"))
    document = flow(loop("each", "{{ rows }}", inner), inputs={"rows": "list", "logo": "any"})
    url = f"/api/flows/{editor.post('/api/flows/', {'document': document}).json()['id']}/preview/"
    inputs = {"rows": [{"file": first}, {"file": second}], "logo": logo}
    shown = editor.post(url, {"document": document, "node": "it", "item": [1, 0], "inputs": inputs})
    assert shown.json()["files"] == [second, logo]
