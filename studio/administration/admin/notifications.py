from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django.utils.html import format_html

from studio.administration.pages import Page, ReadOnly, badge, list_address
from studio.notifications.models import Notice, Notification

BADGES = {Notice.State.PENDING: "queued", Notice.State.DELIVERED: "succeeded", Notice.State.FAILED: "failed"}


@admin.register(Notification)
class NotificationAdmin(ReadOnly, Page):
    """They are made on a flow's Triggers tab. No page here shows an address."""

    list_display = ["__str__", "workspace", "format", "when", "last_delivery"]
    list_filter = ["format", "workspace"]
    search_fields = ["flow__name", "host"]
    fields = ["flow", "workspace", "format", "host", "when", "last_delivery", "created_at"]

    def get_queryset(self, request: HttpRequest) -> Any:
        return Notification.live()

    def view_on_site(self, notification: Notification) -> str:
        return f"/flows/{notification.flow_id}/triggers"

    def when(self, notification: Notification) -> str:
        return ", ".join(notification.on)

    def last_delivery(self, notification: Notification) -> str:
        states = ", ".join(dict.fromkeys(notice.state for notice in notification.latest_notices())).capitalize()
        return states and format_html('<a href="{}">{}</a>', list_address(Notice, notification=notification.pk), states)


@admin.register(Notice)
class NoticeAdmin(ReadOnly, Page):
    list_display = ["about", "goes_to", "outcome", "attempts", "fault", "created_at"]
    list_filter = ["state", "workspace"]
    fields = ["about", "goes_to", "event", "outcome", "attempts", "fault", "created_at", "tried_at"]
    ordering = ["-pk"]

    def get_queryset(self, request: HttpRequest) -> Any:
        return Notice.objects.select_related("notification", "person")

    def about(self, notice: Notice) -> str:
        return str(notice.content.get("headline", "Waiting questions"))

    def goes_to(self, notice: Notice) -> str:
        return (notice.notification.host or "A mail address") if notice.notification else str(notice.person)

    def outcome(self, notice: Notice) -> str:
        return badge(BADGES[Notice.State(notice.state)], notice.state.capitalize())
