from contextlib import ExitStack
from threading import Event

import pytest
from playwright.sync_api import expect

from tests.browser.canvas import Canvas
from tests.browser.chromium import chromium
from tests.browser.contexts import LastingContext, new_context, watched
from tests.model_server import Reply
from tests.product import PASSWORD, PATIENCE, USERNAME

expect.set_options(timeout=PATIENCE * 1000 / 3)

# A test's page is gone before optimising its scripts pays. With more room, V8 also looks for garbage less often.
V8_FLAGS = (
    "--no-turbofan --no-maglev --no-flush-bytecode --single-threaded-gc "
    "--min-semi-space-size=64 --max-semi-space-size=64 --initial-old-space-size=512"
)


# Not for the session: while Playwright is open it keeps an event loop running, beside which no async test can run.
@pytest.fixture(scope="package")
def browser():
    with chromium("--process-per-site", f"--js-flags={V8_FLAGS}") as browser:
        yield browser


@pytest.fixture(scope="package")
def lasting_context(browser):
    return LastingContext(browser)


@pytest.fixture
def visitor(lasting_context, request):
    """A page on which nobody is logged in. An uncaught error, or a breach of the security policy, fails the test."""
    if "server" in request.fixturenames:
        # Set up first, so that the pages close before the studio is cleared for the next test.
        request.getfixturevalue("server")
    with lasting_context.lent() as context, watched(context):
        yield context.new_page()


@pytest.fixture
def stranger(browser, server):
    """Opens a page in a context of its own: for another person, or for a clock, which cannot be taken out again."""
    with ExitStack() as stack:

        def open_page():
            context = stack.enter_context(new_context(browser))
            return stack.enter_context(watched(context)).new_page()

        yield open_page


@pytest.fixture
def page(server, visitor, prepared):
    """An empty page, logged in as the administrator. Addresses start with `server.url`."""
    visitor.context.add_cookies([{"name": "loopstudio_session", "value": prepared.session, "url": server.url}])
    return visitor


@pytest.fixture
def home(page, server):
    """Opens Home in that page."""
    page.goto(server.url)


@pytest.fixture
def canvas(page):
    return Canvas(page)


@pytest.fixture
def release(model):
    """Each answer waits until its prompt is released. A prompt that says "bad" is then refused."""
    gates = {}

    def answer(prompt):
        gates.setdefault(prompt, Event()).wait(PATIENCE)
        return Reply(400, "Not allowed") if "bad" in prompt else f"re: {prompt}"

    model.answer = answer

    def release(*prompts):
        for prompt in prompts:
            gates.setdefault(prompt, Event()).set()

    yield release
    release(*gates)


def log_in(page, url, username=USERNAME, password=PASSWORD):
    page.request.get(f"{url}/api/session/")
    token = next(cookie["value"] for cookie in page.context.cookies() if cookie["name"] == "csrftoken")
    login = {"username": username, "password": password}
    assert page.request.post(f"{url}/api/session/", data=login, headers={"X-CSRFToken": token}).ok
