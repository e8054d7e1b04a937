"""What a webhook's caller reaches. The key in the address is all the login there is."""

import uuid
from contextlib import suppress
from functools import partial
from typing import Any

from django.db import DatabaseError
from django.http import HttpRequest, HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.exceptions import NotFound, PermissionDenied
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from graph.files import without_files
from studio.api.bodies import JsonParser
from studio.api.errors import RefusalSerializer
from studio.api.requests import IDEMPOTENCY_KEY, checked, idempotency_key
from studio.api.streams import streamed
from studio.api.threads import Deferred
from studio.reports.presenting import handed_on
from studio.reports.serializers.items import estimated_flag
from studio.reports.serializers.state import UsageSerializer
from studio.runs import slots
from studio.runs.models import MOVING, Run, Status
from studio.triggers.events import fire
from studio.triggers.models import Trigger
from studio.triggers.webhooks import RunPoller, admit
from studio.workspaces.keys import link_to

LONGEST_WAIT = 300

_poller = RunPoller()


class HookQuery(serializers.Serializer[Any]):
    """Ignores other parameters, since many services add their own to the address that they call."""

    wait = serializers.IntegerField(
        default=0, min_value=0, max_value=LONGEST_WAIT, help_text="Seconds to wait for the run to stop"
    )


class HookResultSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    status = serializers.ChoiceField(Status.values)
    error = serializers.CharField(allow_null=True)
    reason = serializers.CharField(allow_null=True)
    usage = UsageSerializer()
    cost = serializers.FloatField(allow_null=True)
    tokens_estimated = estimated_flag()
    result_url = serializers.CharField()
    output = serializers.JSONField()


RESULTS = {200: HookResultSerializer, 202: HookResultSerializer, 400: RefusalSerializer}


class AnyBody(JsonParser):
    """`curl -d` calls its body a form, and so do some services."""

    media_type = "*/*"


class HookRoute(APIView):
    authentication_classes = ()
    permission_classes = [AllowAny]
    parser_classes = [AnyBody]

    def setup(self, request: HttpRequest, *args: Any, **address: Any) -> None:
        # Django logs the path of a request that fails.
        request.path = request.path.replace(address["key"], "…")
        super().setup(request, *args, **address)

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        """A caller often cannot choose its `Accept`, and gets JSON whatever that says."""
        return super().perform_content_negotiation(request, force=True)

    def webhook(self) -> Trigger:
        trigger = Trigger.opened_by(self.kwargs["key"], Trigger.live().filter(kind=Trigger.Kind.WEBHOOK))
        if trigger is None:
            raise NotFound("There is no such webhook. Its address may have been replaced.")
        if not trigger.enabled:
            raise PermissionDenied("This webhook is switched off.")
        return trigger

    def result(self, run: Run, wait: int) -> HttpResponseBase:
        respond = partial(_result, run, link_to(self.request, f"/api/hooks/{self.kwargs['key']}/runs/{run.pk}/"))
        if wait and run.status in MOVING:
            return Deferred(partial(_poller.until_stopped, run.pk, wait), respond)
        return respond()


class HookView(HookRoute):
    @extend_schema(
        request={"application/json": OpenApiTypes.OBJECT},
        parameters=[HookQuery, IDEMPOTENCY_KEY],
        responses=RESULTS,
    )
    def post(self, request: Request, key: str) -> HttpResponseBase:
        """Runs the published version, with the body's keys as inputs. 200 once the run has ended, else 202."""
        trigger = self.webhook()
        admit(trigger)
        wait, given = checked(HookQuery, request.query_params)["wait"], without_files(dict(request.data))
        run, is_new = fire(trigger, idempotency_key(request) or uuid.uuid4().hex, given)
        if not is_new and slots.stored_inputs(run) != {**trigger.inputs, **given}:
            return Response({"error": "This Idempotency-Key was used with other inputs. Send a new key."}, status=422)
        return self.result(run, wait)


class HookRunView(HookRoute):
    @extend_schema(parameters=[HookQuery], responses=RESULTS)
    def get(self, request: Request, key: str, pk: uuid.UUID) -> HttpResponseBase:
        """The result of a run that this webhook started."""
        run = self.webhook().runs.filter(pk=pk).first()
        if run is None:
            raise NotFound("This webhook started no such run.")
        return self.result(run, checked(HookQuery, request.query_params)["wait"])


def _result(run: Run, result_url: str) -> HttpResponseBase:
    """Without the run's variables, which hold inputs that the caller did not send."""
    # If the database has gone away during the wait, the caller still learns where to ask.
    with suppress(DatabaseError):
        run.refresh_from_db()
    facts: dict[str, Any] = {
        "id": str(run.pk),
        "status": run.status,
        "error": run.error or None,
        "reason": run.reason or None,
    }
    facts |= {"usage": UsageSerializer(run.usage).data, "cost": run.cost, "result_url": result_url}
    facts["tokens_estimated"] = run.tokens_estimated
    change = handed_on(run) if run.output else None
    pieces = slots.stream_object(
        run, {name: {"value": value} for name, value in facts.items()} | {"output": run.output}, change
    )
    response = streamed(pieces, "application/json")
    response.status_code = 200 if run.has_ended else 202
    return response
