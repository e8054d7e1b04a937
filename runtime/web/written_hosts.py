"""Whether a request's host was chosen by the flow's author, or by its data."""

import re
from contextlib import suppress
from functools import lru_cache

from graph.kinds import SECRETS
from graph.plan import Plan, PlanNode
from graph.templates.syntax import texts_in
from runtime.network.hosts import canonical_host
from runtime.secrets import STAND_IN
from runtime.step import Step

_EXPRESSION = re.compile(r"\{\{[^{}]*\}\}")
_HOST = re.compile(r"https?://(?:[^/?#\s]*@)?(\[[0-9a-f:.]+\]|[\w.-]+)", re.IGNORECASE)
_AUTHORITY = re.compile(r"\s*(?:https?://)?([^/?#]*)", re.IGNORECASE)


def is_written(host: str, recorded_url: str, node: PlanNode, plan: Plan) -> bool:
    """`recorded_url` has stand-ins for the secrets, of which one may give the host."""
    if host in _written_hosts(plan):
        return True
    authority = _AUTHORITY.match(recorded_url)
    assert authority
    around_secrets = STAND_IN.split(authority[1].rpartition("@")[2])
    return len(around_secrets) > 1 and all(piece in node.config["url"] for piece in around_secrets)


@lru_cache(maxsize=32)
def _written_hosts(plan: Plan) -> frozenset[str]:
    """In the URLs of steps that send a secret, and in variables and defaults, from which such a URL may start."""
    hosts = set()
    for node in plan.nodes.values():
        sends = any(read.name == SECRETS for template in node.templates.values() for read in template.references)
        is_call = isinstance(node.settings, Step) and node.settings.recorded
        for _, text in texts_in(node.config.get("url") if sends else None if is_call else node.config):
            # Once as it is, for an address inside an expression, and once for one whose login holds expressions.
            for written in _HOST.findall(f"{text} {_EXPRESSION.sub('{}', text)}"):
                with suppress(ValueError):
                    hosts.add(canonical_host(written))
    return frozenset(hosts)
