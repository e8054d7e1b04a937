"""What a call used, and what that cost."""

import threading

import pytest

from runtime.connections import Price
from runtime.control import Control
from runtime.models.prices import cost_of
from runtime.models.tokens import Tokens
from runtime.usage import Caps
from tests.flows import each, llm
from tests.model_server import Reply
from tests.product import PATIENCE
from tests.runtime.model_runs import ask, models_at, run_with, setup_lock

COUNTED = {"prompt_tokens": 1000, "completion_tokens": 100}


async def used(model, usage, name="gpt-4o-mini", **settings):
    model.answer = setup_lock(Reply(text="four" * 25, usage=usage))
    return (await ask(models_at(model, **settings), model=name)).usage


@pytest.fixture
def silence():
    """Makes a server keep a request waiting until the test ends."""
    ended = threading.Event()
    yield lambda prompt: str(ended.wait(PATIENCE))
    ended.set()


async def test_a_known_model_is_priced_from_the_table(model):
    assert (await used(model, COUNTED)).cost == pytest.approx((1000 * 0.15 + 100 * 0.6) / 1e6)


@pytest.mark.parametrize(
    ("usage", "cached", "written"),
    [
        (COUNTED | {"prompt_tokens_details": {"cached_tokens": 500}}, 500, 0),
        (COUNTED | {"prompt_cache_hit_tokens": 500}, 500, 0),
        (COUNTED | {"prompt_tokens_details": {"cached_tokens": 200, "cache_write_tokens": 700}}, 200, 700),
        (
            COUNTED | {"prompt_tokens": 100, "cache_read_input_tokens": 200, "cache_creation_input_tokens": 700},
            200,
            700,
        ),
    ],
)
async def test_reading_the_cache_costs_less_and_writing_it_more(model, usage, cached, written):
    dollars = (1000 - cached - written) * 3 + cached * 0.3 + written * 3.75 + 100 * 15
    spent = await used(model, usage, "claude-sonnet-4-5")
    assert (spent.total_tokens, spent.cost) == (1100, pytest.approx(dollars / 1e6))


@pytest.mark.parametrize(
    "usage",
    [
        {"completion_tokens": 3, "total_tokens": 105},
        {"completion_tokens": 3, "total_tokens": 105, "completion_tokens_details": {"reasoning_tokens": 93}},
        {"completion_tokens": 3, "completion_tokens_details": {"reasoning_tokens": 93}},
        {"completion_tokens": 96, "total_tokens": 105, "completion_tokens_details": {"reasoning_tokens": 93}},
        {"total_tokens": 105},
    ],
)
async def test_thinking_tokens_count_once_wherever_the_server_puts_them(model, usage):
    spent = await used(model, {"prompt_tokens": 9} | usage)
    assert (spent.prompt_tokens, spent.completion_tokens, spent.estimated) == (9, 96, False)


@pytest.mark.parametrize(
    ("billed", "cost"),
    [
        ({"cost": 0.25}, 0.25),
        ({"cost": 0}, 0),
        ({"cost": 0.25, "cost_details": {"upstream_inference_cost": 5}}, 0.25),
        ({"cost": 0.25, "is_byok": True, "cost_details": {"upstream_inference_cost": 5}}, 5.25),
        *(({"cost": odd}, 0.0011) for odd in (-1, "free", float("nan"), True)),
    ],
)
async def test_what_the_server_billed_is_the_cost(model, billed, cost):
    assert (await used(model, COUNTED | billed, price=Price(1, 1))).cost == pytest.approx(cost)


@pytest.mark.parametrize(("price", "cost"), [(Price(2, 4), 0.0024), (Price(0, 0), 0)])
async def test_a_connections_own_price_wins_over_the_table(model, price, cost):
    assert (await used(model, COUNTED, price=price)).cost == pytest.approx(cost)


@pytest.mark.parametrize("name", ["homemade", "gpt-homemade", "tts-1"])
async def test_a_model_without_a_price_per_token_has_an_unknown_cost(model, name):
    assert (await used(model, COUNTED, name)).cost is None


def test_a_known_host_is_priced_by_its_own_list(model):
    openrouter = models_at(model, base_url="https://openrouter.ai/api/v1").default
    assert cost_of(openrouter, "openai/gpt-4o-mini", Tokens(10, 5)) > 0
    assert cost_of(models_at(model).default, "openai/homemade", Tokens(10, 5)) is None


@pytest.mark.parametrize(
    "usage",
    [None, {}, {"prompt_tokens": -1, "completion_tokens": "5"}, dict.fromkeys(COUNTED, 0), {"prompt_tokens": 9}],
)
async def test_what_the_server_does_not_count_is_estimated_and_priced(model, usage):
    spent = await used(model, usage, price=Price(1, 1))
    assert spent.estimated and spent.prompt_tokens > 0 and spent.completion_tokens == 25
    assert spent.cost == pytest.approx(spent.total_tokens / 1e6)


@pytest.mark.parametrize("caps", [Caps(max_tokens=100), Caps(max_cost=0.0001)])
@pytest.mark.parametrize("times_out", [False, True])
async def test_a_cap_holds_and_says_that_it_goes_by_estimates(model, silence, caps, times_out):
    model.answer = silence if times_out else setup_lock(Reply(text="four" * 100, usage=None))
    document = each(llm("ask", "{{ item }}", timeout=0.05 if times_out else PATIENCE), on_error="continue")
    control = Control(caps)
    outcome = await run_with(models_at(model, price=Price(1, 1)), document, list("abc"), control=control)
    assert "an estimated" in outcome.reason and 100 < control.usage.total_tokens < 300


async def test_a_call_that_timed_out_is_priced_like_those_that_were_billed(model, silence):
    await used(model, COUNTED | {"cost": 1.1}, "homemade")
    model.answer = silence
    spent = (await ask(models_at(model), model="homemade", timeout=0.05, max_retries=0)).usage
    assert spent.estimated and spent.cost == pytest.approx(spent.total_tokens / 1000)
