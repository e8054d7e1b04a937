from django.contrib.auth.models import User
from drf_spectacular.authentication import TokenScheme
from rest_framework import authentication
from rest_framework.exceptions import AuthenticationFailed

from studio.workspaces.models import Token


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
