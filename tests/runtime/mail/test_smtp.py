import asyncio
import socket
from base64 import b64encode
from contextlib import suppress
from datetime import datetime
from email.message import EmailMessage

import pytest
import trustme

from runtime.mail.addresses import one_address
from runtime.mail.connection import environment_mail
from runtime.mail.errors import MailError, OutcomeUnknown, Refused, ServerDown, TryLater, Unusable
from runtime.mail.smtp import check, send
from runtime.network.clients import close_clients
from tests.mail_server import HANG_UP, KEEP_AND_HANG_UP, PASSWORD, SAY_NOTHING, USER, MailServer, certified
from tests.product import eventually
from tests.servers import free_port


@pytest.fixture(autouse=True)
async def trusting(smtp, monkeypatch):
    monkeypatch.setenv("LOOPSTUDIO_HTTP_ALLOW", "127.0.0.1")
    yield
    await close_clients()


def letter(*to, body="Hello", subject="News"):
    message = EmailMessage()
    message["To"], message["Subject"] = [one_address(each) for each in to or ["jane@example.org"]], subject
    message.set_content(body)
    return message


async def post(server, message=None, before_data=None, **changes):
    message = message or letter()
    return await send(server.connection(**changes), message, message["To"].addresses, before_data)


async def failure(sending):
    with pytest.raises(MailError) as raised:
        await sending
    return raised.value


@pytest.mark.parametrize("security", ["starttls", "tls", "none"])
async def test_a_mail_arrives_as_it_was_written(security):
    body = "Grüße\n.\n..\n.hidden\nFrom here\n" + "long " * 400 + "\n"
    message = letter("Zoë <zoe@bücher.example>", body=body, subject="Größe ✓")
    message["Bcc"] = "hidden@example.org"
    message.add_attachment(content := bytes(range(256)) * 2000, "application", "octet-stream", filename="größe.bin")
    with MailServer(security) as server:
        assert await post(server, message) == "250 2.0.0 Queued as 1"
        await post(server, letter(body=".\n..\n.hidden\n"))
    first, second = server.received
    assert (first.sender, first.recipients) == (USER, ["zoe@xn--bcher-kva.example"])
    assert first.content.isascii() and first.options == [f"SIZE={len(first.content)}"]
    arrived = first.message
    assert (arrived["From"], arrived["Subject"], arrived["Bcc"]) == (f"Loop Studio <{USER}>", "Größe ✓", None)
    assert arrived["Date"].datetime and arrived["Message-ID"].endswith("@example.com>")
    assert arrived.get_body().get_content().splitlines() == body.splitlines()
    assert [(each.get_filename(), each.get_content()) for each in arrived.iter_attachments()] == [
        ("größe.bin", content)
    ]
    assert second.content.endswith(b"\r\n\r\n.\r\n..\r\n.hidden\r\n")
    assert "From" not in message and "Bcc" in message


async def test_no_name_or_subject_adds_a_recipient_or_a_header(smtp):
    names = ["Doe, " + "Jane " * 20 + "Doe", "Müller, Zoë", "Ü, " * 40 + "Z"]
    await post(smtp, letter(*(f'"{name}" <to{at}@example.org>' for at, name in enumerate(names))))
    shown = smtp.received[0].message["To"].addresses
    assert [each.addr_spec for each in shown] == [f"to{at}@example.org" for at in range(3)]
    assert [each.display_name for each in shown[:2]] == names[:2]
    # Python decodes the word. Older releases then write its line break as it is, and newer ones encode it again.
    with suppress(Refused):
        await post(smtp, letter(subject="=?utf-8?q?Hi=0ABcc:_b@example.org?="))
    assert not any(b"\nbcc:" in each.content.lower() for each in smtp.received)


async def test_an_international_address_goes_only_to_a_server_that_takes_it(smtp):
    await post(smtp, letter("zoë@example.org"))
    assert smtp.received[0].recipients == ["zoë@example.org"] and smtp.received[0].options[1:] == [
        "SMTPUTF8",
        "BODY=8BITMIME",
    ]
    assert "To: zoë@example.org".encode() in smtp.received[0].content
    with MailServer(enable_SMTPUTF8=False, decode_data=False) as older:
        error = await failure(post(older, letter("zoë@example.org")))
        assert type(error) is Refused and "SMTPUTF8" in str(error)


