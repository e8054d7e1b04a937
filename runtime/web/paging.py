"""Follows a list from page to page. Each page is a call of its own, so none is fetched twice."""

import asyncio
import hashlib
import uuid
from collections.abc import Callable
from dataclasses import astuple, dataclass, field, replace
from functools import partial
from itertools import count
from typing import Any

from graph.datasets import compact_json
from graph.values import as_text, quote
from runtime.backoff import backoff
from runtime.context import Attempt
from runtime.errors import StepError
from runtime.frames import Lookup
from runtime.web.call import Call
from runtime.web.next_page import (
    BARE_ADVICE,
    NEXT,
    PAGE,
    PARAMETER,
    Next,
    NextPage,
    PageItems,
    linked_from,
)
from runtime.web.notation import in_notation
from runtime.web.output import NOTATION
from runtime.web.page_fields import Page, own_number
from runtime.web.page_requests import with_link, with_value
from runtime.web.request import Request
from runtime.web.rows import check_list_size
from runtime.web.urls import has_scheme

Stored = dict[str, Any]
"""A page's result: the output of its reply, with the `url` and the `method` by which it was answered."""


@dataclass(frozen=True)
class Paging:
    """A step's settings."""

    items: PageItems
    next: NextPage | None
    parameter: str | None
    most_pages: int


@dataclass(frozen=True)
class _Read:
    page: Page
    sent: list[Any]
    items: list[Any]
    size: int
    digest: bytes
    next: Next | None


class _ListChanged(Exception):
    """A stored page is no longer what the service gives."""

    def __init__(self, digest: str) -> None:
        self.digest = digest


