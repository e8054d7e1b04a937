"""What is reused, and why, also of questions and child runs. The rules for mail are in `engine/mail_rules.py`.

A call's key is a digest of its request. Neither the step's id nor the row is in it, so renaming a step, or changing a
column that no step reads, costs nothing. Who may take a stored result depends on the sort of the call:

    Sort    A retry  A run with `reuse`    The editor's trials and Run all  Another row's result
    Answer  yes      yes                   yes                              yes
    Read    yes      no                    inside a Linked loop             yes
    Effect  yes      inside a Linked loop  inside a Linked loop             never

A read outside a loop is how a flow finds its new rows, and an effect outside one is meant to happen once for each run.
A retry is the same job again, so it takes everything, but only from its own chain of runs.
A row with a key whose amount goes from 10 to 20 and back is sent three times: the second effect supersedes the first.
So is a row whose result is corrected, and whose correction is then taken back, also if its item changes with the value.
Rows that share a key share their effects, each of which serves one of them, so they may change places.
A document without a key keeps its effects when its file is renamed, unless their requests hold the name.
A row without a key keeps them when it goes from a workbook to CSV or back, though its numbers are spelled otherwise.

Equal requests are often deliberate: Count passes, repeated rows, two steps that vote. So a run uses each result once.
An item gets the one that it had before, or else the latest to which no other item of the run has a claim.

A step with `share_identical` gives one result to all the items that are peers: those of its Linked loops, within one
pass of each Count loop. There an item gets the result that it had before, or else one that a peer has or had, or else
one without a claim. `runtime/engine/shared.py` has what peers do while there is none.

With `rows_per_call`, the key is that of the single call and then the size. A full run takes a result of its own size,
or else a single call's, or else one of another size. A trial is there to show what its size does, so it takes only
what was made at that size. Neither does a step without the setting take any other, since rows can sway each other.
"""

import asyncio
import secrets
from collections import OrderedDict, deque
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

from graph.large_values import ordered_digest
from graph.made_rows import made_rows
from graph.packing import MOST_ROWS_PER_CALL
from graph.plan import Plan, PlanNode
from graph.row_keys import are_twins, text_digest, value_digest
from graph.rows import is_group
from graph.spellings import differ_as_text, has_number_column, respelled
from runtime.calls.pending import ParentItem
from runtime.calls.results import (
    SPENT,
    Candidate,
    CorrectedEffect,
    EarlierCall,
    KeptKeys,
    Result,
    ResultStore,
    Scope,
    Sort,
)
from runtime.frames import Frame, PassItems
from runtime.records import Claim, ItemPath
from runtime.spill import SpillMap

LAST_STAMP = 9 * 10**15
# For how many requests the search through equal results keeps its place.
SEARCHES_KEPT = 1000
# A result that one item had to pass over may be free for the next, if the two are in different outer items.
PASSED_KEPT = 16
# Begins the identity that a document has under any name. No other identity begins with it.
UNNAMED = "~"
# Begin the digest that a row has whatever its numbers' spelling: one from a workbook, and one from any other file.
IN_WORKBOOK, IN_TEXT = "#", "="
# Parts the digest in a key from the rows per call. A letter, since a database's collation may pass over punctuation.
SIZE_MARK = "x"

Accepts = Callable[[Result], Awaitable[bool]]


@dataclass(frozen=True)
class Fresh:
    """Nodes of which nothing is reused in the items that failed."""

    nodes: frozenset[str] = frozenset()
    failed_items: frozenset[str] = frozenset()
    holding_failures: frozenset[str] = frozenset()
    """Items in which an inner item failed. The inner items that succeeded are still reused."""

    def covers(self, node: str, identities: tuple[str, ...]) -> bool:
        if node not in self.nodes:
            return False
        return not identities or identities[-1] in self.holding_failures or not self.failed_items.isdisjoint(identities)


