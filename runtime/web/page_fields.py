"""What a page says of its place in the list, by the names that services commonly use."""

import re
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from itertools import islice
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urljoin, urlsplit

from graph.templates.keys import extend_path, read_path
from graph.values import MISSING, describe

Page = dict[str, Any]
"""What the settings read as `page`: status, headers, body, url and number, and in `next_page` also `seen`."""

# These match names as `_plain` gives them. The editor's widgets/paging.ts offers a way on for each.
_MORE = re.compile(r"has(more|next)(pages?|items|results|records)?|more|istruncated")
_LAST = re.compile(r"(is)?last(page)?|done")
_NEXT = re.compile(r"next(page|records|results|continuation)?(cursor|link|url|uri|href|offset|token|marker)?(url)?")
_PAGES = re.compile(r"(total|nb|num)?pages|pagecount|lastpage")
_TOTAL = re.compile(r"total(count|size|results|items|elements|records|entries|hits)?|nbhits|numfound")
_COUNT = re.compile(r"count")
_OWN_NUMBER = re.compile(r"(current)?page(number|index|no)?")
_OWN_OFFSET = re.compile(r"offset|start(at)?|skip")
_SIZE = re.compile(r"limit|(page)?size|perpage|maxresults")
_ABOUT_PAGES = re.compile(r"body|headers|.*(meta|pag(e|ing|ination)|info).*")

# These match anywhere in a name, and so are only hints.
_HINTS_AT_MORE = re.compile(
    r"more|cursor|continu|marker|bookmark|scroll|remaining|truncat|last(evaluated)?key|(token|after)$"
    r"|next.*(page|batch|key|id|start|from|index|position)$"
)
_NO_WAY_ON = re.compile(
    r"prev|before|first|last(?!key|evaluated)|self|current|sync|delta|nomore|quota|credit|limit|retry|[cx]srf|auth|access"
)

_LEADS_NOWHERE = ("", "0", "-1", "false")
_DEEPEST_SOUGHT = 4
# Takes in "nxt" and "offest", and leaves out "prevPageToken" and "pageToken" for "nextPageToken".
_NEARLY = 0.83


class Field(NamedTuple):
    path: str
    name: str
    value: Any
    is_about_list: bool
    """It stands beside a list or among the page's own facts. A number elsewhere counts something else."""

    def __str__(self) -> str:
        return f"{self.path} is {describe(self.value)}"


class Progress(NamedTuple):
    has_more: bool
    field: Field
    """The one that says so."""


def fields_of(page: Page) -> list[Field]:
    """The body and the headers, and what their objects hold."""
    return [field for part in ("body", "headers") for field in _within(Field(f"page.{part}", part, page[part], False))]


def _within(field: Field, depth: int = 0) -> Iterator[Field]:
    yield field
    if isinstance(field.value, dict) and depth < _DEEPEST_SOUGHT:
        entries = list(islice(field.value.items(), 100))
        is_about_list = bool(_ABOUT_PAGES.fullmatch(field.name)) or any(isinstance(each, list) for _, each in entries)
        for key, entry in entries:
            yield from _within(Field(extend_path(field.path, key), _plain(key), entry, is_about_list), depth + 1)


def _plain(key: str | int) -> str:
    return re.sub(r"^(x-(wp-|pagination-)?|@odata\.)|[\W_]", "", str(key).lower())


def progress_of(page: Page) -> Progress | None:
    """None if the page does not say. A flag counts for more than a cursor, which some services send at the end too."""
    fields = fields_of(page)
    flags = [
        Progress(field.value == means_more, field)
        for field in fields
        for names, means_more in ((_MORE, True), (_LAST, False))
        if isinstance(field.value, bool) and field.is_about_list and names.fullmatch(field.name)
    ]
    # "done": true may be said of a job, whose results still come in pages.
    if flags := [flag for flag in flags if flag.has_more or flag.field.name != "done"]:
        return max(flags, key=lambda flag: flag.has_more)
    if cursor := next(filter(_leads_on, fields), None):
        return Progress(True, cursor)
    if pages := _number(fields, _PAGES):
        own = _number(fields, _OWN_NUMBER)
        return Progress(pages.value > max(page["number"], own.value if own else 0), pages)
    offset = _number(fields, _OWN_OFFSET) if page["number"] == 1 else None
    reached = page["seen"] + (offset.value if offset else 0)
    if total := _number(fields, _TOTAL):
        return Progress(total.value > reached, total)
    # A count may be that of this page alone, so it never says that the list ends.
    count = _number(fields, _COUNT)
    return Progress(True, count) if count and count.value > reached else None


