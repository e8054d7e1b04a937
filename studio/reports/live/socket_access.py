"""Who is at the other end of a socket, and whether they may see its run."""

import uuid
from collections.abc import Mapping
from importlib import import_module
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib.auth import get_user
from django.http import HttpRequest
from rest_framework.exceptions import NotFound

from studio.runs.models import Run
from studio.security import is_known_host
from studio.workspaces.access import fetch
from studio.workspaces.models import Token


def permitted_run(scope: Mapping[str, Any]) -> uuid.UUID | None:
    """Reads the token or the session anew each time, so that it can be asked again while the socket is open."""
    headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}
    if "host" in headers and not is_known_host(headers["host"]):
        return None
    scheme, _, token = headers.get("authorization", "").partition(" ")
    user: Any = None
    if scheme.lower() == "token":
        user = Token.holder(token.strip())
    elif is_our_page(headers.get("origin", ""), headers.get("host")):
        request = HttpRequest()
        key = scope["cookies"].get(settings.SESSION_COOKIE_NAME)
        request.session = import_module(settings.SESSION_ENGINE).SessionStore(key)
        user = get_user(request)
    try:
        wanted = scope["url_route"]["kwargs"].get("run_id")
        return fetch(user, "view", Run.objects.only("pk"), wanted).pk if user else None
    except NotFound:
        return None


def is_our_page(origin: str, host: str | None) -> bool:
    """A browser sends its cookie along whichever site opens the socket. A proxy may have rewritten the host."""
    public, (scheme, _, address) = urlsplit(settings.PUBLIC_URL or ""), origin.partition("://")
    if public.scheme == "https" and scheme != "https":
        return False
    return bool(address) and (address == host or (scheme, address) == (public.scheme, public.netloc))
