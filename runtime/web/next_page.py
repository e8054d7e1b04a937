"""What a page holds, and which page comes after it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial, reduce
from typing import Any

from jinja2 import nodes

from graph.templates import Template, compile_text, compile_url, compile_value
from graph.templates.keys import extend_path, read_path
from graph.templates.paths import plain_path
from graph.templates.syntax import Expression, parse, split
from graph.values import MISSING, describe
from graph.wording import some_of
from runtime.errors import StepError
from runtime.filling import fill
from runtime.frames import Lookup
from runtime.web.links import next_link_in
from runtime.web.page_fields import Page, doubt_about, fields_of, hint_of_more, is_size, progress_of
from runtime.web.urls import has_scheme

PAGE = "page"
ITEMS, NEXT, PARAMETER = '"page_items" (List in each page)', '"next_page" (Next page)', '"page_parameter" (Send it as)'
BARE_ADVICE = (
    f"For a cursor or a page number, name the service's parameter in {PARAMETER}, "
    f"or write {NEXT} as a link, such as ?cursor={{{{ page.body.cursor }}}} or ?page={{{{ page.body.next_page }}}}."
)

_COUNTED = re.compile(r"[=/]\d{1,9}/?(&|#|$)")
_FROM_ONE = re.compile(r"\bpage\.number\s*\+\s*1\b|\b1\s*\+\s*page\.number\b")


@dataclass(frozen=True)
class Next:
    """How a page is asked for: by a link, or by a value for the step's parameter. Secrets in either are masked."""

    link: str | None = None
    value: Any = None
    is_built: bool = False
    """The flow has put the link together, so the service has had no say in its query."""

    @property
    def may_count(self) -> bool:
        """Whether it may be an offset or a page number, which means other entries once the list has changed."""
        return bool(_COUNTED.search(self.link) if self.link else str(self.value).isdigit())


class PageItems:
    """The setting `page_items`. Without it, a page's body is its list."""

    def __init__(self, written: str) -> None:
        self._is_set = bool(written.strip())
        written = written.strip() or "{{ page.body }}"
        self._template = compile_value(written)
        trees = (each for part in split(written) if isinstance(part, Expression) for each in _walk(parse(part.code)))
        paths = [path[1:] for path in map(plain_path, trees) if path and path[0] == PAGE]
        parents = {path[:-1] for path in paths}
        self._paths = [path for path in paths if path not in parents]

    async def of(self, page: Page, lookup: Lookup) -> list[Any]:
        """`lookup` has the page."""
        try:
            items = await fill(self._template, lookup)
        except StepError as error:
            problem = f"{ITEMS} cannot be worked out. {error}"
        else:
            if isinstance(items, list):
                return items
            problem = f"{ITEMS} gives {describe(items)}, and no list." if self._is_set else f"{ITEMS} is not set."
        lists = [f"{{{{ {field.path} }}}}" for field in fields_of(page) if isinstance(field.value, list)]
        if lists:
            problem += f" The page has {'a list' if len(lists) == 1 else 'lists'} at {some_of(lists)}."
        elif isinstance(page["body"], dict):
            problem += " The page holds no list. If the service leaves an empty one out, add | default([])."
        else:
            problem += f" The page's body is {describe(page['body'])}."
        raise StepError(problem, cause="a page has no list", retry=False)

    def as_sent(self, page: Page, items: list[Any]) -> list[Any]:
        """The service's list, from which the setting may have picked only some entries, or none."""
        read = (read_path(page, path) for path in self._paths)
        return next((value for value in read if isinstance(value, list) and value), items)


def linked_from(page: Page) -> Next | None:
    """For a step without `next_page`."""
    if link := next_link_in(page["headers"].get("link", "")):
        return Next(link)
    if page["number"] > 1:
        return None
    progress = progress_of(page)
    if sign := hint_of_more(page) if progress is None else progress.field if progress.has_more else None:
        raise StepError(
            f"The reply has no Link header to a next page, but {sign}, so the list would be cut short. "
            f"Set {NEXT} to what leads to the next page, or to {{{{ null }}}} to read only the first.",
            cause="nothing leads to the next page",
            retry=False,
        )
    return None