@dataclass(frozen=True)
class Reuse:
    """What one run may take. The calls of a child run count as those of the run at the top."""

    flow: str = ""
    """The id of the flow that owns the results. In a form's run, also whose they are: no one else's have its keys."""
    stamp: int = 0
    """Orders runs: when this one was recorded, in microseconds."""
    chain: int = 0
    """Shared by a run, its retries, and the editor's trials and Run all after it."""
    since: int = 0
    """The stamp of the run that this one retries, or that that one does, and so on. Otherwise its own."""
    campaign: int = 0
    """In Run all and its retries: the stamp of the last Start afresh. Mails before it do not count."""
    has_earlier: bool = False
    """Whether any other run has, or may have, a stamp from `since` on in the chain."""
    whole_flow: bool = False
    from_editor: bool = False
    parent_items: tuple[str, ...] = ()
    """In a child run: for each parent, the items around its step, and then the step."""
    parent_path: ItemPath = ()
    """The indexes of those items."""
    parent_in_list: bool = False
    parent_peers: str = ""
    """The `ParentItem.peers` of its step."""
    parent_row: str = ""
    """If a loop in a parent has a key: a digest of the whole values of the items around its step."""
    parent_corrected: int = 0
    """That step's `Wanted.corrected`."""
    parent_replaced: int = 0
    """And its `Wanted.replaced`."""
    number_columns: frozenset[str] = frozenset()
    """The columns that hold numbers in the run's workbooks."""
    fresh: Fresh = field(default_factory=Fresh)
    kept_keys: KeptKeys | None = None
    """In a child run that starts from nothing, and in the children of one."""

    def scope(self, sort: Sort, *, in_list: bool, repeated: bool) -> Scope | None:
        """The table at the top. In a loop's further attempt, the run's own calls are earlier ones too."""
        shared = Sort.ANSWER
        if in_list:
            shared |= Sort.EFFECT | Sort.READ if self.from_editor else Sort.EFFECT
        if self.whole_flow and sort in shared:
            return Scope(self.chain, 0, whole_flow=True)
        return Scope(self.chain, self.since, whole_flow=False) if self.has_earlier or repeated else None


def request_key(flow: str, kind: str, request: object) -> str:
    """Stored results are found by this, so a change to it, or to a kind's request, needs a migration."""
    return ordered_digest([flow, kind, request])


def sized_key(key: str, rows_per_call: int) -> str:
    return key if rows_per_call == 1 else f"{key}{SIZE_MARK}{rows_per_call:04d}"


def item_digest(parent_items: tuple[str, ...], identities: tuple[str, ...]) -> str:
    """An identity includes those around it, but only within one run."""
    innermost = identities[-1] if identities else ""
    return ordered_digest([*parent_items, innermost]) if parent_items else innermost


def result_id(stamp: int, path: ItemPath) -> str:
    """Ids sort the latest run first and its items in order, so that equal rows keep the order of their answers."""
    return f"{LAST_STAMP - stamp:016d}{''.join([f'{index:06d}' for index in path])}{secrets.token_hex(6)}"


def stamp_of(result: str) -> int:
    """That of the run that made it."""
    return LAST_STAMP - int(result[:16])


def first_id_before(stamp: int) -> str:
    """It sorts after the ids of the runs from that stamp on, and before those of the earlier ones."""
    return f"{LAST_STAMP - stamp + 1:016d}"


def _in_other_file(claim: Claim) -> Claim:
    """A row is looked for by its respelled digest only among those from the other kind of file."""
    other = {IN_WORKBOOK: IN_TEXT, IN_TEXT: IN_WORKBOOK}.get(claim.plain_item[:1])
    return claim._replace(plain_item=other + claim.plain_item[1:]) if other else claim


def step_digest(node: PlanNode) -> str:
    return ordered_digest([node.parent, node.config])[:12]


@dataclass(slots=True)
class Wanted:
    """A call that is about to be made, unless a result is found."""

    node: PlanNode
    frame: Frame
    key: str
    sort: Sort
    claim: Claim
    corrected: int = 0
    """Of an effect: the stamp of the latest correction or take-back that may have changed its request."""
    replaced: int = 0
    """The stamp of a run that did something else in its place under another item. What is older no longer holds."""
    any_size: bool = False
    """It has `rows_per_call`, and takes what was made with another, or with none."""

    def fits(self, result: Result) -> bool:
        """A full run's call at this size may have taken a result of another."""
        return self.any_size or SIZE_MARK not in self.key or result.key == self.key


class Found(NamedTuple):
    result: Result
    is_shared: bool
    """Another item of this run has it already."""


class _Holder(NamedTuple):
    item: str
    run: str
    peers: str
    node: str

    @classmethod
    def of(cls, text: str) -> "_Holder":
        return cls(*text.split(" ", 3))


@dataclass(slots=True)
class _Search:
    after: str
    waiting: deque[Candidate] = field(default_factory=deque)
    is_done: bool = False
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


