"""A person's own mail address, password and tokens."""

from typing import Any

from django.contrib import auth
from django.contrib.auth.password_validation import validate_password
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.exceptions import NotFound, PermissionDenied, ValidationError
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView
from rest_framework.viewsets import GenericViewSet

from graph.problems import Refusal
from studio.api.errors import RefusalSerializer
from studio.api.requests import Form, checked
from studio.routes.sessions import UserSerializer
from studio.workspaces.authentication import MailAddress, TokenAuthentication, password_field
from studio.workspaces.models import LONGEST_NOTE, Token, setup_lock

MOST_TOKENS = 100


class HasSession(IsAuthenticated):
    """A token that could make another would outlive being revoked."""

    def has_permission(self, request: Request, view: APIView) -> bool:
        if isinstance(request.successful_authenticator, TokenAuthentication):
            raise PermissionDenied("A token cannot do this. Log in to the studio, and open Account.")
        return super().has_permission(request, view)


class AccountSerializer(Form):
    email = MailAddress()


class PasswordSerializer(Form):
    current = password_field()
    password = password_field(validate_password)


class TokenSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    name = serializers.CharField()
    ending = serializers.CharField()
    created_at = serializers.DateTimeField()
    key = serializers.CharField(required=False, help_text="Given only when the token is made")


class NewTokenSerializer(Form):
    name = serializers.CharField(max_length=LONGEST_NOTE)


class AccountView(APIView):
    @extend_schema(request=AccountSerializer, responses={200: UserSerializer, 400: RefusalSerializer})
    def patch(self, request: Request) -> Response:
        user: Any = request.user
        user.email = checked(AccountSerializer, request.data, partial=True).get("email", user.email)
        user.save(update_fields=["email"])
        return Response(UserSerializer(user).data)


class PasswordView(APIView):
    permission_classes = [HasSession]

    @extend_schema(request=PasswordSerializer, responses={204: None, 400: RefusalSerializer})
    def post(self, request: Request) -> Response:
        """Ends the person's other logins. Their tokens stay."""
        form = checked(PasswordSerializer, request.data)
        # As a login, so that guesses are counted.
        user = auth.authenticate(request._request, username=request.user.get_username(), password=form["current"])
        if user is None:
            raise ValidationError({"current": "This is not your current password."})
        user.set_password(form["password"])
        user.save(update_fields=["password"])
        auth.update_session_auth_hash(request._request, user)
        return Response(status=204)


class TokenViewSet(GenericViewSet[Token]):
    queryset = Token.objects.none()
    serializer_class = TokenSerializer
    permission_classes = [HasSession]
    lookup_value_regex = "[0-9]{1,15}"

    def mine(self) -> Any:
        return Token.objects.filter(user=self.request.user.pk)

    def list(self, request: Request) -> Response:
        return self.get_paginated_response(TokenSerializer(self.paginate_queryset(self.mine()), many=True).data)

    @extend_schema(request=NewTokenSerializer, responses={201: TokenSerializer, 400: RefusalSerializer})
    def create(self, request: Request) -> Response:
        token = Token(user_id=request.user.pk, **checked(NewTokenSerializer, request.data))
        with setup_lock():
            if self.mine().count() >= MOST_TOKENS:
                raise Refusal(f"You have {MOST_TOKENS} tokens. Revoke one first.")
            key = token.issue_key()
        return Response({**TokenSerializer(token).data, "key": key}, status=201)

    def destroy(self, request: Request, pk: str) -> Response:
        if not self.mine().filter(pk=pk).delete()[0]:
            raise NotFound("You have no such token.")
        return Response(status=204)