@dataclass
class Pages:
    attempt: Attempt
    call: Call
    paging: Paging
    lookup: Lookup
    first_request: Any
    """All that decides the first page."""
    is_effect: bool
    changes: tuple[str, ...] = ()
    """How the list was found to have changed, each time. It keeps the pages of one state apart from another's."""

    _seen: int = 0
    _before: Stored = field(default_factory=dict)
    _next: Next | None = None
    _asked: dict[str, int] = field(default_factory=dict)
    """The number of the page that each request gave."""
    _given: dict[bytes, int] = field(default_factory=dict)
    """The number of the page that had each list."""
    _taken: tuple[Request, _Read] | None = None
    """The page before, if it was a stored one."""

    async def whole_list(self) -> dict[str, Any]:
        """The last page's output, with the entries of all pages as its body."""
        try:
            return await self._all_pages()
        except _ListChanged as changed:
            self.attempt.printed += "The list has changed since its first pages were read, so it is read anew.\n"
            changes = (*self.changes, changed.digest)
        anew = Pages(self.attempt, self.call, self.paging, self.lookup, self.first_request, self.is_effect, changes)
        return await anew.whole_list()

    async def _all_pages(self) -> dict[str, Any]:
        entries: list[Any] = []
        notation: list[Any] = []
        size = 0
        for number in range(1, self.paging.most_pages + 1):
            try:
                stored, read = await self._page(number)
            except StepError as error:
                raise self._at_page(number, error) from None
            check_list_size(size := size + read.size, "Ask for less at a time, or keep fewer fields of each entry.")
            entries += read.items
            notation += stored.get(NOTATION, ())
            if read.next is None:
                self.attempt.printed += f"Read {len(entries):,} entries from {number:,} page{'s' * (number > 1)}.\n"
                output = {"status": stored["status"], "headers": stored["headers"], "body": entries}
                return output | ({NOTATION: notation} if notation else {})
            self._given[read.digest] = number
            self._before, self._seen, self._next = stored, read.page["seen"], read.next
        raise StepError(
            f'The list goes on past the limit of {self.paging.most_pages:,} pages. Raise "max_pages" (Most pages), '
            "or ask the service for larger pages. A retry goes on from the pages that were read.",
            cause=f"more than {self.paging.most_pages:,} pages",
            retry=False,
        )

    async def _page(self, number: int) -> tuple[Stored, _Read]:
        request = self._request(number)
        key = [self.first_request, number, *self.changes]
        if self._next:
            key += [astuple(self._next), self.paging.parameter, self._before["url"]]
        elif self.paging.next and self.paging.next.page_one and not self.is_effect:
            # A first page that was stored for another setting has not been compared with page 1.
            key += ["as page 1"]
        self._asked[_digest_of(request)] = number
        read = None

        async def make() -> Stored:
            nonlocal read
            await self._check_unchanged()
            stored = await self._fetched(request)
            # A read that cannot be used is not stored, so a retry asks again. An effect is never sent again for that.
            if not self.is_effect:
                read = await self._read(stored, number)
                await self._check_numbering(stored, read)
            return stored

        stored = await self.attempt.call(call_name(number), key, make)
        is_taken = read is None and not self.is_effect
        read = read or await self._read(stored, number)
        self._taken = (request, read) if is_taken else None
        if self.is_effect:
            await self._check_numbering(stored, read)
        return stored, read

    async def _check_unchanged(self) -> None:
        """Before a new page is joined to stored ones. An entry that has gone meanwhile would make it skip another."""
        if self._taken and self._next and self._next.may_count:
            request, before = self._taken
            _, _, sent = await self._opened(await self._fetched(request), before.page["number"])
            now, then = [await asyncio.to_thread(_order_of, each) for each in (sent, before.sent)]
            if now != then:
                raise _ListChanged(now)

    async def _check_numbering(self, stored: Stored, first: _Read) -> None:
        """Where pages count from 0, going from the first page to page 2 would skip one."""
        setting = self.paging.next and self.paging.next.page_one
        if first.page["number"] > 1 or not first.next or not setting:
            return
        one = await setting.after(first.page, partial(_with_page, first.page, self.lookup), is_empty=False)
        if not one or one == first.next:
            return
        spellings = one, replace(one, value=as_text(one.value))
        if any(_digest_of(self._request_for(each, stored)) in self._asked for each in spellings):
            return
        if (own := own_number(first.page)) and own.value <= 1:
            reason = None if own.value else str(own)
        elif self.is_effect:
            reason = "neither the request nor the reply says that this is page 1"
        else:
            is_skipped = await self._has_others(self._request_for(one, stored), first)
            reason = "asking for page 1 gives other entries than the first request" if is_skipped else None
        if reason:
            raise StepError(
                f"{NEXT} goes on with page 2, but {reason}, so a page may be skipped. If the service counts from 0, "
                'choose "Page numbers, from 0", or write page.number in place of page.number + 1. '
                "If it counts from 1, ask for page 1 in the step's own request.",
                cause="a page may be skipped",
                retry=False,
            )

    async def _has_others(self, request: Request, first: _Read) -> bool:
        """Whether most of that page's entries are not on the first. A few may have changed in between."""
        try:
            _, _, sent = await self._opened(await self._fetched(_with_own_key(request, 0)), 1)
        except StepError as error:
            if _is_no_page(error):
                return False
            raise
        return 2 * await asyncio.to_thread(_count_new, sent, first.sent) > len(sent)

    def _request(self, number: int) -> Request:
        if self._next is None:
            return self.call.request()
        return _with_own_key(self._request_for(self._next, self._before), number)

    def _request_for(self, following: Next, before: Stored) -> Request:
        if following.link is None:
            return with_value(self.call, self.paging.parameter or "", following.value)
        if self.is_effect and self._may_be_cursor(following) and not following.link.startswith(("/", ".")):
            message = f"{NEXT} gives {quote(following.link)}, which may be no link. {BARE_ADVICE}"
            raise StepError(message, cause="the next page is no link", retry=False)
        return with_link(self.call, following, before["url"], before["method"])

    def _may_be_cursor(self, following: Next) -> bool:
        """Nothing tells a cursor such as "c2" from a relative link."""
        link = following.link
        return bool(self.paging.next and link and not (following.is_built or has_scheme(link) or "?" in link))

    async def _fetched(self, request: Request) -> Stored:
        """The step's retries count for each page, or a long list would use them up."""
        for failures in count():
            is_last = failures >= self.attempt.retries
            try:
                last, output = await self.call.send(request, is_last=is_last)
            except StepError as error:
                if is_last or not error.retry:
                    raise
                self.attempt.is_repeat, self.attempt.was_refused = True, False
                await self.attempt.wait(backoff(failures))
            else:
                return output | {"url": self.call.masks.text(last.url.encoded), "method": last.method}
        raise AssertionError

    async def _opened(self, stored: Stored, number: int) -> tuple[Page, list[Any], list[Any]]:
        """The page, the entries that are kept, and those that the service sent."""
        page: Page = {key: stored[key] for key in ("status", "headers", "body", "url")} | {"number": number}
        if NOTATION in stored:
            page["body"] = await in_notation(stored[NOTATION], page["body"])
        items = await self.paging.items.of(page, partial(_with_page, page, self.lookup))
        return page, items, self.paging.items.as_sent(page, items)

    async def _read(self, stored: Stored, number: int) -> _Read:
        page, items, sent = await self._opened(stored, number)
        lookup = partial(_with_page, page, self.lookup)
        size, digest = await asyncio.to_thread(_measured, items, sent)
        # Behind the service's own links, equal pages may be what it has. Otherwise it has ignored what was sent.
        if sent and digest in self._given and self._next and (self._next.is_built or self._next.link is None):
            raise _repeats(
                f"It has the same entries as page {self._given[digest]:,}. Check the parameter's name in "
                f"{PARAMETER if self._next.link is None else NEXT}, and that the list ends at its last page."
            )
        setting, page["seen"] = self.paging.next, self._seen + len(sent)
        following = await setting.after(page, lookup, is_empty=not sent) if setting else linked_from(page)
        if following and (earlier := self._asked.get(_digest_of(self._request_for(following, stored)))):
            # A feed of changes ends with an empty page that leads to itself.
            if sent or earlier != number:
                raise _repeats(f"It leads back to page {earlier:,}, so the pages would repeat without end.")
            following = None
        return _Read(page, sent, items, size, digest, following)

    def _at_page(self, number: int, error: StepError) -> StepError:
        advice = ""
        if self._next and _is_no_page(error):
            if self._may_be_cursor(self._next):
                advice = f" {quote(self._next.link or '')} was followed as a link. {BARE_ADVICE}"
            elif self.paging.next and self.paging.next.only_counts:
                advice = f" If that is past the end, make {NEXT} give null on the last page."
            elif self._request(number).url.origin != self.call.request().url.origin:
                advice = " It is on another host, which was not sent the step's headers and secrets."
        return StepError(f"Page {number:,}: {error}{advice}", cause=error.cause, retry=False)


