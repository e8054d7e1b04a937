"""Which cards React renders again, from its record of each commit, through the hook it offers to developer tools."""

from playwright.sync_api import Page

# A fiber that React reuses without visiting keeps its old flags, so only branches that changed are walked.
HOOK = """
const PERFORMED_WORK = 1;
const cardOf = (fiber) => {
    let host = fiber;
    while (host && !(host.stateNode instanceof Element)) host = host.child;
    for (host ??= fiber; host && !(host.stateNode instanceof Element); ) host = host.return;
    return host?.stateNode.closest(".react-flow__node")?.dataset.id;
};
const walk = (fiber) => {
    if (fiber.flags & PERFORMED_WORK && fiber.alternate) window.rendered.add(cardOf(fiber));
    if (fiber.child !== fiber.alternate?.child) for (let child = fiber.child; child; child = child.sibling) walk(child);
};
window.__REACT_DEVTOOLS_GLOBAL_HOOK__ = {
    supportsFiber: true,
    inject: () => 1,
    onCommitFiberRoot: (_, root) => window.rendered && walk(root.current),
};
"""


class Renders:
    """Make it before the page is opened. A card counts if any component inside it rendered."""

    def __init__(self, page: Page) -> None:
        self.page = page
        page.add_init_script(f"{{{HOOK}}}")

    def start(self) -> None:
        self.page.evaluate("() => { window.rendered = new Set(); }")

    def cards(self) -> set[str]:
        return set(self.page.evaluate("() => [...window.rendered].filter(Boolean)"))
