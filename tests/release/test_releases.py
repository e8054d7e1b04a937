"""What any release has stored or offered still works. If one of these fails, migrate; never freeze a release again."""

import csv
import io
import json
from datetime import date
from types import SimpleNamespace

import httpx2
import pytest

from graph.validator import compile_plan
from runtime.catalogue import catalogue
from tests.model_server import ModelServer
from tests.product import PASSWORD
from tests.release.freeze import answer_of
from tests.release.releases import RELEASES
from tests.release.scenes import API_KEY, SECRET, environment_for
from tests.release.surface import surface
from tests.sample_files import sheets_of
from tests.web_service import Answer, WebService

each_release = pytest.mark.parametrize("release", RELEASES, ids=str)


def within(now, then):
    """What is given now, without the keys that have been added since."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: within(value, then[key]) for key, value in now.items() if key in then}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(within, now, then))
    return now


def rows_of(export):
    return list(csv.DictReader(io.StringIO(export.removeprefix("\ufeff"), newline="")))


def test_the_first_release_is_kept():
    assert "0.1.0" in map(str, RELEASES)


@each_release
def test_every_released_name_is_still_offered(release):
    assert sorted(set(release.lines("surface.txt")) - set(surface())) == []


@each_release
def test_every_released_flow_document_is_still_valid(release):
    documents = [json.loads(path.read_text()) for path in (release.folder / "flows").iterdir()]
    assert documents
    for document in documents:
        assert list(compile_plan(document, catalogue()).nodes.keys() ^ {node["id"] for node in document["nodes"]}) == []


@each_release
def test_a_released_home_opens_whole(release, empty_product):
    """One test, since the studio on that home takes seconds to start, and its runs can be taken up only once."""
    with ModelServer(key=API_KEY) as model, WebService() as service:
        service.answer = lambda request: Answer({"found": request.path})
        product, things = empty_product, release.things
        product.env |= environment_for(service)
        product.token = things["token"]
        release.unpack(product.home, model.url)
        with product.serving() as server:
            home = SimpleNamespace(server=server, model=model, service=service, **things)
            for address, then in map(json.loads, release.lines("answers.jsonl")):
                # The upgrade step for a program that reads every column, and lists as JSON.
                now = answer_of(server.get(address.replace("?format=csv", "?format=plain-csv&columns=all")))
                if "/export/" in address:
                    # Exports no longer hold a reply's headers.
                    then = [{name: row[name] for name in row if name != "fetch.headers"} for row in rows_of(then)]
                    now = rows_of(now)
                assert within(now, then) == then, address
            for check in logs_in, exports, answers, resumes, retries, fires, reruns:
                model.prompts.clear()
                check(home)


def went_on(home, address, **body):
    return home.server.settled(home.server.post(address, json=body).raise_for_status().json()["id"])


def logs_in(home):
    with httpx2.Client(base_url=home.server.url, trust_env=False) as browser:
        guard = {"X-CSRFToken": browser.get("/api/session/").cookies["csrftoken"]}
        session = browser.post("/api/session/", json={"username": "reviewer", "password": PASSWORD}, headers=guard)
    assert [workspace["role"] for workspace in session.json()["workspaces"]] == ["reviewer"]


def exports(home):
    book = home.server.get(f"/api/runs/{home.runs['partial']}/export/?format=xlsx").content
    assert sheets_of(book)["Results"][3][:4] == ["Zürich", date(2026, 3, 7), "re: Zürich", "succeeded"]


def answers(home):
    (question,) = home.server.run(home.runs["waiting"])["asks"]
    home.server.post(f"/api/asks/{question['id']}/answer/", json={"answer": "no"}).raise_for_status()
    assert home.server.settled(home.runs["waiting"])["output"] == [
        {"0": "re: a", "1": "yes"},
        {"0": "re: b", "1": "no"},
    ]
    assert home.model.prompts == []


def resumes(home):
    """The model server takes only the stored connection's key, so both that and the secret must be decrypted."""
    run = went_on(home, f"/api/runs/{home.runs['paused']}/resume/", max_tokens=1000)
    assert [(entry["say"], entry["fetch"]["body"]) for entry in run["output"]] == [
        (f"re: {item}", {"found": f"/{item}"}) for item in "abc"
    ]
    assert home.model.prompts == ["c"]
    assert (home.service.requests[-1].path, home.service.requests[-1].headers["X-Key"]) == ("/c", SECRET)


def retries(home):
    run = went_on(home, f"/api/runs/{home.runs['partial']}/retry/", draft=True)
    assert run["output"] == ["re: one", "re: bad", "re: Zürich", "re: mended"]
    assert home.model.prompts == ["bad", "mended"]


def fires(home):
    again = home.server.post(home.webhook, json={"n": 4}, headers={"Idempotency-Key": "first"})
    assert again.json()["id"] == home.runs["fired"]
    assert went_on(home, home.webhook, n=5)["output"] == 10


def reruns(home):
    for name in "parent", "appended", "nested", "batch":
        before, again = home.server.run(home.runs[name]), went_on(home, f"/api/runs/{home.runs[name]}/retry/")
        assert (again["status"], again["output"]) == (before["status"], before["output"]), name
    assert home.server.post(f"/api/flows/{home.flows['deleted']}/restore/").raise_for_status().json()["id"]
