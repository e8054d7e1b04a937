"""A message as the bytes that a mail server is given."""

import copy
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from email import policy
from email.errors import MessageError
from email.generator import BytesGenerator
from email.header import Header
from email.headerregistry import Address, AddressHeader
from email.message import EmailMessage
from email.utils import formatdate, make_msgid

from runtime.mail.errors import Refused

_UNFOLDED_BREAK = re.compile(rb"(?:\r\n|\r(?!\n)|\n)(?![ \t])")


@dataclass(frozen=True)
class Outgoing:
    sender: str
    recipients: tuple[str, ...]
    size: int
    """As RFC 1870 counts it, without the doubled dots."""
    data: bytes
    """With each line's leading dot doubled, and without the final dot."""
    needs_utf8: bool
    """An address has letters beyond ASCII, so the headers are in UTF-8."""


def outgoing(message: EmailMessage, sender: Address, recipients: Sequence[Address]) -> Outgoing:
    """Bodies are always in 7 bits, so that no server on the way needs 8BITMIME or has to encode them anew."""
    message = copy.copy(message)
    # Deleting also gives the copy a list of headers of its own.
    del message["Bcc"]
    usual = {"From": sender, "Date": formatdate(usegmt=True), "Message-ID": make_msgid(domain=sender.domain)}
    for name, value in usual.items():
        if name not in message:
            message[name] = value
    named = {name: value.addresses for name, value in message.raw_items() if isinstance(value, AddressHeader)}
    everyone = [sender, *recipients, *(address for addresses in named.values() for address in addresses)]
    needs_utf8 = not all(address.addr_spec.isascii() for address in everyone)
    for name, addresses in named.items():
        del message[name]
        if addresses:
            message.set_raw(name, ",\n ".join(map(_written, addresses)))
    content = _flattened(message, policy.SMTP.clone(cte_type="7bit", utf8=needs_utf8, refold_source="none"))
    data = (b"\n" + content).replace(b"\n.", b"\n..")[1:]
    distinct = tuple(dict.fromkeys(address.addr_spec for address in recipients))
    return Outgoing(sender.addr_spec, distinct, len(content), data, needs_utf8)


def _written(address: Address) -> str:
    """Where the standard library folds a long name it may drop the quotes, and a comma then begins another address."""
    if address.display_name.isascii() and "=?" not in address.display_name:
        return str(address)
    return f"{Header(address.display_name, 'utf-8', header_name='Reply-To').encode()}\n <{address.addr_spec}>"


def _flattened(message: EmailMessage, rules: "policy.EmailPolicy[EmailMessage]") -> bytes:
    broken = Refused("A header of the mail holds a line break.", "a line break in a header")
    written = io.BytesIO()
    try:
        # An encoded word in a header's text is decoded, and older Pythons write a line break from it as it is.
        headers = (rules.fold_binary(name, value) for part in message.walk() for name, value in part.raw_items())
        if any(_UNFOLDED_BREAK.search(header.removesuffix(b"\r\n")) for header in headers):
            raise broken
        BytesGenerator(written, policy=rules).flatten(message)
    except MessageError:
        raise broken from None
    except UnicodeError:
        raise Refused("The mail holds text that cannot be encoded.", "text that cannot be encoded") from None
    content = written.getvalue().replace(b"\r\n", b"\n").replace(b"\r", b"\n").replace(b"\n", b"\r\n")
    return content if content.endswith(b"\r\n") else content + b"\r\n"
