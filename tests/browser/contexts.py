"""The browser contexts that tests open their pages in."""

from contextlib import contextmanager
from urllib.parse import urlsplit


def new_context(browser):
    return browser.new_context(viewport={"width": 1560, "height": 860}, reduced_motion="reduce")


@contextmanager
def watched(context):
    errors = []
    listeners = {
        "weberror": lambda event: errors.append(event.error),
        "console": lambda line: "Content Security Policy" in line.text and errors.append(line.text),
    }
    for event, listener in listeners.items():
        context.on(event, listener)
    yield context
    for event, listener in listeners.items():
        context.remove_listener(event, listener)
    assert errors == []


class LastingContext:
    """One context for test after test. Its blank page keeps alive the process that has the scripts compiled."""

    def __init__(self, browser):
        self._context = new_context(browser)
        self._blank = self._context.new_page()
        self._blank.route("**", lambda route: route.fulfill(content_type="text/html", body=""))
        self._blank.goto("http://127.0.0.1/")
        self._devtools = self._context.new_cdp_session(self._blank)

    @contextmanager
    def lent(self):
        """Each test finds no page, cookie, permission or stored value of an earlier one."""
        try:
            yield self._context
        finally:
            pages = [page for page in self._context.pages if page != self._blank]
            for page in pages:
                page.close()
            for host in {urlsplit(page.url).netloc for page in pages} - {""}:
                stored = {"origin": f"http://{host}", "storageTypes": "local_storage"}
                self._devtools.send("Storage.clearDataForOrigin", stored)
            self._context.clear_cookies()
            self._context.clear_permissions()
