import csv
import json

from studio.flows.examples.bundled import EXAMPLES, read_document
from studio.flows.models import Flow
from studio.workspaces.models import Workspace
from tests.flows import flow
from tests.model_server import Reply
from tests.product import eventually
from tests.web_service import Answer, WebService

PRICES = [{"label": f"P-{number}", "price": price} for number, price in enumerate([4.5, 15, 10.5, 11], 1)]
LINE = {"part": "Hinge", "quantity": 2, "unit_price": 2.5}
INVOICE = {"seller": "A", "number": "1", "date": "2026-03-02", "total": 5, "lines": [LINE]}
OUTPUTS = {
    "order-totals": "4 orders came to 178. The largest was 71.5.",
    "savings-goal": "After 25 months the balance is 5152.91, for a goal of 5000.",
    "approve-refunds": "3 of 5 refunds were approved.",
    "ship-parcels": {"summary": "4 parcels cost 41 to send.", "prices": PRICES},
    "triage-messages": {"counts": {"billing": 1, "other": 5}, "briefing": "A quiet day."},
    "read-invoices": [INVOICE] * 5,
    "review-report": "A quiet day.",
    "summarise-document": "A quiet day.",
    "shorten-until-it-fits": [{"tagline": "Short.", "fits": True, "tries": 2}] * 3,
}
LONG_DRAFT = "Still too long. " * 5


def answer(prompt):
    if prompt.startswith("Classify"):
        return json.dumps({"topic": "billing" if "charged" in prompt else "other", "urgent": False})
    if prompt.startswith("Tag"):
        return json.dumps({"topic": "design", "mood": "mixed"})
    if "software project" in prompt:
        return json.dumps({"purpose": prompt.rpartition("Web page:")[2].strip() or None})
    if "Read this invoice" in prompt:
        return Reply(text=json.dumps(INVOICE), usage=None)
    if "Rewrite" in prompt:
        return "Short." if LONG_DRAFT.strip() in prompt else LONG_DRAFT
    return "A quiet day."


def decide_refunds(server, run_id):
    asks = eventually(lambda: len(asks := server.run(run_id)["asks"]) == 3 and asks)
    for ask in asks:
        decision = "Approve" if "never came" in ask["question"] else "Decline"
        server.post(f"/api/asks/{ask['id']}/answer/", json={"answer": decision}).raise_for_status()


def ended(server, run_id):
    return eventually(lambda: (run := server.run(run_id))["status"] not in ("queued", "running", "waiting") and run)


def test_every_example_opens_without_problems_and_runs_on_its_own_data(server, model):
    model.answer = answer
    outputs = {}
    for example in server.get("/api/examples/").json():
        slug, calls = example["slug"], len(model.prompts)
        opened = server.post(f"/api/examples/{slug}/open/", json={}).json()
        assert opened["problems"] == []
        if slug == "enrich-list":
            # It calls a public service, so the next test gives it another address.
            continue
        run_id = server.post(f"/api/flows/{opened['id']}/runs/", json={}).raise_for_status().json()["id"]
        if slug == "approve-refunds":
            decide_refunds(server, run_id)
        run = ended(server, run_id)
        assert run["status"] == "succeeded", run
        assert example["needs_model"] == (len(model.prompts) > calls)
        outputs[slug] = run["output"]
    assert outputs == OUTPUTS
    (kettle,) = [prompt for prompt in model.prompts if "reviews say of our Kettle" in prompt]
    assert "these 4 reviews" in kettle and "The lid stopped" in kettle and "Toaster" not in kettle


def test_the_paged_list_is_enriched_and_downloads_with_its_five_columns(product, model):
    model.answer = answer
    product.env["LOOPSTUDIO_HTTP_ALLOW"] = "127.0.0.1"
    with WebService() as service, product.serving() as server:
        one, two = (
            {"id": n, "name": name, "description": None, "language": language, "stargazers_count": 9, "homepage": page}
            for n, name, language, page in [(1, "web", "Python", f"{service.url}/web"), (2, "notes", None, "")]
        )
        pages = {
            "/repos": Answer([one], headers={"Link": '</repos?page=2>; rel="next"'}),
            "/repos?page=2": Answer([one, two]),
            "/web": Answer(b"<h1></h1><p>Serves pages.</p>", headers={"Content-Type": "text/html"}),
        }
        service.answer = lambda request: pages[request.path]
        flow_id = server.post("/api/examples/enrich-list/open/", json={}).json()["id"]
        started = server.post(f"/api/flows/{flow_id}/runs/", json={"inputs": {"address": f"{service.url}/repos"}})
        run = ended(server, started.raise_for_status().json()["id"])
        sheet = server.get(f"/api/runs/{run['id']}/export/").text.lstrip("\ufeff")
    assert [row[:6] for row in csv.reader(sheet.splitlines())] == [
        ["Project", "Team", "Stars", "Purpose", "Web page", "status"],
        ["web", "Back end", "9", "Serves pages.", f"{service.url}/web", "succeeded"],
        ["notes", "", "9", "", "", "partial"],
    ]


def open_parcels(client):
    return client.post("/api/examples/ship-parcels/open/", {}).json()


def test_opening_again_gives_the_same_copy_until_that_is_edited(editor):
    first = open_parcels(editor)
    assert open_parcels(editor)["id"] == first["id"]
    first["document"]["nodes"][0]["title"] = "Mine"
    editor.put(f"/api/flows/{first['id']}/", first)
    assert open_parcels(editor)["name"] == "Price parcels in child runs (2)"
    assert Flow.objects.get(pk=first["id"]).draft == first["document"]


def test_an_example_with_a_file_is_copied_anew_once_that_file_is_gone(editor):
    def opened():
        return editor.post("/api/examples/read-invoices/open/", {}).json()["id"]

    first = opened()
    assert opened() == first
    editor.delete(f"/api/flows/{first}/attachments/documents/")
    assert opened() != first


def test_a_flow_named_as_an_examples_child_is_neither_changed_nor_run(editor):
    own = Flow.begin(Workspace.default(), flow(name=read_document("price-parcel")["name"]))
    [call] = [node for node in open_parcels(editor)["document"]["nodes"] if node["kind"] == "subflow"]
    child = Flow.objects.get(name=call["config"]["flow"])
    assert child != own and child.published.document == child.draft
    own.refresh_from_db()
    assert (own.revision, own.published) == (1, None)


def test_only_an_editor_opens_an_example_and_only_one_that_exists(member, editor):
    assert member("viewer").post(f"/api/examples/{EXAMPLES[0].slug}/open/", {}).status_code == 403
    elsewhere = {"workspace": Workspace.objects.create(name="Other", slug="other").pk}
    assert editor.post(f"/api/examples/{EXAMPLES[0].slug}/open/", elsewhere).status_code == 403
    assert editor.post("/api/examples/shelf/open/", {}).status_code == 404
    assert not Flow.objects.exists()
