"""Calls a web service."""

from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import AfterValidator, ValidationError, WithJsonSchema

from graph.files import as_body, by_content, is_file
from graph.kinds import KindInfo, Local, setting
from graph.plan import PlanNode
from graph.templates.urls import compile_alone, uses_urlencode
from graph.values import MISSING, as_text, quote
from graph.wording import explain, listed
from runtime.calls.results import Sort
from runtime.context import Attempt
from runtime.errors import StepError
from runtime.filling import fill
from runtime.frames import Lookup
from runtime.services import Services
from runtime.step import Step
from runtime.tables import Reading
from runtime.web.call import Call, read_stored
from runtime.web.disclosure import with_secrets
from runtime.web.headers import name_fault
from runtime.web.json_text import looks_like_json, may_be_json, needs_escaping, outline, quoted_values, starts_like_json
from runtime.web.next_page import ITEMS, NEXT, PAGE, PARAMETER, NextPage, PageItems
from runtime.web.notation import in_notation
from runtime.web.output import NOTATION, ReadAs
from runtime.web.paging import Pages, Paging
from runtime.web.request import BODIES, Parts, content_type_in
from runtime.web.rows import RowOptions
from runtime.web.urls import NO_SCHEME, has_scheme, parse_url

METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"]
SAFE_METHODS = ("GET", "HEAD", "OPTIONS")
MOST_PAGES = 100_000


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
        labels={
            "auto": "Automatic: JSON, text or a file",
            "page": "Page or document text",
            "file": "File",
            "rows": "Rows of a CSV, workbook or JSON file",
        },
        description="Page or document text gives the words and tables of a web page, a PDF, a Word file or a mail.",
    )
    page_items: str | None = setting(
        "List in each page",
        None,
        fill="value",
        widget="paging",
        local=Local(PAGE),
        description="The step follows the pages, and its body is the whole list.",
    )
    next_page: str | None = setting(
        "Next page",
        None,
        fill="url",
        widget="paging",
        local=Local(PAGE),
        description="A link, a cursor or a page number, and null at the end. Left out, the Link header is followed.",
    )
    page_parameter: str | None = setting(
        "Send it as", None, widget="paging", description="The service's name for that cursor or number."
    )
    max_pages: int = setting(
        "Most pages",
        1000,
        ge=1,
        le=MOST_PAGES,
        widget="paging",
        advanced=True,
        description="A longer list fails, and is never cut.",
    )
    reading: Pairs | None = setting(
        "Reading options",
        None,
        fill="value",
        widget="pairs",
        advanced=True,
        when={"read_as": "rows"},
        labels={"row": "reading option"},
        description="As for an upload, such as sheet, list, skip or decimal. The rest is worked out from the file.",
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
        yield from self._list_faults()

    def _list_faults(self) -> Iterator[str]:
        if self._is_paged and self.read_as not in ("auto", "rows"):
            yield f'pages are not followed if "read_as" is {quote(self.read_as)}. Remove it, or {ITEMS} and {NEXT}.'
        for name, written in (ITEMS, self.page_items), (NEXT, self.next_page):
            if _is_set(written) and "{{" not in (written or ""):
                example = "items" if name == ITEMS else "next"
                yield f"{name} is an expression on the page, such as {{{{ page.body.{example} }}}}."
        if _is_set(self.page_parameter) and not _is_set(self.next_page):
            yield f"{PARAMETER} needs {NEXT} to give its value, such as {{{{ page.body.next_cursor }}}}."
        if self.read_as == "rows" and isinstance(self.reading, dict):
            try:
                _reading({name: value for name, value in self.reading.items() if "{{" not in as_text(value)})
            except ValueError as error:
                yield str(error)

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

    @property
    def _is_paged(self) -> bool:
        return _is_set(self.page_items) or _is_set(self.next_page)

    async def request(self, attempt: Attempt) -> tuple[Sort, Any]:
        sort, request = self.sort_at(attempt.node), self._first_request(attempt.node)
        if not self._is_paged:
            return sort, request
        names = {read.name for each in attempt.node.local_templates.values() for read in each.references}
        values = {name: value for name in sorted(names - {PAGE}) if (value := attempt.lookup(name)) is not MISSING}
        return sort, [request, self.page_items, self.next_page, self.page_parameter, self.max_pages, values]

    def _first_request(self, node: PlanNode) -> list[Any]:
        method = self.method_at(node).upper()
        request = [method, self.url, self.query, self.headers, self.json_body, self.text]
        # How its reply is read does not make an effect another one, which would be sent again.
        is_kept = self.read_as != "auto" and (self._is_paged or Sort.EFFECT not in self.sort_at(node))
        read_as = [self.read_as, self.reading] if self.read_as == "rows" else self.read_as
        more = [by_content(self.form), as_body(self.file), read_as if is_kept else None]
        return request if more == [None] * len(more) else request + more

    def _reads_stored(self, node: PlanNode) -> bool:
        """An effect's reply is stored before its words or rows are read, so one that has none is never sent again."""
        return self.read_as in ("page", "rows") and not self._is_paged and Sort.EFFECT in self.sort_at(node)

    async def output_from(self, attempt: Attempt, result: Any) -> Any:
        if self._reads_stored(attempt.node):
            result = await read_stored(attempt, self._parts(attempt.node), result, self.read_as, self._reading())
        if NOTATION not in result:
            return result
        rows = await in_notation(result[NOTATION], result["body"])
        return {key: value for key, value in result.items() if key != NOTATION} | {"body": rows}

    def _reading(self) -> Reading:
        try:
            return _reading((self.reading or {}) if self.read_as == "rows" else {})
        except ValueError as error:
            raise StepError(f"Once filled in, {error}", retry=False) from None

    def output_schema(self) -> Any:
        body = {"type": "array"} if self._is_paged or self.read_as == "rows" else {}
        return {"properties": {"body": body, "status": {"type": "integer"}, "headers": {"type": "object"}}}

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
        node, read_as = attempt.node, self.read_as
        if self._reads_stored(node):
            read_as = "file" if read_as == "rows" else "auto"
        call = await Call.of(attempt, method.upper(), self._parts(node), encoded, read_as, self._reading())
        if not self._is_paged:
            return (await call.send(call.request(), is_last=attempt.number >= attempt.retries))[1]
        lookup, is_effect = Http.scope(attempt.lookup, attempt.services), Sort.EFFECT in self.sort_at(node)
        return await Pages(
            attempt, call, self._paging(attempt), lookup, self._first_request(node), is_effect
        ).whole_list()

    def _paging(self, attempt: Attempt) -> Paging:
        if Paging not in attempt.cache:
            parameter = (self.page_parameter or "").strip() or None
            following = NextPage(self.next_page or "", is_value=bool(parameter)) if _is_set(self.next_page) else None
            attempt.cache[Paging] = Paging(PageItems(self.page_items or ""), following, parameter, self.max_pages)
        paging: Paging = attempt.cache[Paging]
        return paging


def _is_set(written: str | None) -> bool:
    return bool(written and written.strip())


def _reading(options: Any) -> Reading:
    """Raises ValueError with a clause. An option that is blank is left to be worked out."""
    try:
        given = (
            {name: value for name, value in options.items() if value != ""} if isinstance(options, dict) else options
        )
        return Reading(**RowOptions.model_validate(given).model_dump())
    except ValidationError as error:
        raise ValueError(f'in "reading" (Reading options), {explain(error, RowOptions)[0]}') from None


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
