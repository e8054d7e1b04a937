"""Sends a mail through the workspace's connection. A trial only shows it, or sends it to the person trying."""

import asyncio
import re
from collections.abc import Collection, Iterator, Sequence
from email.headerregistry import Address
from email.message import EmailMessage
from pathlib import Path
from typing import Annotated, Any
from weakref import WeakKeyDictionary

from pydantic import WithJsonSchema

from graph.files import FILE_KEY, by_content, is_file, without_whole_documents
from graph.kinds import KindInfo, setting
from graph.templates import TemplateError, compile_recipients
from graph.templates.recipients import Recipient, written_out
from graph.values import as_text, describe, quote
from runtime.calls.handovers import Doubt
from runtime.calls.results import Sort
from runtime.context import Attempt
from runtime.control import Control
from runtime.errors import Halt, StepError
from runtime.files import Files
from runtime.mail.addresses import AddressError, one_address
from runtime.mail.connection import NO_CONNECTION, MailConnection
from runtime.mail.errors import MailError, OutcomeUnknown, ServerDown, TryLater, Unusable
from runtime.mail.message import Attachment, build, one_line, shown
from runtime.network.pace import Limits
from runtime.network.pacer import pacer_for
from runtime.services import Services
from runtime.step import AtMostOnce
from runtime.usage import Caps
from runtime.web.bodies import checked_type

MOST_RECIPIENTS, MOST_ATTACHMENTS, MOST_ATTACHED_BYTES = 50, 100, 25_000_000
LONGEST_SUBJECT, LONGEST_NAME = 1000, 200
SENT, IN_OTHER_WORDS, ONLY_SHOWN = "sent", "sent earlier in other words", "only shown"
MAY_HAVE_GONE, MAY_BE_A_REPEAT = "the mail may have been sent", "the mail may be a repeat"
DOUBTS: dict[Doubt, str] = {
    "no answer": "It was handed to the mail server, whose answer never came.",
    "like a row that left": "The address has had a mail like it, for a row that has left and may be this one.",
    "in place of a row that left": "The address has had another mail, for a row that has left and may be this one.",
    "approved anew": "These words were approved, but the row has been mailed in others.",
    "changed back": "The row has had this very mail, and another since.",
    "no answer for a row that left": "The address may have had a mail for a row that has left and may be this one. "
    "The server never answered it.",
    "may be news": "The row has been mailed in other words, and these may or may not hold new facts.",
    "another step": "The row has been mailed in other words, by a step that this one may have replaced.",
}
MOST_NAMED = 5

Recipients = Annotated[Any, WithJsonSchema({"type": "string"})]

# A run and its children hand over one mail at a time, so a crash leaves at most one in doubt.
_turns: WeakKeyDictionary[Control, asyncio.Lock] = WeakKeyDictionary()


def reason(doubt: Doubt, differing: Sequence[str]) -> str:
    """Why a person decides, and what would spare them the question."""
    names = [name for name in differing if name]
    listed = ", ".join(map(quote, names[:MOST_NAMED])) + " and more" * (len(names) > MOST_NAMED)
    if doubt.endswith("a row that left"):
        advice = "Give the loop a key, the column that names a row, to tell them apart."
        return f"{DOUBTS[doubt]} The two differ in {listed}. {advice}" if names else DOUBTS[doubt]
    return f"{DOUBTS[doubt]} What has changed: {listed}." if names else DOUBTS[doubt]


