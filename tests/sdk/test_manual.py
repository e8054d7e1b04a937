import re
from pathlib import Path

MANUAL = (Path(__file__).parents[2] / "docs" / "python.md").read_text()


def test_the_manuals_examples_print_what_it_says(python, product, model):
    """`product` brings a home that is migrated already."""
    model.answer = lambda prompt: f"about {len(prompt)} letters"
    examples, printed = (re.findall(rf"^```{kind}\n(.*?)^```", MANUAL, re.M | re.S) for kind in ("python", "text"))
    done = python.command(python.file("\n".join(examples).encode(), ".py"))
    assert len(examples) == len(printed) > 0
    assert done.stdout == "".join(printed)
    assert re.fullmatch(r"(run [-0-9a-f]{36}\n){2}", done.stderr)
