"""The web application. Django is set up before this is imported."""

from channels.routing import ProtocolTypeRouter, URLRouter
from channels.sessions import CookieMiddleware
from django.core.asgi import get_asgi_application
from django.urls import re_path

from studio.api.bodies import refusing_large_bodies
from studio.runs.socket import RunSocket

# Any other address gets the same socket, which finds no such run and refuses.
sockets = URLRouter([re_path(r"^(?:ws/runs/(?P<run_id>[^/]+)/$)?", RunSocket.as_asgi())])  # type: ignore[list-item, arg-type, unused-ignore]

application = ProtocolTypeRouter(
    {"http": refusing_large_bodies(get_asgi_application()), "websocket": CookieMiddleware(sockets)}
)
