"""Checking and changing where a notification goes."""

import os
import socket
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from django.utils import timezone

from graph.values import quote
from runtime.network.addresses import ALLOW_VARIABLE, AddressRule
from runtime.web.urls import Url, parse_url
from studio.encryption import KeyFileError, decrypt, encrypt
from studio.notifications.formats import format_for
from studio.notifications.models import Format, Notice, Notification
from studio.notifications.outbox import give_up


def url_fault(text: str) -> str | None:
    """It may wait for a name server. A name that is not found passes, since each attempt checks again."""
    try:
        url = parse_url(text)
    except ValueError as error:
        return f"The address {error}."
    if _is_private(url):
        advice = f"To allow it, add it to {ALLOW_VARIABLE} where the studio starts."
        return f"The host {quote(url.host)} has a private address, which notices may not go to. {advice}"
    return None


def _is_private(url: Url) -> bool:
    rule = AddressRule(os.environ.get(ALLOW_VARIABLE, ""))
    if rule.trusts(url.host, url.port):
        return False
    try:
        found = socket.getaddrinfo(url.host, url.port, type=socket.SOCK_STREAM)
    except OSError:
        return False
    return not any(rule.admits(str(address[0]), url.port) for *_, address in found)


def opened(token: str) -> str | None:
    with suppress(KeyFileError):
        return decrypt(token)
    return None


def change(notification: Notification, form: Mapping[str, Any]) -> None:
    """Saves a checked form. What is still to be sent follows a new URL, and goes to nobody who was taken off."""
    notification.on = form.get("on", notification.on)
    pending = Notice.pending().filter(notification=notification.pk)
    if "url" in form:
        host = parse_url(form["url"]).host
        if host != notification.host:
            notification.host, notification.format = host, format_for(host)
        notification.addresses = [encrypt(form["url"])]
        pending.update(address=notification.addresses[0])
        pending.filter(sender="").update(due_at=timezone.now())
    if "to" in form:
        notification.format, notification.addresses = Format.MAIL, _encrypted(form["to"], notification.addresses)
        give_up(pending.exclude(address__in=notification.addresses), "The address was taken off first.")
    notification.format = form.get("format", notification.format)
    notification.save()


def _encrypted(addresses: Sequence[str], before: Sequence[str]) -> list[str]:
    """An address that stays keeps its token, by which its notices are known."""
    tokens = {opened(token): token for token in before}
    return [tokens.get(address) or encrypt(address) for address in addresses]
