"""What a call costs. The table is the one bundled with genai-prices, whose updater is never started."""

import time
from functools import lru_cache
from typing import TYPE_CHECKING

from runtime.connections.connection import Connection
from runtime.models.tokens import Tokens

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo, Provider

MILLION = 1_000_000


def has_price(connection: Connection, model: str) -> bool:
    return cost_of(connection, model, Tokens(1, 1)) is not None


def cost_of(connection: Connection, model: str, tokens: Tokens) -> float | None:
    """In US dollars. None is unknown."""
    if price := connection.price:
        return (tokens.prompt * price.input + tokens.completion * price.output) / MILLION
    return _listed_cost(connection.base_url, model, tokens, int(time.time() // 60))


@lru_cache(maxsize=4096)
def _listed_cost(base_url: str, model: str, tokens: Tokens, minute: int) -> float | None:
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
    cost = float(genai_prices.calc_price(usage, model, provider_id=entry[0].id).total_price)
    # The table also gives 0 for a model that it lists without a price per token.
    return cost if cost or model.endswith(":free") or not tokens.total else None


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
