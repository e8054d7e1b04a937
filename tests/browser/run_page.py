"""The parts of the run page, as a user finds them."""

import re

from playwright.sync_api import expect

from tests.browser.controls import button


def table(page):
    return page.get_by_role("region", name="Table of items")


def row(page, number):
    return page.get_by_role("row").filter(has=button(page, f"Item {number}"))


def drawer(page, number):
    return page.get_by_role("complementary", name=f"Item {number}", exact=True)


def expect_rows(page, *numbers):
    expect(page.get_by_role("table").get_by_role("button", name=re.compile("^Item "))).to_have_text(list(numbers))


def expect_status(page, status):
    expect(page.get_by_role("status", name="Run status")).to_have_text(status)


def expect_summary(page, words):
    expect(page.get_by_role("list", name="Summary")).to_contain_text(words)
