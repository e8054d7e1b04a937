"""What a recorded run keeps of a list that it fetches."""

import pytest

from tests.flows import ask, flow, loop, output, subflow, text
from tests.runtime.web.test_paging import ITEMS, NEXT, page, paths
from tests.runtime.web_runs import http
from tests.sample_files import workbook
from tests.web_service import Answer, WebService

BODY = output("{{ call.body }}")


@pytest.fixture
def service(monkeypatch):
    monkeypatch.setenv("LOOPSTUDIO_HTTP_ALLOW", "127.0.0.1")
    with WebService() as service:
        yield service


@pytest.mark.parametrize("fault", [Answer(status=500), Answer({"error": "busy"})])
def test_a_retry_goes_on_from_the_page_that_failed_and_a_new_run_reads_anew(commands, service, fault):
    service.script(page(1, next="/b"), page(2, next="/c"), fault, page(3), page(4, next=None))
    document = flow(http(service.url, page_items=ITEMS, next_page=NEXT), BODY)
    assert commands.retry(commands.run(document))["output"] == [1, 2, 3]
    assert commands.run(document, {}, "--reuse")["output"] == [4]
    assert paths(service) == ["/", "/b", "/c", "/c", "/"]


@pytest.mark.parametrize(("gone", "offsets"), [((), [2, 4, 6]), ((1,), [2, 0, 2, 4, 5])])
def test_a_retry_reads_an_offset_list_anew_only_if_its_entries_have_moved(commands, service, gone, offsets):
    def answer(request):
        start = int(request.path.partition("=")[2] or 0)
        entries = [{"id": n, "asked": len(service.requests)} for n in ids[start : start + 2]]
        return Answer(status=404) if start == broken else page(*entries)

    ids, broken, service.answer = [1, 2, 3, 4, 5, 6], 4, answer
    document = flow(http(service.url, page_items=ITEMS, next_page="?offset={{ page.seen }}"), BODY)
    run = commands.run(document)
    ids, broken = [n for n in ids if n not in gone], None
    assert [entry["id"] for entry in commands.retry(run)["output"]] == ids
    assert paths(service)[3:] == [f"/?offset={offset}" if offset else "/" for offset in offsets]


def test_mending_a_step_sends_none_of_its_posts_again(commands, service):
    def asking(**settings):
        return flow(http(service.url, method="POST", **settings), BODY)

    service.script(page(1, next="/b"), page(2), Answer({"a": [1], "b": [2]}))
    run = commands.run(asking(page_items="{{ page.body.rows }}", next_page=NEXT))
    run = commands.retry(run, asking(page_items=ITEMS, next_page=NEXT, max_pages=1))
    assert commands.retry(run, asking(page_items=ITEMS, next_page=NEXT))["output"] == [1, 2]
    run = commands.run(asking(read_as="rows"))
    assert commands.retry(run, asking(read_as="rows", reading={"list": "b"}))["output"] == [2]
    assert paths(service) == ["/", "/b", "/"]


GERMAN = Answer(b"amount;day\n1.250;05.06.2025\n9,50;21.03.2025\n")
READ = text("say", "{{ item.amount + 0 }} {{ item.day | date }}")


def test_a_fetched_sheet_is_read_in_its_own_notation_unless_the_run_has_chosen_one(commands, service):
    service.answer = lambda request: GERMAN
    document = flow(http(service.url, read_as="rows"), ask("go", "On?"), loop("each", "{{ call.body }}", READ))
    run = commands.answer(commands.run(document), "yes")
    assert run["output"] == ["1250 2025-06-05", "9.5 2025-03-21"]
    assert run["notation"] == {"decimal": "comma", "dates": "day_first"}
    run = commands.answer(commands.run(document, {}, "--decimal", "point"), "yes")
    assert run["output"][0] == "1.25 2025-06-05"


def test_a_sheet_is_never_misread_by_a_run_that_has_not_seen_it(commands, service):
    service.answer = lambda request: GERMAN
    fetch = http(service.url, read_as="rows")
    later = ask("go", "On?"), text("say", "{{ each[0].body[0].amount + 0 }}")
    resumed = commands.answer(commands.run(flow(loop("each", 1, fetch), *later)), "yes")
    assert "Cannot tell whether" in resumed["error"]
    commands.publish("Child", flow(fetch, BODY))
    assert 'would read the file\'s "1.250" as 1.25' in commands.run(flow(subflow("child", "Child")))["error"]
    assert commands.run(flow(subflow("child", "Child")), {}, "--decimal", "comma")["status"] == "succeeded"


def test_a_fetched_workbooks_number_is_never_thousands(commands, service):
    book = workbook(["kg"], [1.125])
    service.answer = lambda request: Answer(book)
    fetch, kg = http(service.url, read_as="rows"), "{{ call.body[0].kg }} {{ call.body[0].kg * 2 }}"
    document = flow(fetch, text("say", kg))
    run = commands.run(document)
    assert run["output"] == "1.125 2.25"
    assert commands.retry(run, None, None, "--decimal", "comma")["output"] == "1.1250 2.25"
    assert len(service.requests) == 1

    both = flow(fetch, text("say", kg + " {{ rows[0].amount + 0 }}"), inputs={"rows": "list"})
    german = commands.file(b"amount;day\n1.250;05.06.2025\n9,50;21.03.2025\n", ".csv")
    assert commands.run(both, {}, "--file", f"rows={german}")["output"] == "1.1250 2.25 1250"

    heavy = "{{ page.body | selectattr('kg', '>', 2) | list }}"
    paged = flow(http(service.url, read_as="rows", page_items=heavy), BODY)
    assert commands.run(paged, {}, "--decimal", "comma")["output"] == []


@pytest.mark.parametrize(
    "reading, same, other, said",
    [
        ({"decimal": "comma"}, "--decimal=comma", "--decimal=point", '"1.250" as 1.25,'),
        ({"dates": "day_first"}, "--dates=day-first", "--dates=month-first", '"05.06.2025" as 2025-05-06,'),
    ],
)
def test_a_runs_option_does_not_overrule_the_steps_own(commands, service, reading, same, other, said):
    service.answer = lambda request: GERMAN
    document = flow(http(service.url, read_as="rows", reading=reading), loop("each", "{{ call.body }}", READ))
    run = commands.run(document, {}, other)
    assert said in run["error"] and "Leave one of them out" in run["error"]
    assert commands.retry(run, None, None, same)["output"][0] == "1250 2025-06-05"


def test_fetched_files_that_differ_fail_with_advice_that_works(commands, service):
    sheets = {"/comma": GERMAN, "/point": Answer(b"amount,day\n1.250,x\n9.50,y\n")}
    service.answer = lambda request: sheets[request.path]

    def adding(expression):
        steps = http(service.url + "/{{ item }}", read_as="rows"), text("say", expression)
        return commands.run(flow(loop("each", ["comma", "point"], *steps, collect="last")))

    assert "Reading options of the step that fetches" in str(adding("{{ call.body[0].amount + 0 }}"))
    assert adding("{{ call.body[0].amount | float(decimal=item) + 0 }}")["output"] == ["1250", "1.25"]
