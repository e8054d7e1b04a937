"""List steps in the editor: their effect before a run, what later steps know of their output, and trials."""

import json
from itertools import product

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from studio.storage import values
from tests.drafts import Draft
from tests.flows import flow, llm, loop, output, step, text

ORDERS = [{"id": str(n), "shop": shop, "amount": str(n * 10)} for n, shop in enumerate("nsnwsne", 1)]
TOPIC = {"type": "object", "properties": {"topic": {"type": "string"}}, "required": ["topic"]}


def listed(kind, id, source, **settings):
    return step(kind, id, items=f"{{{{ {source} }}}}", **settings)


def kept(source, condition, id="kept"):
    return listed("filter", id, source, **{"if": f"{{{{ {condition} }}}}"})


def over(source, *body, id="each", **settings):
    return loop(id, f"{{{{ {source} }}}}", *body, collect="row", **settings)


def sheet(rows):
    return "\n".join([",".join(rows[0]), *(",".join(row.values()) for row in rows)])


@pytest.fixture
def draft_of(server):
    """Each keyword is an input, with those rows attached as a sheet."""

    def draft_of(*steps, **sheets):
        draft = Draft(server, flow(*steps, inputs=dict.fromkeys(sheets, "list")))
        for name, rows in sheets.items():
            server.put(f"{draft.url}attachments/{name}/", files={"file": ("rows.csv", sheet(rows))}).raise_for_status()
        draft.revision = server.get(draft.url).json()["revision"]
        return draft

    return draft_of


def counts(draft, node):
    found = draft.preview(node, [])["effect"]["counts"]
    return found["total"], found["read"], found["given"], found["set_aside"]


def filled(preview):
    return [(part["kind"], part["text"]) for part in preview["settings"][0]["parts"]]


def scope(draft, node):
    return draft.post("scope/", document=draft.document, node=node).raise_for_status().json()


def test_list_steps_show_their_effect_and_feed_the_loop_after_them_without_a_run(draft_of, server):
    owned = listed("lookup", "owned", "kept", table="{{ owners }}", by="{{ item.shop }}", table_by="{{ item.code }}")
    each = over("owned", llm("say", "{{ item.owner }}{{ loop_total }}"))
    owners = [{"code": "n", "owner": "Ada"}, {"code": "s", "owner": "Bo"}]
    draft = draft_of(kept("rows", "item.amount > 20"), owned, each, rows=ORDERS, owners=owners)

    assert (counts(draft, "kept"), counts(draft, "owned")) == ((7, 7, 5, 2), (5, 5, 5, 2))
    joined = draft.preview("owned", [])["effect"]["counts"]
    assert (joined["reason"], joined["listed"]["numbers"]) == ("unmatched", [2, 5])
    assert joined["first"]["cells"][0] == ["3", "n", "30", "n", "Ada"]
    assert filled(draft.preview("say", [2])) == [("filled", "Bo"), ("filled", "5")]
    assert draft.names("say", [2])["item.owner"]["sample"] == "Bo"
    own = {key: [name["label"] for name in names] for key, names in scope(draft, "owned")["own"].items()}
    assert own == {"by": ["item", "id", "shop", "amount"], "table_by": ["item", "code", "owner"]}
    assert server.get(draft.url).json()["lengths"]["each"]["items"] == 5
    assert draft.post("run-all/", dry_run=True).json()["calls"] == {"say": 5}
    assert server.get("/api/runs/").json()["count"] == 0

    draft.edit("kept", **{"if": "{{ item.shop > 20 }}"})
    assert draft.preview("kept", [])["effect"]["error"].startswith("Row 1: ")
    assert "each" not in server.get(draft.url).json()["lengths"]


