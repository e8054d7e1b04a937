"""Private addresses. Only the tests' own loopback servers are called; other ranges are put to the rule alone."""

import pytest

from runtime.network.addresses import AddressRule
from tests.runtime.web_runs import call
from tests.web_service import redirect

ALLOW = "LOOPSTUDIO_HTTP_ALLOW"
PRIVATE = """
    0.0.0.0 10.1.2.3 100.64.0.1 127.8.8.8 168.63.129.16 169.254.169.254 172.16.0.1 192.0.0.192 192.168.1.1 198.18.0.1
    224.0.0.1 255.255.255.255 :: ::1 ::10.0.0.1 ::ffff:10.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1 2001::1 2002:a00:1::1
    fc00::1 fe80::1%eth0 fec0::1 ff02::1
"""
PUBLIC = "8.8.8.8 172.32.0.1 ::ffff:8.8.8.8 64:ff9b::8.8.8.8 2606:4700::1111"


def test_the_rule_admits_public_addresses_only():
    rule = AddressRule("")
    assert [address for address in (PRIVATE + PUBLIC).split() if rule.admits(address, 80)] == PUBLIC.split()


def test_the_list_allows_names_addresses_and_networks_each_with_or_without_a_port():
    rule = AddressRule(" CRM.internal. , wiki:8080,10.1.0.0/16,[fc00::1]:81,fc00::2,10.2.0.1:82,*,http://x,")
    assert rule.trusts("crm.internal", 1) and rule.trusts("wiki", 8080)
    assert not any(rule.trusts(*place) for place in [("wiki", 80), ("a.crm.internal", 1), ("x", 80)])
    assert all(rule.admits(*place) for place in [("::ffff:10.1.2.3", 1), ("fc00::1", 81), ("fc00::2", 1)])
    assert not any(rule.admits(*place) for place in [("10.2.0.1", 80), ("fc00::1", 80), ("10.3.0.1", 82)])


@pytest.mark.parametrize("host", ["127.0.0.1", "127.1", "2130706433", "0x7f.0.0.01", "[::ffff:127.0.0.1]", "①27.0.0.1"])
async def test_loopback_is_refused_however_it_is_spelled(service, monkeypatch, host):
    monkeypatch.delenv(ALLOW)
    record = await call(f"http://{host}:{service.server_port}/", max_retries=1)
    assert ALLOW in record.error and len(record.attempts) == 1 and service.requests == []


@pytest.mark.parametrize("allowed, calls", [("other.test", 0), ("service.test", 1), ("127.0.0.1", 1)])
async def test_a_name_is_judged_by_its_address_unless_it_is_allowed(
    service, named_service, monkeypatch, allowed, calls
):
    monkeypatch.setenv(ALLOW, allowed)
    record = await call(named_service)
    assert (len(service.requests), ALLOW in str(record.error)) == (calls, not calls)


async def test_an_allowed_service_cannot_redirect_to_one_that_is_not(service, other, named_service, monkeypatch):
    monkeypatch.setenv(ALLOW, "service.test")
    service.script(redirect(other.url))
    assert ALLOW in (await call(named_service)).error
    assert len(service.requests) == 1 and other.requests == []


async def test_a_proxy_in_the_environment_is_not_used(service, other, monkeypatch):
    for name in ("http_proxy", "HTTP_PROXY", "all_proxy"):
        monkeypatch.setenv(name, other.url)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    await call(service.url)
    assert len(service.requests) == 1 and other.requests == []
