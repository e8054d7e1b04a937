"""Calls a web service."""

from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import AfterValidator, WithJsonSchema

from graph.kinds import KindInfo, setting
from graph.plan import PlanNode
from graph.templates.urls import compile_alone, uses_urlencode
from graph.values import quote
from graph.wording import listed
from runtime.calls.results import Sort
from runtime.context import Attempt
from runtime.errors import StepError
from runtime.filling import fill
from runtime.frames import Lookup
from runtime.services import Services
from runtime.step import Step
from runtime.web.call import call
from runtime.web.disclosure import with_secrets
from runtime.web.headers import name_fault
from runtime.web.json_text import looks_like_json, may_be_json, needs_escaping, outline, quoted_values, starts_like_json
from runtime.web.request import content_type_in
from runtime.web.urls import NO_SCHEME, has_scheme, parse_url

METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"]
SAFE_METHODS = ("GET", "HEAD", "OPTIONS")


def _check_pairs(pairs: Any) -> Any:
    if not isinstance(pairs, dict) and not (isinstance(pairs, str) and "{{" in pairs):
        raise ValueError('it is an object of names and values, such as {"page": 2}.')
    return pairs


# The form offers the list, while a document may also write a template or lower case.
Method = Annotated[str, WithJsonSchema({"type": "string", "enum": METHODS})]
Pairs = Annotated[Any, AfterValidator(_check_pairs)]


class Http(Step):
    info = KindInfo(
        name="http",
        title="HTTP request",
        description="Call a web service, to fetch data or to send it.",
        group="Do",
        icon="globe",
        color="cyan",
        initial={"method": "GET", "url": ""},
        summary="url",
    )
    recorded = True
    reads_secrets = True
    default_timeout = 60

    method: Method | None = setting("Method", None, fill="text")
    url: str = setting(
        "URL",
        fill="url",
        widget="line",
        description="Inserted values are percent-encoded, except one at the very start and a whole path's slashes.",
    )
    query: Pairs | None = setting("Query", None, fill="value", widget="pairs", labels={"row": "parameter"})
    headers: Pairs | None = setting(
        "Headers",
        None,
        fill="value",
        widget="pairs",
        labels={"row": "header"},
        description="Keep keys under Secrets, in the account menu, and insert them here by name.",
    )
    json_body: Any = setting("JSON body", None, alias="json", fill="value", widget="pairs", labels={"row": "field"})
    text: str | None = setting(
        "Text body",
        None,
        fill="text",
        widget="text",
        advanced=True,
        description="Sent as it is, in place of a JSON body. Name its type in a Content-Type header.",
    )

    @classmethod
    def scope(cls, lookup: Lookup, services: Services) -> Lookup:
        return with_secrets(lookup, services.secrets.stand_ins)

    def faults(self) -> Iterator[str]:
        if fault := _url_fault(self.url):
            yield f'"url" {fault}.'
        if self.method and "{{" not in self.method and (fault := _method_fault(self.method)):
            yield fault
        if self.json_body is not None and self.text is not None:
            yield 'there is both a "json" and a "text" body. Remove one.'
        for name in self.headers if isinstance(self.headers, dict) else ():
            if fault := name_fault(name):
                yield f"the header {quote(name)} {fault}."
        if isinstance(self.json_body, str) and looks_like_json(outline(self.json_body)):
            yield (
                '"json" is text that looks like an object or a list, and would be sent as one quoted string. '
                'Write it without the quotes around it, as in {"name": "{{ item.name }}"}.'
            )

    def warnings(self) -> Iterator[str]:
        content_type = content_type_in(self.headers)
        if self.text and may_be_json(content_type) and starts_like_json(outline(self.text)):
            if quoted_values(self.text):
                yield (
                    '"text" looks like JSON, but nothing in it is escaped, so a value with a quote or a line break '
                    'fails its item. Move it to "json" (JSON body).'
                )
            elif content_type is None:
                yield '"text" looks like JSON. Move it to "json" (JSON body), or add a Content-Type header.'

    def method_at(self, node: PlanNode) -> str:
        """A body is judged as written, since an expression that gives null is a body too."""
        has_body = node.config.get("json") is not None or self.text is not None
        return self.method or ("POST" if has_body else "GET")

    def sort_at(self, node: PlanNode) -> Sort:
        method = self.method_at(node)
        if "{{" in method:
            return Sort.READ | Sort.EFFECT
        return Sort.READ if method.upper() in SAFE_METHODS else Sort.EFFECT

    async def request(self, attempt: Attempt) -> tuple[Sort, Any]:
        method = self.method_at(attempt.node).upper()
        return self.sort_at(attempt.node), [method, self.url, self.query, self.headers, self.json_body, self.text]

    def output_schema(self) -> Any:
        return {"properties": {"body": {}, "status": {"type": "integer"}, "headers": {"type": "object"}}}

    def for_reviewers(self, output: Any) -> Any:
        """Headers may hold a session's cookie."""
        return output["body"]

    async def run(self, attempt: Attempt) -> Any:
        given = {"url": self.url, "query": self.query, "headers": self.headers, "text": self.text}
        parts = {name: value for name, value in given.items() if value is not None}
        if attempt.node.config.get("json") is not None:
            parts["json"] = self.json_body
        method = self.method_at(attempt.node)
        if fault := _method_fault(method):
            raise StepError(f"Once filled in, {fault}", cause="unknown method", retry=False)
        if self.text and may_be_json(content_type_in(self.headers)):
            await _check_quoted_values(attempt)
        return await call(attempt, method.upper(), parts, _encoded_parameters(attempt.node.config.get("query")))


async def _check_quoted_values(attempt: Attempt) -> None:
    """Parsing the body is not enough: with `C:\\new` between its quotes it is valid JSON, and holds a line break."""
    lookup = Http.scope(attempt.lookup, attempt.services)
    for source in quoted_values(attempt.node.config["text"]):
        if needs_escaping(value := await fill(compile_alone(source), lookup)):
            problem = (
                f"The value {quote(value)} holds a quote, a backslash or a line break, which would change the JSON "
                "in the text body. Use the JSON body, which escapes its values."
            )
            raise StepError(source.locate(problem), cause="a value would change the JSON in the text body", retry=False)


def _encoded_parameters(written: Any) -> set[str]:
    return {
        name
        for name, value in (written.items() if isinstance(written, dict) else ())
        for entry in (value if isinstance(value, list) else [value])
        if isinstance(entry, str) and uses_urlencode(entry)
    }


def _url_fault(written: str) -> str | None:
    start, opening, _ = written.strip().partition("{{")
    if opening:
        return NO_SCHEME if start and not has_scheme(start) and not "https://".startswith(start) else None
    if not start:
        return "is empty. Write the address to call"
    try:
        parse_url(written)
    except ValueError as error:
        return str(error)
    return None


def _method_fault(method: str) -> str | None:
    return None if method.upper() in METHODS else f'"method" is {quote(method)}. The methods are {listed(METHODS)}.'
