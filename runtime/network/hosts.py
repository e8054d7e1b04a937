"""One spelling for each host, so that rules about hosts can compare text."""

import re
import socket
from contextlib import suppress
from ipaddress import IPv6Address

_NAME = re.compile(r"[a-z0-9_-]{1,63}(\.[a-z0-9_-]{1,63})*")
ANY_HOST, ANY_SUBDOMAIN = "*", "*."


def canonical_host(written: str) -> str:
    """Raises ValueError for what is neither a host's name nor its address."""
    if ":" in written:
        return str(IPv6Address(written.removeprefix("[").removesuffix("]")))
    if not written.isascii():
        # The standard library knows only the 2003 rules, by which "faß.de" is another domain.
        from yarl import URL

        written = URL.build(host=written).raw_host or ""
    host = written.lower().removesuffix(".")
    if not _NAME.fullmatch(host):
        raise ValueError("not a host")
    with suppress(OSError):
        # The system reads "127.1", "0x7f.0.0.1" and "2130706433" as addresses too.
        return socket.inet_ntoa(socket.inet_aton(host))
    return host


def canonical_pattern(written: str) -> str:
    """A host, `*.` and a domain, or `*`. Raises ValueError for anything else."""
    if written == ANY_HOST:
        return written
    prefix = ANY_SUBDOMAIN if written.startswith(ANY_SUBDOMAIN) else ""
    return prefix + canonical_host(written.removeprefix(prefix))


def covers(pattern: str, host: str) -> bool:
    return host.endswith(pattern.removeprefix("*")) if pattern.startswith(ANY_HOST) else host == pattern
