"""What a call costs. The table is the one bundled with genai-prices, whose updater is never started."""

import time
from functools import lru_cache
from typing import TYPE_CHECKING

from runtime.connections.connection import Connection
from runtime.models.batch_forms import GROQ_HOST, TOGETHER_HOSTS
from runtime.models.replies import Reply
from runtime.models.tokens import Tokens
from runtime.saved import Way
from runtime.usage import Usage

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo, Provider

MILLION = 1_000_000
# What a tier costs, as a share of the ordinary price, where the table has no price for it.
SHARES = {"batch": 0.5, "flex": 0.5}
# Groq's flex only has higher limits. Together discounts some models' batches, and a cap must not count on that.
UNDISCOUNTED = frozenset({(GROQ_HOST, "flex"), *((host, "batch") for host in TOGETHER_HOSTS)})


def has_price(connection: Connection, model: str) -> bool:
    return cost_of(connection, model, Tokens(1, 1)) is not None


def usage_of(
    connection: Connection, model: str, tokens: Tokens, billed: float | None = None, tier: str | None = None
) -> Usage:
    """What a call used. A cost that the server has `billed` is taken as it is."""
    cost = cost_of(connection, model, tokens, tier) if billed is None else billed
    return Usage(tokens.prompt, tokens.completion, cost, tokens.estimated)


def savings_of(connection: Connection, model: str, tokens: Tokens, tier: str | None) -> dict[Way, Usage]:
    """What the tier saved on the ordinary price, and then the cache on that. Writing to it is a saving below zero."""
    if not (tier in SHARES or tokens.cached or tokens.cache_writes):
        return {}
    uncached = Tokens(tokens.prompt, tokens.completion)
    ordinary, at_tier = (cost_of(connection, model, uncached, each) for each in (None, tier))
    if ordinary is None or at_tier is None or (paid := cost_of(connection, model, tokens, tier)) is None:
        return {}
    dollars: dict[Way, float] = {"tier": ordinary - at_tier if tier in SHARES else 0, "cache": at_tier - paid}
    return {way: Usage(cost=saved, estimated=tokens.estimated) for way, saved in dollars.items() if saved}


def tier_served(reply: Reply, asked: str | None) -> str | None:
    """A server may serve another tier than was asked for, and bills that. A batch's lines do not name theirs."""
    named = reply.at("service_tier")
    if asked == "batch" or not (named and isinstance(named, str)):
        return asked
    return named if named in ("flex", "priority", "fast", "ultrafast") else None


def cost_of(connection: Connection, model: str, tokens: Tokens, tier: str | None = None) -> float | None:
    """In US dollars. None is unknown. A connection's own price has no other rate for the cache."""
    if (connection.host, tier) in UNDISCOUNTED:
        tier = None
    if price := connection.price:
        return (tokens.prompt * price.input + tokens.completion * price.output) / MILLION * SHARES.get(tier or "", 1)
    return _listed_cost(connection.base_url, model, tokens, tier, int(time.time() // 60))


@lru_cache(maxsize=4096)
def _listed_cost(base_url: str, model: str, tokens: Tokens, tier: str | None, minute: int) -> float | None:
    """`minute` only ages the cache, since some prices change with the date or the time of day."""
    import genai_prices

    entry = _entry(base_url, model)
    if entry is None:
        return None
    usage = genai_prices.Usage(
        input_tokens=tokens.prompt,
        output_tokens=tokens.completion,
        cache_read_tokens=tokens.cached,
        cache_write_tokens=tokens.cache_writes,
    )
    context = None if tier is None else {"processing" if tier == "batch" else "service_tier": tier}
    cost = float(genai_prices.calc_price(usage, model, provider_id=entry[0].id, price_context=context).total_price)
    if not any(variant.when == context for variant in entry[1].price_variants or ()):
        cost *= SHARES.get(tier or "", 1)
    # The table also gives 0 for a model that it lists without a price per token.
    return cost if cost or model.endswith(":free") or not tokens.total else None


def lists_flex(connection: Connection, model: str) -> bool:
    entry = _entry(connection.base_url, model)
    variants = entry[1].price_variants if entry else None
    return any(variant.when == {"service_tier": "flex"} for variant in variants or ())


def listed_context(base_url: str, model: str) -> int | None:
    """How many tokens the model takes, where the table says so."""
    entry = _entry(base_url, model)
    return entry[1].context_window if entry else None


@lru_cache(maxsize=1024)
def _entry(base_url: str, model: str) -> "tuple[Provider, ModelInfo] | None":
    """Whose list has this model, and what it says. An unknown address is taken for a gateway to the model's maker."""
    from genai_prices.data_snapshot import get_snapshot

    table = get_snapshot()
    try:
        host = table.find_provider(None, None, base_url)
    except LookupError:
        host = None
    try:
        return table.find_provider_model(model, host, None, None)
    except LookupError:
        return None