class Email(AtMostOnce):
    info = KindInfo(
        name="email",
        title="Send email",
        description="Send a mail, once for each row. A trial only shows it.",
        group="Do",
        icon="mail",
        color="cyan",
        initial={"to": "", "subject": "", "body": ""},
        summary="to",
        words="mail e-mail smtp message",
    )
    default_retries = 3
    default_timeout = 120

    to: Recipients = setting(
        "To",
        fill="recipients",
        widget="line",
        description="Put commas between recipients. An inserted value must be one address.",
    )
    cc: Recipients | None = setting("Cc", None, fill="recipients", widget="line", advanced=True)
    subject: str = setting("Subject", "", fill="text", widget="line")
    body: str = setting("Body", "", fill="text", widget="text", description="Plain text.")
    attachments: Any = setting(
        "Attachments",
        None,
        fill="value",
        widget="files",
        advanced=True,
        description="A file or a list of files, of up to 25 MB in all.",
    )

    def faults(self) -> Iterator[str]:
        for name, written in ("to", self.to), ("cc", self.cc or ""):
            if not isinstance(written, str | list):
                yield f"{quote(name)} is an address, or several with commas between them."
                continue
            try:
                typed = written_out(written)
                _addresses(name, typed)
                if name == "to" and not typed and compile_recipients(written).constant:
                    yield '"to" is empty. Write an address, or insert the column that holds one.'
            except StepError as error:
                yield str(error)
            except TemplateError:
                # Compiling the node reports it.
                continue
        if not (self.subject.strip() or self.body.strip()):
            yield 'the mail has neither a "subject" nor a "body".'
        if "{{" not in as_text(self.attachments) and not all(map(is_file, self._attached())):
            yield '"attachments" takes a file of an item or of a step, such as {{ item.file }}, not a name or a path.'

    def output_schema(self) -> Any:
        texts = ("status", "from", "to", "cc", "subject", "body", "message_id")
        return {"properties": {name: {"type": "string"} for name in texts} | {"attachments": {"type": "array"}}}

    def obstacle(self, services: Services, caps: Caps) -> str | None:
        if services.trial and not services.trial.mail_to:
            return None
        return services.mail.fault() if services.mail else NO_CONNECTION

    def fingerprint(self, services: Services) -> Any:
        """A child run that a trial has made must not pass for one that has sent its mail."""
        return [by_content(super().fingerprint(services)), *([services.trial.fingerprint] if services.trial else [])]

    async def request(self, attempt: Attempt) -> tuple[Sort, Any]:
        services = attempt.services
        mail = self._as_output(services, None)
        if services.trial and not services.trial.mail_to:
            return Sort.ANSWER, mail
        texts = (" ".join(mail[name].split()) for name in ("subject", "body"))
        return Sort.EFFECT, [*texts, by_content(mail["attachments"])]

    def addressees(self) -> tuple[list[str], list[str]]:
        to, cc = (sorted(map(_known_as, each)) for each in self._recipients())
        return to, cc

    def without(self, addressees: Collection[str]) -> "Email":
        to, cc = ([it for it in each or () if _known_as(_address(it)) not in addressees] for each in (self.to, self.cc))
        return self.model_copy(update={"to": to, "cc": cc} if to else {"to": cc, "cc": []})

    def output(self, services: Services, idempotency_key: str) -> dict[str, Any]:
        """A dry run may have no connection."""
        domain = services.mail.sender_address.domain if services.mail else ""
        return self._as_output(services, f"<{idempotency_key}@{domain}>")

    def in_other_words(self, output: Any) -> Any:
        return output | {"status": IN_OTHER_WORDS}

    def doubt(
        self, doubt: Doubt, output: Any, error: StepError | None = None, *, differing: Sequence[str] = ()
    ) -> StepError:
        to, message_id = output["to"], output["message_id"]
        if doubt != "no answer":
            why = reason(doubt, differing)
            message = f"The mail to {to} was not sent. {why} Say whether to send {message_id} when you retry."
            return StepError(message, cause=MAY_BE_A_REPEAT, retry=False)
        message = (
            f"The mail to {to} may have been sent, so it is not sent again. {error or DOUBTS[doubt]} "
            f"Look for its Message-ID, {message_id}, and say whether it has arrived when you retry."
        )
        return StepError(message, cause=MAY_HAVE_GONE, retry=False)

    async def run(self, attempt: Attempt) -> Any:
        services, files = attempt.services, self._files()
        contents = await _contents(files, attempt.files)
        if services.trial and not services.trial.mail_to:
            return self._as_output(services, None)
        if fault := self.obstacle(services, attempt.caps):
            raise Halt(fault)
        assert services.mail
        to, cc = ([one_address(services.trial.mail_to)], []) if services.trial else self._recipients()
        output = self.output(services, attempt.idempotency_key)

        def message() -> EmailMessage:
            attached = [_attachment(*each) for each in zip(files, contents, strict=True)]
            return build(output["message_id"], to, cc, self.subject, self.body, attached)

        async with _turns.setdefault(attempt.control, asyncio.Lock()):
            attempt.control.check()
            await _send(attempt, services.mail, await asyncio.to_thread(message), [*to, *cc], output)
        return output

    def _as_output(self, services: Services, message_id: str | None) -> dict[str, Any]:
        """Raises StepError for a mail that cannot be sent, so that a trial and a dry run find that out too."""
        (to, cc), subject, files, trial = self._recipients(), one_line(self.subject), self._files(), services.trial
        if len(subject) > LONGEST_SUBJECT:
            message = f"The subject has {len(subject):,} characters, and may have {LONGEST_SUBJECT:,}."
            raise StepError(message, cause="the subject is too long", retry=False)
        if not (subject or self.body.strip() or files):
            raise StepError("Once filled in, the mail is empty.", cause="the mail is empty", retry=False)
        if f'"{FILE_KEY}"' in without_whole_documents(self.subject + self.body):
            message = "There is a file in the mail's text, which would show only its name and size. Attach it instead."
            raise StepError(message, cause="a file is where only text can be sent", retry=False)
        return {
            "status": (f"sent only to {trial.mail_to}" if trial.mail_to else ONLY_SHOWN) if trial else SENT,
            "from": services.mail.sender if services.mail else "",
            "to": ", ".join(map(shown, to)),
            "cc": ", ".join(map(shown, cc)),
            "subject": subject,
            "body": self.body,
            "message_id": message_id,
            "attachments": files,
        }

    def _recipients(self) -> tuple[list[Address], list[Address]]:
        if (count := len(self.to) + len(self.cc or ())) > MOST_RECIPIENTS:
            message = f"The mail has {count:,} recipients, and may have {MOST_RECIPIENTS}. Send one for each in a loop."
            raise StepError(message, cause="too many recipients", retry=False)
        to = _addresses("to", self.to)
        if not to:
            raise StepError('"to" is empty, so there is nobody to send it to.', cause="no address", retry=False)
        cc = (each for key, each in _addresses("cc", self.cc or []).items() if key not in to)
        return list(to.values()), list(cc)

    def _attached(self) -> list[Any]:
        """A list may hold lists, so that two expressions can be joined. An empty cell attaches nothing."""
        entries = self.attachments if isinstance(self.attachments, list) else [self.attachments]
        flat = (each for entry in entries for each in (entry if isinstance(entry, list) else [entry]))
        return [each for each in flat if each not in (None, "")]

    def _files(self) -> list[dict[str, Any]]:
        files = self._attached()
        for each in files:
            if not is_file(each):
                message = f'"attachments" takes files, such as {{{{ item.file }}}}, but was given {describe(each)}.'
                raise StepError(message, cause="the attachment is no file", retry=False)
            _file_name(each)
        if len(files) > MOST_ATTACHMENTS:
            message = f"The mail has {len(files):,} attachments, and may have {MOST_ATTACHMENTS}."
            raise StepError(message, cause="too many attachments", retry=False)
        return files