def test_of_a_long_list_only_the_first_rows_are_read_and_nothing_takes_them_for_the_whole(editor, monkeypatch):
    monkeypatch.setattr("studio.trials.known.MOST_ROWS", 50)
    monkeypatch.setattr("studio.trials.known.LARGEST_READ", 100)
    document = flow(
        kept("rows", "item.n is odd"),
        listed("sort", "top", "rows", by="{{ item.n }}", descending=True),
        listed("lookup", "same", "kept", table="{{ rows }}", by="{{ item.n }}", table_by="{{ item.n }}"),
        over("kept", text("odd", "{{ item.n }}{{ kept | length }}"), id="odds"),
        over("top", text("best", "{{ item.n }}"), id="tops"),
        inputs={"rows": "list"},
    )
    url = f"/api/flows/{editor.post('/api/flows/', {'document': document}).json()['id']}/"
    file = SimpleUploadedFile("rows.csv", "\n".join(["n", *map(str, range(5000))]).encode())
    assert editor.put(f"{url}attachments/rows/", {"file": file}, format="multipart").status_code == 200
    sizes, read = [], values.read_blob
    monkeypatch.setattr(values, "read_blob", lambda name, start, size: sizes.append(size) or read(name, start, size))

    def preview(node, *item):
        return editor.post(f"{url}preview/", {"document": document, "node": node, "item": item}).json()

    effect = preview("kept")["effect"]["counts"]
    assert (effect["total"], effect["read"], effect["given"]) == (5000, 50, 25) and sum(sizes) < 2000
    sizes.clear()
    assert preview("kept")["effect"]["counts"] == effect and not sizes
    assert preview("same")["effect"] == {"counts": None, "error": None, "unknown": "too large to preview"}
    assert filled(odd := preview("odd", 3)) == [("filled", "7"), ("unknown", "kept | length")]
    assert odd["loops"][0]["total"] is None
    assert filled(preview("best", 0)) == [("unknown", "item.n")]
    assert editor.get(url).json()["lengths"] == {"tops": {"items": 5000, "iterations": 5000}}


def test_a_list_inside_a_large_result_is_previewed_as_far_as_it_is_read(draft_of):
    rows = "{{ rows | map(attribute='id') | map('center', 30000) | list }}"
    made = step("set", "made", values={"empty": [], "page": {"names": rows, "after": "x"}})
    unique = listed("dedupe", "unique", "made.page.names")
    some, many = (draft_of(made, unique, rows=[{"id": str(n % 2)} for n in range(size)]) for size in (50, 200))
    for draft in some, many:
        draft.try_step("made", [])
    assert counts(some, "unique") == (50, 50, 2, 48)
    assert counts(many, "unique") == (None, 139, 2, 137)
    assert [draft.names("unique", [])["made.page.names"]["length"] for draft in (some, many)] == [50, None]


def test_one_text_is_previewed_as_split_takes_it(editor):
    document = flow(listed("split", "parts", "note", size=4), inputs={"note": {"type": "text", "default": "One. Two."}})
    url = f"/api/flows/{editor.post('/api/flows/', {'document': document}).json()['id']}/preview/"
    effect = editor.post(url, {"document": document, "node": "parts"}).json()["effect"]
    assert effect["counts"]["first"]["cells"] == [["One.", "1"], ["Two.", "2"]]


def test_a_step_that_would_make_too_many_rows_is_not_previewed(editor, monkeypatch):
    monkeypatch.setattr("studio.trials.effects.MOST_SECONDS", 0)
    document = flow(step("split", "parts", items=["word " * 1000], size=1))
    url = f"/api/flows/{editor.post('/api/flows/', {'document': document}).json()['id']}/preview/"
    assert editor.post(url, {"document": document, "node": "parts"}).json()["effect"]["unknown"]


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        ("filter", {"if": "{{ item. }}"}),
        ("filter", {"if": False}),
        ("filter", {"if": ""}),
        ("dedupe", {"by": "{{ item."}),
        ("dedupe", {"by": []}),
        ("sort", {"by": 3}),
        ("group", {"by": "{{ item.id }}", "items": "{{ rows"}),
        ("lookup", {"table": "{{ rows }}", "by": ["{{ item.id }}", "{{ item.shop }}"], "table_by": "{{ item.id }}"}),
        ("lookup", {"table": "{{ nothing }}", "by": "{{ item.id }}", "table_by": "{{ item.id }}"}),
        ("split", {"field": "shop", "size": 1, "overlap": 5}),
        ("flatten", {"field": "shop"}),
    ],
)
def test_half_chosen_settings_break_no_preview_scope_or_save(editor, kind, settings):
    it = step(kind, "it", **{"items": "{{ rows }}"} | settings)
    document = flow(it, over("it", text("say", "{{ item }}")), inputs={"rows": {"type": "list", "default": ORDERS}})
    url = f"/api/flows/{editor.post('/api/flows/', {'document': document}).json()['id']}/"
    for route, node in product(("preview/", "scope/"), ("it", "say")):
        assert editor.post(url + route, {"document": document, "node": node}).status_code == 200


