"""Checks the page as it stands with axe-core, in the light theme and in the dark one."""

from functools import cache
from pathlib import Path

from playwright.sync_api import expect

AXE = Path(__file__).parents[2] / "frontend" / "node_modules" / "axe-core" / "axe.min.js"

# Colours are measured only once nothing fades any more. A spinner never ends, so it is not waited for.
FIND = """async (runOnly) => {
    const frame = () => new Promise(requestAnimationFrame);
    const fading = () => document.getAnimations().filter(
        (each) => each.playState === "running" && Number.isFinite(each.effect.getComputedTiming().endTime));
    for (let calm = 0; calm < 3; calm = fading().length ? 0 : calm + 1) {
        for (const each of fading()) each.finish();
        await frame();
    }
    const { violations } = await axe.run(document, { resultTypes: ["violations"], ...(runOnly && { runOnly }) });
    return violations.flatMap(({ id, nodes }) => nodes
        .filter(({ impact }) => impact === "serious" || impact === "critical")
        .map(({ target, html, failureSummary }) => `${id} at ${target}\\n${html.slice(0, 200)}\\n${failureSummary}`));
}"""


@cache
def _source():
    return AXE.read_text(encoding="utf-8")


def assert_accessible(page):
    """Fails on anything serious or critical. The page must follow the system's theme, as it does at first."""
    # Unlike a script element, what is evaluated does not come under the page's content security policy.
    if not page.evaluate("'axe' in window"):
        page.evaluate(f"() => {{ {_source()} }}")
    found = []
    # The themes differ only in colour, so the other rules are checked once.
    for theme, rules in ("dark", ["color-contrast", "link-in-text-block"]), ("light", None):
        page.emulate_media(color_scheme=theme)
        # The admin panel follows the theme by its styles alone.
        if "/admin/" not in page.url:
            expect(page.locator("html")).to_have_attribute("data-mantine-color-scheme", theme)
        found += [f"[{theme}] {violation}" for violation in page.evaluate(FIND, rules)]
    assert not found, f"axe on {page.url}:\n\n" + "\n\n".join(found)
