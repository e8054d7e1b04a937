"""Builds a mail from texts that may come from any cell. Each stays text: none can add a header, or be decoded."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from email.header import Header
from email.headerregistry import Address
from email.message import EmailMessage
from email.policy import Policy

_BREAKS = re.compile(r"\s*[\x00-\x1f\x7f-\x9f\u2028\u2029][\s\x00-\x1f\x7f-\x9f]*")
# Python decodes what begins like this in any header that it is given, even into line breaks.
_ENCODED_WORD = "=?"
# Beyond this a word cannot be folded, so it is encoded in parts.
_LONGEST_WORD = 60


@dataclass(frozen=True)
class Attachment:
    name: str
    type: str
    content: bytes


class _Subject(str):
    """One that is ready to be written. `email` leaves a value with a `name` and a `fold` as it is."""

    name = "Subject"

    def fold(self, *, policy: Policy) -> str:
        return f"{self.name}: {self}\n".replace("\n", policy.linesep)


def one_line(text: str) -> str:
    return _BREAKS.sub(" ", _encodable(text)).strip()


def shown(address: Address) -> str:
    return f"{address.display_name} <{address.addr_spec}>" if address.display_name else address.addr_spec


def build(
    message_id: str,
    to: Sequence[Address],
    cc: Sequence[Address],
    subject: str,
    body: str,
    attachments: Sequence[Attachment],
) -> EmailMessage:
    message = EmailMessage()
    message["To"], message["Cc"], message["Message-ID"] = to, cc, message_id
    message["Subject"] = _Subject(_words(one_line(subject)))
    message.set_content(_encodable(body), cte="quoted-printable")
    for each in attachments:
        main, sub = each.type.split("/")
        if main in ("multipart", "message"):
            # These may not be in base64, and their bytes could end the part.
            main, sub = "application", "octet-stream"
        message.add_attachment(each.content, main, sub, filename=one_line(each.name).replace(_ENCODED_WORD, "=_"))
    return message


def _words(subject: str) -> str:
    return Header(subject, "us-ascii" if _is_plain(subject) else "utf-8", header_name="Subject").encode()


def _is_plain(text: str) -> bool:
    return text.isascii() and _ENCODED_WORD not in text and all(len(word) <= _LONGEST_WORD for word in text.split())


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()
