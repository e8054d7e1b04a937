import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

# The headless shell first: it opens a page much sooner, having no window to draw around it.
NAMES = ("chromium-headless-shell", "chromium", "chromium-browser")


@contextmanager
def chromium(*flags):
    """The one on the PATH, or else Playwright's own."""
    with sync_playwright() as playwright:
        installed = next(filter(None, map(shutil.which, NAMES)), None)
        browser = playwright.chromium.launch(executable_path=installed, args=["--disable-gpu", *flags])
        yield browser
        browser.close()
