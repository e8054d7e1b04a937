from django.urls import path
from rest_framework.routers import SimpleRouter

from studio.workspaces.account_api import PasswordView, TokenViewSet
from studio.workspaces.api import AcceptView, InvitationView, JoinView, SessionView, SetupView

router = SimpleRouter()
router.register("account/tokens", TokenViewSet, basename="token")

urlpatterns = [
    path("session/", SessionView.as_view()),
    path("setup/", SetupView.as_view()),
    path("invitation/", InvitationView.as_view()),
    path("invitation/accept/", AcceptView.as_view()),
    path("invitation/join/", JoinView.as_view()),
    path("account/password/", PasswordView.as_view()),
    *router.urls,
]
