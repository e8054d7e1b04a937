"""Whether a row has had its mail. `sent` is said only of the mail that the row would send now, nothing goes twice in
silence, and where that cannot be known, a person decides.

First the row's own mails are found. They went for this row, for one that is plainly the same, or for the one that it
was before its cells were edited by hand. Each mail serves one row of a run. The first line that fits then decides:

    The words are others, the data behind them has changed, and this is a later run             It is sent
      and the very same mail has gone before, with another after it                             A person decides
    The very same mail has gone                                                                 That one is given
    The words are others and may be news, in a later run or for a further address               A person decides
    An address has not had the row's mail                                                       It is sent there
    The words are others, and a person has approved them                                        A person decides
    The words are others: this is a retry, or only a step has been edited                       The old one is given

A row without a mail of its own is sent one, unless its addresses have had a mail for a row that has left the list, and
no key tells the two apart. If that mail or its data were the same, if the server never answered it, or if this is a
retry, a person decides.
"""

from collections import OrderedDict, defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from graph.plan import PlanNode
from runtime.calls.handovers import Doubt, Handover, RowMark
from runtime.calls.results import Result, Scope
from runtime.calls.reuse import ResultFinder, Wanted, first_id_before, stamp_of, step_digest
from runtime.engine.mail_rows import Change, Likeness, MailRow, MailSources, values_in

# Of the mails to one address that share their words or a cell, a row is compared with so many that no row has taken.
MOST_COMPARED = 20
INBOXES_KEPT = 100


@dataclass(frozen=True)
class Outgoing:
    """The mail that a row would send now."""

    request: str
    words: str
    to: frozenset[str]
    reached: frozenset[str]
    """With those in `cc`."""
    key: str
    """Of its result, which is found by the addresses in `to`. Its call is found by the row."""


@dataclass(frozen=True)
class Give:
    mail: Result
    has_same_data: bool = False
    """Its words are others only because of an edit."""


@dataclass(frozen=True)
class Send:
    reached: frozenset[str] = frozenset()
    """The addresses to leave out."""
    unsent: Result | None = None
    """The row's mail that was refused or held. This one takes its place and its Message-ID."""
    ignored: Sequence[str] = ()


@dataclass(frozen=True)
class Hold:
    doubt: Doubt
    earlier: Handover
    unsent: Result | None = None
    differing: Sequence[str] = ()
    unread: Sequence[str] = ()


Verdict = Give | Send | Hold


def _has_gone(mail: Result) -> bool:
    return mail.output["handover"] in ("done", "unknown")


def _is_unanswered(mail: Result) -> bool:
    return bool(mail.output["handover"] == "unknown")


@dataclass
class _Inbox:
    """What other runs have sent to one set of addresses, latest first. That may be a mail for every row."""

    mails: list[Result]
    by_trait: dict[str, deque[Result]] = field(default_factory=lambda: defaultdict(deque))
    left_behind: dict[tuple[str, ...], deque[Result]] = field(default_factory=dict)
    """For the rows inside those outer items: the mails whose rows have left the list, of this job or unanswered."""


