"""The routes that are neither API nor admin."""

from django.conf import settings
from django.db import DatabaseError, connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.deprecation import MiddlewareMixin
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from studio.api.threads import HEALTH_PATH


class HealthCheck(MiddlewareMixin):
    """Answers before the host and HTTPS are checked, since a load balancer asks by the machine's own address."""

    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        if request.path != HEALTH_PATH:
            return None
        headers = {"Cache-Control": "no-store"}
        try:
            with connection.cursor() as cursor:
                cursor.execute("SELECT 1")
        except DatabaseError:
            return JsonResponse({"error": "The database cannot be reached."}, status=503, headers=headers)
        return JsonResponse({"status": "ok"}, headers=headers)


@never_cache
@require_safe
def app(request: HttpRequest) -> HttpResponse:
    """The browser app, which holds no data and does its own routing."""
    index = settings.WEB_ROOT / "index.html"
    if not index.exists():
        return HttpResponse("The front end is not built. Run `make setup`.", content_type="text/plain", status=503)
    return HttpResponse(index.read_bytes())
