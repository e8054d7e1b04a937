"""Every address of the studio."""

from django.contrib import admin
from django.urls import include, path, re_path
from drf_spectacular.views import SpectacularAPIView
from rest_framework.routers import SimpleRouter

from studio import pages
from studio.api.requests import UUID_PATTERN
from studio.routes.account import AccountView, PasswordView, TokenViewSet
from studio.routes.asks import AskFileViewSet, AskViewSet
from studio.routes.connections import ConnectionViewSet
from studio.routes.files import FileViewSet
from studio.routes.flows.attachments import AttachmentCopyView, AttachmentPreviewView, AttachmentView, PreviewView
from studio.routes.flows.examples import ExampleViewSet
from studio.routes.flows.scoring import ExamplesView, ScoringView
from studio.routes.flows.views import FlowViewSet
from studio.routes.forms.views import FormRunViewSet, FormViewSet
from studio.routes.kinds import KindsView
from studio.routes.mail import MailTestView, MailView
from studio.routes.notifications import DigestView, FlowNotificationsView, NotificationViewSet
from studio.routes.runs.views.downloads import RunFileView
from studio.routes.runs.views.insight import InsightRoutes
from studio.routes.runs.views.runs import RunViewSet
from studio.routes.runs.views.starting import ChangesView, StartBatchView, StartRunView
from studio.routes.runs.views.values import ValueRoutes
from studio.routes.secrets import SecretViewSet
from studio.routes.sessions import AcceptView, InvitationView, JoinView, SessionView, SetupView
from studio.routes.sharing import InvitationsView, MembersView, MemberView, WithdrawView
from studio.routes.trials.samples import SampleView
from studio.routes.trials.table import TrialTableView
from studio.routes.trials.variants import VariantsView, VariantTrialsView
from studio.routes.trials.views import RunAllView, SavingsView, ScopeView, StepPreviewView, TrialsView
from studio.routes.triggers.views import FlowTriggersView, TriggerViewSet
from studio.routes.triggers.webhooks import HookRunView, HookView

router = SimpleRouter()
router.register("connections", ConnectionViewSet, basename="connection")
router.register("examples", ExampleViewSet, basename="example")
router.register("files", FileViewSet, basename="file")
router.register("flows", FlowViewSet, basename="flow")
router.register("forms", FormViewSet, basename="form")
router.register(f"forms/(?P<pk>{UUID_PATTERN})/runs", FormRunViewSet, basename="form-run")
router.register("secrets", SecretViewSet, basename="secret")
router.register("asks", AskViewSet, basename="ask")
router.register(f"asks/(?P<pk>{UUID_PATTERN})/files", AskFileViewSet, basename="ask-file")
router.register("account/tokens", TokenViewSet, basename="token")
router.register("triggers", TriggerViewSet, basename="trigger")
router.register("notifications", NotificationViewSet, basename="notification")
router.register("runs", RunViewSet, basename="run")
router.register("runs", InsightRoutes, basename="run-insight")
router.register("runs", ValueRoutes, basename="run-value")

api = [
    path("schema/", SpectacularAPIView.as_view()),
    path("session/", SessionView.as_view()),
    path("setup/", SetupView.as_view()),
    path("invitation/", InvitationView.as_view()),
    path("invitation/accept/", AcceptView.as_view()),
    path("invitation/join/", JoinView.as_view()),
    path("workspaces/<int:pk>/mail/", MailView.as_view()),
    path("workspaces/<int:pk>/mail/test/", MailTestView.as_view()),
    path("workspaces/<int:pk>/members/", MembersView.as_view()),
    path("workspaces/<int:pk>/members/<int:member>/", MemberView.as_view()),
    path("workspaces/<int:pk>/invitations/", InvitationsView.as_view()),
    path("workspaces/<int:pk>/invitations/<int:invitation>/", WithdrawView.as_view()),
    path("account/", AccountView.as_view()),
    path("account/password/", PasswordView.as_view()),
    path("flows/<uuid:pk>/triggers/", FlowTriggersView.as_view()),
    # The last slash is optional, since a redirect would lose the body.
    re_path(r"^hooks/(?P<key>[^/]+)/?$", HookView.as_view()),
    path("hooks/<str:key>/runs/<uuid:pk>/", HookRunView.as_view()),
    path("flows/<uuid:pk>/notifications/", FlowNotificationsView.as_view()),
    path("account/digest/", DigestView.as_view()),
    path("kinds/", KindsView.as_view()),
    path("files/preview/", PreviewView.as_view()),
    path("flows/<uuid:pk>/attachments/<str:input>/", AttachmentView.as_view()),
    path("flows/<uuid:pk>/attachments/<str:input>/preview/", AttachmentPreviewView.as_view()),
    path("flows/<uuid:pk>/attachments/<str:input>/copy/", AttachmentCopyView.as_view()),
    path("flows/<uuid:pk>/runs/", StartRunView.as_view()),
    path("flows/<uuid:pk>/batches/", StartBatchView.as_view()),
    path("flows/<uuid:pk>/examples/", ExamplesView.as_view()),
    path("flows/<uuid:pk>/scoring/", ScoringView.as_view()),
    path("flows/<uuid:pk>/changes/", ChangesView.as_view()),
    path("runs/<uuid:pk>/files/<path:name>", RunFileView.as_view()),
    path("flows/<uuid:pk>/sample/", SampleView.as_view()),
    path("flows/<uuid:pk>/trials/", TrialsView.as_view()),
    path("flows/<uuid:pk>/savings/", SavingsView.as_view()),
    path("flows/<uuid:pk>/trial-table/", TrialTableView.as_view()),
    path("flows/<uuid:pk>/variants/", VariantsView.as_view()),
    path("flows/<uuid:pk>/variants/trials/", VariantTrialsView.as_view()),
    path("flows/<uuid:pk>/run-all/", RunAllView.as_view()),
    path("flows/<uuid:pk>/scope/", ScopeView.as_view()),
    path("flows/<uuid:pk>/preview/", StepPreviewView.as_view()),
    *router.urls,
]

urlpatterns = [
    path("api/", include(api)),
    path("admin/", admin.site.urls),
    re_path(r"^(?!(?:api|ws|admin|static)(?:/|$))", pages.app),
]

handler404 = "studio.api.errors.not_found"
handler500 = "studio.api.errors.server_error"