def test_a_trials_rows_never_pass_for_the_whole_list_and_a_group_is_tried_as_it_is_shown(draft_of, model):
    model.answer = lambda prompt: json.dumps({"topic": prompt[-1]}) if prompt.startswith("tag") else prompt
    draft = draft_of(
        kept("rows", "item.amount > 10"),
        over("kept", llm("tag", "tag {{ item.id }} {{ item.shop }}", schema=TOPIC)),
        listed("group", "topics", "each", by="{{ item.tag.topic }}"),
        over("topics", llm("sum", "{{ item.items | map(attribute='id') | join }}"), id="report"),
        listed("sort", "ranked", "report", by="{{ item.count }}"),
        output("{{ ranked | map(attribute='sum') }}"),
        rows=ORDERS,
    )
    assert draft.preview("topics", [])["effect"]["unknown"] == "not known until it is tried"
    assert [name["label"] for name in scope(draft, "topics")["own"]["by"]][-3:] == ["amount", "tag", "tag.topic"]
    paths = [(each["path"], each["within"]) for each in draft.names("sum", [0])["item.items"]["paths"]]
    assert paths == [("id", None), ("shop", None), ("amount", None), ("tag.topic", "tag")]

    assert draft.try_items()["output"] == ["2", "3", "4"]
    assert draft.state()["projection"]["items"] == 6
    for node, item in ("topics", []), ("sum", [0]), ("ranked", []):
        assert draft.preview(node, item)["first_items"] == {"loop": "Each", "items": 3}
    assert draft.preview("kept", [])["first_items"] is draft.preview("tag", [0])["first_items"] is None
    lengths = {name: draft.names("ranked", [])[name]["length"] for name in ("kept", "each", "topics", "report")}
    assert lengths == {"kept": 6, "each": None, "topics": None, "report": None}

    assert draft.run_all()["output"] == ["4", "7", "25", "36"]
    assert counts(draft, "topics") == (6, 6, 4, 0) and draft.preview("topics", [])["first_items"] is None
    draft.edit("sum", prompt="new {{ item.items | map(attribute='id') | join }}")
    model.prompts.clear()
    assert "6 items" in draft.post("trials/", node="sum", item=[1]).json()["detour"]
    draft.try_step("sum", [1], confirmed=True)
    assert model.prompts == ["new 36"]

    draft.edit("tag", schema={"type": "object", "properties": {"subject": {"type": "string"}}})
    draft.edit("topics", by="{{ item.tag.subject }}")
    assert draft.preview("topics", [])["effect"]["unknown"] == "not known until it is tried"
    assert scope(draft, "topics")["own"]["by"][-1]["label"] == "tag.subject"


def test_the_projection_names_a_loop_that_a_filter_left_without_items(draft_of):
    later = over("kept", llm("say", "{{ item.id }}"), id="later")
    draft = draft_of(over("rows", text("note", "x")), kept("each", "item.amount > 50"), later, rows=ORDERS)
    assert draft.try_items()["status"] == "succeeded"
    assert draft.state()["projection"]["uncounted"] == ["Later"]


def test_a_first_fallback_has_the_fields_that_its_step_declares_and_that_later_steps_read(draft_of):
    body = step("http", "get", url="https://example.com"), llm("tag", "{{ get.body.owner.name }}", schema=TOPIC)
    draft = draft_of(over("rows", *body, llm("say", "{{ get.status }}")), rows=ORDERS)
    assert [scope(draft, node)["blank"] for node in ("get", "tag", "say", "each")] == [
        {"body": {"owner": {"name": None}}, "status": 0, "headers": {}},
        {"topic": ""},
        "",
        [],
    ]
