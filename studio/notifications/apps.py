from typing import Any

from django.apps import AppConfig
from django.contrib.auth.signals import user_logged_in
from django.http import HttpRequest


class NotificationsConfig(AppConfig):
    name = "studio.notifications"

    def ready(self) -> None:
        user_logged_in.connect(note_how_reached)


def note_how_reached(request: HttpRequest, user: Any, **details: Any) -> None:
    """For the link in that person's digests."""
    from studio.notifications.links import reached_by
    from studio.notifications.models import DigestSettings

    if "HTTP_HOST" in request.META:
        DigestSettings.objects.update_or_create(person=user, defaults={"reached_at": reached_by(request)})
