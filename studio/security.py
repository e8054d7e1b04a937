"""The names to which the studio answers, and what its pages may load and do."""

from ipaddress import ip_address

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase, JsonResponse
from django.http.request import split_domain_port, validate_host
from django.utils.deprecation import MiddlewareMixin

from graph.values import quote

POLICY = "; ".join(
    [
        "default-src 'self'",
        # Mantine and CodeMirror write style elements. No style can load anything from elsewhere.
        "style-src 'self' 'unsafe-inline'",
        "img-src 'self' data:",
        "object-src 'none'",
        "base-uri 'none'",
        "form-action 'self'",
        "frame-ancestors 'none'",
    ]
)
# For users' files, should a browser ever show one as a page.
INERT_POLICY = "sandbox; default-src 'none'; frame-ancestors 'none'"


class ContentSecurityPolicy(MiddlewareMixin):
    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        response.setdefault("Content-Security-Policy", POLICY)
        return response


def allow_hosts_for(host: str, address: str) -> None:
    """A studio that listens to a network, and was not told its address, cannot know by which names it is reached."""
    if ip_address(address).is_loopback:
        settings.ALLOWED_HOSTS += [host, address]
    elif not settings.PUBLIC_URL:
        settings.ALLOWED_HOSTS = ["*"]


def is_known_host(host: str) -> bool:
    domain, _ = split_domain_port(host)
    return bool(domain) and validate_host(domain, settings.ALLOWED_HOSTS)


class KnownHosts(MiddlewareMixin):
    """Django's own refusal does not say what to do."""

    def process_request(self, request: HttpRequest) -> HttpResponseBase | None:
        host = request.headers.get("Host")
        if host is None or is_known_host(host):
            return None
        advice = "If that is its address, start it with LOOPSTUDIO_URL set to that address."
        return JsonResponse({"error": f"This studio does not answer to {quote(host)}. {advice}"}, status=400)
