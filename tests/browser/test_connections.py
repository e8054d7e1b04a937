"""The Connections page, from a studio that has no model yet."""

import pytest
from playwright.sync_api import expect

from tests.browser.axe import assert_accessible
from tests.browser.controls import button, opened
from tests.flows import each, llm
from tests.model_server import ModelServer

KEY = "sk-tangerine-4f9c2e71"


@pytest.fixture
def product(product):
    for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL", "LOOPSTUDIO_MODEL"):
        del product.env[name]
    return product


def test_a_newcomer_needs_only_this_page_to_run_a_model(page, server, model):
    model.key = KEY
    document = each(llm("ask", "{{ item }}"))
    refused = server.post(f"/api/flows/{server.add_flow(document)}/runs/", json={"inputs": {"rows": ["a"]}})
    assert "Connections page" in refused.json()["error"]

    page.goto(f"{server.url}/connections")
    button(page, "Add connection").click()
    dialog = opened(page)
    button(dialog, "Ollama").click()
    expect(dialog.get_by_label("Address")).to_have_value("http://localhost:11434/v1")

    dialog.get_by_label("Address").fill(model.url)
    button(dialog, "Test").click()
    expect(dialog.get_by_role("alert")).to_contain_text("refused the key")
    dialog.get_by_label("API key").fill(KEY)
    button(dialog, "Test").click()
    expect(dialog.get_by_role("status")).to_contain_text("2 models")
    dialog.get_by_placeholder("Pick or type a model").click()
    page.get_by_role("option", name="test-model").click()
    dialog.get_by_label("Requests a minute").fill("1200")
    assert_accessible(page)
    button(dialog, "Save").click()

    card = page.get_by_role("region", name="Ollama")
    expect(card).to_contain_text("Default")
    expect(card).to_contain_text("1,200 requests a minute")
    assert_accessible(page)
    assert server.settled(server.begin(document, {"rows": ["a"]}))["output"] == ["re: a"]


def test_moving_a_connection_asks_for_its_key_again_and_deleting_it_asks_first(page, server, model):
    server.post("/api/connections/", json={"name": "Main", "base_url": model.url, "api_key": KEY}).raise_for_status()
    page.goto(f"{server.url}/connections")
    card, dialog = page.get_by_role("region", name="Main"), page.get_by_role("dialog")
    with ModelServer() as other:
        button(card, "Edit").click()
        expect(opened(page).get_by_label("API key")).to_have_value("")
        dialog.get_by_label("Address").fill(other.url)
        button(dialog, "Save").click()
        expect(dialog).to_contain_text("Enter the key again")
        dialog.get_by_label("Use no key").check()
        button(dialog, "Save").click()
        expect(card).to_contain_text("No key")
        button(card, "Test").click()
        expect(card.get_by_role("status")).to_contain_text("Connected")
        assert KEY not in str(other.headers)

    button(card, "Delete Main").click()
    button(dialog, "Delete").click()
    expect(page.get_by_role("heading", name="Connect a model")).to_be_visible()


def test_deleting_a_connection_in_use_says_what_needs_it_and_asks_again(page, server, model):
    server.post("/api/connections/", json={"name": "Main", "base_url": model.url, "default_model": "m"})
    run = server.settled(server.begin(each(llm("ask", "{{ item }}")), {"rows": ["a", "b"]}, max_tokens=1))
    page.goto(f"{server.url}/connections")
    button(page, "Delete Main").click()
    button(opened(page), "Delete").click()
    expect(page.get_by_role("dialog")).to_contain_text('Run 1 of "Test flow" has not ended')
    assert_accessible(page)
    assert server.get("/api/connections/").json()["count"] == 1
    button(page, "Delete anyway").click()
    expect(page.get_by_role("heading", name="Connect a model")).to_be_visible()
    assert "has been deleted" in server.post(f"/api/runs/{run['id']}/resume/", json={}).json()["error"]
