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
from studio.runs.api.batches import BatchRoutes, ChangesView, StartBatchView
from studio.runs.api.retries import RetryRoutes
from studio.runs.api.runs import RunFileView, RunViewSet, StartRunView
from studio.runs.insight.api import InsightRoutes
from studio.secrets.api import SecretViewSet

router = SimpleRouter()
router.register("connections", ConnectionViewSet, basename="connection")
router.register("examples", ExampleViewSet, basename="example")
router.register("flows", FlowViewSet, basename="flow")
router.register("runs", RunViewSet, basename="run")
router.register("runs", RetryRoutes, basename="run-retry")
router.register("runs", BatchRoutes, basename="run-batch")
router.register("runs", InsightRoutes, basename="run-insight")
router.register("secrets", SecretViewSet, basename="secret")
router.register("asks", AskViewSet, basename="ask")

api = [
    path("schema/", SpectacularAPIView.as_view()),
    path("", include("studio.workspaces.urls")),
    path("", include("studio.triggers.urls")),
    path("kinds/", KindsView.as_view()),
    path("", include("studio.flows.attachments.urls")),
    path("flows/<uuid:pk>/runs/", StartRunView.as_view()),
    path("flows/<uuid:pk>/", include("studio.trials.urls")),
    path("flows/<uuid:pk>/batches/", StartBatchView.as_view()),
    path("flows/<uuid:pk>/changes/", ChangesView.as_view()),
    path("runs/<uuid:pk>/files/<path:name>", RunFileView.as_view()),
    *router.urls,
]

urlpatterns = [
    path("api/", include(api)),
    path("admin/", admin.site.urls),
    re_path(r"^(?!(?:api|ws|admin|static)(?:/|$))", pages.app),
]

handler404 = "studio.api.errors.not_found"
handler500 = "studio.api.errors.server_error"
