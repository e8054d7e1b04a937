from django.contrib import admin
from django.urls import include, path, re_path
from drf_spectacular.views import SpectacularAPIView
from rest_framework.routers import SimpleRouter

from studio import pages
from studio.asks.api import AskViewSet
from studio.connections.api import ConnectionViewSet
from studio.flows.api import FlowViewSet
from studio.flows.examples.api import ExampleViewSet
from studio.flows.kinds import KindsView
from studio.secrets.api import SecretViewSet

router = SimpleRouter()
router.register("connections", ConnectionViewSet, basename="connection")
router.register("examples", ExampleViewSet, basename="example")
router.register("flows", FlowViewSet, basename="flow")
router.register("secrets", SecretViewSet, basename="secret")
router.register("asks", AskViewSet, basename="ask")

api = [
    path("schema/", SpectacularAPIView.as_view()),
    path("", include("studio.workspaces.urls")),
    path("", include("studio.triggers.urls")),
    path("kinds/", KindsView.as_view()),
    path("", include("studio.flows.attachments.urls")),
    path("", include("studio.routes.runs.urls")),
    path("flows/<uuid:pk>/", include("studio.trials.urls")),
    *router.urls,
]

urlpatterns = [
    path("api/", include(api)),
    path("admin/", admin.site.urls),
    re_path(r"^(?!(?:api|ws|admin|static)(?:/|$))", pages.app),
]

handler404 = "studio.api.errors.not_found"
handler500 = "studio.api.errors.server_error"
