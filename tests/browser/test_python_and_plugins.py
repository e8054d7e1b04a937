from playwright.sync_api import expect

from tests.browser.canvas import Canvas
from tests.browser.conftest import log_in
from tests.distributions import WORD_COUNT, install
from tests.flows import flow


def test_an_installed_kind_and_python_are_set_up_on_the_canvas_and_run(product, visitor, tmp_path):
    install(tmp_path / "packages", "counting", WORD_COUNT)
    install(tmp_path / "packages", "faulty", "raise RuntimeError('no licence file')")
    product.env["PYTHONPATH"] = str(tmp_path / "packages")
    with product.serving() as server:
        log_in(visitor, server.url)
        visitor.goto(f"{server.url}/flows/{server.add_flow(flow())}")
        canvas = Canvas(visitor)
        canvas.drop("Count words", canvas.below("start"))
        canvas.fill("Words to count", "a few short words")
        canvas.fill("Shortest word", "2")

        canvas.drop("Python", canvas.below("count_words"))
        canvas.insert("count_words")
        canvas.fill("Code", "def main(value)")
        expect(canvas.panel).to_contain_text("error on line 1")
        canvas.fill("Code", "def main(value):")
        canvas.field("Code").press("End")
        visitor.keyboard.type("\n# Doubles it\nreturn value * 2")
        expect(canvas.node("python")).to_contain_text("Doubles it")
        canvas.panel.get_by_text("Modules, and what is lacking").click()
        expect(canvas.panel).to_contain_text("statistics")
        expect(canvas.panel).to_contain_text("yield")

        assert server.settled(canvas.run())["output"] == 6
        assert "package faulty: RuntimeError: no licence file" in server.log.read_text()
