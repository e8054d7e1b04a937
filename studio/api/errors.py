"""Every error has `error`: one sentence to show."""

import logging
from collections.abc import Iterator
from typing import Any, get_args

from django.conf import settings
from django.core.exceptions import ObjectDoesNotExist, TooManyFilesSent
from django.db import InterfaceError, InternalError, OperationalError, connection
from django.http import HttpRequest, JsonResponse
from rest_framework import serializers
from rest_framework.exceptions import NotFound, ValidationError
from rest_framework.response import Response
from rest_framework.views import exception_handler

from graph.problems import Code, Conflict, Refusal, Severity

logger = logging.getLogger(__name__)


class CorrectionSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    meant = serializers.CharField()


class ProblemSerializer(serializers.Serializer[Any]):
    code = serializers.ChoiceField(get_args(Code))
    severity = serializers.ChoiceField(get_args(Severity))
    node = serializers.CharField(allow_null=True)
    message = serializers.CharField()
    correction = CorrectionSerializer(required=False)


class RefusalSerializer(serializers.Serializer[Any]):
    status = serializers.ChoiceField(["refused"])
    error = serializers.CharField()
    problems = ProblemSerializer(many=True)


class ConflictingSerializer(RefusalSerializer):
    revision = serializers.IntegerField(required=False, help_text="The flow's, if the request named another")
    run = serializers.UUIDField(required=False, help_text="The run that is doing this already")
    breaks = serializers.ListField(child=serializers.CharField(), required=False, help_text="If it were published")


def error_response(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, TooManyFilesSent):
        error = Refusal(f"At most {settings.DATA_UPLOAD_MAX_NUMBER_FILES:,} files can be sent at once. Send fewer.")
    if isinstance(error, ObjectDoesNotExist):
        error = NotFound("This has just been removed.")
    if isinstance(error, Refusal):
        return Response(error.as_json(), status=409 if isinstance(error, Conflict) else 400)
    if isinstance(error, ValidationError):
        fields = sentences_by_field(error)
        named = (f"{name}: {' '.join(said)}".removeprefix("non_field_errors: ") for name, said in fields.items())
        return Response({**Refusal(" ".join(named)).as_json(), "fields": fields}, status=400)
    if isinstance(error, OperationalError | InterfaceError | InternalError | OSError):
        logger.error("A request could not be served: %s", error)
        return Response({"error": _outage(error)}, status=503)
    response = exception_handler(error, context)
    if response is not None:
        response.data = {"error": str(response.data["detail"])}
        if response.status_code == 400:
            response.data = Refusal(response.data["error"]).as_json()
    return response


def _outage(error: Exception) -> str:
    """PostgreSQL's own words can name its host and user, so they stay in the log."""
    if isinstance(error, OSError):
        return f"The studio cannot use its files just now: {error.strerror or 'its log says why'}."
    if connection.vendor == "sqlite":
        return f"The studio cannot use its database just now: {error}."
    if getattr(error.__cause__, "sqlstate", None):
        return "The studio's database server refuses to do this just now. The studio's log says why."
    return "The studio cannot reach its database server just now."


def sentences_by_field(error: ValidationError) -> dict[str, list[str]]:
    details = error.detail if isinstance(error.detail, dict) else {"non_field_errors": error.detail}
    return {str(name): list(_sentences(detail)) for name, detail in details.items()}


def _sentences(detail: Any) -> Iterator[str]:
    if isinstance(detail, dict | list):
        for part in detail.values() if isinstance(detail, dict) else detail:
            yield from _sentences(part)
    else:
        yield str(detail)


def not_found(request: HttpRequest, exception: Exception) -> JsonResponse:
    return JsonResponse({"error": "There is nothing at this address."}, status=404)


def server_error(request: HttpRequest) -> JsonResponse:
    return JsonResponse({"error": "The server could not do this. Its log says why; try again."}, status=500)


ERROR = {"type": "object", "properties": {"error": {"type": "string"}}, "required": ["error"]}
OTHER_ANSWERS = {
    "4XX": "The request is refused, or its caller may not do or see this.",
    "503": "The studio cannot use its database or its files just now.",
}


def with_errors(result: dict[str, Any], **context: Any) -> dict[str, Any]:
    """A hook of drf-spectacular's. Each route describes only the errors that hold more than a sentence."""
    result["components"]["schemas"]["Error"] = ERROR
    content = {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}}
    for operations in result["paths"].values():
        for operation in operations.values():
            for status, description in OTHER_ANSWERS.items():
                operation["responses"][status] = {"content": content, "description": description}
    return result