def _addresses(setting: str, recipients: list[Recipient]) -> dict[str, Address]:
    """Each of them once."""
    try:
        return {_known_as(each): each for each in map(_address, recipients)}
    except AddressError as error:
        raise StepError(
            f"{quote(setting)} has a wrong address. {error}", cause="a wrong address", retry=False
        ) from None


def _known_as(address: Address) -> str:
    return address.addr_spec.lower()


def _address(recipient: Recipient) -> Address:
    if isinstance(recipient, str):
        found = one_address(recipient)
        name = found.display_name
    else:
        found, name = one_address(text := recipient["address"]), recipient["name"]
        if re.search(r"[<(\s]", text):
            raise AddressError(f"{quote(text)} is more than an address.")
    return Address(_name(name), found.username, found.domain)


def _name(text: str) -> str:
    if len(name := one_line(text)) > LONGEST_NAME:
        message = f"The name {quote(name)} is longer than {LONGEST_NAME} characters."
        raise StepError(message, cause="a name is too long", retry=False)
    return name


def _file_name(file: dict[str, Any]) -> str:
    return _name(re.split(r"[/\\]", as_text(file.get("name")))[-1]) or "file"


async def _contents(files: list[dict[str, Any]], store: Files) -> list[bytes | Path]:
    """Their sizes are measured, since a step can write any into a file's value."""
    contents, size = [], 0
    for file in files:
        contents.append(content := await store.content(file))
        size += len(content) if isinstance(content, bytes) else (await asyncio.to_thread(content.stat)).st_size
        if size > MOST_ATTACHED_BYTES:
            message = f"The attachments are larger than {MOST_ATTACHED_BYTES // 10**6} MB, the most that a mail takes."
            raise StepError(message, cause="the attachments are too large", retry=False)
    return contents


def _attachment(file: dict[str, Any], content: bytes | Path) -> Attachment:
    name = _file_name(file)
    if type(page := file.get("page")) is int:
        name = f"{Path(name).stem} page {page}{Path(name).suffix}"
    media_type = checked_type(as_text(file.get("type"))) or "application/octet-stream"
    return Attachment(name, media_type, content if isinstance(content, bytes) else content.read_bytes())


async def _send(
    attempt: Attempt, connection: MailConnection, message: EmailMessage, recipients: list[Address], output: Any
) -> None:
    from runtime.mail.smtp import send

    pacer = pacer_for(connection, attempt.services.new_ledger)
    sent = await pacer.turn(attempt.control, Limits(connection.messages_per_minute), 0, attempt.wait)
    attempt.control.check()
    try:
        async with attempt.timed():
            await send(connection, message, recipients, lambda: attempt.hand_over(output))
    except MailError as error:
        attempt.was_refused = not isinstance(error, OutcomeUnknown)
        # What would fail every row pauses the run, which must stop before the next row has its turn.
        if isinstance(error, Unusable) or (isinstance(error, ServerDown) and attempt.number >= attempt.retries):
            attempt.control.halt(str(error))
            raise Halt(str(error)) from None
        if isinstance(error, ServerDown):
            pacer.refused(sent, None)
        raise StepError(str(error), cause=error.cause, retry=isinstance(error, TryLater)) from None
    pacer.answered(sent, None)
