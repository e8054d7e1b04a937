"""The Triggers tab's notifications, with a receiver on loopback."""

import pytest
from playwright.sync_api import expect

from runtime.network.addresses import ALLOW_VARIABLE
from tests.browser.axe import assert_accessible
from tests.browser.controls import button, opened
from tests.flows import flow
from tests.web_service import Answer, WebService


@pytest.fixture
def product(product):
    product.env[ALLOW_VARIABLE] = "127.0.0.1"
    return product


def test_an_editor_adds_a_notification_tests_it_corrects_it_and_sees_its_last_delivery(page, server):
    flow_id = server.add_flow(flow())
    page.goto(f"{server.url}/flows/{flow_id}/triggers")
    card, dialog = page.get_by_role("region", name="Slack to 127.0.0.1"), page.get_by_role("dialog")
    with WebService() as receiver:
        receiver.answer = lambda request: Answer(status=200 if request.path == "/right" else 404)
        button(page, "Add notification").click()
        address = opened(page).get_by_role("textbox", name="Address")
        address.fill("hooks")
        button(dialog, "Save").click()
        expect(dialog).to_contain_text("does not start with https://")
        address.fill(f"{receiver.url}/wrong")
        dialog.get_by_label("Format").select_option("Slack")
        assert_accessible(page)
        button(dialog, "Save").click()

        button(card, "Send a test").click()
        expect(card).to_contain_text("127.0.0.1 answered 404 Not Found.")
        assert_accessible(page)

        button(card, "Edit").click()
        expect(address).to_have_value("")
        address.fill(f"{receiver.url}/right")
        dialog.get_by_label("Succeeds").check()
        button(dialog, "Save").click()
        expect(card).to_contain_text("or succeeds")
        server.post(f"/api/flows/{flow_id}/runs/", json={}).raise_for_status()
        expect(card.get_by_role("status")).to_contain_text("DeliveredRun 1 of “Test flow” succeeded")

    button(card, "Delete Slack to 127.0.0.1").click()
    button(opened(page), "Delete").click()
    expect(page.get_by_text("Nobody is told yet")).to_be_visible()