class MailRules:
    """For one step of one run."""

    def __init__(self, finder: ResultFinder, node: PlanNode) -> None:
        self.finder, self.sources, self._node = finder, MailSources(finder, node), node
        reuse, self._in_list = finder.reuse, finder.is_in_list(node)
        # A child that starts from nothing still knows what its parent's job has sent.
        since, whole_flow = (reuse.kept_keys or reuse).since, (reuse.kept_keys or reuse).whole_flow
        self.since, self._takes_all = since, whole_flow and self._in_list
        self._first = reuse.campaign if self._takes_all else since
        self._steps = {each.id: step_digest(each) for each in finder.plan.nodes.values() if each.kind is node.kind}
        self._inboxes: OrderedDict[str, _Inbox] = OrderedDict()

    async def verdict(self, wanted: Wanted, row: MailRow, mail: Outgoing) -> Verdict:
        """The stored mail that it names is then this row's."""
        if not self.finder.store:
            return Send()
        case = _Case(self, wanted, row, mail)
        while True:
            verdict = await case.verdict()
            named = verdict.mail if isinstance(verdict, Give) else verdict.unsent
            if named is None or self.finder.hold(named.id, wanted):
                return verdict
            case.lost.add(named.id)

    def counts(self, mail: Result) -> bool:
        """A run that reuses nothing knows its own job's mails, and those that later runs have sent in its place."""
        handover: Handover = mail.output
        is_seen = handover["chain"] == self.finder.reuse.chain or (self._in_list and handover["by_reusing_run"])
        return (self._takes_all or is_seen) and self._is_of_this_step(*handover["row"]["step"])

    def _is_of_this_step(self, name: str, digest: str) -> bool:
        """The mails of a step that has gone from the flow count for any."""
        unchanged = [each for each, its in self._steps.items() if its == digest]
        if unchanged and name not in unchanged:
            return self._node.id in unchanged
        return name == self._node.id or name not in self._steps

    def is_of_replaced_step(self, row: RowMark) -> bool:
        """A step that has only been renamed, or only edited, is the same one."""
        name, digest = row["step"]
        return name != self._node.id and digest != self._steps[self._node.id]

    async def of_row(self, wanted: Wanted, item: str) -> list[Result]:
        """Those that were made or taken under that identity, or else under the row's outline."""
        store, reuse = self.finder.store, self.finder.reuse
        assert store
        scope = Scope(reuse.chain, self._first, whole_flow=self._in_list)
        calls, _ = await store.earlier_calls(wanted.key, wanted.claim._replace(item=item), scope, "")
        ids = {call.result for call in calls if call.result and stamp_of(call.result) >= self._first}
        found = [await store.result(each, wanted.claim) for each in sorted(ids)]
        return [each for each in found if each and self.counts(each)]

    async def inbox(self, key: str) -> _Inbox:
        if key in self._inboxes:
            self._inboxes.move_to_end(key)
            return self._inboxes[key]
        store, stamp, inbox = self.finder.store, self.finder.reuse.stamp, _Inbox([])
        assert store
        for after, before in ("", first_id_before(stamp + 1)), (first_id_before(stamp), first_id_before(self._first)):
            while after < before and (page := await store.results_between(key, after, before)):
                # A mail's text is read again if it is needed.
                inbox.mails += (replace(it, output=it.output | {"output": None}) for it in page if self.counts(it))
                after = page[-1].id
        for mail in inbox.mails:
            for trait in _traits(mail.output["words"], mail.output["row"]):
                inbox.by_trait[trait].append(mail)
        if len(inbox.mails) > MOST_COMPARED:
            self._inboxes[key] = inbox
            if len(self._inboxes) > INBOXES_KEPT:
                self._inboxes.popitem(last=False)
        return inbox

    def untaken(self, mails: deque[Result]) -> list[Result]:
        """The first few. Those that rows have taken are dropped on the way, so that none is passed over twice."""
        found: list[Result] = []
        while mails and len(found) < MOST_COMPARED:
            if not self.finder.taken.get((mail := mails.popleft()).id):
                found.append(mail)
        mails.extendleft(reversed(found))
        return found


def _traits(words: str, row: RowMark) -> set[str]:
    cells = (row["inputs"], *row["cells"])
    return {words, row["whole"], *row["identities"][-1:], *(value for each in cells for value in values_in(each))}


