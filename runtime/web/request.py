"""Turns a step's filled-in settings into what is sent."""

import json
from base64 import b64encode
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import quote as percent_encode
from urllib.parse import unquote, urlencode

from graph.text import filled_lines
from graph.values import as_text, describe, quote
from runtime.errors import StepError
from runtime.network.masking import Masks
from runtime.web.headers import name_fault, value_fault
from runtime.web.json_text import is_json, json_fault, looks_like_json, may_be_json, starts_like_json
from runtime.web.uploads import Body, Contents, file_body, form_body
from runtime.web.urls import Url, parse_url

Parts = Mapping[str, Any]
"""The settings "url", "query", "headers" and one of `BODIES`, as far as they are given."""

BODIES = ("json", "form", "file", "text")
USER_AGENT = "LoopStudio"


@dataclass(frozen=True, repr=False)
class Request:
    method: str
    url: Url
    headers: Mapping[str, str]
    body: Body | None
    secret_headers: frozenset[str] = field(default_factory=frozenset)
    has_secret_body: bool = False


def build_request(
    method: str,
    parts: Parts,
    recorded: Parts,
    masks: Masks,
    idempotency_key: str,
    encoded: Collection[str],
    contents: Contents,
) -> Request:
    """`recorded` has stand-ins where `parts` has secrets, so whatever differs between them is secret."""
    url = url_in(parts, recorded)
    own = dict(_headers(parts, masks))
    body, content_type = _body(parts, recorded, contents)
    if "form" in parts:
        # Its type holds the boundary, which a header that was copied from a service's manual lacks.
        own = {name: value for name, value in own.items() if name.lower() != "content-type"}
    defaults = {
        "User-Agent": USER_AGENT,
        "Idempotency-Key": idempotency_key,
        "Content-Type": content_type,
        "Authorization": url.login and f"Basic {basic_token(url.login)}",
    }
    taken = {name.lower() for name in own}
    headers = {name: value for name, value in defaults.items() if value and name.lower() not in taken} | own
    shown = _pairs(recorded, "headers")
    secret = frozenset(name for name, value in _pairs(parts, "headers").items() if shown.get(name) != value)
    has_secret_body = any(parts.get(key) != recorded.get(key) for key in BODIES)
    query = "&".join(filter(None, [url.query, query_in(parts, encoded)]))
    return Request(method, replace(url, query=query), headers, body, secret, has_secret_body)


def url_in(parts: Parts, recorded: Parts) -> Url:
    try:
        return parse_url(parts["url"])
    except ValueError as error:
        raise StepError(f"The URL {quote(recorded['url'])} {error}.", cause=f"the URL {error}", retry=False) from None


def basic_token(login: str) -> str:
    return b64encode(login.encode(errors="replace")).decode()


def _pairs(parts: Parts, setting: str) -> dict[str, Any]:
    pairs = parts.get(setting, {})
    if not isinstance(pairs, dict):
        raise StepError(f"Once filled in, {quote(setting)} is not an object of names and values.", retry=False)
    return {name: value for name, value in pairs.items() if value is not None}


def query_in(parts: Parts, encoded: Collection[str]) -> str:
    pairs = [
        (name, unquote(as_text(entry)) if name in encoded else as_text(entry))
        for name, value in _pairs(parts, "query").items()
        for entry in (value if isinstance(value, list) else [value])
    ]
    try:
        return urlencode(pairs, quote_via=percent_encode)
    except UnicodeEncodeError:
        raise StepError("The query holds broken Unicode.", retry=False) from None


def _headers(parts: Parts, masks: Masks) -> Iterator[tuple[str, str]]:
    for name, value in _pairs(parts, "headers").items():
        text = as_text(value).strip()
        if fault := name_fault(name) or value_fault(text):
            message = f"The header {quote(masks.text(name))} {fault}."
            raise StepError(message, cause="a header cannot be sent", retry=False)
        yield name, text


def content_type_in(headers: Any) -> str | None:
    pairs = headers.items() if isinstance(headers, dict) else ()
    return next((as_text(value) for name, value in pairs if name.lower() == "content-type" and value is not None), None)


def _body(parts: Parts, recorded: Parts, contents: Contents) -> tuple[Body | None, str | None]:
    if "file" in parts:
        return file_body(parts["file"], contents)
    if "form" in parts:
        return form_body(parts, recorded, contents, content_type_in(parts.get("headers")))
    if "json" in parts:
        if isinstance(parts["json"], str) and looks_like_json(parts["json"]):
            raise StepError(
                f"The JSON body is {describe(recorded['json'])}, which would be sent as one quoted string. "
                "Give it the object itself: leave out | tojson, or add | from_json.",
                cause="the JSON body is text",
                retry=False,
            )
        # Half a surrogate pair has no UTF-8, and what replaces it here is its JSON escape.
        return (json.dumps(parts["json"], ensure_ascii=False).encode(errors="backslashreplace"),), "application/json"
    if "text" not in parts:
        return None, None
    text, content_type = parts["text"], "text/plain; charset=utf-8"
    if may_be_json(content_type_in(parts.get("headers"))):
        if is_json(text):
            content_type = "application/json"
        # Bulk APIs take one JSON value on each line.
        elif starts_like_json(text) and not all(map(is_json, filled_lines(text))):
            raise StepError(
                f"The text body {quote(recorded['text'])} looks like JSON. {json_fault(text)} "
                "Use the JSON body, which escapes its values, or name another type in a Content-Type header.",
                cause="the text body is broken JSON",
                retry=False,
            )
    return (text.encode(errors="replace"),), content_type
