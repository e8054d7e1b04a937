"""A saved mail as its texts and its attachments."""

from collections.abc import Iterator
from email import message_from_bytes, policy
from email.message import EmailMessage
from typing import Any

from w3lib.encoding import html_to_unicode

from runtime.documents.file import DocumentError, File
from runtime.documents.images import is_content
from runtime.documents.markup import markdown_of, pictures_in

_HEADERS = ("From", "To", "Cc", "Date", "Subject")
_BODIES = ("text/html", "text/plain")
_SIGNATURES = ("application/pkcs7-signature", "application/x-pkcs7-signature", "application/pgp-signature")


def email_parts(file: File) -> list[str | File]:
    message = message_from_bytes(file.read().removeprefix(b"\xef\xbb\xbf"), policy=policy.default)
    if not message.keys():
        raise DocumentError("It is damaged, or is no mail. Save it again as .eml.")
    return list(_mail(message))


def _mail(message: EmailMessage) -> Iterator[str | File]:
    lines = "\n".join(f"{name}: {message[name]}" for name in _HEADERS if name in message)
    # Bytes beyond ASCII that a header holds unencoded come as surrogates.
    yield lines.encode(errors="surrogateescape").decode(errors="replace")
    yield from _parts(message)


def _parts(part: Any) -> Iterator[str | File]:
    type = part.get_content_type()
    if type == "multipart/alternative":
        # The last is the richest, and keeps tables.
        bodies = [each for each in part.iter_parts() if each.is_multipart() or each.get_content_type() in _BODIES]
        yield from next((found for each in reversed(bodies) if any(found := list(_parts(each)))), [])
    elif part.is_multipart():
        for each in part.get_payload():
            yield from _mail(each) if type == "message/rfc822" else _parts(each)
    elif type in _BODIES and not part.is_attachment():
        _, text = html_to_unicode(part.get("Content-Type"), part.get_payload(decode=True))
        yield markdown_of(text) if type == "text/html" else text.replace("\r\n", "\n").strip()
        yield from pictures_in(text) if type == "text/html" else ()
    elif type not in _SIGNATURES:
        content = part.get_payload(decode=True)
        if part.get_content_charset() and type != "text/html" and type.startswith("text/"):
            content = html_to_unicode(part.get("Content-Type"), content)[1].encode()
        file = File(part.get_filename() or "without a name", content, type)
        # A signature's logo is in the body. What the sender attached always counts.
        is_in_body = type.startswith("image/") and not part.is_attachment()
        if not is_in_body or is_content(file, if_unreadable=True):
            yield file
