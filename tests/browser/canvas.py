"""The editor's gestures, made with a real pointer and keyboard."""

import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from playwright.sync_api import FloatRect, Locator, Page, expect

from tests.browser.controls import choose_file, fill
from tests.flows import flow, llm, loop, output, text
from tests.product import Server

Point = tuple[float, float]
Document = dict[str, Any]

TWO_STEPS = ("start>each", "each.body>ask", "ask>note", "note>each", "each.after>result")

# Resolves once the view has kept still for a few frames; it glides after a step is added.
STILL = """() => new Promise((resolve) => {
    const viewport = document.querySelector(".react-flow__viewport");
    let last, quiet = 0;
    const look = () => {
        quiet = viewport.style.transform === last ? quiet + 1 : 0;
        last = viewport.style.transform;
        quiet < 5 ? requestAnimationFrame(look) : resolve();
    };
    look();
})"""


def two_steps(**settings):
    body = llm("ask", "Say {{ loop_index }}"), text("note", "Noted")
    return flow(loop("each", 5, *body, **settings), output("{{ each }}"))


def node(document, node_id):
    return next(each for each in document["nodes"] if each["id"] == node_id)


class Canvas:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.panel = page.get_by_role("complementary", name="Settings")
        self.save_state = page.get_by_role("status", name="Save state")

    def new_flow(self) -> None:
        """From Home."""
        self.page.get_by_role("button", name="New flow").first.click()
        expect(self.node("start")).to_be_visible()

    def open(self, server: Server, document: Document, query: str = "") -> Callable[[], Document]:
        """Opens a new flow in the editor, and gives a function that reads its stored document."""
        flow_id = server.add_flow(document)
        self.page.goto(f"{server.url}/flows/{flow_id}{query}")
        expect(self.node("start")).to_be_attached()
        return lambda: server.get(f"/api/flows/{flow_id}/").json()["document"]

    def flow_id(self) -> str:
        """Of the flow on the canvas, once there is one."""
        expect(self.node("start")).to_be_attached()
        return urlsplit(self.page.url).path.rpartition("/")[2]

    def node(self, node_id: str) -> Locator:
        return self.page.get_by_test_id(f"rf__node-{node_id}")

    def wire(self, source: str, target: str, port: str | None = None) -> Locator:
        leaving = f"{source} ({port})" if port else source
        return self.page.get_by_label(f"Wire from {leaving} to {target}", exact=True)

    def expect_wires(self, *wires: str) -> None:
        """Exactly these, each written as "branch.true>text"."""
        for wire in wires:
            leaving, target = wire.split(">")
            source, _, port = leaving.partition(".")
            expect(self.wire(source, target, port)).to_be_attached()
        expect(self.page.locator(".react-flow__edge")).to_have_count(len(wires))

    def expect_saved(self) -> None:
        expect(self.save_state).to_have_text("Saved")

    def _box(self, element: Locator) -> FloatRect:
        expect(element).to_be_attached()
        self.page.evaluate(STILL)
        box = element.bounding_box()
        assert box
        return box

    def _middle(self, element: Locator) -> Point:
        box = self._box(element)
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def middle(self, node_id: str) -> Point:
        return self._middle(self.node(node_id))

    def below(self, node_id: str) -> Point:
        box = self._box(self.node(node_id))
        return box["x"] + box["width"] / 2, box["y"] + box["height"] + 60

    def right_of(self, node_id: str, lower: float = 0) -> Point:
        """`lower` is in heights of the node."""
        box = self._box(self.node(node_id))
        return box["x"] + box["width"] * 1.25, box["y"] + box["height"] * (0.5 + lower)

    def on_wire(self, source: str, target: str, port: str | None = None) -> Point:
        return self._middle(self.wire(source, target, port).locator(".react-flow__edge-path"))

    def _grip(self, node_id: str) -> Point:
        """On a card's title, or a loop's header."""
        return self._middle(self.node(node_id).locator("svg").first)

    def drag(self, start: Point, end: Point, *, release: bool = True) -> None:
        mouse = self.page.mouse
        mouse.move(*start)
        mouse.down()
        mouse.move(start[0] + 8, start[1], steps=2)
        mouse.move(*end, steps=8)
        if release:
            mouse.up()

    def drop(self, kind: str, at: Point) -> None:
        """Drags a step from the palette, by its title."""
        entry = self.page.get_by_role("navigation", name="Steps").get_by_role("button", name=kind, exact=True)
        self.drag(self._middle(entry), at)

    def move(self, node_id: str, to: Point) -> None:
        self.drag(self._grip(node_id), to)

    def select_box(self, *node_ids: str) -> None:
        """Drags a box around these, from their upper left."""
        boxes = [self._box(self.node(node_id)) for node_id in node_ids]
        start = min(box["x"] for box in boxes) - 12, min(box["y"] for box in boxes) - 12
        right, bottom = max(box["x"] + box["width"] for box in boxes), max(box["y"] + box["height"] for box in boxes)
        self.drag(start, (right + 12, bottom + 12))

    def click(self, node_id: str) -> None:
        self.page.mouse.click(*self._grip(node_id))

    def choose(self, words: str) -> None:
        """Types into the open pop-up list, and takes its first match."""
        search = self.page.get_by_role("dialog").get_by_role("combobox")
        expect(search).to_be_focused()
        self.page.keyboard.type(words)
        self.page.keyboard.press("Enter")
        expect(search).to_have_count(0)

    def exit(self, node_id: str, port: str = "") -> Point:
        return self._middle(self.node(node_id).locator(f'[data-port="{port}"]'))

    def resize(self, loop_id: str, wider: float, taller: float) -> None:
        x, y = self._middle(self.node(loop_id).locator(".react-flow__resize-control"))
        self.drag((x, y), (x + wider, y + taller))

    def draw_wire(self, source: str, target: str, port: str = "", *, release: bool = True) -> None:
        self.drag(self.exit(source, port), self._grip(target), release=release)

    def delete_wire(self, source: str, target: str, port: str | None = None) -> None:
        self.page.mouse.click(*self.on_wire(source, target, port))
        expect(self.page.get_by_role("button", name="Delete wire")).to_be_visible()
        self.page.keyboard.press("Delete")

    def select(self, node_id: str) -> None:
        self.click(node_id)
        expect(self.field("Id")).to_have_value(node_id)

    def field(self, label: str) -> Locator:
        """A setting of the selected step."""
        return self.panel.get_by_label(label, exact=True).first

    def fill(self, label: str, text: str) -> None:
        fill(self.field(label), text)
        self.field(label).blur()

    def insert(self, expression: str) -> None:
        self.panel.get_by_role("button", name=f"Insert {expression}", exact=True).first.click()

    def attach(self, file: Path) -> None:
        self.select("start")
        choose_file(self.page, self.panel.get_by_role("button", name="Attach a file"), file)
        preview = self.page.get_by_role("dialog")
        preview.get_by_role("button", name="Attach", exact=True).click()
        expect(preview).to_be_hidden()

    def add_answer_fields(self, fields: Mapping[str, str | Sequence[str]]) -> None:
        """Each is a type as the builder names it, or the allowed values."""
        for number, (name, answer) in enumerate(fields.items(), 1):
            self.panel.get_by_role("button", name="Add a field").click()
            self.fill(f"Name of field {number}", name)
            self.field(f"Type of field {number}").select_option(label=answer if isinstance(answer, str) else "One of…")
            if not isinstance(answer, str):
                self.fill(f"Allowed values of field {number}", ", ".join(answer))

    def set_condition(self, field: str, operator: str, value: str | None = None) -> None:
        self.panel.get_by_label(re.compile(": field$")).first.click()
        self.page.get_by_role("option", name=field, exact=True).click()
        self.panel.get_by_label(re.compile(": operator$")).select_option(label=operator)
        if value is not None:
            typed = self.panel.get_by_label(re.compile(": value$")).first
            fill(typed, value)
            typed.blur()

    def choose_count(self, times: int) -> None:
        """On the selected loop."""
        self.panel.get_by_text("Count", exact=True).click()
        self.fill("Times", str(times))

    def drop_branching_loop(self) -> None:
        """After Start: loop (model, branch, then text if true and text_2 if false), and output."""
        self.drop("Loop", self.below("start"))
        self.drop("Model", self.middle("loop"))
        self.drop("Branch", self.right_of("model"))
        self.drop("Text", self.right_of("branch", -0.7))
        self.drop("Text", self.right_of("branch", 1))
        self.drop("Output", self.below("loop"))

    def run(self) -> str:
        """Gives the run's id, once its page is open."""
        self.page.get_by_role("button", name="Run all").click()
        return self.started_run()

    def started_run(self) -> str:
        expect(self.page.get_by_role("status", name="Run status")).to_be_visible()
        return self.page.url.rpartition("/")[2]