async def test_a_mail_beyond_the_servers_size_is_not_uploaded():
    with MailServer(data_size_limit=1000) as server:
        error = await failure(post(server, letter(body="word\n" * 300)))
        assert type(error) is Refused and "the mail server takes 1,000" in str(error)
        await post(server)
        assert (len(server.received), server.logins) == (1, 1)


async def test_one_refused_recipient_stops_the_mail_for_all_and_the_connection_serves_on(smtp):
    smtp.refuse["gone@example.org"] = "550 5.1.1 No such user"
    error = await failure(post(smtp, letter("jane@example.org", "gone@example.org")))
    assert str(error) == "The mail server refused the recipient gone@example.org. It said: 550 5.1.1 No such user"
    await asyncio.gather(*(post(smtp, letter(f"to{at}@example.org")) for at in range(10)))
    assert [each.recipients for each in smtp.received] == [[f"to{at}@example.org"] for at in range(10)]
    assert smtp.logins == 1


@pytest.mark.parametrize(
    ("command", "reply", "kind", "cause"),
    [
        ("AUTH", "535 5.7.8 Bad credentials", Unusable, "login was refused"),
        ("AUTH", "454 4.7.0 Temporary authentication failure", ServerDown, "for now"),
        ("AUTH", HANG_UP, ServerDown, "hung up"),
        ("MAIL", "530 5.7.0 Authentication required", Unusable, "login is needed"),
        ("MAIL", "553 5.7.1 Not yours", Unusable, "sender was refused"),
        ("MAIL", "552 Message size exceeds the limit", Refused, "too large"),
        ("MAIL", "451 4.3.0 Busy", ServerDown, "for now"),
        ("MAIL", "nonsense", ServerDown, "SMTP"),
        ("RCPT", "553 5.7.1 <studio@example.com>: Sender address rejected: not owned by user", Unusable, "sender"),
        ("RCPT", "552 5.2.2 The mailbox is over quota", Refused, "recipient was refused"),
        ("RCPT", "450 4.2.0 Greylisted", TryLater, "recipient was deferred"),
        ("RCPT", "421 4.7.0 Closing", ServerDown, "for now"),
        ("RCPT", HANG_UP, ServerDown, "hung up"),
        ("BEGIN", "554 5.5.1 No", Refused, "message was refused"),
        ("BEGIN", HANG_UP, ServerDown, "hung up"),
        ("DATA", "554 5.7.1 Looks like spam", Refused, "message was refused"),
        ("DATA", "451 4.3.0 Try again", TryLater, "message was deferred"),
        ("DATA", "550-5.4.5 Daily user sending limit exceeded.\r\n550 5.4.5 See the help", Unusable, "sending limit"),
        ("DATA", "454 Throttling failure: Daily message quota exceeded", Unusable, "sending limit"),
        ("DATA", "554 5.2.0 STOREDRV.Submission.Exception:SubmissionQuotaExceededException", Unusable, "sending limit"),
        ("DATA", "nonsense", OutcomeUnknown, "may have been sent"),
    ],
)
async def test_each_refusal_says_what_may_be_done_next(smtp, command, reply, kind, cause):
    smtp.script(command, reply)
    error = await failure(post(smtp))
    assert (type(error), smtp.received) == (kind, [])
    assert cause in error.cause and "@" not in error.cause
    await post(smtp)
    assert len(smtp.received) == 1


async def test_a_stale_connection_is_replaced_and_each_mail_goes_once(smtp, monkeypatch):
    marks = []

    async def mark():
        marks.append(len(smtp.received))

    await post(smtp, before_data=mark)
    # The event loop is blocked meanwhile, so the client has not noticed.
    smtp.hang_up()
    await post(smtp, before_data=mark)
    stale = [("MAIL", "421 4.7.0 Too many messages"), ("MAIL", "530 5.7.0 Session expired"), ("BEGIN", HANG_UP)]
    for command, reply in stale:
        smtp.script(command, reply)
        await post(smtp, before_data=mark)
    assert (marks, len(smtp.received), smtp.logins) == ([0, 1, 2, 3, 4], 5, 5)


