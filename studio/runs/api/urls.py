from django.urls import path
from rest_framework.routers import SimpleRouter

from studio.runs.api.routes.downloads import RunFileView
from studio.runs.api.routes.runs import RunViewSet
from studio.runs.api.routes.starting import ChangesView, StartBatchView, StartRunView
from studio.runs.insight.api import InsightRoutes

router = SimpleRouter()
router.register("runs", RunViewSet, basename="run")
router.register("runs", InsightRoutes, basename="run-insight")

urlpatterns = [
    path("flows/<uuid:pk>/runs/", StartRunView.as_view()),
    path("flows/<uuid:pk>/batches/", StartBatchView.as_view()),
    path("flows/<uuid:pk>/changes/", ChangesView.as_view()),
    path("runs/<uuid:pk>/files/<path:name>", RunFileView.as_view()),
    *router.urls,
]