class NextPage:
    """The setting `next_page`."""

    def __init__(self, written: str, *, is_value: bool) -> None:
        """`is_value` says that the step has a parameter for what it gives."""
        parts = list(split(written := written.strip()))
        sources = [part for part in parts if isinstance(part, Expression)]
        alone = [compile_value("{{" + source.code + "}}") for source in sources]
        self._is_value, self._writes_query = is_value, "?" in written or "&" in written
        self._whole = (
            alone[0] if len(parts) == len(alone) == 1 else (compile_text if is_value else compile_url)(written)
        )
        self._of_page = [
            each for each in alone if each.path != (PAGE, "url") and any(read.name == PAGE for read in each.references)
        ]
        trees = [each for source in sources for each in _walk(parse(source.code))]
        is_number = any(key in ("number", "seen") for each in alone for read in each.references for key, _ in read.keys)
        adds = is_number or any(isinstance(each, nodes.Add | nodes.Mul) for each in trees)
        self._joins = len(parts) > 1 or any(isinstance(each, nodes.Concat | nodes.Add) for each in trees)
        self._decides = any(isinstance(each, nodes.CondExpr | nodes.And | nodes.Or) for each in trees)
        self.only_counts = adds and not self._decides
        """It never gives null, so only an empty page can end the list."""
        as_one, counts = _FROM_ONE.subn("1", written)
        self.page_one = NextPage(as_one, is_value=is_value) if counts else None
        """If the setting takes the first page for the service's page 1: the same setting, asking for that page."""

    async def after(self, page: Page, lookup: Lookup, *, is_empty: bool) -> Next | None:
        """None at the end. A service may send an empty page before further ones, so that alone ends only a count."""
        if is_empty and self.only_counts:
            return None
        # Some services end on the cursor 0. On a full first page, it is likelier that page's own offset.
        is_end = partial(_is_end, or_zero=self._decides or is_empty or page["number"] > 1)
        try:
            blank = [is_end(await self._part(each, page, lookup)) for each in self._of_page]
            value = None if self._ends(page, blank) else await fill(self._whole, lookup)
        except StepError as error:
            # Such as the id of its last entry.
            if is_empty:
                return None
            advice = " If the service leaves it out of its last page, add | default(null)."
            message = f"{NEXT} cannot be worked out. {error}{advice if 'does not exist' in str(error) else ''}"
            raise StepError(message, cause="the next page cannot be worked out", retry=False) from None
        if not is_end(value):
            return self._checked(value)
        # A total may be an estimate, and an expression may stop early on purpose. A flag and a plain field are sure.
        progress = progress_of(page) if self._whole.path and not is_empty else None
        if progress and progress.has_more and isinstance(progress.field.value, bool):
            message = f"{NEXT} gives {describe(value)}, but {progress.field}, so the list would be cut short."
            raise StepError(message, cause="nothing leads to the next page", retry=False)
        return None

    def _ends(self, page: Page, blank: list[bool]) -> bool:
        """`blank` is for each value from the page. Beside a cursor, a link may repeat what the last page has too."""
        if not any(blank):
            return False
        rest = [each for each, is_blank in zip(self._of_page, blank, strict=True) if not is_blank]
        sizes = [each for each in self._of_page if each.path and is_size(each.path[-1])]
        if not rest or rest == sizes:
            return True
        return (progress := progress_of(page)) is not None and not progress.has_more

    @staticmethod
    async def _part(template: Template, page: Page, lookup: Lookup) -> Any:
        """A field may be left out of the last page. If that is the first too, its name may also be wrong."""
        if not template.path or read_path(page, template.path[1:]) is not MISSING:
            return await fill(template, lookup)
        if page["number"] == 1 and (doubt := doubt_about(page, template.path[1:])):
            path = reduce(extend_path, template.path[1:], PAGE)
            raise StepError(f"The first page has no {path}. {doubt}")
        return None

    def _checked(self, value: Any) -> Next | None:
        is_text = isinstance(value, str)
        if value is True:
            advice = "Give the next page itself, such as ?cursor={{ page.body.cursor if page.body.has_more }}."
        elif self._is_value and is_text and has_scheme(value):
            advice = f"To follow it as a link, remove {PARAMETER}."
        elif self._is_value:
            return Next(value=value)
        elif not is_text or value.strip().isdigit():
            advice = BARE_ADVICE
        # As from "?cursor=" ~ null.
        elif self._writes_query and re.fullmatch(r"[^?]*\?[^=&]+=", value):
            return None
        else:
            return Next(value.strip(), is_built=self._writes_query or (self._joins and "?" not in value))
        raise StepError(f"{NEXT} gives {describe(value)}. {advice}", cause="the next page is no link", retry=False)


def _walk(tree: nodes.Node) -> Iterator[nodes.Node]:
    yield tree
    yield from tree.find_all(nodes.Node)


def _is_end(value: Any, *, or_zero: bool) -> bool:
    if type(value) in (int, float) and value == 0:
        return or_zero
    return not (value.strip() if isinstance(value, str) else value)
