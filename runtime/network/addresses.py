"""Which addresses a step may connect to. Nothing here connects or resolves."""

import re
from contextlib import suppress
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

from runtime.network.hosts import canonical_host

ALLOW_VARIABLE = "LOOPSTUDIO_HTTP_ALLOW"

_GLOBAL_UNICAST = IPv6Network("2000::/3")
_NAT64 = IPv6Network("64:ff9b::/96")
# Some Python versions call the first global. The second is how Azure's machines reach their own platform.
_ALSO_PRIVATE = (IPv4Network("192.0.0.0/24"), IPv4Network("168.63.129.16/32"))
_WITH_PORT = re.compile(r"(\[.*\]|[^:]*):([0-9]{1,5})")


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv4Address):
        return address.is_global and not address.is_multicast and not any(address in each for each in _ALSO_PRIVATE)
    if address in _NAT64:
        return is_public(IPv4Address(address.packed[-4:]))
    if carried := address.ipv4_mapped or address.sixtofour:
        return is_public(carried)
    return address in _GLOBAL_UNICAST and address.is_global and not address.teredo


class AddressRule:
    """Public addresses, and the names, addresses and networks in a comma-separated list, each with or without port."""

    def __init__(self, allowed: str) -> None:
        self._names: set[tuple[str, int | None]] = set()
        self._networks: list[tuple[IPv4Network | IPv6Network, int | None]] = []
        for entry in allowed.split(","):
            # An entry that cannot be read allows nothing, and the refusal then says what to write.
            with suppress(ValueError):
                self._add(entry.strip())

    def _add(self, entry: str) -> None:
        with_port = _WITH_PORT.fullmatch(entry)
        written, port = (with_port[1], int(with_port[2])) if with_port else (entry, None)
        host = written if "/" in written else canonical_host(written)
        try:
            self._networks.append((ip_network(host, strict=False), port))
        except ValueError:
            self._names.add((host, port))

    def trusts(self, host: str, port: int) -> bool:
        """Whether the name is allowed, whatever it resolves to."""
        return (host, None) in self._names or (host, port) in self._names

    def admits(self, resolved: str, port: int) -> bool:
        address = ip_address(resolved)
        if isinstance(address, IPv6Address):
            address = address.ipv4_mapped or address
        return is_public(address) or any(address in network and at in (None, port) for network, at in self._networks)
