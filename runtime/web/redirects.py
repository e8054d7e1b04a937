"""Where a redirect leads, and what may follow it there."""

from dataclasses import replace
from urllib.parse import urljoin

from graph.text import excerpt
from graph.values import quote
from runtime.errors import StepError
from runtime.network.masking import Masks
from runtime.web.reply import Reply
from runtime.web.request import Request
from runtime.web.urls import Url, parse_url

_REDIRECTS = frozenset({301, 302, 303, 307, 308})
_CREDENTIALS = frozenset({"authorization", "cookie", "proxy-authorization"})


def redirected(request: Request, reply: Reply, masks: Masks) -> Request | None:
    """The next request, or None if the reply is the last."""
    location = reply.headers.get("location")
    if reply.status not in _REDIRECTS or not location:
        return None
    try:
        url = parse_url(urljoin(request.url.encoded, location))
    except ValueError:
        message = f"The service redirects to {quote(masks.text(location))}, which is no http or https URL."
        raise StepError(message, cause="a redirect cannot be followed", retry=False) from None
    if reply.status < 303 and request.method == "POST":
        # Sending it on unchanged is no answer either, since some services redirect after they have acted.
        raise StepError(
            f"The service answered the POST with {reply.status_line}, and points to "
            f"{excerpt(masks.text(url.encoded))} instead. Following that would send a GET without the body. "
            "If the service has moved, put that address in the step's URL.",
            cause=f"a POST was redirected with {reply.status}",
            retry=False,
        )
    if reply.status == 303 and request.method != "HEAD":
        request = as_get(request)
    if is_same_service(request.url, url):
        return replace(request, url=url)
    return without_secrets(replace(request, url=url), location, masks, "The service redirects to")


def as_get(request: Request) -> Request:
    headers = {name: value for name, value in request.headers.items() if not name.lower().startswith("content-")}
    return replace(request, method="GET", headers=headers, body=None, has_secret_body=False)


def is_same_service(before: Url, after: Url) -> bool:
    upgraded = (before.scheme, before.port, after.scheme, after.port) == ("http", 80, "https", 443)
    return before.origin == after.origin or (upgraded and before.host == after.host)


def without_secrets(request: Request, location: str, masks: Masks, leads: str) -> Request:
    """For another service. `leads` begins the message, if the request cannot do without a secret."""
    # Servers commonly repeat the query that they were sent.
    query = "&".join(pair for pair in request.url.query.split("&") if not masks.finds(pair))
    url = replace(request.url, query=query)
    if request.has_secret_body or masks.finds(url.encoded) or masks.finds(location.partition("?")[0]):
        raise StepError(
            f"{leads} another host, at {quote(masks.text(location))}, and following it would "
            "take a secret there. If you trust that host, call it directly.",
            cause="a redirect would take a secret to another host",
            retry=False,
        )
    headers = {
        name: value
        for name, value in request.headers.items()
        if name not in request.secret_headers and name.lower() not in _CREDENTIALS
    }
    return replace(request, url=url, headers=headers)
