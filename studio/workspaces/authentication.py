"""Who is asking: names and passwords as people type them, the lockout of those who guess, and API tokens."""

from contextlib import suppress
from ipaddress import ip_address
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.http import HttpRequest, JsonResponse
from drf_spectacular.authentication import TokenScheme
from rest_framework import authentication, serializers
from rest_framework.exceptions import AuthenticationFailed

from studio.workspaces.models import Token
from studio.workspaces.people import account_address

LONGEST_USERNAME, LONGEST_PASSWORD = 150, 1_000


class Username(serializers.CharField):
    """Checked as it will be stored, which may be longer than it was typed."""

    def __init__(self, *validators: Any) -> None:
        super().__init__(max_length=LONGEST_USERNAME, validators=list(validators))

    def to_internal_value(self, data: Any) -> str:
        return User.normalize_username(super().to_internal_value(data))


class MailAddress(serializers.CharField):
    def __init__(self, **options: Any) -> None:
        super().__init__(allow_blank=True, help_text="One plain address, or empty for none", **options)

    def to_internal_value(self, data: Any) -> str:
        return account_address(super().to_internal_value(data))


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


class TokenAuthentication(authentication.TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, None]:
        user = Token.holder(key)
        if user is None:
            raise AuthenticationFailed("This token is not valid. Make a new one with `loopstudio token USERNAME`.")
        return user, None


class TokenDescription(TokenScheme):  # type: ignore[no-untyped-call]
    """Describes the header in the OpenAPI schema, by being defined."""

    target_class = "studio.workspaces.authentication.TokenAuthentication"
    priority = 0
