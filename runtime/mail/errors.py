"""Why a mail did not go, and what a server's refusal means for the other mails."""

import re
from typing import Literal

Stage = Literal["connection", "login", "sender", "recipient", "message"]

# RFC 3463's code at the start of a reply, or a provider's words where its code says too little.
_QUOTA = re.compile(r"^5\.4\.5\b|SubmissionQuotaExceeded|daily (\w+ ){1,3}(quota|limit) exceeded", re.IGNORECASE)
# Postfix names a refused sender only in its reply to a recipient, and Exchange only after the message.
_SENDER = re.compile(r"^5\.(1\.[78]|7\.60)\b|sender address rejected|\bSendAsDenied", re.IGNORECASE)
_TOO_LARGE = re.compile(r"^5\.(3\.4|2\.3)\b")
CLOSING, LOGIN_NEEDED, TOO_MUCH_DATA = 421, 530, 552


class MailError(Exception):
    """Its text is a sentence for the user, and holds no password. Nothing was sent, unless it is `OutcomeUnknown`.

    `cause` is a few words without any item's data.
    """

    def __init__(self, message: str, cause: str) -> None:
        super().__init__(message)
        self.cause = cause


class Unusable(MailError):
    """No mail will go until a person has acted: the login, the sender, the certificate or a daily quota."""


class Refused(MailError):
    """This recipient or this message will never be taken. Others may be."""


class TryLater(MailError):
    """The same mail may be taken later."""


class ServerDown(TryLater):
    """For now the server cannot be reached, or takes no mail at all."""


class OutcomeUnknown(MailError):
    """The whole mail went and no answer came, so sending it again may deliver it twice."""


def refusal(stage: Stage, code: int, words: str, address: str = "") -> MailError:
    """What a reply other than the expected one means. `address` is the sender or the recipient that it answers."""
    said, subject = f"It said: {code} {words}".rstrip(), f"the {stage} {address}".rstrip()
    if _QUOTA.search(words):
        return Unusable(f"The mail account has reached its sending limit. {said}", "the sending limit is reached")
    if code // 100 != 5:
        if code != CLOSING and stage in ("recipient", "message"):
            return TryLater(f"The mail server cannot take {subject} for now. {said}", f"the {stage} was deferred")
        return ServerDown(f"The mail server takes no mail for now. {said}", "the mail server takes no mail for now")
    if stage in ("connection", "login"):
        return Unusable(f"The mail server refused {subject}. {said}", f"the {stage} was refused")
    if code == LOGIN_NEEDED:
        return Unusable(f"The mail server asks for a login or for encryption. {said}", "a login is needed")
    if _TOO_LARGE.search(words) or (code == TOO_MUCH_DATA and stage == "sender"):
        return Refused(f"The mail is too large for the mail server. {said}", "the mail is too large")
    if stage == "sender" or _SENDER.search(words):
        sender = subject if stage == "sender" else "the sender"
        return Unusable(f"The mail server refused {sender}. {said}", "the sender was refused")
    return Refused(f"The mail server refused {subject}. {said}", f"the {stage} was refused")
