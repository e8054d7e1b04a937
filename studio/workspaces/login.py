"""Names and passwords as people type them, and the lockout of those who guess."""

from contextlib import suppress
from ipaddress import ip_address
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.http import HttpRequest, JsonResponse
from rest_framework import serializers

LONGEST_USERNAME, LONGEST_PASSWORD = 150, 1_000


class Username(serializers.CharField):
    """Checked as it will be stored, which may be longer than it was typed."""

    def __init__(self, *validators: Any) -> None:
        super().__init__(max_length=LONGEST_USERNAME, validators=list(validators))

    def to_internal_value(self, data: Any) -> str:
        return User.normalize_username(super().to_internal_value(data))


def password_field(*validators: Any) -> serializers.CharField:
    return serializers.CharField(max_length=LONGEST_PASSWORD, trim_whitespace=False, validators=list(validators))


def client_address(request: HttpRequest) -> str | None:
    """A proxy may forward a word such as "unknown", which PostgreSQL's column for addresses refuses."""
    with suppress(ValueError):
        return str(ip_address(request.META.get("REMOTE_ADDR", "").partition("%")[0]))
    return None


def locked_out(request: HttpRequest, *details: Any) -> JsonResponse:
    minutes = settings.AXES_COOLOFF_TIME.seconds // 60
    return JsonResponse({"error": f"Too many wrong passwords. Try again in {minutes} minutes."}, status=429)
