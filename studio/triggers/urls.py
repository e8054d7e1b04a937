from django.urls import path, re_path
from rest_framework.routers import SimpleRouter

from studio.triggers.api import FlowTriggersView, TriggerViewSet
from studio.triggers.hook_api import HookRunView, HookView

router = SimpleRouter()
router.register("triggers", TriggerViewSet, basename="trigger")

urlpatterns = [
    path("flows/<uuid:pk>/triggers/", FlowTriggersView.as_view()),
    # The last slash is optional, since a redirect would lose the body.
    re_path(r"^hooks/(?P<key>[^/]+)/?$", HookView.as_view()),
    path("hooks/<str:key>/runs/<uuid:pk>/", HookRunView.as_view()),
    *router.urls,
]