def call_name(number: int) -> str:
    return f"page {number}"


def _is_no_page(error: StepError) -> bool:
    return (error.cause or "").startswith("the service answered 4") or error.cause == "a page has no list"


def _with_own_key(request: Request, number: int) -> Request:
    """Under the first page's key, a service would send that page again."""
    keys = {
        name: str(uuid.uuid5(uuid.NAMESPACE_URL, f"{value}/{number}"))
        for name, value in request.headers.items()
        if name.lower() == "idempotency-key"
    }
    return replace(request, headers={**request.headers, **keys})


def _with_page(page: Page, lookup: Callable[[str], Any], name: str) -> Any:
    return page if name == PAGE else lookup(name)


def _measured(items: list[Any], sent: list[Any]) -> tuple[int, bytes]:
    """The size of what is kept, and the digest of what was sent."""
    written = compact_json(items)
    return len(written), hashlib.sha256((written if sent is items else compact_json(sent)).encode()).digest()


def _order_of(entries: list[Any]) -> str:
    """A digest of which entries these are. One that has an id stays the same one when its other fields change."""
    known_by = [entry.get("id", entry) if isinstance(entry, dict) else entry for entry in entries]
    return hashlib.sha256(compact_json(known_by).encode()).hexdigest()


def _count_new(entries: list[Any], earlier: list[Any]) -> int:
    known = set(map(compact_json, earlier))
    return sum(compact_json(entry) not in known for entry in entries)


def _digest_of(request: Request) -> str:
    address, _, query = request.url.encoded.partition("?")
    return hashlib.sha256(repr((request.method, address, sorted(query.split("&")), request.body)).encode()).hexdigest()


def _repeats(message: str) -> StepError:
    return StepError(message, cause="the pages repeat", retry=False)
