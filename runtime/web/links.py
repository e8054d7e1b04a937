"""The `Link` header of RFC 8288."""

import re
from email.message import Message
from email.utils import collapse_rfc2231_value

# aiohttp's `links` decodes a cursor's `%2F`, and httpx's cuts an address at a semicolon. Both misread a quoted comma.
_LINK = re.compile(r'<(?P<target>[^<>]*+)>(?P<parameters>(?:[^",]++|"(?:[^"\\]|\\.)*+")*+)')


def next_link_in(header: str) -> str | None:
    """As it is written. A link with an `anchor` is about something other than the reply."""
    for link in _LINK.finditer(header):
        parsed = Message()
        parsed["link"] = link["parameters"]
        relations = collapse_rfc2231_value(parsed.get_param("rel", "", "link")).strip("'")
        if "next" in relations.lower().split() and not parsed.get_param("anchor", "", "link"):
            return link["target"].strip()
    return None