class _Case:
    """One row's."""

    def __init__(self, rules: MailRules, wanted: Wanted, row: MailRow, mail: Outgoing) -> None:
        self._rules, self._wanted, self._row, self._mail = rules, wanted, row, mail
        self.lost = set[str]()
        """The mails that other rows have taken meanwhile."""

    async def verdict(self) -> Verdict:
        rules, row, wanted = self._rules, self._row, self._wanted
        assert rules.finder.store
        known = self._latest_first(await rules.of_row(wanted, wanted.claim.item))
        if known and self._is_very_mail(known[0]) and _has_gone(known[0]) and self._has_identity(known[0]):
            return Give(known[0])

        outermost = (*wanted.claim.items[:1], *wanted.frame.plain_identities[:1])
        edited_from = [old for each in outermost for old in await rules.finder.store.edited_from(each)]
        for identity in edited_from if len(wanted.claim.items) == 1 else ():
            known += await rules.of_row(wanted, identity)
        inbox = await rules.inbox(self._mail.key)
        traits = (*_traits(self._mail.words, row.mark), *edited_from)
        similar = (mail for trait in traits for mail in rules.untaken(inbox.by_trait.get(trait) or deque()))
        mails = self._latest_first([*similar, *known])
        shares_key = bool(mails) and row.has_key and await row.shares_key(each.output["row"] for each in mails)

        own = await self._own(mails, edited_from, shares_key=shares_key)
        sent = [each for each in own if _has_gone(each)]
        unsent = next((each for each in own if not _has_gone(each)), None)
        if unsent and sent and unsent.output["last_had"] < sent[0].output["last_had"]:
            unsent = None
        verdict = await self._after(sent, shares_key=shares_key) if sent else await self._first_mail(mails, inbox)
        if isinstance(verdict, Give) and (not unsent or verdict.mail.output["request"] == self._mail.request):
            return verdict
        if unsent and unsent.output["handover"] == "held":
            held = unsent.output
            return Hold(held["doubt"], held | held["earlier"], unsent, held["differing"], held["unread"])
        if unsent and self._is_very_mail(unsent) and not isinstance(verdict, Send):
            return Send(unsent=unsent, ignored=unsent.output["ignored"])
        return verdict if isinstance(verdict, Give) else replace(verdict, unsent=unsent)

    def _latest_first(self, mails: list[Result]) -> list[Result]:
        free = {each.id: each for each in mails if each.id not in self.lost}
        of_step = (each for each in free.values() if self._row.is_of_same_steps(each.output["row"]))
        return sorted(of_step, key=lambda each: (-each.output["last_had"], each.id))

    def _is_very_mail(self, mail: Result) -> bool:
        return bool(mail.output["request"] == self._mail.request)

    def _has_identity(self, mail: Result) -> bool:
        return bool(mail.output["row"]["identities"] == self._row.mark["identities"])

    async def _whole(self, mail: Result) -> Result | None:
        """As it is stored now. None if this run has given it to another row."""
        assert self._rules.finder.store
        return await self._rules.finder.store.result(mail.id, self._wanted.claim)

    async def _own(self, mails: list[Result], edited_from: list[str], *, shares_key: bool) -> list[Result]:
        row, certain, of_twins = self._row, [], []
        for mail in mails:
            theirs = mail.output["row"]
            if theirs["whole"] == row.mark["whole"] or (self._has_identity(mail) and not shares_key):
                certain.append(mail)
                continue
            like = await row.likeness(theirs, edited_from, mail.output["ignored"])
            has_same_mail = like.has_same_sources or mail.output["words"] == self._mail.words
            if not (like.is_plainly_same or like.has_same_key) or await row.is_listed(theirs):
                continue
            if like.is_plainly_same or not shares_key:
                certain.append(mail)
            elif has_same_mail:
                of_twins.append(mail)
        found = [await self._whole(each) for each in certain or of_twins]
        if certain and not any(found):
            found = [await self._whole(each) for each in of_twins]
        return [each for each in found if each]

    async def _after(self, sent: list[Result], *, shares_key: bool) -> Verdict:
        """For a row that has had those mails."""
        row, mail = self._row, self._mail
        latest: Handover = sent[0].output
        same = next(filter(self._is_very_mail, sent), None)
        if same is sent[0] or latest["handover"] == "unknown":
            return Give(sent[0])
        has_other_words, is_later = latest["words"] != mail.words, latest["last_had"] < self._rules.since
        change = await row.change_since(latest["made_for"]) if has_other_words else Change(False, [])
        if change.is_news and is_later:
            if not same:
                return Send(ignored=latest["ignored"])
            if not shares_key:
                return Hold("changed back", same.output)
        is_replaced = has_other_words and self._rules.is_of_replaced_step(latest["made_for"])
        may_be_news = change.is_news or bool(change.unclear) or is_replaced
        if same:
            is_back = change.unclear and is_later and not shares_key
            return Hold("changed back", same.output) if is_back else Give(same)
        is_for_more = not mail.reached.issubset(latest["reached"])
        # Once a further address has had these words, they pass for the row's.
        if may_be_news and (is_later or is_for_more) and not mail.to.isdisjoint(latest["reached"]):
            return Hold("another step" if is_replaced else "may be news", latest, differing=change.unclear)
        if is_for_more:
            return Send(frozenset(latest["reached"]), ignored=latest["ignored"])
        if has_other_words and row.reviewed not in ("", latest["reviewed"]):
            return Hold("approved anew", latest)
        return Give(sent[0], has_same_data=not may_be_news)

    async def _first_mail(self, mails: list[Result], inbox: _Inbox) -> Send | Hold:
        """For a row that has had none."""
        rules, row = self._rules, self._row
        alike: list[tuple[Doubt, Result, Likeness]] = []
        others: list[tuple[Doubt, Result, Likeness]] = []
        for mail in self._latest_first([*filter(_has_gone, mails), *await self._left_behind(inbox)]):
            theirs: Handover = mail.output
            like = await row.likeness(theirs["row"])
            if like.has_other_key or mail.key != self._mail.key or rules.finder.taken.get(mail.id):
                continue
            has_same_data = like.has_same_sources and not (await row.change_since(theirs["made_for"])).is_news
            if has_same_data or theirs["words"] == self._mail.words:
                if not await row.is_listed(theirs["row"]):
                    alike.append(("like a row that left", mail, like))
            elif self._holds_any_row(mail) and await row.is_listed(theirs["row"]) is False:
                doubt: Doubt = (
                    "no answer for a row that left" if _is_unanswered(mail) else "in place of a row that left"
                )
                others.append((doubt, mail, like))
        # The nearest comes first, and of those the latest.
        for doubt, mail, like in (*sorted(alike, key=lambda each: len(each[2].differing)), *others):
            if whole := await self._whole(mail):
                return Hold(doubt, whole.output, None, like.differing, like.unread)
        return Send()

    def _holds_any_row(self, mail: Result) -> bool:
        """Whatever its words, once its own row has left."""
        return _is_unanswered(mail) or self._is_of_this_job(mail)

    def _is_of_this_job(self, mail: Result) -> bool:
        """Only a retry has such mails from another run."""
        return bool(mail.output["last_had"] >= self._rules.since) and self._rules.since < self._rules.finder.reuse.stamp

    async def _left_behind(self, inbox: _Inbox) -> list[Result]:
        outer = self._wanted.claim.items[:-1]
        if outer not in inbox.left_behind:
            sent = (each for each in inbox.mails if _has_gone(each) and self._holds_any_row(each))
            gone = [each for each in sent if await self._row.is_listed(each.output["row"]) is False]
            inbox.left_behind[outer] = deque(gone)
        return self._rules.untaken(inbox.left_behind[outer])
