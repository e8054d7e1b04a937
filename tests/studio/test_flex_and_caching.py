"""What a run at the flex tier, with a cached prompt, says that it cost and saved."""

import pytest

from tests.billing_server import BillingServer
from tests.flows import each, llm
from tests.runtime.models.test_caching import ROWS, RULES, SOL, ok_for_each


@pytest.fixture
def provider(model, monkeypatch):
    with BillingServer() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        yield server


@pytest.mark.parametrize("rows_per_call", [None, 3])
def test_a_run_says_what_flex_and_the_cache_saved(commands, provider, rows_per_call):
    provider.answer = ok_for_each if rows_per_call else str
    step = llm("ask", RULES + "{{ item }}", model=SOL, tier="flex", rows_per_call=rows_per_call)
    run = commands.json("run", commands.file(each(step, concurrency=4)), "--inputs", commands.file({"rows": ROWS}))
    sent, read, written = map(sum, zip(*provider.bills, strict=True))
    saved = {saving["way"]: saving["cost"] for saving in run["saved"]}
    half = (sent * 1 + len(provider.bills) * 10 * 5) / 1e6
    assert saved["tier"] == pytest.approx(half)
    assert saved["cache"] == pytest.approx((read * 0.9 - written * 0.25) / 1e6)
    assert read and written and run["cost"] == pytest.approx(half - saved["cache"])
