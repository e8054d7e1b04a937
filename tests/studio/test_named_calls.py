"""An installed kind that makes several calls, each stored by itself."""

import sys

import pytest

from runtime.catalogue import catalogue
from tests.distributions import install
from tests.flows import each, step

PAGER = """
from runtime.usage import Usage
from studio.sdk import KindInfo, Sort, Step, StepError, setting

made, broken = [], set()


class Pager(Step):
    info = KindInfo("pager", "Pager", "", "Do", "", "")
    recorded = True
    SORT
    pages: list[str] = setting("Pages", [], fill="checked")

    async def run(self, attempt):
        async def fetch(page):
            made.append(page)
            if page in broken:
                broken.remove(page)
                raise StepError("It broke.")
            attempt.spend(Usage(1))
            return page.upper()

        return [await attempt.call(f"page {n}", page, lambda: fetch(page)) for n, page in enumerate(self.pages)]
"""


@pytest.fixture
def pager(tmp_path, monkeypatch):
    def pager(sort="sort = Sort.ANSWER"):
        install(tmp_path, "pager", PAGER.replace("SORT", sort), "Pager")
        monkeypatch.syspath_prepend(tmp_path)
        catalogue.cache_clear()
        return __import__("pager")

    monkeypatch.setattr("runtime.backoff.FIRST_BACKOFF", 0.001)
    yield pager
    catalogue.cache_clear()
    del sys.modules["pager"]


def paging(**settings):
    return each(step("pager", "read", pages="{{ item }}", **settings))


def test_a_further_attempt_goes_on_from_the_call_that_failed(commands, pager):
    (kind := pager()).broken.add("b")
    run = commands.run(paging(max_retries=1), {"rows": [["a", "b", "a"]]})
    assert (run["output"], kind.made, run["usage"]["total_tokens"]) == ([["A", "B", "A"]], list("abba"), 3)


def test_a_retry_and_a_changed_step_take_the_calls_that_still_hold(commands, pager):
    (kind := pager()).broken.add("b")
    retry = commands.retry(commands.run(paging(), {"rows": [["a", "b"]]}))
    assert (retry["output"], kind.made) == ([["A", "B"]], list("abb"))
    assert commands.run(paging(), {"rows": [["c", "b", "a"]]}, "--reuse")["output"] == [["C", "B", "A"]]
    assert kind.made == list("abbc")


def test_a_kind_that_names_no_sort_is_an_effect_which_is_announced_and_belongs_to_its_row(commands, editor, pager):
    kind = pager("")
    run = commands.run(paging(), {"rows": [["a"]]})
    commands.run(paging(), {"rows": [["a"], ["a", "b"]]}, "--reuse")
    assert kind.made == list("aab")
    assert [change["kind"] for change in editor.get(f"/api/flows/{run['flow']}/changes/").json()] == ["Pager"]
