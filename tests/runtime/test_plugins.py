import subprocess
import sys

import pytest

from graph.validator import validate
from runtime.catalogue import catalogue
from tests.distributions import WORD_COUNT, install
from tests.flows import each, flow, step
from tests.runtime.running import run

COUNTING = "sum(len(word) >= self.shortest for word in self.text.split())"
COUNT_EACH = each(step("word_count", "count", text="{{ item }}"), on_error="continue")


@pytest.fixture
def installed(tmp_path, monkeypatch):
    packages = []

    def installed(package, source):
        install(tmp_path, package, source)
        packages.append(package)
        monkeypatch.syspath_prepend(tmp_path)
        catalogue.cache_clear()

    yield installed
    catalogue.cache_clear()
    for package in packages:
        sys.modules.pop(package, None)


async def test_an_installed_kind_is_validated_and_runs(installed):
    installed("counting", WORD_COUNT)
    assert (await run(COUNT_EACH, {"rows": ["a b", "c"]})).output == [2, 1]
    [problem] = validate(flow(step("word_count", "count", text="a", shortest=0)), catalogue())
    assert problem.code == "bad_config"


@pytest.mark.parametrize("value", ["float('nan')", "[object()]", "attempt.writes.update(seen={1})"])
async def test_an_output_that_is_not_json_fails_only_its_item(installed, value):
    installed("counting", WORD_COUNT.replace(COUNTING, f"{value} if self.text == 'bad' else 1"))
    outcome = await run(COUNT_EACH, {"rows": ["bad", "good"]})
    assert (outcome.status, outcome.output) == ("partial", [None, 1])
    assert "not JSON" in outcome.variables["loop_errors"][0]["error"]


def test_a_check_that_raises_is_a_problem_of_its_node(installed):
    installed("counting", WORD_COUNT + "\n    def faults(self): raise KeyError('oops')")
    [problem] = validate(COUNT_EACH, catalogue())
    assert (problem.node, problem.code) == ("count", "bad_config")


BROKEN = {
    "ModuleNotFoundError": "import a_library_that_is_not_installed",
    "SystemExit": "raise SystemExit('two\\nlines')",
    "no subclass": "WordCount = 3",
    "no KindInfo": WORD_COUNT + "del WordCount.info",
    "its group": WORD_COUNT.replace('"Data"', '"Words"'),
    "async def run": WORD_COUNT.replace("async def", "def"),
    "Pydantic": WORD_COUNT.replace("text: str", "text: StepError"),
    "NaN": WORD_COUNT.replace('"gray"', '"gray", {"shortest": float("nan")}'),
    'Loop Studio already has a kind named "llm"': WORD_COUNT.replace('"word_count"', '"llm"'),
    'counting already has a kind named "word_count"': WORD_COUNT,
}


@pytest.mark.parametrize("reason", BROKEN)
def test_a_broken_kind_is_left_out_with_one_line_and_the_rest_stay(installed, caplog, reason):
    built_in = dict(catalogue())
    installed("counting", WORD_COUNT)
    installed("faulty", BROKEN[reason])
    assert {**catalogue(), "word_count": None} == {**built_in, "word_count": None}
    assert catalogue()["word_count"].__base__.__module__ == "counting"
    [line] = caplog.messages
    assert "package faulty" in line and reason in line and "\n" not in line


def test_the_sdk_loads_no_django():
    script = "import sys, studio.sdk; sys.exit('django' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
