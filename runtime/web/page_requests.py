"""The request for a further page, and what of the first request goes with it."""

import json
from dataclasses import replace
from typing import Any
from urllib.parse import quote as percent_encode
from urllib.parse import unquote_plus, urljoin, urlsplit

from graph.values import as_text, quote
from runtime.errors import StepError
from runtime.secrets import STAND_IN
from runtime.web.call import Call
from runtime.web.next_page import Next
from runtime.web.redirects import as_get, is_same_service, without_secrets
from runtime.web.request import Request
from runtime.web.urls import has_scheme, parse_url

# A key may have been typed into any other header.
_FOR_ANY_HOST = frozenset({"accept", "accept-language", "content-type", "idempotency-key", "user-agent"})


def with_value(call: Call, name: str, value: Any) -> Request:
    """In the query if the step has the parameter there, or has no JSON or form body. Otherwise in that body."""
    first = call.request()
    if STAND_IN.search(as_text(value)):
        raise _holds_secret()
    body = next((setting for setting in ("json", "form") if isinstance(call.recorded.get(setting), dict)), None)
    if body and name not in map(_name_of, _pairs(first.url.query)):
        return call.request(lambda parts: {**parts, body: _with_field(parts[body], name, value)})
    pair = "=".join(percent_encode(text, safe="", errors="replace") for text in (name, as_text(value)))
    return replace(first, url=replace(first.url, query=_merged(first.url.query, pair)))


def _with_field(fields: dict[str, Any], name: str, value: Any) -> dict[str, Any]:
    """A dot leads into an object that the body has, as in GraphQL's `variables.after`."""
    outer, dot, inner = name.partition(".")
    if dot and isinstance(fields.get(outer), dict):
        return fields | {outer: _with_field(fields[outer], inner, value)}
    return fields | {name: value}


def with_link(call: Call, following: Next, address: str, method: str) -> Request:
    """`address` and `method` are those by which the page before was answered."""
    first, masks = call.request(), call.masks
    link, base = (_unmasked(text, call, first) for text in (following.link or "", address))
    # As in "{{ page.url }}&page=3", where the address may have that parameter already.
    is_appended = following.is_built and link.startswith((f"{base}?", f"{base}&"))
    try:
        url = parse_url(urljoin(base, f"?{link[len(base) + 1 :]}" if is_appended else link))
    except ValueError:
        message = f"The next page is at {quote(following.link or '')}, which is no http or https URL."
        raise StepError(message, cause="the next page is no link", retry=False) from None
    request = first if method == first.method else as_get(first)
    # A service behind a proxy often does not know that it is called by https.
    if is_same_service(url, first.url):
        url = replace(url, scheme=first.url.scheme, port=first.url.port)
    is_same_address = is_appended or (following.is_built and link.startswith("?"))
    if not is_same_service(first.url, url):
        url = replace(url, query=_merged(urlsplit(base).query, url.query)) if is_same_address else url
        headers = {name: value for name, value in request.headers.items() if name.lower() in _FOR_ANY_HOST}
        return without_secrets(replace(request, url=url, headers=headers), link, masks, "The next page is on")
    if is_same_address:
        kept = _merged(first.url.query, urlsplit(base).query if is_appended else "")
    elif following.is_built:
        kept = call.added_query
    else:
        # The service's link has all the parameters that it wants, but it may not repeat a key.
        kept = "&".join(pair for pair in _pairs(first.url.query) if masks.finds(pair))
    if following.is_built:
        return replace(request, url=replace(url, query=_merged(kept, url.query)))
    return replace(request, url=replace(url, query=_with_missing(url.query, kept)))


def _unmasked(text: str, call: Call, first: Request) -> str:
    """With the secrets that the step itself sends, which is safe since `with_link` then checks where they go."""
    sent = json.dumps(call.recorded)
    for secret in call.attempt.services.secrets.named.values():
        if secret.stand_in in text and secret.stand_in in sent:
            value = secret.value.strip()
            if has_scheme(value):
                # Its path alone is masked too.
                text = text.replace(f"/{secret.stand_in}", urlsplit(value).path or "/")
            spellings = percent_encode(value, safe=""), percent_encode(value), value
            spelled = value if has_scheme(value) and text.startswith(secret.stand_in) else None
            spelled = spelled or next((each for each in spellings if each in first.url.encoded), spellings[0])
            text = text.replace(secret.stand_in, spelled)
    if STAND_IN.search(text):
        raise _holds_secret()
    return text


def _holds_secret() -> StepError:
    message = "What leads to the next page holds one of the workspace's secrets, so it is masked and cannot be sent."
    return StepError(message, cause="the next page holds a secret", retry=False)


def _pairs(query: str) -> list[str]:
    return [pair for pair in query.split("&") if pair]


def _name_of(pair: str) -> str:
    return unquote_plus(pair.partition("=")[0])


def _merged(query: str, newer: str) -> str:
    """Each newer parameter takes the place of those with its name."""
    named: dict[str, list[str]] = {}
    for each in query, newer:
        own: dict[str, list[str]] = {}
        for pair in _pairs(each):
            own.setdefault(_name_of(pair), []).append(pair)
        named |= own
    return "&".join(pair for pairs in named.values() for pair in pairs)


def _with_missing(query: str, others: str) -> str:
    """The query stays as it is written, since it may be signed."""
    names = set(map(_name_of, _pairs(query)))
    return "&".join(filter(None, [query, *(pair for pair in _pairs(others) if _name_of(pair) not in names)]))
