"""What a webhook's caller reaches. The key in the address is all the login there is."""

import hashlib
import uuid
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.exceptions import NotFound, PermissionDenied
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from studio.api.bodies import JsonParser
from studio.api.errors import RefusalSerializer
from studio.api.requests import Form, checked
from studio.api.streams import streamed
from studio.api.threads import view_threads
from studio.runs import slots
from studio.runs.api.serializers.state import UsageSerializer
from studio.runs.models import MOVING, Run, Status
from studio.triggers.firing import fire
from studio.triggers.floods import admit
from studio.triggers.models import Trigger
from studio.triggers.waiting import Lookout
from studio.workspaces.links import link_to

LONGEST_WAIT = 300


class HookQuery(Form):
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
    result_url = serializers.CharField()
    output = serializers.JSONField()


RESULTS = {200: HookResultSerializer, 202: HookResultSerializer, 400: RefusalSerializer}


class AnyBody(JsonParser):
    """`curl -d` calls its body a form, and so do some services."""

    media_type = "*/*"


class Pending(HttpResponseBase):
    """Stands for the run's result until `answering` has waited for it."""

    def __init__(self, run: Run, wait: int, result_url: str) -> None:
        super().__init__()
        self.run, self.wait, self.result_url = run, wait, result_url


class HookRoute(APIView):
    authentication_classes = ()
    permission_classes = [AllowAny]
    parser_classes = [AnyBody]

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

    def pending(self, run: Run, wait: int) -> Pending:
        return Pending(run, wait, link_to(self.request, f"/api/hooks/{self.kwargs['key']}/runs/{run.pk}/"))


class HookView(HookRoute):
    @extend_schema(
        request={"application/json": OpenApiTypes.OBJECT},
        parameters=[HookQuery, OpenApiParameter("Idempotency-Key", location=OpenApiParameter.HEADER)],
        responses=RESULTS,
    )
    def post(self, request: Request, key: str) -> HttpResponseBase:
        """Runs the published version, with the body's keys as inputs. 200 once the run has ended, else 202."""
        trigger = self.webhook()
        admit(trigger)
        wait, given = checked(HookQuery, request.query_params)["wait"], dict(request.data)
        once = request.headers.get("Idempotency-Key") or uuid.uuid4().hex
        run, is_new = fire(trigger, hashlib.sha256(once.encode()).hexdigest(), given)
        if not is_new and slots.stored_inputs(run) != {**trigger.inputs, **given}:
            return Response({"error": "This Idempotency-Key was used with other inputs. Send a new key."}, status=422)
        return self.pending(run, wait)


class HookRunView(HookRoute):
    @extend_schema(parameters=[HookQuery], responses=RESULTS)
    def get(self, request: Request, key: str, pk: uuid.UUID) -> HttpResponseBase:
        """The result of a run that this webhook started."""
        run = self.webhook().runs.only("status").filter(pk=pk).first()
        if run is None:
            raise NotFound("This webhook started no such run.")
        return self.pending(run, checked(HookQuery, request.query_params)["wait"])


def answering(route: type[HookRoute]) -> Callable[..., Any]:
    """Waits on the event loop, so that a caller who hangs up, or a shutdown, ends the wait."""
    view, lookout = route.as_view(), Lookout()

    @wraps(view)
    async def answer(request: HttpRequest, **address: Any) -> HttpResponseBase:
        # Django logs the path of a request that fails.
        request.path = request.path.replace(address["key"], "…")
        response: HttpResponseBase = await view_threads.run(view, request, **address)
        if not isinstance(response, Pending):
            return response
        if response.wait and response.run.status in MOVING:
            await lookout.until_stopped(response.run.pk, response.wait)
        return _result(await view_threads.run(Run.objects.get, pk=response.run.pk), response.result_url)

    return answer


def _result(run: Run, result_url: str) -> HttpResponseBase:
    """Without the run's variables, which hold inputs that the caller did not send."""
    facts = {"id": str(run.pk), "status": run.status, "error": run.error or None, "reason": run.reason or None}
    facts |= {"usage": UsageSerializer(run.usage).data, "cost": run.cost, "result_url": result_url}
    pieces = slots.stream_object(
        run, {name: {"value": value} for name, value in facts.items()} | {"output": run.output}
    )
    response = streamed(pieces, "application/json")
    response.status_code = 200 if run.has_ended else 202
    return response
