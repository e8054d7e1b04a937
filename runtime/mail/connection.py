"""Which server takes a workspace's mail, and on what terms."""

import os
from dataclasses import dataclass, field
from email.headerregistry import Address
from ipaddress import ip_address
from typing import Literal, cast

from runtime.mail.addresses import AddressError, one_address
from runtime.network.hosts import canonical_host

Security = Literal["starttls", "tls", "none"]

USUAL_PORTS: dict[Security, int] = {"starttls": 587, "tls": 465, "none": 25}
# What Microsoft 365 takes from one mailbox.
MESSAGES_PER_MINUTE = 30
MOST_PER_MINUTE, HIGHEST_PORT, LONGEST_HOST = 1_000_000, 65_535, 253
PREFIX = "LOOPSTUDIO_SMTP_"
NO_CONNECTION = "This workspace has no mail server. Add one under Mail on the Connections page."


@dataclass(frozen=True)
class MailConnection:
    host: str
    port: int
    security: Security
    sender: str
    user: str = ""
    """Empty for a server that asks for no login."""
    password: str = field(default="", repr=False)
    messages_per_minute: int = MESSAGES_PER_MINUTE
    from_environment: bool = False
    """The operator chose it, so its address may be a private one."""
    defect: str | None = None
    """Why whoever supplied the connection knows that it cannot be used, as a sentence."""

    @property
    def account(self) -> tuple[str, int, str]:
        """What a pace belongs to."""
        return self.host, self.port, self.user

    @property
    def sender_address(self) -> Address:
        return one_address(self.sender)

    def fault(self) -> str | None:
        """Why no mail can be sent at all."""
        if self.defect:
            return self.defect
        for name, fault in self.faults().items():
            setting = PREFIX + name.upper() if self.from_environment else f"The mail connection's {name}"
            return f"{setting} is wrong. {fault}"
        return None

    def faults(self) -> dict[str, str]:
        """What is wrong with each setting, by its name."""
        faults = {}
        if not self.host or self.host != host_named(self.host):
            faults["host"] = "Write only the server's name, like smtp.example.com, without smtp:// or a port."
        elif self.security == "none" and not _is_this_machine(self.host):
            faults["security"] = "Mail goes unencrypted only to a relay on the studio's own machine, such as localhost."
        if self.security == "none" and self.user:
            faults["security"] = "A password is never sent unencrypted. Choose STARTTLS or TLS, or leave out the login."
        for name, text in {"user": self.user, "password": self.password}.items():
            if not text.replace("\xa0", " ").isprintable():
                faults[name] = "It holds a line break or an invisible character. Copy it again."
        if bool(self.user) != bool(self.password):
            faults["password" if self.user else "user"] = "Give both a user name and a password, or neither."
        try:
            one_address(self.sender)
        except AddressError as error:
            faults["sender"] = str(error) if self.sender else "Give the address that the mail comes from."
        return faults


def host_named(written: str) -> str:
    """In its one spelling. Empty if it is no host."""
    try:
        return canonical_host(written) if len(written) <= LONGEST_HOST else ""
    except ValueError:
        return ""


def usual_security(port: int | None) -> Security:
    return "tls" if port == USUAL_PORTS["tls"] else "starttls"


def usual_sender(user: str) -> str:
    return user if "@" in user else ""


def _is_this_machine(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def environment_mail() -> MailConnection | None:
    def given(name: str) -> str:
        return os.environ.get(PREFIX + name, "").strip()

    def number(name: str, highest: int) -> int | None:
        written = given(name)
        if written.isdecimal() and len(written) < 10 and 1 <= int(written) <= highest:
            return int(written)
        if written:
            defects.append(f"{PREFIX}{name} must be a number from 1 to {highest:,}.")
        return None

    if not given("HOST"):
        return None
    defects: list[str] = []
    port = number("PORT", HIGHEST_PORT)
    security = cast(Security, given("SECURITY").lower() or usual_security(port))
    if security not in USUAL_PORTS:
        security = "starttls"
        defects.append(f"{PREFIX}SECURITY must be starttls, tls or none.")
    port = port or USUAL_PORTS[security]
    pace = number("MESSAGES_PER_MINUTE", MOST_PER_MINUTE) or MESSAGES_PER_MINUTE
    user, password = given("USER"), os.environ.get(PREFIX + "PASSWORD", "")
    sender = given("SENDER") or usual_sender(user)
    # What is wrong with a host may be that it is a URL with a password, so it is not kept.
    host, defect = host_named(given("HOST")), next(iter(defects), None)
    return MailConnection(host, port, security, sender, user, password, pace, from_environment=True, defect=defect)
