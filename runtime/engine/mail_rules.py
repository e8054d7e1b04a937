"""Whether a row has had its mail. `sent` is said only of the mail that the row would send now, nothing goes twice in
silence, and where that cannot be known, a person decides.

First the row's own mails are found. They went for this row, for one that is plainly the same, or for the one that it
was before its cells were edited by hand. Each mail serves one row of a run. The first line that fits then decides:

    The row has a key, cells that the mail is made from have changed, and this is a later run   It is sent
      and the very same mail has gone before, with another after it                             A person decides
    The very same mail has gone                                                                 That one is given
    An address in `to` has not had the row's mail                                               It is sent there
    The words are others, and a person has approved them                                        A person decides
    The words are others                                                                        The old one is given

A row without a mail of its own is sent one, unless its addresses have had a mail for a row that has left the list, and
no key tells the two apart. If that mail or its cells were the same, or if this is a retry, a person decides.
"""

from collections import OrderedDict, defaultdict, deque
from dataclasses import dataclass, field, replace

from graph.plan import PlanNode
from runtime.calls.handovers import Doubt, Handover, RowMark
from runtime.calls.results import Result, Scope
from runtime.calls.reuse import ResultFinder, Wanted, first_id_before, stamp_of, step_digest
from runtime.engine.mail_rows import MailRow, MailSources, values_in

# Of the mails to one address that share their words or a cell, a row is compared with so many that no row has taken.
MOST_COMPARED = 20
INBOXES_KEPT = 100


@dataclass(frozen=True)
class Outgoing:
    """The mail that a row would send now."""

    request: str
    words: str
    to: frozenset[str]
    key: str
    """Of its result, which is found by the addresses in `to`. Its call is found by the row."""


@dataclass(frozen=True)
class Give:
    mail: Result


@dataclass(frozen=True)
class Send:
    reached: frozenset[str] = frozenset()
    """The addresses to leave out."""
    unsent: Result | None = None
    """The row's mail that was refused or held. This one takes its place and its Message-ID."""


@dataclass(frozen=True)
class Hold:
    doubt: Doubt
    earlier: Handover
    unsent: Result | None = None


Verdict = Give | Send | Hold


def _has_gone(mail: Result) -> bool:
    return mail.output["handover"] in ("done", "unknown")


@dataclass
class _Inbox:
    """What other runs have sent to one set of addresses, latest first. That may be a mail for every row."""

    mails: list[Result]
    by_trait: dict[str, deque[Result]] = field(default_factory=lambda: defaultdict(deque))
    left_behind: dict[tuple[str, ...], deque[Result]] = field(default_factory=dict)
    """For the rows inside those outer items: the mails of this job whose rows have left the list."""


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
        return (self._takes_all or is_seen) and self._is_of_this_step(*handover["step"])

    def _is_of_this_step(self, name: str, digest: str) -> bool:
        """The mails of a step that has gone from the flow count for any."""
        unchanged = [each for each, its in self._steps.items() if its == digest]
        if unchanged and name not in unchanged:
            return self._node.id in unchanged
        return name == self._node.id or name not in self._steps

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
            return Hold(unsent.output["doubt"], unsent.output | unsent.output["earlier"], unsent)
        if unsent and self._is_very_mail(unsent) and not isinstance(verdict, Send):
            return Send(unsent=unsent)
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
            like = await row.likeness(theirs, edited_from)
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
        has_other_words = latest["words"] != mail.words
        may_send = row.has_key and has_other_words and latest["last_had"] < self._rules.since
        if may_send and not (await row.likeness(latest["made_for"])).has_same_sources:
            if not same:
                return Send()
            if not shares_key:
                return Hold("changed back", same.output)
        if same:
            return Give(same)
        if not mail.to.issubset(latest["reached"]):
            return Send(frozenset(latest["reached"]))
        if has_other_words and row.reviewed not in ("", latest["reviewed"]):
            return Hold("approved anew", latest)
        return Give(sent[0])

    async def _first_mail(self, mails: list[Result], inbox: _Inbox) -> Send | Hold:
        """For a row that has had none."""
        rules, row = self._rules, self._row
        of_this_job = await self._left_behind(inbox)
        suspects: list[tuple[Doubt, Result]] = []
        for mail in self._latest_first([*filter(_has_gone, mails), *of_this_job]):
            theirs: Handover = mail.output
            like = await row.likeness(theirs["row"])
            if like.has_other_key or mail.key != self._mail.key or rules.finder.taken.get(mail.id):
                continue
            if like.has_same_sources or theirs["words"] == self._mail.words:
                if not await row.is_listed(theirs["row"]):
                    suspects.insert(0, ("like a row that left", mail))
            elif self._is_of_this_job(mail) and await row.is_listed(theirs["row"]) is False:
                suspects.append(("in place of a row that left", mail))
        for doubt, mail in suspects:
            if whole := await self._whole(mail):
                return Hold(doubt, whole.output)
        return Send()

    def _is_of_this_job(self, mail: Result) -> bool:
        """Only a retry has such mails from another run."""
        return bool(mail.output["last_had"] >= self._rules.since) and self._rules.since < self._rules.finder.reuse.stamp

    async def _left_behind(self, inbox: _Inbox) -> list[Result]:
        outer = self._wanted.claim.items[:-1]
        if outer not in inbox.left_behind:
            sent = (each for each in inbox.mails if _has_gone(each) and self._is_of_this_job(each))
            gone = [each for each in sent if await self._row.is_listed(each.output["row"]) is False]
            inbox.left_behind[outer] = deque(gone)
        return self._rules.untaken(inbox.left_behind[outer])
