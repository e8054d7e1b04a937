"""Setting a flow's notifications up, and a person's digest."""

import uuid
from typing import Any

from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView
from rest_framework.viewsets import GenericViewSet

from graph.problems import Refusal
from runtime.mail.addresses import AddressError, one_address
from runtime.mail.connection import NO_CONNECTION
from studio.api.errors import RefusalSerializer
from studio.api.fields import TextOrNull
from studio.api.requests import UUID_PATTERN, Form, checked
from studio.encryption import KeyFileError
from studio.flows.models import Flow
from studio.mail.models import mail_for
from studio.notifications.digests import settings_of
from studio.notifications.editing import change, opened, url_fault
from studio.notifications.links import reached_by
from studio.notifications.models import OCCASIONS, TEST, DigestSettings, Format, Notice, Notification
from studio.notifications.outbox import tell_of_test
from studio.workspaces.access import fetch
from studio.workspaces.models import setup_lock

MOST_NOTIFICATIONS, MOST_RECIPIENTS, LONGEST_URL = 20, 20, 2_000


class NoticeSerializer(serializers.Serializer[Any]):
    to = serializers.SerializerMethodField(help_text="For a mail")
    state = serializers.ChoiceField(Notice.State.values)
    attempts = serializers.IntegerField()
    tried_at = serializers.DateTimeField(allow_null=True)
    next_at = serializers.SerializerMethodField(help_text="Of its next attempt, after one that failed")
    fault = TextOrNull(help_text="Why the last attempt failed")

    def get_to(self, notice: Notice) -> str | None:
        return opened(notice.address) if notice.notification and notice.notification.format == Format.MAIL else None

    @extend_schema_field(serializers.DateTimeField(allow_null=True))
    def get_next_at(self, notice: Notice) -> Any:
        is_resting = notice.state == Notice.State.PENDING and notice.fault and not notice.sender
        return serializers.DateTimeField().to_representation(notice.due_at) if is_resting else None


class DeliverySerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField(source="event", help_text="As the receiver was given it")
    status = serializers.ChoiceField([*OCCASIONS, TEST])
    run = serializers.UUIDField(source="run_id", allow_null=True)
    headline = serializers.CharField(source="content.headline")
    created_at = serializers.DateTimeField()
    notices = NoticeSerializer(many=True, help_text="One for each address")


class NotificationSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    on = serializers.ListField(child=serializers.ChoiceField(OCCASIONS))
    format = serializers.ChoiceField(Format.values)
    host = TextOrNull(help_text="The rest of the URL is never given back")
    to = serializers.SerializerMethodField()
    last_delivery = serializers.SerializerMethodField()

    def get_to(self, notification: Notification) -> list[str]:
        return list(filter(None, map(opened, notification.addresses))) if notification.format == Format.MAIL else []

    @extend_schema_field(DeliverySerializer(allow_null=True))
    def get_last_delivery(self, notification: Notification) -> Any:
        notices = notification.latest_notices()
        return DeliverySerializer(vars(notices[0]) | {"notices": notices}).data if notices else None


class NotificationSettingsSerializer(Form):
    on = serializers.ListField(child=serializers.CharField(), help_text=f"Some of {', '.join(OCCASIONS)}")
    url = serializers.CharField(required=False, max_length=LONGEST_URL)
    format = serializers.ChoiceField(
        [each for each in Format.values if each != Format.MAIL],
        required=False,
        help_text="By default, by the URL's host",
    )
    to = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="Mail addresses, in place of a URL"
    )

    def validate_on(self, on: list[str]) -> list[str]:
        if not on or not set(on) <= set(OCCASIONS):
            raise serializers.ValidationError(f"Choose one or more of {', '.join(OCCASIONS)}.")
        return [status for status in OCCASIONS if status in on]

    def validate_url(self, url: str) -> str:
        if fault := url_fault(url):
            raise serializers.ValidationError(fault)
        return url

    def validate_to(self, written: list[str]) -> list[str]:
        if not 0 < len(written) <= MOST_RECIPIENTS:
            raise serializers.ValidationError(f"Give from 1 to {MOST_RECIPIENTS} addresses.")
        try:
            addresses = [one_address(text).addr_spec for text in written]
        except AddressError as error:
            raise serializers.ValidationError(str(error)) from None
        return list({address.lower(): address for address in addresses}.values())


