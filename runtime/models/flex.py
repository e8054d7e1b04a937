"""The flex tier: an ordinary call at a batch's price, which may take long or find no capacity."""

import re

from graph.values import quote
from runtime.connections.connection import DEEPSEEK_HOST, LM_STUDIO_PORT, OLLAMA_PORT, Connection
from runtime.models.batch_forms import TOGETHER_HOSTS
from runtime.models.prices import lists_flex
from runtime.models.refusals import refuses_field, said
from runtime.models.replies import Reply

FLEX_TIMEOUT = 900
FLEX_PATIENCE = 3600
"""How long a model may have no capacity before its run pauses."""
# Most of them pass over `service_tier` without a word, and would bill the full price.
HOSTS_WITHOUT = frozenset({"api.anthropic.com", "api.mistral.ai", DEEPSEEK_HOST, *TOGETHER_HOSTS})
NAMES_FLEX = re.compile(r"service[_ ]tier|\bflex\b", re.IGNORECASE)
REMEDY = 'Leave "tier" (Price tier) empty'


def lacks_flex(connection: Connection) -> str | None:
    """Why flex is known not to be had. Of other servers only a call can tell, and a refused one is free."""
    if connection.host in HOSTS_WITHOUT or connection.port in (OLLAMA_PORT, LM_STUDIO_PORT):
        return f"The server of {connection.label} has no flex tier. {REMEDY}, or choose another connection."
    return None


def has_flex(connection: Connection, model: str) -> bool:
    """Whether flex is known to be cheaper, and so worth suggesting."""
    return not lacks_flex(connection) and lists_flex(connection, model)


def flex_refusal(reply: Reply, connection: Connection, model: str) -> str | None:
    if not refuses_field(reply, NAMES_FLEX):
        return None
    return (
        f"Model {quote(model)} of {connection.label} refuses the flex tier, and the call was not made at full price. "
        f"{REMEDY}, or choose a model that has flex.{said(reply, connection)}"
    )


def no_capacity(reply: Reply, connection: Connection, model: str) -> str:
    return (
        f"For an hour model {quote(model)} of {connection.label} has taken no call at the flex tier. "
        f"Resume the run later. {REMEDY} to pay the full price instead.{said(reply, connection)}"
    )
