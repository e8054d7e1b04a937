from django.urls import path
from rest_framework.routers import SimpleRouter

from studio.reports.insight.api import InsightRoutes
from studio.routes.runs.views.downloads import RunFileView
from studio.routes.runs.views.runs import RunViewSet
from studio.routes.runs.views.starting import ChangesView, StartBatchView, StartRunView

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
