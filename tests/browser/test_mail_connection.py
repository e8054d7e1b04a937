"""The Mail section of the Connections page."""

import pytest
from playwright.sync_api import expect

from tests.browser.axe import assert_accessible
from tests.browser.controls import button, opened
from tests.mail_server import PASSWORD, USER


@pytest.fixture
def product(product, smtp):
    product.env |= smtp.trust
    return product


def test_an_editor_finds_the_right_settings_by_testing_and_gets_a_test_mail(page, server, smtp):
    page.goto(f"{server.url}/connections")
    mail = page.get_by_role("region", name="Mail", exact=True)
    button(mail, "Add mail server").click()
    dialog = opened(page)
    security, port, password = (dialog.get_by_label(name, exact=True) for name in ("Security", "Port", "Password"))
    dialog.get_by_label("SMTP server").fill("127.0.0.1")
    security.select_option("TLS")
    expect(port).to_have_value("465")
    port.fill(str(smtp.port))
    dialog.get_by_label("User name").fill(USER)
    password.fill("not the password")
    button(dialog, "Test").click()
    expect(dialog.get_by_role("alert")).to_contain_text("No secure connection")
    security.select_option("STARTTLS")
    button(dialog, "Test").click()
    expect(dialog.get_by_role("alert")).to_contain_text("refused the login")
    password.fill(PASSWORD)
    button(dialog, "Test").click()
    expect(dialog.get_by_role("status")).to_contain_text("Connected")
    assert_accessible(page)
    button(dialog, "Save").click()

    expect(mail).to_contain_text(f"From {USER} · 30 mails a minute")
    button(mail, "Test").click()
    button(mail, "Send me a test mail").click()
    expect(mail.get_by_role("status")).to_contain_text("admin@example.com")
    assert [each.recipients for each in smtp.received] == [["admin@example.com"]]
    assert_accessible(page)

    button(mail, "Edit").click()
    expect(password).to_have_attribute("placeholder", "Saved. Leave empty to keep it")
    dialog.get_by_label("SMTP server").fill("localhost")
    button(dialog, "Save").click()
    expect(dialog).to_contain_text("Enter the password again")
    button(dialog, "Cancel").click()
    button(mail, "Delete 127.0.0.1").click()
    button(opened(page), "Delete").click()
    expect(button(mail, "Add mail server")).to_be_visible()
    assert PASSWORD not in server.log.read_text()