def hint_of_more(page: Page) -> Field | None:
    """For a first page that says nothing by a name that is known."""
    fields = [each for each in fields_of(page) if not _NO_WAY_ON.search(_plain(each.path.removeprefix("page.")))]
    if link := next((each for each in fields if _is_another_page(each.value, page["url"])), None):
        return link
    # Such a name may mean anything. But a first page that has further ones after it is full.
    seen, size = page["seen"], _number(fields_of(page), _SIZE)
    asked = [value for name, value in parse_qsl(urlsplit(page["url"]).query) if is_size(name)]
    is_full = seen == size.value if size else str(seen) in asked if asked else seen >= 10 and seen % 5 == 0
    hints = (each for each in fields if each.is_about_list and _HINTS_AT_MORE.search(each.name))
    return next(filter(_has_value, hints), None) if is_full else None


def _is_another_page(value: Any, own: str) -> bool:
    """Whether it is the page's own address, but for a parameter that gives a place further on."""
    if not isinstance(value, str) or "?" not in value:
        return False
    try:
        here, there = urlsplit(own), urlsplit(urljoin(own, value))
    except ValueError:
        return False
    new = set(parse_qsl(there.query)) - set(parse_qsl(here.query))
    places = (place for name, place in new if not is_size(name) and place not in ("0", "1"))
    return there.path == here.path and any(map(str.isdigit, "".join(places)))


def _leads_on(field: Field) -> bool:
    if field.name == "offset":
        # A number is where this page began.
        return field.is_about_list and isinstance(field.value, str) and any(map(str.isalpha, field.value))
    return bool(_NEXT.fullmatch(field.name) or _MORE.fullmatch(field.name)) and _has_value(field)


def _has_value(field: Field) -> bool:
    values = (each.value for each in _within(field) if each.name not in ("method", "rel", "type"))
    return any(isinstance(value, str | int) and str(value).lower() not in _LEADS_NOWHERE for value in values)


def _number(fields: list[Field], names: re.Pattern[str]) -> Field | None:
    for field in fields:
        # As Elasticsearch gives its total.
        if isinstance(field.value, dict) and "value" in field.value:
            field = field._replace(path=f"{field.path}.value", value=field.value["value"])
        is_named = field.is_about_list and names.fullmatch(field.name) and isinstance(field.value, str | int)
        if is_named and re.fullmatch("[0-9]{1,15}", str(field.value)):
            return field._replace(value=int(field.value))
    return None


def own_number(page: Page) -> Field | None:
    return _number(fields_of(page), _OWN_NUMBER)


def is_size(key: str | int) -> bool:
    return bool(_SIZE.fullmatch(_plain(key)))


def doubt_about(page: Page, missing: Sequence[str | int]) -> str | None:
    """Why a path that the page lacks is likelier a mistake than the end of the list, as a sentence."""
    had = max(length for length in range(len(missing)) if read_path(page, missing[:length]) is not MISSING)
    if not had:
        return "A page has status, headers, body, url, number and seen."
    if (progress := progress_of(page)) and progress.has_more:
        return f"The list goes on, since {progress.field}."
    if (progress and isinstance(progress.field.value, bool)) or not read_path(page, missing[:had]):
        return None
    paths = {field.name: field.path for field in fields_of(page)}
    near = get_close_matches(_plain(missing[had]), paths, 1, _NEARLY)
    return f"The page has {paths[near[0]]}." if near else None
