"""The web application. Django is set up before this is imported."""

from channels.routing import ProtocolTypeRouter, URLRouter
from channels.sessions import CookieMiddleware
from django.conf import settings
from django.contrib.staticfiles.finders import AppDirectoriesFinder
from django.urls import re_path
from servestatic import ServeStaticASGI  # type: ignore[import-untyped]

from studio.api.bodies import refusing_large_bodies
from studio.api.threads import DjangoOnThreads
from studio.reports.live.socket import RunSocket

# Any other address gets the same socket, which finds no such run and refuses.
sockets = URLRouter([re_path(r"^(?:ws/runs/(?P<run_id>[^/]+)/$)?", RunSocket.as_asgi())])  # type: ignore[list-item, arg-type, unused-ignore]

# Ahead of Django, whose middleware would cost more than the file, for each of a page's dozens of scripts.
# Those in assets/ are named by their content, so a browser may keep them for good.
http = ServeStaticASGI(refusing_large_bodies(DjangoOnThreads()), immutable_file_test=f"^{settings.STATIC_URL}assets/")
for folder in settings.WEB_ROOT, *(app.location for app in AppDirectoriesFinder().storages.values()):
    http.add_files(folder, settings.STATIC_URL)

application = ProtocolTypeRouter({"http": http, "websocket": CookieMiddleware(sockets)})
