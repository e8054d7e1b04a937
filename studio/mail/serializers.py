"""The mail connection as the API and the admin panel show it, the rules for changing it, and its test."""

import asyncio
from dataclasses import replace
from email.headerregistry import Address
from email.message import EmailMessage
from typing import Any

from rest_framework import serializers
from rest_framework.exceptions import ValidationError

from graph.problems import Refusal
from runtime.mail.addresses import LONGEST_WRITTEN
from runtime.mail.connection import (
    HIGHEST_PORT,
    LONGEST_HOST,
    MESSAGES_PER_MINUTE,
    MOST_PER_MINUTE,
    USUAL_PORTS,
    MailConnection,
    host_named,
    usual_security,
    usual_sender,
)
from runtime.mail.errors import MailError
from runtime.mail.smtp import check
from studio.api.requests import Form
from studio.encryption import KeyFileError
from studio.mail.models import LONGEST_USER, SECURITIES, StoredMailConnection

LONGEST_PASSWORD = 2000
PASSWORD_AGAIN = (
    "Enter the password again. A saved one is only sent to the server, port, security and user it was saved for."
)


class MailConnectionSerializer(serializers.Serializer[Any]):
    """The password is never given back, not even in part."""

    host = serializers.CharField()
    port = serializers.IntegerField()
    security = serializers.ChoiceField(SECURITIES)
    user = serializers.CharField()
    sender = serializers.CharField()
    messages_per_minute = serializers.IntegerField()
    from_environment = serializers.BooleanField(help_text="A stored connection takes its place")
    fault = serializers.CharField(allow_null=True, help_text="Why it cannot be used")


class MailSerializer(serializers.Serializer[Any]):
    connection = MailConnectionSerializer(allow_null=True)


class MailSettingsSerializer(Form):
    host = serializers.CharField(max_length=LONGEST_HOST)
    security = serializers.ChoiceField(SECURITIES, required=False, help_text="By default tls on port 465, or starttls")
    port = serializers.IntegerField(
        required=False, allow_null=True, min_value=1, max_value=HIGHEST_PORT, help_text="By default 587, 465 or 25"
    )
    user = serializers.CharField(required=False, allow_blank=True, max_length=LONGEST_USER, help_text="Empty for none")
    password = serializers.CharField(
        required=False,
        allow_blank=True,
        trim_whitespace=False,
        max_length=LONGEST_PASSWORD,
        help_text="If left out, a stored one is kept, provided that the host, port, security and user are the same.",
    )
    sender = serializers.CharField(
        required=False, allow_blank=True, max_length=LONGEST_WRITTEN, help_text="By default the user"
    )
    messages_per_minute = serializers.IntegerField(
        required=False, allow_null=True, min_value=1, max_value=MOST_PER_MINUTE, help_text="By default 30"
    )


class MailTestRequestSerializer(MailSettingsSerializer):
    host = serializers.CharField(required=False, max_length=LONGEST_HOST, help_text="To test unsaved settings")
    send = serializers.BooleanField(required=False, help_text="Also send a mail to the caller's own address")


class MailTestSerializer(serializers.Serializer[Any]):
    error = serializers.CharField(allow_null=True, help_text="What is wrong")
    sent_to = serializers.CharField(allow_null=True)


def completed(form: dict[str, Any]) -> dict[str, Any]:
    """With the defaults of what is left out, but for the password."""
    security, user = form.get("security") or usual_security(form.get("port")), form.get("user", "")
    return form | {
        "host": host_named(form["host"]),
        "security": security,
        "port": form.get("port") or USUAL_PORTS[security],
        "user": user,
        "sender": form.get("sender") or usual_sender(user),
        "messages_per_minute": form.get("messages_per_minute") or MESSAGES_PER_MINUTE,
    }


def connection_from(form: dict[str, Any], saved: StoredMailConnection | None) -> MailConnection:
    """What a checked form describes, with the saved password if it may be kept."""
    wanted = MailConnection(**completed(form))
    if wanted.user and "password" not in form and saved and saved.encrypted_password:
        before = saved.opened()
        # Otherwise any editor could read the password, by pointing the connection at a server of their own.
        if (before.account, before.security) != (wanted.account, wanted.security):
            raise ValidationError({"password": PASSWORD_AGAIN})
        if before.defect:
            raise ValidationError({"password": "Enter the password again. The saved one cannot be decrypted."})
        wanted = replace(wanted, password=before.password)
    if faults := wanted.faults():
        raise ValidationError(faults)
    return wanted


def change(stored: StoredMailConnection, form: dict[str, Any]) -> None:
    """Applies a checked form, without saving."""
    wanted = connection_from(form, stored)
    try:
        stored.set_password(wanted.password)
    except KeyFileError as error:
        raise ValidationError({"password": f"The password cannot be encrypted. {error}"}) from None
    stored.host, stored.port, stored.security, stored.user = wanted.host, wanted.port, wanted.security, wanted.user
    stored.sender, stored.messages_per_minute = wanted.sender, wanted.messages_per_minute


def try_out(connection: MailConnection, to: Address | None = None) -> None:
    """Raises Refusal with what is wrong."""
    message = None
    if to:
        message = EmailMessage()
        message["To"], message["Subject"] = to, "A test from Loop Studio"
        message.set_content(f"Loop Studio sent this mail through {connection.host}, so its mail connection works.\n")
    try:
        asyncio.run(check(connection, message))
    except MailError as error:
        raise Refusal(str(error)) from None