@pytest.mark.parametrize("reply", [KEEP_AND_HANG_UP, SAY_NOTHING])
async def test_a_mail_without_an_answer_is_in_doubt_and_is_not_sent_again(smtp, reply, monkeypatch):
    if reply == SAY_NOTHING:
        monkeypatch.setattr("runtime.mail.session.FINAL_SECONDS", 0.05)
    else:
        await post(smtp)
    smtp.script("DATA", reply)
    assert type(await failure(post(smtp))) is OutcomeUnknown
    assert (len(smtp.received), smtp.logins) == (2 * (reply == KEEP_AND_HANG_UP), 1)


async def test_nothing_is_sent_if_the_sender_or_the_server_backs_out_before_the_final_dot(smtp, monkeypatch):
    async def fail():
        raise LookupError

    async def be_cancelled():
        asyncio.current_task().cancel()
        await asyncio.Future()

    async def lose_the_server():
        # The task that reads the reply ends when the client has noticed.
        (reading,) = (task for task in asyncio.all_tasks() if task.get_coro().__name__ == "read_response")
        smtp.hang_up()
        await asyncio.wait([reading])

    for before_data, raised in [
        (fail, LookupError),
        (be_cancelled, asyncio.CancelledError),
        (lose_the_server, TryLater),
    ]:
        with pytest.raises(raised):
            await asyncio.create_task(post(smtp, before_data=before_data))
    await post(smtp, letter(subject="Last"))
    assert [each.message["Subject"] for each in smtp.received] == ["Last"]


@pytest.mark.parametrize(
    ("reply", "kind"), [(HANG_UP, TryLater), (SAY_NOTHING, TryLater), ("552 5.3.4 Too large", Refused)]
)
async def test_a_mail_that_the_server_stops_reading_is_known_to_be_unsent(smtp, reply, kind, monkeypatch):
    async def mark():
        pytest.fail("The mail got as far as its final dot.")

    message = letter()
    # More than the sockets' buffers hold.
    message.add_attachment(bytes(8_000_000), "application", "octet-stream")
    await post(smtp)
    if reply == SAY_NOTHING:
        monkeypatch.setattr("runtime.mail.session.PIECE_SECONDS", 0.05)
    smtp.script("UPLOAD", reply)
    assert type(await failure(post(smtp, message, mark))) is kind
    await post(smtp)
    assert (len(smtp.received), smtp.logins) == (2, 2)


async def test_a_wrong_password_is_tried_once_for_all_the_mails_that_wait(smtp):
    smtp.password = "another"
    errors = await asyncio.gather(*(failure(post(smtp)) for _ in range(20)))
    assert ({type(error) for error in errors}, smtp.failed_logins) == ({Unusable}, 1)
    smtp.password = PASSWORD
    await post(smtp)


async def test_a_server_that_offers_only_auth_login_takes_a_password_beyond_ascii():
    with MailServer(auth_exclude_mechanism=["PLAIN"]) as server:
        server.password = "pässwörd ✓"
        await post(server, password=server.password)
    with MailServer(auth_exclude_mechanism=["PLAIN", "LOGIN"]) as server:
        assert "takes no password" in str(await failure(post(server)))


async def test_an_echoed_password_is_masked(smtp):
    sent = b64encode(f"\0{USER}\0{PASSWORD}".encode()).decode()
    smtp.script("AUTH", f"535 No: {PASSWORD}, {b64encode(PASSWORD.encode()).decode()}, {sent}, {sent[:-9]}...")
    error = await failure(post(smtp))
    assert str(error).endswith("535 No: [password], [password], [password], [password]...")
    assert error.__cause__ is None and PASSWORD not in repr(smtp.connection())


async def test_an_idle_connection_is_closed(smtp, monkeypatch):
    monkeypatch.setattr("runtime.mail.smtp.IDLE_SECONDS", 0)
    await post(smtp)
    await asyncio.to_thread(eventually, lambda: smtp.open_connections == 0)
    await post(smtp)
    assert (len(smtp.received), smtp.logins) == (2, 2)


