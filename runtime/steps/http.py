"""Calls a web service."""

from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import AfterValidator, WithJsonSchema

from graph.files import is_file
from graph.kinds import KindInfo, setting
from graph.plan import PlanNode
from graph.templates.urls import compile_alone, uses_urlencode
from graph.values import as_text, quote
from graph.wording import listed
from runtime.calls.results import Sort
from runtime.context import Attempt
from runtime.errors import StepError
from runtime.filling import fill
from runtime.frames import Lookup
from runtime.services import Services
from runtime.step import Step
from runtime.web.call import call, read_stored
from runtime.web.disclosure import with_secrets
from runtime.web.headers import name_fault
from runtime.web.json_text import looks_like_json, may_be_json, needs_escaping, outline, quoted_values, starts_like_json
from runtime.web.output import ReadAs
from runtime.web.request import BODIES, Parts, content_type_in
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
    read_as: ReadAs = setting(
        "Read as",
        "auto",
        labels={"auto": "Automatic: JSON, text or a file", "page": "Page or document text", "file": "File"},
        description="Page or document text gives the words and tables of a web page, a PDF, a Word file or a mail.",
    )
    form: Pairs | None = setting(
        "Form body",
        None,
        fill="value",
        widget="pairs",
        advanced=True,
        labels={"row": "form field"},
        description="Sent as a browser sends a form. A value may be a file, or a list of files.",
    )
    file: Any = setting(
        "File body",
        None,
        fill="value",
        widget="line",
        advanced=True,
        description="A file whose bytes are the whole body, such as {{ item.file }}.",
    )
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
        if len(bodies := [name for name, value in self._bodies().items() if value is not None]) > 1:
            yield f"there is both a {quote(bodies[0])} and a {quote(bodies[1])} body. Remove one."
        if (self.method or "").upper() in SAFE_METHODS and {"form", "file"}.intersection(bodies):
            yield f"services ignore the body of a {self.method}. To send a form or a file, choose POST or PUT."
        if self.file is not None and not is_file(self.file) and "{{" not in as_text(self.file):
            yield '"file" takes a file of an item or of a step, such as {{ item.file }}, and not a name or a path.'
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

    def _bodies(self) -> dict[str, Any]:
        return dict(zip(BODIES, (self.json_body, self.form, self.file, self.text), strict=True))

    def _parts(self, node: PlanNode) -> Parts:
        """A body is judged as written, since an expression that gives null is a body too."""
        given = {"url": self.url, "query": self.query, "headers": self.headers}
        bodies = {name: value for name, value in self._bodies().items() if node.config.get(name) is not None}
        return {name: value for name, value in given.items() if value is not None} | bodies

    def method_at(self, node: PlanNode) -> str:
        return self.method or ("POST" if any(node.config.get(name) is not None for name in BODIES) else "GET")

    def sort_at(self, node: PlanNode) -> Sort:
        method = self.method_at(node)
        if "{{" in method:
            return Sort.READ | Sort.EFFECT
        return Sort.READ if method.upper() in SAFE_METHODS else Sort.EFFECT

    async def request(self, attempt: Attempt) -> tuple[Sort, Any]:
        method = self.method_at(attempt.node).upper()
        sort = self.sort_at(attempt.node)
        request = [method, self.url, self.query, self.headers, self.json_body, self.text]
        # How its reply is read does not make an effect another one, which would be sent again.
        read_as = None if self.read_as == "auto" or Sort.EFFECT in sort else self.read_as
        more = [self.form, self.file, read_as]
        return sort, request if more == [None] * len(more) else request + more

    def _reads_stored(self, node: PlanNode) -> bool:
        """An effect's reply is stored before its words are read, so one that has none is never sent again."""
        return self.read_as == "page" and Sort.EFFECT in self.sort_at(node)

    async def output_from(self, attempt: Attempt, result: Any) -> Any:
        is_unread = self._reads_stored(attempt.node)
        return await read_stored(attempt, self._parts(attempt.node), result) if is_unread else result

    def output_schema(self) -> Any:
        return {"properties": {"body": {}, "status": {"type": "integer"}, "headers": {"type": "object"}}}

    def for_reviewers(self, output: Any) -> Any:
        """Headers may hold a session's cookie."""
        return output["body"]

    async def run(self, attempt: Attempt) -> Any:
        method = self.method_at(attempt.node)
        if fault := _method_fault(method):
            raise StepError(f"Once filled in, {fault}", cause="unknown method", retry=False)
        if self.text and may_be_json(content_type_in(self.headers)):
            await _check_quoted_values(attempt)
        encoded = _encoded_parameters(attempt.node.config.get("query"))
        read_as = "auto" if self._reads_stored(attempt.node) else self.read_as
        return await call(attempt, method.upper(), self._parts(attempt.node), encoded, read_as)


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
