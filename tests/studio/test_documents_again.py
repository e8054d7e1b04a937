"""What a later run pays for and sends, when its documents have grown or been renamed."""

from itertools import count

import pytest

from tests.flows import ask, assign, each, llm, loop, step, subflow
from tests.invoices import Invoice
from tests.sample_files import joined, zipped
from tests.web_service import WebService

ONE, TWO, THREE = (Invoice.numbered(number).scan() for number in (1, 2, 3))
READ = llm("read", "Total?", attachments="{{ item.file }}")


@pytest.fixture
def service(monkeypatch, model):
    """Each of the model's answers is the number of its call."""
    numbers = count(1)
    model.answer = lambda prompt: str(next(numbers))
    with WebService() as service:
        monkeypatch.setenv("LOOPSTUDIO_HTTP_ALLOW", service.url.removeprefix("http://"))
        yield service


@pytest.fixture
def again(commands):
    def again(document, files, *options):
        given = f"rows={commands.file(zipped(files), '.zip')}"
        return commands.json("run", commands.file(document), "--file", given, "--reuse", *options)

    return again


def post(service, path, **settings):
    return step("http", "send", method="POST", url=f"{service.url}/{path}", **settings)


def sent(service):
    paths, service.requests[:] = [request.path[1:] for request in service.requests], []
    return paths


@pytest.mark.parametrize("key", [{}, {"key": "{{ item.name }} {{ item.page }}"}])
def test_a_scan_that_gains_a_page_pays_and_sends_only_for_that_page(again, model, service, key):
    document = each(READ, post(service, "{{ read }}"), **key)
    for pages, new in ((ONE, TWO), ["1", "2"]), ((ONE, TWO, THREE), ["3"]), ((ONE, TWO, THREE, ONE), ["4"]):
        assert not again(document, {"a.pdf": joined(*pages)}, "--read-as", "pages")["error"]
        assert (sent(service), len(model.requests)) == (new, len(pages))


def test_pages_keep_their_answers_and_effects_when_one_is_put_before_them(again, service):
    document = each(READ, post(service, "{{ read }}"), collect="name")
    again(document, {"a.pdf": joined(ONE, TWO)}, "--read-as", "pages")
    run = again(document, {"b.pdf": joined(THREE, ONE, TWO)}, "--read-as", "pages")
    assert ([entry["read"] for entry in run["output"]], sent(service)) == (["3", "1", "2"], ["1", "2", "3"])


def test_a_child_and_a_batch_of_pages_repeat_nothing_either(again, commands, model, service):
    child = each(llm("read", "Total?", attachments="{{ item.file }}"), post(service, "{{ read }}")) | {"name": "child"}
    commands.json("importflow", commands.file(child))
    document = each(subflow("inner", "child", rows="{{ item }}"), batch_size=2)
    for pages in (ONE, TWO), (ONE, TWO, THREE):
        again(document, {"a.pdf": joined(*pages)}, "--read-as", "pages")
    assert (sent(service), len(model.requests)) == (["1", "2", "3"], 3)


@pytest.mark.parametrize("key", [{}, {"key": "{{ item.page }}"}])
def test_an_approval_holds_while_its_own_page_is_unchanged(again, commands, service, key):
    document = each(READ, ask("check", "Page {{ item.page }}?"), **key)
    commands.json("answer", again(document, {"a.pdf": ONE}, "--read-as", "pages")["id"], "yes")
    run = again(document, {"a.pdf": joined(ONE, TWO)}, "--read-as", "pages")
    assert [each["question"] for each in run["asks"]] == ["Page 2?"]


@pytest.mark.parametrize(
    ("ending", "data", "other"), [(".txt", b"One", b"Two"), (".pdf", ONE, TWO)], ids=["text", "scan"]
)
def test_a_renamed_document_is_not_sent_again_but_its_copy_and_another_are(again, service, ending, data, other):
    document = each(post(service, "booked"))
    for files, new in [
        ({"a": data}, 1),
        ({"b": data}, 0),
        ({"a": data, "b": data}, 1),
        ({"c": data, "d": data}, 0),
        ({"c": other}, 1),
    ]:
        again(document, {name + ending: content for name, content in files.items()})
        assert len(sent(service)) == new, list(files)


def test_a_new_name_is_sent_if_the_request_or_the_key_holds_it(again, service):
    for document in each(post(service, "{{ item.name }}")), each(post(service, "booked"), key="{{ item.name }}"):
        for names, new in ("a", 1), ("b", 1), ("ab", 0):
            again(document, {f"{name}.txt": b"One" for name in names})
            assert len(sent(service)) == new


def test_a_copy_that_sorts_first_leaves_a_document_its_answer_and_its_effect(again, service):
    document = each(READ, post(service, "{{ item.name }}/{{ read }}"))
    for names in "b", "ab":
        again(document, {f"{name}.pdf": ONE for name in names})
    assert sent(service) == ["b.pdf/1", "a.pdf/2"]


def test_a_row_whose_name_is_not_its_files_is_another_under_another_name(again, commands, service):
    file = again(each(assign("same", file="{{ item.file }}")), {"a.pdf": ONE})["output"][0]["file"]
    for name in "Ann", "Bo":
        commands.run(each(post(service, "invite")), {"rows": [{"name": name, "file": file}]}, "--reuse")
    assert sent(service) == ["invite", "invite"]


@pytest.mark.parametrize(("outer", "inner"), [({}, {}), ({"key": "{{ item.name }}"}, {}), ({}, {"key": "{{ word }}"})])
def test_effects_are_found_after_an_upgrade_a_renaming_and_a_change_of_key(again, commands, service, outer, inner):
    def document(outer, inner):
        return each(
            loop("words", "{{ item.text | list }}", post(service, "{{ word }}"), loop_var="word", **inner), **outer
        )

    # An item as 0.1.0 read it.
    commands.run(document({}, {}), {"rows": [{"name": "old.txt", "text": "ab"}]})
    again(document(outer, inner), {"old.txt": b"ab", "one.txt": b"c"})
    again(document({}, {}), {"old.txt": b"ab", "one.txt": b"c", "two.txt": b"d"})
    again(document(outer, inner), {"two.txt": b"d"})
    again(document({}, {}), {"1.txt": b"ab", "2.txt": b"c", "3.txt": b"d"})
    assert sent(service) == ["a", "b", "c", "d"]
