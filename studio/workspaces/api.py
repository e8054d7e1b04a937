"""Logging in and out."""

from typing import Any

from django.contrib import auth
from django.contrib.auth.models import User
from django.contrib.auth.password_validation import validate_password
from django.http import HttpRequest, JsonResponse
from django.middleware.csrf import get_token
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.authentication import SessionAuthentication
from rest_framework.exceptions import PermissionDenied
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from graph.problems import Refusal
from studio.api.errors import RefusalSerializer
from studio.api.requests import Form, checked
from studio.workspaces.access import permitted
from studio.workspaces.first_account import create_first_account, setup_token
from studio.workspaces.models import Role


class UserSerializer(serializers.Serializer[Any]):
    username = serializers.CharField()
    is_staff = serializers.BooleanField()


class WorkspaceSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    name = serializers.CharField()
    role = serializers.ChoiceField(Role.values)


class SessionSerializer(serializers.Serializer[Any]):
    user = UserSerializer(allow_null=True)
    workspaces = WorkspaceSerializer(many=True)
    needs_setup = serializers.BooleanField()


class LoginSerializer(Form):
    username = serializers.CharField(max_length=150)
    password = serializers.CharField(max_length=1000, trim_whitespace=False)


class SetupSerializer(Form):
    token = serializers.CharField()
    username = serializers.CharField(max_length=150, validators=[User.username_validator])
    password = serializers.CharField(max_length=1000, trim_whitespace=False, validators=[validate_password])


class OpenView(APIView):
    permission_classes = [AllowAny]

    def check_permissions(self, request: Request) -> None:
        # DRF checks for forgery only once someone is logged in, and another site must not log anyone in.
        try:
            SessionAuthentication().enforce_csrf(request)
        except PermissionDenied as error:
            raise PermissionDenied(f"Allow cookies for this site, and reload the page. ({error})") from None

    def session(self, user: Any) -> Response:
        get_token(self.request._request)
        roles = dict(user.memberships.values_list("workspace", "role")) if user.is_active else {}
        workspaces = [
            {"id": each.pk, "name": each.name, "role": Role.EDITOR if user.is_superuser else roles[each.pk]}
            for each in permitted(user, "belong")
        ]
        state = {"user": user if user.is_active else None, "workspaces": workspaces, "needs_setup": bool(setup_token())}
        return Response(SessionSerializer(state).data)

    def log_in(self, user: Any) -> Response:
        auth.login(self.request._request, user, "django.contrib.auth.backends.ModelBackend")
        return self.session(user)


class SessionView(OpenView):
    @extend_schema(responses=SessionSerializer)
    def get(self, request: Request) -> Response:
        """Who is logged in. Also sets the CSRF cookie."""
        return self.session(request.user)

    @extend_schema(request=LoginSerializer, responses={200: SessionSerializer, 400: RefusalSerializer})
    def post(self, request: Request) -> Response:
        user = auth.authenticate(request._request, **checked(LoginSerializer, request.data))
        if user is None:
            raise Refusal("The name or the password is wrong.")
        return self.log_in(user)

    @extend_schema(responses={204: None})
    def delete(self, request: Request) -> Response:
        auth.logout(request._request)
        return Response(status=204)


class SetupView(OpenView):
    @extend_schema(request=SetupSerializer, responses={200: SessionSerializer, 400: RefusalSerializer})
    def post(self, request: Request) -> Response:
        """Makes the first account, with the token from the link that `serve` prints."""
        return self.log_in(create_first_account(**checked(SetupSerializer, request.data)))


def locked_out(request: HttpRequest, *details: Any) -> JsonResponse:
    return JsonResponse({"error": "Too many wrong passwords. Try again in 15 minutes."}, status=429)
