"""The manual's generated page is current, and its links lead somewhere."""

import re
from pathlib import Path

from scripts import kinds_page

ROOT = Path(__file__).parents[1]
PAGES = sorted((ROOT / "docs").glob("*.md"))


def links_in(page):
    for address in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text()):
        name, _, anchor = address.partition("#")
        yield (page.parent / name).resolve() if name else page, anchor


def anchors_in(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_the_reference_of_kinds_is_current():
    assert kinds_page.PAGE.read_text() == kinds_page.page(), "run: python -m scripts.kinds_page"


def test_every_link_leads_to_a_file_and_a_heading():
    links = [(page.name, *link) for page in (ROOT / "README.md", *PAGES) for link in links_in(page)]
    assert [link for link in links if not link[1].exists() or (link[2] and link[2] not in anchors_in(link[1]))] == []


def test_the_readme_lists_every_page():
    assert set(PAGES) - {target for target, _ in links_in(ROOT / "README.md")} == set()