@pytest.mark.parametrize("security", ["starttls", "tls"])
async def test_no_password_goes_to_a_server_whose_certificate_is_wrong(security):
    wrong = {
        "unable to get local issuer": certified("127.0.0.1", authority=trustme.CA()),
        "mismatch": certified("mail.example.org"),
        "expired": certified("127.0.0.1", not_after=datetime(2020, 1, 1)),
    }
    for reason, tls in wrong.items():
        with MailServer(security, tls) as server:
            error = await failure(post(server))
        assert type(error) is Unusable and "certificate" in str(error) and reason in str(error)
        assert server.logins + server.failed_logins == 0


async def test_no_password_goes_unencrypted():
    with MailServer("none", auth_require_tls=False) as server:
        login = {"user": USER, "password": PASSWORD}
        assert "does not offer STARTTLS" in str(await failure(post(server, security="starttls", **login)))
        assert "never sent unencrypted" in str(await failure(post(server, **login)))
        assert (server.logins + server.failed_logins, server.received) == (0, [])


async def test_a_private_address_needs_the_operators_consent(smtp, monkeypatch):
    monkeypatch.setenv("LOOPSTUDIO_HTTP_ALLOW", "")
    for host in ("127.0.0.1", "localhost"):
        error = await failure(post(smtp, host=host))
        assert type(error) is Unusable and f"add {host}:{smtp.port} to LOOPSTUDIO_HTTP_ALLOW" in str(error)
    assert smtp.logins == 0
    await post(smtp, from_environment=True)
    monkeypatch.setenv("LOOPSTUDIO_HTTP_ALLOW", f"localhost:{smtp.port}")
    await post(smtp, host="localhost")


async def test_a_check_names_what_is_wrong(smtp, monkeypatch):
    async def said(server, **changes):
        return str(await failure(check(server.connection(**changes))))

    await check(smtp.connection())
    assert (smtp.logins, smtp.received) == (1, [])
    assert "Port 587 usually goes with STARTTLS" in await said(smtp, security="tls")
    assert "asks for a login" in await said(smtp, user="", password="")
    assert "asks for a login or for encryption" in await said(smtp, security="none", user="", password="")
    smtp.refuse[USER] = "550 5.7.1 Not yours"
    assert f"refused the sender {USER}" in await said(smtp)
    reserved, port = free_port()
    with reserved:
        assert "connection refused" in await said(smtp, port=port)
    other = await asyncio.start_server(lambda _, writer: writer.write(b"* OK IMAP\r\n") or writer.close(), "127.0.0.1")
    async with other:
        words = await said(smtp, port=other.sockets[0].getsockname()[1])
        assert "does not speak SMTP" in words and "IMAP" not in words
    monkeypatch.setattr("runtime.mail.smtp.CHECK_SECONDS", 0.05)
    with MailServer("tls") as silent:
        assert "465 with TLS" in await said(silent, security="starttls")

    def unknown(*_, **__):
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")

    monkeypatch.setattr(socket, "getaddrinfo", unknown)
    assert await said(smtp, host="smtp.invalid") == 'The name "smtp.invalid" was not found.'


def test_the_environment_gives_a_connection_or_names_the_wrong_variable(monkeypatch):
    def given(**variables):
        with monkeypatch.context() as patch:
            for name, value in ({"HOST": "SMTP.example.com", "USER": USER, "PASSWORD": PASSWORD} | variables).items():
                patch.setenv(f"LOOPSTUDIO_SMTP_{name}", value)
            return environment_mail()

    usual = given()
    assert (usual.account, usual.security, usual.sender) == (("smtp.example.com", 587, USER), "starttls", USER)
    assert (usual.fault(), given(HOST=""), given(PORT="465").security, given(SECURITY="TLS").port) == (
        None,
        None,
        "tls",
        465,
    )
    wrong = {"HOST": f"smtp://a:{PASSWORD}@x.org", "PORT": "²", "SECURITY": "ssl", "SENDER": "me", "PASSWORD": ""}
    for name, value in (wrong | {"MESSAGES_PER_MINUTE": "0"}).items():
        connection = given(**{name: value})
        assert connection.fault().startswith(f"LOOPSTUDIO_SMTP_{name} ") and PASSWORD not in repr(connection)
    assert "own machine" in given(SECURITY="none", USER="", PASSWORD="", SENDER=USER).fault()