def save(request: Request, notification: Notification, form: dict[str, Any]) -> None:
    """The caller holds `setup_lock`."""
    is_mail = notification.format == Format.MAIL if notification.format else "to" in form
    if not notification.format and ("url" in form) == ("to" in form):
        raise Refusal('Give either "url", or mail addresses as "to".')
    if form.keys() & ({"url", "format"} if is_mail else {"to"}):
        raise Refusal('A notification goes either to a "url", in a "format", or by mail "to" addresses. Add another.')
    if "to" in form and not mail_for(notification.workspace):
        raise serializers.ValidationError({"to": NO_CONNECTION})
    notification.reached_at = reached_by(request)
    try:
        change(notification, form)
    except KeyFileError as error:
        raise Refusal(str(error)) from None


class FlowNotificationsView(APIView):
    @extend_schema(responses=NotificationSerializer(many=True))
    def get(self, request: Request, pk: uuid.UUID) -> Response:
        flow = fetch(request.user, "edit", Flow.objects.defer("draft"), pk)
        return Response(NotificationSerializer(flow.notifications.all(), many=True).data)

    @extend_schema(
        request=NotificationSettingsSerializer, responses={201: NotificationSerializer, 400: RefusalSerializer}
    )
    def post(self, request: Request, pk: uuid.UUID) -> Response:
        flow = fetch(request.user, "edit", Flow.objects.defer("draft"), pk)
        notification = Notification(workspace=flow.workspace, flow=flow)
        form = checked(NotificationSettingsSerializer, request.data)
        with setup_lock():
            if flow.notifications.count() >= MOST_NOTIFICATIONS:
                raise Refusal(f"A flow has at most {MOST_NOTIFICATIONS} notifications. Delete one first.")
            save(request, notification, form)
        return Response(NotificationSerializer(notification).data, status=201)


class NotificationViewSet(GenericViewSet[Notification]):
    queryset = Notification.objects.none()
    serializer_class = NotificationSerializer
    lookup_value_regex = UUID_PATTERN

    def notification(self) -> Notification:
        return fetch(self.request.user, "edit", Notification.live(), self.kwargs["pk"])

    def locked(self) -> Notification:
        """So that no notice is written for it meanwhile."""
        return Notification.objects.select_for_update().get(pk=self.notification().pk)

    @extend_schema(
        request=NotificationSettingsSerializer, responses={200: NotificationSerializer, 400: RefusalSerializer}
    )
    def partial_update(self, request: Request, pk: str) -> Response:
        self.notification()
        form = checked(NotificationSettingsSerializer, request.data, partial=True)
        with setup_lock():
            save(request, notification := self.locked(), form)
        return Response(NotificationSerializer(notification).data)

    @setup_lock()
    def destroy(self, request: Request, pk: str) -> Response:
        self.locked().delete()
        return Response(status=204)

    @extend_schema(request=None, responses={202: NotificationSerializer})
    @action(["post"], detail=True)
    @setup_lock()
    def test(self, request: Request, pk: str) -> Response:
        """Queues a test, unless one is under way. It is tried once, and `last_delivery` then has its outcome."""
        save(request, notification := self.locked(), {})
        if not Notice.pending().filter(notification=notification, status=TEST).exists():
            tell_of_test(notification)
        return Response(NotificationSerializer(notification).data, status=202)


class DigestSerializer(Form):
    enabled = serializers.BooleanField(help_text="Whether the person is mailed about waiting questions")


class DigestView(APIView):
    @extend_schema(responses=DigestSerializer)
    def get(self, request: Request) -> Response:
        return Response(DigestSerializer(settings_of(request.user)).data)  # type: ignore[arg-type]

    @extend_schema(request=DigestSerializer, responses={200: DigestSerializer, 400: RefusalSerializer})
    def put(self, request: Request) -> Response:
        form = checked(DigestSerializer, request.data)
        DigestSettings.objects.update_or_create(form, person_id=request.user.pk)
        return Response(form)