class ResultFinder:
    """Hands out stored results to the calls of one run."""

    def __init__(self, plan: Plan, reuse: Reuse, store: ResultStore | None, run_id: str) -> None:
        self.plan, self.reuse, self.store, self._run_id = plan, reuse, store, run_id
        self.has_store = store is not None
        # This run's own results are all in use.
        self._first_id = first_id_before(reuse.stamp)
        self.parent_passes: Sequence[PassItems | None] = ()
        """One for each of `reuse.parent_items`, if the parents are in this process."""
        self.taken = SpillMap[str]()
        """Who has each result that this process has handed out. A run shares it with its children."""
        self._searches: OrderedDict[tuple[str, Scope], _Search] = OrderedDict()
        self._step_digest = cache(step_digest)
        self.is_in_list = cache(self._is_in_list)
        self._count_depths = cache(self._depths_of_count_loops)
        self._respelled: WeakKeyDictionary[Frame, tuple[str, str]] = WeakKeyDictionary()

    def wanted(self, node: PlanNode, frame: Frame, name: str, key: str, sort: Sort) -> Wanted:
        parents, identities = self.reuse.parent_items, frame.identities
        item = item_digest(parents, identities)
        plain = item_digest(parents, frame.plain_identities) if Sort.EFFECT in sort else ""
        if plain == item and plain and not parents:
            mark, digest = self._respelled_item(node, frame)
            plain = mark + digest if mark else plain
        claim = Claim(name, self._step_digest(node), (*parents, *identities), item, plain)
        return Wanted(node, frame, key, sort, claim, self.reuse.parent_corrected if Sort.EFFECT in sort else 0)

    def _respelled_item(self, node: PlanNode, frame: Frame) -> tuple[str, str]:
        """The mark and the digest of the items around the node. Without a mark, they are spelled as a workbook's."""
        if not (node.parent and frame.items):
            return "", ""
        if frame not in self._respelled:
            loop = self.plan.nodes[node.parent]
            mark, outer = self._respelled_item(loop, frame.parent) if frame.parent else ("", "")
            row, made = frame.items[-1], made_rows(self.plan, loop)
            row = frame.path[-1] if row is None else made.original(row) if made else row
            plain = respelled(row)
            if has_number_column(row, self.reuse.number_columns):
                mark = IN_WORKBOOK
            self._respelled[frame] = mark or IN_TEXT * (plain != row), value_digest([outer, plain])
        return self._respelled[frame]

    def is_fresh(self, wanted: Wanted) -> bool:
        return self.reuse.fresh.covers(wanted.node.id, wanted.frame.identities)

    async def find(self, wanted: Wanted, accepts: Accepts) -> tuple[Result | None, str]:
        """The result to reuse, if any, and the `Idempotency-Key` of an effect that has or may have happened."""
        scope = self.reuse.scope(wanted.sort, in_list=self.is_in_list(wanted.node), repeated=wanted.frame.repeated)
        is_fresh = self.is_fresh(wanted)
        if not (self.store and scope) or (is_fresh and Sort.EFFECT not in wanted.sort):
            return None, ""
        if wanted.any_size:
            return await self._find_at_any_size(wanted, scope, accepts), ""
        own, has_candidates = await self._own_calls(wanted, scope)
        for earlier, call in {call.result: call for call in own if call.result and not is_fresh}.items():
            if await self._is_superseded(call, wanted, scope):
                continue
            if result := await self._take(earlier, wanted, accepts):
                return result, call.idempotency_key
        if has_candidates and Sort.EFFECT not in wanted.sort:
            return await self._unclaimed(wanted, scope, accepts), ""
        if (keys := self.reuse.kept_keys) and Sort.EFFECT in wanted.sort:
            wider = replace(self.reuse, since=keys.since, whole_flow=keys.whole_flow)
            scope = wider.scope(wanted.sort, in_list=self.is_in_list(wanted.node), repeated=True) or scope
            own, _ = await self._own_calls(wanted, scope)
        is_kept = own and await self._keeps_key(own[0], wanted, scope)
        return None, own[0].idempotency_key if is_kept else ""

    async def _find_at_any_size(self, wanted: Wanted, scope: Scope, accepts: Accepts) -> Result | None:
        with_candidates = []
        async for sized in self._at_each_size(wanted):
            own, has_candidates = await self._own_calls(sized, scope)
            for earlier in dict.fromkeys(call.result for call in own if call.result):
                if result := await self._take(earlier, wanted, accepts):
                    return result
            with_candidates += [sized] * has_candidates
        for sized in with_candidates:
            if result := await self._unclaimed(sized, scope, accepts):
                return result
        return None

    async def _at_each_size(self, wanted: Wanted) -> AsyncIterator[Wanted]:
        """Itself, and then with each other key whose results it may take, from the fewest rows to a call on."""
        assert self.store
        yield wanted
        if wanted.any_size:
            single = wanted.key.partition(SIZE_MARK)[0]
            for key in await self.store.keys_from(single, sized_key(single, MOST_ROWS_PER_CALL)):
                if key != wanted.key:
                    yield replace(wanted, key=key)

    def peers(self, node: PlanNode, frame: Frame) -> str:
        """Each pass of a Count loop wants an answer of its own, and so does each step."""
        passes = [frame.path[depth] for depth in self._count_depths(node)]
        return text_digest(f"{self.reuse.parent_peers}/{node.id}/{passes}")[:16]

    def group_of(self, wanted: Wanted) -> str:
        """Items that want nothing reused share a call only among themselves."""
        return f"{wanted.key}{wanted.claim.peers}{'!' * self.is_fresh(wanted)}"

    async def find_own(self, wanted: Wanted, accepts: Accepts, at_hand: Sequence[Result]) -> Found | None:
        """For a step that shares: the result that the item had before. Those `at_hand` need not be read again."""
        scope = self.reuse.scope(wanted.sort, in_list=True, repeated=wanted.frame.repeated)
        if not (self.store and scope) or self.is_fresh(wanted):
            return None
        async for sized in self._at_each_size(wanted):
            own = [call.result for call in (await self._own_calls(sized, scope))[0] if call.result]
            if found := await self._take_with_peers(own, wanted, accepts, at_hand):
                return found
        return None

    async def find_of_peers(self, wanted: Wanted, accepts: Accepts) -> Found | None:
        """For a step that shares: one that a peer has or had, also before a crash, or else one without a claim."""
        if not self.store:
            return None
        reuse, is_fresh = self.reuse, self.is_fresh(wanted)
        earlier = None if is_fresh else reuse.scope(wanted.sort, in_list=True, repeated=wanted.frame.repeated)
        scope = earlier or Scope(reuse.chain, reuse.stamp, whole_flow=False)
        sizes = [sized async for sized in self._at_each_size(wanted)] if earlier else [wanted]
        for sized in sizes:
            stored = await self.store.results_of_peers(sized.key, wanted.claim.peers, scope, reuse.stamp * is_fresh)
            if found := await self._take_with_peers(stored, wanted, accepts):
                return found
        for sized in sizes:
            if earlier and (unclaimed := await self._unclaimed(sized, earlier, accepts)):
                return Found(unclaimed, is_shared=False)
        return None

    async def _take_with_peers(
        self, results: list[str], wanted: Wanted, accepts: Accepts, at_hand: Sequence[Result] = ()
    ) -> Found | None:
        assert self.store
        claim = wanted.claim
        for stored in dict.fromkeys(results):
            is_held = (holder := self.taken.get(stored)) and _Holder.of(holder).item != claim.item
            free = None if is_held else await self.store.result(stored, claim)
            result = free or next((each for each in at_hand if each.id == stored), None)
            result = result or await self.store.shared_result(stored, claim.peers)
            if not (result and wanted.fits(result) and await accepts(result)):
                continue
            if free and self.hold(stored, wanted):
                return Found(result, is_shared=False)
            if not (holder := self.taken.get(stored)) or _Holder.of(holder).peers == claim.peers:
                return Found(result, is_shared=True)
        return None

    async def _keeps_key(self, call: EarlierCall, wanted: Wanted, scope: Scope) -> bool:
        """A success keeps its key if it was free to be taken, and so only the guardrail has turned it down."""
        assert self.store
        if call.idempotency_key in ("", SPENT) or await self._is_superseded(call, wanted, scope):
            return False
        if call.result:
            keys = self.reuse.kept_keys
            is_done_again = self.is_fresh(wanted) or (keys and stamp_of(call.result) < keys.successes_since)
            if is_done_again or not await self.store.result(call.result, wanted.claim):
                return False
        return self.hold(call.result or call.idempotency_key, wanted)

    async def _is_superseded(self, call: EarlierCall, wanted: Wanted, scope: Scope) -> bool:
        """Whether the step has since done something else for this row, when it had other cells or corrections."""
        assert self.store
        is_keyed, values = bool(self._row(wanted)), (wanted.claim.plain_item, self.reuse.parent_row)
        if not (is_keyed or wanted.corrected):
            return False
        later = await self.store.later_effects(wanted.key, wanted.claim, scope, call)
        if any(stamp < wanted.corrected or (is_keyed and (plain, row) != values) for plain, row, stamp in later):
            return True
        if (stamp_of(call.result) if call.result else call.sent) < self.reuse.parent_replaced:
            wanted.replaced = self.reuse.parent_replaced
            return True
        if self.reuse.parent_items or wanted.corrected <= call.last_had:
            return False
        replaced = await self.store.replaced_at(self._as_corrected(wanted, call, scope))
        wanted.replaced = max(wanted.replaced, replaced)
        return bool(replaced)

    def _as_corrected(self, wanted: Wanted, call: EarlierCall, scope: Scope) -> CorrectedEffect:
        node, frame = wanted.node, wanted.frame
        made = made_rows(self.plan, self.plan.nodes[node.parent]) if node.parent else None
        item = frame.items[-1] if frame.items else None
        is_row = made and isinstance(item, dict) and not is_group(item) and not made.outputs.isdisjoint(item)
        row = wanted.claim.plain_item if is_row or not node.parent else None
        outermost = "".join(frame.identities[:1])
        return CorrectedEffect(self.plan, node, wanted.key, scope, call.last_had, wanted.corrected, row, outermost)

    def _row(self, wanted: Wanted) -> str:
        """Empty unless the call is an effect, and a loop around it has a key."""
        claim, outer = wanted.claim, self.reuse.parent_row
        is_unnamed = any(each.startswith(UNNAMED) for each in wanted.frame.plain_identities[-1:])
        has_key = wanted.frame.plain_identities[-1:] != wanted.frame.identities[-1:] and not is_unnamed
        is_keyed = claim.plain_item and (outer or has_key)
        return ordered_digest([outer, claim.plain_item]) if is_keyed else ""

    async def _own_calls(self, wanted: Wanted, scope: Scope) -> tuple[list[EarlierCall], bool]:
        """This step's calls for this item, and then those of steps that have been renamed or changed since."""
        assert self.store
        claim = wanted.claim
        calls, has_candidates = await self.store.earlier_calls(wanted.key, _in_other_file(claim), scope, self._first_id)
        calls = [call for call in calls if not await self._is_of_another_text(call, wanted)]
        if not calls and claim.plain_item not in ("", claim.item):
            # A key may have been added or removed. A document's whole value is its `plain_item` only beside a key.
            swapped = claim._replace(item=claim.plain_item, plain_item=claim.item)
            calls, _ = await self.store.earlier_calls(wanted.key, swapped, scope, self._first_id)
        if wanted.frame.identities and not self.reuse.parent_items and self._row(wanted):
            calls += await self.store.calls_of_twins(wanted.key, claim.item, scope)
        own = [call for call in calls if call.claim.node == wanted.claim.node]
        inherited = [call for call in calls if call not in own and not self._is_another_step(call.claim, wanted)]
        return own + inherited, has_candidates

    async def _is_of_another_text(self, call: EarlierCall, wanted: Wanted) -> bool:
        """A row that spells a number otherwise is another one, unless a workbook says that its column holds numbers."""
        assert self.store
        claim = wanted.claim
        if call.claim.items == claim.items or self.reuse.parent_items:
            return False
        made = (made_rows(self.plan, loop) for loop in self.plan.loops_around(wanted.node))
        is_joined = claim.plain_item.startswith(UNNAMED) and any(each and each.lookups for each in made)
        if not (is_joined or claim.plain_item.startswith((IN_WORKBOOK, IN_TEXT))):
            return False
        earlier = await self.store.items_of(wanted.key, call)
        return bool(earlier and differ_as_text(earlier[0], wanted.frame.items, earlier[1] | self.reuse.number_columns))

    async def _unclaimed(self, wanted: Wanted, scope: Scope, accepts: Accepts) -> Result | None:
        assert self.store
        search = self._search(wanted.key, scope)
        async with search.lock:
            passed: list[Candidate] = []
            try:
                while search.waiting or not search.is_done:
                    if not search.waiting:
                        page = await self.store.candidates(wanted.key, scope, search.after)
                        search.waiting.extend(page)
                        search.after, search.is_done = page[-1].result if page else "", not page
                        continue
                    candidate = search.waiting.popleft()
                    if await self._is_claimed(candidate, wanted):
                        passed = [*passed[1 - PASSED_KEPT :], candidate]
                    elif result := await self._take(candidate.result, wanted, accepts):
                        return result
                return None
            finally:
                search.waiting.extendleft(reversed(passed))

    def _search(self, key: str, scope: Scope) -> _Search:
        search = self._searches.setdefault((key, scope), _Search(self._first_id))
        self._searches.move_to_end((key, scope))
        if len(self._searches) > SEARCHES_KEPT:
            self._searches.popitem(last=False)
        return search

    async def _is_claimed(self, candidate: Candidate, wanted: Wanted) -> bool:
        for claim in dict.fromkeys(candidate.claims):
            if await self._stands(claim, wanted):
                return True
        return False

    async def _stands(self, claim: Claim, wanted: Wanted) -> bool:
        """Whether the item that had a result is in this run too, and will want it for itself."""
        is_another_step = self._is_another_step(claim, wanted)
        if is_another_step and self.plan.nodes[claim.step_id].parent != wanted.node.parent:
            return True
        for theirs, ours, items in zip(claim.items, wanted.claim.items, self.passes(wanted), strict=False):
            if theirs != ours:
                if items:
                    # Rows with one key may have changed places, so the identity does not say which of them had it.
                    return not are_twins(theirs, ours) and await items.holds(theirs)
                # Either it is another step's child, or the parent's list is in another process. Rows may have gone.
                return bool(self.parent_passes) or not self.reuse.parent_in_list
        return is_another_step

    def _is_another_step(self, claim: Claim, wanted: Wanted) -> bool:
        """Whether the claim is of another step, that is still in the flow as it was."""
        node = self.plan.nodes.get(claim.step_id)
        if node is None or claim.node == wanted.claim.node:
            return False
        return node is wanted.node or self._step_digest(node) == claim.step

    async def _take(self, stored: str, wanted: Wanted, accepts: Accepts) -> Result | None:
        assert self.store
        result = await self.store.result(stored, wanted.claim)
        is_accepted = result and wanted.fits(result) and await accepts(result)
        return result if is_accepted and self.hold(stored, wanted) else None

    def hold(self, stored: str, wanted: Wanted) -> bool:
        """Whether that result or `Idempotency-Key` is now this call's. It awaits nothing, so no two find it free."""
        ours = _Holder(wanted.claim.item, self._run_id, wanted.claim.peers, wanted.claim.node)
        if holder := self.taken.get(stored):
            theirs = _Holder.of(holder)
            # A child that is run again for the same item takes over what the one before it had.
            if theirs.item != ours.item or (theirs.run == ours.run and theirs.node != ours.node):
                return False
        self.taken.put(stored, " ".join(ours))
        return True

    def parent_item(self, wanted: Wanted, *, afresh: bool, is_turned_down: bool = False) -> ParentItem:
        """For a child run that this call starts. After an output that `is_turned_down`, it shares with no other."""
        peers = secrets.token_hex(8) if is_turned_down else self.peers(wanted.node, wanted.frame)
        items, passes = (*wanted.claim.items, wanted.node.id), (*self.passes(wanted), None)
        claim, in_list, keys = wanted.claim, self.is_in_list(wanted.node), self.reuse.kept_keys
        if afresh:
            peers += str(self.reuse.stamp)
            keys = keys or KeptKeys(self.reuse.since, self.reuse.whole_flow)
            if self.is_fresh(wanted):
                keys = replace(keys, successes_since=self.reuse.stamp)
        return ParentItem(
            items,
            claim.item,
            claim.plain_item,
            self._row(wanted),
            in_list,
            passes,
            afresh,
            keys,
            wanted.corrected,
            wanted.replaced,
            peers,
        )

    def passes(self, wanted: Wanted) -> tuple[PassItems | None, ...]:
        return (*(self.parent_passes or [None] * len(self.reuse.parent_items)), *wanted.frame.passes)

    def _is_in_list(self, node: PlanNode) -> bool:
        loops = self.plan.loops_around(node)
        return self.reuse.parent_in_list or any(map(_is_linked, loops))

    def _depths_of_count_loops(self, node: PlanNode) -> list[int]:
        outermost_first = list(self.plan.loops_around(node))[::-1]
        return [depth for depth, loop in enumerate(outermost_first) if not _is_linked(loop)]


def _is_linked(loop: PlanNode) -> bool:
    return loop.is_batch or loop.config.get("mode") == "linked"
