"""A notice as each kind of receiver takes it. In every one, a flow's name stays text."""

import html
import re
from dataclasses import dataclass
from datetime import datetime
from email.headerregistry import Address
from email.message import EmailMessage
from typing import Any, assert_never
from uuid import UUID

from runtime.network.hosts import covers
from studio.notifications.content import Content
from studio.notifications.models import Format

HOSTS = {
    Format.SLACK: ("hooks.slack.com", "hooks.slack-gov.com"),
    Format.DISCORD: ("discord.com", "*.discord.com", "discordapp.com", "*.discordapp.com"),
    Format.TEAMS: ("*.api.powerplatform.com", "*.logic.azure.com", "*.webhook.office.com"),
}
DISCORD_MARKUP = re.compile(r"[\\*_~`|<>\[\]@]|:(?=\S)")
SUPPRESS_EMBEDS = 1 << 2


@dataclass(frozen=True)
class Message:
    id: UUID
    at: datetime
    content: Content
    link: str

    @property
    def words(self) -> str:
        return " ".join([f"{self.content.headline}.", *self.content.details])


def format_for(host: str) -> Format:
    return next((each for each, hosts in HOSTS.items() if any(covers(known, host) for known in hosts)), Format.JSON)


def as_json(message: Message, format: Format) -> dict[str, Any]:
    match format:
        case Format.JSON | Format.MAIL:
            own = {"text": f"{message.words} {message.link}", "link": message.link, "at": message.at.isoformat()}
            return {"id": str(message.id), **message.content.facts, **own}
        case Format.SLACK:
            # Slack finds the link by itself. Its mentions and its own links begin with "<".
            text = html.escape(f"{message.words}\n{message.link}", quote=False)
            return {"text": text, "mrkdwn": False, "unfurl_links": False}
        case Format.DISCORD:
            words = DISCORD_MARKUP.sub(r"\\\g<0>", message.words)
            return {"content": f"{words}\n{message.link}", "allowed_mentions": {"parse": []}, "flags": SUPPRESS_EMBEDS}
        case Format.TEAMS:
            card = {"contentType": "application/vnd.microsoft.card.adaptive", "contentUrl": None}
            return {"type": "message", "attachments": [card | {"content": _adaptive_card(message)}]}
        case _:
            assert_never(format)


def _adaptive_card(message: Message) -> dict[str, Any]:
    """A TextBlock would read Markdown, and a TextRun does not."""
    runs = [{"text": message.content.headline, "weight": "Bolder"}, {"text": " ".join(message.content.details)}]
    return {
        "$schema": "http://adaptivecards.io/schemas/adaptive-card.json",
        "type": "AdaptiveCard",
        "version": "1.2",
        "body": [{"type": "RichTextBlock", "inlines": [{"type": "TextRun", **run}]} for run in runs if run["text"]],
        "actions": [{"type": "Action.OpenUrl", "title": "Open in Loop Studio", "url": message.link}],
    }


def as_mail(message: Message, to: Address, message_id: str) -> EmailMessage:
    mail, content = EmailMessage(), message.content
    mail["To"], mail["Message-ID"] = to, message_id
    # The library decodes an encoded word in what it is given, line breaks included.
    mail["Subject"] = content.headline.replace("=?", "= ?")
    # So that no out-of-office reply comes back.
    mail["Auto-Submitted"] = "auto-generated"
    mail.set_content("\n".join([f"{content.headline}.", "", *content.details, "", message.link, ""]))
    return mail
