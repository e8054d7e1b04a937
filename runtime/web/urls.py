"""Reads a URL once, so that the host that is checked is the host that is called."""

import re
from dataclasses import dataclass, field
from urllib.parse import quote, unquote, urlsplit

from runtime.network.hosts import canonical_host

DEFAULT_PORTS = {"http": 80, "https": 443}
NO_SCHEME = "does not start with https:// or http://"

_KEPT = "!$&'()*+,/:;=?@[]%"
_LONE_PERCENT = re.compile(r"%(?![0-9A-Fa-f]{2})")


@dataclass(frozen=True)
class Url:
    scheme: str
    host: str
    port: int
    path: str = field(repr=False)
    query: str = field(repr=False)
    login: str | None = field(repr=False)
    """The "user:password" before the host."""

    @property
    def origin(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{self.scheme}://{host}" + ("" if self.port == DEFAULT_PORTS[self.scheme] else f":{self.port}")

    @property
    def encoded(self) -> str:
        return self.origin + self.path + (f"?{self.query}" if self.query else "")


def parse_url(text: str) -> Url:
    """Raises ValueError with a clause that quotes nothing, since the text may hold a secret."""
    if not has_scheme(text):
        raise ValueError(NO_SCHEME)
    try:
        parts = urlsplit(text.strip())
        host = canonical_host(parts.hostname or "")
        port = DEFAULT_PORTS[parts.scheme] if parts.port is None else parts.port
    except ValueError:
        raise ValueError("has no valid host and port") from None
    login = None if parts.username is None else unquote(f"{parts.username}:{parts.password or ''}")
    try:
        return Url(parts.scheme, host, port, _escaped(parts.path) or "/", _escaped(parts.query), login)
    except UnicodeEncodeError:
        raise ValueError("holds broken Unicode") from None


def has_scheme(text: str) -> bool:
    return text.lstrip().lower().startswith(("http://", "https://"))


def _escaped(part: str) -> str:
    """Encodes what a URL cannot hold, and decodes nothing: to a server, `%3D` and `=` may differ."""
    return quote(_LONE_PERCENT.sub("%25", part), safe=_KEPT)
