from rest_framework.viewsets import GenericViewSet

from studio.api.requests import UUID_PATTERN
from studio.reports.serializers.runs import RunSerializer
from studio.runs.models import Run
from studio.workspaces.access import Action, fetch


class RunRoutes(GenericViewSet[Run]):
    """The base of each group of routes under `runs/{id}/`."""

    queryset = Run.objects.none()
    serializer_class = RunSerializer
    lookup_value_regex = UUID_PATTERN

    def run(self, needs: Action) -> Run:
        return fetch(self.request.user, needs, Run.objects.select_related("flow", "version"), self.kwargs["pk"])
