"""Taking the savings that are listed beside the estimate."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.axe import assert_accessible
from tests.browser.controls import opened
from tests.classifier import Classifier
from tests.flows import flow, llm, loop, output

RULES = "Name the topic of a bank customer's message. " * 40
SHEET = "\n".join(["text", *(f"Message {number % 120:03} about my card" for number in range(200))])


@pytest.fixture
def provider(server):
    with Classifier() as provider:
        connection = {"name": "Provider", "base_url": provider.url, "default_model": "gpt-6-sol"}
        server.post("/api/connections/", json=connection).raise_for_status()
        yield provider


def test_savings_are_tried_taken_and_undone_and_the_run_costs_what_was_said(page, canvas, server, provider):
    each = loop(
        "each",
        "{{ rows }}",
        llm("ask", "Message: {{ item.text }}", instructions=RULES, connection="Provider"),
        concurrency=8,
        collect="row",
    )
    flow_id = server.add_flow(flow(each, output("{{ each }}"), inputs={"rows": "list"}))
    server.put(f"/api/flows/{flow_id}/attachments/rows/", files={"file": ("support.csv", SHEET)}).raise_for_status()
    page.goto(f"{server.url}/flows/{flow_id}?step=ask")
    page.get_by_role("button", name="Try 3 items").click()
    estimate, savings = canvas.panel.get_by_role("status", name="Estimate"), page.get_by_role("list", name="Savings")
    expect(savings.get_by_role("listitem")).to_have_count(4)
    assert_accessible(page)

    savings.get_by_role("button", name="Use: The provider's batch").click()
    expect(estimate).to_contain_text("within 24 hours")
    savings.get_by_role("button", name="Undo").click()
    expect(estimate).not_to_contain_text("within 24 hours")
    savings.get_by_role("button", name="Try it first").click()
    expect(page.get_by_role("complementary", name="Trial table")).to_contain_text("40 of 40 agree with A")
    savings.get_by_role("button", name="Use: 20 rows per call").click()
    expect(estimate).to_contain_text("will be reused")

    page.get_by_role("button", name="Run all").click()
    dialog = opened(page)
    dialog.get_by_role("button", name="Use: Identical prompts once").click()
    expect(dialog.get_by_role("status")).to_contain_text("will share the answer to an identical prompt")
    expect(page.get_by_text("identical once · 20 a call")).to_be_visible()
    said, before = dialog.get_by_role("status").inner_text(), len(provider.requests)
    dialog.get_by_role("button", name="Start").click()
    page.wait_for_url("**/runs/*")
    run = server.settled(page.url.rpartition("/")[2])
    assert f"{len(provider.requests) - before} calls will be made" in said
    assert run["cost"] == pytest.approx(float(re.search(r"about \$([\d.]+)", said)[1]), abs=0.006)
